//! The beams of one scan, placed in the world. A LiDAR that moves as it spins fires each column
//! from its own pose, which gives its cloud the motion distortion of a real one.

use super::noise;
use super::sensor::{Pattern, Sensor};
use super::trajectory::Trajectory;
use ridgecast::{Pose, Vec3};
use ridgecast_io::ScanPoint;

pub(super) struct Beams<'a> {
    pub sensor: &'a Sensor,
    /// The time and the pose of each column, or a single pair if all fire at once.
    firings: Vec<(f64, Pose)>,
}

impl<'a> Beams<'a> {
    /// The beams of the scan that starts at `time`.
    pub fn new(sensor: &'a Sensor, trajectory: &Trajectory, time: f64) -> Self {
        let firing = |column: usize| {
            let time = time + column as f64 * sensor.column_delay().unwrap_or(0.0);
            let pose = trajectory.pose_at(time);
            let stays_level = matches!(sensor.pattern, Pattern::Probes { .. });
            (time, if stays_level { levelled(&pose) } else { pose })
        };
        let count = sensor.column_delay().map_or(1, |_| sensor.size[0]);
        Self { sensor, firings: (0..count).map(firing).collect() }
    }

    /// The sensor's pose, if it is the same throughout the scan.
    pub fn fixed_pose(&self) -> Option<Pose> {
        let (_, first) = self.firings[0];
        self.firings.iter().all(|(_, pose)| *pose == first).then_some(first)
    }

    #[inline(always)]
    fn firing(&self, column: usize) -> &(f64, Pose) {
        &self.firings[column.min(self.firings.len() - 1)]
    }

    /// A beam's origin and unit direction, in the world.
    #[inline(always)]
    pub fn in_world(&self, column: usize, ring: usize) -> [Vec3; 2] {
        let ([origin, direction], (_, pose)) =
            (self.sensor.beam(column, ring), self.firing(column));
        [
            if self.sensor.spins() { pose.translation() } else { pose.transform_point(origin) },
            pose.transform_vector(direction),
        ]
    }

    /// The point of a beam that hits nothing.
    #[inline(always)]
    pub fn miss(&self, column: usize, ring: usize) -> ScanPoint {
        let mut point = ScanPoint::MISS;
        (point.time, point.ring, point.column) =
            (self.firing(column).0, ring as u16, column as u32);
        point
    }

    /// Adds the sensor's noise to the points that hit, and moves them to its frame if asked to.
    pub fn apply_noise_and_frame(&self, points: &mut [ScanPoint], in_sensor_frame: bool) {
        let &Sensor { noise, seed, size, .. } = self.sensor;
        if noise == 0.0 && !in_sensor_frame {
            return;
        }
        for point in points.iter_mut().filter(|point| !point.range.is_nan()) {
            let (column, ring) = (point.column as usize, usize::from(point.ring));
            if noise > 0.0 {
                let deviate = noise::of_beam(seed, self.firings[0].0, ring * size[0] + column);
                point.range = (point.range + noise * deviate).max(0.0);
            }
            let [origin, direction] = match in_sensor_frame {
                true => self.sensor.beam(column, ring),
                false => self.in_world(column, ring),
            };
            point.position = origin + direction * point.range;
        }
    }
}

/// The same pose without its roll and pitch.
fn levelled(pose: &Pose) -> Pose {
    let [forward, left, _] = pose.axes();
    let heading = Vec3::new(forward.x, forward.y, 0.0);
    // A sensor that points straight up or down takes its heading from its left axis.
    let heading = if heading.length() > 1e-6 { heading } else { left.cross(Vec3::Z) }.normalize();
    Pose::from_axes([heading, Vec3::Z.cross(heading), Vec3::Z], pose.translation()).unwrap_or(*pose)
}
