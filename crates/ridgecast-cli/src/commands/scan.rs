//! `ridgecast scan`.

use crate::console::{note, warn, with_progress};
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::files::{has_extension, refuse_overwrite};
use crate::input::{self, Input};
use crate::reading::InputFlags;
use crate::sensor::SensorFlags;
use crate::sight::write_plot;
use crate::tables::read_table;
use crate::tree::TreeFlags;
use crate::values;
use ridgecast::{Pose, Vec3};
use ridgecast_io::internals::read_pose_table;
use ridgecast_io::write_points;
use ridgecast_sight::internals::filter::{InstanceFilter, unmatched_exclusion};
use ridgecast_sight::internals::input::GeometryRef;
use ridgecast_sight::internals::scan::{ScanJob, ScanSettings};
use ridgecast_sight::{Trajectory, scan_times};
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
        let device = self.device.open()?;
        let (input, path) = (Input::open(&self.input, &self.reading)?, &self.input[0]);
        refuse_overwrite([output])?;
        let (frame, crs) = (input.frame(), input.crs().filter(|_| !self.sensor_frame).cloned());
        let (field, model);
        let geometry = match input {
            Input::Map(map) => {
                field = map.into_field().map_err(|error| Failure::in_file(path, error))?;
                GeometryRef::Field(&field)
            }
            Input::Mesh(mesh) => {
                model = TreeFlags::default().geometry(mesh, path)?;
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
        let settings = ScanSettings {
            filter: &InstanceFilter::new(InstanceFilter::ALL_LAYERS, group, instances),
            is_above_ground: self.above_ground,
            in_sensor_frame: self.sensor_frame,
            keeps_misses: self.keep_misses,
            device,
        };
        let mut job = ScanJob::new(geometry, frame, &sensor, settings);
        let trajectory = self.trajectory(&job)?;
        job.bake(&mut trajectory.poses()).map_err(|error| Failure::about(path, error))?;
        let times = scan_times(&sensor, &trajectory)?;
        if has_extension(output, "png") {
            return write_plot(output, &job.plot(&trajectory, times[0])?);
        }

        let count = with_progress("scanning", |progress| {
            let scans = times.iter().enumerate().map(|(done, &time)| {
                let mut points = Vec::new();
                progress(done as f64 / times.len() as f64);
                job.scan(&trajectory, time, None, &mut points).map(|()| points)
            });
            write_points(output, scans, &job.output_frame(), crs.as_ref())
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

    /// The poses of `--pose` or `--poses`, placed. Rows without a time are one second apart.
    fn trajectory(&self, job: &ScanJob<'_>) -> Result<Trajectory, Failure> {
        let place = |pose: Pose| {
            let Vec3 { x, y, .. } = pose.translation();
            let placed = job.place(pose, None).map_err(|error| error.to_string())?;
            placed.ok_or_else(|| format!("there is no ground under {x},{y}"))
        };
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
