//! The layout of a TIFF image: where its samples lie in the file. A chunk is a strip or a tile.

use super::codec::Codec;
use super::samples::{Coding, Kind, Predictor};
use super::tags::Tags;
use crate::elevation::map::{checked_count, checked_sides, is_mostly_stored};
use crate::error::Fault;
use std::ops::Range;
use tiff::tags::Tag;

const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

/// The most samples in one LERC chunk. A chunk is decoded whole, and a few bytes can claim any
/// size.
const MOST_LERC_SAMPLES: u64 = 1 << 26;

/// Some of an image's columns, and some of its rows, in the file's own order.
pub(super) type Window = [Range<usize>; 2];

pub(super) struct Layout {
    pub size: [usize; 2],
    pub chunk: [usize; 2],
    pub bands: usize,
    pub coding: Coding,
    pub codec: Codec,
    pub is_lerc: bool,
    is_tiled: bool,
    /// Each chunk's bytes in the file, ordered by plane and then by row. An empty range is a chunk
    /// that a sparse file leaves out.
    chunks: Vec<Range<u64>>,
}

impl Layout {
    pub fn read(tags: &mut Tags<'_>) -> Result<Self, Fault> {
        let sides = [tags.integer(Tag::ImageWidth, 0)?, tags.integer(Tag::ImageLength, 0)?];
        let size = checked_sides(sides)?;
        let tile = [tags.integer(Tag::TileWidth, 0)?, tags.integer(Tag::TileLength, 0)?];
        let tile_offsets = tags.integers(Tag::TileOffsets)?;
        let is_tiled = !tile_offsets.is_empty();
        let (chunk, offsets, lengths) = match is_tiled {
            true => (tile, tile_offsets, tags.integers(Tag::TileByteCounts)?),
            false => {
                let rows = tags.integer(Tag::RowsPerStrip, sides[1])?.min(sides[1]);
                (
                    [sides[0], rows],
                    tags.integers(Tag::StripOffsets)?,
                    tags.integers(Tag::StripByteCounts)?,
                )
            }
        };
        let compression = tags.integer(Tag::Compression, 1)?;
        let is_lerc = compression == Codec::LERC;
        let codec = match (is_lerc, tags.integers(LERC_PARAMETERS)?.get(1)) {
            (false, _) => Codec::of(compression)?,
            (true, Some(1)) => Codec::Deflate,
            (true, Some(2)) => Codec::Zstandard,
            (true, _) => Codec::None,
        };
        let bands = usize::from(tags.integer(Tag::SamplesPerPixel, 1)? as u16);
        let coding = coding(tags, bands, codec.takes_a_predictor() && !is_lerc)?;
        let chunks = offsets
            .into_iter()
            .zip(lengths)
            .map(|(start, length)| start..start.saturating_add(length));
        let chunk = checked_count(chunk).map_err(|fault| fault.within("its tiles"))?.0;
        let layout =
            Self { size, chunk, bands, coding, codec, is_lerc, is_tiled, chunks: chunks.collect() };
        layout.check(tags.file_bytes)?;
        Ok(layout)
    }

    pub fn chunks_across(&self) -> usize {
        self.size[0].div_ceil(self.chunk[0])
    }

    fn chunks_per_plane(&self) -> usize {
        self.chunks_across() * self.size[1].div_ceil(self.chunk[1])
    }

    /// The index of a chunk, from its plane and its column and row there.
    pub fn number(&self, plane: usize, [across, down]: [usize; 2]) -> usize {
        plane * self.chunks_per_plane() + down * self.chunks_across() + across
    }

    pub fn bytes_of(&self, number: usize) -> Range<u64> {
        self.chunks[number].clone()
    }

    pub fn name_of(&self, number: usize) -> String {
        format!("{} {number}", if self.is_tiled { "tile" } else { "strip" })
    }

    pub fn is_sparse(&self) -> bool {
        self.chunks.iter().any(Range::is_empty)
    }

    /// The columns and the rows of the chunks that a window touches.
    pub fn chunks_in(&self, window: &Window) -> Window {
        [0, 1].map(|axis| {
            window[axis].start / self.chunk[axis]..window[axis].end.div_ceil(self.chunk[axis])
        })
    }

    /// The numbers of the chunks that a window touches, but for those that are left out.
    pub fn stored_in(&self, window: &Window) -> impl Iterator<Item = usize> {
        let [across, down] = self.chunks_in(window);
        let planes = 0..self.bands / self.coding.bands;
        let rows = planes.flat_map(move |plane| down.clone().map(move |row| (plane, row)));
        rows.flat_map(move |(plane, row)| {
            across.clone().map(move |it| self.number(plane, [it, row]))
        })
        .filter(|&number| !self.chunks[number].is_empty())
    }

    /// The samples that a chunk holds, and their bytes once they are unpacked.
    fn content_of(&self, number: usize) -> (usize, u64) {
        let top = number % self.chunks_per_plane() / self.chunks_across() * self.chunk[1];
        let rows = self.chunk[1].min(self.size[1] - top);
        let bytes =
            if self.is_lerc { 0 } else { self.coding.row_bytes(self.chunk[0]) * rows as u64 };
        (self.chunk[0] * rows, bytes)
    }

    /// Refuses, before anything is allocated, a window for which the header promises more than the file holds.
    pub fn check_window(&self, window: &Window, file_bytes: u64) -> Result<(), Fault> {
        let mut stored = 0;
        for number in self.stored_in(window) {
            let (bytes, (samples, needed)) = (self.bytes_of(number), self.content_of(number));
            let (name, length) = (|| self.name_of(number), bytes.end - bytes.start);
            if bytes.end > file_bytes {
                return Err(Fault::cut_short(format!(
                    "{} ends at byte {}, and there are {file_bytes}",
                    name(),
                    bytes.end
                )));
            } else if needed / self.codec.best_ratio() > length || bytes.start == 0 {
                return Err(Fault::cut_short(format!(
                    "{} has {length} bytes, which cannot hold {needed}",
                    name()
                )));
            }
            stored += samples;
        }
        let [width, height] = window.clone().map(|range| range.len());
        match is_mostly_stored(width * height, stored) {
            true => Ok(()),
            false => Err(Fault::new(format!(
                "it stores almost none of these {width}x{height} samples; read a smaller part with --window"
            ))),
        }
    }

    fn check(&self, file_bytes: u64) -> Result<(), Fault> {
        let [width, height] = self.size;
        if self.bands == 0
            || self.chunks.len() != self.chunks_per_plane() * (self.bands / self.coding.bands)
        {
            return Err(Fault::damaged(
                "TIFF",
                "its size does not match the number of its strips or tiles",
            ));
        } else if self.is_lerc
            && (self.chunk[0] * self.chunk[1] * self.coding.bands) as u64 > MOST_LERC_SAMPLES
        {
            return Err(Fault::new(format!(
                "its LERC tiles pass the limit of {MOST_LERC_SAMPLES} samples; save it with smaller ones"
            )));
        }
        // Many chunks may point at the same bytes, and so claim a huge map in a tiny file. So may LERC.
        // A chunk that the file cannot hold is a fault only once it is needed.
        let (mut stored, mut least_bytes) = (0, 0u64);
        for number in self.stored_in(&[0..width, 0..height]) {
            let (bytes, (samples, needed)) = (self.bytes_of(number), self.content_of(number));
            let least = needed / self.codec.best_ratio();
            if bytes.end <= file_bytes && least <= bytes.end - bytes.start {
                (stored, least_bytes) =
                    (stored + samples, least_bytes.saturating_add(least.max(1)));
            }
        }
        let is_in_doubt = least_bytes > file_bytes || self.is_lerc;
        match !is_in_doubt || is_mostly_stored(stored, file_bytes as usize * 8) {
            true => Ok(()),
            false => Err(Fault::new(format!(
                "it promises {width}x{height} samples, but stores almost none in its {file_bytes} bytes; crop it to its data"
            ))),
        }
    }
}

fn coding(tags: &mut Tags<'_>, bands: usize, takes_a_predictor: bool) -> Result<Coding, Fault> {
    let kind = match tags.integer(Tag::SampleFormat, 1)? {
        1 | 4 => Kind::Unsigned,
        2 => Kind::Signed,
        3 => Kind::Float,
        _ => return Err(Fault::new("its samples are complex numbers, and not heights")),
    };
    if tags.integer(Tag::FillOrder, 1)? != 1 {
        return Err(Fault::new(
            "its bits are stored in reverse order, which is not supported; save it again",
        ));
    }
    let predictor = match tags.integer(Tag::Predictor, 1)? {
        2 if takes_a_predictor => Predictor::Horizontal,
        3 if takes_a_predictor => Predictor::FloatingPoint,
        _ => Predictor::None,
    };
    let coding = Coding {
        kind,
        bits: tags.integer(Tag::BitsPerSample, 1)? as usize,
        bands: if tags.integer(Tag::PlanarConfiguration, 1)? == 2 { 1 } else { bands },
        predictor,
        is_big_endian: tags.is_big_endian(),
    };
    coding.check().map(|()| coding)
}
