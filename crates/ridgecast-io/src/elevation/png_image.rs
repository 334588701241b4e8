//! PNG height maps. We write 16-bit grey, with a text chunk that says which heights the levels
//! stand for.

use super::map::{HeightMap, allocate, checked_count};
use super::notes::Notes;
use super::pixels::{Pixels, coloured};
use super::{Heights, Levels, Reading, RowOrder, Writing};
use crate::atomic::Output;
use crate::error::{Fault, FileError};
use crate::picture::{PixelFormat, encoder, to_byte};
use crate::source::Input;
use png::{BitDepth, Decoder, DecodingError, Transformations};
use ridgecast::SurfaceMap;
use std::io::{self, BufReader, Write};
use std::path::Path;

/// Deflate cannot shrink anything by more than this.
const BEST_COMPRESSION: u64 = 1032;

pub(super) fn read(
    file: Input<'_>,
    &Reading { options, progress, .. }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    let damaged = |error: DecodingError| Fault::damaged("PNG", error);
    let file_bytes = file.length();
    let mut decoder = Decoder::new(BufReader::with_capacity(1 << 16, file));
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (size, count) = checked_count([header.width.into(), header.height.into()])?;
    if count as u64 * header.bits_per_pixel() as u64 / 8 > file_bytes * BEST_COMPRESSION {
        return Err(Fault::cut_short(format!(
            "{file_bytes} bytes cannot hold {}x{} pixels",
            size[0], size[1]
        )));
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (colour, depth) = reader.output_color_type();
    let (sample_bytes, white) = if depth == BitDepth::Sixteen { (2, 65535.0) } else { (1, 255.0) };
    let pixels =
        Pixels::new(colour.samples() >= 3, colour.samples() % 2 == 0, white, options.encoding)?;
    let pixel_bytes = pixels.channels() * sample_bytes;

    let mut map = HeightMap::new(allocate(count)?, size);
    // Only an interlaced image must be held whole.
    let mut frame = Vec::new();
    if reader.info().interlaced {
        frame = allocate(count * pixel_bytes)?;
        reader.next_frame(&mut frame).map_err(damaged)?;
    }
    let mut stored_rows = frame.chunks(size[0] * pixel_bytes);
    for (row, heights) in map.heights.chunks_mut(size[0]).enumerate() {
        let bytes = match stored_rows.next() {
            Some(bytes) => bytes,
            None => reader
                .next_row()
                .map_err(damaged)?
                .ok_or_else(|| Fault::cut_short("rows are missing"))?
                .data(),
        };
        for (column, (height, pixel)) in
            heights.iter_mut().zip(bytes.chunks_exact(pixel_bytes)).enumerate()
        {
            let channel = |number: usize| match sample_bytes {
                1 => pixel[number].into(),
                _ => u16::from_be_bytes([pixel[2 * number], pixel[2 * number + 1]]).into(),
            };
            *height = pixels.height(channel).ok_or_else(|| coloured(row, column))? as f32;
        }
        if row % 64 == 0 {
            progress(row as f64 / size[1] as f64);
        }
    }
    reader.finish().map_err(damaged)?;

    map.warnings.extend(pixels.warning(options.encoding));
    // Image editors keep our text, but may move it to another of PNG's three kinds of text chunk.
    let info = reader.info();
    let plain = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == Notes::KEY);
    let packed = info.compressed_latin1_text.iter().find(|chunk| chunk.keyword == Notes::KEY);
    let unicode = info.utf8_text.iter().find(|chunk| chunk.keyword == Notes::KEY);
    let text = match (plain, packed.cloned(), unicode.cloned()) {
        (Some(chunk), ..) => Ok(chunk.text.clone()),
        (_, Some(mut chunk), _) => chunk.decompress_text().and_then(|()| chunk.get_text()),
        (.., Some(mut chunk)) => chunk.decompress_text().and_then(|()| chunk.get_text()),
        _ => return Ok(map),
    };
    if let Some(notes) = Notes::parse(&text.map_err(damaged)?)? {
        notes.apply(&mut map, white);
    }
    Ok(map)
}

pub(super) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    if writing.heights.channels() > 1 {
        return write_rgb(out, writing);
    }
    write_levels(out, writing)
}

/// The 16-bit PNG that [`write_heights`](crate::write_heights) would write, in memory.
pub fn png_of_heights(path: &Path, heights: &Heights<'_>) -> Result<Vec<u8>, FileError> {
    let encode = || -> Result<_, Fault> {
        let (levels, order) = (Some(Levels::fitting(heights.summary()?)), RowOrder::NorthFirst);
        let mut bytes = Vec::new();
        write_levels(
            &mut bytes,
            &Writing { heights, order, levels, is_cog: false, progress: &|_| {} },
        )?;
        Ok(bytes)
    };
    encode().map_err(|fault| fault.in_file(path))
}

fn write_levels(out: &mut dyn Write, writing: &Writing<'_>) -> io::Result<()> {
    let mut encoder = encoder(out, writing.heights.size(), PixelFormat::Grey16)?;
    if writing.levels.is_some_and(|levels| levels.zero_is_hole) {
        encoder.set_trns(vec![0, 0]);
    }
    encoder.add_itxt_chunk(Notes::KEY.to_owned(), Notes::text(writing))?;
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    writing.for_each_row_of_levels(u16::to_be_bytes, |bytes| stream.write_all(bytes))?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// Writes colours, or normals with -1 as 0 and 1 as 255. Holes are black.
fn write_rgb(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    let is_signed = writing.heights.map() == Some(SurfaceMap::Normal);
    let mut writer = encoder(out, writing.heights.size(), PixelFormat::Rgb8)?.write_header()?;
    let (mut stream, mut bytes) = (writer.stream_writer_with_size(1 << 16)?, Vec::new());
    writing.for_each_row(|row| {
        bytes.clear();
        bytes.extend(row.iter().map(|&at| to_byte(if is_signed { 0.5 + 0.5 * at } else { at })));
        stream.write_all(&bytes)
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}
