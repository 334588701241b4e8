//! Range sensors: a spinning LiDAR, a grid of height probes and a depth camera.

mod noise;
mod patch;
mod placing;
mod raster;
mod sensor;
mod surroundings;
mod trajectory;

pub use placing::{above_ground, bake_for_scans};
pub use sensor::Sensor;
pub use surroundings::Surroundings;
pub use trajectory::Trajectory;

use crate::error::{Error, check};
use placing::levelled;
use raster::{IN_DOUBT, RUN, Raster};
use rayon::prelude::*;
use ridgecast::internals::support::SimdPath;
use ridgecast::{Device, Pose, QueryOptions, Ray, Vec3};
use ridgecast_io::ScanPoint;
use sensor::Pattern;

/// Small enough for its rays and hits to stay in the cache.
const BEAMS_PER_TASK: usize = 256;
const BEAMS_PER_GPU_TASK: usize = 1 << 15;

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

/// When scans start along a trajectory: at the sensor's rate from its first time to its last, or else at each pose.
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

/// Replaces `points` by one scan that starts at `time`, ring after ring. Threads change nothing in it.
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
    let firing = |column: usize| {
        let time = time + column as f64 * sensor.column_delay().unwrap_or(0.0);
        let pose = trajectory.pose_at(time);
        (
            time,
            if matches!(sensor.pattern, Pattern::Probes { .. }) { levelled(&pose) } else { pose },
        )
    };
    let firings = (0..sensor.column_delay().map_or(1, |_| sensor.size[0])).map(firing).collect();
    Scan { surroundings: surroundings.into(), sensor, options, firings }.fill(points)
}

struct Scan<'a> {
    surroundings: Surroundings<'a>,
    sensor: &'a Sensor,
    options: &'a ScanOptions<'a>,
    /// The time and the pose of each column, or one for all.
    firings: Vec<(f64, Pose)>,
}

impl Scan<'_> {
    fn fill(&self, points: &mut Vec<ScanPoint>) -> Result<(), Error> {
        let ([columns, rings], ranges) =
            (self.sensor.size, self.ranges_on_ground(SimdPath::current()?));
        points.resize(columns * rings, ScanPoint::MISS);
        let ScanOptions { device, query, .. } = self.options;
        device.load(self.surroundings.geometry)?;
        let per_task = if *device == Device::CPU { BEAMS_PER_TASK } else { BEAMS_PER_GPU_TASK };
        points.par_chunks_mut(per_task).enumerate().try_for_each_init(
            <(Vec<_>, Vec<_>, Vec<_>)>::default,
            |(open, rays, hits), (task, points)| {
                let (first, end) = (task * per_task, task * per_task + points.len());
                open.clear();
                for ring in first / columns..end.div_ceil(columns) {
                    let beams = first.max(ring * columns)..end.min((ring + 1) * columns);
                    let own = &mut points[beams.start - first..beams.end - first];
                    let column = beams.start - ring * columns;
                    match ranges.get(beams) {
                        Some(ranges) => self.take_ranges(ranges, [column, ring], own, open),
                        None => open.extend((column..column + own.len()).map(|at| [at, ring])),
                    }
                }
                rays.clear();
                for &[column, ring] in &*open {
                    let [origin, direction] = self.beam(column, ring);
                    rays.push(
                        Ray::new(origin, direction)?.with_max_distance(self.sensor.range[1])?,
                    );
                }
                let geometry = self.surroundings.geometry;
                device.cast_rays(geometry, rays, &query.unwrap_or_default(), hits)?;
                for (&[column, ring], hit) in open.iter().zip(&*hits) {
                    let point = &mut points[ring * columns + column - first];
                    *point = self.miss(column, ring);
                    if let Some(hit) =
                        hit.as_ref().filter(|hit| hit.distance >= self.sensor.range[0])
                    {
                        (point.range, point.position) = (hit.distance, hit.point);
                        point.instance =
                            hit.part.instance().map(|instance| instance.index() as u32);
                    }
                }
                if self.sensor.noise > 0.0 || self.options.in_sensor_frame {
                    points
                        .iter_mut()
                        .filter(|point| !point.range.is_nan())
                        .for_each(|point| self.restate(point));
                }
                Ok::<(), Error>(())
            },
        )?;
        if !self.options.keeps_misses {
            points.retain(|point| !point.range.is_nan());
        }
        Ok(())
    }

    /// For a LiDAR that stands still over ground, each beam's range or [`IN_DOUBT`]. Otherwise none.
    fn ranges_on_ground(&self, path: SimdPath) -> Vec<f64> {
        /// Farther out, there are so many more triangles than beams that rays are faster.
        const CELLS_PER_BEAM: usize = 2;
        let (&Sensor { size: [columns, rings], range: [_, farthest], .. }, (_, pose)) =
            (self.sensor, &self.firings[0]);
        let Pattern::Spinning { step, azimuths, elevations } = &self.sensor.pattern else {
            return Vec::new();
        };
        let is_plain = columns >= RUN
            && self.options.query.is_none()
            && self.options.device == Device::CPU
            && self.firings.iter().all(|(_, other)| other == pose);
        let patch = is_plain
            .then(|| {
                self.surroundings.patch(
                    pose.translation(),
                    farthest,
                    CELLS_PER_BEAM * columns * rings,
                )
            })
            .flatten();
        // Seen from the surface itself, the triangle underfoot has no sides.
        let Some(patch) = patch.filter(|patch| {
            patch
                .floor
                .is_none_or(|floor| (floor - pose.translation().z).abs() > 1e-5 * patch.radius)
        }) else {
            return Vec::new();
        };
        let (mut ranges, rings_per_task) =
            (vec![f64::INFINITY; columns * rings], rings.div_ceil(rayon::current_num_threads()));
        let tasks = ranges
            .par_chunks_mut(rings_per_task * columns)
            .zip(elevations.par_chunks(rings_per_task));
        tasks.for_each(|(ranges, elevations)| {
            Raster::new(azimuths, *step, elevations, ranges).draw(&patch, pose, path)
        });
        if patch.radius < farthest {
            ranges
                .iter_mut()
                .filter(|range| **range > patch.radius)
                .for_each(|range| *range = IN_DOUBT);
        }
        ranges
    }

    #[inline(always)]
    fn firing(&self, column: usize) -> &(f64, Pose) {
        &self.firings[column.min(self.firings.len() - 1)]
    }

    /// The origin and the direction, in the world.
    #[inline(always)]
    fn beam(&self, column: usize, ring: usize) -> [Vec3; 2] {
        let ([origin, direction], (_, pose)) =
            (self.sensor.beam(column, ring), self.firing(column));
        [
            if self.sensor.spins() { pose.translation() } else { pose.transform_point(origin) },
            pose.transform_vector(direction),
        ]
    }

    #[inline(always)]
    fn miss(&self, column: usize, ring: usize) -> ScanPoint {
        let mut point = ScanPoint::MISS;
        (point.time, point.ring, point.column) =
            (self.firing(column).0, ring as u16, column as u32);
        point
    }

    /// Makes the points of a standing LiDAR from the column `first` on, and lists the beams in doubt.
    fn take_ranges(
        &self,
        ranges: &[f64],
        [first, ring]: [usize; 2],
        points: &mut [ScanPoint],
        open: &mut Vec<[usize; 2]>,
    ) {
        let Pattern::Spinning { azimuths, elevations, .. } = &self.sensor.pattern else { return };
        let (pose, (up, along), [nearest, farthest]) =
            (self.firings[0].1, elevations[ring], self.sensor.range);
        let [forward, left, upward] =
            [pose.axes()[0] * along, pose.axes()[1] * along, pose.axes()[2] * up];
        for (column, ((point, &range), &(sine, cosine))) in
            (first..).zip(points.iter_mut().zip(ranges).zip(&azimuths[first..]))
        {
            if range == IN_DOUBT {
                open.push([column, ring]);
            }
            let (mut own, range) = (
                self.miss(column, ring),
                if nearest <= range && range <= farthest { range } else { f64::NAN },
            );
            (own.range, own.position) =
                (range, pose.translation() + (forward * cosine + left * sine + upward) * range);
            *point = own;
        }
    }

    /// With noise, and in the frame that is asked for.
    fn restate(&self, point: &mut ScanPoint) {
        let (Sensor { noise, seed, size, .. }, column, ring) =
            (self.sensor, point.column as usize, usize::from(point.ring));
        if *noise > 0.0 {
            let deviate = noise::of_beam(*seed, self.firings[0].0, ring * size[0] + column);
            point.range = (point.range + noise * deviate).max(0.0);
        }
        let [origin, direction] = if self.options.in_sensor_frame {
            self.sensor.beam(column, ring)
        } else {
            self.beam(column, ring)
        };
        point.position = origin + direction * point.range;
    }
}
