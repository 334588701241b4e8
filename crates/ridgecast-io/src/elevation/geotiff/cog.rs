//! Cloud Optimized GeoTIFF (COG): tiles in Deflate, with overviews that halve the size down to one tile.
//!
//! The file starts with all directories, and then has the coarsest overview first. So each level's tiles wait
//! in a temporary file, and memory holds only one row of tiles for each.

use super::directory::{Entry, write_head};
use super::image::{Storage, add_place};
use crate::atomic::Output;
use crate::elevation::Writing;
use crate::elevation::heights::SampleType;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;
use std::io::{self, Seek, Write};
use tempfile::SpooledTempFile;
use tiff::tags::{CompressionMethod, Predictor, Tag};

const SIDE: usize = 512;

/// Higher levels take twice as long, for files that are a few percent smaller.
const EFFORT: Compression = Compression::new(3);

struct Level {
    size: [usize; 2],
    /// The rows that are not in tiles yet, and the number of those still to come.
    rows: Vec<f32>,
    rows_left: usize,
    tiles: SpooledTempFile,
    lengths: Vec<u64>,
}

pub(super) fn write(
    out: &mut Output<'_>,
    writing: &Writing<'_>,
    storage: Storage,
) -> io::Result<()> {
    const BYTES_IN_MEMORY: usize = 1 << 24;
    let halved = |size: &[usize; 2]| {
        (size[0].max(size[1]) > SIDE).then(|| size.map(|side| side.div_ceil(2)))
    };
    let level = |size: [usize; 2]| {
        let tiles = SpooledTempFile::new(BYTES_IN_MEMORY);
        Level { size, rows: Vec::new(), rows_left: size[1], tiles, lengths: Vec::new() }
    };
    let mut levels: Vec<_> =
        std::iter::successors(Some(writing.heights.size()), halved).map(level).collect();
    let packer = Packer { storage, blank: pack(storage, &[], 0, 0..0)? };
    writing.for_each_row(|row| packer.add_row(&mut levels, row))?;

    let mut images: Vec<_> = levels.iter_mut().map(|level| entry_of(level, storage)).collect();
    add_place(&mut images[0].directory, writing.heights.place(), levels[0].size[1]);
    for overview in &mut images[1..] {
        const REDUCED_RESOLUTION: usize = 1;
        overview.directory.long(Tag::NewSubfileType, REDUCED_RESOLUTION);
    }
    write_head(out, &mut images)?;
    for Level { tiles, .. } in levels.iter_mut().rev() {
        tiles.rewind()?;
        io::copy(tiles, out)?;
    }
    Ok(())
}

fn entry_of(level: &mut Level, storage: Storage) -> Entry {
    let predictor = match storage.sample {
        SampleType::Float => Predictor::FloatingPoint,
        SampleType::Unsigned(_) => Predictor::None,
    };
    let mut directory = storage.directory(level.size);
    directory.shorts(Tag::Compression, &[CompressionMethod::Deflate.to_u16()]);
    directory.shorts(Tag::Predictor, &[predictor.to_u16()]);
    directory.long(Tag::TileWidth, SIDE);
    directory.long(Tag::TileLength, SIDE);
    let chunk_tags = [Tag::TileOffsets, Tag::TileByteCounts];
    Entry { directory, chunk_tags, lengths: std::mem::take(&mut level.lengths) }
}

struct Packer {
    storage: Storage,
    /// A tile of nothing but holes. A viewshed on a large map has many.
    blank: Vec<u8>,
}

impl Packer {
    /// Adds a row to the first level, and each second one to the next.
    fn add_row(&self, levels: &mut [Level], row: &[f32]) -> io::Result<()> {
        let [level, coarser @ ..] = levels else { return Ok(()) };
        level.rows.extend_from_slice(row);
        level.rows_left -= 1;
        let (count, is_last) = (level.rows.len() / row.len(), level.rows_left == 0);
        if !coarser.is_empty() && (count % 2 == 0 || is_last) {
            self.add_row(
                coarser,
                &self.halved(&level.rows[(count - 1) / 2 * 2 * row.len()..], row.len()),
            )?;
        }
        if count == SIDE || is_last {
            let (rows, span) = (&level.rows, SIDE * self.storage.channels);
            let tile = |number: usize| {
                let columns = number * span..row.len().min((number + 1) * span);
                match rows
                    .chunks(row.len())
                    .all(|row| row[columns.clone()].iter().all(|it| it.is_nan()))
                {
                    true => Ok(self.blank.clone()),
                    false => pack(self.storage, rows, row.len(), columns),
                }
            };
            let tiles: io::Result<Vec<_>> =
                (0..row.len().div_ceil(span)).into_par_iter().map(tile).collect();
            for tile in tiles? {
                level.tiles.write_all(&tile)?;
                level.lengths.push(tile.len() as u64);
            }
            level.rows.clear();
        }
        Ok(())
    }

    /// One row of an overview, from one or two rows of that length. Floats get the mean of the values that
    /// are known. Integers may stand for classes, so they get the first of four.
    fn halved(&self, rows: &[f32], length: usize) -> Vec<f32> {
        let channels = self.storage.channels;
        let value = |first: usize| {
            if self.storage.sample != SampleType::Float {
                return rows[first];
            }
            let east = if first + channels < length { first + channels } else { first };
            let south = rows.len() - length;
            let four = [first, east, first + south, east + south].map(|at| f64::from(rows[at]));
            let known = four.into_iter().filter(|value| !value.is_nan());
            (known.clone().sum::<f64>() / known.count() as f64) as f32
        };
        (0..length)
            .step_by(2 * channels)
            .flat_map(|pixel| pixel..pixel + channels)
            .map(value)
            .collect()
    }
}

/// The tile that has these columns of rows of that length. What they leave of it is filled with holes.
fn pack(
    storage: Storage,
    rows: &[f32],
    length: usize,
    columns: std::ops::Range<usize>,
) -> io::Result<Vec<u8>> {
    let (mut tile, mut line, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..SIDE {
        line.clear();
        line.extend_from_slice(
            rows.get(row * length..).and_then(|row| row.get(columns.clone())).unwrap_or(&[]),
        );
        line.resize(SIDE * storage.channels, f32::NAN);
        if storage.sample != SampleType::Float {
            storage.encode(&line, &mut tile);
            continue;
        }
        // The floating-point predictor: the bytes by falling significance, each less that of the pixel before.
        bytes.clear();
        storage.encode(&line, &mut bytes);
        let start = tile.len();
        (0..4)
            .rev()
            .for_each(|byte| tile.extend(bytes.as_chunks::<4>().0.iter().map(|word| word[byte])));
        bytes.copy_from_slice(&tile[start..]);
        let later = tile[start + storage.channels..].iter_mut();
        later.zip(&bytes).for_each(|(byte, &before)| *byte = byte.wrapping_sub(before));
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), EFFORT);
    encoder.write_all(&tile)?;
    encoder.finish()
}
