//! Splits a map into tiles that share their borders, and names them.

use super::preset::Preset;
use crate::atomic::FileSet;
use crate::error::Fault;
use crate::links::folder_of;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const MOST_TILES: usize = 1 << 16;

pub(super) struct Tile {
    pub path: PathBuf,
    /// Its south-west sample, counted from the map's.
    pub start: [usize; 2],
    pub size: [usize; 2],
}

/// Splits a map into tiles of `side` samples. Without a `side`, it is one tile that keeps the name
/// `path`.
pub(super) fn split(
    path: &Path,
    size: [usize; 2],
    side: Option<usize>,
    preset: Option<Preset>,
) -> Result<Vec<Tile>, Fault> {
    let Some(side) = side else {
        return Ok(vec![Tile { path: path.to_owned(), start: [0; 2], size }]);
    };
    debug_assert!(side >= 2, "neighbours share a sample, so a tile must have a cell");
    let [across, down] = size.map(|samples| (samples - 1).div_ceil(side - 1).max(1));
    if across * down > MOST_TILES {
        return Err(Fault::new(format!(
            "that makes {across}x{down} tiles, and the limit is {MOST_TILES}; raise --tile-size"
        )));
    }
    let tile = |[x, y]: [usize; 2]| {
        // Unity counts along its z axis, which points north. Others count an image's rows.
        let row = if preset == Some(Preset::Unity) { y } else { down - 1 - y };
        let start = [x, y].map(|index| index * (side - 1));
        Tile {
            path: tile_path(path, [x, row], preset),
            start,
            size: [0, 1].map(|axis| side.min(size[axis] - start[axis])),
        }
    };
    Ok((0..down).flat_map(|y| (0..across).map(move |x| [x, y])).map(tile).collect())
}

fn tile_path(path: &Path, [column, row]: [usize; 2], preset: Option<Preset>) -> PathBuf {
    let suffix = match preset {
        Some(Preset::Unity) => format!("_{column}_{row}."),
        _ => format!("_x{column}_y{row}."),
    };
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.extend([suffix.as_ref(), path.extension().unwrap_or_default()]);
    path.with_file_name(name)
}

/// A warning about the files that are named like tiles of `path`, but are not among `new`. Whoever
/// imports the folder would take them for part of the set.
pub(super) fn stale_tiles(path: &Path, preset: Option<Preset>, new: &FileSet) -> Option<String> {
    const MOST_NAMED: usize = 4;
    let new: HashSet<_> = new.paths().collect();
    let as_tile = |entry: std::fs::DirEntry| {
        let found = path.with_file_name(entry.file_name());
        let stem = found.file_stem()?.to_string_lossy();
        let mut numbers = stem.rsplit('_').map(|part| part.trim_start_matches(['x', 'y']).parse());
        let (row, column) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        let is_stale = found == tile_path(path, [column, row], preset) && !new.contains(&*found);
        is_stale.then(|| found.display().to_string())
    };
    let entries = folder_of(path).join(".").read_dir().ok()?;
    let mut stale: Vec<_> = entries.flatten().filter_map(as_tile).collect();
    stale.sort();
    if stale.len() > MOST_NAMED + 1 {
        let more = stale.split_off(MOST_NAMED).len();
        stale.push(format!("and {more} more"));
    }
    (!stale.is_empty()).then(|| {
        format!("stale tiles of an older set are still there; remove {}", stale.join(", "))
    })
}
