//! A ray rounded to f32, which rules out nodes and triangles sixteen at a time.
//!
//! A probe only culls. It works in cells horizontally and in metres vertically, and widens every
//! test by a pad that covers all of its own rounding, so it never drops a true hit. What it lets
//! through may differ between instruction sets; the f64 triangle test has the last word.

use super::grid::Grid;
use super::tree::{BRANCHING, Node};
use crate::math::{Ray, Vec3};
use crate::volume::Aabb;
use fearless_simd::{Simd, f32x4, f32x16, prelude::*};

/// The pad as a share of (the map's extent + the origin's distance from its corner). Converting
/// the ray and evaluating a test loses at most 16 half-ulps of that; this is twice as much.
const RELATIVE_PAD: f32 = 16.0 * f32::EPSILON;

/// An origin more extents away than this moves up to the map first, or its pad would be wide.
const NEAR_EXTENTS: f32 = 4.0;

const LANE_X: [f32; 16] = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
const LANE_Y: [f32; 16] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// What turning rays into probes needs to know of a map. Arrays hold x, y, z and a spare lane.
#[derive(Clone)]
pub(super) struct Frame {
    pub bounds: Aabb,
    cells_per_metre: [f64; 2],
    /// The pad of a probe that starts at the map's corner.
    least_pad: [f32; 4],
    near: [f32; 4],
    /// Steps below this are raised to it, which keeps infinity and NaN out of the slab test. Over
    /// the map's whole length that moves the ray by a small part of its pad.
    least_step: [f32; 4],
    /// Covers the error in a hit's own distance, when it is held against the ray's limit.
    limit_pad: f64,
}

impl Frame {
    pub fn new(grid: &Grid, bounds: Aabb) -> Self {
        let [cell_x, cell_y] = grid.lattice.cell_size();
        let [width, height] = grid.region.size();
        let side = width.max(height) as f64;
        let tallest = bounds.min().z.abs().max(bounds.max().z.abs());
        let length = tallest.max(side * cell_x.max(cell_y));
        let extent = [side, side, tallest.max(length * 1e-12), 1.0];

        // Vertices are rounded to f64 in world coordinates, which shows far out on the lattice.
        let [origin_x, origin_y] = grid.lattice.origin();
        let farthest = [
            (origin_x.abs() + bounds.min().x.abs()) / cell_x + side,
            (origin_y.abs() + bounds.min().y.abs()) / cell_y + side,
        ];
        let vertex_rounding = 16.0 * f64::EPSILON * farthest[0].max(farthest[1]);
        let mut least_pad = extent.map(|extent| extent as f32 * RELATIVE_PAD);
        least_pad[0] += vertex_rounding as f32;
        least_pad[1] += vertex_rounding as f32;
        Self {
            bounds,
            cells_per_metre: [1.0 / cell_x, 1.0 / cell_y],
            least_pad,
            near: [side, side, length, 1.0].map(|extent| extent as f32 * NEAR_EXTENTS),
            least_step: extent.map(|extent| (extent / length) as f32 * RELATIVE_PAD / 256.0),
            limit_pad: length * f64::from(RELATIVE_PAD) * 8.0,
        }
    }

    #[inline(always)]
    fn to_cells<S: Simd>(&self, simd: S, vector: Vec3) -> f32x4<S> {
        let [per_x, per_y] = self.cells_per_metre;
        [(vector.x * per_x) as f32, (vector.y * per_y) as f32, vector.z as f32, 0.0].simd_into(simd)
    }

    /// Heights are used as stored, so only x and y count from the map's corner.
    #[inline(always)]
    fn relative(&self, point: Vec3) -> Vec3 {
        let corner = self.bounds.min();
        Vec3::new(point.x - corner.x, point.y - corner.y, point.z)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Probe {
    pub origin: [f32; 4],
    pub pad: [f32; 4],
    step: [f32; 4],
    inverse_step: [f32; 4],
    /// A plane at `position` is entered at `position * inverse_step + enter_offset`.
    enter_offset: [f32; 4],
    leave_offset: [f32; 4],
    /// 1 on an axis along which the ray runs backward and so enters a box by its upper side.
    backward: [f32; 4],
    /// The ray parameter past which nothing matters.
    limit: f32,
    /// Bits 0, 1 and 2 say that the ray runs west, south and down.
    pub signs: u32,
    /// The caller's ray parameter at `origin`.
    skipped: f64,
}

impl Probe {
    /// `None` if the ray certainly misses the map.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, frame: &Frame, ray: &Ray) -> Option<Self> {
        let relative = frame.relative(ray.origin);
        let mut origin = frame.to_cells(simd, relative);
        let mut pad = f32x4::load_array(simd, frame.least_pad);
        let mut skipped = 0.0;
        if origin.abs().simd_gt(frame.near).any_true() {
            skipped = frame.bounds.entry(ray)?;
            let advance = ray.step * skipped;
            origin = frame.to_cells(simd, relative + advance);
            pad += frame.to_cells(simd, advance * (32.0 * f64::EPSILON)).abs();
        }
        let pad = origin.abs().mul_add(RELATIVE_PAD, pad);
        let step = frame.to_cells(simd, ray.step);
        let inverse_step = step.abs().max(frame.least_step).copysign(step).recip();
        let backward = step.is_sign_negative();
        let forward_pad = pad.copysign(step);
        let mut probe = Self {
            origin: origin.to_array(),
            pad: pad.to_array(),
            step: step.to_array(),
            inverse_step: inverse_step.to_array(),
            enter_offset: (-(origin + forward_pad) * inverse_step).to_array(),
            leave_offset: ((forward_pad - origin) * inverse_step).to_array(),
            backward: backward.select(f32x4::splat(simd, 1.0), f32x4::splat(simd, 0.0)).to_array(),
            limit: 0.0,
            signs: backward.to_bitmask() as u32,
            skipped,
        };
        probe.end_at(frame, ray.max_distance / ray.step_length);
        Some(probe)
    }

    /// Ignores nodes beyond the caller's ray parameter `t`.
    #[inline(always)]
    pub fn end_at(&mut self, frame: &Frame, t: f64) {
        self.limit = (t * (1.0 + 4.0 * f64::EPSILON) - self.skipped + frame.limit_pad) as f32;
    }

    /// One bit for each child whose box the ray may enter. `corner` is the node's south-west
    /// corner, counted in children.
    #[inline(always)]
    pub fn cull_children<S: Simd>(
        &self,
        simd: S,
        node: &Node,
        corner: [u32; 2],
        child_side: f32,
    ) -> u16 {
        let (enter_x, leave_x) = self.cross_slabs(simd, 0, corner[0], LANE_X, child_side);
        let (enter_y, leave_y) = self.cross_slabs(simd, 1, corner[1], LANE_Y, child_side);
        let downward = (self.signs >> 2 & 1) as usize;
        let first_met = f32x16::load_array_ref(simd, &node.0[downward]);
        let last_met = f32x16::load_array_ref(simd, &node.0[1 - downward]);
        let enter_z = first_met.mul_add(self.inverse_step[2], self.enter_offset[2]);
        let leave_z = last_met.mul_add(self.inverse_step[2], self.leave_offset[2]);
        let enter = enter_x.max(enter_y).max(enter_z.max(0.0));
        let leave = leave_x.min(leave_y).min(leave_z.min(self.limit));
        enter.simd_le(leave).to_bitmask() as u16
    }

    #[inline(always)]
    fn cross_slabs<S: Simd>(
        &self,
        simd: S,
        axis: usize,
        corner: u32,
        lanes: [f32; 16],
        side: f32,
    ) -> (f32x16<S>, f32x16<S>) {
        let lanes = f32x16::load_array(simd, lanes);
        let corner = f32x16::splat(simd, corner as i32 as f32);
        let per_child = self.inverse_step[axis] * side;
        let first_met = lanes + self.backward[axis] + corner;
        let last_met = lanes + 1.0 - self.backward[axis] + corner;
        (
            first_met.mul_add(per_child, self.enter_offset[axis]),
            last_met.mul_add(per_child, self.leave_offset[axis]),
        )
    }

    /// One bit for each triangle of a leaf that the ray's line may pierce: the south-east ones in
    /// the low half, the north-west ones in the high half, in a node's lane order.
    #[inline(always)]
    pub fn cull_triangles<S: Simd>(&self, simd: S, grid: &Grid, leaf: [u32; 2]) -> u32 {
        let (x, y) = (leaf[0] as usize * BRANCHING, leaf[1] as usize * BRANCHING);
        let [south_west, south_east, north_west, north_east] =
            if grid.holds_square(x, y, BRANCHING + 1) {
                cell_corners(simd, &grid.heights[grid.offset(x, y + BRANCHING)..], grid.width())
            } else {
                cell_corners(
                    simd,
                    grid.padded_square::<{ BRANCHING + 1 }>(x, y).as_flattened(),
                    BRANCHING + 1,
                )
            };

        // The edge function of an edge e from the point p is e · ((p - origin) × step). Here every
        // edge is (1, 0, rise), (0, 1, rise) or their sum, and starts or ends on the diagonal.
        let west = f32x16::load_array(simd, LANE_X) + (x as i32 as f32 - self.origin[0]);
        let south = f32x16::load_array(simd, LANE_Y) + (y as i32 as f32 - self.origin[1]);
        let near = self.moment(west, south, south_west);
        let far = self.moment(west + 1.0, south + 1.0, north_east);
        let diagonal = (north_east - south_west).mul_add(near[2], near[0] + near[1]);

        let (south_rise, east_rise) = (south_east - south_west, north_east - south_east);
        let south_edge = south_rise.mul_add(near[2], near[0]);
        let east_edge = east_rise.mul_add(far[2], far[1]);
        let (west_rise, north_rise) = (north_west - south_west, north_east - north_west);
        let west_edge = west_rise.mul_add(near[2], near[1]);
        let north_edge = north_rise.mul_add(far[2], far[0]);

        self.may_agree([south_edge, east_edge, -diagonal], [south_rise, east_rise])
            | self.may_agree([west_edge, north_edge, -diagonal], [west_rise, north_rise]) << 16
    }

    #[inline(always)]
    fn moment<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>, height: f32x16<S>) -> [f32x16<S>; 3] {
        let z = height - self.origin[2];
        let [step_x, step_y, step_z, _] = self.step;
        [
            y.mul_sub(step_z, z * step_y),
            z.mul_sub(step_x, x * step_z),
            x.mul_sub(step_y, y * step_x),
        ]
    }

    /// Whether three edge functions could all have one sign if the ray moved by its pad. A hole
    /// makes the tolerance NaN, and so fails.
    #[inline(always)]
    fn may_agree<S: Simd>(&self, [a, b, c]: [f32x16<S>; 3], rises: [f32x16<S>; 2]) -> u32 {
        let pad_across = self.pad[0] + self.pad[1];
        let step_across = self.step[0].abs() + self.step[1].abs();
        let when_level = pad_across * self.step[2].abs() + self.pad[2] * step_across;
        let tolerance =
            (rises[0].abs() + rises[1].abs()).mul_add(pad_across * step_across, when_level);
        let disagreement = a.max(b).max(c).min(-a.min(b).min(c));
        disagreement.simd_le(tolerance).to_bitmask() as u32
    }
}

/// The south-west, south-east, north-west and north-east heights of a leaf's cells. `samples`
/// starts at the leaf's north-west corner.
#[inline(always)]
fn cell_corners<S: Simd>(simd: S, samples: &[f32], stride: usize) -> [f32x16<S>; 4] {
    let samples = &samples[..BRANCHING * stride + BRANCHING + 1];
    let mut west = [f32x4::splat(simd, 0.0); BRANCHING + 1];
    let mut east = west;
    for y in 0..=BRANCHING {
        let row = &samples[(BRANCHING - y) * stride..][..=BRANCHING];
        west[y] = f32x4::from_slice(simd, &row[..BRANCHING]);
        east[y] = f32x4::from_slice(simd, &row[1..]);
    }
    let south_west = west[0].combine(west[1]).combine(west[2].combine(west[3]));
    let south_east = east[0].combine(east[1]).combine(east[2].combine(east[3]));
    [
        south_west,
        south_east,
        south_west.slide::<BRANCHING>(f32x16::block_splat(west[BRANCHING])),
        south_east.slide::<BRANCHING>(f32x16::block_splat(east[BRANCHING])),
    ]
}
