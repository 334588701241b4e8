//! One scan: takes what it can from the rasteriser, and casts rays for all other beams.

use super::beams::Beams;
use super::raster::RangeImage;
use super::ray_casting::RayCaster;
use super::sensor::Sensor;
use super::surroundings::Surroundings;
use super::trajectory::Trajectory;
use crate::error::{Error, check};
use crate::parallel::{task_length, try_for_each_chunk};
use ridgecast::internals::support::SimdPath;
use ridgecast::{Device, QueryOptions};
use ridgecast_io::ScanPoint;

/// Few enough that a batch's rays and hits stay in the cache.
const BEAMS_PER_BATCH: usize = 256;
/// Enough to outweigh the trip to a GPU and back.
const BEAMS_PER_GPU_BATCH: usize = 1 << 15;

/// What a scan sees, and how it reports it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ScanOptions<'a> {
    /// Chooses what the beams can hit, as when leaving out the sensor's own body.
    pub query: Option<QueryOptions<'a>>,
    /// Gives positions in the frame that the sensor had as each beam fired.
    pub in_sensor_frame: bool,
    /// Gives a point of NaN for each miss, so that every scan has the sensor's size.
    pub keeps_misses: bool,
    /// Where the beams are traced. For a GPU, [bake](ridgecast::Terrain::bake) an endless terrain first.
    pub device: Device,
}

/// The times at which scans start along a trajectory. A sensor with a rate scans at that rate from
/// the first time to the last. One without scans once at each pose.
///
/// # Errors
/// If that makes more than 2^24 scans.
pub fn scan_times(sensor: &Sensor, trajectory: &Trajectory) -> Result<Vec<f64>, Error> {
    let (Some(hertz), [first, last]) = (sensor.rate, trajectory.span()) else {
        return Ok(trajectory.times().collect());
    };
    let count = ((last - first) * hertz + 1e-6).floor() + 1.0;
    check("the number of scans", count, 1.0..=f64::from(1 << 24))?;
    Ok((0..count as u32).map(|number| first + f64::from(number) / hertz).collect())
}

/// Replaces `points` with one scan that starts at `time`, ring after ring. The result does not
/// depend on the number of threads.
///
/// ```
/// use ridgecast::{Pose, Recipe, Terrain};
/// use ridgecast_sight::{ScanOptions, Sensor, scan};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let lidar = Sensor::lidar(&[-15.0, -5.0, 5.0], 0.5)?.with_noise(0.02, 1)?;
/// let pose = Pose::at([0.0, 0.0, f64::from(terrain.sample([0, 0])?) + 1.5])?;
/// let mut points = Vec::new();
/// scan(&terrain, &lidar, &pose.into(), 0.0, &ScanOptions::default(), &mut points)?;
/// assert!(points.iter().any(|point| point.ring == 0 && point.range < 20.0));
/// # Ok::<(), ridgecast_sight::Error>(())
/// ```
///
/// # Errors
/// If a beam starts outside the [limits](ridgecast::limits), or the device fails.
pub fn scan<'a>(
    surroundings: impl Into<Surroundings<'a>>,
    sensor: &Sensor,
    trajectory: &Trajectory,
    time: f64,
    options: &ScanOptions<'_>,
    points: &mut Vec<ScanPoint>,
) -> Result<(), Error> {
    fill(surroundings.into(), &Beams::new(sensor, trajectory, time), options, points)
}

fn fill(
    surroundings: Surroundings<'_>,
    beams: &Beams<'_>,
    options: &ScanOptions<'_>,
    points: &mut Vec<ScanPoint>,
) -> Result<(), Error> {
    let (ScanOptions { device, query, .. }, [columns, rings]) = (options, beams.sensor.size);
    let (path, is_on_cpu) = (SimdPath::current()?, *device == Device::CPU);
    let image = match is_on_cpu && query.is_none() {
        true => RangeImage::draw(beams, surroundings, path),
        false => None,
    };
    points.resize(columns * rings, ScanPoint::MISS);
    device.load(surroundings.geometry)?;

    let per_batch = if is_on_cpu { BEAMS_PER_BATCH } else { BEAMS_PER_GPU_BATCH };
    let per_task = per_batch * task_length(points.len().div_ceil(per_batch));
    try_for_each_chunk(points, per_task, &|mut first, points| {
        let mut caster = RayCaster::new(surroundings.geometry, query.unwrap_or_default(), device);
        let mut undecided = Vec::with_capacity(per_batch.min(points.len()));
        for batch in points.chunks_mut(per_batch) {
            let end = first + batch.len();
            undecided.clear();
            for ring in first / columns..end.div_ceil(columns) {
                let [from, to] = [first.max(ring * columns), end.min((ring + 1) * columns)];
                let (own, column) = (&mut batch[from - first..to - first], from - ring * columns);
                match &image {
                    Some(image) => image.write_points([column, ring], own, &mut undecided),
                    None => undecided.extend((column..column + own.len()).map(|at| [at, ring])),
                }
            }
            caster.cast(beams, &undecided, first, batch)?;
            beams.apply_noise_and_frame(batch, options.in_sensor_frame);
            first = end;
        }
        Ok(())
    })?;
    if !options.keeps_misses {
        points.retain(|point| !point.range.is_nan());
    }
    Ok(())
}
