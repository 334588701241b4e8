//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub use crate::mesh::binary::BinaryMesh;
pub use crate::simd::SimdPath;

/// An [`Error::InvalidValue`](crate::Error::InvalidValue).
pub fn invalid_value(
    name: &str,
    value: impl std::fmt::Debug,
    remedy: impl Into<String>,
) -> crate::Error {
    crate::Error::invalid(name, value, remedy)
}
