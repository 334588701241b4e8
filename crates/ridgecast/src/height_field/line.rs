//! Rules out the triangles of a leaf that a probe's line passes by.

use super::grid::Grid;
use super::probe::Probe;
use super::tree::BRANCHING;
use super::walk::Reached;
use fearless_simd::{Simd, f32x4, f32x16, i32x16, prelude::*};

const SAMPLES_PER_SIDE: usize = BRANCHING + 1;
const COLUMNS: [f32; 4] = [0., 1., 2., 3.];
const ROWS: [f32; 16] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// The corner heights of a leaf's cells, one cell per lane.
pub(super) struct Leaf<S: Simd> {
    /// The south-west corner of each cell, in cells.
    position: [f32x16<S>; 2],
    south_west: f32x16<S>,
    south_east: f32x16<S>,
    north_west: f32x16<S>,
    north_east: f32x16<S>,
    /// No edge rises more than this.
    relief: f32,
}

impl<S: Simd> Leaf<S> {
    #[inline(always)]
    pub fn load(simd: S, grid: &Grid, reached: Reached) -> Self {
        let (x, y) = (reached.leaf.x() * BRANCHING, reached.leaf.y() * BRANCHING);
        let padded;
        let (samples, stride) = if grid.holds_square(x, y, SAMPLES_PER_SIDE) {
            (&grid.heights[grid.offset(x, y + BRANCHING)..], grid.width() as u32)
        } else {
            padded = grid.padded_square::<SAMPLES_PER_SIDE>(x, y);
            (padded.as_flattened(), SAMPLES_PER_SIDE as u32)
        };
        // A stride of 32 bits lets the compiler see that this one check covers all rows.
        let stride = stride as usize;
        let samples = &samples[..BRANCHING * stride + SAMPLES_PER_SIDE];
        let mut west = [f32x4::splat(simd, 0.0); SAMPLES_PER_SIDE];
        let mut east = west;
        for y in 0..SAMPLES_PER_SIDE {
            let start = (BRANCHING - y) * stride;
            let row = &samples[start..start + SAMPLES_PER_SIDE];
            west[y] = f32x4::from_slice(simd, &row[..BRANCHING]);
            east[y] = f32x4::from_slice(simd, &row[1..]);
        }
        let south_west = west[0].combine(west[1]).combine(west[2].combine(west[3]));
        let south_east = east[0].combine(east[1]).combine(east[2].combine(east[3]));
        Self {
            position: [
                i32x16::splat(simd, x as i32).to_float::<f32x16<S>>()
                    + f32x16::block_splat(f32x4::load_array(simd, COLUMNS)),
                i32x16::splat(simd, y as i32).to_float::<f32x16<S>>()
                    + f32x16::load_array(simd, ROWS),
            ],
            south_west,
            south_east,
            north_west: south_west.slide::<BRANCHING>(f32x16::block_splat(west[BRANCHING])),
            north_east: south_east.slide::<BRANCHING>(f32x16::block_splat(east[BRANCHING])),
            relief: reached.height_range[1] - reached.height_range[0],
        }
    }
}

/// A probe without its ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    origin: [f32; 4],
    step: [f32; 4],
    /// How much moving the line by its pad can change an edge function: on a level triangle, and
    /// in addition per metre of rise.
    tolerance: [f32; 2],
}

impl Line {
    #[inline(always)]
    pub fn new<S: Simd>(probe: &Probe<S>) -> Self {
        let (pad, step) = (probe.pad.to_array(), probe.step.abs().to_array());
        let (pad_across, step_across) = (pad[0] + pad[1], step[0] + step[1]);
        Self {
            origin: probe.origin.to_array(),
            step: probe.step.to_array(),
            tolerance: [pad_across * step[2] + pad[2] * step_across, pad_across * step_across],
        }
    }

    /// One bit for each triangle that the line may pierce: the south-east ones in the low half,
    /// the north-west ones in the high half, in a node's lane order.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, leaf: &Leaf<S>) -> u32 {
        // The edge function of an edge e from the point p is e · ((p - origin) × step). Here every
        // edge is (1, 0, rise), (0, 1, rise) or their sum.
        let [step_x, step_y, step_z, _] = self.step;
        let (x, y, z) = (
            leaf.position[0] - self.origin[0],
            leaf.position[1] - self.origin[1],
            leaf.south_west - self.origin[2],
        );
        let (eastward, southward) = (y.mul_sub(step_z, z * step_y), z.mul_add(-step_x, x * step_z));
        let per_rise = y.mul_add(-step_x, x * step_y);

        let (south_rise, east_rise) =
            (leaf.south_east - leaf.south_west, leaf.north_east - leaf.south_east);
        let (west_rise, north_rise) =
            (leaf.north_west - leaf.south_west, leaf.north_east - leaf.north_west);
        let south = south_rise.mul_add(per_rise, eastward);
        let west = west_rise.mul_sub(per_rise, southward);
        let diagonal = (leaf.north_east - leaf.south_west).mul_add(per_rise, eastward - southward);

        // The three edge functions of a triangle add up to minus its normal times the step.
        let south_east_sum = south_rise.mul_add(step_x, east_rise.mul_sub(step_y, step_z));
        let north_west_sum = north_rise.mul_add(step_x, west_rise.mul_sub(step_y, step_z));
        let tolerance = self.tolerance[0] + self.tolerance[1] * leaf.relief;
        may_agree(south, diagonal, south_east_sum, tolerance)
            | may_agree(diagonal, west, north_west_sum, tolerance) << 16
    }
}

/// Whether three edge functions could all have the sign of their sum, given one, minus another,
/// and the sum. A hole makes the sum NaN, and so fails.
#[inline(always)]
fn may_agree<S: Simd>(
    one: f32x16<S>,
    minus_other: f32x16<S>,
    sum: f32x16<S>,
    tolerance: f32,
) -> u32 {
    let sign = sum.bitcast::<i32x16<S>>() & i32::MIN;
    let one: f32x16<S> = (one.bitcast::<i32x16<S>>() ^ sign).bitcast();
    let minus_other: f32x16<S> = (minus_other.bitcast::<i32x16<S>>() ^ sign).bitcast();
    let minus_third = one - minus_other - sum.abs();
    let worst = minus_other.simd_gt(minus_third).select(minus_other, minus_third);
    (worst.simd_le(tolerance) & one.simd_ge(-tolerance)).to_bitmask() as u32
}
