//! OpenEXR images. We write the real heights to each of red, green and blue, as Godot expects.

use super::map::{HeightMap, allocate, checked_count};
use super::notes::Notes;
use super::pixels::{Pixels, coloured};
use super::{Reading, Writing};
use crate::atomic::Output;
use crate::error::Fault;
use crate::source::Input;
use exr::block::reader::ChunksReader;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{
    AttributeValue, ChannelDescription, Compression, LineOrder, SampleType, Text, Vec2, f16,
};
use rayon::prelude::*;
use std::collections::HashSet;
use std::io::{self, BufReader};

/// A bound on the compression ratio: Deflate's 1032, times 16 for what the lossy methods drop
/// first.
const BEST_COMPRESSION: u64 = 1 << 14;

pub(super) fn read(
    file: Input<'_>,
    &Reading { progress, .. }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    let file_bytes = file.length();
    let reader = exr::block::read(BufReader::new(file), false).map_err(fault)?;
    let header =
        reader.headers().first().ok_or_else(|| Fault::damaged("EXR", "it has no image"))?.clone();
    let (size, count) = checked_count([header.layer_size.0 as u64, header.layer_size.1 as u64])?;
    let ratio = if header.compression == Compression::Uncompressed { 1 } else { BEST_COMPRESSION };
    let bytes = (count as u64).saturating_mul(header.channels.bytes_per_pixel as u64);
    if bytes / ratio > file_bytes || header.chunk_count as u64 > file_bytes / 16 {
        return Err(Fault::cut_short(format!(
            "{file_bytes} bytes cannot hold {}x{} pixels",
            size[0], size[1]
        )));
    }
    let channels = height_channels(&header)?;
    let pixels = Pixels::new(channels.len() == 3, false, 0.0, None)?;
    let is_lossy = header.compression.may_loose_data();

    let mut map = HeightMap::new(allocate(count)?, size);
    let is_wanted = |block: BlockIndex| block.layer == 0 && block.level == Vec2(0, 0);
    let chunks = reader
        .filter_chunks(false, |_, _, block| is_wanted(block))
        .map_err(fault)?
        .on_progress(progress);
    let (mut values, mut seen) = (vec![Vec::new(); channels.len()], HashSet::new());
    for block in chunks.sequential_decompressor(true) {
        let block = block.map_err(fault)?;
        if !is_wanted(block.index) || !seen.insert(block.index) {
            return Err(Fault::damaged("EXR", "a block is out of place"));
        }
        values.iter_mut().for_each(Vec::clear);
        for line in block.lines(&header.channels) {
            if let Some(slot) =
                channels.iter().position(|&channel| channel == line.location.channel)
            {
                append(
                    line.value,
                    header.channels.list[channels[slot]].sample_type,
                    &mut values[slot],
                );
            }
        }
        let (Vec2(left, top), width) = (block.index.pixel_position, block.index.pixel_size.0);
        for (index, &first) in values[0].iter().enumerate() {
            let (row, column) = (top + index / width, left + index % width);
            let grey =
                if is_lossy { Some(first) } else { pixels.height(|slot| values[slot][index]) };
            // Some tools fill only red.
            let red = || values.iter().skip(1).all(|others| others[index] == 0.0).then_some(first);
            map.heights[row * size[0] + column] =
                grey.or_else(red).ok_or_else(|| coloured(row, column))? as f32;
        }
    }
    if let Some(AttributeValue::Text(text)) = header.own_attributes.other.get(Notes::KEY.as_bytes())
        && let Some(notes) = Notes::parse(&String::from_utf8_lossy(text.bytes()))?
    {
        notes.apply(&mut map, 1.0);
    }
    Ok(map)
}

fn fault(error: exr::error::Error) -> Fault {
    match error {
        exr::error::Error::NotSupported(what) => Fault::new(format!(
            "the EXR uses what is not supported ({what}); export it flat, with ZIP compression"
        )),
        other => Fault::damaged("EXR", other),
    }
}

/// The channels that hold the heights. The choices, in order, are `height`, all of R, G and B
/// (which must then agree), `Y`, `R`, and the image's only channel.
fn height_channels(header: &Header) -> Result<Vec<usize>, Fault> {
    let names: Vec<_> =
        header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let named = |wanted: &[&str]| -> Option<Vec<usize>> {
        let is_named = |name: &str, wanted: &str| {
            name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(wanted))
        };
        let only = |wanted: &&str| {
            let mut matches = (0..names.len()).filter(|&index| is_named(&names[index], wanted));
            names
                .iter()
                .position(|name| name == wanted)
                .or(matches.next().filter(|_| matches.next().is_none()))
        };
        wanted.iter().map(only).collect()
    };
    let choices: [&[&str]; 4] = [&["height"], &["R", "G", "B"], &["Y"], &["R"]];
    choices.into_iter().find_map(named).or((names.len() == 1).then(|| vec![0])).ok_or_else(|| {
        Fault::new(format!("none of the channels {names:?} is known to hold the heights; export them as Y or as RGB"))
    })
}

fn append(bytes: &[u8], kind: SampleType, values: &mut Vec<f64>) {
    let words = bytes.as_chunks().0.iter();
    match kind {
        SampleType::F16 => {
            values.extend(bytes.as_chunks().0.iter().map(|&half| f16::from_ne_bytes(half).to_f64()))
        }
        SampleType::F32 => values.extend(words.map(|&word| f64::from(f32::from_ne_bytes(word)))),
        SampleType::U32 => values.extend(words.map(|&word| f64::from(u32::from_ne_bytes(word)))),
    }
}

pub(super) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    const ROWS_PER_BLOCK: usize = 16;
    let [width, height] = writing.heights.size();
    let channels = ["B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F32));
    let mut header = Header::new(Text::default(), (width, height), channels.into_iter().collect())
        .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    let notes = Text::from_slice_unchecked(Notes::text(writing).as_bytes());
    header.own_attributes.other.insert(Notes::KEY.into(), AttributeValue::Text(notes));
    let written = exr::block::write(out, [header].into_iter().collect(), true, |meta, chunks| {
        let (mut waiting, mut rows_taken, mut blocks_written) = (Vec::<Vec<u8>>::new(), 0, 0);
        let mut flush = |waiting: &mut Vec<Vec<u8>>| {
            let compress = |(number, data): (usize, Vec<u8>)| {
                let pixel_position = Vec2(0, (blocks_written + number) * ROWS_PER_BLOCK);
                let pixel_size = Vec2(width, data.len() / (12 * width));
                let index = BlockIndex { layer: 0, pixel_position, pixel_size, level: Vec2(0, 0) };
                UncompressedBlock { index, data }.compress_to_chunk(&meta.headers)
            };
            let compressed: Vec<_> = waiting.par_drain(..).enumerate().map(compress).collect();
            compressed.into_iter().try_for_each(|chunk| {
                blocks_written += 1;
                chunks.write_chunk(blocks_written - 1, chunk?)
            })
        };
        writing.for_each_row(|row| {
            if rows_taken % ROWS_PER_BLOCK == 0 {
                if waiting.len() >= 2 * rayon::current_num_threads() {
                    flush(&mut waiting).map_err(io::Error::other)?;
                }
                waiting.push(Vec::new());
            }
            rows_taken += 1;
            waiting
                .last_mut()
                .into_iter()
                .for_each(|block| block.extend(bytemuck::cast_slice::<_, u8>(row).repeat(3)));
            Ok(())
        })?;
        flush(&mut waiting)
    });
    written.map_err(io::Error::other)
}
