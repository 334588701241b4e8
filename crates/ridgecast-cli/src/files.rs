//! Reads files with a progress bar, and passes their warnings on.

use crate::console::{warn, with_progress};
use crate::failure::Failure;
use crate::reading::InputFlags;
use ridgecast::{Convex, UpAxis};
use ridgecast_io::internals::check_output;
use ridgecast_io::{HeightMap, MeshData, ReadOptions, SceneFile};
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Reads one height map from its tiles, of which there is at least one.
pub fn read_map(tiles: &[impl AsRef<Path>], options: &ReadOptions) -> Result<HeightMap, Failure> {
    debug_assert!(!tiles.is_empty());
    let map = with_progress("reading", |progress| {
        ridgecast_io::read_height_tiles(tiles, options, progress)
    })?;
    let unused = (options.up == Some(UpAxis::Y))
        .then_some("a height map's heights are always up, so --up changes nothing");
    match tiles {
        [path] => warn_about(path.as_ref(), &map.warnings, unused),
        _ => map.warnings.iter().map(String::as_str).chain(unused).for_each(warn),
    }
    Ok(map)
}

pub fn read_mesh(path: &Path, flags: &InputFlags) -> Result<MeshData, Failure> {
    let mesh = with_progress("reading", |progress| {
        ridgecast_io::read_mesh(path, &flags.options(), progress)
    })?;
    let unused = (flags.cell_size.is_some() || flags.map.are_given()).then_some(
        "flags that read a height map, such as --cell-size and --nodata, change nothing in a mesh",
    );
    warn_about(path, &mesh.warnings, unused);
    Ok(mesh)
}

pub fn read_hull(path: &Path, flags: &InputFlags) -> Result<Convex, Failure> {
    let points = with_progress("reading", |progress| {
        ridgecast_io::read_vertices(path, &flags.options(), progress)
    })?;
    warn_about(path, &points.warnings, None);
    Convex::hull(&points.vertices).map_err(|error| Failure::in_file(path, error))
}

pub fn read_scene(path: &Path, flags: &InputFlags) -> Result<SceneFile, Failure> {
    let file =
        with_progress("reading", |progress| SceneFile::read(path, &flags.options(), progress))?;
    warn_about(path, &file.warnings, None);
    Ok(file)
}

fn warn_about(path: &Path, warnings: &[String], unused_flags: Option<&str>) {
    for warning in warnings.iter().map(String::as_str).chain(unused_flags) {
        warn(format!("{}: {warning}", path.display()));
    }
}

/// Refuses an output that would replace any file that has been read. Writing checks that too, but
/// only after the work is done.
pub fn refuse_overwrite<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    Ok(outputs.into_iter().try_for_each(|output| check_output(output))?)
}
