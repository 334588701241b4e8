//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub use crate::convex::Dimensions;
pub use crate::device::{Backend, Candidate, Kind, Light, Lighting};
pub use crate::mesh::binary::BinaryMesh;
pub use crate::query::Masks;
pub use crate::revision::Revision;
pub use crate::simd::SimdPath;

use crate::{
    Aabb, Bvh, Convex, Device, Error, HeightField, Hit, Mesh, MeshOptions, Pose, Ray, Region,
    Scene, Vec3,
};
use std::sync::Arc;

/// An [`Error::InvalidValue`].
pub fn invalid_value(name: &str, value: impl std::fmt::Debug, remedy: impl Into<String>) -> Error {
    Error::invalid(name, value, remedy)
}

/// An [`Error::Device`].
pub fn device_error(cause: impl Into<String>) -> Error {
    Error::Device { cause: cause.into() }
}

/// A copy on huge pages where the system has them, on which scattered rays are faster.
pub fn copy_of_heights(heights: &[f32]) -> Result<Vec<f32>, Error> {
    crate::memory::collected(heights.iter().copied())
}

pub fn device_of(backend: Arc<dyn Backend>) -> Device {
    Device(Some(backend))
}

pub fn backend_of(device: &Device) -> Option<&dyn Backend> {
    device.0.as_deref()
}

pub fn field_revision(field: &HeightField) -> Revision {
    field.history.current
}

/// The regions that edits have changed since then, if that is a recent revision of this field.
pub fn edits_since(field: &HeightField, older: Revision) -> Option<Vec<Region>> {
    field.history.since(older)
}

pub fn mesh_revision(mesh: &Mesh) -> Revision {
    mesh.revision
}

pub fn scene_revision(scene: &Scene) -> Revision {
    scene.revision
}

pub fn dimensions(shape: &Convex) -> Dimensions<'_> {
    shape.dimensions()
}

pub fn mesh_options(mesh: &Mesh) -> MeshOptions {
    mesh.options
}

/// A node of a [`Bvh`].
pub enum Branch<'a> {
    /// The numbers of its children. The root's is 0.
    Inner([usize; 2]),
    Leaf(&'a [u32]),
}

pub fn node_of(tree: &Bvh<Aabb>, number: usize) -> (Aabb, Branch<'_>) {
    let node = &tree.nodes[number];
    match node.is_leaf() {
        true => (node.volume, Branch::Leaf(node.primitives(&tree.order))),
        false => (node.volume, Branch::Inner([number + 1, number + node.link as usize])),
    }
}

/// A pose's own axes and translation again, which [`Pose::from_axes`] would round.
pub fn restored_pose(axes: [Vec3; 3], translation: Vec3) -> Result<Pose, Error> {
    Pose::from_axes(axes, translation)?;
    Ok(Pose { axes, translation })
}

/// What [`Hit::spawn`] needs besides the point and the normal.
pub fn foothold(hit: &Hit) -> [f32; 4] {
    hit.foothold()
}

pub fn spawn(
    [point, normal]: [Vec3; 2],
    foothold: [f32; 4],
    direction: Vec3,
) -> Result<Ray, Error> {
    Hit::on_foothold(point, normal, foothold).spawn(direction)
}
