//! Conservative triangle culling by the shear of Woop, Benthin and Wald (2013), in `f32`.
//!
//! The corners are projected along the ray onto the axis plane that it faces most. The ray can meet a
//! triangle only if the projected triangle contains zero. One ray is tested against the eight triangles
//! of a leaf, or sixteen rays against one triangle. A whole packet is tested against a leaf as one thick ray.

use super::cull_ray::{CullPacket, CullRay, CullSpace, inverse, pad};
use super::slab_test::EARLY_ENTRY;
use crate::mesh::bvh8::layout::Bvh8Leaf;
use fearless_simd::{Simd, f32x4, f32x8, f32x16, i32x16, prelude::*};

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
        let Self { slopes: [x, y, ..], crossing: [at_x, at_y, ..], tolerance, .. } = *self;
        let lanes =
            ShearedRays { slopes: [x, y], crossing: [at_x, at_y], tolerance }.in_all_lanes(simd);
        lanes.may_meet(sheared_corners(simd, leaf, self.axes())) & ((1 << leaf.count) - 1)
    }
}

/// Sixteen rays that run most along the same axis.
pub(crate) struct WoopPacket<S: Simd> {
    axes: [u8; 3],
    lanes: ShearedRays<f32x16<S>>,
    /// A ray passes a depth along that axis no sooner than at `depth × inverse_steps + offsets`.
    inverse_steps: f32x16<S>,
    offsets: f32x16<S>,
    /// A line amid the rays.
    middle: ShearedRays<f32>,
    /// At the depth `waist`, no ray is farther than `radius` from that line along either axis of the
    /// plane. At any other, it is at most `spread` times the difference farther.
    waist: f32,
    radius: f32,
    spread: f32,
}

impl<S: Simd> WoopPacket<S> {
    /// It holds only if all run most along the axis `along`. The flag says whether they do.
    #[inline(always)]
    pub fn of(space: &CullSpace, packet: &CullPacket<S>, along: usize) -> (Self, bool) {
        let CullPacket { origins, steps, error, reach, start, .. } = packet;
        let (across, up, depths) = ((along + 1) % 3, (along + 2) % 3, origins[along]);
        let holds =
            !steps[across].abs().max(steps[up].abs()).simd_gt(steps[along].abs()).any_true();
        let (inverse, waist) = (inverse(steps[along]), start.low.to_array()[along]);
        let slopes = [steps[across] * inverse, steps[up] * inverse];
        let crossing =
            [slopes[0].mul_add(-depths, origins[across]), slopes[1].mul_add(-depths, origins[up])];
        let tolerance = (reach + space.extent) * RELATIVE_TOLERANCE + error * ERROR_FACTOR;

        let mean = |lanes: f32x16<S>| 0.5 * (lanes[0] + lanes[15]);
        let middle = ShearedRays {
            slopes: [mean(slopes[0]), mean(slopes[1])],
            crossing: [mean(crossing[0]), mean(crossing[1])],
            tolerance,
        };
        let turns = [slopes[0] - middle.slopes[0], slopes[1] - middle.slopes[1]];
        let apart = [
            turns[0].mul_add(waist, crossing[0] - middle.crossing[0]),
            turns[1].mul_add(waist, crossing[1] - middle.crossing[1]),
        ];
        let inverse_steps = inverse * EARLY_ENTRY;
        let woop = Self {
            axes: [across as u8, up as u8, along as u8],
            lanes: ShearedRays {
                slopes,
                crossing,
                tolerance: f32x16::splat(depths.simd, tolerance),
            },
            inverse_steps,
            offsets: -(depths + pad(depths, *error).copysign(inverse)) * inverse_steps,
            middle,
            waist,
            // One tolerance covers the rays' errors and those of the projected corners. The other covers
            // the rounding of the radius, and of its products with the edges.
            radius: apart[0].abs().max(apart[1].abs()).reduce_max() + 2.0 * tolerance,
            spread: turns[0].abs().max(turns[1].abs()).reduce_max(),
        };
        (woop, holds)
    }

    /// Roughly the sum of the differences of two far corners: where the rays start, and per metre from there.
    #[inline(always)]
    pub fn width(&self) -> [f32; 2] {
        [2.5 * self.radius, 2.5 * self.spread]
    }

    /// One bit for each triangle that the line of any ray may meet. Seen along the middle line, such a
    /// triangle meets a square around it, and the separating axis test rules out most that do not.
    #[inline(always)]
    pub fn cull_leaf(&self, simd: S, leaf: Bvh8Leaf<'_>) -> u32 {
        let (line, [across, up, along]) =
            (self.middle.in_all_lanes(simd), sheared_corners(simd, leaf, &self.axes));
        let ([ax, bx, cx], [ay, by, cy]) =
            (line.project(0, across, along), line.project(1, up, along));
        let (first, last) =
            (along[0].min(along[1]).min(along[2]), along[0].max(along[1]).max(along[2]));
        let radius = (last - self.waist).max(-first + self.waist).mul_add(self.spread, self.radius);
        let (left, right) = (ax.min(bx).min(cx), ax.max(bx).max(cx));
        let (bottom, top) = (ay.min(by).min(cy), ay.max(by).max(cy));
        let is_in_box = left.max(bottom).max(-right.min(top)).simd_le(radius);

        let tolerance = (right.max(top).max(-left.min(bottom)) + line.tolerance) * line.tolerance;
        let (mut most, mut least) = ([radius; 3], [radius; 3]);
        for (edge, [x, y, to_x, to_y]) in
            [[ax, ay, bx, by], [bx, by, cx, cy], [cx, cy, ax, ay]].into_iter().enumerate()
        {
            let (at_centre, length) =
                (x.mul_sub(to_y, y * to_x), (to_x - x).abs() + (to_y - y).abs());
            (most[edge], least[edge]) =
                (length.mul_add(radius, at_centre), length.mul_add(-radius, at_centre));
        }
        let outside =
            (-most[0].min(most[1]).min(most[2])).min(least[0].max(least[1]).max(least[2]));
        (is_in_box & outside.simd_le(tolerance)).to_bitmask() as u32 & ((1 << leaf.count) - 1)
    }

    /// One bit for each ray that may meet the leaf's triangle in `lane` before its limit.
    #[inline(always)]
    pub fn cull(&self, leaf: Bvh8Leaf<'_>, lane: usize, limits: i32x16<S>) -> u32 {
        let ([across, up, along], simd) = (self.axes, limits.simd);
        let depths @ [a, b, c] = leaf.splat(simd, along, lane);
        let (per_depth, offsets) = (self.inverse_steps, self.offsets);
        let soonest = a
            .mul_add(per_depth, offsets)
            .min(b.mul_add(per_depth, offsets))
            .min(c.mul_add(per_depth, offsets));
        let is_in_reach = soonest.bitcast::<i32x16<S>>().max(0).simd_lt(limits).to_bitmask() as u32;
        self.lanes.may_meet([leaf.splat(simd, across, lane), leaf.splat(simd, up, lane), depths])
            & is_in_reach
    }
}

/// By sheared axis, and then by corner.
#[inline(always)]
fn sheared_corners<S: Simd>(
    simd: S,
    leaf: Bvh8Leaf<'_>,
    [across, up, along]: &[u8; 3],
) -> [[f32x8<S>; 3]; 3] {
    let words_per_axis = 3 * leaf.count as u8;
    [
        leaf.rows(simd, across.wrapping_mul(words_per_axis)),
        leaf.rows(simd, up.wrapping_mul(words_per_axis)),
        leaf.rows(simd, along.wrapping_mul(words_per_axis)),
    ]
}

/// One ray in all lanes, or one in each.
struct ShearedRays<V> {
    slopes: [V; 2],
    crossing: [V; 2],
    tolerance: V,
}

impl ShearedRays<f32> {
    #[inline(always)]
    fn in_all_lanes<S: Simd>(&self, simd: S) -> ShearedRays<f32x8<S>> {
        ShearedRays {
            slopes: [f32x8::splat(simd, self.slopes[0]), f32x8::splat(simd, self.slopes[1])],
            crossing: [f32x8::splat(simd, self.crossing[0]), f32x8::splat(simd, self.crossing[1])],
            tolerance: f32x8::splat(simd, self.tolerance),
        }
    }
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
