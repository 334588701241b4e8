//! Trajectories: timed poses, with linear interpolation of position and slerp of rotation.

use crate::error::{Error, check};
use ridgecast::{Pose, Vec3};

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
        let position = from.translation() + (to.translation() - from.translation()) * fraction;
        Pose::from_quaternion(slerp(quaternion_of(&from), quaternion_of(&to), fraction), position)
            .unwrap_or(from)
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

/// A pose's rotation as (x, y, z, w), by Shepperd's method. Each row below is the quaternion times
/// four times one of its own components, and the row of the largest component has the least
/// rounding error.
fn quaternion_of(pose: &Pose) -> [f64; 4] {
    let [a, b, c] = pose.axes();
    let (sums, turn) =
        (Vec3::new(b.z + c.y, c.x + a.z, a.y + b.x), Vec3::new(b.z - c.y, c.x - a.z, a.y - b.x));
    let rows = [
        [1.0 + a.x - b.y - c.z, sums.z, sums.y, turn.x],
        [sums.z, 1.0 - a.x + b.y - c.z, sums.x, turn.y],
        [sums.y, sums.x, 1.0 - a.x - b.y + c.z, turn.z],
        [turn.x, turn.y, turn.z, 1.0 + a.x + b.y + c.z],
    ];
    let best =
        (1..4).fold(0, |best, row| if rows[row][row] > rows[best][best] { row } else { best });
    rows[best].map(|part| part / (2.0 * rows[best][best].sqrt()))
}

/// Spherical linear interpolation, the shorter way round. The result is not normalised.
fn slerp(from: [f64; 4], to: [f64; 4], fraction: f64) -> [f64; 4] {
    let cosine: f64 = from.iter().zip(to).map(|(one, other)| one * other).sum();
    let angle = libm::acos(cosine.abs().min(1.0)).max(1e-8);
    let [before, after] = [1.0 - fraction, fraction].map(|part| libm::sin(part * angle));
    std::array::from_fn(|part| before * from[part] + after.copysign(cosine) * to[part])
}
