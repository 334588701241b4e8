//! What the writers read from: a map in memory, or a window generated as it is written.

use super::map::{HeightMap, Summary};
use crate::Progress;
use ridgecast::{Region, Terrain};
use std::io;

/// 32 MiB of heights: enough rows to keep every thread busy.
const SAMPLES_PER_BAND: usize = 1 << 23;

pub(super) struct Source<'a> {
    pub size: [usize; 2],
    pub cell_size: Option<[f64; 2]>,
    pub south_west: Option<[f64; 2]>,
    rows: Rows<'a>,
    progress: Progress<'a>,
}

enum Rows<'a> {
    Stored(&'a [f32]),
    Generated(&'a Terrain, [i64; 2]),
}

impl<'a> Source<'a> {
    pub fn stored(map: &'a HeightMap, progress: Progress<'a>) -> Self {
        Self {
            size: map.size,
            cell_size: map.cell_size,
            south_west: map.south_west,
            rows: Rows::Stored(&map.heights),
            progress,
        }
    }

    pub fn generated(terrain: &'a Terrain, region: Region, progress: Progress<'a>) -> Self {
        Self {
            size: region.size(),
            cell_size: Some(terrain.lattice().cell_size()),
            south_west: Some(terrain.lattice().position(region.origin())),
            rows: Rows::Generated(terrain, region.origin()),
            progress,
        }
    }

    /// Generates a window one extra time, which is cheaper than keeping it.
    pub fn summary(&self) -> io::Result<Summary> {
        let mut summary = Summary::default();
        self.for_each_band(&mut |band| {
            summary = summary.including(band);
            Ok(())
        })?;
        Ok(summary)
    }

    /// Hands over the rows, north first, and reports progress.
    pub fn for_each_row(&self, mut take: impl FnMut(&[f32]) -> io::Result<()>) -> io::Result<()> {
        let [width, height] = self.size;
        let (mut done, report_every) = (0, height.div_ceil(200));
        self.for_each_band(&mut |band| {
            band.chunks(width).try_for_each(|row| {
                done += 1;
                if done % report_every == 0 {
                    (self.progress)(done as f64 / height as f64);
                }
                take(row)
            })
        })
    }

    fn for_each_band(&self, take: &mut dyn FnMut(&[f32]) -> io::Result<()>) -> io::Result<()> {
        let (terrain, [west, south]) = match self.rows {
            Rows::Stored(heights) => return take(heights),
            Rows::Generated(terrain, origin) => (terrain, origin),
        };
        let [width, mut rows_left] = self.size;
        let mut band = Vec::new();
        while rows_left > 0 {
            let rows = SAMPLES_PER_BAND.div_ceil(width).min(rows_left);
            rows_left -= rows;
            let region = Region::new([west, south + rows_left as i64], [width, rows]);
            if band.is_empty() {
                band = terrain.heights(region).map_err(io::Error::other)?;
            } else {
                terrain
                    .fill_heights(region, &mut band[..width * rows])
                    .map_err(io::Error::other)?;
            }
            take(&band[..width * rows])?;
        }
        Ok(())
    }
}

impl Summary {
    /// Of a window of a terrain, without holding all of it in memory.
    ///
    /// # Errors
    /// If the region is outside the limits.
    pub fn of_window(terrain: &Terrain, region: Region) -> io::Result<Self> {
        region.sample_count().map_err(io::Error::other)?;
        Source::generated(terrain, region, &|_| {}).summary()
    }
}
