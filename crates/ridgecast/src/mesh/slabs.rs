//! A ray, or a bundle of rays, against a node's eight boxes.
//!
//! Times are compared as the bits of floats. For those that are not negative the order is the
//! same, any negative one stays negative, and integer minima are quicker.

use super::node::Node;
use super::probe::Probe;
use fearless_simd::{Simd, f32x4, f32x8, i32x8, prelude::*};

/// A time is off by at most four half-ulps of itself. This many ulps cover two of them twice.
pub(super) const ROUNDING_ULPS: i32 = 16;

/// The time at which a ray passes a plane is `plane × inverse_step + offset`.
#[derive(Clone, Copy)]
pub(super) struct PlaneTimes<S: Simd> {
    pub inverse_step: f32x4<S>,
    pub offset: f32x4<S>,
}

impl<S: Simd> PlaneTimes<S> {
    #[inline(always)]
    pub fn new(origin: f32x4<S>, inverse_step: f32x4<S>) -> Self {
        Self { inverse_step, offset: -origin * inverse_step }
    }

    #[inline(always)]
    fn at(&self, axis: usize, planes: &[f32; 8]) -> i32x8<S> {
        let planes = f32x8::load_array_ref(self.offset.simd, planes);
        planes.mul_add(self.inverse_step[axis], self.offset[axis]).bitcast()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slabs<S: Simd> {
    pub enter: PlaneTimes<S>,
    pub leave: PlaneTimes<S>,
    /// One bit for each axis along which the ray runs backward.
    pub signs: usize,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    pub fn of(probe: &Probe<S>) -> Self {
        let forward_pad = probe.pad().copysign(probe.step);
        Self {
            enter: PlaneTimes::new(probe.origin + forward_pad, probe.inverse_step),
            leave: PlaneTimes::new(probe.origin - forward_pad, probe.inverse_step),
            signs: probe.step.simd_lt(0.0).to_bitmask() as usize,
        }
    }

    /// One bit for each child that may be entered before `limit`, and times no later than those
    /// entries.
    #[inline(always)]
    pub fn cull(&self, node: &Node, limit: i32) -> (u32, i32x8<S>) {
        let [x, y, z] = &node.sides;
        let [back_x, back_y, back_z] = [self.signs & 1, self.signs >> 1 & 1, self.signs >> 2 & 1];
        let enter = (self.enter.at(0, &x[back_x]).max(self.enter.at(1, &y[back_y])))
            .max(self.enter.at(2, &z[back_z]).max(ROUNDING_ULPS));
        let leave = (self.leave.at(0, &x[back_x ^ 1]).min(self.leave.at(1, &y[back_y ^ 1])))
            .min(self.leave.at(2, &z[back_z ^ 1]).min(limit));
        let enter = enter - ROUNDING_ULPS;
        (enter.simd_gt(leave).to_bitmask() as u32 ^ 0xff, enter)
    }
}
