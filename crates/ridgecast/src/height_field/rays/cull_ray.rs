//! A ray rounded to `f32`, for conservative culling of nodes and triangles.
//!
//! It counts x and y in cells from the map's corner, and z in metres. Every test widens it by a pad
//! that covers all of that test's rounding, so a true hit is never dropped. What passes may differ
//! between instruction sets, but only the `f64` triangle test decides what is hit.

use crate::height_field::grid::Grid;
use crate::height_field::index::Index;
use crate::math::{Ray, Vec3};
use crate::simd::bundle::{Bundle, PACKET_SIZE, narrow_pair};
use crate::simd::lanes::set_bits;
use crate::volume::Aabb;
use fearless_simd::{Simd, f32x4, f32x16, i32x4, prelude::*};

/// The pad, as a share of the map's extent plus the origin's distance from its corner. Converting the
/// ray and evaluating a test loses at most 16 half-ulps of that sum. The pad is twice as large.
const RELATIVE_PAD: f32 = 16.0 * f32::EPSILON;

/// A ray that starts more than this many extents away is first advanced to the map, to keep its pad small.
const NEAR_EXTENTS: f32 = 4.0;

/// The most cells between the origins of a packet's rays, and the most radians between their directions.
/// Wider packets are faster ray by ray.
const WIDEST_PACKET: f64 = 32.0;
const WIDEST_TURN: f64 = 0.4;

/// The coordinates in which a map is culled, with their error bounds. Arrays hold x, y, z and a spare lane.
#[derive(Clone)]
pub(crate) struct CullSpace {
    pub bounds: Aabb,
    pub cells_per_metre: [f64; 2],
    /// The pad of a ray that starts at the map's corner.
    least_pad: [f32; 4],
    near: [f32; 4],
    /// Steps below this are raised to it, which keeps infinity and NaN out of the slab test. Over
    /// the map's whole length that moves the ray by a small part of its pad.
    least_step: [f32; 4],
    /// Covers the error in a hit's own distance, when it is held against the ray's limit.
    limit_pad: f64,
    /// The bounds in these coordinates, ending just within the last cell.
    pub corners: [[f32; 4]; 2],
    /// [`WIDEST_PACKET`] in metres.
    widest_packet: f64,
}

impl CullSpace {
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
            widest_packet: WIDEST_PACKET * cell_x.max(cell_y),
            corners: [
                [0.0, 0.0, bounds.min().z as f32, 0.0],
                [
                    ((width - 1) as f32).next_down(),
                    ((height - 1) as f32).next_down(),
                    bounds.max().z as f32,
                    0.0,
                ],
            ],
            limit_pad: length * f64::from(RELATIVE_PAD) * 8.0,
        }
    }

    /// A point in these coordinates.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, simd: S, point: Vec3) -> f32x4<S> {
        self.to_cells(simd, self.relative(point))
    }

    /// The cell of a point that lies within the bounds.
    #[inline(always)]
    pub fn cell_among_heights<S: Simd>(&self, point: f32x4<S>) -> Option<Index> {
        let is_inside = point.simd_ge(self.corners[0]) & point.simd_le(self.corners[1]);
        let cell: i32x4<S> = point.to_int();
        is_inside.all_true().then_some(Index::new(cell[0] as usize, cell[1] as usize))
    }

    /// Whether two rays are near enough in place and direction to be traced together.
    #[inline(always)]
    pub fn stay_close(&self, a: &Ray, b: &Ray) -> bool {
        let turn = (a.step * b.step_length - b.step * a.step_length).sum_of_magnitudes();
        (turn <= WIDEST_TURN * a.step_length * b.step_length)
            & ((a.origin - b.origin).sum_of_magnitudes() <= self.widest_packet)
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

/// Vectors hold x, y, z and a spare lane.
#[derive(Clone, Copy)]
pub(crate) struct CullRay<S: Simd> {
    pub origin: f32x4<S>,
    pub pad: f32x4<S>,
    pub step: f32x4<S>,
    /// Finite and not zero, with the signs of `step`.
    pub inverse_step: f32x4<S>,
    /// The ray's parameter past which nothing matters.
    pub limit: f32,
}

impl<S: Simd> CullRay<S> {
    /// A ray that certainly misses the map may get a negative limit.
    #[inline(always)]
    pub fn new(simd: S, space: &CullSpace, ray: &Ray) -> Self {
        let mut origin = space.locate(simd, ray.origin);
        let mut pad = f32x4::load_array(simd, space.least_pad);
        let mut reach = ray.max_distance / ray.step_length;
        if origin.abs().simd_gt(space.near).any_true() {
            std::hint::cold_path();
            let skipped = space.bounds.entry_step(ray);
            let advance = ray.step * skipped.unwrap_or(0.0);
            origin = space.to_cells(
                simd,
                skipped.map_or(Vec3::ZERO, |_| space.relative(ray.origin) + advance),
            );
            pad += space.to_cells(simd, advance * (32.0 * f64::EPSILON)).abs();
            reach = skipped
                .map_or(f64::NEG_INFINITY, |skipped| reach * (1.0 + 4.0 * f64::EPSILON) - skipped);
        }
        let step = space.to_cells(simd, ray.step);
        Self {
            origin,
            pad: origin.abs().mul_add(RELATIVE_PAD, pad),
            step,
            inverse_step: step.abs().max(space.least_step).copysign(step).recip(),
            limit: (reach + space.limit_pad) as f32,
        }
    }

    /// Bits 0, 1 and 2 say that the ray runs west, south and down.
    #[inline(always)]
    pub fn signs(&self) -> usize {
        self.step.is_sign_negative().to_bitmask() as usize & 0b111
    }
}

/// Sixteen [`CullRay`]s, with one vector for each axis and one ray in each lane.
pub(crate) struct CullPacket<S: Simd> {
    pub origins: [f32x16<S>; 3],
    pub pads: [f32x16<S>; 3],
    pub steps: [f32x16<S>; 3],
    pub inverse_steps: [f32x16<S>; 3],
    pub limits: f32x16<S>,
}

impl<S: Simd> CullPacket<S> {
    /// `bundles` are the same `rays`, transposed.
    #[inline(always)]
    pub fn new(
        simd: S,
        space: &CullSpace,
        [first, second]: &[Bundle<S>; 2],
        rays: &[Ray; PACKET_SIZE],
    ) -> Self {
        let (corner, [per_x, per_y]) = (-space.relative(Vec3::ZERO), space.cells_per_metre);
        let scale = Vec3::new(per_x, per_y, 1.0);
        let origins = narrow_pair(
            &first.origin.minus(corner).scaled(scale),
            &second.origin.minus(corner).scaled(scale),
        );
        let steps = narrow_pair(&first.step.scaled(scale), &second.step.scaled(scale));
        let limits = simd.narrow_f64x8(
            first.max_distance / first.step_length + space.limit_pad,
            second.max_distance / second.step_length + space.limit_pad,
        );
        let mut packet = Self { origins, pads: origins, steps, inverse_steps: steps, limits };
        let mut far = 0;
        for (axis, (origins, steps)) in origins.into_iter().zip(steps).enumerate() {
            far |= origins.abs().simd_gt(space.near[axis]).to_bitmask();
            packet.pads[axis] = origins.abs().mul_add(RELATIVE_PAD, space.least_pad[axis]);
            packet.inverse_steps[axis] =
                steps.abs().max(space.least_step[axis]).copysign(steps).recip();
        }
        for lane in set_bits::<PACKET_SIZE>(far) {
            std::hint::cold_path();
            let moved = CullRay::new(simd, space, &rays[lane]);
            packet.limits[lane] = moved.limit;
            for axis in 0..3 {
                (packet.origins[axis][lane], packet.pads[axis][lane]) =
                    (moved.origin[axis], moved.pad[axis]);
            }
        }
        packet
    }
}
