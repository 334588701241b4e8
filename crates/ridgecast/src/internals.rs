//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

use crate::height_field::HeightField;
use crate::math::Ray;

pub use crate::simd::SimdPath;

/// How many 4 × 4 blocks of cells a ray has to look into, over its whole length.
pub fn leaves_visited(field: &HeightField, ray: &Ray) -> usize {
    field.count_leaves(ray)
}
