//! Packet traversal with interval arithmetic (Boulos, Wald and Shirley, 2006): sixteen coherent rays share
//! one descent through the BVH8.

use super::Tracer;
use super::collector::BatchCollector;
use super::cull_ray::{CullPacket, CullSpace};
use super::oriented::TurnedPacket;
use super::packet_hits::{PacketHits, TriangleAddress};
use super::slab_test::{EARLY_ENTRY, SlabRay};
use super::stack::StackStorage;
use super::traversal_ray::take_lane;
use super::woop_cull::WoopPacket;
use crate::math::Ray;
use crate::memory::prefetch_run;
use crate::mesh::bvh8::layout::{Bvh8Node, LINE_WORDS, Link, WIDTH};
use crate::simd::bundle::{Bundle, PACKET_SIZE};
use crate::simd::lanes::{Interval, set_bits};
use fearless_simd::{Simd, f32x16, i32x16, prelude::*};

/// The parts of [`PlaneTimes`](super::slab_test::PlaneTimes) for each axis, one ray per lane.
struct Times<S: Simd> {
    inverse_steps: [f32x16<S>; 3],
    offsets: [f32x16<S>; 3],
}

impl<S: Simd> Times<S> {
    #[inline(always)]
    fn new(
        [x, y, z]: [f32x16<S>; 3],
        inverse_steps @ [per_x, per_y, per_z]: [f32x16<S>; 3],
    ) -> Self {
        Self { inverse_steps, offsets: [-x * per_x, -y * per_y, -z * per_z] }
    }

    #[inline(always)]
    fn at(&self, axis: usize, plane: f32) -> i32x16<S> {
        self.inverse_steps[axis].mul_add(plane, self.offsets[axis]).bitcast()
    }
}

struct Packet<S: Simd> {
    /// Enters whatever any of the rays enters.
    slabs: SlabRay,
    enter: Times<S>,
    leave: Times<S>,
    triangles: WoopPacket<S>,
}

impl CullSpace {
    /// Whether two rays are still near each other where they may leave the mesh.
    #[inline(always)]
    pub fn stay_close(&self, a: &Ray, b: &Ray) -> bool {
        let travel = (a.origin - self.centre).sum_of_magnitudes() + self.radius;
        let turn = (a.step * b.step_length - b.step * a.step_length).sum_of_magnitudes();
        let apart = (a.origin - b.origin).sum_of_magnitudes();
        turn * travel <= (self.widest_packet - apart) * (a.step_length * b.step_length)
    }
}

impl<S: Simd> Packet<S> {
    /// `None` if the rays run different ways.
    #[inline(always)]
    fn new(space: &CullSpace, packet: &CullPacket<S>, along: usize) -> Option<Self> {
        let [x, y, z] = packet.inverse_steps;
        let inverses = Interval::of_lanes([x, y, z], [x, y, z]);
        let backward = inverses.low.simd_lt(0.0);
        if (backward ^ inverses.high.simd_lt(0.0)).any_true() {
            return None;
        }
        let [mut ahead, mut behind, mut low, mut high] = [packet.origins; 4];
        for (axis, origins) in packet.origins.into_iter().enumerate() {
            let pad = packet.pad(axis);
            let forward_pad = pad.copysign(packet.inverse_steps[axis]);
            (ahead[axis], behind[axis]) = (origins + forward_pad, origins - forward_pad);
            (low[axis], high[axis]) = (origins - pad, origins + pad);
        }
        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let [hindmost, foremost] = Interval::of_lanes(low, high).ends(backward);
        Some(Self {
            triangles: WoopPacket::of(space, packet, along)?,
            slabs: SlabRay::between([foremost, hindmost], inverses.ends(backward), backward),
            enter: Times::new(ahead, [x * EARLY_ENTRY, y * EARLY_ENTRY, z * EARLY_ENTRY]),
            leave: Times::new(behind, [x, y, z]),
        })
    }

    /// One bit for each ray that may enter a child's box.
    #[inline(always)]
    fn rays_entering(&self, node: Bvh8Node<'_>, lane: usize, limits: i32x16<S>) -> u32 {
        let (mut enter, mut leave) = (i32x16::splat(limits.simd, 0), limits);
        for axis in 0..3 {
            enter =
                enter.max(self.enter.at(axis, node.0[usize::from(self.slabs.rows()[axis]) + lane]));
            leave = leave
                .min(self.leave.at(axis, node.0[usize::from(self.slabs.rows()[axis + 4]) + lane]));
        }
        enter.simd_lt(leave).to_bitmask() as u32
    }
}

impl Tracer {
    /// Does nothing and gives `None` if the rays make no packet.
    #[inline(always)]
    pub fn answer_packet<S: Simd, C: BatchCollector>(
        &self,
        simd: S,
        rays: &[Ray; PACKET_SIZE],
        answers: &mut [C::Answer; PACKET_SIZE],
    ) -> Option<()> {
        let bundles = Bundle::pair(simd, rays);
        let cull_rays = CullPacket::new(simd, &self.space, &bundles, rays)?;
        let packet = Packet::new(&self.space, &cull_rays, rays[0].step.dominant_axis())?;
        let mut hits = PacketHits::new(simd, bundles, cull_rays.advances);
        let mut turned = TurnedPacket::new(self, &cull_rays);
        self.trace_packet::<S, C>(simd, &packet, &mut turned, rays, &mut hits);
        prefetch_run(rays, 2 * PACKET_SIZE, PACKET_SIZE);
        hits.write::<C>(self.tree.words(), self.space.origin, answers);
        for ray in set_bits::<PACKET_SIZE>(hits.doubtful.into()) {
            answers[ray] = self.answer::<C>(&rays[ray]);
        }
        Some(())
    }

    #[inline(always)]
    fn trace_packet<S: Simd, C: BatchCollector>(
        &self,
        simd: S,
        packet: &Packet<S>,
        turned: &mut TurnedPacket<'_, S>,
        rays: &[Ray; PACKET_SIZE],
        hits: &mut PacketHits<S>,
    ) {
        let words = self.tree.words();
        // An entry has the packet's entry time in its high half, and the parent's link plus the child's
        // lane in its low half.
        let mut storage = StackStorage::<u64>::new();
        let mut waiting = storage.stack();
        let (mut link, mut limit) = (Link::ROOT, hits.limits.reduce_max());
        let mut entering = 0;
        loop {
            if link.is_leaf() {
                // Culling all triangles first keeps the unpredictable branches out of the vector work.
                let (leaf, mut near, mut in_question) = (words.leaf(link), [0; WIDTH], 0);
                for (lane, near) in near.iter_mut().enumerate().take(leaf.count) {
                    *near = packet.triangles.cull(leaf, lane) & entering;
                    in_question |= u32::from(*near != 0) << lane;
                }
                while in_question != 0 {
                    let lane = take_lane(&mut in_question);
                    let address = TriangleAddress { words, link, lane, origin: self.space.origin };
                    hits.offer::<C>(address, rays, near[lane]);
                }
                limit = hits.limits.reduce_max();
            } else {
                let node = words.node(link);
                let (mut lanes, times) = if node.frame() == 0 {
                    let (entered, times) = packet.slabs.cull(simd, node, limit);
                    (entered.to_bitmask() as u32, times.to_array())
                } else {
                    std::hint::cold_path();
                    let entries = turned.cull(node, 0..WIDTH, hits.limits);
                    (entries.lanes, entries.times)
                };
                let mut pushed = 0;
                while lanes != 0 {
                    let lane = take_lane(&mut lanes);
                    words.fetch(node.child(lane));
                    waiting.insert(
                        u64::from(times[lane] as u32) << 32 | u64::from(link.0 + lane as u32),
                        pushed,
                    );
                    pushed += 1;
                }
            }
            loop {
                let Some(entry) = waiting.pop() else { return };
                if (entry >> 32) as i32 >= limit {
                    continue;
                }
                let lane = entry as usize % LINE_WORDS;
                let parent = words.node(Link(entry as u32 - lane as u32));
                entering = if parent.frame() == 0 {
                    packet.rays_entering(parent, lane, hits.limits)
                } else {
                    std::hint::cold_path();
                    turned.cull(parent, lane..lane + 1, hits.limits).rays
                };
                if entering != 0 {
                    link = parent.child(lane).unmarked();
                    break;
                }
            }
        }
    }
}
