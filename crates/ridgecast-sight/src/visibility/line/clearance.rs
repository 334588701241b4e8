//! Clearance of a line of sight above a terrain profile, with the Earth's curvature and the first
//! Fresnel zone.

use super::triangle_walk::{Profile, ProfilePoint, Segment};
use crate::ground::Samples;
use std::ops::ControlFlow;

/// A line of sight, as its height over the profile. Heights count from the Earth's curved surface,
/// so a straight line sags as a parabola. A `fraction` runs from 0 at the eye to 1 at the target.
#[derive(Clone, Copy)]
pub(crate) struct Chord {
    /// The target's height above the eye, in metres.
    pub rise: f64,
    /// How far the Earth drops away over the line's length, which is four times the sag in the
    /// middle.
    pub drop: f64,
    /// The surface over an end that is under it. That is the eye, if both are.
    pub buried: Option<ProfilePoint>,
}

impl Chord {
    /// The line's height above the eye.
    pub fn height(&self, fraction: f64) -> f64 {
        fraction * (self.rise - self.drop * (1.0 - fraction))
    }

    /// The line's clearance above a point of the ground.
    pub fn clearance(&self, ground: ProfilePoint) -> f64 {
        self.height(ground.fraction) - ground.rise
    }

    /// The rate at which [`clearance`](Self::clearance) grows toward the target.
    pub fn clearance_slope(&self, segment: &Segment, fraction: f64) -> f64 {
        self.rise - self.drop * (1.0 - 2.0 * fraction) - segment.slope()
    }

    /// The point of a segment under which the line is deepest, or `None` if it passes above or only
    /// grazes it.
    pub fn deepest_in(
        &self,
        segment: &Segment,
        profile: &Profile<'_, impl Samples>,
    ) -> Option<ProfilePoint> {
        let lenient = Self { rise: self.rise + profile.tolerance(), ..*self };
        Some(lenient.lowest_over(segment))
            .filter(|&lowest| lowest.fraction > profile.sliver && lenient.clearance(lowest) < 0.0)
    }

    /// Returns whether the line is blocked, and whether it crosses a hole. The second is complete
    /// only if the line is not blocked.
    pub fn follow(&self, profile: &Profile<'_, impl Samples>) -> (bool, bool) {
        let (mut is_blocked, mut crosses_hole) = (false, false);
        profile.walk(|segment| {
            crosses_hole |= segment.is_none();
            is_blocked =
                segment.is_some_and(|segment| self.deepest_in(&segment, profile).is_some());
            if is_blocked { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        (is_blocked, crosses_hole)
    }

    /// The point of a segment with the least clearance.
    fn lowest_over(&self, segment: &Segment) -> ProfilePoint {
        let has_length = segment.far.fraction > segment.near.fraction;
        match has_length.then(|| self.clearance_slope(segment, 0.0)) {
            Some(clearance_slope) if self.drop > 0.0 => {
                segment.at(-clearance_slope / (2.0 * self.drop))
            }
            Some(..0.0) => segment.far,
            _ => segment.near,
        }
    }

    /// Where the line enters the ground in a segment, given a point `lowest` at which it is under
    /// it.
    pub fn entry(&self, segment: &Segment, lowest: ProfilePoint) -> ProfilePoint {
        debug_assert!(lowest.fraction >= segment.near.fraction);
        first_where(segment.near.fraction, lowest.fraction, |fraction| {
            self.clearance(segment.at(fraction)) <= 0.0
        })
        .map_or(lowest, |fraction| segment.at(fraction))
    }

    /// The least ratio, over a segment, of the clearance to √(fraction·(1 − fraction)). The Fresnel
    /// zone's radius is proportional to that root.
    pub fn least_fresnel_ratio(&self, segment: &Segment) -> f64 {
        let ratio = |fraction: f64| {
            let (clearance, width) =
                (self.clearance(segment.at(fraction)), (fraction * (1.0 - fraction)).sqrt());
            if width > 0.0 { clearance / width } else { f64::INFINITY }
        };
        // Whether the ratio's derivative is positive.
        let is_opening = |fraction: f64| {
            2.0 * self.clearance_slope(segment, fraction) * fraction * (1.0 - fraction)
                > self.clearance(segment.at(fraction)) * (1.0 - 2.0 * fraction)
        };
        let [near, far] = [segment.near.fraction, segment.far.fraction];
        let within = first_where(near, far, is_opening).map_or(f64::INFINITY, ratio);
        ratio(near).min(ratio(far)).min(within)
    }
}

/// Finds by bisection the least value in `low..=high` for which `holds` is true. Returns `None` if
/// it is true at neither end.
fn first_where(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> Option<f64> {
    if holds(low) {
        return Some(low);
    }
    holds(high).then(|| {
        for _ in 0..52 {
            let middle = low.midpoint(high);
            *if holds(middle) { &mut high } else { &mut low } = middle;
        }
        high
    })
}

/// Finds the lowest local minimum of a line's clearance. It takes the segments in order from the
/// target to the eye.
pub(crate) struct LocalMinima {
    chord: Chord,
    /// A slope of the clearance within this of zero counts as level.
    level: f64,
    sliver: f64,
    /// The near end of the previous segment, if the clearance does not fall from there toward the
    /// target. It is a minimum if the clearance falls toward it in the next segment.
    open: Option<ProfilePoint>,
    is_after_hole: bool,
    pub lowest: Option<f64>,
}

impl LocalMinima {
    pub fn new(chord: Chord, level: f64, sliver: f64) -> Self {
        Self { chord, level, sliver, open: None, is_after_hole: false, lowest: None }
    }

    /// Adds the next segment, or `None` for a hole. The rim of a hole counts as the top of a cliff.
    pub fn add(&mut self, segment: Option<Segment>) {
        let Some(segment @ Segment { near, far }) = segment else {
            self.is_after_hole = true;
            return self.open.take().into_iter().for_each(|rim| self.count(rim));
        };
        if std::mem::take(&mut self.is_after_hole) {
            self.open = Some(far);
        }
        if far.fraction - near.fraction > self.sliver {
            let [near_gain, far_gain] =
                [near, far].map(|end| self.chord.clearance_slope(&segment, end.fraction));
            if self.open.is_some() && far_gain <= self.level {
                self.count(far);
            } else if near_gain < -self.level && far_gain > self.level {
                self.count(self.chord.lowest_over(&segment));
            }
            self.open = (near_gain >= -self.level).then_some(near);
        }
    }

    fn count(&mut self, point: ProfilePoint) {
        let clearance = self.chord.clearance(point);
        if (self.sliver..1.0 - self.sliver).contains(&point.fraction) {
            self.lowest = Some(self.lowest.map_or(clearance, |lowest| lowest.min(clearance)));
        }
    }
}
