//! Meshes in files. The extension, in any letter case, chooses the format.
//!
//! The readers are our own. The crates for these formats cannot say where a file is broken, hold all
//! of it beside the result, or read positions as 32-bit floats.

mod data;
mod gltf;
mod obj;
mod ply;
mod polygon;
mod single;
mod stl;

pub use data::MeshData;
pub(crate) use data::{check_counts, reserve};

use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::read_options::ReadOptions;
use crate::{Progress, links};
use ridgecast::UpAxis;
use std::fs::File;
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

    /// `is_smooth` asks for vertex normals where viewers would not make them. Returns a warning.
    pub fn write(
        self,
        files: &mut FileSet,
        path: &Path,
        mesh: &MeshData,
        is_smooth: bool,
    ) -> Result<Option<String>, FileError> {
        mesh.check_for_writing().map_err(|fault| fault.in_file(path))?;
        let origin = single::origin_for(mesh);
        files.add(path, |out| match self {
            Self::Obj => obj::write(out, mesh),
            Self::Ply => ply::write(out, mesh),
            Self::Stl => stl::write(out, mesh, origin),
            Self::Glb => gltf::write_binary(out, mesh, origin, is_smooth),
            Self::Gltf => gltf::write_text(out, mesh, origin, is_smooth),
        })?;
        let [x, y, z] = origin;
        Ok((self == Self::Stl && origin != [0.0; 3]).then(|| {
            format!(
                "an STL's 32-bit floats cannot hold these positions, so they count from {x},{y},{z}"
            )
        }))
    }
}

/// Whether the name ends like that of a file for [`read_mesh`], in any letter case.
pub fn is_mesh_file(path: impl AsRef<Path>) -> bool {
    MeshFormat::of(path.as_ref()).is_ok()
}

/// Reads OBJ, STL, PLY, glTF or GLB. A polygon of n corners becomes n − 2 triangles, in the file's order.
///
/// # Errors
/// If the file is missing, malformed, past the [limits](ridgecast::limits), or has no triangles.
pub fn read_mesh(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MeshData, FileError> {
    let mesh = read_vertices(&path, options, progress)?;
    if mesh.triangles.is_empty() {
        let cause = "there are no faces, so no triangles; export the surface as polygons";
        return Err(Fault::new(cause).in_file(path.as_ref()));
    }
    Ok(mesh)
}

/// As [`read_mesh`], but the file need have no faces, as for the vertices of a convex hull.
///
/// # Errors
/// If the file is missing, malformed or past the [limits](ridgecast::limits).
pub fn read_vertices(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MeshData, FileError> {
    let path = path.as_ref();
    let read = || {
        let (mut mesh, usual_up) = match MeshFormat::of(path)? {
            MeshFormat::Obj => (obj::read(std::fs::read(path)?, progress)?, UpAxis::Z),
            MeshFormat::Stl => (stl::read(File::open(path)?, progress)?, UpAxis::Z),
            MeshFormat::Ply => (ply::read(File::open(path)?, progress)?, UpAxis::Z),
            MeshFormat::Gltf | MeshFormat::Glb => (gltf::read(path, progress)?, UpAxis::Y),
        };
        if options.up.unwrap_or(usual_up) == UpAxis::Y {
            // Subtracting from zero, unlike negating, never gives -0.
            mesh.vertices
                .iter_mut()
                .for_each(|vertex| *vertex = [vertex[0], 0.0 - vertex[2], vertex[1]]);
        }
        Ok(mesh)
    };
    read().map_err(|fault: Fault| fault.in_file(path))
}
