//! How a rig's sensors are mounted and what they see, and what changes from step to step.

use crate::error::{Error, check};
use ridgecast::Pose;
use ridgecast::internals::probes::levelled;
use ridgecast::limits::MAX_PRIMITIVES;

/// How a sensor turns with the body that carries it. It always moves with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Follow {
    /// With its roll, pitch and yaw.
    Fully,
    /// With its yaw alone, so that it stays level.
    Heading,
    /// Not at all: it keeps the world's axes.
    Position,
}

/// The settings of a [`Rig`](crate::Rig). A list "by robot" has one item for each, or a single one for all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RigOptions {
    /// By robot, the sensor's pose in the frame that follows the body.
    pub mounts: Vec<Pose>,
    /// By default, height probes follow the heading and other sensors follow fully.
    pub follow: Option<Follow>,
    /// By robot, the environment whose instances it sees besides the shared ones. If this is empty, as by
    /// default, robot k is in environment k. A robot in none sees all.
    pub environments: Vec<Option<u32>>,
    /// By robot, the group of instances that it looks through, such as its own body.
    pub excluded_groups: Vec<Option<u32>>,
    /// The indices of instances that all look through. Groups and layers are faster.
    pub excluded_instances: Vec<usize>,
    /// The layers that are seen, a bit each.
    pub layers: u64,
    /// The range that a miss reads. By default NaN.
    pub miss: f32,
    /// Gives points and normals in the frame that the sensor had as each beam fired.
    pub in_sensor_frame: bool,
    /// As in [`ScanOptions`](crate::ScanOptions::labels).
    pub labels: Vec<u16>,
}

impl Default for RigOptions {
    fn default() -> Self {
        Self {
            mounts: vec![Pose::IDENTITY],
            follow: None,
            environments: Vec::new(),
            excluded_groups: vec![None],
            excluded_instances: Vec::new(),
            layers: u64::MAX,
            miss: f32::NAN,
            in_sensor_frame: false,
            labels: Vec::new(),
        }
    }
}

impl RigOptions {
    pub(super) fn validate(&self, count: usize) -> Result<(), Error> {
        check("the number of environments", count as f64, 1.0..=f64::from(1 << 24))?;
        let last = self.excluded_instances.iter().max().map_or(0.0, |&index| index as f64);
        check("an excluded instance", last, 0.0..=MAX_PRIMITIVES as f64)?;
        let lists = [
            ("mounts", self.mounts.len()),
            ("environments", self.environments.len().max(1)),
            ("excluded groups", self.excluded_groups.len()),
        ];
        match lists.into_iter().find(|&(_, length)| length != 1 && length != count) {
            Some((name, length)) => Err(Error::InvalidOption(format!(
                "there are {length} {name}; give one, or one for each of the {count} robots"
            ))),
            None => Ok(()),
        }
    }

    /// The pose of a robot's sensor.
    pub(super) fn mounted(&self, robot: usize, body: &Pose) -> Pose {
        let frame = match self.follow {
            Some(Follow::Heading) => levelled(body),
            Some(Follow::Position) => Pose::at(body.translation()).unwrap_or(*body),
            _ => *body,
        };
        // A product of poses takes longer than a few dozen probes.
        let mount = of_robot(&self.mounts, robot);
        let moved = (mount.axes() == Pose::IDENTITY.axes())
            .then(|| frame.with_translation(frame.transform_point(mount.translation())));
        moved.and_then(Result::ok).unwrap_or_else(|| frame * mount)
    }

    pub(super) fn mount(&self, robot: usize) -> Pose {
        of_robot(&self.mounts, robot)
    }

    pub(super) fn environment(&self, robot: usize) -> Option<u32> {
        if self.environments.is_empty() {
            Some(robot as u32)
        } else {
            of_robot(&self.environments, robot)
        }
    }

    pub(super) fn excluded_group(&self, robot: usize) -> Option<u32> {
        of_robot(&self.excluded_groups, robot)
    }
}

/// Fails unless there is one count of scans for each robot.
pub fn check_scan_counts(robots: usize, counts: &[u64]) -> Result<(), Error> {
    match counts.len() {
        length if length == robots => Ok(()),
        length => Err(Error::InvalidOption(format!(
            "there are {length} scan counts; give one for each of the {robots} robots"
        ))),
    }
}

fn of_robot<T: Copy>(list: &[T], robot: usize) -> T {
    list[robot.min(list.len() - 1)]
}

/// What a rig is told at one step. A slice of poses converts into it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RigStep<'a> {
    /// The pose of each robot's body.
    pub poses: &'a [Pose],
    /// The robots that scan; by default all. The readings of the others are left as they are.
    pub only: Option<&'a [usize]>,
    /// The bodies' poses one period of the sensor's rate later. Each beam then fires from the pose at its own
    /// time, which skews a LiDAR's cloud as real motion does. Without them all fire from `poses`.
    pub end_poses: Option<&'a [Pose]>,
}

impl<'a> From<&'a [Pose]> for RigStep<'a> {
    fn from(poses: &'a [Pose]) -> Self {
        Self { poses, only: None, end_poses: None }
    }
}

impl RigStep<'_> {
    pub(super) fn validate(&self, count: usize, period: Option<f64>) -> Result<(), Error> {
        let lengths = [Some(self.poses), self.end_poses].into_iter().flatten().map(<[_]>::len);
        let cause = if let Some(length) = lengths.into_iter().find(|&length| length != count) {
            format!("there are {length} poses; give one for each of the {count} environments")
        } else if let Some(robot) = self.only.into_iter().flatten().find(|&&robot| robot >= count) {
            format!("there is no environment {robot}; the rig has {count}, counted from 0")
        } else if self.end_poses.is_some() && period.is_none() {
            "end poses are those one period later, so the sensor needs a rate".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::InvalidOption(cause))
    }
}
