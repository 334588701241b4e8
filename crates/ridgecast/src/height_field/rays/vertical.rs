//! The distances of vertical rays, sixteen at a time, by interpolating each one's cell.
//!
//! An `f32` distance does not need the exact test, even on a grid line: the surface is continuous, so any
//! triangle that holds the point gives its height but for rounding. If both ends of the error bound round to
//! the same `f32`, that is the answer.

use super::Tracer;
use crate::math::Ray;
use crate::query::batch::Answers;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE, padded};
use crate::simd::dispatch_wide;
use fearless_simd::{Simd, f32x16, f64x8, mask32x16, prelude::*};

/// Covers the rounding both here and in the facet test, as a share of the magnitudes of the heights.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Where eight rays stand along one axis.
struct Places<S: Simd> {
    cells: f64x8<S>,
    /// Of the cell's side.
    shares: f64x8<S>,
    /// One bit for each ray that is within its cell.
    within: u64,
}

impl Tracer {
    /// Gives the rays that are left to be traced alone, or `None` if that is all of them.
    pub(super) fn answer_vertical(&self, rays: &[Ray], answers: &mut Answers<'_>) -> Option<u32> {
        let Answers::Distances(distances) = answers else { return None };
        self.grid.holds_square(0, 0, 2).then_some(())?;
        let mut spare = None;
        let whole = padded(rays, &mut spare);
        let (found, settled) =
            dispatch_wide!(self.path, simd => self.vertical_distances(simd, whole))?;
        match distances.as_mut_array() {
            Some(all) => *all = found,
            None => distances.copy_from_slice(&found[..rays.len()]),
        }
        Some(!settled & ((1 << rays.len()) - 1))
    }

    /// The distances, and one bit for each that is certain.
    #[inline(always)]
    fn vertical_distances<S: Simd>(
        &self,
        simd: S,
        rays: &[Ray; PACKET_SIZE],
    ) -> ([f32; PACKET_SIZE], u32) {
        let [first, second] = &Bundle::pair(simd, rays);
        let places = [
            [self.places(first, 0), self.places(first, 1)],
            [self.places(second, 0), self.places(second, 1)],
        ];

        // The west and east heights of each cell, in its north row and in its south row.
        let (width, last_row) = (self.grid.width(), (self.grid.region.size()[1] - 2) as f64);
        let mut rows = [[[0.0; 2]; PACKET_SIZE]; 2];
        for (half, [x, y]) in places.iter().enumerate() {
            let offsets =
                simd.cvt_i64_f64x8((-y.cells + last_row) * width as f64 + x.cells).to_array();
            for (lane, offset) in offsets.into_iter().enumerate() {
                let (samples, ray) =
                    (&self.grid.heights[offset as usize..][..width + 2], half * BUNDLE_SIZE + lane);
                (rows[0][ray], rows[1][ray]) =
                    ([samples[0], samples[1]], [samples[width], samples[width + 1]]);
            }
        }
        let mut corners = [[f64x8::splat(simd, 0.0); 4]; 2];
        for (row, pairs) in rows.iter().rev().enumerate() {
            let (early, late) = pairs.as_flattened().split_at(PACKET_SIZE);
            let (west, east) =
                f32x16::from_slice(simd, early).deinterleave(f32x16::from_slice(simd, late));
            (corners[0][2 * row], corners[1][2 * row]) = simd.widen_f32x16(west);
            (corners[0][2 * row + 1], corners[1][2 * row + 1]) = simd.widen_f32x16(east);
        }

        let (mut ranges, mut hits, mut misses) = ([[f64x8::splat(simd, 0.0); 2]; 2], 0, 0);
        for (half, (rays, [x, y])) in [first, second].into_iter().zip(&places).enumerate() {
            let ([south_west, south_east, north_west, north_east], [step_x, step_y, step_z]) =
                (corners[half], rays.step.0);
            let third = x.shares.simd_ge(y.shares).select(south_east, north_west);
            let height = south_west
                + x.shares.max(y.shares) * (third - south_west)
                + x.shares.min(y.shares) * (north_east - third);
            let distance =
                step_z.simd_lt(0.0).select(rays.origin.0[2] - height, height - rays.origin.0[2]);
            // A hole at any corner makes this NaN, so that the ray neither hits nor misses.
            let error = ((south_west.abs() + south_east.abs())
                + (north_west.abs() + north_east.abs())
                + distance.abs())
                * ROUNDING;
            let [least, most] = [distance - error, distance + error];
            let known =
                (step_x.simd_eq(0.0) & step_y.simd_eq(0.0)).to_bitmask() & x.within & y.within;
            hits |= (known & (least.simd_gt(0.0) & most.simd_lt(rays.max_distance)).to_bitmask())
                << (half * BUNDLE_SIZE);
            misses |= (known & (most.simd_lt(0.0) | least.simd_gt(rays.max_distance)).to_bitmask())
                << (half * BUNDLE_SIZE);
            ranges[half] = [least, most];
        }
        let [least, most] = [
            simd.narrow_f64x8(ranges[0][0], ranges[1][0]),
            simd.narrow_f64x8(ranges[0][1], ranges[1][1]),
        ];
        let distances =
            mask32x16::from_bitmask(simd, misses).select(f32x16::splat(simd, f32::INFINITY), least);
        (distances.to_array(), (hits & least.simd_eq(most).to_bitmask() | misses) as u32)
    }

    #[inline(always)]
    fn places<S: Simd>(&self, rays: &Bundle<S>, axis: usize) -> Places<S> {
        let (lattice, region, place) = (&self.grid.lattice, &self.grid.region, rays.origin.0[axis]);
        let (origin, size, first) =
            (lattice.origin()[axis], lattice.cell_size()[axis], region.origin()[axis] as f64);
        let estimate = ((place - self.space.bounds.min().to_array()[axis])
            * self.space.cells_per_metre[axis])
            .floor();
        // Rounding can put the estimate one cell off.
        let cells =
            place.simd_lt((estimate + first) * size + origin).select(estimate - 1.0, estimate);
        let cells =
            place.simd_gt((estimate + (first + 1.0)) * size + origin).select(estimate + 1.0, cells);
        let cells = cells.max(0.0).min((region.size()[axis] - 2) as f64);
        let [low, high] =
            [(cells + first) * size + origin, (cells + (first + 1.0)) * size + origin];
        Places {
            cells,
            shares: (place - low) / (high - low),
            within: (place.simd_ge(low) & place.simd_le(high)).to_bitmask(),
        }
    }
}
