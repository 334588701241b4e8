//! From files, folders and archives to one map.

use super::archive::{Unpacked, is_archive};
use super::map::HeightMap;
use super::mosaic::{Tile, join};
use super::{Format, Reading, checks};
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::read_options::ReadOptions;
use ridgecast::limits::MAX_SAMPLES;
use std::fs::File;
use std::path::{Path, PathBuf};

/// Reads a GeoTIFF, an SRTM `.hgt`, an ESRI `.asc`, a `.png`, a raw file, an `.exr` or a `.npy`. A folder
/// or a `.zip` of adjacent tiles opens as one map.
///
/// # Errors
/// If the file is missing, malformed, cut short or past the [limits](ridgecast::limits), or needs an
/// option that is not given.
pub fn read_height_map(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, FileError> {
    read_height_tiles(&[path], options, progress)
}

/// Reads adjacent tiles as one map, with holes where none lies. Where two overlap, the earlier counts.
///
/// # Errors
/// As [`read_height_map`], or if the tiles do not share a coordinate system and a grid.
pub fn read_height_tiles(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, FileError> {
    let whole = paths.first().map_or(Path::new("the list of tiles"), AsRef::as_ref);
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        match path.is_dir() {
            true => files.extend(maps_in(path).map_err(|fault| fault.in_file(path))?),
            false => files.push(path.to_owned()),
        }
    }
    let mut tiles = Tiles { options, read: Vec::new(), samples: 0 };
    for (done, path) in files.iter().enumerate() {
        let progress = |share: f64| progress((done as f64 + share) / files.len() as f64);
        if is_archive(path) {
            let unpacked = Unpacked::new(path).map_err(|fault| fault.in_file(path))?;
            for (done, (file, name)) in unpacked.maps.iter().enumerate() {
                let shown = PathBuf::from(format!("{}/{name}", path.display()));
                tiles.add(file, shown, &|share| {
                    progress((done as f64 + share) / unpacked.maps.len() as f64)
                })?;
            }
        } else {
            tiles.add(path, path.clone(), &progress)?;
        }
    }
    let mut map = match tiles.read.len() {
        0 => return Err(Fault::new("there is no height map here").in_file(whole)),
        1 => tiles.read.remove(0).map,
        _ => join(tiles.read)?,
    };
    checks::finish(&mut map, options).map_err(|fault| fault.in_file(whole))?;
    Ok(map)
}

struct Tiles<'a> {
    options: &'a ReadOptions,
    read: Vec<Tile>,
    samples: usize,
}

impl Tiles<'_> {
    fn add(
        &mut self,
        path: &Path,
        shown: PathBuf,
        progress: Progress<'_>,
    ) -> Result<(), FileError> {
        let read = || {
            let file = File::open(path)?;
            let mut map =
                Format::of(path)?.read(file, &Reading { path, options: self.options, progress })?;
            checks::correct(&mut map, self.options)?;
            match (self.samples + map.heights.len()) as u64 <= MAX_SAMPLES {
                true => Ok(map),
                false => Err(Fault::new(format!(
                    "with this tile the map passes the limit of {MAX_SAMPLES} samples"
                ))),
            }
        };
        let map = read().map_err(|fault| fault.in_file(&shown))?;
        self.samples += map.heights.len();
        self.read.push(Tile { path: shown, map });
        Ok(())
    }
}

/// By name. Beside a survey's files, an image is a preview.
fn maps_in(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_file() {
            paths.push(entry.path());
        }
    }
    let is_of_surveys = |path: &PathBuf| Format::of(path).is_ok_and(Format::is_of_surveys);
    let has_survey = paths.iter().any(is_of_surveys);
    paths.retain(|path| {
        is_archive(path) || is_of_surveys(path) || !has_survey && Format::of(path).is_ok()
    });
    paths.sort();
    Ok(paths)
}
