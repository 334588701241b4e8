//! Sixteen rays that stay close together, and so share one walk through the tree.

use super::goal::Goal;
use super::layout::{LINE_WORDS, Link, Node, WIDTH};
use super::probe::{Frame, Probe};
use super::shear::Shears;
use super::shot::{Shot, take_lane};
use super::slabs::Slabs;
use super::stack::Room;
use super::walk::Tracer;
use crate::math::Ray;
use crate::simd::lanes::{Interval, by_axis, set_bits};
use fearless_simd::{Simd, f32x16, i32x16, prelude::*};

pub(super) const PACKET_SIZE: usize = 16;

/// The parts of [`PlaneTimes`](super::slabs::PlaneTimes) for each axis, one ray per lane.
struct Times<S: Simd> {
    inverse_steps: [f32x16<S>; 3],
    offsets: [f32x16<S>; 3],
}

impl<S: Simd> Times<S> {
    #[inline(always)]
    fn at(&self, axis: usize, plane: f32) -> i32x16<S> {
        self.inverse_steps[axis].mul_add(plane, self.offsets[axis]).bitcast()
    }
}

pub(super) struct Packet<S: Simd> {
    /// Enters whatever any of the rays enters.
    beam: Slabs,
    enter: Times<S>,
    leave: Times<S>,
    shears: Shears<S>,
    limits: [i32; PACKET_SIZE],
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
    /// Fills `shots`. `None` if the rays run different ways.
    #[inline(always)]
    pub fn new(
        simd: S,
        frame: &Frame,
        rays: &[Ray; PACKET_SIZE],
        shots: &mut [Shot; PACKET_SIZE],
    ) -> Option<Self> {
        let [mut origins, mut inverses] = [Interval::empty(simd); 2];
        let mut limits = [0; PACKET_SIZE];
        for ((ray, shot), limit) in rays.iter().zip(&mut *shots).zip(&mut limits) {
            let probe = Probe::new(simd, frame, ray)?;
            *shot = Shot::new(frame, ray, &probe);
            *limit = shot.limit;
            origins.include(probe.origin - probe.pad(), probe.origin + probe.pad());
            inverses.include(probe.inverse_step, probe.inverse_step);
        }
        let backward = inverses.low.simd_lt(0.0);
        if (backward ^ inverses.high.simd_lt(0.0)).any_true() {
            return None;
        }
        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let [hindmost, foremost] = origins.ends(backward);
        Some(Self {
            shears: Shears::of(simd, |ray| &shots[ray].shear)?,
            beam: Slabs::between([foremost, hindmost], inverses.ends(backward), backward),
            enter: Times {
                inverse_steps: by_axis(simd, |ray| shots[ray].slabs.enter.inverse_step),
                offsets: by_axis(simd, |ray| shots[ray].slabs.enter.offset),
            },
            leave: Times {
                inverse_steps: by_axis(simd, |ray| shots[ray].slabs.leave.inverse_step),
                offsets: by_axis(simd, |ray| shots[ray].slabs.leave.offset),
            },
            limits,
        })
    }

    /// One bit for each ray that may enter a child's box.
    #[inline(always)]
    fn rays_entering(&self, simd: S, node: Node<'_>, lane: usize) -> u32 {
        let (mut enter, mut leave) =
            (i32x16::splat(simd, 0), i32x16::load_array_ref(simd, &self.limits));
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
    #[inline(always)]
    pub fn trace_packet<S: Simd, G: Goal>(
        &self,
        simd: S,
        packet: &mut Packet<S>,
        shots: &mut [Shot; PACKET_SIZE],
        rays: &[Ray; PACKET_SIZE],
        goals: &mut [G; PACKET_SIZE],
    ) {
        let words = self.tree.words();
        // An entry is the beam's time above the parent's link plus the child's lane.
        let mut room = Room::<u64>::new();
        let mut waiting = room.stack();
        let (mut link, mut limit) =
            (Link::ROOT, i32x16::load_array_ref(simd, &packet.limits).reduce_max());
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
                    let (triangle, index) =
                        (leaf.triangle(simd, lane, self.frame.origin), leaf.index(lane));
                    for ray in set_bits::<PACKET_SIZE>(near[lane].into()) {
                        shots[ray].offer(&rays[ray], triangle, index, &mut goals[ray]);
                        packet.limits[ray] = shots[ray].limit;
                    }
                }
                limit = i32x16::load_array_ref(simd, &packet.limits).reduce_max();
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
                entering = packet.rays_entering(simd, parent, lane);
                if entering != 0 {
                    link = parent.child(lane);
                    break;
                }
            }
        }
    }
}
