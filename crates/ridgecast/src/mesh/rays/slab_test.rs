//! A ray, or a bundle of rays, against a node's eight boxes.
//!
//! Times are compared as the bits of floats. For those that are not negative the order is the
//! same, any negative one stays negative, and integer minima are quicker.

use super::cull_ray::Probe;
use crate::mesh::bvh8::layout::{Node, SIDE_ROWS, WIDTH};
use fearless_simd::{Simd, f32x4, f32x8, i32x8, mask32x4, mask32x8, prelude::*};

/// A time is off by at most four half-ulps of itself. Entries are brought forward by twice what two
/// times can be off, so they are early against exits and against a rounded limit.
pub(crate) const HASTE: f32 = 1.0 - 8.0 * f32::EPSILON;

/// Of the boxes that a ray starts in, the one that it leaves first is likeliest to hold the nearest
/// hit. Shifted this far, its exit sorts below every normal float.
const TIE_BREAK_SHIFT: u32 = 8;

/// The least limit of a ray that is not settled, which is above all those exits.
pub(crate) const LEAST_LIMIT: i32 = i32::MAX >> TIE_BREAK_SHIFT;

/// The time at which a ray passes a plane is `plane × inverse_step + offset`.
#[derive(Clone, Copy, Default)]
pub(crate) struct PlaneTimes {
    pub inverse_step: [f32; 4],
    pub offset: [f32; 4],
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

#[derive(Clone, Copy, Default)]
pub(crate) struct Slabs {
    pub enter: PlaneTimes,
    pub leave: PlaneTimes,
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

impl Slabs {
    #[inline(always)]
    pub fn of<S: Simd>(probe: &Probe<S>) -> Self {
        let forward_pad = probe.pad().copysign(probe.step);
        Self::between(
            [probe.origin + forward_pad, probe.origin - forward_pad],
            [probe.inverse_step; 2],
            probe.step.is_sign_negative(),
        )
    }

    /// From the origins and the inverse steps that enter first, and that leave last.
    #[inline(always)]
    pub fn between<S: Simd>(
        origins: [f32x4<S>; 2],
        inverse_steps: [f32x4<S>; 2],
        backward: mask32x4<S>,
    ) -> Self {
        Self {
            enter: PlaneTimes::new(origins[0], inverse_steps[0] * HASTE),
            leave: PlaneTimes::new(origins[1], inverse_steps[1]),
            signs: backward.to_bitmask() as usize,
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> &'static [u8; 8] {
        &ROWS[self.signs % 8]
    }

    /// The children that may be entered before `limit`, and times by which to order them.
    /// One that is not below a later limit can be skipped.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, node: Node<'_>, limit: i32) -> (mask32x8<S>, i32x8<S>) {
        let (Self { enter, leave, .. }, rows) = (self, self.rows());
        let enter = (enter.at(0, node.row(simd, rows[0])).max(0))
            .max(enter.at(1, node.row(simd, rows[1])).max(enter.at(2, node.row(simd, rows[2]))));
        let leave = (leave.at(0, node.row(simd, rows[4])).min(limit))
            .min(leave.at(1, node.row(simd, rows[5])).min(leave.at(2, node.row(simd, rows[6]))));
        // The pads make even the passage through a flat box take some time.
        (enter.simd_lt(leave), enter.max(leave >> TIE_BREAK_SHIFT))
    }
}
