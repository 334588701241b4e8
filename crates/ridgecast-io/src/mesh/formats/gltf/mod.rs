//! glTF 2.0, as JSON or in the binary container GLB.

mod accessor;
mod buffers;
mod document;
mod nodes;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write_mesh;
pub(crate) use write::{GltfNode, check_binary_room, write_gltf_scene};
