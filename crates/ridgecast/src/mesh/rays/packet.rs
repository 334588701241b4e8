//! Packet traversal with interval arithmetic (Boulos, Wald and Shirley, 2006): sixteen coherent rays share
//! one descent through the BVH8.
//!
//! Nodes and leaves are tested against the packet as a whole, as they are against a single ray. Only the
//! triangles that are left then meet the rays one to a lane.

use super::Tracer;
use super::child_order::{nearest_child, next, predicted_child};
use super::collector::Nearest;
use super::cull_ray::CullPacket;
use super::oriented::TurnedPacket;
use super::packet_hits::{PacketHits, TriangleAddress, write_misses};
use super::slab_test::SlabRay;
use super::stack::StackStorage;
use super::traversal_ray::take_lane;
use super::woop_cull::WoopPacket;
use crate::math::Ray;
use crate::memory::prefetch_run;
use crate::mesh::bvh8::layout::{Link, WIDTH};
use crate::query::batch::Answers;
use crate::simd::bundle::{Bundle, PACKET_SIZE};
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, prelude::*};
use std::hint::black_box;

/// Rays and their answers are fetched this many ahead.
const AHEAD: usize = 3 * PACKET_SIZE;

impl Tracer {
    /// Answers the first `count` rays. Does nothing and says so if they make no packet.
    #[inline(always)]
    pub fn answer_packet<S: Simd>(
        &self,
        simd: S,
        rays: &[Ray; PACKET_SIZE],
        count: usize,
        mut answers: Answers<'_>,
    ) -> bool {
        let bundles = Bundle::pair(simd, rays);
        let mut packet = CullPacket::new(simd, &self.space, &bundles, &rays[0]);
        if packet.starts_far(&self.space) && !packet.advance(&self.space, rays) {
            return false;
        }
        prefetch_run(rays, AHEAD, PACKET_SIZE);
        let (slabs, run_one_way) = SlabRay::of_packet(&packet);
        if !run_one_way {
            return false;
        }
        // Much of a picture is often background, which needs no more than this.
        if !slabs.cull(simd, self.tree.words().node(Link::ROOT), i32::MAX).0.any_true() {
            write_misses(&mut answers, AHEAD);
            return true;
        }
        let (triangles, share_axis) =
            WoopPacket::of(&self.space, &packet, rays[0].step.dominant_axis());
        if !(share_axis && self.space.is_narrow(&rays[0], triangles.width())) {
            return false;
        }
        let is_any = matches!(answers, Answers::Any(_));
        let mut hits = PacketHits::new(&bundles, &packet.advances, is_any);
        self.trace_packet(simd, (&packet, &slabs, &triangles), rays, &mut hits);
        hits.write(self.tree.words(), self.space.origin, &mut answers, AHEAD);
        for ray in set_bits::<PACKET_SIZE>(u64::from(hits.doubtful) & ((1 << count) - 1)) {
            self.answer_scattered(&rays[ray..=ray], answers.part(ray, 1));
        }
        true
    }

    #[inline(always)]
    fn trace_packet<S: Simd>(
        &self,
        simd: S,
        (packet, slabs, triangles): (&CullPacket<S>, &SlabRay, &WoopPacket<S>),
        rays: &[Ray; PACKET_SIZE],
        hits: &mut PacketHits<'_, S>,
    ) {
        let (words, mut turned) = (self.tree.words(), TurnedPacket::new(self, packet));
        let mut storage = StackStorage::new();
        let mut waiting = storage.stack();
        let (mut link, mut limit) = (Link::ROOT, hits.limits.reduce_max());
        loop {
            if link.is_leaf() {
                if link.is_oriented() {
                    std::hint::cold_path();
                    link = link.unmarked();
                    continue;
                }
                // Culling all triangles first keeps the unpredictable branches out of the vector work.
                let (leaf, mut near, mut in_question) = (words.leaf(link), [0; WIDTH], 0);
                // Read from memory here, the packet's numbers need not all be unpacked before the first node.
                let triangles = black_box(triangles);
                let in_frustum = triangles.cull_leaf(simd, leaf);
                let mut lanes = in_frustum;
                while lanes != 0 {
                    let lane = take_lane(&mut lanes);
                    near[lane] = triangles.cull(leaf, lane, hits.limits);
                    in_question |= u32::from(near[lane] != 0) << lane;
                }
                if in_question == in_frustum {
                    // Usually so, and then the processor need not wait for those tests.
                    in_question = black_box(in_frustum);
                }
                while in_question != 0 {
                    let lane = take_lane(&mut in_question);
                    let address = TriangleAddress { words, link, lane, origin: self.space.origin };
                    hits.offer(address, rays, near[lane]);
                    limit = hits.limits.reduce_max();
                }
            } else {
                let node = words.node(link);
                if node.frame() != 0 {
                    std::hint::cold_path();
                    if let (lanes @ 1.., times) = turned.cull(node, hits.limits) {
                        link = nearest_child(words, node, lanes, times, &mut waiting);
                        continue;
                    }
                } else {
                    let (entered, times) = slabs.cull(simd, node, limit);
                    let lanes = entered.to_bitmask() as u32;
                    if let Some(child) =
                        predicted_child::<S, Nearest>(words, node, lanes, times, &mut waiting)
                    {
                        link = child;
                        continue;
                    }
                }
            }
            let Some(popped) = next::<Nearest>(&mut waiting, limit) else { return };
            link = popped;
        }
    }
}
