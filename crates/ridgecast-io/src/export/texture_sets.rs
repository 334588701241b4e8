//! Writes the textures of each tile of heights, in the sizes and files that its engine takes.

use super::job::{Job, TEXTURES_SHARE};
use super::preset::Preset;
use super::textures::{Layer, Texture};
use super::tiling;
use crate::elevation::Heights;
use crate::error::FileError;
use std::path::Path;

/// `path` is that of the heights. They have `size` samples, which stand `step` cells of `window`
/// apart, and are split into tiles of `tile_size`.
pub(super) fn write_textures(
    job: &mut Job<'_>,
    path: &Path,
    window: &Heights<'_>,
    (size, step, tile_size): ([usize; 2], [f64; 2], Option<usize>),
) -> Result<(), FileError> {
    let (preset, surface) = (job.options.preset, window.surface());
    let surface = &surface.map_err(|fault| fault.in_file(path))?;
    let layers = Layer::all_for(preset);
    for (number, &layer) in layers.iter().enumerate() {
        let named = layer.path(path);
        let tiles = tiling::split(&named, size, tile_size, preset);
        let tiles = tiles.map_err(|fault| fault.in_file(path))?;
        for (done, tile) in tiles.iter().enumerate() {
            let texture = Texture {
                surface,
                window,
                start: [0, 1].map(|axis| tile.start[axis] as f64 * step[axis]),
                extent: [0, 1].map(|axis| (tile.size[axis] - 1) as f64 * step[axis]),
                // Unity's splat maps are powers of two, and its heights one more.
                size: tile.size.map(|side| side - usize::from(preset == Some(Preset::Unity))),
            };
            texture.add(&mut job.files, &tile.path, layer)?;
            let share =
                (number as f64 + (done + 1) as f64 / tiles.len() as f64) / layers.len() as f64;
            (job.progress)(1.0 - TEXTURES_SHARE * (1.0 - share));
        }
    }
    Ok(())
}
