//! Geometry as the shaders read it.

pub(crate) mod field;
pub(crate) mod frame;
pub(crate) mod record;
pub(crate) mod tree;

use crate::heap::Quad;
use ridgecast::Vec3;

pub(crate) fn quad_of(vector: Vec3, last: u32) -> Quad {
    let [x, y, z] = vector.to_array().map(|value| (value as f32).to_bits());
    [x, y, z, last]
}

pub(crate) fn magnitudes(vector: Vec3) -> Vec3 {
    vector.to_array().map(f64::abs).into()
}

pub(crate) fn largest(vector: Vec3) -> f64 {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}
