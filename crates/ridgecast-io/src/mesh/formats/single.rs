//! Single-precision positions, for the formats that store 32-bit floats.

use crate::mesh::data::MeshData;
use ridgecast::Vec3;

/// The origin to subtract from a mesh's positions. It is zero, unless the mesh lies so far away
/// that rounding to 32 bits would distort it.
pub(super) fn origin_for(mesh: &MeshData) -> [f64; 3] {
    /// At this distance, in multiples of the mesh's size, 4 of a float's 24 bits are lost.
    const FARTHEST_IN_EXTENTS: f64 = 16.0;
    let Some(bounds) = mesh.bounds() else { return [0.0; 3] };
    let extent = (bounds.max() - bounds.min()).length();
    let corner = bounds.min().to_array();
    [0, 1, 2].map(|axis| {
        let is_far = corner[axis].abs() > FARTHEST_IN_EXTENTS * extent;
        if is_far && !mesh.vertices.iter().all(|vertex| is_single(vertex[axis])) {
            corner[axis]
        } else {
            0.0
        }
    })
}

pub(super) fn is_single(value: f64) -> bool {
    f64::from(value as f32) == value
}

pub(super) fn singles(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(|value| value as f32)
}
