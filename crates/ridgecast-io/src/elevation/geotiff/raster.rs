//! Parallel decoding of a TIFF's strips or tiles. Each task takes one row of them.

use super::codec::unpack_lerc;
use super::layout::{Layout, Window};
use super::samples::{Coding, Kind, Predictor};
use crate::Progress;
use crate::elevation::allocate;
use crate::error::Fault;
use crate::source::Input;
use rayon::prelude::*;
use std::io::{self, BufReader, Cursor, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Large enough for the codecs' fast loops, and small enough for the cache.
const BYTES_PER_BATCH: usize = 1 << 18;

/// A callback that converts part of a row to heights. It gets the `[column, row]` where the part
/// starts, each band's values there, and the heights to fill.
pub(super) type Combine<'a> =
    &'a (dyn Fn([usize; 2], &[Vec<f64>], &mut [f32]) -> Result<(), Fault> + Sync);

pub(super) struct Raster<'a> {
    pub file: &'a Input<'a>,
    pub layout: &'a Layout,
    pub bands: &'a [usize],
    /// The value of every band in a chunk that was left out.
    pub blank: f64,
    pub combine: Combine<'a>,
}

#[derive(Default)]
struct Buffers {
    batch: Vec<u8>,
    scratch: Vec<u8>,
}

impl Raster<'_> {
    pub fn read_into(
        &self,
        window: &Window,
        mut heights: &mut [f32],
        progress: Progress<'_>,
    ) -> Result<(), Fault> {
        debug_assert_eq!(heights.len(), window[0].len() * window[1].len());
        debug_assert!(self.bands.iter().all(|&band| band < self.layout.bands));
        let ([across, down], done) = (self.layout.chunks_in(window), AtomicUsize::new(0));
        let planes = if self.layout.coding.bands == 1 { self.bands.len() } else { 1 };
        let new_buffers = || (0..planes).map(|_| Buffers::default()).collect::<Vec<_>>();
        let with_heights = |row: usize| {
            let count = self.part_of(window, 1, row).len() * window[0].len();
            (row, heights.split_off_mut(..count).expect("the window has these rows"))
        };
        let rows: Vec<_> = down.clone().map(with_heights).collect();
        let outcomes = rows.into_par_iter().map_init(new_buffers, |buffers, (row, heights)| {
            for column in across.clone() {
                self.read_chunk([column, row], window, buffers, heights)?;
            }
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / down.len() as f64);
            Ok(())
        });
        outcomes.find_first(Result::is_err).unwrap_or(Ok(()))
    }

    /// The window's columns or rows that lie in the chunk of this number along that axis.
    fn part_of(&self, window: &Window, axis: usize, number: usize) -> Range<usize> {
        let side = self.layout.chunk[axis];
        window[axis].start.max(number * side)..window[axis].end.min((number + 1) * side)
    }

    /// `heights` are the window's rows that cross the chunk.
    fn read_chunk(
        &self,
        place: [usize; 2],
        window: &Window,
        buffers: &mut [Buffers],
        heights: &mut [f32],
    ) -> Result<(), Fault> {
        let Layout { chunk, coding, .. } = *self.layout;
        let [left, top] = [place[0] * chunk[0], place[1] * chunk[1]];
        let [columns, wanted] = [0, 1].map(|axis| self.part_of(window, axis, place[axis]));
        let rows = wanted.end - top;
        let open = |(buffers, &band): (_, &usize)| {
            let number = self.layout.number(if coding.bands == 1 { band } else { 0 }, place);
            Rows::open(self, number, rows, buffers).map_err(|error| self.damaged(number, &error))
        };
        let mut planes: Vec<_> =
            buffers.iter_mut().zip(self.bands).map(open).collect::<Result<_, _>>()?;
        let mut values: Vec<Vec<f64>> =
            self.bands.iter().map(|_| allocate(columns.len())).collect::<Result<_, _>>()?;
        for row in top..wanted.end {
            for plane in planes.iter_mut().flatten() {
                plane.advance().map_err(|error| self.damaged(plane.number, &error))?;
            }
            if row < wanted.start {
                continue;
            }
            for (slot, (values, &band)) in values.iter_mut().zip(self.bands).enumerate() {
                let (plane, band) = if coding.bands == 1 { (slot, 0) } else { (0, band) };
                match &planes[plane] {
                    Some(plane) => {
                        plane.coding.extract(plane.row(), columns.start - left, band, values)
                    }
                    None => values.fill(self.blank),
                }
            }
            let start = (row - wanted.start) * window[0].len() + columns.start - window[0].start;
            (self.combine)([columns.start, row], &values, &mut heights[start..][..columns.len()])?;
        }
        if self.layout.codec.has_checksum() {
            for plane in planes.iter_mut().flatten() {
                let padding = (chunk[1] - rows) as u64 * plane.row_bytes as u64;
                let rest = io::copy(&mut plane.stream.by_ref().take(padding + 1), &mut io::sink());
                rest.map_err(|error| self.damaged(plane.number, &error))?;
            }
        }
        Ok(())
    }

    fn damaged(&self, number: usize, error: &io::Error) -> Fault {
        let cause = if error.kind() == io::ErrorKind::UnexpectedEof {
            "it ends early".into()
        } else {
            error.to_string()
        };
        Fault::damaged("TIFF", format!("{}: {cause}", self.layout.name_of(number)))
    }
}

/// Decodes the rows of one chunk, a batch at a time.
struct Rows<'a> {
    number: usize,
    stream: Box<dyn Read + 'a>,
    coding: Coding,
    buffers: &'a mut Buffers,
    row_bytes: usize,
    rows_unread: usize,
    /// The offsets in the batch at which the current row ends, and at which the batch's last row
    /// ends.
    row_end: usize,
    batch_end: usize,
}

impl<'a> Rows<'a> {
    fn open(
        raster: &Raster<'a>,
        number: usize,
        rows: usize,
        buffers: &'a mut Buffers,
    ) -> io::Result<Option<Self>> {
        let (layout, bytes) = (raster.layout, raster.layout.bytes_of(number));
        if bytes.is_empty() {
            return Ok(None);
        }
        let capacity = (bytes.end - bytes.start).min(BYTES_PER_BATCH as u64) as usize;
        let mut stream =
            layout.codec.unpack(BufReader::with_capacity(capacity, raster.file.part(bytes)));
        let mut coding = layout.coding;
        if layout.is_lerc {
            stream = Box::new(Cursor::new(unpack_lerc(&mut stream, layout.chunk, coding)?));
            coding = Coding {
                kind: Kind::Float,
                bits: 64,
                predictor: Predictor::None,
                is_big_endian: cfg!(target_endian = "big"),
                ..coding
            };
        }
        let row_bytes = coding.row_bytes(layout.chunk[0]) as usize;
        Ok(Some(Self {
            number,
            stream,
            coding,
            buffers,
            row_bytes,
            rows_unread: rows,
            row_end: 0,
            batch_end: 0,
        }))
    }

    fn advance(&mut self) -> io::Result<()> {
        let Buffers { batch, scratch } = &mut *self.buffers;
        if self.row_end == self.batch_end {
            debug_assert!(self.rows_unread > 0, "no row is asked for past the chunk's last");
            let rows = BYTES_PER_BATCH.div_ceil(self.row_bytes).min(self.rows_unread);
            (self.rows_unread, self.row_end, self.batch_end) =
                (self.rows_unread - rows, 0, rows * self.row_bytes);
            // Grow the buffer in steps as data arrives, so that a false row length cannot exhaust
            // memory.
            for start in (0..self.batch_end).step_by(4 * BYTES_PER_BATCH) {
                let end = self.batch_end.min(start + 4 * BYTES_PER_BATCH);
                batch.resize(batch.len().max(end), 0);
                self.stream.read_exact(&mut batch[start..end])?;
            }
        }
        self.coding.restore(&mut batch[self.row_end..][..self.row_bytes], scratch);
        self.row_end += self.row_bytes;
        Ok(())
    }

    fn row(&self) -> &[u8] {
        &self.buffers.batch[self.row_end - self.row_bytes..self.row_end]
    }
}
