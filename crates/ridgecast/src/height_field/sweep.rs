//! Finds the lowest nodes that one ray may enter by stepping along it.
//!
//! Coming down from the root, every node test has to wait for the one before. The steps of a sweep
//! are known in advance and are few instructions each, so the processor runs far ahead.
//!
//! A sweep runs *along* the horizontal axis on which the ray moves faster, one column of nodes per
//! step. *Across* that axis, the ray then touches two nodes of a column, or rarely three.

use super::index::Index;
use super::probe::Probe;
use super::skyline::Skyline;
use super::tree::CELLS_PER_NODE;
use crate::math::greater;
use fearless_simd::{Simd, f32x4, i32x4, prelude::*};
use std::ops::ControlFlow::{self, Continue};

const NODE_SIDE: f32 = CELLS_PER_NODE as f32;

/// A longer ray is better off coming down from the root.
const MOST_STEPS: f32 = 96.0;

/// The probe's own rounding takes one pad, setting up one, and adding up the steps three.
const PADS: f32 = 5.0;

/// Positions across count in ticks, of which a node has 2 to this power. A map too wide for them
/// has a pad that rules a sweep out.
const TICK_BITS: u32 = 16;
/// The start and each step are cut to whole ticks.
const LOST_TICKS: i32 = MOST_STEPS as i32 + 8;

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    along_y: bool,
    column: i32,
    /// 1 or -1.
    column_step: i32,
    last_column: i32,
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

impl Sweep {
    /// Covers the probe between two parameters, on a map whose last cell is `last_cell`. `None`
    /// if that is too far, or the probe too rough.
    #[inline(always)]
    pub fn new<S: Simd>(
        probe: &Probe<S>,
        [enter, leave]: [f32; 2],
        last_cell: [f32; 4],
    ) -> Option<Self> {
        let simd = probe.step.simd;
        let (speed, pad) = (probe.step.abs(), probe.pad * PADS);
        let most = f32x4::load_array(
            simd,
            [MOST_STEPS * NODE_SIDE, MOST_STEPS * NODE_SIDE, f32::INFINITY, f32::INFINITY],
        );
        // Weighing the pad like this keeps it under an eighth of a node.
        if speed.mul_add(leave - enter, pad * (8.0 * MOST_STEPS)).simd_gt(most).any_true() {
            return None;
        }
        let forward_pad = pad.copysign(probe.step);
        let node_of = |t: f32, origin: f32x4<S>| {
            (probe.step.mul_add(t, origin).max(0.0).min(last_cell) * (1.0 / NODE_SIDE))
                .to_int::<i32x4<S>>()
        };
        let ends = [
            node_of(enter, probe.origin - forward_pad),
            node_of(leave, probe.origin + forward_pad),
        ];
        Some(if speed[1] > speed[0] {
            Self::along::<S, 1>(probe, pad, ends)
        } else {
            Self::along::<S, 0>(probe, pad, ends)
        })
    }

    #[inline(always)]
    fn along<S: Simd, const AXIS: usize>(
        probe: &Probe<S>,
        pad: f32x4<S>,
        [first, last]: [i32x4<S>; 2],
    ) -> Self {
        let sign = |axis: usize| 1 - 2 * (probe.signs() >> axis & 1) as i32;
        let inverse = probe.inverse_step[AXIS];
        let slope = probe.step * inverse;
        let reach = slope.abs().mul_add(0.5 * NODE_SIDE + pad[AXIS], pad);
        let to_middle =
            first.to_float::<f32x4<S>>().mul_add(NODE_SIDE, -probe.origin + 0.5 * NODE_SIDE);
        let least = slope.mul_add(to_middle[AXIS], probe.origin - reach);
        let step = probe.step * (inverse.abs() * NODE_SIDE);
        let spread = reach + reach;
        let across =
            f32x4::load_array(pad.simd, [least[1 - AXIS], step[1 - AXIS], spread[1 - AXIS], 0.0]);
        let ticks = (across * ((1 << TICK_BITS) as f32 / NODE_SIDE)).to_int::<i32x4<S>>();
        Self {
            along_y: AXIS == 1,
            column: first[AXIS],
            column_step: sign(AXIS),
            row_step: sign(1 - AXIS),
            last_column: last[AXIS],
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
        mut self,
        skyline: &Skyline,
        mut visit: impl FnMut(Index) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (ranges, stride) = skyline.columns(self.along_y);
        let (mut column_start, start_step) = (self.column * stride + 1, self.column_step * stride);
        // A ray at 45° may clip a third node, which the quick test knows nothing of.
        let quick_ranges = if self.across_spread >> TICK_BITS == 0 { ranges } else { &[] };
        loop {
            loop {
                let at = (column_start + (self.across >> TICK_BITS)) as u32 as usize;
                let Some(&[[_, one], [_, other]]) = quick_ranges.get(at..at + 2) else { break };
                if greater(one, other) >= self.height {
                    break;
                }
                if self.column == self.last_column {
                    return Continue(());
                }
                self.advance();
                column_start += start_step;
            }
            let least_row = (self.across >> TICK_BITS).max(self.rows[0]);
            let greatest_row = ((self.across + self.across_spread) >> TICK_BITS).min(self.rows[1]);
            let mut row = if self.row_step < 0 { greatest_row } else { least_row };
            for _ in least_row..greatest_row + 1 {
                let [low, high] = ranges[(column_start + row) as u32 as usize];
                if high >= self.height && low <= self.height + self.height_spread {
                    let [x, y] = if self.along_y { [row, self.column] } else { [self.column, row] };
                    visit(Index::new(x as u32 as usize, y as u32 as usize))?;
                }
                row += self.row_step;
            }
            if self.column == self.last_column {
                return Continue(());
            }
            self.advance();
            column_start += start_step;
        }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.column += self.column_step;
        self.across += self.across_step;
        self.height += self.height_step;
    }
}
