//! How far a sagging line passes above a profile.

use super::track::{Station, Stretch, Track};
use crate::ground::Samples;
use std::ops::ControlFlow;

/// A sight line over its track. Shares run from 0 at the eye to 1 at the target.
#[derive(Clone, Copy)]
pub(crate) struct Chord {
    /// The target above the eye, in metres.
    pub rise: f64,
    /// Four times the sag in the middle.
    pub drop: f64,
}

impl Chord {
    /// Above the eye.
    pub fn height(&self, share: f64) -> f64 {
        share * (self.rise - self.drop * (1.0 - share))
    }

    pub fn above(&self, ground: Station) -> f64 {
        self.height(ground.share) - ground.rise
    }

    /// The rate at which [`above`](Self::above) grows toward the target.
    pub fn gain(&self, stretch: &Stretch, share: f64) -> f64 {
        self.rise - self.drop * (1.0 - 2.0 * share) - stretch.slope()
    }

    /// Where the line is deepest in a stretch, if it more than touches it.
    pub fn dip_into(&self, stretch: &Stretch, track: &Track<'_, impl Samples>) -> Option<Station> {
        let lenient = Self { rise: self.rise + track.tolerance(), ..*self };
        Some(lenient.lowest_over(stretch))
            .filter(|&lowest| lowest.share > track.sliver && lenient.above(lowest) < 0.0)
    }

    /// Whether the line is blocked, and if not, whether it crosses a hole.
    pub fn follow(&self, track: &Track<'_, impl Samples>) -> (bool, bool) {
        let (mut is_blocked, mut crosses_hole) = (false, false);
        track.walk(|stretch| {
            crosses_hole |= stretch.is_none();
            is_blocked = stretch.is_some_and(|stretch| self.dip_into(&stretch, track).is_some());
            if is_blocked { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        (is_blocked, crosses_hole)
    }

    fn lowest_over(&self, stretch: &Stretch) -> Station {
        let has_length = stretch.far.share > stretch.near.share;
        match has_length.then(|| self.gain(stretch, 0.0)) {
            Some(gain) if self.drop > 0.0 => stretch.at(-gain / (2.0 * self.drop)),
            Some(..0.0) => stretch.far,
            _ => stretch.near,
        }
    }

    /// Where the line goes into a stretch that it is below at `lowest`.
    pub fn entry(&self, stretch: &Stretch, lowest: Station) -> Station {
        first_where(stretch.near.share, lowest.share, |share| self.above(stretch.at(share)) <= 0.0)
            .map_or(lowest, |share| stretch.at(share))
    }

    /// The least clearance over √(share·(1 − share)), which is the shape of a Fresnel zone.
    pub fn tightest_over(&self, stretch: &Stretch) -> f64 {
        let ratio = |share: f64| {
            let (above, width) = (self.above(stretch.at(share)), (share * (1.0 - share)).sqrt());
            if width > 0.0 { above / width } else { f64::INFINITY }
        };
        let is_opening = |share: f64| {
            2.0 * self.gain(stretch, share) * share * (1.0 - share)
                > self.above(stretch.at(share)) * (1.0 - 2.0 * share)
        };
        let [near, far] = [stretch.near.share, stretch.far.share];
        let within = first_where(near, far, is_opening).map_or(f64::INFINITY, ratio);
        ratio(near).min(ratio(far)).min(within)
    }
}

/// Bisects for the place from which on `holds` does, if it does at `high`.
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

/// Finds the local minima of a chord's clearance, in stretches that come from the target's end.
pub(crate) struct Dips {
    chord: Chord,
    /// A gain within this of zero is level.
    level: f64,
    sliver: f64,
    /// The near end of what came last, if the clearance does not fall from there toward the target.
    open: Option<Station>,
    is_after_hole: bool,
    pub lowest: Option<f64>,
}

impl Dips {
    pub fn new(chord: Chord, level: f64, sliver: f64) -> Self {
        Self { chord, level, sliver, open: None, is_after_hole: false, lowest: None }
    }

    /// The rim of a hole counts like a cliff.
    pub fn add(&mut self, stretch: Option<Stretch>) {
        let Some(stretch @ Stretch { near, far }) = stretch else {
            self.is_after_hole = true;
            return self.open.take().into_iter().for_each(|rim| self.count(rim));
        };
        if std::mem::take(&mut self.is_after_hole) {
            self.open = Some(far);
        }
        if far.share - near.share > self.sliver {
            let [near_gain, far_gain] = [near, far].map(|end| self.chord.gain(&stretch, end.share));
            if self.open.is_some() && far_gain <= self.level {
                self.count(far);
            } else if near_gain < -self.level && far_gain > self.level {
                self.count(self.chord.lowest_over(&stretch));
            }
            self.open = (near_gain >= -self.level).then_some(near);
        }
    }

    fn count(&mut self, station: Station) {
        let above = self.chord.above(station);
        if (self.sliver..1.0 - self.sliver).contains(&station.share) {
            self.lowest = Some(self.lowest.map_or(above, |lowest| lowest.min(above)));
        }
    }
}
