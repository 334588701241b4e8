//! A ray against a leaf's eight triangles.
//!
//! The corners are projected along the ray onto the axis plane that it faces most (Woop, Benthin
//! and Wald, 2013). The ray can meet a triangle only if that has the zero point inside it.

use super::node::Leaf;
use super::probe::{Frame, Probe};
use fearless_simd::{Simd, f32x8, prelude::*};

/// With E for the mesh's extent and the origin's together, a projected coordinate is off by at most
/// 11 half-ulps of E. An edge function takes four, each times another coordinate of at most M, and
/// its own rounding adds 8 half-ulps of E × M. This is a little more than those 52.
const RELATIVE_TOLERANCE: f32 = 32.0 * f32::EPSILON;

#[derive(Clone, Copy, Default)]
pub(super) struct Shear {
    /// The two that span the plane, then the one along which the ray runs most.
    axes: [u8; 3],
    slopes: [f32; 2],
    /// Where the ray crosses the plane.
    crossing: [f32; 2],
    /// Per unit of the largest projected coordinate.
    tolerance: f32,
}

impl Shear {
    #[inline(always)]
    pub fn of<S: Simd>(frame: &Frame, probe: &Probe<S>) -> Self {
        /// By whether y is greater than x, z than x, and z than y.
        const AXES: [[u8; 3]; 8] = {
            let [x, y, z] = [[1, 2, 0], [2, 0, 1], [0, 1, 2]];
            [x, y, x, y, x, y, z, z]
        };
        let [x, y, z, _] = probe.step.abs().to_array();
        let axes = AXES[usize::from(y > x) | usize::from(z > x) << 1 | usize::from(z > y) << 2];
        let [across, up, along] =
            [axes[0] as usize % 4, axes[1] as usize % 4, axes[2] as usize % 4];
        let slopes = probe.step * probe.inverse_step.to_array()[along];
        let crossing = slopes.mul_add(-probe.origin.to_array()[along], probe.origin).to_array();
        let (slopes, magnitude) =
            (slopes.to_array(), frame.extent + probe.origin.abs().reduce_max());
        Self {
            axes,
            slopes: [slopes[across], slopes[up]],
            crossing: [crossing[across], crossing[up]],
            tolerance: magnitude * RELATIVE_TOLERANCE + 8.0 * probe.blur,
        }
    }

    /// One bit for each triangle that the ray's line may meet.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, leaf: Leaf<'_>) -> u32 {
        let [ax, ay] = self.project(simd, leaf, 0);
        let [bx, by] = self.project(simd, leaf, 1);
        let [cx, cy] = self.project(simd, leaf, 2);
        let edges = [ax.mul_sub(by, ay * bx), bx.mul_sub(cy, by * cx), cx.mul_sub(ay, cy * ax)];
        let largest =
            (ax.abs().max(ay.abs()).max(bx.abs().max(by.abs()))).max(cx.abs().max(cy.abs()));
        let tolerance = largest.mul_add(self.tolerance, self.tolerance * self.tolerance);
        let (least, most) =
            (edges[0].min(edges[1]).min(edges[2]), edges[0].max(edges[1]).max(edges[2]));
        most.min(-least).simd_le(tolerance).to_bitmask() as u32 & ((1 << leaf.count) - 1)
    }

    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, leaf: Leaf<'_>, corner: usize) -> [f32x8<S>; 2] {
        let across = f32x8::from_slice(simd, leaf.row(self.axes[0].into(), corner));
        let up = f32x8::from_slice(simd, leaf.row(self.axes[1].into(), corner));
        let along = f32x8::from_slice(simd, leaf.row(self.axes[2].into(), corner));
        [
            along.mul_sub(self.slopes[0], across) + self.crossing[0],
            along.mul_sub(self.slopes[1], up) + self.crossing[1],
        ]
    }
}
