//! Sixteen rays that stay close together, and so share one walk through the tree.

use super::Tracer;
use super::collector::Question;
use super::cull_ray::{Frame, Probes};
use super::packet_hits::{Findings, Place};
use super::slab_test::{HASTE, Slabs};
use super::stack::Room;
use super::traversal_ray::take_lane;
use super::woop_cull::Shears;
use crate::math::Ray;
use crate::memory::prefetch_run;
use crate::mesh::bvh8::layout::{LINE_WORDS, Link, Node, WIDTH};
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
    beam: Slabs,
    enter: Times<S>,
    leave: Times<S>,
    shears: Shears<S>,
}

impl Frame {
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
    fn new(frame: &Frame, probes: &Probes<S>, along: usize) -> Option<Self> {
        let [x, y, z] = probes.inverse_steps;
        let inverses = Interval::of_lanes([x, y, z], [x, y, z]);
        let backward = inverses.low.simd_lt(0.0);
        if (backward ^ inverses.high.simd_lt(0.0)).any_true() {
            return None;
        }
        let [mut ahead, mut behind, mut low, mut high] = [probes.origins; 4];
        for (axis, origins) in probes.origins.into_iter().enumerate() {
            let pad = probes.pad(axis);
            let forward_pad = pad.copysign(probes.inverse_steps[axis]);
            (ahead[axis], behind[axis]) = (origins + forward_pad, origins - forward_pad);
            (low[axis], high[axis]) = (origins - pad, origins + pad);
        }
        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let [hindmost, foremost] = Interval::of_lanes(low, high).ends(backward);
        Some(Self {
            shears: Shears::of(frame, probes, along)?,
            beam: Slabs::between([foremost, hindmost], inverses.ends(backward), backward),
            enter: Times::new(ahead, [x * HASTE, y * HASTE, z * HASTE]),
            leave: Times::new(behind, [x, y, z]),
        })
    }

    /// One bit for each ray that may enter a child's box.
    #[inline(always)]
    fn rays_entering(&self, node: Node<'_>, lane: usize, limits: i32x16<S>) -> u32 {
        let (mut enter, mut leave) = (i32x16::splat(limits.simd, 0), limits);
        for axis in 0..3 {
            enter =
                enter.max(self.enter.at(axis, node.0[usize::from(self.beam.rows()[axis]) + lane]));
            leave = leave
                .min(self.leave.at(axis, node.0[usize::from(self.beam.rows()[axis + 4]) + lane]));
        }
        enter.simd_lt(leave).to_bitmask() as u32
    }
}

impl Tracer {
    /// Does nothing and gives `None` if the rays make no packet.
    #[inline(always)]
    pub fn answer_packet<S: Simd, Q: Question>(
        &self,
        simd: S,
        rays: &[Ray; PACKET_SIZE],
        answers: &mut [Q::Answer; PACKET_SIZE],
    ) -> Option<()> {
        let bundles = Bundle::pair(simd, rays);
        let probes = Probes::new(simd, &self.frame, &bundles, rays)?;
        let packet = Packet::new(&self.frame, &probes, rays[0].step.dominant_axis())?;
        let mut findings = Findings::new(simd, bundles, probes.head_starts);
        self.trace_packet::<S, Q>(simd, &packet, rays, &mut findings);
        prefetch_run(rays, 2 * PACKET_SIZE, PACKET_SIZE);
        findings.write::<Q>(self.tree.words(), self.frame.origin, answers);
        for ray in set_bits::<PACKET_SIZE>(findings.doubtful.into()) {
            answers[ray] = self.answer::<S, Q>(simd, &rays[ray]);
        }
        Some(())
    }

    #[inline(always)]
    fn trace_packet<S: Simd, Q: Question>(
        &self,
        simd: S,
        packet: &Packet<S>,
        rays: &[Ray; PACKET_SIZE],
        findings: &mut Findings<S>,
    ) {
        let words = self.tree.words();
        // An entry is the beam's time above the parent's link plus the child's lane.
        let mut room = Room::<u64>::new();
        let mut waiting = room.stack();
        let (mut link, mut limit) = (Link::ROOT, findings.limits.reduce_max());
        let mut entering = 0;
        loop {
            if link.is_leaf() {
                // Culling all triangles first keeps the unpredictable branches out of the vector work.
                let (leaf, mut near, mut in_question) = (words.leaf(link), [0; WIDTH], 0);
                for (lane, near) in near.iter_mut().enumerate().take(leaf.count) {
                    *near = packet.shears.cull(leaf, lane) & entering;
                    in_question |= u32::from(*near != 0) << lane;
                }
                while in_question != 0 {
                    let lane = take_lane(&mut in_question);
                    let place = Place { words, link, lane, origin: self.frame.origin };
                    findings.offer::<Q>(place, rays, near[lane]);
                }
                limit = findings.limits.reduce_max();
            } else {
                let node = words.node(link);
                let (entered, times) = packet.beam.cull(simd, node, limit);
                let (mut lanes, times, mut pushed) =
                    (entered.to_bitmask() as u32, times.to_array(), 0);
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
                entering = packet.rays_entering(parent, lane, findings.limits);
                if entering != 0 {
                    link = parent.child(lane);
                    break;
                }
            }
        }
    }
}
