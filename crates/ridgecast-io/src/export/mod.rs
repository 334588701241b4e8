//! Writes heights and meshes. The extension, in any letter case, chooses the format.

mod fitting;
mod mask;
mod meshes;
mod options;
mod placement;
mod preset;
mod rasters;
mod reshape;
mod tiling;

pub use mask::{Mask, write_mask};
pub use options::{HeightRange, WriteOptions, Written};
pub use preset::Preset;

use crate::Progress;
use crate::atomic::FileSet;
use crate::elevation::Heights;
use crate::error::FileError;
use crate::mesh::{MeshData, MeshFormat};
use options::Kind;
use std::path::Path;

/// Writes heights as a GeoTIFF, an ESRI `.asc`, a 16-bit `.png`, `.r16` or `.raw`, an `.r32`, `.exr` or
/// `.npy`; or their surface as `.glb`, `.gltf`, `.obj`, `.ply` or a closed `.stl`.
///
/// ```no_run
/// use ridgecast::{Recipe, Terrain};
/// use ridgecast_io::{Heights, Preset, WriteOptions, write_heights};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let mut options = WriteOptions::default();
/// options.preset = Some(Preset::Unity);
/// let window = Heights::of_window(&terrain, [513, 513].into())?;
/// for (field, value) in write_heights("alps.raw", &window, &options, &|_| {})?.settings {
///     println!("{field}: {value}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`WriteOptions::validate`], or if writing fails. No file has changed then.
pub fn write_heights(
    path: impl AsRef<Path>,
    heights: &Heights<'_>,
    options: &WriteOptions,
    progress: Progress<'_>,
) -> Result<Written, FileError> {
    let named = path.as_ref();
    let target = options.target(named).map_err(|fault| fault.in_file(named))?;
    let mut job = Job { options, progress, files: FileSet::default(), written: Written::default() };
    match target.kind {
        Kind::Raster(format) => rasters::write(&mut job, named, &target.path, format, heights)?,
        Kind::Mesh(format) => meshes::write(&mut job, named, format, heights)?,
    }
    Ok(Written { files: job.files.commit()?, ..job.written })
}

/// Writes `.glb` or `.gltf` with y up, or `.obj`, `.ply` or `.stl` with z up.
///
/// # Errors
/// If the extension is unknown, the mesh is empty or not valid, or writing fails.
pub fn write_mesh(path: impl AsRef<Path>, mesh: &MeshData) -> Result<Written, FileError> {
    let (path, mut files) = (path.as_ref(), FileSet::default());
    let warning = MeshFormat::of(path)
        .map_err(|fault| fault.in_file(path))?
        .write(&mut files, path, mesh, false)?;
    let (triangles, warnings) = (Some(mesh.triangles.len()), warning.into_iter().collect());
    Ok(Written { files: files.commit()?, triangles, warnings, ..Written::default() })
}

struct Job<'a> {
    options: &'a WriteOptions,
    progress: Progress<'a>,
    files: FileSet,
    written: Written,
}

impl Job<'_> {
    /// Tiles tend to have the same things to say.
    fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.written.warnings.iter().rev().take(4).any(|said| *said == warning) {
                self.written.warnings.push(warning);
            }
        }
    }
}
