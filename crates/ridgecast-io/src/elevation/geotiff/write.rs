//! Writes a GeoTIFF while its rows arrive: as uncompressed strips, unless it is to be cloud optimised.

use super::cog;
use super::directory::{Entry, write_head};
use super::image::{Storage, add_place};
use crate::atomic::Output;
use crate::elevation::Writing;
use std::io::{self, Write};
use tiff::tags::{CompressionMethod, Tag};

const SAMPLES_PER_STRIP: usize = 1 << 16;

pub(in crate::elevation) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    let (storage, size @ [width, height]) = (Storage::of(writing.heights)?, writing.heights.size());
    if writing.is_cog {
        return cog::write(out, writing, storage);
    }
    let (mut directory, rows) =
        (storage.directory(size), SAMPLES_PER_STRIP.div_ceil(width).min(height));
    directory.shorts(Tag::Compression, &[CompressionMethod::None.to_u16()]);
    directory.long(Tag::RowsPerStrip, rows);
    add_place(&mut directory, writing.heights.place(), height);
    let row_bytes = (width * storage.channels * storage.sample_bytes()) as u64;
    let lengths = (0..height).step_by(rows).map(|top| rows.min(height - top) as u64 * row_bytes);
    let chunk_tags = [Tag::StripOffsets, Tag::StripByteCounts];
    write_head(out, &mut [Entry { directory, chunk_tags, lengths: lengths.collect() }])?;
    let mut bytes = Vec::new();
    writing.for_each_row(|row| {
        bytes.clear();
        storage.encode(row, &mut bytes);
        out.write_all(&bytes)
    })
}
