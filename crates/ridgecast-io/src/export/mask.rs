//! Boolean rasters, such as viewsheds and shadows.

use super::options::{WriteOptions, Written};
use super::write::write_heights;
use crate::elevation::{HeightMap, Heights, RowSource, SampleType, heights_of_rows};
use crate::error::{Fault, FileError};
use crate::geo::Place;
use ridgecast::internals::support::{RegionMath, invalid_value};
use ridgecast::{Error, Region};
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

#[doc(hidden)]
impl RowSource for Mask {
    fn fill(&self, region: Region, values: &mut [f32]) -> Result<(), String> {
        let whole = Region::from(self.size);
        for (row, values) in whole.rows_of(&region).zip(values.chunks_mut(region.size()[0])) {
            let cells = values.iter_mut().zip(&self.cells[row]);
            cells.for_each(|(value, cell)| *value = cell.map_or(f32::NAN, f32::from));
        }
        Ok(())
    }
}

impl<'a> Heights<'a> {
    /// A mask as 1, 0 and nodata. A GeoTIFF gets bytes, where nodata is 255.
    ///
    /// # Errors
    /// If its size and its cells disagree, or its place is outside the limits.
    pub fn of_mask(mask: &'a Mask) -> Result<Self, Error> {
        let (region, cells) = (Region::from(mask.size), mask.cells.len());
        let count = region.sample_count()?;
        if count != cells {
            return Err(invalid_value(
                "the number of cells",
                cells,
                format!("the mask's size needs {count}"),
            ));
        }
        mask.place.lattice().validate()?;
        Ok(heights_of_rows(mask, region, mask.place.clone(), SampleType::Unsigned(1)))
    }
}

/// Writes [`Heights::of_mask`] as [`write_heights`] does by default.
///
/// # Errors
/// If the extension is unknown, the size and the cells disagree, or writing fails.
pub fn write_mask(path: impl AsRef<Path>, mask: &Mask) -> Result<Written, FileError> {
    let values =
        Heights::of_mask(mask).map_err(|error| Fault::from(error).in_file(path.as_ref()))?;
    write_heights(path, &values, &WriteOptions::default(), &|_| {})
}
