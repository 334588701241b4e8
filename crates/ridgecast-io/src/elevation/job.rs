//! What a format's reader and writer are given.

use super::heights::{Heights, RowOrder};
use super::levels::Levels;
use crate::Progress;
use crate::read_options::ReadOptions;
use crate::source::Files;
use std::io;
use std::path::Path;

pub(super) struct Reading<'a> {
    /// Where side files are looked for.
    pub files: &'a Files<'a>,
    pub path: &'a Path,
    pub options: &'a ReadOptions,
    pub progress: Progress<'a>,
}

pub(crate) struct Writing<'a> {
    pub heights: &'a Heights<'a>,
    /// South first is allowed only for formats whose notes record it.
    pub order: RowOrder,
    /// The mapping to 16-bit levels, for the formats that are quantised.
    pub levels: Option<Levels>,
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
