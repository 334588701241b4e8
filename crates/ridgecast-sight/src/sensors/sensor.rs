//! Beam patterns of range sensors, in the sensor's own frame: x forward, y left and z up.

use super::defaults;
use crate::error::{Error, check};
use ridgecast::{Pose, Vec3};
use std::sync::Arc;

/// The most beams in one scan.
const MOST_BEAMS: usize = 1 << 24;

/// A range sensor, whose beams form rings of equally many columns. By default it sees from 0 to 100
/// m, without noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    pub(super) pattern: Pattern,
    /// Columns, and rings.
    pub(super) size: [usize; 2],
    /// The least and the greatest distance along any beam that can give a reading.
    pub(super) range: [f64; 2],
    /// The least and the greatest reading.
    pub(super) limits: [f64; 2],
    pub(super) is_planar: bool,
    pub(super) dropout: f64,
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
    /// `pixel` is the size of a pixel on the image plane at a distance of 1, and `centre` the column and
    /// the row that look straight ahead.
    Camera {
        pixel: [f64; 2],
        centre: [f64; 2],
    },
    Table(Arc<BeamTable>),
}

/// Any beams, listed ring after ring.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct BeamTable {
    /// Origins and unit directions.
    pub beams: Vec<[Vec3; 2]>,
    /// When each column or each beam fires. Empty if all fire at once.
    pub delays: Vec<f64>,
    /// Whether the delays count turns of a spinning head, and not seconds.
    pub spins: bool,
    /// The degrees by which each scan's pattern is turned about z from the one before.
    pub precession: f64,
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
        let centre = checked_size(size)?.map(|side| (side - 1) as f64 / 2.0);
        Ok(Self::new(Pattern::Camera { pixel: [pixel; 2], centre }, size))
    }

    /// The same from a camera's intrinsics `[fx, fy, cx, cy]` in pixels. As in OpenCV and ROS, the middle of
    /// the top left pixel is (0, 0).
    ///
    /// # Errors
    /// If a focal length is not positive, a number is not finite, or as [`lidar`](Self::lidar).
    pub fn depth_camera_with_intrinsics(
        size: [usize; 2],
        [fx, fy, cx, cy]: [f64; 4],
    ) -> Result<Self, Error> {
        [fx, fy].into_iter().try_for_each(|focal| check("a focal length", focal, 1e-3..=1e12))?;
        [cx, cy].into_iter().try_for_each(|at| check("the principal point", at, -1e9..=1e9))?;
        Ok(Self::new(
            Pattern::Camera { pixel: [1.0 / fx, 1.0 / fy], centre: [cx, cy] },
            checked_size(size)?,
        ))
    }

    pub(super) fn new(pattern: Pattern, size: [usize; 2]) -> Self {
        let (range, noise, seed) = (defaults::RANGE, defaults::NOISE, defaults::SEED);
        Self {
            pattern,
            size,
            range,
            limits: range,
            is_planar: false,
            dropout: 0.0,
            noise,
            seed,
            rate: None,
        }
    }

    /// Gives no point for a beam whose first hit is nearer or farther than these metres.
    ///
    /// # Errors
    /// If they are negative, or out of order.
    pub fn with_range(self, [nearest, farthest]: [f64; 2]) -> Result<Self, Error> {
        check("the range", farthest, 0.0..=1e9)?;
        check("the least range", nearest, 0.0..=farthest)?;
        // A camera's beams that slant most are among those of its corners.
        let [columns, rings] = self.size.map(|count| [0, count - 1]);
        let corners = columns.into_iter().flat_map(|column| rings.map(|ring| [column, ring]));
        let least =
            corners.map(|[column, ring]| self.reading_per_metre(column, ring)).fold(1.0, f64::min);
        Ok(Self { range: [nearest, farthest / least], limits: [nearest, farthest], ..self })
    }

    /// Makes a camera read depth along its axis in place of range along each beam. The least and the greatest
    /// range become a near and a far plane.
    ///
    /// # Errors
    /// If this is no camera.
    pub fn with_planar_depth(self) -> Result<Self, Error> {
        match self.pattern {
            Pattern::Camera { .. } => {
                Self { is_planar: true, ..self.clone() }.with_range(self.limits)
            }
            _ => Err(Error::InvalidOption("only a camera has planar depth".into())),
        }
    }

    /// Loses this share of the readings, at random. It follows the seed of the noise.
    ///
    /// # Errors
    /// If the share is not from 0 to 1.
    pub fn with_dropout(self, share: f64) -> Result<Self, Error> {
        check("the dropout", share, 0.0..=1.0)?;
        Ok(Self { dropout: share, ..self })
    }

    /// Adds Gaussian noise of this standard deviation to each range. It depends only on the seed, the scan
    /// and the beam.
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

    /// The least and the greatest reading, in metres.
    pub fn range_limits(&self) -> [f64; 2] {
        self.limits
    }

    /// Its scans per second, if it has a rate.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// How far from the sensor's position a beam can end, in metres.
    pub(crate) fn reach(&self) -> f64 {
        let farthest_origin = match &self.pattern {
            Pattern::Table(table) => {
                table.beams.iter().map(|[origin, _]| origin.length()).fold(0.0, f64::max)
            }
            _ => self.beam(0, 0)[0].length(),
        };
        self.range[1] + farthest_origin
    }

    /// Whether its columns make one whole turn, counter-clockwise from straight ahead.
    pub(crate) fn spins(&self) -> bool {
        matches!(self.pattern, Pattern::Spinning { .. })
    }

    pub(crate) fn is_lidar(&self) -> bool {
        matches!(self.pattern, Pattern::Spinning { .. } | Pattern::Table(_))
    }

    pub(super) fn stays_level(&self) -> bool {
        matches!(self.pattern, Pattern::Probes { .. })
    }

    /// The seconds from a scan's start to its firings. There is one for the whole scan, for each column or
    /// for each beam: see [`firing_of`](Self::firing_of).
    pub(super) fn delays(&self) -> Vec<f64> {
        match (&self.pattern, self.rate) {
            (Pattern::Spinning { .. }, Some(hertz)) => {
                let delay = 1.0 / (hertz * self.size[0] as f64);
                (0..self.size[0]).map(|column| column as f64 * delay).collect()
            }
            (Pattern::Table(table), Some(hertz)) if table.spins => {
                table.delays.iter().map(|turns| turns / hertz).collect()
            }
            (Pattern::Table(table), _) if !table.spins && !table.delays.is_empty() => {
                table.delays.clone()
            }
            _ => vec![0.0],
        }
    }

    /// The seconds from a scan's start to its last firing.
    pub(super) fn duration(&self) -> f64 {
        self.delays().into_iter().fold(0.0, f64::max)
    }

    /// Which of a scan's `count` firings a beam belongs to.
    #[inline(always)]
    pub(super) fn firing_of(&self, count: usize, column: usize, ring: usize) -> usize {
        if count > self.size[0] { ring * self.size[0] + column } else { column.min(count - 1) }
    }

    /// How the pattern of the scan with this number is turned in the sensor's frame, if it does not repeat.
    pub(super) fn twist(&self, number: f64) -> Option<Pose> {
        let Pattern::Table(table) = &self.pattern else { return None };
        (table.precession != 0.0)
            .then(|| Pose::from_degrees([0.0, 0.0, number * table.precession], Vec3::ZERO).ok())?
    }

    /// What a beam reads for each metre along it.
    #[inline]
    pub(super) fn reading_per_metre(&self, column: usize, ring: usize) -> f64 {
        if self.is_planar { self.beam(column, ring)[1].x } else { 1.0 }
    }

    /// A beam's origin and unit direction, in the sensor's frame.
    #[inline(always)]
    pub(super) fn beam(&self, column: usize, ring: usize) -> [Vec3; 2] {
        debug_assert!(column < self.size[0] && ring < self.size[1]);
        let from_centre =
            |index: usize, axis: usize| index as f64 - (self.size[axis] - 1) as f64 / 2.0;
        match &self.pattern {
            Pattern::Spinning { azimuths, elevations, .. } => {
                [Vec3::ZERO, toward(azimuths[column], elevations[ring])]
            }
            Pattern::Probes { spacing } => {
                [Vec3::new(from_centre(column, 0), -from_centre(ring, 1), 0.0) * *spacing, -Vec3::Z]
            }
            Pattern::Camera { pixel, centre } => {
                let [right, down] = [column as f64 - centre[0], ring as f64 - centre[1]];
                [Vec3::ZERO, Vec3::new(1.0, -right * pixel[0], -down * pixel[1]).normalize()]
            }
            Pattern::Table(table) => table.beams[ring * self.size[0] + column],
        }
    }
}

/// A direction, from the sine and cosine of its azimuth and of its elevation.
#[inline(always)]
pub(super) fn toward((left, forward): (f64, f64), (up, along): (f64, f64)) -> Vec3 {
    Vec3::new(forward * along, left * along, up)
}

pub(super) fn checked_size(size @ [columns, rings]: [usize; 2]) -> Result<[usize; 2], Error> {
    match (1..=MOST_BEAMS).contains(&columns.saturating_mul(rings)) && rings <= 1 << 16 {
        true => Ok(size),
        false => Err(Error::InvalidOption(format!(
            "the sensor has {rings} rings of {columns} beams; use 1 to {MOST_BEAMS} beams in at most 65536 rings"
        ))),
    }
}
