//! Splits a map into tiles that share their borders, and names them.

use super::preset::Preset;
use crate::error::Fault;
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
        let suffix = if preset == Some(Preset::Unity) {
            format!("_{x}_{y}.")
        } else {
            format!("_x{x}_y{}.", down - 1 - y)
        };
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.extend([suffix.as_ref(), path.extension().unwrap_or_default()]);
        let start = [x, y].map(|index| index * (side - 1));
        Tile {
            path: path.with_file_name(name),
            start,
            size: [0, 1].map(|axis| side.min(size[axis] - start[axis])),
        }
    };
    Ok((0..down).flat_map(|y| (0..across).map(move |x| [x, y])).map(tile).collect())
}
