//! What the user knows better than the file.

use ridgecast::UpAxis;

/// What the user knows better than the file. A reader ignores what does not apply to it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Replaces a height map's cell size. The south-west sample stays where it is.
    pub cell_size: Option<f64>,
    /// A height that marks a hole, besides any that the file declares.
    pub nodata: Option<f64>,
    /// A mesh file's up axis; z by default. With y, the file's (x, y, z) becomes (x, −z, y).
    pub up: Option<UpAxis>,
}
