//! Grey PNG images. Ours are 16-bit, and say in text chunks what their values stand for.

use super::map::{HeightMap, allocate, checked_count};
use super::source::Source;
use crate::Progress;
use crate::error::{Fault, quoted};
use crate::picture::{PixelFormat, encoder};
use png::{BitDepth, Decoder, DecodingError, Info, Transformations};
use std::fs::File;
use std::io::{self, BufReader, Write};

/// Each holds two numbers. The first are the heights of black and of white.
const RANGE_KEY: &str = "ridgecast:range";
const CELL_SIZE_KEY: &str = "ridgecast:cell_size";
const SOUTH_WEST_KEY: &str = "ridgecast:south_west";

/// Deflate cannot shrink anything by more than this.
const BEST_COMPRESSION: u64 = 1032;

pub(super) fn read(file: File, progress: Progress<'_>) -> Result<HeightMap, Fault> {
    let damaged = |error: DecodingError| {
        Fault::new(format!("the PNG is damaged or cut short ({error}); copy or export it again"))
    };
    let file_bytes = file.metadata()?.len();
    let mut decoder = Decoder::new(BufReader::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (size, count) = checked_count([header.width.into(), header.height.into()])?;
    if count as u64 * header.bits_per_pixel() as u64 / 8 > file_bytes * BEST_COMPRESSION {
        return Err(Fault::new(format!(
            "the PNG is cut short: {file_bytes} bytes cannot hold {}x{} pixels; copy or export it again",
            size[0], size[1]
        )));
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut bytes: Vec<u8> = allocate(reader.output_buffer_size().unwrap_or(usize::MAX))?;
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    progress(0.8);

    let sample_bytes = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let white = (1u32 << (8 * sample_bytes)) - 1;
    let channels = frame.color_type.samples();
    let [black_height, white_height] =
        stated_pair(reader.info(), RANGE_KEY)?.unwrap_or([0.0, white.into()]);
    let step = (white_height - black_height) / f64::from(white);
    let mut heights: Vec<f32> = allocate(count)?;
    for (index, (height, pixel)) in
        heights.iter_mut().zip(bytes.chunks_exact(channels * sample_bytes)).enumerate()
    {
        let channel = |number: usize| {
            pixel[number * sample_bytes..][..sample_bytes]
                .iter()
                .fold(0, |value, &byte| value << 8 | u32::from(byte))
        };
        let is_transparent = channels % 2 == 0 && channel(channels - 1) == 0;
        // Image editors leave the channels of a grey picture a step or two apart.
        if channels >= 3
            && !is_transparent
            && (1..3).any(|other| channel(0).abs_diff(channel(other)) > 2 * white / 255)
        {
            return Err(Fault::new(format!(
                "the pixel in row {}, column {} is coloured, so its height is not known; export the height map as a grey image",
                index / size[0],
                index % size[0]
            )));
        }
        *height = if is_transparent {
            f32::NAN
        } else {
            (black_height + f64::from(channel(0)) * step) as f32
        };
    }
    Ok(HeightMap {
        cell_size: stated_pair(reader.info(), CELL_SIZE_KEY)?,
        south_west: stated_pair(reader.info(), SOUTH_WEST_KEY)?,
        ..HeightMap::new(heights, size)
    })
}

fn stated_pair(info: &Info<'_>, key: &str) -> Result<Option<[f64; 2]>, Fault> {
    let Some(chunk) = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == key)
    else {
        return Ok(None);
    };
    let finite = |word: &str| word.parse().ok().filter(|value: &f64| value.is_finite());
    let pair = chunk
        .text
        .split_once(' ')
        .and_then(|(first, second)| Some([finite(first)?, finite(second)?]));
    pair.map(Some).ok_or_else(|| {
        Fault::new(format!(
            "the text chunk {key} is {}; it should be two numbers",
            quoted(&chunk.text)
        ))
    })
}

pub(super) fn write(out: &mut dyn Write, source: &Source<'_>) -> io::Result<()> {
    let summary = source.summary()?;
    let [lowest, highest] = summary.range.unwrap_or([0.0; 2]).map(f64::from);
    // With holes, black is transparent and heights start one step above it.
    let first_value = u16::from(summary.holes > 0);
    let step = (highest - lowest) / f64::from(u16::MAX - first_value);

    let mut encoder = encoder(out, source.size, PixelFormat::Grey16)?;
    if summary.holes > 0 {
        encoder.set_trns(vec![0, 0]);
    }
    let range = [lowest - step * f64::from(first_value), highest];
    for (key, pair) in [
        (RANGE_KEY, Some(range)),
        (CELL_SIZE_KEY, source.cell_size),
        (SOUTH_WEST_KEY, source.south_west),
    ] {
        if let Some([first, second]) = pair {
            encoder.add_text_chunk(key.to_owned(), format!("{first} {second}"))?;
        }
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    let mut bytes = Vec::new();
    source.for_each_row(|row| {
        // On a level map the quotient is NaN, which the cast turns into 0.
        let value = |height: f32| ((f64::from(height) - lowest) / step + 0.5) as u16 + first_value;
        bytes.clear();
        bytes.extend(
            row.iter()
                .flat_map(|&height| if height.is_nan() { 0 } else { value(height) }.to_be_bytes()),
        );
        stream.write_all(&bytes)
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}
