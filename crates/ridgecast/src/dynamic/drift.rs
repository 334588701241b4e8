//! How a box has been moving, and the fat box that should hold it for the next few moves.

use crate::math::{Vec3, greater, lesser};
use crate::volume::Aabb;

/// The least margin, as a share of the box's middle edge.
const MARGIN: f64 = 0.04;

/// A steady box gets room ahead for this many moves.
const FORESIGHT: f64 = 8.0;

/// An unsteady one gets this many wobbles on every side.
const WOBBLES: f64 = 2.2;

/// The share of a wobble that is remembered from move to move.
const MEMORY: f32 = 0.9;

/// In middle edges.
const MAX_REACH: f64 = 2.0;

/// A fat box starts at most a little over four times as large as its box.
const MAX_GIRTH: f64 = 6.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Drift {
    step: [f32; 3],
    /// The largest recent change from one step to the next, along any axis.
    wobble: f32,
}

impl Drift {
    #[inline(always)]
    pub fn record(&mut self, step: Vec3) {
        let change = (step - self.step.into()).abs().largest() as f32;
        // Fading ends at zero, short of the subnormal numbers that slow arithmetic down.
        let faded = if self.wobble > 1e-30 { MEMORY * self.wobble } else { 0.0 };
        *self = Self {
            step: step.to_array().map(|along| along as f32),
            wobble: greater(change, faded),
        };
    }

    #[inline]
    pub fn fat_box(&self, bounds: &Aabb) -> Aabb {
        let Vec3 { x, y, z } = bounds.size();
        let middle_edge = greater(lesser(x, y), lesser(greater(x, y), z));
        let (step, wobble) = (Vec3::from(self.step), f64::from(self.wobble));
        let longest = step.abs().largest();
        if greater(longest, wobble) > middle_edge {
            // A jump tells nothing of the next move.
            bounds.grown(MARGIN * middle_edge)
        } else if 2.0 * wobble < longest {
            bounds
                .grown(MARGIN * middle_edge + wobble)
                .swept(step * lesser(MAX_REACH * middle_edge / longest, FORESIGHT))
        } else {
            bounds.grown(
                MARGIN * middle_edge + lesser(WOBBLES * wobble, MAX_REACH * middle_edge / 2.0),
            )
        }
    }
}

/// Whether a box has neither left its fat box nor shrunk far below it.
#[inline(always)]
pub(super) fn suits(fat: &Aabb, bounds: &Aabb) -> bool {
    fat.contains(bounds) && fat.size().largest() <= MAX_GIRTH * bounds.size().largest()
}
