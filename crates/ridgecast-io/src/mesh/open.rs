//! The public readers of meshes.

use super::data::MeshData;
use super::format::MeshFormat;
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::read_options::ReadOptions;
use crate::source::{DISK, Files};
use ridgecast::UpAxis;
use std::path::Path;

/// Reads OBJ, STL, PLY, glTF or GLB. A polygon of n corners becomes n − 2 triangles, in the file's order.
///
/// # Errors
/// If the file is missing, malformed, past the [limits](ridgecast::limits), or has no triangles.
pub fn read_mesh(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MeshData, FileError> {
    DISK.read_mesh(path, options, progress)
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
    DISK.read_vertices(path, options, progress)
}

impl Files<'_> {
    /// As [`read_mesh`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_mesh(
        &self,
        name: impl AsRef<Path>,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<MeshData, FileError> {
        let mesh = self.read_vertices(name.as_ref(), options, progress)?;
        if mesh.triangles.is_empty() {
            let cause = "there are no faces, so no triangles; export the surface as polygons";
            return Err(Fault::new(cause).in_file(name.as_ref()));
        }
        Ok(mesh)
    }

    /// As [`read_vertices`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_vertices(
        &self,
        name: impl AsRef<Path>,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<MeshData, FileError> {
        read(self, name.as_ref(), options, progress).map_err(|fault| fault.in_file(name.as_ref()))
    }
}

type Reader = fn(MeshFormat, &Files<'_>, &Path, Progress<'_>) -> Result<MeshData, Fault>;

fn read(
    files: &Files<'_>,
    path: &Path,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MeshData, Fault> {
    let format = MeshFormat::of(path)?;
    let reader: Reader = if_enabled!("meshes", super::formats::read as Reader)?;
    let mut mesh = reader(format, files, path, progress)?;
    let is_gltf = matches!(format, MeshFormat::Gltf | MeshFormat::Glb);
    if options.up.map_or(is_gltf, |up| up == UpAxis::Y) {
        // Subtracting from zero, unlike negating, never gives -0.
        mesh.vertices
            .iter_mut()
            .for_each(|vertex| *vertex = [vertex[0], 0.0 - vertex[2], vertex[1]]);
    }
    Ok(mesh)
}
