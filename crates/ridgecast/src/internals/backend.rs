//! What a GPU backend implements, and what it reads to keep its copy of a geometry up to date.

pub use crate::device::{Backend, Candidate, Kind, Light, Lighting};
pub use crate::query::Masks;
pub use crate::revision::Revision;

use crate::{Bvh, Device, Error, Geometry, HeightField, Mesh, Region, Scene, Terrain, Volume};
use std::sync::Arc;

/// An [`Error::Device`].
pub fn device_error(cause: impl Into<String>) -> Error {
    Error::Device { cause: cause.into() }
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

/// Whether two terrains are clones of one with the same steps, and if so whether they have had the same edits.
pub fn kinship(one: &Terrain, other: &Terrain) -> Option<bool> {
    one.kinship(other)
}

pub fn terrain_of(geometry: &dyn Geometry) -> Option<&Terrain> {
    geometry.as_any().downcast_ref()
}

pub fn overlap(one: Region, other: Region) -> Option<Region> {
    one.overlap(&other)
}

pub fn mesh_revision(mesh: &Mesh) -> Revision {
    mesh.revision
}

pub fn scene_revision(scene: &Scene) -> Revision {
    scene.revision
}

/// A node of a [`Bvh`].
pub enum Branch<'a> {
    /// The numbers of its children. The root's is 0.
    Inner([usize; 2]),
    Leaf(&'a [u32]),
}

pub fn node_of<V: Volume>(tree: &Bvh<V>, number: usize) -> (V, Branch<'_>) {
    let node = &tree.nodes[number];
    match node.is_leaf() {
        true => (node.volume, Branch::Leaf(node.primitives(&tree.order))),
        false => (node.volume, Branch::Inner([number + 1, number + node.link as usize])),
    }
}
