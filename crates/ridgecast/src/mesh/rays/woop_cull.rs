//! Conservative triangle culling by the shear of Woop, Benthin and Wald (2013), in `f32`.
//!
//! The corners are projected along the ray onto the axis plane that it faces most. The ray can meet a
//! triangle only if the projected triangle contains zero. One ray is tested against the eight triangles
//! of a leaf, or sixteen rays against one triangle.

use super::cull_ray::{CullPacket, CullRay, CullSpace, reach};
use crate::mesh::bvh8::layout::Bvh8Leaf;
use fearless_simd::{Simd, f32x4, f32x8, f32x16, prelude::*};

/// Let E be the mesh's extent plus the largest coordinate of the ray's origin, and M the largest projected
/// coordinate. A projected coordinate is wrong by at most 11 half-ulps of E. An edge function multiplies four of
/// them by at most M, and its own rounding adds 8 half-ulps of E × M. That makes 52, and this allows 64.
const RELATIVE_TOLERANCE: f32 = 32.0 * f32::EPSILON;

/// An error in the ray's origin moves each of those four coordinates by up to twice itself.
const ERROR_FACTOR: f32 = 8.0;

/// The two axes of the plane, and then the ray's dominant axis. The index has three bits, which say of the
/// step's magnitudes that x > y, y > z and z > x.
const AXES: [[u8; 3]; 8] = {
    let [x, y, z] = [[1, 2, 0], [2, 0, 1], [0, 1, 2]];
    [x, x, y, x, z, z, y, x]
};

/// [`AXES`] as byte shuffles of a vector.
const SHUFFLES: [[u8; 16]; 8] = {
    let mut table = [[0; 16]; 8];
    let mut index = 0;
    while index < 8 * 12 {
        let (case, byte) = (index / 12, index % 12);
        table[case][byte] = 4 * AXES[case][byte / 4] + byte as u8 % 4;
        index += 1;
    }
    table
};

#[derive(Clone, Copy, Default)]
pub(crate) struct WoopRay {
    /// The first two lanes hold the plane's axes.
    slopes: [f32; 4],
    /// Where the ray crosses the plane.
    crossing: [f32; 4],
    /// Per unit of the largest projected coordinate.
    tolerance: f32,
    /// The place in [`AXES`].
    case: usize,
}

impl WoopRay {
    #[inline(always)]
    pub fn of<S: Simd>(space: &CullSpace, ray: &CullRay<S>) -> Self {
        let speed = ray.step.abs();
        let [x, y, z, spare] = speed.to_array();
        let case = speed.simd_gt(f32x4::load_array(speed.simd, [y, z, x, spare])).to_bitmask()
            as usize
            % 8;
        let (origin, step) = (
            ray.origin.swizzle_dyn_within_blocks(SHUFFLES[case]),
            ray.step.swizzle_dyn_within_blocks(SHUFFLES[case]),
        );
        let slopes = step * ray.inverse_step.swizzle_dyn_within_blocks(SHUFFLES[case])[2];
        Self {
            slopes: slopes.to_array(),
            crossing: slopes.mul_add(-origin[2], origin).to_array(),
            tolerance: (space.extent + ray.origin.abs().reduce_max()) * RELATIVE_TOLERANCE
                + ray.error * ERROR_FACTOR,
            case,
        }
    }

    #[inline(always)]
    fn axes(&self) -> &'static [u8; 3] {
        &AXES[self.case % 8]
    }

    /// One bit for each triangle that the ray's line may meet.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, leaf: Bvh8Leaf<'_>) -> u32 {
        let ([across, up, along], words_per_axis) = (self.axes(), 3 * leaf.count as u8);
        let lanes = ShearedRays {
            slopes: [f32x8::splat(simd, self.slopes[0]), f32x8::splat(simd, self.slopes[1])],
            crossing: [f32x8::splat(simd, self.crossing[0]), f32x8::splat(simd, self.crossing[1])],
            tolerance: f32x8::splat(simd, self.tolerance),
        };
        let corners = [
            leaf.rows(simd, across.wrapping_mul(words_per_axis)),
            leaf.rows(simd, up.wrapping_mul(words_per_axis)),
            leaf.rows(simd, along.wrapping_mul(words_per_axis)),
        ];
        lanes.may_meet(corners) & ((1 << leaf.count) - 1)
    }
}

/// Sixteen rays that run most along the same axis.
pub(crate) struct WoopPacket<S: Simd> {
    axes: [u8; 3],
    lanes: ShearedRays<f32x16<S>>,
}

impl<S: Simd> WoopPacket<S> {
    /// `None` unless all run most along the axis `along`.
    #[inline(always)]
    pub fn of(space: &CullSpace, packet: &CullPacket<S>, along: usize) -> Option<Self> {
        let CullPacket { origins, steps, inverse_steps, errors, .. } = packet;
        let (across, up) = ((along + 1) % 3, (along + 2) % 3);
        if steps[across].abs().max(steps[up].abs()).simd_gt(steps[along].abs()).any_true() {
            return None;
        }
        let slopes = [steps[across] * inverse_steps[along], steps[up] * inverse_steps[along]];
        let crossing = [
            slopes[0].mul_add(-origins[along], origins[across]),
            slopes[1].mul_add(-origins[along], origins[up]),
        ];
        let tolerance =
            (reach(*origins) + space.extent) * RELATIVE_TOLERANCE + *errors * ERROR_FACTOR;
        Some(Self {
            axes: [across as u8, up as u8, along as u8],
            lanes: ShearedRays { slopes, crossing, tolerance },
        })
    }

    /// One bit for each ray whose line may meet the leaf's triangle in `lane`.
    #[inline(always)]
    pub fn cull(&self, leaf: Bvh8Leaf<'_>, lane: usize) -> u32 {
        let ([across, up, along], simd) = (self.axes, self.lanes.tolerance.simd);
        self.lanes.may_meet([
            leaf.splat(simd, across, lane),
            leaf.splat(simd, up, lane),
            leaf.splat(simd, along, lane),
        ])
    }
}

/// One ray in all lanes, or one in each.
struct ShearedRays<V> {
    slopes: [V; 2],
    crossing: [V; 2],
    tolerance: V,
}

impl<V: Copy> ShearedRays<V> {
    /// `corners` go by sheared axis, then by corner.
    #[inline(always)]
    fn may_meet<S: Simd>(&self, [across, up, along]: [[V; 3]; 3]) -> u32
    where
        V: SimdFloat<S, Element = f32>,
    {
        let ([ax, bx, cx], [ay, by, cy]) =
            (self.project(0, across, along), self.project(1, up, along));
        let edges = [ax.mul_sub(by, ay * bx), bx.mul_sub(cy, by * cx), cx.mul_sub(ay, cy * ax)];
        let largest =
            (ax.abs().max(ay.abs()).max(bx.abs().max(by.abs()))).max(cx.abs().max(cy.abs()));
        let tolerance = (largest + self.tolerance) * self.tolerance;
        let (least, most) =
            (edges[0].min(edges[1]).min(edges[2]), edges[0].max(edges[1]).max(edges[2]));
        most.min(-least).simd_le(tolerance).to_bitmask() as u32
    }

    #[inline(always)]
    fn project<S: Simd>(&self, axis: usize, across: [V; 3], along: [V; 3]) -> [V; 3]
    where
        V: SimdFloat<S, Element = f32>,
    {
        let (slope, crossing) = (self.slopes[axis], self.crossing[axis]);
        [
            along[0].mul_sub(slope, across[0]) + crossing,
            along[1].mul_sub(slope, across[1]) + crossing,
            along[2].mul_sub(slope, across[2]) + crossing,
        ]
    }
}
