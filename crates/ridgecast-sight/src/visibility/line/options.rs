//! The options of sight: the heights of observer and target, the Earth model and the range.

use crate::error::{Error, check};
use crate::ground::Ground;
use ridgecast_io::Observer;

const STANDARD_REFRACTION: f64 = 1.0 / 7.0;

/// The options of sight lines, viewsheds and horizons.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightOptions {
    /// The eye's height above the ground in metres; 2 by default.
    pub observer_height: f64,
    /// A target's height above the ground in metres; 0 by default.
    pub target_height: f64,
    /// The share K of the Earth's curvature that the air cancels: 1/7 by default, and about 1/4 for
    /// radio. A line of length L sags by (1 − K)·s·(L − s)/2R at the distance s.
    ///
    /// The default stands for the Earth's air, so another body gets none. Any other value applies there too.
    pub refraction: f64,
    /// A front end's user has asked for this refraction, so it applies on any body even if it equals the default.
    pub(crate) is_refraction_given: bool,
    /// Takes the Earth as flat and lines as straight on the map, as it is without a coordinate system.
    pub is_flat: bool,
    /// How far a viewshed or a horizon reaches, in metres. Endless terrain needs it.
    pub radius: Option<f64>,
    /// A sight line's radio frequency in hertz, for its Fresnel zone.
    pub frequency: Option<f64>,
    /// Counts the observer's height from sea level, and not from the ground.
    pub is_observer_above_sea: bool,
    /// The same for the target's. One that is then under the ground is hidden.
    pub is_target_above_sea: bool,
    /// The bearings between which the observer looks: degrees clockwise from the map's north, from the first to
    /// the second. What lies outside counts as beyond the radius.
    pub sector: Option<[f64; 2]>,
    /// The same for the lowest and the highest angle, in degrees above the horizontal.
    pub vertical_limits: Option<[f64; 2]>,
    /// Gives a viewshed only the samples in the square around its radius, and not a map's whole grid.
    pub is_cropped: bool,
}

impl Default for SightOptions {
    fn default() -> Self {
        Self {
            observer_height: 2.0,
            target_height: 0.0,
            refraction: STANDARD_REFRACTION,
            is_refraction_given: false,
            is_flat: false,
            radius: None,
            frequency: None,
            is_observer_above_sea: false,
            is_target_above_sea: false,
            sector: None,
            vertical_limits: None,
            is_cropped: false,
        }
    }
}

impl SightOptions {
    /// A copy for one pair. The observer's own settings and the target's own height replace those here.
    pub fn for_pair(&self, [from, to]: &[Observer; 2]) -> Self {
        Self { target_height: to.height.unwrap_or(self.target_height), ..self.for_observer(from) }
    }

    pub(crate) fn for_observer(&self, observer: &Observer) -> Self {
        Self {
            observer_height: observer.height.unwrap_or(self.observer_height),
            radius: observer.radius.or(self.radius),
            frequency: observer.frequency.or(self.frequency),
            sector: observer.sector.or(self.sector),
            vertical_limits: observer.vertical_limits.or(self.vertical_limits),
            ..*self
        }
    }

    /// Whether the observer looks only some ways.
    pub(crate) fn has_angular_limits(&self) -> bool {
        self.sector.or(self.vertical_limits).is_some()
    }

    /// The refraction that applies on this ground.
    pub(crate) fn refraction_over(&self, ground: &Ground<'_>) -> f64 {
        let is_chosen = self.is_refraction_given || self.refraction != STANDARD_REFRACTION;
        if is_chosen || ground.is_on_earth() { self.refraction } else { 0.0 }
    }

    /// Checks the options, before any work is done.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let heights = |is_above_sea: bool| if is_above_sea { -1e9..=1e9 } else { 0.0..=1e9 };
        check("the observer's height", self.observer_height, heights(self.is_observer_above_sea))?;
        check("the target's height", self.target_height, heights(self.is_target_above_sea))?;
        for bearing in self.sector.into_iter().flatten() {
            check("a bearing of the sector", bearing, -360.0..=720.0)?;
        }
        if let Some([lower, upper]) = self.vertical_limits {
            check("the upper limit", upper, -90.0..=90.0)?;
            check("the lower limit", lower, -90.0..=upper)?;
        }
        check("the refraction", self.refraction, -10.0..=1.0)?;
        self.radius.map_or(Ok(()), |metres| check("the radius", metres, 1e-9..=1e15))?;
        self.frequency.map_or(Ok(()), |hertz| check("the frequency", hertz, 1.0..=1e16))
    }
}
