//! The engine's errors, memory and choice of instruction set, for the crates that build on it.

pub use crate::math::{extend_rays, splitmix};
pub use crate::simd::SimdPath;

use crate::Error;

/// An [`Error::InvalidValue`].
pub fn invalid_value(name: &str, value: impl std::fmt::Debug, remedy: impl Into<String>) -> Error {
    Error::invalid(name, value, remedy)
}

/// A copy on huge pages where the system has them, on which scattered rays are faster.
pub fn copy_of_heights(heights: &[f32]) -> Result<Vec<f32>, Error> {
    crate::memory::collected(heights.iter().copied())
}
