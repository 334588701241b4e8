//! Reads files with a progress bar, and passes their warnings on.

use crate::console::{warn, with_progress};
use crate::failure::Failure;
use crate::map_input::MapInput;
use crate::reading::InputFlags;
use ridgecast::Convex;
use ridgecast_io::internals::check_output;
use ridgecast_io::{HeightMap, MeshData, ReadOptions, SceneFile};
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Reads one height map from its tiles, of which there is at least one.
pub fn read_map(tiles: &[impl AsRef<Path>], options: &ReadOptions) -> Result<HeightMap, Failure> {
    MapInput::open(tiles, options)?.read()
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

pub fn warn_about(path: &Path, warnings: &[String], unused_flags: Option<&str>) {
    for warning in warnings.iter().map(String::as_str).chain(unused_flags) {
        warn(format!("{}: {warning}", path.display()));
    }
}

/// Refuses an output that would replace any file that has been read. Writing checks that too, but
/// only after the work is done.
pub fn refuse_overwrite<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    Ok(outputs.into_iter().try_for_each(|output| check_output(output))?)
}
