//! Packet traversal with interval arithmetic (Boulos, Wald and Shirley, 2006): sixteen coherent rays share
//! one descent through the tree.

use super::cull_ray::{CullPacket, CullSpace};
use super::slab_test::{PlaneTimes, Quadrant, SlabRay};
use super::triangle_cull::TriangleCulls;
use crate::height_field::tree::{BRANCHING, LeafBox};
use crate::simd::lanes::Interval;
use fearless_simd::{Simd, f32x16, prelude::*};

pub(crate) struct Packet<S: Simd> {
    /// Enters whatever any of the rays enters.
    pub slabs: SlabRay,
    pub triangles: TriangleCulls<S>,
    /// For each axis, one ray per lane.
    inverse_steps: [f32x16<S>; 3],
    enter_offsets: [f32x16<S>; 3],
    leave_offsets: [f32x16<S>; 3],
    limits: f32x16<S>,
}

impl<S: Simd> Packet<S> {
    /// `None` if the rays spread too far within `travel` steps for a shared walk to pay, or run different ways.
    #[inline(always)]
    pub fn new(space: &CullSpace, rays: &CullPacket<S>, travel: f32) -> Option<Self> {
        let &CullPacket { steps, inverse_steps, limits, .. } = rays;
        let [mut low, mut high, mut enter_offsets, mut leave_offsets] = [steps; 4];
        for (axis, (origins, pads)) in rays.origins.into_iter().zip(rays.pads).enumerate() {
            let forward_pads = pads.copysign(steps[axis]);
            (low[axis], high[axis]) = (origins - pads, origins + pads);
            enter_offsets[axis] = -(origins + forward_pads) * inverse_steps[axis];
            leave_offsets[axis] = -(origins - forward_pads) * inverse_steps[axis];
        }
        let (origins, steps) = (Interval::of_lanes(low, high), Interval::of_lanes(steps, steps));
        let inverses = Interval::of_lanes(inverse_steps, inverse_steps);
        let backward = inverses.low.simd_lt(0.0);
        if (backward ^ inverses.high.simd_lt(0.0)).any_true()
            || !space.is_narrow(origins.high - origins.low, steps.high - steps.low, travel)
        {
            return None;
        }

        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let ([hindmost, foremost], [fastest, slowest]) =
            (origins.ends(backward), inverses.ends(backward));
        let signs = backward.to_bitmask() as usize & 0b111;
        let slabs = SlabRay {
            enter: PlaneTimes::new(foremost, fastest),
            leave: PlaneTimes::new(hindmost, slowest),
            limit: limits.reduce_max(),
            signs,
            quadrant: Quadrant::of(signs),
        };
        Some(Self {
            slabs,
            triangles: TriangleCulls::new(rays),
            inverse_steps,
            enter_offsets,
            leave_offsets,
            limits,
        })
    }

    #[inline(always)]
    pub fn simd(&self) -> S {
        self.limits.simd
    }

    /// A mask of the rays that may enter the leaf's box, and one of those that neither start nor end in it.
    #[inline(always)]
    pub fn rays_entering(&self, leaf: &LeafBox) -> [u32; 2] {
        let [x, y] = [leaf.leaf.x(), leaf.leaf.y()]
            .map(|index| [index, index + 1].map(|line| line as i32 as f32 * BRANCHING as f32));
        let (mut enter, mut leave) = (f32x16::splat(self.limits.simd, 0.0), self.limits);
        for (axis, sides) in [x, y, leaf.height_range].iter().enumerate() {
            let backward = self.slabs.signs >> axis & 1;
            enter = enter
                .max(self.inverse_steps[axis].mul_add(sides[backward], self.enter_offsets[axis]));
            leave = leave.min(
                self.inverse_steps[axis].mul_add(sides[1 - backward], self.leave_offsets[axis]),
            );
        }
        let is_passing = enter.simd_gt(0.0) & leave.simd_lt(self.limits);
        [enter.simd_le(leave).to_bitmask() as u32, is_passing.to_bitmask() as u32]
    }
}
