//! The sun's path over some days, as a few positions with the time that each stands for.
//!
//! Over many days the sun passes the same parts of the sky again and again. So its positions are sampled, and
//! near ones are merged by median cut, which bounds the shadows to cast however long the range is.

use super::solar_position::{DAY, Locality, Sun};
use crate::error::Error;
use ridgecast::Vec3;
use std::time::SystemTime;

/// A range of days gets at most as many positions as this many of its days would.
const MOST_DAYS: usize = 10;

pub(super) struct SunPath {
    /// Each with its weight.
    pub suns: Vec<(Sun, u32)>,
    pub seconds_per_weight: f32,
}

impl SunPath {
    /// From the first to the last of two dates, both included.
    pub fn new(
        locality: &Locality,
        dates: [SystemTime; 2],
        step_minutes: f64,
    ) -> Result<Self, Error> {
        let [start, last] = dates.map(|date| locality.midnight(date));
        let days = ((last - start) / DAY).round() + 1.0;
        if days < 1.0 {
            return Err(Error::InvalidOption(
                "the last date is before the first; swap them".into(),
            ));
        } else if days > MOST_DAYS as f64 {
            return Self::merged(locality, start, days, step_minutes);
        }
        let days = (0..days as u32)
            .map(|day| daylight(locality, start + f64::from(day) * DAY, step_minutes));
        Ok(Self { suns: days.collect::<Result<Vec<_>, _>>()?.concat(), seconds_per_weight: 1.0 })
    }

    fn merged(
        locality: &Locality,
        start: f64,
        days: f64,
        step_minutes: f64,
    ) -> Result<Self, Error> {
        /// Finding these takes as long as finding the positions of five days does.
        const SAMPLES: u32 = 28_657;
        /// With these two Fibonacci numbers, the samples lie evenly over the days and over the times of day.
        const STRIDE: u32 = 17_711;
        let mut directions = Vec::new();
        for sample in 0..SAMPLES {
            let [day, time] = [sample, sample * STRIDE % SAMPLES]
                .map(|it| (f64::from(it) + 0.5) / f64::from(SAMPLES));
            let sun = locality.sun_at_second(start + ((day * days).floor() + time) * DAY)?;
            directions.extend((sun.elevation > 0.0).then(|| sun.direction()));
        }
        let steps_per_day =
            directions.len() as f64 / f64::from(SAMPLES) * DAY / (60.0 * step_minutes);
        let (count, mut suns) =
            (directions.len().min(MOST_DAYS * steps_per_day.ceil() as usize), Vec::new());
        merge(&mut directions, count, &mut suns);
        Ok(Self { suns, seconds_per_weight: (days * DAY / f64::from(SAMPLES)) as f32 })
    }
}

/// Cuts the directions into `count` groups of equal size, and adds the mean of each.
fn merge(directions: &mut [Vec3], count: usize, suns: &mut Vec<(Sun, u32)>) {
    debug_assert!(count <= directions.len());
    if count <= 1 {
        let sum = directions.iter().fold(Vec3::ZERO, |sum, &direction| sum + direction);
        return suns.extend((count == 1).then(|| (Sun::toward(sum), directions.len() as u32)));
    }
    let spread = |axis: usize| {
        let values = directions.iter().map(|direction| direction.to_array()[axis]);
        values.clone().fold(-1.0, f64::max) - values.fold(1.0, f64::min)
    };
    let widest = (0..3).max_by(|&one, &other| spread(one).total_cmp(&spread(other))).unwrap_or(0);
    directions.sort_by(|one, other| one.to_array()[widest].total_cmp(&other.to_array()[widest]));
    let (low, high) = directions.split_at_mut(directions.len() * (count / 2) / count);
    merge(low, count / 2, suns);
    merge(high, count - count / 2, suns);
}

/// The sun's positions through one day, each with the seconds that it stands for. The day is cut into ticks of
/// 15 s, so that sunrise and sunset are exact to that whatever the step.
fn daylight(
    locality: &Locality,
    midnight: f64,
    step_minutes: f64,
) -> Result<Vec<(Sun, u32)>, Error> {
    const TICK: f64 = 15.0;
    let ticks = (0..(DAY / TICK) as u32)
        .map(|tick| locality.sun_at_second(midnight + (f64::from(tick) + 0.5) * TICK));
    let ticks: Vec<_> = ticks.collect::<Result<_, _>>()?;
    let spells = ticks.split(|sun| sun.elevation <= 0.0);
    let steps =
        spells.flat_map(|spell| spell.chunks((step_minutes * 60.0 / TICK).round() as usize));
    Ok(steps.map(|step| (step[step.len() / 2], step.len() as u32 * TICK as u32)).collect())
}
