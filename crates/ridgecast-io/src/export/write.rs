//! The public writers of heights and meshes. The extension, in any letter case, chooses the format.

use super::job::Job;
use super::options::{Kind, WriteOptions, Written};
use super::rasters;
use crate::Progress;
use crate::atomic::FileSet;
use crate::elevation::Heights;
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::mesh::{MeshData, MeshFormat};
use ridgecast::internals::materials::check_map;
use std::path::Path;

/// Writes heights as a GeoTIFF, an ESRI `.asc`, a 16-bit `.png`, `.r16` or `.raw`, an `.r32`, `.exr` or
/// `.npy`; or their surface as `.glb`, `.gltf`, `.obj`, `.ply` or a closed `.stl`. A terrain's glTF
/// has its colours as a texture. A `.geojson` gets the rivers of a continent.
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
        Kind::Raster(format) if let Some(map) = options.map => {
            let surface = heights.surface().map_err(|fault| fault.in_file(named))?;
            check_map(&surface, map)
                .map_err(|error| Fault::bad_argument(error.to_string()).in_file(named))?;
            rasters::write(&mut job, named, named, format, &heights.mapped(&surface, map))?;
        }
        Kind::Raster(format) => rasters::write(&mut job, named, &target.path, format, heights)?,
        Kind::Rivers => super::rivers::write(&mut job, named, heights)?,
        Kind::Mesh(format) => {
            let written =
                if_enabled!("meshes", super::meshes::write(&mut job, named, format, heights));
            written.unwrap_or_else(|fault| Err(fault.in_file(named)))?;
        }
    }
    Ok(Written { files: job.files.commit()?, ..job.written })
}

/// Writes `.glb` or `.gltf` with y up, or `.obj`, `.ply` or `.stl` with z up.
///
/// # Errors
/// If the extension is unknown, the mesh is empty or not valid, or writing fails.
pub fn write_mesh(path: impl AsRef<Path>, mesh: &MeshData) -> Result<Written, FileError> {
    let (path, mut files) = (path.as_ref(), FileSet::default());
    let format = MeshFormat::of(path).map_err(|fault| fault.in_file(path))?;
    let written = if_enabled!(
        "meshes",
        crate::mesh::formats::write(format, &mut files, path, mesh, Default::default())
    );
    let warning: Option<String> = written.unwrap_or_else(|fault| Err(fault.in_file(path)))?;
    let (triangles, warnings) = (Some(mesh.triangles.len()), warning.into_iter().collect());
    Ok(Written { files: files.commit()?, triangles, warnings, ..Written::default() })
}
