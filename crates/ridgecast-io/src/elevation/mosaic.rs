//! Mosaicking: joins adjacent tiles into one map, without resampling.

use super::map::{HeightMap, allocate, checked_count, is_mostly_stored};
use crate::error::{Fault, FileError};
use crate::geo::{Crs, Place};
use ridgecast::Lattice;
use std::path::PathBuf;

/// How far a tile's samples may lie from the first tile's grid, in cells. Headers round their numbers.
pub(super) const TOLERATED_SHIFT: f64 = 0.01;

/// While tiles are pasted, each height is stored XORed with these bits, so that zeroed memory means
/// a hole. The map's pages are then touched only as tiles are pasted and freed, which lowers the
/// peak memory.
const HOLE_BITS: u32 = f32::NAN.to_bits();

pub(super) struct Tile {
    pub path: PathBuf,
    pub map: HeightMap,
}

/// Where two tiles overlap, the earlier one wins.
pub(super) fn join(tiles: Vec<Tile>) -> Result<HeightMap, FileError> {
    debug_assert!(!tiles.is_empty());
    let (first_path, first) = (tiles[0].path.clone(), tiles[0].map.place.clone());
    let starts = tiles
        .iter()
        .map(|tile| start_of(tile, &tiles[0]).map_err(|fault| fault.in_file(&tile.path)));
    let starts: Vec<[i64; 2]> = starts.collect::<Result<_, _>>()?;
    let spans = |axis: usize| {
        starts.iter().zip(&tiles).map(move |(start, tile)| (start[axis], tile.map.size[axis]))
    };
    let low = [0, 1].map(|axis| spans(axis).fold(0, |low, (start, _)| start.min(low)));
    let high = [0, 1]
        .map(|axis| spans(axis).fold(0, |high, (start, side)| (start + side as i64).max(high)));
    let sides = [0, 1].map(|axis| high[axis].abs_diff(low[axis]));

    let stored = tiles.iter().map(|tile| tile.map.heights.len()).sum();
    let make_room = || {
        let (size, count) = checked_count(sides)?;
        match is_mostly_stored(count, stored) {
            true => Ok((size, allocate::<u32>(count)?)),
            false => Err(Fault::new(format!(
                "{}x{} samples, nearly all holes; give adjacent tiles",
                size[0], size[1]
            ))),
        }
    };
    let (size, mut bits) = make_room()
        .map_err(|fault| fault.within("together with the other tiles").in_file(&first_path))?;

    // Take the origin from the outermost tile. Counting cells from the first tile would round it.
    let outermost = |axis: usize| {
        tiles
            .iter()
            .map(|tile| tile.map.place.lattice().origin()[axis])
            .fold(f64::INFINITY, f64::min)
    };
    let mut map = HeightMap::new(Vec::new(), size);
    map.place = first.on(Lattice::new([outermost(0), outermost(1)], first.lattice().cell_size()));
    map.nodata = tiles.iter().find_map(|tile| tile.map.nodata);
    for (Tile { path, map: tile }, start) in tiles.into_iter().zip(starts) {
        let [column, row] = [start[0] - low[0], high[1] - start[1] - tile.size[1] as i64];
        let (clashes, worst) =
            paste(&tile, &mut bits[row as usize * size[0] + column as usize..], size[0]);
        let clash = format!(
            "{clashes} of its heights differ from those of an earlier tile in the same place, by up to {worst}"
        );
        if clashes > tile.heights.len() / 2 {
            return Err(Fault::new(format!("{clash}; give tiles of one surface")).in_file(&path));
        }
        let warnings = tile
            .warnings
            .into_iter()
            .chain((clashes > 0).then(|| format!("{clash}; the earlier ones count")));
        let name = path.file_name().unwrap_or_default().display();
        map.warnings.extend(warnings.map(|warning| format!("{name}: {warning}")));
    }
    bits.iter_mut().for_each(|bits| *bits ^= HOLE_BITS);
    map.heights = bytemuck::cast_vec(bits);
    Ok(map)
}

/// Copies a tile into the holes of `target`. Returns how many of its heights differ from those
/// already there, and the largest difference.
fn paste(tile: &HeightMap, target: &mut [u32], stride: usize) -> (usize, f32) {
    let (mut clashes, mut worst) = (0, 0.0f32);
    for (heights, target) in tile.heights.chunks(tile.size[0]).zip(target.chunks_mut(stride)) {
        for (&height, bits) in heights.iter().zip(target).filter(|(height, _)| !height.is_nan()) {
            let earlier = f32::from_bits(*bits ^ HOLE_BITS);
            if earlier.is_nan() {
                *bits = height.to_bits() ^ HOLE_BITS;
            } else if earlier != height {
                (clashes, worst) = (clashes + 1, worst.max((earlier - height).abs()));
            }
        }
    }
    (clashes, worst)
}

/// The index of a tile's south-west sample on the first tile's lattice.
fn start_of(Tile { map, .. }: &Tile, first: &Tile) -> Result<[i64; 2], Fault> {
    let (own, model, name) = (&map.place, &first.map.place, first.path.display());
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
pub(super) fn wrap_longitudes(tiles: &mut [Tile]) {
    let Some(turn) = tiles[0].map.place.crs.as_ref().and_then(Crs::turn) else { return };
    let centre = |Tile { map, .. }: &Tile| map.place.at_share(map.size, [0.5; 2])[0];
    let given: Vec<_> = tiles.iter().map(centre).collect();
    let near: Vec<_> = given.iter().map(|x| x + ((given[0] - x) / turn).round() * turn).collect();
    let least = |all: &[f64]| all.iter().copied().fold(f64::INFINITY, f64::min);
    let span = |all: &[f64]| all.iter().copied().fold(f64::NEG_INFINITY, f64::max) - least(all);
    // Tiles all around the globe are as close either way, and stay as they are.
    if span(&near) + 1e-6 * turn < span(&given) {
        let eastward = if least(&near) < -turn / 2.0 { turn } else { 0.0 };
        for (tile, (given, near)) in tiles.iter_mut().zip(given.iter().zip(&near)) {
            if let Some([west, _]) = &mut tile.map.place.south_west {
                *west += ((near - given) / turn).round() * turn + eastward;
            }
        }
    }
}
