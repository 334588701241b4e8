//! A DDA (digital differential analyser) over the lowest nodes of the tree.
//!
//! In a descent from the root, every node test has to wait for the one before. The steps of a DDA are
//! known in advance and take few instructions each, so the processor can run far ahead.
//!
//! The DDA steps *along* the horizontal axis on which the ray moves faster, by one column of nodes at
//! a time. *Across* that axis, the ray touches two nodes of a column, or rarely three.

use super::cull_ray::CullRay;
use crate::height_field::index::Index;
use crate::height_field::tree::CELLS_PER_NODE;
use crate::height_field::tree::columns::ColumnRanges;
use crate::math::greater;
use fearless_simd::{Simd, f32x4, i32x4, prelude::*};
use std::ops::ControlFlow::{self, Continue};

const NODE_SIDE: f32 = CELLS_PER_NODE as f32;

/// For a longer ray, a descent from the root is faster.
const MOST_STEPS: f32 = 96.0;

/// The DDA widens the ray by five pads: one for the ray's own rounding, one for the set-up, and three for
/// adding up the steps.
const PADS: f32 = 5.0;

/// Positions across are fixed-point numbers with this many bits below one node; their unit is a *tick*.
/// On a map too wide for that, the pad is so large that [`Dda::new`] refuses the ray.
const TICK_BITS: u32 = 16;
/// The most ticks that are lost by truncating the start and each step.
const LOST_TICKS: i32 = MOST_STEPS as i32 + 8;

#[derive(Clone, Copy)]
pub(crate) struct Dda {
    along_y: bool,
    column: i32,
    /// 1 or -1.
    column_step: i32,
    last_step: i32,
    /// The least and the greatest row of the whole ray.
    rows: [i32; 2],
    /// 1 or -1, even where `across_step` is cut to zero.
    row_step: i32,
    /// The ray's least position across the column, in ticks.
    across: i32,
    across_step: i32,
    /// From its least position to its greatest.
    across_spread: i32,
    /// The ray's lowest point in the column.
    height: f32,
    height_step: f32,
    height_spread: f32,
}

impl Dda {
    /// Covers the ray between two parameters, on a map whose last cell is `last_cell`. `None`
    /// if that takes too many steps, or the pad is too large.
    #[inline(always)]
    pub fn new<S: Simd>(
        ray: &CullRay<S>,
        [enter, leave]: [f32; 2],
        last_cell: [f32; 4],
    ) -> Option<Self> {
        let simd = ray.step.simd;
        let (speed, pad) = (ray.step.abs(), ray.pad * PADS);
        let most = f32x4::load_array(
            simd,
            [MOST_STEPS * NODE_SIDE, MOST_STEPS * NODE_SIDE, f32::INFINITY, f32::INFINITY],
        );
        // Weighing the pad like this keeps it under an eighth of a node.
        if speed.mul_add(leave - enter, pad * (8.0 * MOST_STEPS)).simd_gt(most).any_true() {
            return None;
        }
        let forward_pad = pad.copysign(ray.step);
        let node_of = |t: f32, origin: f32x4<S>| {
            (ray.step.mul_add(t, origin).max(0.0).min(last_cell) * (1.0 / NODE_SIDE))
                .to_int::<i32x4<S>>()
        };
        let ends =
            [node_of(enter, ray.origin - forward_pad), node_of(leave, ray.origin + forward_pad)];
        Some(if speed[1] > speed[0] {
            Self::along::<S, 1>(ray, pad, ends)
        } else {
            Self::along::<S, 0>(ray, pad, ends)
        })
    }

    #[inline(always)]
    fn along<S: Simd, const AXIS: usize>(
        ray: &CullRay<S>,
        pad: f32x4<S>,
        [first, last]: [i32x4<S>; 2],
    ) -> Self {
        let sign = |axis: usize| 1 - 2 * (ray.signs() >> axis & 1) as i32;
        let inverse = ray.inverse_step[AXIS];
        let slope = ray.step * inverse;
        let reach = slope.abs().mul_add(0.5 * NODE_SIDE + pad[AXIS], pad);
        let to_middle =
            first.to_float::<f32x4<S>>().mul_add(NODE_SIDE, -ray.origin + 0.5 * NODE_SIDE);
        let least = slope.mul_add(to_middle[AXIS], ray.origin - reach);
        let step = ray.step * (inverse.abs() * NODE_SIDE);
        let spread = reach + reach;
        let across =
            f32x4::load_array(pad.simd, [least[1 - AXIS], step[1 - AXIS], spread[1 - AXIS], 0.0]);
        let ticks = (across * ((1 << TICK_BITS) as f32 / NODE_SIDE)).to_int::<i32x4<S>>();
        Self {
            along_y: AXIS == 1,
            column: first[AXIS],
            column_step: sign(AXIS),
            row_step: sign(1 - AXIS),
            last_step: (last - first).abs()[AXIS],
            rows: [first.min(last)[1 - AXIS], first.max(last)[1 - AXIS]],
            across: ticks[0] - LOST_TICKS,
            across_step: ticks[1],
            across_spread: ticks[2] + 2 * LOST_TICKS,
            height: least[2],
            height_step: step[2],
            height_spread: spread[2],
        }
    }

    /// Calls `visit` with the nodes in the ray's own order, until it breaks.
    #[inline(always)]
    pub fn for_each_node(
        self,
        node_ranges: &ColumnRanges,
        mut visit: impl FnMut(Index) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (ranges, stride) = node_ranges.along(self.along_y);
        let mut step = 0;
        loop {
            step = self.skip_clear_columns(ranges, stride, step);
            if step > self.last_step {
                return Continue(());
            }
            let (column, across, height) = self.after(step);
            let least_row = (across >> TICK_BITS).max(self.rows[0]);
            let greatest_row = ((across + self.across_spread) >> TICK_BITS).min(self.rows[1]);
            let mut row = if self.row_step < 0 { greatest_row } else { least_row };
            for _ in least_row..greatest_row + 1 {
                let [low, high] = ranges[(column * stride + 1 + row) as u32 as usize];
                if high >= height && low <= height + self.height_spread {
                    let [x, y] = if self.along_y { [row, column] } else { [column, row] };
                    visit(Index::new(x as u32 as usize, y as u32 as usize))?;
                }
                row += self.row_step;
            }
            step += 1;
        }
    }

    /// The first step from `step` on at which the ray may not be above the ground. This loop has its own
    /// variables, so that the compiler keeps them in registers.
    #[inline(always)]
    fn skip_clear_columns(&self, ranges: &[[f32; 2]], stride: i32, mut step: i32) -> i32 {
        // A ray at 45° may clip a third node, which this test knows nothing of.
        if self.across_spread >> TICK_BITS != 0 {
            return step;
        }
        let (column, across, mut height) = self.after(step);
        let in_ticks = |nodes: i32, ticks: i32| (i64::from(nodes) << TICK_BITS) + i64::from(ticks);
        let mut place = in_ticks(column * stride + 1, across);
        let place_step = in_ticks(self.column_step * stride, self.across_step);
        while step <= self.last_step {
            let at = (place >> TICK_BITS) as u32 as usize;
            match ranges.get(at..at + 2) {
                Some(&[[_, one], [_, other]]) if greater(one, other) < height => {}
                _ => break,
            }
            (step, place, height) = (step + 1, place + place_step, height + self.height_step);
        }
        step
    }

    /// The column, and the ray's least position across it and lowest point in it.
    #[inline(always)]
    fn after(&self, steps: i32) -> (i32, i32, f32) {
        (
            self.column + self.column_step * steps,
            self.across + self.across_step * steps,
            self.height + self.height_step * steps as f32,
        )
    }
}
