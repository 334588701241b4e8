//! Beam patterns of range sensors, in the sensor's own frame: x forward, y left and z up.

use super::defaults;
use crate::error::{Error, check};
use ridgecast::Vec3;

/// The most beams in one scan.
const MOST_BEAMS: usize = 1 << 24;

/// A range sensor, whose beams form rings of equally many columns. By default it sees from 0 to 100
/// m, without noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    pub(super) pattern: Pattern,
    /// Columns, and rings.
    pub(super) size: [usize; 2],
    pub(super) range: [f64; 2],
    pub(super) noise: f64,
    pub(super) seed: u64,
    pub(super) rate: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Pattern {
    /// The sine and cosine of each column's azimuth, and of each ring's elevation.
    Spinning {
        /// The angle between columns, in radians.
        step: f64,
        azimuths: Vec<(f64, f64)>,
        elevations: Vec<(f64, f64)>,
    },
    Probes {
        spacing: f64,
    },
    /// `pixel` is the side of a pixel on the image plane at a distance of 1.
    Camera {
        pixel: f64,
    },
}

impl Sensor {
    /// A spinning LiDAR with one ring for each elevation. Its columns turn counter-clockwise from straight
    /// ahead. All angles are degrees.
    ///
    /// # Errors
    /// If an angle is out of range, or there are no beams, over 65,536 rings or over 2^24 beams.
    pub fn lidar(elevations: &[f64], azimuth_step: f64) -> Result<Self, Error> {
        check("the azimuth step", azimuth_step, 1e-4..=360.0)?;
        elevations.iter().try_for_each(|&degrees| check("an elevation", degrees, -90.0..=90.0))?;
        let size = checked_size([(360.0 / azimuth_step - 1e-6).ceil() as usize, elevations.len()])?;
        let turn = |degrees: f64| libm::sincos(degrees.to_radians());
        let azimuths = (0..size[0]).map(|column| turn(column as f64 * azimuth_step)).collect();
        Ok(Self::new(
            Pattern::Spinning {
                step: azimuth_step.to_radians(),
                azimuths,
                elevations: elevations.iter().copied().map(turn).collect(),
            },
            size,
        ))
    }

    /// A level grid of probes that look straight down, centred on the sensor and turned with its heading.
    /// Columns run forward, and rings from left to right.
    ///
    /// # Errors
    /// If the spacing is not positive, or as [`lidar`](Self::lidar).
    pub fn probes(size: [usize; 2], spacing: f64) -> Result<Self, Error> {
        check("the spacing", spacing, 1e-9..=1e6)?;
        Ok(Self::new(Pattern::Probes { spacing }, checked_size(size)?))
    }

    /// A pinhole camera that looks forward, with a horizontal field of view in degrees. Rings are its rows
    /// from the top. A point's depth is its x in the sensor's frame.
    ///
    /// # Errors
    /// If the angle is out of range, or as [`lidar`](Self::lidar).
    pub fn depth_camera(size: [usize; 2], fov: f64) -> Result<Self, Error> {
        check("the field of view", fov, 0.001..=179.0)?;
        let pixel = 2.0 * libm::tan(fov.to_radians() / 2.0) / size[0] as f64;
        Ok(Self::new(Pattern::Camera { pixel }, checked_size(size)?))
    }

    fn new(pattern: Pattern, size: [usize; 2]) -> Self {
        let (range, noise, seed) = (defaults::RANGE, defaults::NOISE, defaults::SEED);
        Self { pattern, size, range, noise, seed, rate: None }
    }

    /// Gives no point for a beam whose first hit is nearer or farther than these metres.
    ///
    /// # Errors
    /// If they are negative, or out of order.
    pub fn with_range(self, [nearest, farthest]: [f64; 2]) -> Result<Self, Error> {
        check("the range", farthest, 0.0..=1e9)?;
        check("the least range", nearest, 0.0..=farthest)?;
        Ok(Self { range: [nearest, farthest], ..self })
    }

    /// Adds Gaussian noise of this standard deviation to each range. It depends only on the seed, the scan's
    /// time and the beam.
    ///
    /// # Errors
    /// If the deviation is negative.
    pub fn with_noise(self, metres: f64, seed: u64) -> Result<Self, Error> {
        check("the noise", metres, 0.0..=1e6)?;
        Ok(Self { noise: metres, seed, ..self })
    }

    /// Scans this many times a second. A LiDAR's columns then fire one after another, each from its own pose.
    ///
    /// # Errors
    /// If the rate is out of range.
    pub fn with_rate(self, hertz: f64) -> Result<Self, Error> {
        check("the rate", hertz, 1e-6..=1e6)?;
        Ok(Self { rate: Some(hertz), ..self })
    }

    /// The number of columns, and of rings.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// How far from the sensor's position a beam can end, in metres.
    pub(crate) fn reach(&self) -> f64 {
        let [corner_origin, _] = self.beam(0, 0);
        self.range[1] + corner_origin.length()
    }

    pub(crate) fn spins(&self) -> bool {
        matches!(self.pattern, Pattern::Spinning { .. })
    }

    /// The seconds from one column's firing to the next, or `None` if all fire at once.
    pub(super) fn column_delay(&self) -> Option<f64> {
        self.rate.filter(|_| self.spins()).map(|hertz| 1.0 / (hertz * self.size[0] as f64))
    }

    /// A beam's origin and unit direction, in the sensor's frame.
    #[inline(always)]
    pub(super) fn beam(&self, column: usize, ring: usize) -> [Vec3; 2] {
        debug_assert!(column < self.size[0] && ring < self.size[1]);
        let from_centre =
            |index: usize, axis: usize| index as f64 - (self.size[axis] - 1) as f64 / 2.0;
        match &self.pattern {
            Pattern::Spinning { azimuths, elevations, .. } => {
                let ((left, forward), (up, along)) = (azimuths[column], elevations[ring]);
                [Vec3::ZERO, Vec3::new(forward * along, left * along, up)]
            }
            Pattern::Probes { spacing } => {
                [Vec3::new(from_centre(column, 0), -from_centre(ring, 1), 0.0) * *spacing, -Vec3::Z]
            }
            Pattern::Camera { pixel } => [
                Vec3::ZERO,
                Vec3::new(1.0, -from_centre(column, 0) * pixel, -from_centre(ring, 1) * pixel)
                    .normalize(),
            ],
        }
    }
}

fn checked_size(size @ [columns, rings]: [usize; 2]) -> Result<[usize; 2], Error> {
    match (1..=MOST_BEAMS).contains(&columns.saturating_mul(rings)) && rings <= 1 << 16 {
        true => Ok(size),
        false => Err(Error::InvalidOption(format!(
            "the sensor has {rings} rings of {columns} beams; use 1 to {MOST_BEAMS} beams in at most 65536 rings"
        ))),
    }
}
