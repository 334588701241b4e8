//! The crate's error type.

/// Why a job was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or contradicts another.
    #[error("{0}")]
    InvalidOption(String),
    /// The subject has no triangles.
    #[error(
        "there is nothing to draw: a map needs at least 2x2 neighbouring samples that are not holes, and a mesh a triangle with some area"
    )]
    NothingToDraw,
    /// The engine refused a value derived from the options.
    #[error(transparent)]
    Engine(#[from] ridgecast::Error),
}
