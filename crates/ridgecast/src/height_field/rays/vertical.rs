//! The distances of vertical rays, sixteen at a time, by interpolating each one's cell.
//!
//! An `f32` distance does not need the exact test, even on a grid line: the surface is continuous, so any
//! triangle that holds the point gives its height but for rounding. If both ends of the error bound round to
//! the same `f32`, that is the answer.

use super::Tracer;
use crate::math::{Lattice, Ray};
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

/// The west and east heights of eight cells, in their north row and in their south row.
pub(crate) type CellRows = [[[f32; 2]; BUNDLE_SIZE]; 2];

/// The cells of some ground: its lattice, its first and last cell along each axis, and its cells per metre.
pub(crate) type Cells<'a> = (&'a Lattice, [[i64; 2]; 2], [f64; 2]);

impl Tracer {
    /// Gives the rays that are left to be traced alone, or `None` if that is all of them.
    pub(super) fn answer_vertical(&self, rays: &[Ray], answers: &mut Answers<'_>) -> Option<u32> {
        let Answers::Distances(distances) = answers else { return None };
        self.grid.holds_square(0, 0, 2).then_some(())?;
        let ([west, south], [east, north]) = (self.grid.region.origin(), self.grid.region.last());
        let cells = (
            &self.grid.lattice,
            [[west, east - 1], [south, north - 1]],
            self.space.cells_per_metre,
        );
        let width = self.grid.width();
        dispatch_wide!(self.path, simd => vertical_distances(
            simd,
            cells,
            (rays, distances),
            #[inline(always)]
            |[x, y]| {
                let offsets = (-y + (north - 1) as f64) * width as f64 + (x - west as f64);
                let mut rows = CellRows::default();
                for (lane, offset) in simd.cvt_i64_f64x8(offsets).to_array().into_iter().enumerate() {
                    let samples = &self.grid.heights[offset as usize..][..width + 2];
                    (rows[0][lane], rows[1][lane]) =
                        ([samples[0], samples[1]], [samples[width], samples[width + 1]]);
                }
                rows
            },
        ))
    }
}

/// Writes the distances of up to sixteen rays, and gives one bit for each that is not certain. `fetch` reads
/// cells by their lattice indices, and may give NaN for those that it does not have.
#[inline(always)]
pub(crate) fn vertical_distances<S: Simd>(
    simd: S,
    cells: Cells<'_>,
    (rays, distances): (&[Ray], &mut [f32]),
    mut fetch: impl FnMut([f64x8<S>; 2]) -> CellRows,
) -> u32 {
    let mut spare = None;
    let [first, second] = &Bundle::pair(simd, padded(rays, &mut spare));
    let places = [
        [places(cells, first, 0), places(cells, first, 1)],
        [places(cells, second, 0), places(cells, second, 1)],
    ];
    let halves = [
        fetch([places[0][0].cells, places[0][1].cells]),
        fetch([places[1][0].cells, places[1][1].cells]),
    ];
    let mut corners = [[f64x8::splat(simd, 0.0); 4]; 2];
    for row in 0..2 {
        let (early, late) = (halves[0][1 - row].as_flattened(), halves[1][1 - row].as_flattened());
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
        let known = (step_x.simd_eq(0.0) & step_y.simd_eq(0.0)).to_bitmask() & x.within & y.within;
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
    let found =
        mask32x16::from_bitmask(simd, misses).select(f32x16::splat(simd, f32::INFINITY), least);

    match distances.as_mut_array::<PACKET_SIZE>() {
        Some(all) => *all = found.to_array(),
        None => distances.copy_from_slice(&found.as_slice()[..rays.len()]),
    }
    !(hits & least.simd_eq(most).to_bitmask() | misses) as u32 & ((1 << rays.len()) - 1)
}

#[inline(always)]
fn places<S: Simd>(
    (lattice, ends, per_metre): Cells<'_>,
    rays: &Bundle<S>,
    axis: usize,
) -> Places<S> {
    let (origin, size, place) =
        (lattice.origin()[axis], lattice.cell_size()[axis], rays.origin.0[axis]);
    let estimate = ((place - origin) * per_metre[axis]).floor();
    // Rounding can put the estimate one cell off.
    let cells = place.simd_lt(estimate * size + origin).select(estimate - 1.0, estimate);
    let cells = place.simd_gt((estimate + 1.0) * size + origin).select(estimate + 1.0, cells);
    let cells = cells.max(ends[axis][0] as f64).min(ends[axis][1] as f64);
    let [low, high] = [cells * size + origin, (cells + 1.0) * size + origin];
    Places {
        cells,
        shares: (place - low) / (high - low),
        within: (place.simd_ge(low) & place.simd_le(high)).to_bitmask(),
    }
}
