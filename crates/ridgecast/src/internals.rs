//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub use crate::mesh::binary::BinaryMesh;
pub use crate::simd::SimdPath;
