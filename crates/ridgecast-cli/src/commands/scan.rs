//! `ridgecast scan`.

use crate::console::{note, warn, with_progress};
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::files::{check_spared, has_extension};
use crate::input::{self, Input};
use crate::reading::InputFlags;
use crate::sensor::SensorFlags;
use crate::sight::write_plot;
use crate::tables::read_table;
use crate::tree::TreeFlags;
use crate::values;
use ridgecast::{Geometry, Part, Pose, QueryOptions, Vec3};
use ridgecast_io::internals::read_pose_table;
use ridgecast_io::{Frame, write_points};
use ridgecast_sight::internals::{above_ground, bake_for_scans};
use ridgecast_sight::{ScanOptions, Surroundings, Trajectory, plot_scan, scan, scan_times};
use std::path::PathBuf;

/// Scan with a LiDAR, a grid of height probes or a depth camera
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true), after_help = "Examples:
  ridgecast scan world.toml --pose 0,0,1.8 --above-ground --noise 0.02 -o cloud.ply
  ridgecast scan yard.toml --poses drive.csv --rate 10 --exclude-group 1 -o drive.las
  ridgecast scan level.glb --pose 2,0,1.5,0,10,90 --sensor depth-camera --keep-misses -o depth.npy")]
pub struct Scan {
    #[arg(required = true, help = input::HELP)]
    input: Vec<PathBuf>,
    /// The sensor's position, and perhaps its roll, pitch and yaw in degrees; unturned, it faces east
    #[arg(long, value_name = "X,Y,Z[,R,P,Y]", group = "where", value_parser = values::pose, allow_hyphen_values = true)]
    pose: Option<Pose>,
    /// A table with x,y,z, and optionally time and roll,pitch,yaw or qx,qy,qz,qw; - is standard input
    #[arg(long, value_name = "FILE.csv", group = "where")]
    poses: Option<PathBuf>,
    /// Count each pose's z in metres from the top surface there
    #[arg(long)]
    above_ground: bool,
    /// The points (.ply, .las, .npy, .csv), or a picture of the first scan (.png)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Give positions in the sensor's frame: x forward, y left and z up
    #[arg(long)]
    sensor_frame: bool,
    /// Give a point of NaN for each miss, so that every scan has the same size
    #[arg(long)]
    keep_misses: bool,
    /// Look through a scene's instances in this group, such as the sensor's own body
    #[arg(long, value_name = "N")]
    exclude_group: Option<u32>,
    /// Look through these instances of a scene, counted from 0
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    exclude_instances: Vec<usize>,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    sensor: SensorFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Scan {
    pub fn run(self) -> Result<(), Failure> {
        let (sensor, output) = (self.sensor.sensor()?, &self.output);
        if !["ply", "las", "npy", "csv", "png"]
            .iter()
            .any(|extension| has_extension(output, extension))
        {
            return Err(Failure::wrong_call(format!(
                "{}: end the name in .ply, .las, .npy or .csv, or in .png for a picture",
                output.display()
            )));
        }
        self.input.iter().try_for_each(|input| check_spared(input, "the input", output))?;
        let mut options = ScanOptions::default();
        options.device = self.device.open()?;
        let input = Input::open(&self.input, &self.reading)?;
        self.check_exclusions(&input)?;
        let (frame, crs) = (input.frame(), input.crs().cloned());
        let (field, world, other, baked);
        let mut endless = None;
        let (geometry, mut surroundings): (&dyn Geometry, Surroundings<'_>) = match input {
            Input::Map(map) => {
                field =
                    map.into_field().map_err(|error| Failure::in_file(&self.input[0], error))?;
                (&field, (&field).into())
            }
            Input::Recipe(own) => {
                world = own;
                endless = Some(&world.terrain);
                (&world.terrain, (&world.terrain).into())
            }
            Input::Mesh(_) | Input::Scene(_) => {
                other = input.into_geometry(&self.input[0], &frame, &TreeFlags::default(), None)?;
                (&*other, (&*other).into())
            }
        };

        let is_seen = |part: Part| {
            part.instance()
                .is_none_or(|instance| !self.exclude_instances.contains(&instance.index()))
        };
        (options.in_sensor_frame, options.keeps_misses) = (self.sensor_frame, self.keep_misses);
        let others = QueryOptions::default().only(&is_seen);
        let others = self.exclude_group.map_or(others, |group| others.excluding_group(group));
        options.query =
            (self.exclude_group.is_some() || !self.exclude_instances.is_empty()).then_some(others);
        let top = geometry.bounds().map_or(0.0, |bounds| bounds.max().z);
        let lift = |position| above_ground(geometry, top, position, &others);
        let trajectory = self.trajectory(|pose| self.place(pose, &frame, lift))?;
        if let Some(terrain) = endless.filter(|_| self.device.is_gpu()) {
            let positions = trajectory.poses().map(|pose| pose.translation());
            baked = bake_for_scans(terrain, &sensor, positions)
                .map_err(|error| Failure::about(&self.input[0], error))?;
            surroundings = (&baked).into();
        }
        let times = scan_times(&sensor, &trajectory)?;
        if has_extension(output, "png") {
            return write_plot(
                output,
                &plot_scan(surroundings, &sensor, &trajectory, times[0], &options)?,
            );
        }

        let (frame, crs) = if self.sensor_frame { (Frame::METRES, None) } else { (frame, crs) };
        let count = with_progress("scanning", |progress| {
            let scans = times.iter().enumerate().map(|(done, &time)| {
                let mut points = Vec::new();
                progress(done as f64 / times.len() as f64);
                scan(surroundings, &sensor, &trajectory, time, &options, &mut points)
                    .map(|()| points)
            });
            write_points(output, scans, &frame, crs.as_ref())
        })?;
        if count == 0 {
            warn("no beam met anything; check the pose and --max-range, or pass --above-ground");
        }
        note(format!(
            "wrote {}: {count} points in {} scan{}",
            output.display(),
            times.len(),
            if times.len() == 1 { "" } else { "s" }
        ));
        Ok(())
    }

    fn check_exclusions(&self, input: &Input) -> Result<(), Failure> {
        let groups: Vec<_> = match input {
            Input::Scene(file) => {
                file.scene.instances().map(|(_, instance)| instance.group).collect()
            }
            _ => Vec::new(),
        };
        let group = self
            .exclude_group
            .filter(|&group| !groups.contains(&Some(group)))
            .map(|group| format!("group {group}"));
        let instance = self
            .exclude_instances
            .iter()
            .find(|&&index| index >= groups.len())
            .map(|index| format!("instance {index}"));
        group.or(instance).map_or(Ok(()), |what| {
            Err(Failure::wrong_call(format!(
                "{} has no {what} to exclude",
                self.input[0].display()
            )))
        })
    }

    /// From the input's own coordinates to metres.
    fn place(
        &self,
        pose: Pose,
        frame: &Frame,
        lift: impl Fn(Vec3) -> Option<Vec3>,
    ) -> Result<Pose, String> {
        let Vec3 { x, y, z } = pose.translation();
        let mut position = frame.to_metres(pose.translation());
        if self.above_ground {
            position = lift(Vec3 { z, ..position })
                .ok_or_else(|| format!("there is no ground under {x},{y}"))?;
        }
        pose.with_translation(position).map_err(|error| error.to_string())
    }

    fn trajectory(
        &self,
        place: impl Fn(Pose) -> Result<Pose, String>,
    ) -> Result<Trajectory, Failure> {
        let Some(table) = &self.poses else {
            return place(self.pose.unwrap_or(Pose::IDENTITY))
                .map(Into::into)
                .map_err(|cause| Failure::in_file(&self.input[0], cause));
        };
        let (mut trajectory, mut rows, mut is_timed) = (None::<Trajectory>, 0.0, None);
        read_table(table, [&self.output], |reader, name| {
            read_pose_table(reader, name, |time, pose| {
                if *is_timed.get_or_insert(time.is_some()) != time.is_some() {
                    return Err("some rows have a time and others none; give it in all".into());
                }
                let (time, pose) = (time.unwrap_or(rows), place(pose)?);
                rows += 1.0;
                let added = match &mut trajectory {
                    Some(trajectory) => trajectory.push(time, pose),
                    None => Trajectory::new(time, pose).map(|first| trajectory = Some(first)),
                };
                added.map_err(|error| error.to_string())
            })
        })?;
        trajectory.ok_or_else(|| Failure::in_file(table, "the table has no rows"))
    }
}
