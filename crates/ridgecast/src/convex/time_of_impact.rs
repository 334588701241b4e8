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

/// A line that is this many times as long as the shapes are large passes all of them.
const FAR: f64 = 1e4;
/// A shape that slides within its skin may sink by this share of the skin, so that slopes rounded
/// to f32 count as flat.
pub(super) const SKIN_SLACK: f64 = 1e-3;

/// The slowest case is a graze, where each step halves the remaining way.
const MAX_STEPS: usize = 64;

/// The motion of the second shape of a pair, while the first stands still.
#[derive(Clone, Copy)]
pub(crate) struct ShapeCast {
    pub motion: Vec3,
    /// The radii of both shapes together.
    pub radius: f64,
    pub skin: f64,
    /// An upper bound on both shapes' coordinates at the start, in the frame of the query.
    pub magnitude: f64,
    /// The metres that are added to the tolerance of any stop but one at the start.
    pub leeway: f64,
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
        if clearance <= self.tolerance(from.fraction) {
            return Some(from);
        } else if closing <= 0.0 {
            return None;
        }
        // The tolerance grows with the way travelled, so it is taken where the step ends.
        let short = self.tolerance((from.fraction + clearance / closing).min(1.0)) / 2.0;
        let fraction = from.fraction + (clearance - short).max(0.0) / closing;
        (fraction <= 1.0).then_some(SafeTime { fraction, normal: Some(normal) })
    }

    /// Whether a touch of the skin at `fraction` is only a graze: carried straight on, the shape would
    /// come no nearer than it already is to something else. `clearance` gives that distance. This lets a
    /// resting shape slide past the edges of the floor that it rests on.
    #[inline(never)]
    pub fn passes(
        &self,
        fraction: f64,
        clearance: &dyn Fn() -> f64,
        gap_at: &mut dyn FnMut(Vec3) -> Option<Gap>,
    ) -> bool {
        let Some(direction) = self.motion.unit().filter(|_| self.skin > 0.0) else { return false };
        let mut keeps = |distance: f64| {
            let (motion, radius) = (
                direction * (FAR * (self.magnitude + self.skin)),
                self.radius + distance - SKIN_SLACK * self.skin,
            );
            let onward = Self { motion, radius, skin: 0.0, ..*self };
            onward
                .time_of_impact(SafeTime::START, 1.0, |shift| {
                    gap_at(self.motion * fraction + shift)
                })
                .is_none()
        };
        // Most touches are head-on, and the first test spares them the search for the clearance.
        keeps(0.0) && keeps(clearance().min(self.skin))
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
        let leeway = if fraction > 0.0 { self.leeway } else { 0.0 };
        SHORT * (self.magnitude + self.skin + fraction * self.motion.sum_of_magnitudes()) + leeway
    }
}
