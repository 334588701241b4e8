//! Boolean rasters, such as viewsheds and shadows.

use super::options::{WriteOptions, Written};
use super::write::write_heights;
use crate::atomic::FileSet;
use crate::elevation::{Format, HeightMap, Heights};
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::geo::Place;
use std::path::Path;

/// Yes, no or unknown for each sample of a map, as in a viewshed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mask {
    /// Row-major with the north row first.
    pub cells: Vec<Option<bool>>,
    /// Width and height, in samples.
    pub size: [usize; 2],
    /// Where the samples stand.
    pub place: Place,
}

impl Mask {
    /// A mask on the grid of a map in that place.
    pub fn new(cells: Vec<Option<bool>>, size: [usize; 2], place: &Place) -> Self {
        Self { cells, size, place: place.without_heights() }
    }

    /// Converts it to a map with 1 for yes, 0 for no, and NaN for unknown.
    pub fn to_map(&self) -> HeightMap {
        let values = self.cells.iter().map(|cell| cell.map_or(f32::NAN, f32::from));
        HeightMap::on_grid(values.collect(), self.size, &self.place)
    }
}

/// Writes 1, 0 and nodata: as bytes in a GeoTIFF, where nodata is 255, and otherwise as [`write_heights`] does.
///
/// # Errors
/// If the extension is unknown, the size and the cells disagree, or writing fails.
pub fn write_mask(path: impl AsRef<Path>, mask: &Mask) -> Result<Written, FileError> {
    let (path, mut files) = (path.as_ref(), FileSet::default());
    let is_whole =
        !mask.cells.is_empty() && mask.size[0].checked_mul(mask.size[1]) == Some(mask.cells.len());
    if !is_whole || Format::of(path).ok() != Some(Format::GeoTiff) {
        let map = mask.to_map();
        let values = Heights::of_map(&map).map_err(|error| Fault::from(error).in_file(path))?;
        return write_heights(path, &values, &WriteOptions::default(), &|_| {});
    }
    let written = if_enabled!(
        "geotiff",
        files.add(path, |out| {
            crate::elevation::geotiff::write_byte_tiff(out, &mask.cells, mask.size, &mask.place)
        })
    );
    written.unwrap_or_else(|fault| Err(fault.in_file(path)))?;
    let warnings = Format::stale_side_file(path).into_iter().collect();
    Ok(Written { files: files.commit()?, size: Some(mask.size), warnings, ..Written::default() })
}
