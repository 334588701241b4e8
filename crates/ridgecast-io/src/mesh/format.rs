//! The formats of meshes. The extension, in any letter case, chooses one.

use crate::error::Fault;
use crate::features::if_enabled;
use crate::links;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MeshFormat {
    Obj,
    Stl,
    Ply,
    Gltf,
    Glb,
}

impl MeshFormat {
    pub fn of(path: &Path) -> Result<Self, Fault> {
        Ok(match links::extension(path).as_str() {
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "gltf" => Self::Gltf,
            "glb" => Self::Glb,
            _ => {
                return Err(Fault::new(
                    "the name does not end like a mesh's; use .obj, .stl, .ply, .gltf or .glb",
                ));
            }
        })
    }

    pub fn require_feature(self) -> Result<(), Fault> {
        if_enabled!("meshes", ())
    }
}

/// Whether the name ends like that of a file for [`read_mesh`](crate::read_mesh), in any letter case.
pub fn is_mesh_file(path: impl AsRef<Path>) -> bool {
    MeshFormat::of(path.as_ref()).is_ok()
}
