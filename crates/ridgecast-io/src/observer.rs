//! The end of a line of sight.

/// An observer or a target: either end of a line of sight. Where one of its own settings is `None`, that
/// of the query applies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observer {
    /// In the map's own coordinates.
    pub position: [f64; 2],
    /// The metres above the ground, or above sea level if the query says so.
    pub height: Option<f64>,
    /// How far it looks, in metres.
    pub radius: Option<f64>,
    /// The bearings between which it looks: degrees clockwise from the map's north, from the first to the second.
    pub sector: Option<[f64; 2]>,
    /// The lowest and the highest angle at which it looks, in degrees above the horizontal.
    pub vertical_limits: Option<[f64; 2]>,
    /// The radio frequency of its lines, in hertz.
    pub frequency: Option<f64>,
}

impl Observer {
    /// An observer at `position`, optionally with a height of its own.
    pub fn new(position: [f64; 2], height: Option<f64>) -> Self {
        Self {
            position,
            height,
            radius: None,
            sector: None,
            vertical_limits: None,
            frequency: None,
        }
    }
}
