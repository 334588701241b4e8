//! Mosaicking: joins adjacent tiles into one map, without resampling.

use super::layer::{Layer, named};
use super::map::{HeightMap, checked_sides};
use super::patchwork::{Patch, Patchwork};
use crate::error::{Fault, FileError};
use crate::geo::{Crs, Place};
use ridgecast::{Lattice, Region};

/// How far a tile's samples may lie from the first tile's grid, in cells. Headers round their numbers.
pub(super) const TOLERATED_SHIFT: f64 = 0.01;

/// Where two tiles overlap, the earlier one wins.
pub(super) fn join(tiles: Vec<Layer<'_>>) -> Result<Layer<'_>, FileError> {
    debug_assert!(!tiles.is_empty());
    let (path, first) = (tiles[0].path.clone(), tiles[0].header.place.clone());
    let starts = tiles
        .iter()
        .map(|tile| start_of(tile, &tiles[0]).map_err(|fault| fault.in_file(&tile.path)));
    let starts: Vec<[i64; 2]> = starts.collect::<Result<_, _>>()?;
    let spans = |axis: usize| {
        starts.iter().zip(&tiles).map(move |(start, tile)| (start[axis], tile.header.size[axis]))
    };
    let low = [0, 1].map(|axis| spans(axis).fold(0, |low, (start, _)| start.min(low)));
    let high = [0, 1]
        .map(|axis| spans(axis).fold(0, |high, (start, side)| (start + side as i64).max(high)));
    let size = checked_sides([0, 1].map(|axis| high[axis].abs_diff(low[axis])))
        .map_err(|fault| fault.within("together with the other tiles").in_file(&path))?;

    // Take the origin from the outermost tile. Counting cells from the first tile would round it.
    let outermost = |axis: usize| {
        tiles
            .iter()
            .map(|tile| tile.header.place.lattice().origin()[axis])
            .fold(f64::INFINITY, f64::min)
    };
    let mut map = HeightMap::new(Vec::new(), size);
    map.place = first.on(Lattice::new([outermost(0), outermost(1)], first.lattice().cell_size()));
    map.nodata = tiles.iter().find_map(|tile| tile.header.nodata);
    let mut patches = Vec::new();
    for (Layer { path, header, samples }, start) in tiles.into_iter().zip(starts) {
        map.warnings.extend(named(&path, header.warnings));
        let region = Region::new([0, 1].map(|axis| start[axis] - low[axis]), header.size);
        patches.push(Patch { path, region, samples });
    }
    let samples = Box::new(Patchwork { path: path.clone(), size, patches, is_layered: false });
    Ok(Layer { path, header: map, samples })
}

/// The index of a tile's south-west sample on the first tile's lattice.
fn start_of(Layer { header: map, .. }: &Layer<'_>, first: &Layer<'_>) -> Result<[i64; 2], Fault> {
    let (own, model, name) = (&map.place, &first.header.place, first.path.display());
    let (Some(origin), Some(cell_size)) = (own.south_west, own.cell_size) else {
        return Err(Fault::new(
            "it does not say where it stands, so it cannot be joined with other tiles",
        ));
    };
    let lattice = model.lattice();
    let start =
        [0, 1].map(|axis| (origin[axis] - lattice.origin()[axis]) / lattice.cell_size()[axis]);
    let stretch = |axis: usize| {
        (cell_size[axis] / lattice.cell_size()[axis] - 1.0).abs() * map.size[axis] as f64
    };
    let counts_depths = |place: &Place| place.crs.as_ref().is_some_and(Crs::counts_depths);
    let cause = if own.crs != model.crs {
        let [own, model] = [own, model]
            .map(|place| place.crs.as_ref().map_or("unknown".into(), ToString::to_string));
        format!("its coordinate system is {own}, but that of {name} is {model}")
    } else if own.metres_per_height() != model.metres_per_height() {
        format!("its heights have another unit than those of {name}")
    } else if counts_depths(own) != counts_depths(model) {
        format!("only one of it and {name} holds depths")
    } else if stretch(0).max(stretch(1)) > TOLERATED_SHIFT {
        format!("its cell size is {cell_size:?}, but that of {name} is {:?}", lattice.cell_size())
    } else if start.iter().any(|index| (index - index.round()).abs() > TOLERATED_SHIFT) {
        format!("its samples lie between those of {name}")
    } else {
        return Ok(start.map(|index| index.round().clamp(-1e15, 1e15) as i64));
    };
    Err(Fault::new(format!("{cause}; bring the tiles to one grid first")))
}

/// Moves tiles by whole turns of longitude if that brings them closer together, as on both sides of
/// the antimeridian, or if some count from 0° to 360°.
pub(super) fn wrap_longitudes(tiles: &mut [Layer<'_>]) {
    let Some(turn) = tiles[0].header.place.crs.as_ref().and_then(Crs::turn) else { return };
    let centre = |Layer { header: map, .. }: &Layer<'_>| map.place.at_share(map.size, [0.5; 2])[0];
    let given: Vec<_> = tiles.iter().map(centre).collect();
    let near: Vec<_> = given.iter().map(|x| x + ((given[0] - x) / turn).round() * turn).collect();
    let least = |all: &[f64]| all.iter().copied().fold(f64::INFINITY, f64::min);
    let span = |all: &[f64]| all.iter().copied().fold(f64::NEG_INFINITY, f64::max) - least(all);
    // Tiles all around the globe are as close either way, and stay as they are.
    if span(&near) + 1e-6 * turn < span(&given) {
        let eastward = if least(&near) < -turn / 2.0 { turn } else { 0.0 };
        for (tile, (given, near)) in tiles.iter_mut().zip(given.iter().zip(&near)) {
            if let Some([west, _]) = &mut tile.header.place.south_west {
                *west += ((near - given) / turn).round() * turn + eastward;
            }
        }
    }
}
