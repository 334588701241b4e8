//! A rig on the device: its robots and beams as `kernels/scan.wgsl` reads them, and the launches of one step.

use super::accelerator::Accelerator;
use super::arrays::{Argument, Element, Input, Launch, Output, PoseForm, Poses};
use super::job::{FIRST_BLANKED, IN_SENSOR_FRAME, IS_PARTIAL, IS_SKEWED, Job, optional, words_of};
use super::runner::{Batch, Runner};
use super::source::Kernel;
use super::stage::Sight;
use crate::heap::{QUAD_BYTES, Quad};
use crate::layout::quad_of;
use ridgecast::internals::support::invalid_value;
use ridgecast::limits::MAX_ENVIRONMENTS;
use ridgecast::{Geometry, Pose};
use ridgecast_sight::internals::rig::{Plan, Robot, check_scan_counts, check_step};
use ridgecast_sight::{Error, Follow, Readings, RigOptions, RigStep, Sensor};
use std::ops::Range;

const ROBOT_QUADS: usize = 12;
/// The quad of a robot that starts with its number of scans.
const COUNT_QUAD: usize = 4;

/// [`ridgecast_sight::Rig`], wholly on a GPU: poses go up, and only the readings that are asked for come back.
///
/// Its hits are decided there in `f32`, and no ray leaks through an edge. Its noise and dropout are the CPU's.
///
/// ```
/// use ridgecast::{HeightField, Pose};
/// use ridgecast_gpu::{Accelerator, Rig};
/// use ridgecast_sight::{Readings, RigOptions, Sensor};
///
/// let floor = HeightField::new(vec![0.0; 4], [2, 2], 100.0)?;
/// let probes = Sensor::probes([17, 11], 0.1)?;
/// let mut rig = Rig::new(&Accelerator::gpu()?, probes, 2, RigOptions::default(), &[])?;
/// let poses = [Pose::at([5.0, 5.0, 0.5])?, Pose::at([9.0, 5.0, 0.75])?];
/// let mut ranges = vec![0.0; 2 * 187];
/// rig.scan(&floor, &poses[..], &[], Readings::of_ranges(&mut ranges))?;
/// assert!((ranges[0] - 0.5).abs() < 1e-6 && (ranges[187] - 0.75).abs() < 1e-6);
/// # Ok::<(), ridgecast_sight::Error>(())
/// ```
pub struct Rig {
    runner: Runner,
    job: Job,
    /// Robots and beams.
    shape: [usize; 2],
    rate: Option<f64>,
    /// The poses of a step as rows of numbers, and which robots scan in it. They keep their memory.
    rows: [Vec<[f64; 12]>; 3],
    is_chosen: Vec<bool>,
}

/// One step's arrays, each with a row for each robot.
pub struct StepArrays<'a> {
    /// The bodies' poses.
    pub poses: Poses<'a>,
    /// Those of one period later.
    pub end_poses: Option<Poses<'a>>,
    /// A flag for each robot, or some indices, and their number.
    pub only: Option<(Input<'a>, usize)>,
    /// For each output on the device, whether the other robots read misses. Otherwise their rows stay as they are.
    pub blanked: [bool; 6],
}

fn robot_quads(&Robot { mount, environment, excluded_group }: &Robot) -> [Quad; ROBOT_QUADS] {
    let mut quads = [Quad::default(); ROBOT_QUADS];
    for (quad, (axis, metres)) in
        quads.iter_mut().zip(mount.axes().into_iter().zip(mount.translation().to_array()))
    {
        *quad = quad_of(axis, (metres as f32).to_bits());
    }
    let [has_group, group] = optional(excluded_group);
    quads[3] =
        [has_group, group, environment.map_or(0, |number| number.min(MAX_ENVIRONMENTS) + 1), 0];
    quads
}

impl Rig {
    /// A rig for `count` robots. `moving_instances` has the indices of a scene's instances that get their poses from
    /// each step, in the place of the scene's own. That moves them without laying the scene out again.
    ///
    /// # Errors
    /// As [`ridgecast_sight::Rig::new`], or if the device has too little memory.
    pub fn new(
        accelerator: &Accelerator,
        sensor: Sensor,
        count: usize,
        options: RigOptions,
        moving_instances: &[usize],
    ) -> Result<Self, Error> {
        let sight = Sight::of(&options, moving_instances);
        let (miss, flags) = (options.miss, u32::from(options.in_sensor_frame) * IN_SENSOR_FRAME);
        let ([nearest, farthest], rate) = (sensor.range_limits(), sensor.rate());
        let plan = Plan::of(&ridgecast_sight::Rig::new(sensor, count, options)?);

        let mut head = vec![Quad::default()];
        head.extend(plan.robots.iter().flat_map(robot_quads));
        let beams = head.len() as u32;
        for beam in &plan.beams {
            head.extend([
                quad_of(beam.origin, beam.place),
                quad_of(beam.direction, beam.scale.to_bits()),
            ]);
        }
        for four in plan.beams.chunks(4) {
            head.push(
                [0, 1, 2, 3]
                    .map(|lane| four.get(lane).map_or(0, |beam| (beam.delay as f32).to_bits())),
            );
        }
        // A beam drops out if its random word is below this.
        let threshold = (plan.dropout * 2f64.powi(32)).ceil() as u64;
        let job = Job {
            seed: words_of(plan.seed),
            precession: words_of((plan.precession % 360.0 / 360.0 * 2f64.powi(64)) as i128 as u64),
            dropout: optional(threshold.checked_sub(1).map(|last| last as u32)),
            beams,
            robot_count: count as u32,
            flags,
            follow: match plan.follow {
                Follow::Heading => 1,
                Follow::Position => 2,
                _ => 0,
            },
            miss,
            nearest: nearest as f32,
            farthest: farthest as f32,
            noise: plan.noise as f32,
            ..Job::default()
        };
        let (runner, shape) = (Runner::new(accelerator, sight, &head)?, [count, plan.beams.len()]);
        Ok(Self { runner, job, shape, rate, rows: Default::default(), is_chosen: Vec::new() })
    }

    /// The number of robots.
    pub fn count(&self) -> usize {
        self.shape[0]
    }

    fn robots(&self) -> Range<usize> {
        1..1 + ROBOT_QUADS * self.count()
    }

    fn read_robots(&self) -> Result<Vec<[Quad; ROBOT_QUADS]>, Error> {
        let mut robots = Vec::new();
        let mut read = |bytes: &[u8]| robots = bytemuck::pod_collect_to_vec(bytes);
        self.runner.own.memory.read(self.robots(), &mut read)?;
        Ok(robots)
    }

    /// How many scans each robot has made, which is all the state that a rig has.
    ///
    /// # Errors
    /// If the device fails.
    pub fn scan_counts(&self) -> Result<Vec<u64>, Error> {
        let count = |[low, high, ..]: Quad| u64::from(high) << 32 | u64::from(low);
        Ok(self.read_robots()?.iter().map(|robot| count(robot[COUNT_QUAD])).collect())
    }

    /// Zero them to repeat a run's noise, or restore them to resume one.
    ///
    /// # Errors
    /// If there is not one for each robot, or the device fails.
    pub fn set_scan_counts(&mut self, counts: &[u64]) -> Result<(), Error> {
        check_scan_counts(self.count(), counts)?;
        let mut robots = self.read_robots()?;
        for (robot, &count) in robots.iter_mut().zip(counts) {
            robot[COUNT_QUAD][..2].copy_from_slice(&words_of(count));
        }
        let word = self.robots().start * QUAD_BYTES / 4;
        Ok(self.runner.own.memory.upload(&[(word, bytemuck::cast_slice(&robots))])?)
    }

    /// Reads the sensors, as [`ridgecast_sight::Rig::scan`] does. `instance_poses` has one for each moving instance.
    /// What has changed in the geometry is uploaded first.
    ///
    /// # Errors
    /// If a list has the wrong length or names no robot, a moving instance is not in the scene, terrain is endless
    /// and has no [region](Accelerator::with_region), or the device fails.
    pub fn scan<'a>(
        &mut self,
        geometry: &dyn Geometry,
        step: impl Into<RigStep<'a>>,
        instance_poses: &[Pose],
        readings: Readings<'_>,
    ) -> Result<(), Error> {
        let step = step.into();
        check_step(self.shape, self.rate, &step, &readings)?;
        let (mut rows, mut is_chosen) =
            (std::mem::take(&mut self.rows), std::mem::take(&mut self.is_chosen));
        for (rows, poses) in
            rows.iter_mut().zip([step.poses, step.end_poses.unwrap_or(&[]), instance_poses])
        {
            rows.clear();
            rows.extend(poses.iter().map(|pose| {
                let [x, y, z] = pose.axes();
                bytemuck::cast::<_, [f64; 12]>(
                    [x, y, z, pose.translation()].map(|own| own.to_array()),
                )
            }));
        }
        is_chosen.clear();
        is_chosen.resize(self.count(), false);
        step.only.into_iter().flatten().for_each(|&robot| is_chosen[robot] = true);

        let [starts, ends, instances] = rows.each_ref().map(|rows| {
            Poses(Input::Host(bytemuck::cast_slice(rows), Element::F64), PoseForm::Axes)
        });
        let arrays = StepArrays {
            poses: starts,
            end_poses: step.end_poses.map(|_| ends),
            only: step.only.map(|_| {
                (Input::Host(bytemuck::cast_slice(&is_chosen), Element::Bool), is_chosen.len())
            }),
            blanked: [false; 6],
        };
        let Readings { range, point, normal, incidence, instance, label, .. } = readings;
        let outputs: [&mut [u8]; 6] = [
            bytemuck::cast_slice_mut(range),
            bytemuck::cast_slice_mut(point),
            bytemuck::cast_slice_mut(normal),
            bytemuck::cast_slice_mut(incidence),
            bytemuck::cast_slice_mut(instance),
            bytemuck::cast_slice_mut(label),
        ];
        let launch = Launch {
            instance_poses: Some((instances, [instance_poses.len(), 1])),
            outputs: outputs.map(|bytes| (!bytes.is_empty()).then_some(Output::Host(bytes))),
            stream: 0,
        };
        let result = self.scan_arrays(geometry, arrays, launch);
        (self.rows, self.is_chosen) = (rows, is_chosen);
        Ok(result?)
    }

    /// Whether the device has the geometry as it is now.
    #[doc(hidden)]
    pub fn is_current(&self, geometry: &dyn Geometry) -> bool {
        self.runner.is_current(geometry)
    }

    /// Uploads what has changed. Gives whether the CUDA graphs captured so far must be captured again.
    #[doc(hidden)]
    pub fn update(&mut self, geometry: &dyn Geometry) -> Result<bool, ridgecast::Error> {
        self.runner.update(geometry)
    }

    /// A step on arrays of any place and form. A robot whose pose is invalid reads misses.
    #[doc(hidden)]
    pub fn scan_arrays(
        &mut self,
        geometry: &dyn Geometry,
        step: StepArrays<'_>,
        mut launch: Launch<'_>,
    ) -> Result<(), ridgecast::Error> {
        let (runner, robots, stream) = (&mut self.runner, [self.shape[0], 1], launch.stream);
        if step.end_poses.is_some() && self.rate.is_none() {
            let remedy = "end poses are those one period later, so the sensor needs a rate";
            return Err(invalid_value("the sensor's rate", self.rate, remedy));
        }
        let ends = step.end_poses.map(|poses| Argument::of_poses("end_poses", poses));
        let poses = [Some(Argument::of_poses("poses", step.poses)), ends];
        let only = step.only.map(|(input, _)| Argument::new("only", input, 1));
        let chosen = [step.only.map_or(0, |(_, length)| length), 1];
        runner.check(robots, &poses, &[])?;
        runner.check(chosen, &[only], &[])?;
        runner.check(self.shape, &[], &launch.outputs)?;
        let is_read_back = launch.outputs.iter().any(|own| matches!(own, Some(Output::Host(_))));
        let written = match step.only.filter(|_| is_read_back) {
            None => None,
            Some((Input::Host(flags, Element::Bool), length)) if length == robots[0] => Some(flags),
            Some((_, length)) => {
                let remedy = "for outputs on the host, give a flag on the host for each robot";
                return Err(invalid_value("the length of only", length, remedy));
            }
        };

        let mut job = self.job;
        job.flags |=
            (u32::from(ends.is_some()) * IS_SKEWED) | (u32::from(only.is_some()) * IS_PARTIAL);
        for (output, is_blanked) in step.blanked.into_iter().enumerate() {
            job.flags |= u32::from(is_blanked) << (FIRST_BLANKED + output);
        }
        runner.begin(geometry, &launch, &mut job)?;
        runner.run_on(Kernel::Choose, job, chosen, [only, None], stream)?;
        runner.run_on(Kernel::Aim, job, robots, poses, stream)?;
        let batch =
            Batch { shape: self.shape, inputs: [None; 4], outputs: &mut launch.outputs, written };
        runner.run(Kernel::Scan, job, batch, stream)
    }
}
