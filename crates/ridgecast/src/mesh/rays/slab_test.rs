//! The slab test (Kay and Kajiya, 1986) against the eight boxes of a node at once.
//!
//! Times are compared as the bits of their floats, since integer minima are quicker. That keeps the order
//! of times that are not negative, and a negative time stays negative.

use super::cull_ray::{CullPacket, CullRay, inverse, pad};
use crate::mesh::bvh8::layout::{Bvh8Node, SIDE_ROWS, WIDTH};
use crate::simd::lanes::Interval;
use fearless_simd::{Simd, f32x4, f32x8, i32x8, mask32x4, mask32x8, prelude::*};

/// Entry times are multiplied by this, so that rounding never puts one after an exit or a limit. A time is
/// wrong by at most four half-ulps, and a comparison has two times. This allows twice their sum.
pub(crate) const EARLY_ENTRY: f32 = 1.0 - 8.0 * f32::EPSILON;

/// All boxes that a ray starts in have the entry time zero. The one that it leaves first is likeliest to hold
/// the nearest hit, so they are ordered by exit time. Shifted this far, an exit sorts before any later entry.
const TIE_BREAK_SHIFT: u32 = 8;

/// The least limit of an unfinished ray. It is above every shifted exit time, so none of those boxes is skipped.
pub(crate) const LEAST_LIMIT: i32 = i32::MAX >> TIE_BREAK_SHIFT;

/// The time at which a ray passes a plane is `plane × inverse_step + offset`.
#[derive(Clone, Copy, Default)]
struct PlaneTimes {
    inverse_step: [f32; 4],
    offset: [f32; 4],
}

impl PlaneTimes {
    #[inline(always)]
    fn new<S: Simd>(origin: f32x4<S>, inverse_step: f32x4<S>) -> Self {
        Self { inverse_step: inverse_step.to_array(), offset: (-origin * inverse_step).to_array() }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, axis: usize, planes: f32x8<S>) -> i32x8<S> {
        planes.mul_add(self.inverse_step[axis], self.offset[axis]).bitcast()
    }
}

/// One ray, or a packet whose rays have the same signs, as bounds on when they enter and leave a slab.
#[derive(Clone, Copy, Default)]
pub(crate) struct SlabRay {
    enter: PlaneTimes,
    leave: PlaneTimes,
    /// One bit for each axis along which the ray runs backward.
    signs: usize,
}

/// For each set of signs, the words of a node at which the sides start through which the ray enters
/// along x, y and z; then a spare; then the same for leaving.
const ROWS: [[u8; 8]; 8] = {
    let mut table = [[0; 8]; 8];
    let mut index = 0;
    while index < 8 * 3 {
        let (signs, axis) = (index / 3, index % 3);
        let (low_side, backward) = (SIDE_ROWS + 2 * axis * WIDTH, signs >> axis & 1);
        table[signs][axis] = (low_side + backward * WIDTH) as u8;
        table[signs][axis + 4] = (low_side + (1 - backward) * WIDTH) as u8;
        index += 1;
    }
    table
};

impl SlabRay {
    #[inline(always)]
    pub fn of<S: Simd>(ray: &CullRay<S>) -> Self {
        let forward_pad = ray.pad().copysign(ray.step);
        Self::between(
            [ray.origin + forward_pad, ray.origin - forward_pad],
            [ray.inverse_step; 2],
            ray.step.is_sign_negative(),
        )
    }

    /// Enters whatever any of the rays enters, if they all run the same way. The flag says whether they do.
    #[inline(always)]
    pub fn of_packet<S: Simd>(packet: &CullPacket<S>) -> (Self, bool) {
        let (steps, origins) = (Interval::of_lanes(packet.steps, packet.steps), packet.start);
        let backward = steps.low.simd_lt(0.0);
        let (low, high) = (
            origins.low - pad(origins.low, packet.error),
            origins.high + pad(origins.high, packet.error),
        );
        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let ([hindmost, foremost], [slowest, fastest]) =
            (Interval { low, high }.ends(backward), steps.ends(backward));
        // A step of zero takes the sign of the others.
        let inverses = [inverse(fastest.abs()), inverse(slowest.abs())];
        let signed = [
            backward.select(-inverses[0], inverses[0]),
            backward.select(-inverses[1], inverses[1]),
        ];
        (
            Self::between([foremost, hindmost], signed, backward),
            !(backward & steps.high.simd_gt(0.0)).any_true(),
        )
    }

    /// The first origin and inverse step give the earliest entries, and the second the latest exits.
    #[inline(always)]
    fn between<S: Simd>(
        origins: [f32x4<S>; 2],
        inverse_steps: [f32x4<S>; 2],
        backward: mask32x4<S>,
    ) -> Self {
        Self {
            enter: PlaneTimes::new(origins[0], inverse_steps[0] * EARLY_ENTRY),
            leave: PlaneTimes::new(origins[1], inverse_steps[1]),
            signs: backward.to_bitmask() as usize,
        }
    }

    #[inline(always)]
    fn rows(&self) -> &'static [u8; 8] {
        &ROWS[self.signs % 8]
    }

    /// The children that may be entered before `limit`, and times by which to order them. If the limit
    /// later falls to a child's time or below, that child can be skipped.
    #[inline(always)]
    pub fn cull<S: Simd>(
        &self,
        simd: S,
        node: Bvh8Node<'_>,
        limit: i32,
    ) -> (mask32x8<S>, i32x8<S>) {
        let (Self { enter, leave, .. }, rows) = (self, self.rows());
        let enter = (enter.at(0, node.row(simd, rows[0])).max(0))
            .max(enter.at(1, node.row(simd, rows[1])).max(enter.at(2, node.row(simd, rows[2]))));
        let leave = (leave.at(0, node.row(simd, rows[4])).min(limit))
            .min(leave.at(1, node.row(simd, rows[5])).min(leave.at(2, node.row(simd, rows[6]))));
        // The pads make even the passage through a flat box take some time.
        (enter.simd_lt(leave), enter.max(leave >> TIE_BREAK_SHIFT))
    }
}
