//! The readers and writers of OBJ, STL, PLY and glTF.
//!
//! The readers are our own. The crates for these formats cannot say where a file is broken, hold all
//! of it in memory beside the result, or read positions as 32-bit floats.

mod finish;
mod gltf;
mod obj;
mod ply;
mod polygon;
mod single;
mod stl;

use super::data::MeshData;
use super::format::MeshFormat;
use crate::Progress;
use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::source::Files;
use std::path::Path;

pub(crate) use finish::{Drape, Finish};
pub(crate) use gltf::{GltfNode, check_binary_room, write_gltf_scene};

/// Reads a mesh with the file's own axes.
pub(super) fn read(
    format: MeshFormat,
    files: &Files<'_>,
    path: &Path,
    progress: Progress<'_>,
) -> Result<MeshData, Fault> {
    match format {
        MeshFormat::Obj => obj::read(&files.read_text(path)?, progress),
        MeshFormat::Stl => stl::read(files.open(path)?, progress),
        MeshFormat::Ply => ply::read(files.open(path)?, progress),
        MeshFormat::Gltf | MeshFormat::Glb => gltf::read(files, path, progress),
    }
}

/// Adds the mesh to `files`, and returns a warning if its positions had to move.
pub(crate) fn write(
    format: MeshFormat,
    files: &mut FileSet,
    path: &Path,
    mesh: &MeshData,
    finish: Finish<'_>,
) -> Result<Option<String>, FileError> {
    mesh.check_for_writing().map_err(|fault| fault.in_file(path))?;
    let origin = single::origin_for(mesh);
    files.add(path, |out| match format {
        MeshFormat::Obj => obj::write(out, mesh),
        MeshFormat::Ply => ply::write(out, mesh),
        MeshFormat::Stl => stl::write(out, mesh, origin),
        MeshFormat::Glb => gltf::write_mesh(out, mesh, origin, finish, true),
        MeshFormat::Gltf => gltf::write_mesh(out, mesh, origin, finish, false),
    })?;
    let [x, y, z] = origin;
    Ok((format == MeshFormat::Stl && origin != [0.0; 3]).then(|| {
        format!(
            "an STL's 32-bit floats cannot hold these positions, so they count from {x},{y},{z}"
        )
    }))
}
