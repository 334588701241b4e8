//! The end of a line of sight.

/// An observer or a target: either end of a line of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observer {
    /// In the map's own coordinates.
    pub position: [f64; 2],
    /// The metres above the ground. `None` stands for the query's default height.
    pub height: Option<f64>,
}

impl Observer {
    /// An observer at `position`, optionally with a height of its own.
    pub fn new(position: [f64; 2], height: Option<f64>) -> Self {
        Self { position, height }
    }
}
