//! Many sensors, or many scans of one that moves.

use crate::failure::{Failure, Outcome};
use crate::jobs::run;
use crate::maps::parsed;
use crate::records::own;
use crate::rows::Argument;
use crate::solid::{Body, Filter, FrameParts, Solid, frame_of};
use crate::table::{Plan, Table, record, tabulate};
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use ridgecast::{Device, Pose, QueryOptions, SceneGeometry, Vec3};
use ridgecast_io::{Crs, Frame, ScanPoint};
use ridgecast_sight::internals::{above_ground, bake_for_scans};
use ridgecast_sight::{ScanOptions, Sensor, Surroundings, Trajectory, scan_times};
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
        let sensor = sensor?
            .with_range([self.min_range, self.max_range])?
            .with_noise(self.noise, self.seed)?;
        Ok(self.rate.into_iter().try_fold(sensor, Sensor::with_rate)?)
    }
}

#[pyfunction]
pub fn sensor_size(sensor: SensorParts) -> Outcome<[usize; 2]> {
    Ok(sensor.sensor()?.size())
}

/// The batch's shape, and for each of its elements a pose, a time and a group to look through, or -1.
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

fn blind_to<'a>(group: Option<u32>, query: &QueryOptions<'a>) -> QueryOptions<'a> {
    group.map_or(*query, |group| query.excluding_group(group))
}

fn stations_of(
    solid: &Solid,
    body: &Body,
    py: Python<'_>,
    Stations(shape, poses, times, groups): &Stations<'_>,
    filter: &Filter,
    is_above_ground: bool,
) -> Outcome<Vec<Station>> {
    let (poses, times, groups) = (poses.rows(shape)?, times.rows(shape)?, groups.rows(shape)?);
    run(py, |job| {
        let bounds = is_above_ground.then(|| body.geometry().bounds());
        let station = |index: usize| {
            job.check();
            let ([time], [group], given) =
                (times.finite(index)?, groups.get(index), poses.pose(index)?);
            let (mut pose, group) =
                (solid.to_metres(given)?, (group >= 0.0).then_some(group as u32));
            if let Some(top) = bounds.map(|bounds| bounds.map_or(0.0, |bounds| bounds.max().z)) {
                let place = Vec3 { z: given.translation().z, ..pose.translation() };
                let lifted = filter.with(|query| {
                    above_ground(body.geometry(), top, place, &blind_to(group, query))
                });
                let lifted =
                    lifted.ok_or_else(|| poses.blame(index, "there is no ground under it"))?;
                pose = pose.with_translation(lifted)?;
            }
            Ok(Station { pose, time, group })
        };
        (0..shape.iter().product()).map(station).collect()
    })
}

record!(BeamRow { range: f64, position: [f64; 3], time: f64, instance: i32 });

#[pyfunction]
pub fn scan<'py>(
    py: Python<'py>,
    solid: &Solid,
    sensor: SensorParts,
    stations: Stations<'py>,
    filter: Filter,
    scanning: Scanning,
) -> Outcome<Table<'py>> {
    let (body, sensor) = (solid.body.snapshot(py), sensor.sensor()?);
    let device = solid.residence.device(py, &scanning.device)?;
    let (mut shape, mut stations) = (
        stations.0.clone(),
        stations_of(solid, &body, py, &stations, &filter, scanning.above_ground)?,
    );
    let baked = match body.terrain() {
        Ok(terrain) if device != Device::CPU => {
            let positions = stations.iter().map(|station| station.pose.translation());
            Some(run(py, |_| Ok(bake_for_scans(terrain, &sensor, positions)?))?)
        }
        _ => None,
    };
    let (geometry, surroundings): (&dyn ridgecast::Geometry, Surroundings<'_>) =
        match (&baked, &*body) {
            (Some(field), _) => (field, field.into()),
            (_, Body::Single(SceneGeometry::HeightField(field))) => (&**field, (&**field).into()),
            (_, Body::Single(SceneGeometry::Terrain(terrain))) => (&**terrain, (&**terrain).into()),
            (_, other) => (other.geometry(), other.geometry().into()),
        };
    if device != Device::CPU {
        run(py, |_| Ok(device.load(geometry)?))?;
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
    let (beams, frame) =
        (columns * rings, if scanning.sensor_frame { Frame::METRES } else { solid.frame });
    shape.extend([rings, columns]);
    tabulate(py, &shape, Plan::of(beams * 2048usize.div_ceil(beams)), |range, points, rows| {
        for station in &stations[range.start / beams..range.end / beams] {
            let standing = Trajectory::from(station.pose);
            filter.with(|query| {
                let mut options = ScanOptions::default();
                (options.in_sensor_frame, options.keeps_misses) = (scanning.sensor_frame, true);
                let is_filtered = station.group.is_some() || !filter.sees_everything();
                (options.query, options.device) =
                    (is_filtered.then(|| blind_to(station.group, query)), device.clone());
                let trajectory = path.as_ref().unwrap_or(&standing);
                ridgecast_sight::scan(
                    surroundings,
                    &sensor,
                    trajectory,
                    station.time,
                    &options,
                    points,
                )
            })?;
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

/// `beams` has the shape (scans, rings × columns, 6): the position, the range, the time and the instance.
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
    run(py, |job| {
        let scans = beams.outer_iter().map(|scan| {
            job.check();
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
