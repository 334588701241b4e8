//! Sets up scans: builds the sensor, places its poses, filters instances and bakes for a GPU.

use super::filter::InstanceFilter;
use super::input::GeometryRef;
use crate::error::Error;
use crate::ground::baking::bake_around;
use crate::pictures::plot::{Plot, plot_scan};
use crate::sensors::{ScanOptions, Sensor, Surroundings, Trajectory, scan};
use ridgecast::{Device, HeightField, Hit, Pose, QueryOptions, Ray, SceneGeometry, Vec3};
use ridgecast_io::{Frame, PlacedScan, ScanPoint};
use std::collections::HashMap;

/// The settings that every kind of sensor has.
#[derive(Clone, Copy, Debug)]
pub struct SensorSettings {
    /// The least and the greatest range, in metres.
    pub range: [f64; 2],
    /// The standard deviation of the range noise, in metres.
    pub noise: f64,
    /// The seed of that noise.
    pub seed: u64,
    /// Scans per second along a trajectory. Without it there is one instant scan at each pose.
    pub rate: Option<f64>,
    /// The share of readings that are lost.
    pub dropout: f64,
    /// Whether a camera reads depth along its axis.
    pub is_planar: bool,
}

impl SensorSettings {
    /// The sensor with these settings.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn apply(self, sensor: Sensor) -> Result<Sensor, Error> {
        let sensor = if self.is_planar { sensor.with_planar_depth()? } else { sensor };
        let sensor = sensor
            .with_range(self.range)?
            .with_noise(self.noise, self.seed)?
            .with_dropout(self.dropout)?;
        self.rate.into_iter().try_fold(sensor, Sensor::with_rate)
    }
}

/// `count` elevations spread evenly from the first to the last. A single one lies halfway.
pub fn even_elevations([first, last]: [f64; 2], count: u32) -> Vec<f64> {
    let fraction =
        |ring: u32| if count == 1 { 0.5 } else { f64::from(ring) / f64::from(count - 1) };
    (0..count).map(|ring| first * (1.0 - fraction(ring)) + last * fraction(ring)).collect()
}

/// For each scan of a batch, how many before it have the same time. As its noise stream, that gives it
/// noise of its own.
pub fn noise_streams(times: impl Iterator<Item = f64>) -> Vec<u64> {
    let mut counts = HashMap::new();
    times
        .map(|time| {
            *counts.entry((time + 0.0).to_bits()).and_modify(|count| *count += 1).or_insert(0)
        })
        .collect()
}

/// Names the first of these lists, each given by its name and length, that is longer than the geometry has
/// instances.
pub fn surplus(geometry: GeometryRef<'_>, lists: [(&str, usize); 2]) -> Option<String> {
    let count = match geometry {
        GeometryRef::Scene(scene) => {
            scene.instances().map(|(id, _)| id.index() + 1).max().unwrap_or(0)
        }
        _ => 1,
    };
    let (name, length) = lists.into_iter().find(|&(_, length)| length > count)?;
    Some(format!(
        "there are {length} {name} for {count} instances; give one for each, from the first on"
    ))
}

/// What a pose's z counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    /// It is a coordinate like the others.
    Origin,
    /// The highest surface there, be it a roof or a tree's crown.
    TopSurface,
    /// The highest terrain, height field or course there. If there is none, the lowest surface.
    BareGround,
}

/// What tells one of a job's scans from the others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shot {
    /// When it starts.
    pub time: f64,
    /// The group of instances that it looks through, in place of the one that the filter excludes.
    pub group: Option<u32>,
    /// The environment that it is in.
    pub environment: Option<u32>,
    /// As in [`ScanOptions`].
    pub noise_stream: u64,
}

/// What all the scans of a job share, besides the geometry and the sensor.
pub struct ScanSettings<'a> {
    /// The instances that are seen.
    pub filter: &'a InstanceFilter,
    /// What a pose's z counts from.
    pub datum: Datum,
    /// As in [`ScanOptions`].
    pub reflectivities: Option<&'a [f32]>,
    /// As in [`ScanOptions`].
    pub labels: &'a [u16],
    /// As in [`ScanOptions`].
    pub in_sensor_frame: bool,
    /// As in [`ScanOptions`].
    pub keeps_misses: bool,
    /// As in [`ScanOptions`].
    pub device: Device,
}

/// Any number of scans of one geometry with one sensor.
///
/// First [`place`](Self::place) every pose, then [`bake`](Self::bake), and then
/// [`scan`](Self::scan) from any threads.
pub struct ScanJob<'a> {
    geometry: GeometryRef<'a>,
    frame: Frame,
    sensor: &'a Sensor,
    settings: ScanSettings<'a>,
    /// The height of the geometry's highest point, if poses count from the ground.
    top: Option<f64>,
    /// The part of an endless terrain that stands in for it on a GPU.
    baked: Option<HeightField>,
}

impl<'a> ScanJob<'a> {
    /// `frame` converts the user's coordinates to the geometry's metres.
    pub fn new(
        geometry: GeometryRef<'a>,
        frame: Frame,
        sensor: &'a Sensor,
        settings: ScanSettings<'a>,
    ) -> Self {
        let top = || geometry.as_geometry().bounds().map_or(0.0, |bounds| bounds.max().z);
        let top = (settings.datum != Datum::Origin).then(top);
        Self { geometry, frame, sensor, settings, top, baked: None }
    }

    /// Converts a user's pose to metres, and lifts it above the ground if the settings say so.
    /// `None` if there is then no ground under it.
    ///
    /// # Errors
    /// If the position is outside the [limits](ridgecast::limits).
    pub fn place(&self, pose: Pose, shot: Shot) -> Result<Option<Pose>, ridgecast::Error> {
        let mut position = self.frame.to_metres(pose.translation());
        if let Some(top) = self.top {
            let ground = Ray::new(Vec3 { z: top + 1.0, ..position }, -Vec3::Z)
                .ok()
                .and_then(|down| self.with_query(shot, |query| self.ground_along(&down, &query)));
            let Some(ground) = ground else { return Ok(None) };
            // The height above the ground is in metres, whatever the map's unit of height.
            position.z = pose.translation().z + ground.point.z;
        }
        pose.with_translation(position).map(Some)
    }

    fn ground_along(&self, down: &Ray, query: &QueryOptions<'_>) -> Option<Hit> {
        if self.settings.datum == Datum::TopSurface {
            return self.geometry.as_geometry().cast_ray_with(down, query);
        }
        let mut crossings = Vec::new();
        self.geometry.as_geometry().cast_ray_all_with(down, query, &mut crossings);
        let is_ground = |hit: &Hit| {
            let (GeometryRef::Scene(scene), Some(id)) = (self.geometry, hit.part.instance()) else {
                return false;
            };
            match scene.instance(id).and_then(|instance| scene.geometry(instance.geometry)) {
                Ok(SceneGeometry::Mesh(mesh)) => mesh.course().is_some(),
                other => {
                    matches!(other, Ok(SceneGeometry::HeightField(_) | SceneGeometry::Terrain(_)))
                }
            }
        };
        // The bottom of a closed floor faces down. A sheet may face either way.
        let hits = || crossings.iter().map(|crossing| crossing.hit);
        hits()
            .find(|hit| hit.part.cell().is_some() || is_ground(hit))
            .or_else(|| hits().rfind(|hit| hit.normal.z > 0.0))
            .or_else(|| hits().next_back())
    }

    /// For endless terrain on a GPU, bakes all that the sensor can see from these placed poses and
    /// from between them. Otherwise it does nothing.
    ///
    /// # Errors
    /// If that is too much ground.
    pub fn bake(&mut self, poses: &mut dyn Iterator<Item = Pose>) -> Result<(), Error> {
        if let GeometryRef::Terrain(terrain) = self.geometry
            && self.settings.device != Device::CPU
        {
            let positions = poses.map(|pose| pose.translation());
            self.baked = Some(bake_around(terrain, positions, self.sensor.reach())?);
        }
        Ok(())
    }

    /// Uploads the geometry to the device now. Call it before several threads scan at once.
    ///
    /// # Errors
    /// As [`Device::load`].
    pub fn upload(&self) -> Result<(), ridgecast::Error> {
        self.settings.device.load(self.scanned().as_geometry())
    }

    /// Replaces `points` with one scan on a trajectory of placed poses.
    ///
    /// # Errors
    /// As [`scan`].
    pub fn scan(
        &self,
        trajectory: &Trajectory,
        shot: Shot,
        points: &mut Vec<ScanPoint>,
    ) -> Result<(), Error> {
        self.with_options(shot, |options| {
            scan(self.surroundings(), self.sensor, trajectory, shot.time, options, points)
        })
    }

    /// That scan for a dataset, with the sensor's pose at its start.
    ///
    /// # Errors
    /// As [`scan`].
    pub fn placed_scan(&self, trajectory: &Trajectory, shot: Shot) -> Result<PlacedScan, Error> {
        let mut points = Vec::new();
        self.scan(trajectory, shot, &mut points)?;
        Ok(PlacedScan::new(shot.time, trajectory.sensor_pose_at(self.sensor, shot.time), points))
    }

    /// A picture of that scan.
    ///
    /// # Errors
    /// As [`plot_scan`].
    pub fn plot(&self, trajectory: &Trajectory, shot: Shot) -> Result<Plot, Error> {
        self.with_options(shot, |options| {
            plot_scan(self.surroundings(), self.sensor, trajectory, shot.time, options)
        })
    }

    /// The frame that converts the points' positions from metres to what the user sees.
    pub fn output_frame(&self) -> Frame {
        if self.settings.in_sensor_frame { Frame::METRES } else { self.frame }
    }

    fn scanned(&self) -> GeometryRef<'_> {
        self.baked.as_ref().map_or(self.geometry, GeometryRef::Field)
    }

    fn surroundings(&self) -> Surroundings<'_> {
        self.scanned().into()
    }

    fn with_query<T>(&self, shot: Shot, work: impl FnOnce(QueryOptions<'_>) -> T) -> T {
        self.settings.filter.with(|query| {
            let query = shot.group.map_or(*query, |group| query.excluding_group(group));
            work(shot.environment.map_or(query, |environment| query.in_environment(environment)))
        })
    }

    fn with_options<T>(&self, shot: Shot, work: impl FnOnce(&ScanOptions<'_>) -> T) -> T {
        let ScanSettings {
            filter,
            in_sensor_frame,
            keeps_misses,
            ref device,
            reflectivities,
            labels,
            ..
        } = self.settings;
        // Only a scan without a query can be rasterised.
        let is_filtered = shot.group.or(shot.environment).is_some() || !filter.sees_everything();
        let noise_stream = shot.noise_stream;
        self.with_query(shot, |query| {
            let (query, device) = (is_filtered.then_some(query), device.clone());
            work(&ScanOptions {
                query,
                in_sensor_frame,
                keeps_misses,
                device,
                noise_stream,
                reflectivities,
                labels,
            })
        })
    }
}

impl<'a> From<GeometryRef<'a>> for Surroundings<'a> {
    fn from(geometry: GeometryRef<'a>) -> Self {
        match geometry {
            GeometryRef::Field(field) => field.into(),
            GeometryRef::Terrain(terrain) => terrain.into(),
            other => other.as_geometry().into(),
        }
    }
}
