//! The affine geotransform from a raster's pixels to positions, as a GeoTIFF or a world file gives
//! it.

use super::map::{HeightMap, flip};
use crate::error::Fault;
use crate::geo::Place;
use crate::links;
use crate::source::Files;
use crate::text::numbers::DecimalMark;
use std::path::Path;

#[derive(Clone, Copy)]
pub(super) struct Affine {
    /// Where the outer corner of the first pixel stands.
    pub corner: [f64; 2],
    pub per_column: [f64; 2],
    pub per_row: [f64; 2],
}

impl Affine {
    /// Corrects a transform whose `corner` is really the centre of the first pixel, by moving it
    /// half a pixel back.
    pub fn uncentred(self) -> Self {
        let corner = [0, 1]
            .map(|axis| self.corner[axis] - (self.per_column[axis] + self.per_row[axis]) / 2.0);
        Self { corner, ..self }
    }

    /// Reads a world file such as `map.tfw`, if there is one.
    pub fn beside(files: &Files<'_>, raster: &Path) -> Result<Option<Self>, Fault> {
        let own = links::extension(raster);
        let short = if own == "png" { "pgw" } else { "tfw" };
        let found = [short, &format!("{own}w"), "wld"]
            .into_iter()
            .find_map(|each| files.read_beside(raster, each).transpose());
        let Some((path, text)) = found.transpose()? else { return Ok(None) };
        let words = || {
            text.lines().flat_map(|line| line.split('#').next().unwrap_or("").split_whitespace())
        };
        let mark = DecimalMark::infer(words(), '.');
        let numbers: Result<Vec<f64>, _> = words().map(|word| mark.parse(word)).collect();
        match numbers.as_deref() {
            Ok(&[a, d, b, e, x, y]) => {
                Ok(Some(Self { corner: [x, y], per_column: [a, d], per_row: [b, e] }.uncentred()))
            }
            Ok(other) => Err(format!("a world file has six numbers, and this has {}", other.len())),
            Err(cause) => Err(format!("a value {cause}")),
        }
        .map_err(|cause| Fault::new(cause).within(path.display()))
    }

    /// GDAL reports the identity for a raster that has no place, and scripts copy it into files.
    pub fn is_identity(&self) -> bool {
        [self.corner, self.per_column, self.per_row] == [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    }

    /// Whether the file has the east column first, and whether it has the south row first.
    pub fn flips(&self) -> [bool; 2] {
        [self.per_column[0] < 0.0, self.per_row[1] > 0.0 && !self.is_identity()]
    }

    /// Sets the map's place, and flips any heights so that north is up and east is right.
    pub fn place(self, map: &mut HeightMap) -> Result<(), Fault> {
        /// The drift across the whole map, in cells, below which the grid counts as not rotated.
        const NEGLIGIBLE: f64 = 1e-6;
        let Self { corner: [x, y], per_column: [dx, drift_y], per_row: [drift_x, dy] } = self;
        if self.is_identity() {
            return Ok(());
        }
        let [width, height] = map.size.map(|side| side as f64);
        if (drift_x * height).abs() > NEGLIGIBLE * dx.abs()
            || (drift_y * width).abs() > NEGLIGIBLE * dy.abs()
        {
            return Err(Fault::new(
                "its grid is rotated or sheared; turn it north up first, as gdalwarp does",
            ));
        }
        flip(&mut map.heights, map.size[0], self.flips());
        let corner = [x + dx.min(0.0) * width, y + dy.max(0.0) * height];
        let mut place = Place::from_corner(corner, [dx.abs(), dy.abs()], map.size[1]);
        (place.crs, place.height_unit) = (map.place.crs.take(), map.place.height_unit);
        map.place = place;
        Ok(())
    }
}
