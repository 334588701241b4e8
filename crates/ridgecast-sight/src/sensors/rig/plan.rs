//! A rig as plain numbers, for a device that makes its own rays.

pub use super::options::check_scan_counts;

use super::{Follow, Readings, Rig, RigStep};
use crate::error::Error;
use crate::sensors::sensor::Pattern;
use ridgecast::{Pose, Vec3};

/// One beam of the sensor's pattern.
pub struct Beam {
    /// In the pattern's frame.
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
    /// Its index in a scan, ring after ring.
    pub place: u32,
    /// What it reads for each metre along it.
    pub scale: f32,
    /// The share of a period after which it fires.
    pub delay: f64,
}

/// What differs from robot to robot.
pub struct Robot {
    /// The sensor's pose on it.
    pub mount: Pose,
    /// `None` sees all.
    pub environment: Option<u32>,
    /// The group that it looks through.
    pub excluded_group: Option<u32>,
}

/// All of a rig that stays the same from step to step.
pub struct Plan {
    /// In the order of tracing, which also numbers them for the noise.
    pub beams: Vec<Beam>,
    /// By robot.
    pub robots: Vec<Robot>,
    /// How the sensors turn with the bodies.
    pub follow: Follow,
    /// The standard deviation.
    pub noise: f64,
    /// The share of beams that are lost.
    pub dropout: f64,
    /// Of the noise and the dropout.
    pub seed: u64,
    /// The degrees by which each scan's pattern is turned about z from the one before.
    pub precession: f64,
}

impl Plan {
    /// Copies it out.
    pub fn of(Rig { sensor, options, fan, scan_counts, .. }: &Rig) -> Self {
        let beam = |index: usize| Beam {
            origin: fan.beams[index][0],
            direction: fan.beams[index][1],
            place: fan.places[index],
            scale: fan.scales[index],
            delay: fan.period.map_or(0.0, |period| fan.delays[index] / period),
        };
        let robot = |index: usize| Robot {
            mount: options.mount(index),
            environment: options.environment(index),
            excluded_group: options.excluded_group(index),
        };
        Self {
            beams: (0..fan.len()).map(beam).collect(),
            robots: (0..scan_counts.len()).map(robot).collect(),
            follow: options.follow.unwrap_or(Follow::Fully),
            noise: sensor.noise,
            dropout: sensor.dropout,
            seed: sensor.seed,
            precession: match &sensor.pattern {
                Pattern::Table(table) => table.precession,
                _ => 0.0,
            },
        }
    }
}

/// Refuses what [`Rig::scan`] would, for a rig of `count` robots with this many beams and this rate.
pub fn check_step(
    [count, beams]: [usize; 2],
    rate: Option<f64>,
    step: &RigStep<'_>,
    readings: &Readings<'_>,
) -> Result<(), Error> {
    step.validate(count, rate.map(f64::recip))?;
    readings.validate(count, beams)
}
