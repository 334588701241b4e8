//! Scans in batches: of many sensors, or of one that moves.

use crate::failure::{Failure, Outcome};
use crate::handle::{Filter, FrameParts, Handle, frame_of};
use crate::maps::parsed;
use crate::records::own;
use crate::rows::Argument;
use crate::table::{Plan, Table, record, tabulate};
use crate::threads::run;
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use ridgecast::{Device, Pose};
use ridgecast_io::{Crs, ScanPoint};
use ridgecast_sight::internals::scan::{ScanJob, ScanSettings, SensorSettings};
use ridgecast_sight::{Sensor, Trajectory, scan_times};
use std::path::PathBuf;

/// The attributes of Python's `Sensor`.
#[derive(FromPyObject)]
pub struct SensorParts {
    kind: String,
    elevations: Vec<f64>,
    grid: [usize; 2],
    step: f64,
    min_range: f64,
    max_range: f64,
    noise: f64,
    seed: u64,
    rate: Option<f64>,
}

impl SensorParts {
    fn sensor(&self) -> Outcome<Sensor> {
        let sensor = match &*self.kind {
            "lidar" => Sensor::lidar(&self.elevations, self.step),
            "probes" => Sensor::probes(self.grid, self.step),
            _ => Sensor::depth_camera(self.grid, self.step),
        };
        let Self { min_range, max_range, noise, seed, rate, .. } = *self;
        Ok(SensorSettings { range: [min_range, max_range], noise, seed, rate }.apply(sensor?)?)
    }
}

#[pyfunction]
pub fn sensor_size(sensor: SensorParts) -> Outcome<[usize; 2]> {
    Ok(sensor.sensor()?.size())
}

/// The batch's shape, and for each of its elements a pose, a time, and the group of instances to
/// look through (−1 for none).
#[derive(FromPyObject)]
pub struct Stations<'py>(Vec<usize>, Argument<'py>, Argument<'py>, Argument<'py>);

#[derive(FromPyObject)]
pub struct Scanning {
    is_moving: bool,
    above_ground: bool,
    sensor_frame: bool,
    device: String,
}

struct Station {
    pose: Pose,
    time: f64,
    group: Option<u32>,
}

/// The batch's stations, with their poses placed.
fn stations_of(
    py: Python<'_>,
    scans: &ScanJob<'_>,
    Stations(shape, poses, times, groups): &Stations<'_>,
) -> Outcome<Vec<Station>> {
    let (poses, times, groups) = (poses.rows(shape)?, times.rows(shape)?, groups.rows(shape)?);
    run(py, |interrupt| {
        let station = |index: usize| {
            interrupt.check();
            let ([time], [group], pose) =
                (times.finite(index)?, groups.get(index), poses.pose(index)?);
            let group = (group >= 0.0).then_some(group as u32);
            let pose = scans.place(pose, group)?;
            let pose = pose.ok_or_else(|| poses.error_at(index, "there is no ground under it"))?;
            Ok(Station { pose, time, group })
        };
        (0..shape.iter().product()).map(station).collect()
    })
}

record!(BeamRow { range: f64, position: [f64; 3], time: f64, instance: i32 });

#[pyfunction]
pub fn scan<'py>(
    py: Python<'py>,
    handle: &Handle,
    sensor: SensorParts,
    stations: Stations<'py>,
    filter: Filter,
    scanning: Scanning,
) -> Outcome<Table<'py>> {
    let (body, sensor) = (handle.body.snapshot(py), sensor.sensor()?);
    let device = handle.device_cache.device(py, &scanning.device)?;
    let is_on_gpu = device != Device::CPU;
    let settings = ScanSettings {
        filter: &filter,
        is_above_ground: scanning.above_ground,
        in_sensor_frame: scanning.sensor_frame,
        keeps_misses: true,
        device,
    };
    let mut scans = ScanJob::new(body.geometry_ref(), handle.frame, &sensor, settings);
    let (mut shape, mut stations) = (stations.0.clone(), stations_of(py, &scans, &stations)?);
    if is_on_gpu {
        run(py, |_| {
            scans.bake(&mut stations.iter().map(|station| station.pose))?;
            Ok(scans.upload()?)
        })?;
    }
    let mut path = None;
    if let ([first, rest @ ..], true) = (&stations[..], scanning.is_moving) {
        let mut trajectory = Trajectory::new(first.time, first.pose)?;
        for (index, station) in (1..).zip(rest) {
            let added = trajectory.push(station.time, station.pose);
            added.map_err(|error| Failure::value(format!("times[{index}]: {error}")))?;
        }
        let times = scan_times(&sensor, &trajectory)?;
        stations = times.into_iter().map(|time| Station { time, ..*first }).collect();
        (shape, path) = (vec![stations.len()], Some(trajectory));
    }

    let [columns, rings] = sensor.size();
    let (beams, frame) = (columns * rings, scans.output_frame());
    shape.extend([rings, columns]);
    tabulate(py, &shape, Plan::of(beams * 2048usize.div_ceil(beams)), |range, points, rows| {
        for station in &stations[range.start / beams..range.end / beams] {
            let standing = Trajectory::from(station.pose);
            scans.scan(path.as_ref().unwrap_or(&standing), station.time, station.group, points)?;
            rows.extend(points.iter().map(|point| BeamRow {
                range: point.range,
                position: own(&frame, point.position),
                time: point.time,
                instance: point.instance.map_or(-1, |index| index as i32),
            }));
        }
        Ok(())
    })
}

/// Writes the hits among `beams`, whose shape is (scans, rings × columns, 6). The last axis holds
/// the position, the range, the time and the instance.
#[pyfunction]
pub fn write_points(
    py: Python<'_>,
    path: PathBuf,
    beams: PyReadonlyArray3<'_, f64>,
    columns: usize,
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
                (point.ring, point.column) = ((number / columns) as u16, (number % columns) as u32);
                point
            });
            Ok::<_, std::convert::Infallible>(points.collect())
        });
        Ok(ridgecast_io::write_points(path, scans, &frame, crs.as_ref())?)
    })
}
