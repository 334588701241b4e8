//! The result of a viewshed on its grid. Only what the observers reach is held, so that it can be written on a
//! huge grid row by row.

use super::observer_view::VISIBLE;
use super::runs::Tally;
use crate::error::Error;
use crate::ground::{Grid, Ground, Samples};
use crate::parallel::for_each_chunk;
use ridgecast::Region;
use ridgecast::internals::support::{RegionMath, zeroed};
use ridgecast_io::internals::{RowSource, SampleType, heights_of_rows};
use ridgecast_io::{HeightMap, Heights, Mask};

/// A result that has not been spread over its grid yet.
pub struct Sheet<'a> {
    pub(crate) ground: &'a Ground<'a>,
    pub(super) region: Region,
    pub(super) content: Content,
}

pub(super) enum Content {
    /// Those of one observer's window.
    Visibility(Region, Vec<u8>),
    LeastHeights(Region, Vec<f32>),
    Counts(Tally),
}

/// The ground is read in bands of this many rows, which is a GeoTIFF's usual tile.
const ROWS_PER_BAND: usize = 512;

impl Sheet<'_> {
    /// For writing. A GeoTIFF gets visibility as bytes, and counts as integers if that is asked for.
    pub fn heights(&self, has_integers: bool) -> Heights<'_> {
        let sample_type = match &self.content {
            Content::Visibility(..) => SampleType::Unsigned(1),
            Content::Counts(tally) if has_integers => SampleType::of_counts(tally.observers),
            _ => SampleType::Float,
        };
        heights_of_rows(self, self.region, self.ground.place_of(self.region), sample_type)
    }

    pub(crate) fn has_counts(&self) -> bool {
        matches!(self.content, Content::Counts(_))
    }

    /// The visibility on the whole grid, or `None` for another result.
    pub fn to_mask(&self) -> Option<Mask> {
        let Content::Visibility(window, cells) = &self.content else { return None };
        let mut all = vec![None; self.region.size().iter().product()];
        spread(&mut all, self.region, (cells, *window), |cell| {
            (cell <= VISIBLE).then_some(cell == VISIBLE)
        });
        Some(Mask::new(all, self.region.size(), &self.ground.place_of(self.region)))
    }

    /// The values on the whole grid.
    ///
    /// # Errors
    /// If the memory is refused, or the ground under counts cannot be read.
    pub fn to_map(&self) -> Result<HeightMap, Error> {
        let mut values = zeroed(self.region.sample_count()?)?;
        self.fill_part(self.region, &mut values)?;
        Ok(HeightMap::on_grid(values, self.region.size(), &self.ground.place_of(self.region)))
    }

    fn fill_part(&self, part: Region, values: &mut [f32]) -> Result<(), Error> {
        match &self.content {
            Content::Visibility(window, cells) => {
                values.fill(f32::NAN);
                spread(values, part, (cells, *window), |cell| {
                    if cell <= VISIBLE { cell.into() } else { f32::NAN }
                });
            }
            Content::LeastHeights(window, heights) => {
                values.fill(f32::NAN);
                part.copy_from(values, window, heights);
            }
            Content::Counts(tally) => {
                let rows = self.region.rows_of(&part).zip(values.chunks_mut(part.size()[0]));
                rows.for_each(|(offsets, counts)| tally.read(offsets, counts));
                mark_holes(self.ground, part, values)?;
            }
        }
        Ok(())
    }
}

impl RowSource for Sheet<'_> {
    fn fill(&self, region: Region, values: &mut [f32]) -> Result<(), String> {
        self.fill_part(region, values).map_err(|error| error.to_string())
    }

    fn samples_per_band(&self) -> usize {
        if self.has_counts() { ROWS_PER_BAND * self.region.size()[0] } else { 1 << 16 }
    }
}

/// Converts the cells of a window into the values of a region, where the two overlap.
fn spread<T>(
    values: &mut [T],
    region: Region,
    (cells, window): (&[u8], Region),
    convert: impl Fn(u8) -> T,
) {
    let Some(shared) = region.shared_with(&window) else { return };
    for (own, theirs) in region.rows_of(&shared).zip(window.rows_of(&shared)) {
        values[own]
            .iter_mut()
            .zip(&cells[theirs])
            .for_each(|(value, &cell)| *value = convert(cell));
    }
}

/// Sets a region's values to NaN where no triangle has the sample as a corner.
pub(super) fn mark_holes(
    ground: &Ground<'_>,
    region: Region,
    values: &mut [f32],
) -> Result<(), Error> {
    if ground.cover.sea_level.is_some() {
        return Ok(());
    }
    let ([west, _], [_, north], width) = (region.origin(), region.end(), region.size()[0]);
    for (number, band) in values.chunks_mut(ROWS_PER_BAND * width).enumerate() {
        let (top, rows) = (north - (number * ROWS_PER_BAND) as i64, band.len() / width);
        let around = ground.around(Region::new([west, top + 1 - rows as i64], [width, rows]), 1);
        let grid = Grid::new(ground.source.read(around)?, around);
        if grid.heights.iter().fold(false, |any, height| any | height.is_nan()) {
            for_each_chunk(band, width, &|first, row| {
                let y = top - (first / width) as i64;
                (west..)
                    .zip(row)
                    .filter(|&(x, _)| !grid.has_corner([x, y]))
                    .for_each(|(_, value)| *value = f32::NAN);
            });
        }
    }
    Ok(())
}
