//! Range sensors: a spinning LiDAR, a grid of height probes and a depth camera.

mod sensor;
mod trajectory;

pub use sensor::Sensor;
pub use trajectory::Trajectory;

use crate::error::{Error, check};
use rayon::prelude::*;
use ridgecast::{Geometry, Pose, QueryOptions, Ray, Vec3};
use ridgecast_io::ScanPoint;
use sensor::Pattern;

/// Small enough for its rays and hits to stay in the cache.
const BEAMS_PER_TASK: usize = 256;

/// What a scan sees, and how it reports it.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ScanOptions<'a> {
    /// Chooses what the beams can hit, as when leaving out the sensor's own body.
    pub query: QueryOptions<'a>,
    /// Gives positions in the frame that the sensor had as each beam fired.
    pub in_sensor_frame: bool,
    /// Gives a point of NaN for each miss, so that every scan has the sensor's size.
    pub keeps_misses: bool,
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
/// If a beam starts outside the [limits](ridgecast::limits).
pub fn scan(
    geometry: &dyn Geometry,
    sensor: &Sensor,
    trajectory: &Trajectory,
    time: f64,
    options: &ScanOptions<'_>,
    points: &mut Vec<ScanPoint>,
) -> Result<(), Error> {
    let ([columns, rings], delay) = (sensor.size, sensor.column_delay());
    let firing = |column: usize| {
        let time = time + column as f64 * delay.unwrap_or(0.0);
        let pose = trajectory.pose_at(time);
        (
            time,
            if matches!(sensor.pattern, Pattern::Probes { .. }) { levelled(&pose) } else { pose },
        )
    };
    let firings: Vec<_> = (0..if delay.is_some() { columns } else { 1 }).map(firing).collect();
    let (firing, stream) = (
        |column: usize| &firings[column.min(firings.len() - 1)],
        mix(mix(sensor.seed) ^ time.to_bits()),
    );

    points.resize(columns * rings, ScanPoint::MISS);
    let tasks = points.par_chunks_mut(columns).enumerate().flat_map(|(ring, points)| {
        points
            .par_chunks_mut(BEAMS_PER_TASK)
            .enumerate()
            .map(move |(task, points)| (ring, task * BEAMS_PER_TASK, points))
    });
    tasks.try_for_each_init(
        <(Vec<_>, Vec<_>)>::default,
        |(rays, hits), (ring, first, points)| {
            rays.clear();
            for column in first..first + points.len() {
                let ([origin, direction], (_, pose)) = (sensor.beam(column, ring), firing(column));
                rays.push(
                    Ray::new(pose.transform_point(origin), pose.transform_vector(direction))?
                        .with_max_distance(sensor.range[1])?,
                );
            }
            geometry.cast_rays_with(rays, &options.query, hits);
            for (column, (point, (ray, hit))) in
                (first..).zip(points.iter_mut().zip(rays.iter().zip(&*hits)))
            {
                *point = ScanPoint::MISS;
                (point.time, point.ring, point.column) =
                    (firing(column).0, ring as u16, column as u32);
                let Some(hit) = hit.as_ref().filter(|hit| hit.distance >= sensor.range[0]) else {
                    continue;
                };
                (point.position, point.range) = (hit.point, hit.distance);
                point.instance = hit.part.instance().map(|instance| instance.index() as u32);
                if sensor.noise > 0.0 {
                    point.range = (hit.distance
                        + sensor.noise * gaussian(stream ^ (ring * columns + column) as u64))
                    .max(0.0);
                    point.position = ray.point_at(point.range);
                }
                if options.in_sensor_frame {
                    let [origin, direction] = sensor.beam(column, ring);
                    point.position = origin + direction * point.range;
                }
            }
            Ok::<(), Error>(())
        },
    )?;
    if !options.keeps_misses {
        points.retain(|point| !point.range.is_nan());
    }
    Ok(())
}

/// Keeps the heading, and drops roll and pitch.
fn levelled(pose: &Pose) -> Pose {
    let [forward, left, _] = pose.axes();
    let heading = Vec3::new(forward.x, forward.y, 0.0);
    let heading = if heading.length() > 1e-6 { heading } else { left.cross(Vec3::Z) }.normalize();
    Pose::from_axes([heading, Vec3::Z.cross(heading), Vec3::Z], pose.translation()).unwrap_or(*pose)
}

/// The output function of SplitMix64.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

/// By Box and Muller's transform.
fn gaussian(key: u64) -> f64 {
    let bits = mix(key);
    let [radial, angular] = [(bits >> 32) as u32, bits as u32]
        .map(|half| (f64::from(half) + 0.5) / (1u64 << 32) as f64);
    (-2.0 * libm::log(radial)).sqrt() * libm::cos(std::f64::consts::TAU * angular)
}
