//! The slab test against a node's children, for one probe or for a bundle of them.

use super::cull_ray::Probe;
use super::heading::Heading;
use crate::height_field::index::Index;
use crate::height_field::tree::Node;
use crate::math::{greater, lesser};
use fearless_simd::{Simd, f32x4, f32x16, i32x16, prelude::*};

/// The parameter at which a plane is met, as `position * inverse_step + offset` for each axis.
#[derive(Clone, Copy)]
pub(crate) struct PlaneTimes {
    pub inverse_step: [f32; 4],
    pub offset: [f32; 4],
}

impl PlaneTimes {
    #[inline(always)]
    pub fn new<S: Simd>(origin: f32x4<S>, inverse_step: f32x4<S>) -> Self {
        Self { inverse_step: inverse_step.to_array(), offset: (-origin * inverse_step).to_array() }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, axis: usize, position: f32x16<S>) -> f32x16<S> {
        position.mul_add(self.inverse_step[axis], self.offset[axis])
    }
}

/// Rays that run the same way along every axis, as bounds on when they enter and leave a slab.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub enter: PlaneTimes,
    pub leave: PlaneTimes,
    pub limit: f32,
    /// As [`Probe::signs`].
    pub signs: usize,
    pub heading: &'static Heading,
}

impl Beam {
    #[inline(always)]
    pub fn of<S: Simd>(probe: &Probe<S>) -> Self {
        let forward_pad = probe.pad.copysign(probe.step);
        Self {
            enter: PlaneTimes::new(probe.origin + forward_pad, probe.inverse_step),
            leave: PlaneTimes::new(probe.origin - forward_pad, probe.inverse_step),
            limit: probe.limit,
            signs: probe.signs(),
            heading: Heading::of(probe.signs()),
        }
    }

    /// The parameters between which the beam may be within a box.
    #[inline(always)]
    pub fn clip<S: Simd>(&self, simd: S, corners: &[[f32; 4]; 2]) -> [f32; 2] {
        let [low, high] =
            [f32x4::load_array_ref(simd, &corners[0]), f32x4::load_array_ref(simd, &corners[1])];
        let backward = f32x4::load_array(simd, self.enter.inverse_step).simd_lt(0.0);
        let enter = backward.select(high, low).mul_add(self.enter.inverse_step, self.enter.offset);
        let leave = backward.select(low, high).mul_add(self.leave.inverse_step, self.leave.offset);
        [
            greater(greater(enter[0], enter[1]), greater(enter[2], 0.0)),
            lesser(lesser(leave[0], leave[1]), lesser(leave[2], self.limit)),
        ]
    }

    /// One bit for each child whose box the beam may enter, in visiting order.
    #[inline(always)]
    pub fn cull_children<S: Simd>(&self, simd: S, node: &Node, level: usize, at: Index) -> u32 {
        let planes = self.heading.planes(level);
        let x: f32x16<S> = i32x16::splat(simd, at.x() as i32).to_float();
        let y: f32x16<S> = i32x16::splat(simd, at.y() as i32).to_float();
        let (first_x, last_x) =
            (f32x4::load_array_ref(simd, &planes.x[0]), f32x4::load_array_ref(simd, &planes.x[1]));
        let (first_y, last_y) = (
            f32x16::load_array_ref(simd, &planes.y[0]),
            f32x16::load_array_ref(simd, &planes.y[1]),
        );
        let enter_x = self.enter.at(0, x.mul_add(planes.node_side, f32x16::block_splat(first_x)));
        let leave_x = self.leave.at(0, x.mul_add(planes.node_side, f32x16::block_splat(last_x)));
        let enter_y = self.enter.at(1, y.mul_add(planes.node_side, first_y));
        let leave_y = self.leave.at(1, y.mul_add(planes.node_side, last_y));
        let downward = self.signs >> 2 & 1;
        let enter_z = self.enter.at(2, f32x16::load_array_ref(simd, &node.0[downward]));
        let leave_z = self.leave.at(2, f32x16::load_array_ref(simd, &node.0[1 - downward]));
        let enter = enter_x.max(0.0).max(enter_y).max(enter_z);
        let leave = leave_x.min(self.limit).min(leave_y).min(leave_z);
        self.heading.in_visiting_order(enter.simd_le(leave).to_bitmask() as usize)
    }
}
