//! Triangle meshes in files.

pub(crate) mod data;
mod format;
#[cfg(feature = "meshes")]
pub(crate) mod formats;
mod open;

pub use data::MeshData;
pub(crate) use format::MeshFormat;
pub use format::is_mesh_file;
pub use open::{read_mesh, read_vertices};
