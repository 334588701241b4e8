//! Sets up scans: builds the sensor, places its poses, filters instances and bakes for a GPU.

use super::filter::InstanceFilter;
use super::input::GeometryRef;
use crate::error::Error;
use crate::ground::baking::bake_around;
use crate::pictures::plot::{Plot, plot_scan};
use crate::sensors::{ScanOptions, Sensor, Surroundings, Trajectory, scan};
use ridgecast::{Device, HeightField, Pose, QueryOptions, Ray, Vec3};
use ridgecast_io::{Frame, ScanPoint};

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
}

impl SensorSettings {
    /// The sensor with these settings.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn apply(self, sensor: Sensor) -> Result<Sensor, Error> {
        let sensor = sensor.with_range(self.range)?.with_noise(self.noise, self.seed)?;
        self.rate.into_iter().try_fold(sensor, Sensor::with_rate)
    }
}

/// `count` elevations spread evenly from the first to the last. A single one lies halfway.
pub fn even_elevations([first, last]: [f64; 2], count: u32) -> Vec<f64> {
    let fraction =
        |ring: u32| if count == 1 { 0.5 } else { f64::from(ring) / f64::from(count - 1) };
    (0..count).map(|ring| first * (1.0 - fraction(ring)) + last * fraction(ring)).collect()
}

/// What all the scans of a job share, besides the geometry and the sensor.
pub struct ScanSettings<'a> {
    /// The instances that are seen.
    pub filter: &'a InstanceFilter,
    /// Whether a pose's z counts metres from the top surface under it.
    pub is_above_ground: bool,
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
/// [`scan`](Self::scan) from any threads. Where a method takes a `group`, that sensor looks through
/// this group of instances, in place of the one that the filter excludes.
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
        let top = settings.is_above_ground.then(top);
        Self { geometry, frame, sensor, settings, top, baked: None }
    }

    /// Converts a user's pose to metres, and lifts it above the ground if the settings say so.
    /// `None` if there is then no ground under it.
    ///
    /// # Errors
    /// If the position is outside the [limits](ridgecast::limits).
    pub fn place(&self, pose: Pose, group: Option<u32>) -> Result<Option<Pose>, ridgecast::Error> {
        let mut position = self.frame.to_metres(pose.translation());
        if let Some(top) = self.top {
            let ground =
                Ray::new(Vec3 { z: top + 1.0, ..position }, -Vec3::Z).ok().and_then(|down| {
                    self.with_query(group, |query| {
                        self.geometry.as_geometry().cast_ray_with(&down, &query)
                    })
                });
            let Some(ground) = ground else { return Ok(None) };
            // The height above the ground is in metres, whatever the map's unit of height.
            position.z = pose.translation().z + ground.point.z;
        }
        pose.with_translation(position).map(Some)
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

    /// Replaces `points` with the scan that starts at `time` on a trajectory of placed poses.
    ///
    /// # Errors
    /// As [`scan`].
    pub fn scan(
        &self,
        trajectory: &Trajectory,
        time: f64,
        group: Option<u32>,
        points: &mut Vec<ScanPoint>,
    ) -> Result<(), Error> {
        self.with_options(group, |options| {
            scan(self.surroundings(), self.sensor, trajectory, time, options, points)
        })
    }

    /// A picture of that scan.
    ///
    /// # Errors
    /// As [`plot_scan`].
    pub fn plot(&self, trajectory: &Trajectory, time: f64) -> Result<Plot, Error> {
        self.with_options(None, |options| {
            plot_scan(self.surroundings(), self.sensor, trajectory, time, options)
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
        match self.scanned() {
            GeometryRef::Field(field) => field.into(),
            GeometryRef::Terrain(terrain) => terrain.into(),
            other => other.as_geometry().into(),
        }
    }

    fn with_query<T>(&self, group: Option<u32>, work: impl FnOnce(QueryOptions<'_>) -> T) -> T {
        let filter = self.settings.filter;
        filter.with(|query| work(group.map_or(*query, |group| query.excluding_group(group))))
    }

    fn with_options<T>(&self, group: Option<u32>, work: impl FnOnce(&ScanOptions<'_>) -> T) -> T {
        let ScanSettings { filter, in_sensor_frame, keeps_misses, ref device, .. } = self.settings;
        // Only a scan without a query can be rasterised.
        let is_filtered = group.is_some() || !filter.sees_everything();
        self.with_query(group, |query| {
            let (query, device) = (is_filtered.then_some(query), device.clone());
            work(&ScanOptions { query, in_sensor_frame, keeps_misses, device })
        })
    }
}
