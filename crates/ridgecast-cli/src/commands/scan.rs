//! `ridgecast scan`.

use crate::console::{note, warn, with_progress};
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::files::{has_extension, refuse_overwrite};
use crate::input::{self, Input, Opened};
use crate::reading::InputFlags;
use crate::sensor::SensorFlags;
use crate::sight::write_plot;
use crate::tables::{HeldTable, read_table};
use crate::tree::TreeFlags;
use crate::values;
use ridgecast::{Pose, Vec3};
use ridgecast_io::internals::{read_pose_table, read_time_table};
use ridgecast_io::{Crs, DatasetFormat, PointOptions, write_dataset, write_points_with};
use ridgecast_sight::internals::filter::{InstanceFilter, unmatched_exclusion};
use ridgecast_sight::internals::footprint::around_sensor;
use ridgecast_sight::internals::input::GeometryRef;
use ridgecast_sight::internals::scan::{Datum, ScanJob, ScanSettings, Shot, surplus};
use ridgecast_sight::{Trajectory, scan_times};
use std::path::PathBuf;

/// Scan with a LiDAR, a grid of height probes or a depth camera
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true), after_help = "Examples:
  ridgecast scan world.toml --pose 0,0,1.8 --above-ground --noise 0.02 -o cloud.ply
  ridgecast scan yard.toml --poses drive.csv --rate 10 --exclude-group 1 -o drive.las
  ridgecast scan yard.toml --poses tum.txt --sensor vlp-16 --dataset kitti --labels 40,70,70 -o drive
  ridgecast scan level.glb --pose 2,0,1.5,0,10,90 --sensor depth-camera --keep-misses -o depth.npy")]
pub struct Scan {
    #[arg(required = true, help = input::HELP)]
    input: Vec<PathBuf>,
    /// The sensor's position, and perhaps its roll, pitch and yaw in degrees; unturned, it faces east
    #[arg(long, value_name = "X,Y,Z[,R,P,Y]", group = "where", value_parser = values::pose, allow_hyphen_values = true)]
    pose: Option<Pose>,
    /// A table with x,y,z, and optionally time and roll,pitch,yaw or qx,qy,qz,qw; or a TUM, KITTI or EuRoC file; - is standard input
    #[arg(long, value_name = "FILE.csv", group = "where")]
    poses: Option<PathBuf>,
    /// The time of each pose, one to a line, as in KITTI's times.txt [default: a second apart]
    #[arg(long, value_name = "FILE", requires = "poses", conflicts_with = "pose")]
    times: Option<PathBuf>,
    /// The poses have x right, y down and z forward, as those of KITTI's odometry do
    #[arg(long, requires = "poses", conflicts_with = "pose")]
    camera_axes: bool,
    /// Count each pose's z in metres from the top surface there
    #[arg(long)]
    above_ground: bool,
    /// Count it from the ground itself, under any trees and roofs
    #[arg(long)]
    above_bare_ground: bool,
    /// Make a recipe's trees, rocks and other objects solid too
    #[arg(long)]
    scatter: bool,
    /// The points (.ply, .pcd, .las, .npy, .csv, .bin), a picture of the first scan (.png), or a dataset's folder
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write a new folder with a file for each scan, in the sensor's frame, and the poses: kitti, pcd or ply
    #[arg(long, value_name = "FORMAT")]
    dataset: Option<DatasetFormat>,
    /// Write positions as 32-bit floats, which older PCL needs in a .ply
    #[arg(long)]
    float32: bool,
    /// Give points an intensity: the cosine of incidence times the reflectivity
    #[arg(long)]
    intensity: bool,
    /// The reflectivity of each of a scene's instances, from 0 to 1; it implies --intensity [default: 1]
    #[arg(long, value_name = "R,...", value_delimiter = ',', value_parser = values::share)]
    reflectivity: Vec<f32>,
    /// Give points the label of their instance, from 0 to 65535 [default: 0]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    labels: Vec<u16>,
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
    /// See only a scene's shared instances and those of this environment
    #[arg(long, value_name = "N")]
    environment: Option<u32>,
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
        let is_named = |extensions: &[&str]| {
            extensions.iter().any(|extension| has_extension(output, extension))
        };
        if self.dataset.is_none() && !is_named(&["ply", "las", "npy", "csv", "pcd", "bin", "png"]) {
            return Err(Failure::wrong_call(format!(
                "{}: end the name in .ply, .las, .npy, .csv, .pcd or .bin, or in .png for a picture; for a folder, add --dataset",
                output.display()
            )));
        }
        let device = self.device.open()?;
        let (opened, path) = (Opened::new(&self.input, &self.reading)?, &self.input[0]);
        refuse_overwrite([output])?;
        let table = self.poses.as_ref().map(|path| HeldTable::new(path, [output])).transpose()?;
        let input =
            opened.read(|file| around_sensor(file, &self.positions(table.as_ref()), &sensor))?;
        let (frame, crs) = (input.frame(), input.crs().filter(|_| !self.sensor_frame).cloned());
        let (field, model);
        let geometry = match input {
            _ if self.scatter => {
                model = Box::new(input.forest(path)?) as Box<dyn ridgecast::Geometry>;
                GeometryRef::Model(&*model)
            }
            Input::Map(map) => {
                field = map.into_field().map_err(|error| Failure::in_file(path, error))?;
                GeometryRef::Field(&field)
            }
            Input::Mesh(mesh) => {
                model = TreeFlags::default().geometry(mesh, path)?;
                GeometryRef::Model(&*model)
            }
            Input::Course(course) => {
                model = Box::new(course.to_mesh()?);
                GeometryRef::Model(&*model)
            }
            Input::Recipe(ref world) => GeometryRef::Terrain(&world.terrain),
            Input::Scene(ref file) => GeometryRef::Scene(&file.scene),
        };
        let (group, instances) = (self.exclude_group, self.exclude_instances.clone());
        if let Some(what) = unmatched_exclusion(geometry, group, &instances) {
            return Err(Failure::wrong_call(format!(
                "{} has no {what} to exclude",
                path.display()
            )));
        }
        if let Some(cause) = surplus(
            geometry,
            [("labels", self.labels.len()), ("reflectivities", self.reflectivity.len())],
        ) {
            return Err(Failure::wrong_call(format!("{}: {cause}", path.display())));
        }
        let has_intensity = self.intensity || !self.reflectivity.is_empty();
        let settings = ScanSettings {
            filter: &InstanceFilter::new(InstanceFilter::ALL_LAYERS, group, instances),
            datum: match (self.above_bare_ground, self.above_ground) {
                (true, _) => Datum::BareGround,
                (_, true) => Datum::TopSurface,
                _ => Datum::Origin,
            },
            reflectivities: has_intensity.then_some(&self.reflectivity),
            labels: &self.labels,
            in_sensor_frame: self.sensor_frame || self.dataset.is_some(),
            keeps_misses: self.keep_misses,
            device,
        };
        let mut job = ScanJob::new(geometry, frame, &sensor, settings);
        let trajectory = self.trajectory(&job, table.as_ref())?;
        job.bake(&mut trajectory.poses()).map_err(|error| Failure::about(path, error))?;
        let times = scan_times(&sensor, &trajectory)?;
        if self.dataset.is_none() && has_extension(output, "png") {
            return write_plot(output, &job.plot(&trajectory, self.shot(times[0]))?);
        }

        let mut options = PointOptions::default();
        (options.is_float32, options.has_intensity, options.has_label) =
            (self.float32, has_intensity, !self.labels.is_empty());
        let count = self.write(&job, &trajectory, &times, crs.as_ref(), options)?;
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

    fn shot(&self, time: f64) -> Shot {
        Shot { time, environment: self.environment, ..Shot::default() }
    }

    /// Returns the number of points.
    fn write(
        &self,
        job: &ScanJob<'_>,
        trajectory: &Trajectory,
        times: &[f64],
        crs: Option<&Crs>,
        options: PointOptions,
    ) -> Result<u64, Failure> {
        Ok(with_progress("scanning", |progress| {
            let shots = times.iter().enumerate().map(|(done, &time)| {
                progress(done as f64 / times.len() as f64);
                self.shot(time)
            });
            if let Some(format) = self.dataset {
                return write_dataset(
                    &self.output,
                    format,
                    shots.map(|shot| job.placed_scan(trajectory, shot)),
                    options,
                );
            }
            let scans = shots.map(|shot| {
                let mut points = Vec::new();
                job.scan(trajectory, shot, &mut points).map(|()| points)
            });
            write_points_with(&self.output, scans, &job.output_frame(), crs, options)
        })?)
    }

    /// Where the poses stand, in the input's own coordinates.
    fn positions(&self, table: Option<&HeldTable>) -> Vec<Vec3> {
        let mut positions = Vec::from_iter(self.pose.map(|pose| pose.translation()));
        if let Some(HeldTable { bytes, name }) = table {
            // Any fault is reported when the table is read again, for the trajectory.
            _ = read_pose_table(&mut &bytes[..], name, self.camera_axes, &mut |_, pose| {
                positions.push(pose.translation());
                Ok(())
            });
        }
        positions
    }

    /// The poses of `--pose` or `--poses`, placed. Rows without a time are one second apart.
    fn trajectory(
        &self,
        job: &ScanJob<'_>,
        table: Option<&HeldTable>,
    ) -> Result<Trajectory, Failure> {
        let place = |pose: Pose| {
            let Vec3 { x, y, .. } = pose.translation();
            let placed = job.place(pose, self.shot(0.0)).map_err(|error| error.to_string())?;
            placed.ok_or_else(|| format!("there is no ground under {x},{y}"))
        };
        let Some(table) = table else {
            return place(self.pose.unwrap_or(Pose::IDENTITY))
                .map(Into::into)
                .map_err(|cause| Failure::in_file(&self.input[0], cause));
        };
        let (mut trajectory, mut rows, mut times) = (None::<Trajectory>, 0, Vec::new());
        if let Some(path) = &self.times {
            read_table(path, [&self.output], |reader, name| {
                read_time_table(reader, name, &mut times)
            })?;
        }
        table.read(|reader, name| {
            read_pose_table(reader, name, self.camera_axes, &mut |time, pose| {
                let time = match (&self.times, time) {
                    (None, time) => time.unwrap_or(rows as f64),
                    (Some(_), None) => *times
                        .get(rows)
                        .ok_or("--times has no time for this pose; give one for each")?,
                    (Some(_), Some(_)) => {
                        return Err("the poses have times of their own; drop --times".into());
                    }
                };
                let pose = place(pose)?;
                rows += 1;
                let added = match &mut trajectory {
                    Some(trajectory) => trajectory.push(time, pose),
                    None => Trajectory::new(time, pose).map(|first| trajectory = Some(first)),
                };
                added.map_err(|error| error.to_string())
            })
        })?;
        if let Some(path) = self.times.as_ref().filter(|_| times.len() > rows) {
            return Err(Failure::in_file(
                path,
                format!("there are {} times for {rows} poses; give one for each", times.len()),
            ));
        }
        trajectory.ok_or_else(|| Failure::in_file(&table.name, "the table has no rows"))
    }
}
