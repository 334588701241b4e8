//! Scans in batches: of many sensors, or of one that moves. Also their files.

use crate::failure::{Failure, Outcome};
use crate::handle::{Filter, FrameParts, Handle, frame_of};
use crate::maps::parsed;
use crate::records::own;
use crate::rows::{Argument, row_of_pose};
use crate::sensors::SensorParts;
use crate::table::{Plan, Table, record, table_of, tabulate};
use crate::threads::run;
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use ridgecast::{Device, Pose};
use ridgecast_io::internals::read_pose_table;
use ridgecast_io::{Crs, DatasetFormat, PointOptions, ScanPoint};
use ridgecast_sight::internals::scan::{
    Datum, ScanJob, ScanSettings, Shot, noise_streams, surplus,
};
use ridgecast_sight::{Sensor, Trajectory, scan_times};
use std::path::PathBuf;

/// The batch's shape, and for each of its elements a pose, a time, the group of instances to look through,
/// and the environment. The last two are −1 for none.
#[derive(FromPyObject)]
pub struct Stations<'py>(Vec<usize>, Argument<'py>, Argument<'py>, Argument<'py>, Argument<'py>);

#[derive(FromPyObject)]
pub struct Scanning {
    is_moving: bool,
    above_ground: bool,
    is_bare: bool,
    sensor_frame: bool,
    reflectivities: Option<Vec<f32>>,
    labels: Option<Vec<u16>>,
    device: String,
}

/// All the arguments of a batch of scans but its geometry.
#[derive(FromPyObject)]
pub struct Request<'py>(SensorParts, Stations<'py>, Filter, Scanning);

/// A batch that is ready to be scanned.
struct Batch<'a> {
    job: ScanJob<'a>,
    sensor: &'a Sensor,
    shape: Vec<usize>,
    stations: Vec<(Pose, Shot)>,
    /// The path that all the stations share, if the poses are one sensor's.
    path: Option<Trajectory>,
}

/// The batch's stations, with their poses placed.
fn stations_of(
    py: Python<'_>,
    job: &ScanJob<'_>,
    Stations(shape, poses, times, groups, environments): &Stations<'_>,
) -> Outcome<Vec<(Pose, Shot)>> {
    let (poses, times) = (poses.rows(shape)?, times.rows::<1>(shape)?);
    let numbers = [groups.rows::<1>(shape)?, environments.rows(shape)?];
    run(py, |interrupt| {
        let streams = noise_streams((0..shape.iter().product()).map(|index| times.get(index)[0]));
        let station = |(index, noise_stream): (usize, u64)| {
            interrupt.check();
            let ([time], pose) = (times.finite(index)?, poses.pose(index)?);
            let [group, environment] =
                numbers.each_ref().map(|rows| u32::try_from(rows.get(index)[0] as i64).ok());
            let shot = Shot { time, group, environment, noise_stream };
            let pose = job.place(pose, shot)?;
            Ok((pose.ok_or_else(|| poses.error_at(index, "there is no ground under it"))?, shot))
        };
        streams.into_iter().enumerate().map(station).collect()
    })
}

fn with_batch<T>(
    py: Python<'_>,
    handle: &Handle,
    Request(sensor, stations, filter, scanning): &Request<'_>,
    keeps_misses: bool,
    work: impl FnOnce(Batch<'_>) -> Outcome<T>,
) -> Outcome<T> {
    let (body, sensor) = (handle.body.snapshot(py), &sensor.sensor()?);
    let device = handle.device_cache.device(py, &scanning.device)?;
    let (is_on_gpu, labels, reflectivities) = (
        device != Device::CPU,
        scanning.labels.as_deref().unwrap_or_default(),
        scanning.reflectivities.as_deref(),
    );
    let lengths =
        [("labels", labels.len()), ("reflectivities", reflectivities.map_or(0, <[_]>::len))];
    surplus(body.geometry_ref(), lengths).map_or(Ok(()), |cause| Err(Failure::value(cause)))?;
    let datum = match (scanning.is_bare, scanning.above_ground) {
        (true, _) => Datum::BareGround,
        (_, true) => Datum::TopSurface,
        _ => Datum::Origin,
    };
    let settings = ScanSettings {
        filter,
        datum,
        reflectivities,
        labels,
        in_sensor_frame: scanning.sensor_frame,
        keeps_misses,
        device,
    };
    let mut job = ScanJob::new(body.geometry_ref(), handle.frame, sensor, settings);
    let (mut shape, mut stations) = (stations.0.clone(), stations_of(py, &job, stations)?);
    if is_on_gpu {
        run(py, |_| {
            job.bake(&mut stations.iter().map(|&(pose, _)| pose))?;
            Ok(job.upload()?)
        })?;
    }
    let mut path = None;
    if let (&[(start, first), ref rest @ ..], true) = (&stations[..], scanning.is_moving) {
        let mut trajectory = Trajectory::new(first.time, start)?;
        for (index, (pose, shot)) in (1..).zip(rest) {
            trajectory
                .push(shot.time, *pose)
                .map_err(|error| Failure::value(format!("times[{index}]: {error}")))?;
        }
        let times = scan_times(sensor, &trajectory)?;
        stations = times.into_iter().map(|time| (start, Shot { time, ..first })).collect();
        (shape, path) = (vec![stations.len()], Some(trajectory));
    }
    work(Batch { job, sensor, shape, stations, path })
}

record!(BeamRow {
    range: f64,
    position: [f64; 3],
    time: f64,
    instance: i32,
    intensity: f32,
    label: i32
});

#[pyfunction]
pub fn scan<'py>(py: Python<'py>, handle: &Handle, request: Request<'py>) -> Outcome<Table<'py>> {
    let Scanning { reflectivities, labels, .. } = &request.3;
    let skipped = [
        reflectivities.as_ref().map_or("intensity", |_| ""),
        labels.as_ref().map_or("label", |_| ""),
    ];
    with_batch(py, handle, &request, true, |Batch { job, sensor, mut shape, stations, path }| {
        let [columns, rings] = sensor.size();
        let (beams, frame) = (columns * rings, job.output_frame());
        shape.extend([rings, columns]);
        let plan = Plan { skipped: &skipped, ..Plan::of(beams * 2048usize.div_ceil(beams)) };
        tabulate(py, &shape, plan, |range, points, rows| {
            for &(pose, shot) in &stations[range.start / beams..range.end / beams] {
                job.scan(path.as_ref().unwrap_or(&pose.into()), shot, points)?;
                rows.extend(points.iter().map(|point| BeamRow {
                    range: point.range,
                    position: own(&frame, point.position),
                    time: point.time,
                    instance: point.instance.map_or(-1, |index| index as i32),
                    intensity: point.intensity,
                    label: if point.range.is_nan() { -1 } else { point.label.into() },
                }));
            }
            Ok(())
        })
    })
}

/// Whether positions are 32-bit floats, whether there are intensities, and whether there are labels.
fn point_options(flags: [bool; 3]) -> PointOptions {
    let mut options = PointOptions::default();
    [options.is_float32, options.has_intensity, options.has_label] = flags;
    options
}

/// Scans along a trajectory straight into a folder, and returns the number of scans.
#[pyfunction]
pub fn write_dataset(
    py: Python<'_>,
    folder: PathBuf,
    format: &str,
    handle: &Handle,
    request: Request<'_>,
    float32: bool,
) -> Outcome<usize> {
    let format: DatasetFormat = format.parse().map_err(Failure::value)?;
    let options =
        point_options([float32, request.3.reflectivities.is_some(), request.3.labels.is_some()]);
    with_batch(py, handle, &request, false, |Batch { job, stations, path, .. }| {
        let path = path.ok_or_else(|| Failure::value("there are no poses"))?;
        run(py, |interrupt| {
            let scans = stations.iter().map(|&(_, shot)| {
                interrupt.check();
                job.placed_scan(&path, shot)
            });
            ridgecast_io::write_dataset(folder, format, scans, options)?;
            Ok(stations.len())
        })
    })
}

/// Writes the hits among `beams`, whose shape is (scans, rings × columns, 8). The last axis holds
/// the position, the range, the time, the instance, the intensity and the label.
#[pyfunction]
pub fn write_points(
    py: Python<'_>,
    path: PathBuf,
    beams: PyReadonlyArray3<'_, f64>,
    columns: usize,
    options: [bool; 3],
    frame: FrameParts,
    crs: Option<&str>,
) -> Outcome<u64> {
    let (beams, frame, crs) = (beams.as_array(), frame_of(frame), parsed::<Crs>("crs", crs)?);
    run(py, |interrupt| {
        let scans = beams.outer_iter().map(|scan| {
            interrupt.check();
            let hits = scan.outer_iter().enumerate().filter(|(_, beam)| !beam[3].is_nan());
            let points = hits.map(|(number, beam)| {
                let mut point = ScanPoint::MISS;
                (point.position, point.range) =
                    (frame.to_metres([beam[0], beam[1], beam[2]]), beam[3]);
                (point.time, point.instance) =
                    (beam[4], (beam[5] >= 0.0).then_some(beam[5] as u32));
                (point.intensity, point.label) = (beam[6] as f32, beam[7] as u16);
                (point.ring, point.column) = ((number / columns) as u16, (number % columns) as u32);
                point
            });
            Ok::<_, std::convert::Infallible>(points.collect())
        });
        Ok(ridgecast_io::write_points_with(
            path,
            scans,
            &frame,
            crs.as_ref(),
            point_options(options),
        )?)
    })
}

record!(TimedPoseRow { time: f64, pose: [f64; 12] });

/// The times, which are NaN if the file has none, and the poses. Then the reader's warnings.
#[pyfunction]
pub fn read_poses(
    py: Python<'_>,
    path: PathBuf,
    camera_axes: bool,
) -> Outcome<(Table<'_>, Vec<String>)> {
    let mut rows = Vec::new();
    let warnings = run(py, |_| {
        let mut file = ridgecast_io::internals::open_table(&path)?;
        Ok(read_pose_table(&mut file, &path, camera_axes, &mut |time, pose| {
            rows.push(TimedPoseRow { time: time.unwrap_or(f64::NAN), pose: row_of_pose(&pose) });
            Ok(())
        })?)
    })?;
    Ok((table_of(py, &rows)?, warnings))
}
