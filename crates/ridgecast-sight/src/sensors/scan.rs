//! One scan: takes what it can from the rasteriser, and casts rays for all other beams.

use super::beams::Beams;
use super::raster::RangeImage;
use super::ray_casting::RayCaster;
use super::sensor::Sensor;
use super::surroundings::Surroundings;
use super::tiles::{RINGS_PER_BAND, in_tiles};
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
    /// Scans at one time have the same noise only if this is the same too. Give each sensor its own.
    pub noise_stream: u64,
    /// Gives points an intensity: the cosine of incidence, times the reflectivity that this lists for the
    /// instance's index. It is 1 past the list's end, and a geometry that is no scene takes the first.
    pub reflectivities: Option<&'a [f32]>,
    /// Gives points the label that this lists likewise. It is 0 past the list's end.
    pub labels: &'a [u16],
}

/// The times at which scans start along a trajectory. A sensor with a rate scans at that rate from
/// the first time on, and one without at each pose. A scan whose last beam would fire after the last pose
/// is left out, unless there is only one pose.
///
/// # Errors
/// If that leaves no scan, or makes more than 2^24.
pub fn scan_times(sensor: &Sensor, trajectory: &Trajectory) -> Result<Vec<f64>, Error> {
    let ([first, last], duration) = (trajectory.span(), sensor.duration());
    // Times since 1970 are rounded by a good part of a microsecond.
    let rounding = 2.0 * f64::EPSILON * first.abs().max(last.abs())
        + sensor.rate.map_or(0.0, |hertz| 1e-6 / hertz);
    let room = last - first - duration + rounding;
    if first == last {
        return Ok(vec![first]);
    } else if room < 0.0 {
        return Err(Error::InvalidOption(format!(
            "the trajectory lasts {} s, and one scan takes {duration} s; give a longer one, or a single pose",
            last - first
        )));
    }
    let Some(hertz) = sensor.rate else {
        return Ok(trajectory.times().filter(|time| time - first <= room).collect());
    };
    let count = (room * hertz).floor() + 1.0;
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
    let mut beams = Beams::new(sensor, trajectory, time, options.noise_stream);
    beams.wants_incidence = options.reflectivities.is_some();
    fill(surroundings.into(), &beams, options, points)
}

fn fill(
    surroundings: Surroundings<'_>,
    beams: &Beams<'_>,
    options: &ScanOptions<'_>,
    points: &mut Vec<ScanPoint>,
) -> Result<(), Error> {
    let (ScanOptions { device, query, .. }, [columns, rings]) = (options, beams.sensor.size);
    let (path, is_on_cpu) = (SimdPath::current()?, *device == Device::CPU);
    let image = match is_on_cpu && query.is_none() && !beams.wants_incidence {
        true => RangeImage::draw(beams, surroundings, path),
        false => None,
    };
    points.resize(columns * rings, ScanPoint::MISS);
    device.load(surroundings.geometry)?;

    let per_cast = if is_on_cpu { BEAMS_PER_BATCH } else { BEAMS_PER_GPU_BATCH };
    // A LiDAR's neighbours in a ring make the best packets. Other beams go in tiles, so a batch is whole bands.
    let is_tiled = !beams.sensor.spins();
    let per_batch =
        if is_tiled { per_cast.next_multiple_of(RINGS_PER_BAND * columns) } else { per_cast };
    let per_task = per_batch * task_length(points.len().div_ceil(per_batch));
    try_for_each_chunk(points, per_task, &|mut first, points| {
        let mut caster = RayCaster::new(surroundings.geometry, query.unwrap_or_default(), device);
        let mut undecided = Vec::with_capacity(per_batch.min(points.len()));
        for batch in points.chunks_mut(per_batch) {
            let end = first + batch.len();
            undecided.clear();
            let rings = first / columns..end.div_ceil(columns);
            if is_tiled {
                undecided.extend(in_tiles(columns, rings));
            } else {
                for ring in rings {
                    let [from, to] = [first.max(ring * columns), end.min((ring + 1) * columns)];
                    let (own, column) =
                        (&mut batch[from - first..to - first], from - ring * columns);
                    match &image {
                        Some(image) => image.write_points([column, ring], own, &mut undecided),
                        None => undecided.extend((column..column + own.len()).map(|at| [at, ring])),
                    }
                }
            }
            undecided
                .chunks(per_cast)
                .try_for_each(|wanted| caster.cast(beams, wanted, first, batch))?;
            beams.apply_noise_and_frame(batch, options.in_sensor_frame);
            first = end;
        }
        Ok(())
    })?;
    if beams.wants_incidence || !options.labels.is_empty() {
        for point in points.iter_mut().filter(|point| !point.range.is_nan()) {
            let index = point.instance.unwrap_or(0) as usize;
            point.intensity *=
                options.reflectivities.and_then(|list| list.get(index)).unwrap_or(&1.0);
            point.label = options.labels.get(index).copied().unwrap_or(0);
        }
    }
    if !options.keeps_misses {
        points.retain(|point| !point.range.is_nan());
    }
    Ok(())
}
