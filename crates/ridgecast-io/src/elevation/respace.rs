//! Joins tiles whose spacing in longitude widens toward the poles, as that of Copernicus tiles does
//! at 50° and that of ALOS tiles at 60°. The wider ones are resampled along their rows.

use super::layer::{Layer, Samples};
use super::map::{HeightMap, allocate, checked_sides, is_mostly_stored};
use super::mosaic::{self, TOLERATED_SHIFT};
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::geo::Crs;
use rayon::prelude::*;
use ridgecast::internals::support::RegionMath;
use ridgecast::{Lattice, Region};
use std::path::PathBuf;

/// Joins tiles as [`mosaic::join`] does, on the closest spacing among them.
pub(super) fn join(mut tiles: Vec<Layer<'_>>) -> Result<Layer<'_>, FileError> {
    mosaic::wrap_longitudes(&mut tiles);
    let cell = |tile: &Layer<'_>| tile.header.place.lattice().cell_size();
    let is_spaced_like = |tile: &Layer<'_>, other: &Layer<'_>, axis: usize| {
        (cell(tile)[axis] / cell(other)[axis] - 1.0).abs() * tile.header.size[axis] as f64
            <= TOLERATED_SHIFT
    };
    let has_the_same_rows = |tile: &Layer<'_>| {
        tile.header.place.crs.as_ref().is_some_and(Crs::is_geographic)
            && is_spaced_like(tile, &tiles[0], 1)
    };
    if !tiles.iter().all(has_the_same_rows)
        || tiles.iter().all(|tile| is_spaced_like(tile, &tiles[0], 0))
    {
        return mosaic::join(tiles);
    }

    // Tiles of one spacing are joined first, so that resampling reaches across their seams.
    let mut groups: Vec<Vec<Layer<'_>>> = Vec::new();
    for tile in tiles {
        match groups.iter_mut().find(|group| is_spaced_like(&tile, &group[0], 0)) {
            Some(group) => group.push(tile),
            None => groups.push(vec![tile]),
        }
    }
    let (mut zones, mut warnings) = (Vec::new(), Vec::new());
    for group in groups {
        let mut zone = mosaic::join(group)?;
        warnings.append(&mut zone.header.warnings);
        zones.push(zone);
    }
    let closest = zones.iter().min_by(|one, other| cell(one)[0].total_cmp(&cell(other)[0]));
    let closest = closest.expect("tiles of two spacings make two zones");
    let (lattice, columns) = (closest.header.place.lattice(), closest.header.size[0]);
    let on_one_spacing = zones.into_iter().map(|zone| {
        let [own, wanted] = [cell(&zone)[0], lattice.cell_size()[0]];
        if own == wanted {
            return Ok(zone);
        }
        warnings.push(format!(
            "{}, and any tile spaced like it, has its columns {:.4} times as far apart as others; they are resampled linearly to match",
            zone.path.file_name().unwrap_or_default().display(),
            own / wanted
        ));
        resampled(zone, lattice, columns)
    });
    let mut map = mosaic::join(on_one_spacing.collect::<Result<_, _>>()?)?;
    map.header.warnings.splice(..0, warnings);
    Ok(map)
}

/// A zone at the longitudes of `lattice`, whose own map has `columns` of them.
fn resampled(zone: Layer<'_>, lattice: Lattice, columns: usize) -> Result<Layer<'_>, FileError> {
    let Layer { path, header: map, samples: source } = zone;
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
    let size = checked_sides([(last - first + 1.0) as u64, height as u64])
        .map_err(|fault| fault.in_file(&path))?;
    if !is_mostly_stored(size[0] * height, width * height) {
        let cause = "its cells are far wider than those of other tiles; leave it out";
        return Err(Fault::new(cause).in_file(&path));
    }
    let south_west = [origin + first * cell, own.origin()[1]];
    let place = map.place.on(Lattice::new(south_west, [cell, own.cell_size()[1]]));
    let header = HeightMap { place, nodata: map.nodata, ..HeightMap::new(Vec::new(), size) };
    let samples =
        Resampled { path: path.clone(), source, widths: [width, size[0]], first, west, stride };
    Ok(Layer { path, header, samples: Box::new(samples) })
}

/// Interpolates each row linearly. `first`, `west` and `stride` count new columns: they are the places of the
/// first new and the first old column, and the step between old ones.
struct Resampled<'a> {
    path: PathBuf,
    source: Box<dyn Samples + 'a>,
    /// The old and the new one.
    widths: [usize; 2],
    first: f64,
    west: f64,
    stride: f64,
}

impl Resampled<'_> {
    /// Where a new column lies among the old ones.
    fn old_place(&self, column: i64) -> f64 {
        ((self.first + column as f64 - self.west) / self.stride)
            .clamp(0.0, (self.widths[0] - 1) as f64)
    }

    fn old_region(&self, region: Region) -> Region {
        let ([west, south], [east, north]) = (region.origin(), region.end());
        let (west, east) = (self.old_place(west).floor(), self.old_place(east).ceil());
        Region::spanning([west as i64, south], [east as i64, north]).expect("places grow eastward")
    }
}

impl Samples for Resampled<'_> {
    fn read(
        &self,
        region: Region,
        warnings: &mut Vec<String>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, FileError> {
        let ([width, height], needed) = (region.size(), self.old_region(region));
        let old = self.source.read(needed, warnings, progress)?;
        let mut heights =
            allocate::<f32>(width * height).map_err(|fault| fault.in_file(&self.path))?;
        heights.par_chunks_mut(width).zip(old.par_chunks(needed.size()[0])).for_each(
            |(new, old)| {
                for (column, height) in (region.origin()[0]..).zip(new) {
                    let at = self.old_place(column) - needed.origin()[0] as f64;
                    // A sample that both grids have keeps its height, even beside a hole.
                    *height = if (at - at.round()).abs() * self.stride <= TOLERATED_SHIFT {
                        old[at.round() as usize]
                    } else {
                        let [left, right] = [0, 1].map(|step| f64::from(old[at as usize + step]));
                        (left + (right - left) * at.fract()) as f32
                    };
                }
            },
        );
        Ok(heights)
    }

    fn block_at(&self, index @ [column, row]: [i64; 2]) -> Region {
        let old = self.source.block_at([self.old_place(column) as i64, row]);
        let [first, last] = [old.origin(), old.end()].map(|[x, y]| {
            let place = (x as f64 * self.stride + self.west - self.first) as i64;
            [place.clamp(0, self.widths[1] as i64 - 1), y]
        });
        let own = Region::new(index, [1, 1]);
        Region::spanning(first, last).map_or(own, |block| block.joined_with(&own))
    }

    fn is_stored(&self, region: Region) -> bool {
        self.source.is_stored(self.old_region(region))
    }
}
