//! Sixteen rays that stay close together, and so share one walk through the tree.

use super::beam::{Beam, PlaneTimes};
use super::heading::Heading;
use super::line::Line;
use super::probe::{Frame, Probe};
use super::tree::BRANCHING;
use super::walk::Reached;
use crate::math::Ray;
use crate::simd::lanes::{Interval, by_axis};
use fearless_simd::{Simd, f32x16, prelude::*};

pub(super) const PACKET_SIZE: usize = 16;

pub(super) struct Packet<S: Simd> {
    pub beam: Beam,
    pub lines: [Line; PACKET_SIZE],
    /// For each axis, one ray per lane.
    inverse_steps: [f32x16<S>; 3],
    enter_offsets: [f32x16<S>; 3],
    leave_offsets: [f32x16<S>; 3],
    limits: f32x16<S>,
}

impl<S: Simd> Packet<S> {
    /// `None` if the rays spread too far for a shared walk to pay, or run different ways.
    #[inline(always)]
    pub fn new(simd: S, frame: &Frame, rays: &[Ray; PACKET_SIZE]) -> Option<Self> {
        let travel = frame.travel(&rays[0]);
        if !frame.stay_close(simd, &rays[0], &rays[PACKET_SIZE - 1], travel) {
            return None;
        }
        let mut lines = [Line::default(); PACKET_SIZE];
        let [mut inverse_steps, mut enter_offsets, mut leave_offsets] =
            [[[0.0; 4]; PACKET_SIZE]; 3];
        let mut limits = [0.0; PACKET_SIZE];
        let [mut origins, mut steps, mut inverses] = [Interval::empty(simd); 3];
        for (index, ray) in rays.iter().enumerate() {
            let probe = Probe::new(simd, frame, ray);
            let own = Beam::of(&probe);
            lines[index] = Line::new(&probe);
            (inverse_steps[index], limits[index]) = (own.enter.inverse_step, own.limit);
            (enter_offsets[index], leave_offsets[index]) = (own.enter.offset, own.leave.offset);
            origins.include(probe.origin - probe.pad, probe.origin + probe.pad);
            steps.include(probe.step, probe.step);
            inverses.include(probe.inverse_step, probe.inverse_step);
        }
        let backward = inverses.low.simd_lt(0.0);
        if (backward ^ inverses.high.simd_lt(0.0)).any_true()
            || !frame.is_narrow(origins.high - origins.low, steps.high - steps.low, travel)
        {
            return None;
        }

        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let limits = f32x16::load_array(simd, limits);
        let ([hindmost, foremost], [fastest, slowest]) =
            (origins.ends(backward), inverses.ends(backward));
        let signs = backward.to_bitmask() as usize & 0b111;
        let beam = Beam {
            enter: PlaneTimes::new(foremost, fastest),
            leave: PlaneTimes::new(hindmost, slowest),
            limit: limits.reduce_max(),
            signs,
            heading: Heading::of(signs),
        };
        Some(Self {
            beam,
            lines,
            inverse_steps: by_axis(simd, |ray| inverse_steps[ray]),
            enter_offsets: by_axis(simd, |ray| enter_offsets[ray]),
            leave_offsets: by_axis(simd, |ray| leave_offsets[ray]),
            limits,
        })
    }

    /// One bit for each ray that may enter the leaf's box.
    #[inline(always)]
    pub fn rays_entering(&self, leaf: &Reached) -> u32 {
        let [x, y] = [leaf.leaf.x(), leaf.leaf.y()]
            .map(|index| [index, index + 1].map(|line| line as i32 as f32 * BRANCHING as f32));
        let (mut enter, mut leave) = (f32x16::splat(self.limits.simd, 0.0), self.limits);
        for (axis, sides) in [x, y, leaf.height_range].iter().enumerate() {
            let backward = self.beam.signs >> axis & 1;
            enter = enter
                .max(self.inverse_steps[axis].mul_add(sides[backward], self.enter_offsets[axis]));
            leave = leave.min(
                self.inverse_steps[axis].mul_add(sides[1 - backward], self.leave_offsets[axis]),
            );
        }
        enter.simd_le(leave).to_bitmask() as u32
    }
}
