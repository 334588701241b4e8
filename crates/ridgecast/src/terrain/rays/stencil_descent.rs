//! Lazy ray traversal of a smooth, unshaped world, with one 8 × 8 stencil for each leg, in registers.
//!
//! It is several times as fast as [`patch_descent`](super::patch_descent), because its bounds are far
//! tighter. Subdivision reproduces planes, so heights can be measured from a plane that holds the ray and
//! leans with the slope beside it. Smooth subdivision also stays below the corners of a cell, once each
//! corner is raised to the (1, 4, 1)/6 average around it (Lutterkort and Peters, 2001). The ray can
//! therefore meet the ground only within one cell of a raised corner that reaches the plane.

use super::lattice_ray::Segment;
use super::search::Search;
use crate::fractal::stencil::{SIDE, Stencil};
use crate::limits::MAX_ITERATIONS;
use crate::math::{greater, lesser};
use crate::simd::dispatch;
use crate::simd::lanes::permuted;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f32x8, prelude::*};

/// In cells of a stencil. It covers what f32 loses of places within one.
const PAD: f32 = 1.0 / (1 << 14) as f32;
/// The same for heights, as a share of the tallest.
const HEIGHT_ROUNDING: f64 = 64.0 * f32::EPSILON as f64;
/// Steps per cell are capped at this, which is still far more than any ray takes.
const SLOWEST: f64 = 1e25;
/// In metres per cell. The plane of a steeper ray would overflow, and it crosses few cells anyway.
const STEEPEST: f64 = 1e20;

const LANES: [f32; SIDE] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
const WESTERN: [u32; SIDE] = [0, 0, 1, 2, 3, 4, 5, 6];
const EASTERN: [u32; SIDE] = [1, 2, 3, 4, 5, 6, 7, 7];

/// What is the same for a ray on every level.
struct StencilDescent {
    /// The ray's direction on the map.
    heading: [f32; 2],
    /// Metres per cell of the lattice, unless the ray is too steep.
    rise: Option<f32>,
    height_pad: f64,
}

impl Search<'_> {
    pub fn descend_stencils(&mut self, segment: Segment) {
        let [east, north, up] = self.line.step;
        let per_cell = 1.0 / (east * east + north * north).sqrt();
        let descent = StencilDescent {
            heading: [(east * per_cell) as f32, (north * per_cell) as f32],
            rise: Some(up * per_cell).filter(|rise| rise.abs() < STEEPEST).map(|rise| rise as f32),
            height_pad: self.line.pads[1] + self.terrain.bounds.magnitude() * HEIGHT_ROUNDING,
        };
        dispatch!(self.terrain.path, simd => descent.descend(simd, self, segment));
    }
}

impl StencilDescent {
    /// This loops over a stack of its own. Recursion would overflow in a debug build, where one call takes
    /// hundreds of kilobytes.
    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, search: &mut Search<'_>, [mut start, mut end]: Segment) {
        let (plan, line) = (&search.terrain.plan, search.line);
        // The stencils of the coarser levels, each with the segment that is left to do on its level.
        let mut parents = ArrayVec::<(Stencil<S>, Segment), { MAX_ITERATIONS as usize }>::new();
        loop {
            let (level, parent) = (parents.len(), parents.last().map(|(parent, _)| parent));
            let shift = (plan.finest() - level) as u32;
            // The leg starts in the first of the five inner cells, and ends where it would leave them.
            let (mut first, mut leg_end) = ([0; 2], lesser(end, search.end));
            for (axis, first) in first.iter_mut().enumerate() {
                let behind = if line.is_backward(axis) { 5 } else { 1 };
                *first = (line.first_cell(axis, start) >> shift) - behind;
                *first = parent.map_or(*first, |parent| parent.nearest_child(axis, *first));
                let far_side = *first + if line.is_backward(axis) { 1 } else { 6 };
                leg_end = lesser(line.reaches(axis, far_side << shift), leg_end);
            }
            let stencil = match parent {
                Some(parent) => parent.child(simd, plan, level, first),
                None => Stencil::coarsest(simd, plan, first),
            };
            search.visits.nodes += 1;
            if shift == 0 {
                cross_cells(search, &stencil, [start, leg_end]);
            } else if let Some(segment) =
                self.in_question(search, &stencil, level, [start, leg_end])
            {
                parents.push((stencil, [leg_end, end]));
                [start, end] = segment;
                continue;
            }
            start = leg_end;
            while start >= lesser(end, search.end) {
                let Some(&(_, rest)) = parents.last() else { return };
                parents.truncate(parents.len() - 1);
                [start, end] = rest;
            }
        }
    }

    /// The part of a leg that may meet the ground.
    #[inline(always)]
    fn in_question<S: Simd>(
        &self,
        search: &Search<'_>,
        stencil: &Stencil<S>,
        level: usize,
        leg @ [start, end]: Segment,
    ) -> Option<Segment> {
        let Some(rise) = self.rise else { return Some(leg) };
        let (terrain, line, simd) = (search.terrain, search.line, stencil.rows[0].simd);
        let shift = (terrain.plan.finest() - level) as u64;
        let (side, scale) =
            (f64::from_bits((1023 + shift) << 52), f64::from_bits((1023 - shift) << 52));
        let pad = PAD + (line.pads[0] * scale) as f32;
        // For each column and row: how far it is from the leg's start, and when the ray is within a cell.
        let (mut away, mut passages) =
            ([f32x8::splat(simd, 0.0); 2], [[f32x8::splat(simd, 0.0); 2]; 2]);
        for axis in 0..2 {
            let place = (line.at(axis, start) * scale - stencil.first[axis] as f64) as f32;
            let pace = greater(lesser(line.inverse_step[axis] * side, SLOWEST), -SLOWEST) as f32;
            away[axis] = f32x8::load_array(simd, LANES) - place;
            let (middle, half) = (away[axis] * pace, pace.abs() * (1.0 + pad));
            passages[axis] = [middle - half, middle + half];
        }

        let [east, north] = self.heading;
        let rows = &stencil.rows;
        let lean =
            ((rows[5][3] - rows[2][3]) * east - (rows[3][5] - rows[3][2]) * north) * (1.0 / 3.0);
        let slopes =
            [rise * side as f32 * east - lean * north, rise * side as f32 * north + lean * east];
        let slack = (terrain.bounds.slack(level) + self.height_pad) as f32
            + (slopes[0].abs() + slopes[1].abs()) * pad;
        let along_row = away[0].mul_add(slopes[0], line.at(2, start) as f32);
        let (mut above, mut least) = (*rows, f32x8::splat(simd, f32::INFINITY));
        for (row, by_row) in above.iter_mut().zip((away[1] * slopes[1]).to_array()) {
            *row -= along_row + by_row;
            least = least.min(*row);
        }
        if least.simd_gt(slack).all_true() {
            return None;
        }

        let [column_enter, column_leave] =
            [passages[0][0].max(0.0), passages[0][1].min(((end - start) as f32).next_up())];
        let [row_enter, row_leave] = [passages[1][0].to_array(), passages[1][1].to_array()];
        let never = f32x8::splat(simd, f32::INFINITY);
        let (mut earliest, mut latest) = (never, -never);
        for y in 1..SIDE - 1 {
            let raised = raise(above[y - 1], above[y], above[y + 1]);
            let raised = raise(permuted(raised, &WESTERN), raised, permuted(raised, &EASTERN));
            let (enter, leave) = (column_enter.max(row_enter[y]), column_leave.min(row_leave[y]));
            let counts = raised.simd_ge(-slack) & enter.simd_le(leave);
            earliest = earliest.min(counts.select(enter, never));
            latest = latest.max(counts.select(leave, -never));
        }
        let (earliest, latest) = (f64::from(earliest.reduce_min()), f64::from(latest.reduce_max()));
        (earliest <= latest).then(|| [lesser(start + earliest, end), lesser(start + latest, end)])
    }
}

#[inline(always)]
fn raise<S: Simd>(before: f32x8<S>, own: f32x8<S>, after: f32x8<S>) -> f32x8<S> {
    own.max(own.mul_add(4.0, before + after) * (1.0 / 6.0))
}

#[inline(always)]
fn cross_cells<S: Simd>(search: &mut Search<'_>, stencil: &Stencil<S>, leg: Segment) {
    search.cross_generated(
        leg,
        #[inline(always)]
        |cell| {
            let [x, y] =
                [0, 1].map(|axis| ((cell[axis] - stencil.first[axis]) as usize).min(SIDE - 2));
            // Adding zero finishes a height, as `Plan::finish` does without a curve.
            [y, y + 1].map(|y| [stencil.rows[y][x] + 0.0, stencil.rows[y][x + 1] + 0.0])
        },
    );
}
