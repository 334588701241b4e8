//! Time of impact by conservative advancement: step to the separating plane until the gap closes.
//!
//! Each gap gives a separating plane, and nothing can touch before the moving shape has reached it.
//! This is Newton's method on the distance, which is convex in time, so it never overshoots and
//! ends in a few steps. It is equivalent to van den Bergen's ray cast on the Minkowski difference
//! (2004).

use super::gap::Gap;
use crate::math::Vec3;

/// A shape stops short by at most this share of its coordinates and travel.
const SHORT: f64 = 1e-13;

/// A shape that slides within its skin may sink by this share of the skin, so that slopes rounded
/// to f32 count as flat.
const SKIN_SLACK: f64 = 1e-3;

/// The slowest case is a graze, where each step halves the remaining way.
const MAX_STEPS: usize = 64;

/// The motion of the second shape of a pair, while the first stands still.
#[derive(Clone, Copy)]
pub(crate) struct ShapeCast {
    pub motion: Vec3,
    /// The radii of both shapes together.
    pub radius: f64,
    pub skin: f64,
    /// An upper bound on the moving shape's coordinates at the start.
    pub magnitude: f64,
}

/// A fraction of the motion before which nothing touches.
#[derive(Clone, Copy)]
pub(crate) struct SafeTime {
    pub fraction: f64,
    /// The normal of the last separating plane.
    normal: Option<Vec3>,
}

impl SafeTime {
    pub const START: Self = Self { fraction: 0.0, normal: None };
}

impl ShapeCast {
    /// Advances to a separating plane, which is `slab` away from the moving core along `normal`.
    /// Returns `from` itself if the shape is already there. Returns `None` if the motion ends
    /// first, or if the shape only slides along the plane within its skin.
    #[inline(always)]
    pub fn advance(&self, from: SafeTime, normal: Vec3, slab: f64) -> Option<SafeTime> {
        let (closing, apart) = (-normal.dot(self.motion), slab - self.radius);
        let (clearance, slack) = (apart - self.skin, SKIN_SLACK * self.skin);
        if from.fraction == 0.0
            && closing < slack
            && apart - closing.max(0.0) > -slack
            && slack > 0.0
        {
            return None;
        }
        debug_assert!((0.0..=1.0).contains(&from.fraction));
        let tolerance = self.tolerance(from.fraction);
        if clearance <= tolerance {
            return Some(from);
        }
        let fraction = from.fraction + (clearance - tolerance / 2.0) / closing;
        (closing > 0.0 && fraction <= 1.0).then_some(SafeTime { fraction, normal: Some(normal) })
    }

    /// The fraction of the motion at the first touch, and the gap then. `None` if there is no touch
    /// by the fraction `until`. `gap_at` is given the shape's offset from its start.
    #[inline(always)]
    pub fn time_of_impact(
        &self,
        mut progress: SafeTime,
        until: f64,
        mut gap_at: impl FnMut(Vec3) -> Option<Gap>,
    ) -> Option<(f64, Gap)> {
        let mut steps = 0;
        while progress.fraction <= until {
            let mut gap = gap_at(self.motion * progress.fraction)?;
            let next = self.advance(progress, gap.normal, gap.slab)?;
            steps += 1;
            if next.fraction == progress.fraction || steps == MAX_STEPS {
                // Between cores that almost touch, the normal is mostly rounding. The last one is
                // better.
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
