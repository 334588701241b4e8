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
    /// An observer or a target is off the map, or in a hole.
    #[error("{0}")]
    NoGround(String),
    /// A line or a viewshed reaches past the limit for its ground.
    #[error("{0}")]
    TooFar(String),
    /// A part of an opened map is missing or damaged.
    #[error("{0}")]
    Unreadable(String),
    /// The engine refused a value derived from the options.
    #[error(transparent)]
    Engine(#[from] ridgecast::Error),
}

/// Refuses a value that is outside `range` or NaN, with a message that calls it `name`.
pub(crate) fn check(
    name: &str,
    value: f64,
    range: std::ops::RangeInclusive<f64>,
) -> Result<(), Error> {
    let [least, most] = [range.start(), range.end()];
    match range.contains(&value) {
        true => Ok(()),
        false => Err(Error::InvalidOption(format!("{name} is {value}; use {least:?} to {most:?}"))),
    }
}
