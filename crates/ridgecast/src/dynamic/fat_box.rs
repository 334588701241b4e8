//! Fat boxes: a box is stored enlarged by a margin and by its predicted motion, so that its next
//! few moves change no node.

use crate::math::{Vec3, greater, lesser};
use crate::volume::Aabb;

/// The least margin, as a share of the median of the box's three edge lengths.
const MARGIN: f64 = 0.04;

/// A box that moves steadily gets room ahead for at least this many moves, and for under twice as many.
/// That differs from slot to slot, so that boxes which set off together are not all renewed in one frame.
const MOVES_AHEAD: u32 = 12;

/// A box that jitters gets this multiple of its jitter on every side.
const JITTER_MARGIN: f64 = 2.2;

/// The factor by which the remembered jitter shrinks with each move.
const JITTER_DECAY: f32 = 0.9;

/// The most that motion may add to a fat box, in median edge lengths.
const MAX_REACH: f64 = 2.0;

/// A fat box is renewed once it is this many times as large as its box. A new one is at most a
/// little over four times as large.
const MAX_SIZE_RATIO: f64 = 6.0;

#[derive(Clone, Copy, Default)]
pub(super) struct MotionHistory {
    step: [f32; 3],
    /// The largest recent change from one step to the next, along any axis.
    jitter: f32,
}

impl MotionHistory {
    #[inline(always)]
    pub fn record(&mut self, step: Vec3) {
        let change = (step - self.step.into()).abs().largest() as f32;
        // Fading ends at zero, short of the subnormal numbers that slow arithmetic down.
        let faded = if self.jitter > 1e-30 { JITTER_DECAY * self.jitter } else { 0.0 };
        *self = Self {
            step: step.to_array().map(|along| along as f32),
            jitter: greater(change, faded),
        };
    }

    /// The last move, if those before it were much the same.
    #[inline(always)]
    pub fn steady_step(&self) -> Option<Vec3> {
        let step = Vec3::from(self.step);
        (2.0 * f64::from(self.jitter) < step.abs().largest()).then_some(step)
    }

    #[inline]
    pub fn fat_box(&self, slot: u32, bounds: &Aabb) -> Aabb {
        let Vec3 { x, y, z } = bounds.size();
        let middle_edge = greater(lesser(x, y), lesser(greater(x, y), z));
        let (step, jitter) = (Vec3::from(self.step), f64::from(self.jitter));
        let longest = step.abs().largest();
        if greater(longest, jitter) > middle_edge {
            // A jump tells nothing of the next move.
            bounds.grown(MARGIN * middle_edge)
        } else if self.steady_step().is_some() {
            let moves = f64::from(MOVES_AHEAD + slot % MOVES_AHEAD);
            bounds
                .grown(MARGIN * middle_edge + jitter)
                .swept(step * lesser(MAX_REACH * middle_edge / longest, moves))
        } else {
            bounds.grown(
                MARGIN * middle_edge
                    + lesser(JITTER_MARGIN * jitter, MAX_REACH * middle_edge / 2.0),
            )
        }
    }
}

/// Whether a box has neither left its fat box nor shrunk far below it.
#[inline(always)]
pub(super) fn still_fits(fat: &Aabb, bounds: &Aabb) -> bool {
    fat.contains(bounds) && fat.size().largest() <= MAX_SIZE_RATIO * bounds.size().largest()
}
