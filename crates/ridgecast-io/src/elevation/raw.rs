//! Raw height maps without a header (`.r16`, `.raw` and `.r32`), and MuJoCo's `.bin`, which starts
//! with its numbers of rows and columns. We write notes to a side file for each.

use super::bare_samples::read_samples;
use super::map::HeightMap;
use super::notes::Notes;
use super::{Reading, Writing};
use crate::atomic::Output;
use crate::error::Fault;
use crate::links;
use crate::source::{Files, Input};
use std::io::{self, Read, Write};
use std::path::Path;

fn notes_beside(files: &Files<'_>, path: &Path) -> Result<Option<Notes>, Fault> {
    let Some((path, text)) = files.read_beside(path, &Notes::extension(path))? else {
        return Ok(None);
    };
    Notes::parse(&text).map_err(|fault| fault.within(path.display()))
}

pub(super) fn read(
    mut file: Input<'_>,
    &Reading { files, path, options, progress, .. }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    let depths: &[u64] = match links::extension(path).as_str() {
        "r16" => &[2],
        "r32" => &[4],
        _ => &[2, 1, 4],
    };
    let (file_bytes, notes) = (file.length(), notes_beside(files, path)?);
    let stated = options.raw_size.or(notes.as_ref().map(|notes| notes.size));
    let fit = |&depth: &u64| {
        let [width, height] =
            stated.map_or([(file_bytes / depth).isqrt(); 2], |size| size.map(|side| side as u64));
        let needed = width.checked_mul(height)?.checked_mul(depth)?;
        (needed == file_bytes && needed > 0).then_some(([width, height], depth))
    };
    let [(size, depth)] = depths.iter().filter_map(fit).collect::<Vec<_>>()[..] else {
        return Err(Fault::new(match (stated, options.raw_size) {
            (Some([width, height]), given) => format!(
                "its {file_bytes} bytes are not the {width}x{height} samples of {} bits that {}; it may be cut short, or need another --raw-size",
                8 * depths[0],
                if given.is_some() { "--raw-size asks for" } else { "the notes beside it give" }
            ),
            _ => format!(
                "a raw file has no header, and its {file_bytes} bytes do not settle its size; pass --raw-size WxH"
            ),
        }));
    };
    let mut map = match (depth, options.big_endian) {
        (1, _) => read_samples(&mut file, size, progress, |[byte]| byte.into()),
        (2, false) => {
            read_samples(&mut file, size, progress, |bytes| u16::from_le_bytes(bytes).into())
        }
        (2, true) => {
            read_samples(&mut file, size, progress, |bytes| u16::from_be_bytes(bytes).into())
        }
        (_, false) => read_samples(&mut file, size, progress, f32::from_le_bytes),
        (_, true) => read_samples(&mut file, size, progress, f32::from_be_bytes),
    }?;
    if stated.is_none() {
        let cause = format!(
            "taking it as {0}x{0} samples of {1} bits; if it is not square, pass --raw-size WxH",
            size[0],
            8 * depth
        );
        map.warnings.push(cause);
    }
    if depth == 2 && notes.is_none() && looks_swapped(&map) {
        let remedy = if options.big_endian { "drop" } else { "pass" };
        map.warnings.push(format!(
            "it looks like noise, but not with its bytes swapped; {remedy} --big-endian"
        ));
    }
    notes.into_iter().for_each(|notes| notes.apply(&mut map, u16::MAX.into()));
    Ok(map)
}

/// Whether the middle row is noise as it stands, and much smoother with its bytes swapped. Both are
/// needed: an 8-bit picture that was shifted up to 16 bits is smoother when swapped too, but is not
/// noise.
fn looks_swapped(map: &HeightMap) -> bool {
    let row = &map.heights[map.size[1] / 2 * map.size[0]..][..map.size[0]];
    let roughness = |order: fn(u16) -> u16| -> u64 {
        row.windows(2)
            .map(|pair| u64::from(order(pair[0] as u16).abs_diff(order(pair[1] as u16))))
            .sum()
    };
    let is_noise = roughness(|level| level) > 4096 * row.len() as u64;
    is_noise && roughness(|level| level) > 8 * roughness(u16::swap_bytes)
}

pub(super) fn read_mujoco(
    mut file: Input<'_>,
    &Reading { files, path, progress, .. }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    let (mut counts, file_bytes) = ([[0; 4]; 2], file.length());
    let has_counts = file.read_exact(counts.as_flattened_mut()).is_ok();
    let [rows, columns] = counts.map(|count| u64::from(u32::from_le_bytes(count)));
    if !has_counts || (rows * columns).checked_mul(4) != Some(file_bytes - 8) {
        return Err(Fault::new(format!(
            "this is not a MuJoCo height field, or it is cut short: {file_bytes} bytes are not two counts and {columns}x{rows} floats; for bare samples, end the name in .r16 or .r32"
        )));
    }
    let mut map = read_samples(&mut file, [columns, rows], progress, f32::from_le_bytes)?;
    match notes_beside(files, path)? {
        Some(notes) => notes.apply(&mut map, 1.0),
        None => map.flip_rows(),
    }
    Ok(map)
}

pub(super) fn write_levels(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    writing.for_each_row_of_levels(u16::to_le_bytes, |bytes| out.write_all(bytes))
}

pub(super) fn write_floats(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    writing
        .for_each_row(|row| row.iter().try_for_each(|height| out.write_all(&height.to_le_bytes())))
}

pub(super) fn write_mujoco(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    let [columns, rows] = writing.heights.size().map(|side| (side as u32).to_le_bytes());
    out.write_all([rows, columns].as_flattened())?;
    write_floats(out, writing)
}
