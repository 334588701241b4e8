//! Trajectories: timed poses, with linear interpolation of position and slerp of rotation.

use super::sensor::Sensor;
use crate::error::{Error, check};
use ridgecast::Pose;
use ridgecast::internals::probes::levelled;

/// Timed poses. Between two of them the sensor moves and turns at a steady rate. Before the first
/// and after the last it stands still.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    /// Never empty, and in the order of time.
    poses: Vec<(f64, Pose)>,
}

impl Trajectory {
    /// Starts at a time in seconds.
    ///
    /// # Errors
    /// If the time is not within ±10^12.
    pub fn new(time: f64, pose: Pose) -> Result<Self, Error> {
        check("the time in seconds", time, -1e12..=1e12)?;
        Ok(Self { poses: vec![(time, pose)] })
    }

    /// Adds a later pose.
    ///
    /// # Errors
    /// If the time is not later than the last, or as [`new`](Self::new).
    pub fn push(&mut self, time: f64, pose: Pose) -> Result<(), Error> {
        check("the time in seconds", time, -1e12..=1e12)?;
        match self.span()[1] {
            last if time > last => self.poses.push((time, pose)),
            last => {
                return Err(Error::InvalidOption(format!(
                    "the time {time} is not after {last}; sort the poses by time"
                )));
            }
        }
        Ok(())
    }

    /// The poses that it was given.
    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        self.times().map(|time| self.pose_at(time))
    }

    /// The pose at any time.
    pub fn pose_at(&self, time: f64) -> Pose {
        let next = self.poses.partition_point(|&(own, _)| own <= time);
        let (start, from) = self.poses[next.saturating_sub(1)];
        let Some(&(end, to)) = self.poses.get(next).filter(|_| time > start) else { return from };
        let fraction = (time - start) / (end - start);
        debug_assert!((0.0..=1.0).contains(&fraction));
        between(&from, &to, fraction)
    }

    /// The pose of a sensor that rides on it. Height probes stay level.
    pub(crate) fn sensor_pose_at(&self, sensor: &Sensor, time: f64) -> Pose {
        let pose = self.pose_at(time);
        let level = sensor
            .stays_level()
            .then(|| Pose::from_axes(levelled(&pose).axes(), pose.translation()));
        level.and_then(Result::ok).unwrap_or(pose)
    }

    pub(super) fn span(&self) -> [f64; 2] {
        [self.poses[0].0, self.poses[self.poses.len() - 1].0]
    }

    pub(super) fn times(&self) -> impl Iterator<Item = f64> {
        self.poses.iter().map(|&(time, _)| time)
    }
}

impl From<Pose> for Trajectory {
    /// Stands still, from the time zero on.
    fn from(pose: Pose) -> Self {
        Self { poses: vec![(0.0, pose)] }
    }
}

/// The pose at a fraction of a steady motion.
pub(super) fn between(from: &Pose, to: &Pose, fraction: f64) -> Pose {
    let position = from.translation() + (to.translation() - from.translation()) * fraction;
    Pose::from_quaternion(slerp(from.quaternion(), to.quaternion(), fraction), position)
        .unwrap_or(*from)
}

/// Spherical linear interpolation, the shorter way round. The result is not normalised.
fn slerp(from: [f64; 4], to: [f64; 4], fraction: f64) -> [f64; 4] {
    let cosine: f64 = from.iter().zip(to).map(|(one, other)| one * other).sum();
    let angle = libm::acos(cosine.abs().min(1.0)).max(1e-8);
    let [before, after] = [1.0 - fraction, fraction].map(|part| libm::sin(part * angle));
    std::array::from_fn(|part| before * from[part] + after.copysign(cosine) * to[part])
}
