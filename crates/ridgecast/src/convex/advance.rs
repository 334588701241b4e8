//! The first touch of a body that moves in a straight line.
//!
//! Every gap shows an empty slab, and nothing can touch before the body has crossed it. Moving just
//! that far is Newton's method on the distance, which is convex in time: it never overshoots, and
//! ends within a few steps. It is van den Bergen's ray cast on the Minkowski difference (2004).

use super::gap::Gap;
use crate::math::Vec3;

/// A body stops short by at most this share of its coordinates and travel.
const SHORT: f64 = 1e-13;

/// A body that starts within its skin may sink by this share of the skin, so that slopes rounded to
/// f32 count as flat.
const SKIN_SLACK: f64 = 1e-3;

/// A graze halves its remaining way with each step.
const MAX_STEPS: usize = 64;

/// The second body of a pair moves, and the first stands still.
#[derive(Clone, Copy)]
pub(crate) struct Journey {
    pub motion: Vec3,
    /// Of both bodies together.
    pub radius: f64,
    pub skin: f64,
    /// At least the moving body's coordinates at the start.
    pub magnitude: f64,
}

/// A moment before which nothing touches.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    pub fraction: f64,
    /// Across the slab that was last crossed.
    normal: Option<Vec3>,
}

impl Progress {
    pub const START: Self = Self { fraction: 0.0, normal: None };
}

impl Journey {
    /// Crosses an empty slab between the cores. `None` if the motion ends without a touch, since the
    /// body is not closing in, or is sliding along within its skin.
    #[inline(always)]
    pub fn cross(&self, from: Progress, normal: Vec3, slab: f64) -> Option<Progress> {
        let (closing, apart) = (-normal.dot(self.motion), slab - self.radius);
        let (clearance, slack) = (apart - self.skin, SKIN_SLACK * self.skin);
        if from.fraction == 0.0
            && closing < slack
            && apart - closing.max(0.0) > -slack
            && slack > 0.0
        {
            return None;
        }
        let tolerance = self.tolerance(from.fraction);
        if clearance <= tolerance {
            return Some(from);
        }
        let fraction = from.fraction + (clearance - tolerance / 2.0) / closing;
        (closing > 0.0 && fraction <= 1.0).then_some(Progress { fraction, normal: Some(normal) })
    }

    /// The fraction of the motion at the first touch and the gap then, if that is by `until`.
    /// `gap_at` is given the body's offset from its start.
    #[inline(always)]
    pub fn first_touch(
        &self,
        mut progress: Progress,
        until: f64,
        mut gap_at: impl FnMut(Vec3) -> Option<Gap>,
    ) -> Option<(f64, Gap)> {
        let mut steps = 0;
        while progress.fraction <= until {
            let mut gap = gap_at(self.motion * progress.fraction)?;
            let next = self.cross(progress, gap.normal, gap.slab)?;
            steps += 1;
            if next.fraction == progress.fraction || steps == MAX_STEPS {
                // Cores that all but touch have no direction between them.
                if gap.distance < 1e6 * self.tolerance(progress.fraction) {
                    gap.normal = progress.normal.unwrap_or(gap.normal);
                }
                return Some((progress.fraction, gap));
            }
            progress = next;
        }
        None
    }

    #[inline(always)]
    fn tolerance(&self, fraction: f64) -> f64 {
        SHORT * (self.magnitude + self.skin + fraction * self.motion.sum_of_magnitudes())
    }
}
