//! One sensor on each of many robots, read at every step of a simulation.
//!
//! A step has three stages, which know each other only by their buffers: `fan` makes rays from a pose,
//! `tracing` finds their hits, and `readings` adds noise and writes the caller's arrays. For height probes on bare
//! ground, `probes` stands in for the first two, and so does the engine's rasteriser for a camera among meshes and shapes.

mod fan;
mod options;
pub mod plan;
mod probes;
mod readings;
mod tracing;

pub use options::{Follow, RigOptions, RigStep};
pub use readings::Readings;

use super::noise;
use super::sensor::Sensor;
use super::surroundings::Surroundings;
use crate::error::Error;
use crate::parallel::task_length;
use fan::{Fan, Placement};
use readings::Recorder;
use ridgecast::Pose;
use std::ops::Range;
use tracing::{Buffers, Tracer};

/// Cameras are sorted by place within a task, which takes long tasks.
const SORTED_TASKS_PER_THREAD: usize = 6;

/// One sensor for each of many robots, each in its own environment of a scene.
///
/// A step allocates nothing once warm, and its readings do not depend on the number of threads. Noise and
/// dropout depend only on the sensor's seed, the robot, the number of its scans so far, and the beam.
///
/// ```
/// use ridgecast::{HeightField, Pose};
/// use ridgecast_sight::{Readings, Rig, RigOptions, Sensor};
///
/// let floor = HeightField::new(vec![0.0; 4], [2, 2], 100.0)?;
/// let mut rig = Rig::new(Sensor::probes([17, 11], 0.1)?, 2, RigOptions::default())?;
/// let poses = [Pose::at([5.0, 5.0, 0.5])?, Pose::at([9.0, 5.0, 0.75])?];
/// let mut ranges = vec![0.0; 2 * 187];
/// rig.scan(&floor, &poses[..], Readings::of_ranges(&mut ranges))?;
/// assert_eq!((ranges[0], ranges[187]), (0.5, 0.75));
/// # Ok::<(), ridgecast_sight::Error>(())
/// ```
#[derive(Clone)]
pub struct Rig {
    sensor: Sensor,
    options: RigOptions,
    fan: Fan,
    /// By the index of each instance.
    is_excluded: Vec<bool>,
    /// How many scans each robot has made.
    scan_counts: Vec<u64>,
    /// Which robots scan in this step.
    is_chosen: Vec<bool>,
}

impl Rig {
    /// A rig for `count` robots.
    ///
    /// # Errors
    /// If there are none or more than 2^24, or a list in the options has neither one item nor one for each.
    pub fn new(sensor: Sensor, count: usize, mut options: RigOptions) -> Result<Self, Error> {
        options.validate(count)?;
        options.follow.get_or_insert(if sensor.stays_level() {
            Follow::Heading
        } else {
            Follow::Fully
        });
        let mut is_excluded =
            vec![false; options.excluded_instances.iter().max().map_or(0, |last| last + 1)];
        options.excluded_instances.iter().for_each(|&index| is_excluded[index] = true);
        let fan = Fan::new(&sensor);
        Ok(Self {
            sensor,
            options,
            fan,
            is_excluded,
            scan_counts: vec![0; count],
            is_chosen: vec![true; count],
        })
    }

    /// The number of robots.
    pub fn count(&self) -> usize {
        self.scan_counts.len()
    }

    /// What each of them carries.
    pub fn sensor(&self) -> &Sensor {
        &self.sensor
    }

    /// How many scans each robot has made, which is all the state that a rig has.
    pub fn scan_counts(&self) -> &[u64] {
        &self.scan_counts
    }

    /// Zero them to repeat a run's noise, or restore them to resume one.
    ///
    /// # Errors
    /// If there is not one for each robot.
    pub fn set_scan_counts(&mut self, counts: &[u64]) -> Result<(), Error> {
        options::check_scan_counts(self.count(), counts)?;
        self.scan_counts.copy_from_slice(counts);
        Ok(())
    }

    /// Reads the sensors. `step` is a [`RigStep`], or just the pose of each robot's body.
    ///
    /// # Errors
    /// If a list has the wrong length or names no robot, or a beam starts outside the
    /// [limits](ridgecast::limits). The rig is then as it was.
    pub fn scan<'a>(
        &mut self,
        surroundings: impl Into<Surroundings<'a>>,
        step: impl Into<RigStep<'a>>,
        readings: Readings<'_>,
    ) -> Result<(), Error> {
        self.scan_step(surroundings.into(), &step.into(), readings)
    }

    fn scan_step(
        &mut self,
        surroundings: Surroundings<'_>,
        step: &RigStep<'_>,
        readings: Readings<'_>,
    ) -> Result<(), Error> {
        step.validate(self.count(), self.fan.period)?;
        readings.validate(self.count(), self.fan.len())?;
        self.is_chosen.fill(step.only.is_none());
        step.only.into_iter().flatten().for_each(|&robot| self.is_chosen[robot] = true);

        let strips = self.count() * self.fan.strip_count();
        let per_task = match (self.fan.is_rasterised(), rayon::current_num_threads()) {
            (false, _) => task_length(strips),
            (true, 1) => strips,
            (true, threads) => strips.div_ceil(SORTED_TASKS_PER_THREAD * threads),
        };
        self.scan_strips(surroundings, step, 0..strips, per_task, readings)?;
        self.scan_counts
            .iter_mut()
            .zip(&self.is_chosen)
            .for_each(|(count, &is_chosen)| *count += u64::from(is_chosen));
        Ok(())
    }

    /// Strips are numbered robot after robot. `readings` is the part of the arrays that these fill.
    fn scan_strips(
        &self,
        surroundings: Surroundings<'_>,
        step: &RigStep<'_>,
        strips: Range<usize>,
        per_task: usize,
        mut readings: Readings<'_>,
    ) -> Result<(), Error> {
        let per_robot = self.fan.strip_count();
        let offset = |strip: usize| {
            strip / per_robot * self.fan.len() + self.fan.strip(strip % per_robot).start
        };
        if strips.len() > per_task {
            let middle = strips.start.midpoint(strips.end);
            let first = readings.split_off(offset(middle) - offset(strips.start));
            let (first, second) = rayon::join(
                || self.scan_strips(surroundings, step, strips.start..middle, per_task, first),
                || self.scan_strips(surroundings, step, middle..strips.end, per_task, readings),
            );
            return first.and(second);
        }
        Buffers::with(|buffers| {
            let mut order = std::mem::take(&mut buffers.order);
            order.clear();
            let chosen = strips.clone().filter(|strip| self.is_chosen[strip / per_robot]);
            if self.fan.is_rasterised() {
                order.extend(
                    chosen.map(|strip| (self.turn_of(&step.poses[strip / per_robot]), strip)),
                );
                order.sort_unstable();
            } else {
                order.extend(chosen.map(|strip| (0, strip)));
            }
            // The error is that of the first robot that has one, in whatever order they scan.
            let mut failure = None;
            for &(_, strip) in &order {
                let (robot, beams) = (strip / per_robot, self.fan.strip(strip % per_robot));
                let own = readings.part(offset(strip) - offset(strips.start), beams.len());
                if let Err(error) = self.scan_strip(surroundings, step, robot, beams, own, buffers)
                    && failure.as_ref().is_none_or(|&(first, _)| strip < first)
                {
                    failure = Some((strip, error));
                }
            }
            buffers.order = order;
            failure.map_or(Ok(()), |(_, error)| Err(error))
        })
    }

    /// Sorts robots from west to east along lanes, so that each camera finds much of what it sees in the cache.
    fn turn_of(&self, body: &Pose) -> i64 {
        let place = body.translation() / self.sensor.limits[1];
        i64::from((2.0 * place.y) as i32) << 32 | i64::from((16.0 * place.x) as i32 as u32)
    }

    fn scan_strip(
        &self,
        surroundings: Surroundings<'_>,
        step: &RigStep<'_>,
        robot: usize,
        beams: Range<usize>,
        mut readings: Readings<'_>,
        buffers: &mut Buffers,
    ) -> Result<(), Error> {
        let Self { sensor, options, fan, is_excluded, .. } = self;
        let (number, mounted) =
            (self.scan_counts[robot], |body: &[_]| options.mounted(robot, &body[robot]));
        let placement = Placement {
            start: mounted(step.poses),
            end: step.end_poses.map(mounted),
            twist: sensor.twist(number as f64),
        };
        let tracer = Tracer { surroundings, options, is_excluded, robot };
        let noise_key = noise::key_at_step(sensor.seed, robot, number);
        let recorder = Recorder {
            sensor,
            options,
            fan,
            placement: &placement,
            noise_key,
            first_beam: beams.start,
        };
        let is_plain = !readings.needs_rays() && placement.end.is_none() && is_excluded.is_empty();
        let (geometry, masks) = (surroundings.geometry, &tracer.masks());
        let Buffers { batch: buffers, rasteriser, cells, .. } = buffers;
        if let Some(screen) = fan.screen(beams.start).filter(|_| is_plain)
            && let Some(picture) = rasteriser.draw(screen, &placement.start, geometry, masks)
        {
            recorder.record_rings(beams, picture, buffers, &mut readings);
            return Ok(());
        }
        let (probes, start) =
            (fan.probes.as_ref().filter(|_| is_plain), (&placement.start, sensor.limits[1]));
        for batch in fan.batches(beams) {
            if let Some(probes) = probes
                && let Some(distances) =
                    probes.look_up((geometry, masks), start, batch.clone(), cells)
            {
                recorder.record_rings(batch, distances, buffers, &mut readings);
                continue;
            }
            let made = fan.make_rays(&placement, batch.clone(), &mut buffers.rays);
            made.map_err(|error| Error::InvalidOption(format!("environment {robot}: {error}")))?;
            tracer.trace(readings.needs_hits(), buffers)?;
            recorder.record(batch, buffers, &mut readings);
        }
        Ok(())
    }
}
