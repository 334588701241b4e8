//! The settings that turn fractal noise into landforms.
//!
//! Heights here count in reliefs, and slopes in reliefs per feature size, so a shape survives any
//! change of scale.

use crate::error::{Error, check_range};

/// Running water, imitated level by level from each point's neighbours alone.
///
/// On each eroded level, gullies are cut along the fall line. Then water runs downhill, and ground
/// moves toward the slope that its flow allows: steep where it is dry, gentle along streams.
/// Every move is clamped, so a cell's heights can be bounded without generating them.
///
/// Slopes count in reliefs per feature size. Take the settings of a
/// [`Landscape`](crate::Landscape) and change them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Erosion {
    /// The first eroded iteration, 2 to 30. Those before it are plain diamond-square. A lower
    /// number gives larger valleys.
    pub first_level: u32,
    /// Reshapes the plain levels before erosion begins. A V around zero turns their zero contours
    /// into long, connected main valleys.
    pub base_curve: Curve,
    /// The depth of gullies, 0 to 4. They set the spacing of side valleys.
    pub gullies: f64,
    /// Random displacement on slopes, 0 to 4. It makes ridges and streams wander.
    pub noise: f64,
    /// Random displacement on dry ridges, 0 to 16. It breaks them into summits and crags.
    pub crags: f64,
    /// How far ground moves toward its stable slope, 0 to 1. Higher values sharpen ridges.
    pub rate: f64,
    /// The stable slope of dry ground at height zero, 0 to 64.
    pub lowland_slope: f64,
    /// The same in the highlands, 0 to 64.
    pub highland_slope: f64,
    /// The height at which the highlands begin, in reliefs: 0.001 to 100.
    pub highland_height: f64,
    /// The share of the stable slope that the first eroded level aims for, 0 to 1. The fourth aims
    /// for all of it. Low values leave room for side valleys; high ones give few, large faces.
    pub first_share: f64,
}

impl Erosion {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check_range("erosion's first_level", self.first_level, 2..=30)?;
        check_range("erosion's highland_height", self.highland_height, 1e-3..=100.0)?;
        self.base_curve.validate()?;
        let ranges = [
            ("erosion's gullies", self.gullies, 4.0),
            ("erosion's noise", self.noise, 4.0),
            ("erosion's crags", self.crags, 16.0),
            ("erosion's rate", self.rate, 1.0),
            ("erosion's lowland_slope", self.lowland_slope, 64.0),
            ("erosion's highland_slope", self.highland_slope, 64.0),
            ("erosion's first_share", self.first_share, 1.0),
        ];
        ranges.into_iter().try_for_each(|(name, value, most)| check_range(name, value, 0.0..=most))
    }
}

/// A function that every height is mapped through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// 2 to 32 pairs of (height before, height after), in reliefs and within ±100, joined by
    /// straight lines that continue past both ends. Their slopes lie within ±100.
    pub points: Vec<[f64; 2]>,
    /// CompiledCurve are rounded over this many reliefs to each side, 1e-4 to 1.
    pub rounding: f64,
}

impl Curve {
    /// The curve through `points`.
    pub fn new(points: impl Into<Vec<[f64; 2]>>, rounding: f64) -> Self {
        Self { points: points.into(), rounding }
    }

    pub(super) fn slopes(&self) -> impl Iterator<Item = f64> {
        self.points.windows(2).map(|pair| (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0]))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check_range("the number of curve points", self.points.len(), 2..=32)?;
        check_range("the curve's rounding", self.rounding, 1e-4..=1.0)?;
        for &value in self.points.as_flattened() {
            check_range("a curve point's height", value, -100.0..=100.0)?;
        }
        for (pair, slope) in self.points.windows(2).zip(self.slopes()) {
            if pair[1][0] <= pair[0][0] || slope.abs() > 100.0 {
                let remedy = "list points from low to high, with slopes within ±100 between them";
                return Err(Error::invalid("a piece of the curve", pair, remedy));
            }
        }
        Ok(())
    }
}
