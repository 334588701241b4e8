//! Other ways to the same answers, which tests, benchmarks and `ridgecast bvh` compare.

pub use crate::mesh::binary::BinaryMesh;
pub use crate::simd::SimdPath;
