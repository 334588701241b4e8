//! The beams of one scan, placed in the world. A LiDAR that moves as it spins fires each column
//! from its own pose, which gives its cloud the motion distortion of a real one.

use super::noise;
use super::sensor::{Pattern, Sensor, toward};
use super::trajectory::Trajectory;
use ridgecast::internals::support::extend_rays;
use ridgecast::{Error, Pose, Ray, Vec3};
use ridgecast_io::ScanPoint;

pub(super) struct Beams<'a> {
    pub sensor: &'a Sensor,
    /// Whether a point's intensity is to be set to the cosine of its beam's incidence.
    pub wants_incidence: bool,
    /// The time and the pattern's pose for each of the sensor's [delays](Sensor::delays).
    firings: Vec<(f64, Pose)>,
    /// From the pattern's frame to the sensor's.
    twist: Option<Pose>,
    noise_key: u64,
}

impl<'a> Beams<'a> {
    /// The beams of the scan that starts at `time`. Each `stream` has its own noise.
    pub fn new(sensor: &'a Sensor, trajectory: &Trajectory, time: f64, stream: u64) -> Self {
        let twist = sensor.twist((time * sensor.rate.unwrap_or(1.0)).round());
        let firing = |delay: f64| {
            let pose = trajectory.sensor_pose_at(sensor, time + delay);
            (time + delay, twist.map_or(pose, |twist| pose * twist))
        };
        let firings = sensor.delays().into_iter().map(firing).collect();
        let noise_key = noise::key_at_time(sensor.seed, time + 0.0, stream);
        Self { sensor, wants_incidence: false, firings, twist, noise_key }
    }

    /// The sensor's pose, if it is the same throughout the scan.
    pub fn fixed_pose(&self) -> Option<Pose> {
        let (_, first) = self.firings[0];
        self.firings.iter().all(|(_, pose)| *pose == first).then_some(first)
    }

    #[inline(always)]
    fn firing(&self, column: usize, ring: usize) -> &(f64, Pose) {
        &self.firings[self.sensor.firing_of(self.firings.len(), column, ring)]
    }

    /// A beam's origin and unit direction, in the world.
    #[inline(always)]
    pub fn in_world(&self, column: usize, ring: usize) -> [Vec3; 2] {
        let ([origin, direction], (_, pose)) =
            (self.sensor.beam(column, ring), self.firing(column, ring));
        [
            if self.sensor.spins() { pose.translation() } else { pose.transform_point(origin) },
            pose.transform_vector(direction),
        ]
    }

    /// Appends the rays of the beams that `wanted` lists by column and ring.
    pub fn extend_rays(&self, rays: &mut Vec<Ray>, wanted: &[[usize; 2]]) -> Result<(), Error> {
        let farthest = self.sensor.range[1];
        let Pattern::Spinning { azimuths, elevations, .. } = &self.sensor.pattern else {
            let lines = wanted.iter().map(|&[column, ring]| self.in_world(column, ring));
            return extend_rays(
                rays,
                lines.map(|[origin, direction]| (origin, direction, farthest)),
            );
        };
        // Along a ring there is nothing to look up or decide, which makes these loops twice as fast.
        wanted.chunk_by(|one, next| *next == [one[0] + 1, one[1]]).try_for_each(|run| {
            let [first, ring] = run[0];
            let (turns, elevation) = (azimuths[first..][..run.len()].iter(), elevations[ring]);
            let line = move |&azimuth, pose: &Pose| {
                (pose.translation(), pose.transform_vector(toward(azimuth, elevation)), farthest)
            };
            match self.firings[..] {
                [(_, pose)] => extend_rays(rays, turns.map(move |turn| line(turn, &pose))),
                _ => extend_rays(
                    rays,
                    turns
                        .zip(&self.firings[first..])
                        .map(move |(turn, (_, pose))| line(turn, pose)),
                ),
            }
        })
    }

    /// The point of a beam that hits nothing.
    #[inline(always)]
    pub fn miss(&self, column: usize, ring: usize) -> ScanPoint {
        let mut point = ScanPoint::MISS;
        (point.time, point.ring, point.column) =
            (self.firing(column, ring).0, ring as u16, column as u32);
        point
    }

    /// Turns the distances of the points that hit into the sensor's readings, with their noise and dropout,
    /// and moves the points to its frame if asked to.
    pub fn apply_noise_and_frame(&self, points: &mut [ScanPoint], in_sensor_frame: bool) {
        let &Sensor { noise, dropout, size, limits: [nearest, farthest], is_planar, .. } =
            self.sensor;
        let moves_points = noise > 0.0 || in_sensor_frame;
        if !moves_points && !is_planar && dropout == 0.0 {
            return;
        }
        for point in points.iter_mut().filter(|point| !point.range.is_nan()) {
            let (column, ring) = (point.column as usize, usize::from(point.ring));
            let (beam, scale) =
                (ring * size[0] + column, self.sensor.reading_per_metre(column, ring));
            point.range *= scale;
            if !(nearest..=farthest).contains(&point.range)
                || dropout > 0.0 && noise::is_dropped(self.noise_key, beam, dropout)
            {
                *point = self.miss(column, ring);
                continue;
            } else if noise > 0.0 {
                point.range =
                    (point.range + noise * noise::gaussian(self.noise_key, beam)).max(0.0);
            }
            if moves_points {
                let [origin, direction] = match in_sensor_frame {
                    true => self
                        .sensor
                        .beam(column, ring)
                        .map(|own| self.twist.map_or(own, |twist| twist.transform_vector(own))),
                    false => self.in_world(column, ring),
                };
                point.position = origin + direction * (point.range / scale);
            }
        }
    }
}
