//! Joins tiles whose spacing in longitude widens toward the poles, as that of Copernicus tiles does
//! at 50° and that of ALOS tiles at 60°. The wider ones are resampled along their rows.

use super::map::{HeightMap, allocate, checked_count, is_mostly_stored};
use super::mosaic::{self, TOLERATED_SHIFT, Tile};
use crate::error::{Fault, FileError};
use crate::geo::Crs;
use rayon::prelude::*;
use ridgecast::Lattice;

/// Joins tiles as [`mosaic::join`] does, on the closest spacing among them.
pub(super) fn join(mut tiles: Vec<Tile>) -> Result<HeightMap, FileError> {
    mosaic::wrap_longitudes(&mut tiles);
    let cell = |tile: &Tile| tile.map.place.lattice().cell_size();
    let is_spaced_like = |tile: &Tile, other: &Tile, axis: usize| {
        (cell(tile)[axis] / cell(other)[axis] - 1.0).abs() * tile.map.size[axis] as f64
            <= TOLERATED_SHIFT
    };
    let has_the_same_rows = |tile: &Tile| {
        tile.map.place.crs.as_ref().is_some_and(Crs::is_geographic)
            && is_spaced_like(tile, &tiles[0], 1)
    };
    if !tiles.iter().all(has_the_same_rows)
        || tiles.iter().all(|tile| is_spaced_like(tile, &tiles[0], 0))
    {
        return mosaic::join(tiles);
    }

    // Tiles of one spacing are joined first, so that resampling reaches across their seams.
    let mut groups: Vec<Vec<Tile>> = Vec::new();
    for tile in tiles {
        match groups.iter_mut().find(|group| is_spaced_like(&tile, &group[0], 0)) {
            Some(group) => group.push(tile),
            None => groups.push(vec![tile]),
        }
    }
    let (mut zones, mut warnings) = (Vec::new(), Vec::new());
    for group in groups {
        let (path, mut map) = (group[0].path.clone(), mosaic::join(group)?);
        warnings.append(&mut map.warnings);
        zones.push(Tile { path, map });
    }
    let closest = zones.iter().min_by(|one, other| cell(one)[0].total_cmp(&cell(other)[0]));
    let closest = closest.expect("tiles of two spacings make two zones");
    let (lattice, columns) = (closest.map.place.lattice(), closest.map.size[0]);
    for Tile { path, map } in zones.iter_mut() {
        let [own, wanted] = [map.place.lattice(), lattice].map(|each| each.cell_size()[0]);
        if own != wanted {
            *map = resampled(map, lattice, columns).map_err(|fault| fault.in_file(path))?;
            warnings.push(format!(
                "{}, and any tile spaced like it, has its columns {:.4} times as far apart as others; they are resampled linearly to match",
                path.file_name().unwrap_or_default().display(),
                own / wanted
            ));
        }
    }
    let mut map = mosaic::join(zones)?;
    map.warnings.splice(..0, warnings);
    Ok(map)
}

/// Interpolates each row at the longitudes of `lattice`, whose own map has `columns` of them.
fn resampled(map: &HeightMap, lattice: Lattice, columns: usize) -> Result<HeightMap, Fault> {
    let (own, [width, height]) = (map.place.lattice(), map.size);
    let (origin, cell) = (lattice.origin()[0], lattice.cell_size()[0]);
    // These count the new columns.
    let (west, stride) = ((own.origin()[0] - origin) / cell, own.cell_size()[0] / cell);
    let east = west + stride * (width - 1) as f64;
    // A wide cell reaches past its sample. The border's heights carry on there, as far as the other
    // map goes, so that no strip of holes is left beside it.
    let first = (west - TOLERATED_SHIFT).ceil().min((west - stride / 2.0).ceil().max(0.0));
    let reach = (east + stride - 1.0 + TOLERATED_SHIFT).floor().min(columns as f64 - 1.0);
    let last = (east + TOLERATED_SHIFT).floor().max(reach).max(first);
    let (size, count) = checked_count([(last - first + 1.0) as u64, height as u64])?;
    if !is_mostly_stored(count, map.heights.len()) {
        return Err(Fault::new("its cells are far wider than those of other tiles; leave it out"));
    }

    let mut heights = allocate::<f32>(count)?;
    heights.par_chunks_mut(size[0]).zip(map.heights.par_chunks(width)).for_each(|(new, old)| {
        for (column, height) in new.iter_mut().enumerate() {
            let at = ((first + column as f64 - west) / stride).clamp(0.0, (width - 1) as f64);
            // A sample that both grids have keeps its height, even beside a hole.
            *height = if (at - at.round()).abs() * stride <= TOLERATED_SHIFT {
                old[at.round() as usize]
            } else {
                let [left, right] = [0, 1].map(|step| f64::from(old[at as usize + step]));
                (left + (right - left) * at.fract()) as f32
            };
        }
    });
    let south_west = [origin + first * cell, own.origin()[1]];
    let place = map.place.on(Lattice::new(south_west, [cell, own.cell_size()[1]]));
    Ok(HeightMap { place, nodata: map.nodata, ..HeightMap::new(heights, size) })
}
