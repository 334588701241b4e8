//! Fits heights to the size, the cell shape and the units that an engine imports.

use super::preset::Preset;
use super::reshape::{fill_holes, pad, resample};
use super::terrain3d;
use crate::elevation::{HeightMap, Heights};
use crate::error::Fault;
use ridgecast::Region;

pub(super) enum Ground<'a> {
    Borrowed(Heights<'a>),
    Owned(HeightMap),
}

pub(super) struct Fitted<'a> {
    pub ground: Ground<'a>,
    /// The side of the tiles: as the user asked, or because the ground is too large for one file.
    pub tile_size: Option<usize>,
    /// The heights before any resampling, and their cells between two samples of `ground`.
    pub source: (Heights<'a>, [f64; 2]),
}

pub(super) fn fit<'a>(
    heights: &Heights<'a>,
    preset: Preset,
    tile_size: Option<usize>,
    warnings: &mut Vec<String>,
) -> Result<Fitted<'a>, Fault> {
    let ([width, height], name) = (heights.size(), preset.name());
    if width.min(height) < 2 {
        return Err(Fault::new(format!(
            "{width}x{height} samples have no cells; an engine needs at least 2x2"
        )));
    }
    // The window of an endless terrain can simply grow or shrink. Any other ground keeps its
    // extent, and is resampled.
    let is_endless = heights.terrain().map(|terrain| terrain.recipe()).is_some_and(|recipe| {
        recipe.guide.is_none() && recipe.corners.is_none() && recipe.period.is_none()
    });
    let (mut size, tile_size) = engine_size(heights.size(), preset.sides(), tile_size, is_endless);
    Region::from(size).sample_count()?;
    let mut heights = heights.clone();
    if is_endless && size != heights.size() {
        warnings.push(format!(
            "{name} does not take {width}x{height} samples, so the window is {}x{}",
            size[0], size[1]
        ));
        heights = heights.part([0; 2], size);
    }
    if let Some(terrain) = heights.terrain().filter(|_| is_endless && preset == Preset::Terrain3d) {
        let (lattice, own) = (terrain.lattice(), heights.place().lattice().origin());
        let first = [0, 1].map(|axis| {
            ((own[axis] - lattice.origin()[axis]) / lattice.cell_size()[axis]).round() as i64
        });
        let origin;
        (origin, size) = terrain3d::covering_window(first, size)?;
        if (origin, size) != (first, heights.size()) {
            warnings.push(format!(
                "{name} takes whole regions, so the window is {}x{} samples from {},{}",
                size[0], size[1], origin[0], origin[1]
            ));
        }
        heights = Heights::of_window(terrain, Region::new(origin, size))?;
    }
    let frame = heights.place().frame(heights.size());
    let [dx, dy] = heights.place().in_metres(&frame).lattice().cell_size();
    let mut step = [0, 1].map(|axis| (heights.size()[axis] - 1) as f64 / (size[axis] - 1) as f64);
    if preset.is_for_godot() && (dx / dy - 1.0).abs() > 1e-9 {
        step = [dx, dy].map(|cell| dx.min(dy) / cell);
        size = [0, 1]
            .map(|axis| (((size[axis] - 1) as f64 / step[axis] + 1e-6) as usize).saturating_add(1));
    }
    let padded = if preset == Preset::Terrain3d { terrain3d::padded_size(size)? } else { size };
    if step == [1.0; 2] && padded == size && frame.scale() == [1.0; 3] && !heights.has_holes()? {
        return Ok(Fitted {
            ground: Ground::Borrowed(heights.clone()),
            tile_size,
            source: (heights, step),
        });
    }

    let mut map = heights.to_map()?.into_metres(&frame);
    match map.summary().holes {
        0 => {}
        holes if holes == map.heights.len() => return Err(Fault::new("every sample is a hole")),
        holes => {
            fill_holes(&mut map.heights, map.size);
            warnings.push(format!(
                "{name}'s heights have no holes, so {holes} are filled from the ground around them"
            ));
        }
    }
    if step != [1.0; 2] {
        let error;
        (map, error) = resample(&map, size, step)?;
        warnings.push(format!(
            "{name} does not take {width}x{height} samples on cells of {dx:.2} by {dy:.2} m, so they are resampled to {}x{}; no height moves by more than {} m",
            size[0], size[1], (error * 100.0).ceil() / 100.0
        ));
    }
    if padded != size {
        map = pad(&map, padded)?;
        warnings.push(format!(
            "{name} takes whole regions, so the east and north borders are repeated out to {}x{} samples",
            padded[0], padded[1]
        ));
    }
    Ok(Fitted { ground: Ground::Owned(map), tile_size, source: (heights, step) })
}

/// Chooses a size that is made of the engine's allowed `sides`. Also returns the side of the tiles,
/// if it needs several.
fn engine_size(
    size: [usize; 2],
    sides: &[usize],
    tile_size: Option<usize>,
    may_shrink: bool,
) -> ([usize; 2], Option<usize>) {
    let Some(&largest) = sides.last() else { return (size, tile_size) };
    // Allow shrinking by 2%, because Unreal's sides lie just under the powers of two: 1025 should
    // become 1009, and not 2017.
    let least = size.map(|samples| if may_shrink { samples - samples / 50 } else { samples });
    match (tile_size, sides.iter().find(|&&side| side >= least[0].max(least[1]))) {
        (None, Some(&side)) => ([side; 2], None),
        _ => {
            let side = tile_size.unwrap_or(largest);
            (least.map(|samples| (samples - 1).div_ceil(side - 1) * (side - 1) + 1), Some(side))
        }
    }
}
