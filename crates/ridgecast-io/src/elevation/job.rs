//! What a format's reader and writer are given.

use super::heights::{Heights, RowOrder};
use super::levels::Levels;
use super::map::HeightMap;
use crate::Progress;
use crate::error::Fault;
use crate::geo::prj;
use crate::read_options::ReadOptions;
use crate::source::Files;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    /// Where side files are looked for.
    pub files: &'a Files<'a>,
    pub path: &'a Path,
    pub options: &'a ReadOptions,
    /// Lets a reader leave the heights out, where that saves it work.
    pub is_header_enough: bool,
    /// Leaves out the scale and the position that the file states, as a VRT states its own.
    pub is_raw: bool,
    pub progress: Progress<'a>,
}

impl Reading<'_> {
    /// Gives a map that has no coordinate system that of a `.prj` beside its file.
    pub fn add_prj(&self, map: &mut HeightMap) -> Result<(), Fault> {
        if map.place.crs.is_some() {
            return Ok(());
        }
        // Naming the system is the remedy for a `.prj` that cannot be read.
        let read = prj::read_beside(self.files, self.path, &mut map.place, &mut map.warnings);
        read.or_else(|fault| self.options.crs.as_ref().map(drop).ok_or(fault))
    }
}

/// A file that can be read at any later time. It is opened anew for each read, since a mosaic may
/// have more files than a process can keep open.
#[derive(Clone)]
pub(super) struct TileFile<'a> {
    pub files: Arc<Files<'a>>,
    pub path: PathBuf,
    /// What messages call it. For an archive's member, that names the archive too.
    pub shown: PathBuf,
    pub options: Arc<ReadOptions>,
    pub is_raw: bool,
}

impl TileFile<'_> {
    pub fn reading<'a>(&'a self, progress: Progress<'a>) -> Reading<'a> {
        let Self { files, path, options, is_raw, .. } = self;
        Reading { files, path, options, is_header_enough: false, is_raw: *is_raw, progress }
    }
}

pub(crate) struct Writing<'a> {
    pub heights: &'a Heights<'a>,
    /// South first is allowed only for formats whose notes record it.
    pub order: RowOrder,
    /// The mapping to 16-bit levels, for the formats that are quantised.
    pub levels: Option<Levels>,
    /// Whether a GeoTIFF is to be cloud optimised.
    pub is_cog: bool,
    pub progress: Progress<'a>,
}

impl Writing<'_> {
    pub(super) fn for_each_row(
        &self,
        mut take: impl FnMut(&[f32]) -> io::Result<()>,
    ) -> io::Result<()> {
        let rows = self.heights.size()[1];
        let (mut done, report_every) = (0, rows.div_ceil(200));
        self.heights.for_each_row(self.order, |row| {
            done += 1;
            if done % report_every == 0 {
                (self.progress)(done as f64 / rows as f64);
            }
            take(row)
        })
    }

    pub(super) fn for_each_row_of_levels(
        &self,
        to_bytes: impl Fn(u16) -> [u8; 2],
        mut take: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let levels =
            self.levels.ok_or_else(|| io::Error::other("no range was chosen for the levels"))?;
        let mut pairs = Vec::new();
        self.for_each_row(|row| {
            pairs.clear();
            pairs.extend(row.iter().map(|&height| to_bytes(levels.level(height))));
            take(pairs.as_flattened())
        })
    }
}
