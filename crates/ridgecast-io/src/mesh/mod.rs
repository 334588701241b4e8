//! Meshes in files.

mod data;
mod obj;
mod polygon;

pub use data::MeshData;
pub use polygon::MAX_CONCAVE_CORNERS;

use crate::Progress;
use crate::error::{Fault, FileError};
use crate::read_options::ReadOptions;
use ridgecast::UpAxis;
use std::path::Path;

/// Whether the name ends like that of a file for [`read_mesh`], in any letter case.
pub fn is_mesh_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"))
}

/// Reads a Wavefront `.obj`. A polygon of n corners becomes n − 2 triangles, in the file's order.
///
/// # Errors
/// If the file is missing, malformed, past the [limits](ridgecast::limits), or has no triangles.
pub fn read_mesh(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MeshData, FileError> {
    let mesh = read_points(&path, options, progress)?;
    if mesh.triangles.is_empty() {
        let cause = "there are no faces (lines that start with f), so no triangles; export the surface as polygons";
        return Err(Fault::new(cause).in_file(path.as_ref()));
    }
    Ok(mesh)
}

/// As [`read_mesh`], but the file need have no faces, as for the vertices of a convex hull.
///
/// # Errors
/// If the file is missing, malformed or past the [limits](ridgecast::limits).
pub fn read_points(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MeshData, FileError> {
    let path = path.as_ref();
    let read = || {
        if !is_mesh_file(path) {
            return Err(Fault::new("the name does not end like a mesh's; use .obj"));
        }
        let mut mesh = obj::read(std::fs::read(path)?, progress)?;
        if options.up == Some(UpAxis::Y) {
            // Subtracting from zero, unlike negating, never gives -0.
            mesh.vertices
                .iter_mut()
                .for_each(|vertex| *vertex = [vertex[0], 0.0 - vertex[2], vertex[1]]);
        }
        Ok(mesh)
    };
    read().map_err(|fault| fault.in_file(path))
}
