//! Height maps in files. The extension, in any letter case, chooses the format.

mod esri_ascii;
mod grey_png;
mod map;
mod npy;
mod source;

pub use map::{HeightMap, Summary};

use crate::Progress;
use crate::atomic::write_whole;
use crate::error::{Fault, FileError};
use crate::read_options::ReadOptions;
use ridgecast::{Region, Terrain};
use source::Source;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

struct Format {
    extension: &'static str,
    read: fn(File, Progress<'_>) -> Result<HeightMap, Fault>,
    write: fn(&mut dyn Write, &Source<'_>) -> io::Result<()>,
}

const FORMATS: [Format; 3] = [
    Format { extension: "npy", read: npy::read, write: npy::write },
    Format { extension: "asc", read: esri_ascii::read, write: esri_ascii::write },
    Format { extension: "png", read: grey_png::read, write: grey_png::write },
];

/// Values that surveys use for missing data, often without saying so.
const COMMON_FILL_VALUES: [f32; 4] = [-9999.0, -32767.0, -32768.0, f32::MIN];

/// Reads `.npy`, ESRI `.asc` or a grey `.png`.
///
/// # Errors
/// If the file is missing, malformed, cut short or past the [limits](ridgecast::limits).
pub fn read_height_map(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, FileError> {
    let path = path.as_ref();
    let read = || {
        let file = File::open(path)?;
        let mut map = (format_of(path)?.read)(file, progress)?;
        apply(options, &mut map)?;
        Ok(map)
    };
    read().map_err(|fault: Fault| fault.in_file(path))
}

/// Writes `.npy`, ESRI `.asc` or a 16-bit `.png`.
///
/// # Errors
/// If the extension is unknown, the map's size and heights disagree, or writing fails.
pub fn write_height_map(
    path: impl AsRef<Path>,
    map: &HeightMap,
    progress: Progress<'_>,
) -> Result<(), FileError> {
    let path = path.as_ref();
    let count =
        Region::from(map.size).sample_count().map_err(|error| Fault::from(error).in_file(path))?;
    if count != map.heights.len() {
        return Err(Fault::new(format!(
            "the map has {} heights, but its size needs {count}",
            map.heights.len()
        ))
        .in_file(path));
    }
    write(path, &Source::stored(map, progress))
}

/// Writes a window of a terrain like [`write_height_map`], without holding all of it in memory.
///
/// # Errors
/// If the extension is unknown, the region is outside the limits, or writing fails.
pub fn write_window(
    path: impl AsRef<Path>,
    terrain: &Terrain,
    region: Region,
    progress: Progress<'_>,
) -> Result<(), FileError> {
    let path = path.as_ref();
    region.sample_count().map_err(|error| Fault::from(error).in_file(path))?;
    write(path, &Source::generated(terrain, region, progress))
}

fn write(path: &Path, source: &Source<'_>) -> Result<(), FileError> {
    let format = format_of(path).map_err(|fault| fault.in_file(path))?;
    write_whole(path, |out| (format.write)(out, source))
}

fn format_of(path: &Path) -> Result<&'static Format, Fault> {
    let extension = path.extension().unwrap_or_default();
    FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.extension)).ok_or_else(
        || {
            let known: Vec<_> =
                FORMATS.iter().map(|format| format!(".{}", format.extension)).collect();
            Fault::new(format!(
                "the name does not end like a height map's; use one of {}",
                known.join(", ")
            ))
        },
    )
}

fn apply(options: &ReadOptions, map: &mut HeightMap) -> Result<(), Fault> {
    map.cell_size = options.cell_size.map(|metres| [metres; 2]).or(map.cell_size);
    map.lattice().validate()?;
    if let Some(nodata) = options.nodata {
        map.heights
            .iter_mut()
            .filter(|height| **height == nodata as f32)
            .for_each(|height| *height = f32::NAN);
    }
    let Some([lowest, highest]) = map.summary().range else { return Ok(()) };
    if lowest.is_infinite() || highest.is_infinite() {
        let index = map.heights.iter().position(|height| height.is_infinite()).unwrap_or_default();
        let (row, column, value) = (index / map.size[0], index % map.size[0], map.heights[index]);
        return Err(Fault::new(format!(
            "the height in row {row}, column {column} is {value} as a 32-bit float; if it marks a hole, pass --nodata {value}"
        )));
    }
    if COMMON_FILL_VALUES.contains(&lowest) {
        map.warnings.push(format!("the lowest height, {lowest:?}, looks like a fill value; if it marks holes, pass --nodata {lowest:?}"));
    }
    Ok(())
}
