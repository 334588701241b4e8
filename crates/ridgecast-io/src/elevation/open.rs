//! The public readers of height maps, which open files, folders and archives as one map.

use super::map::HeightMap;
use super::mosaic::Tile;
use super::quality_layers::{is_height_layer, is_quality_layer};
use super::{Format, Reading, checks, respace};
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::links;
use crate::read_options::ReadOptions;
use crate::source::{DISK, Files};
use ridgecast::limits::MAX_SAMPLES;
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
    DISK.read_height_map(path, options, progress)
}

/// Reads adjacent tiles as one map. Gaps become holes, and where two tiles overlap, the earlier one
/// wins.
///
/// # Errors
/// As [`read_height_map`], or if the tiles do not share a coordinate system and a grid.
pub fn read_height_tiles(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, FileError> {
    DISK.read_height_tiles(paths, options, progress)
}

impl Files<'_> {
    /// As [`read_height_map`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_height_map(
        &self,
        name: impl AsRef<Path>,
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<HeightMap, FileError> {
        read(self, &[name.as_ref()], options, progress)
    }

    /// As [`read_height_tiles`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_height_tiles(
        &self,
        names: &[impl AsRef<Path>],
        options: &ReadOptions,
        progress: Progress<'_>,
    ) -> Result<HeightMap, FileError> {
        read(self, &names.iter().map(AsRef::as_ref).collect::<Vec<_>>(), options, progress)
    }
}

fn read(
    files: &Files<'_>,
    named: &[&Path],
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<HeightMap, FileError> {
    let whole = named.first().copied().unwrap_or(Path::new("the list of tiles"));
    let mut paths = Vec::new();
    for &path in named {
        match files.is_folder(path) {
            true => paths.extend(maps_in(files, path).map_err(|fault| fault.in_file(path))?),
            false => paths.push(path.to_owned()),
        }
    }
    let mut tiles = Tiles { options, read: Vec::new(), samples: 0 };
    for (done, path) in paths.iter().enumerate() {
        let progress = |share: f64| progress((done as f64 + share) / paths.len() as f64);
        if is_archive(path) {
            let unpacked = if_enabled!("archives", super::archive::unpack(files, path)).flatten();
            let (members, maps): (Files<'_>, Vec<PathBuf>) =
                unpacked.map_err(|fault| fault.in_file(path))?;
            for (done, name) in maps.iter().enumerate() {
                let shown = PathBuf::from(format!("{}/{}", path.display(), name.display()));
                tiles.add(&members, name, shown, &|share| {
                    progress((done as f64 + share) / maps.len() as f64)
                })?;
            }
        } else {
            tiles.add(files, path, path.clone(), &progress)?;
        }
    }
    let mut map = match tiles.read.len() {
        0 => return Err(Fault::new("there is no height map here").in_file(whole)),
        1 => tiles.read.remove(0).map,
        _ => respace::join(tiles.read)?,
    };
    checks::finish(&mut map, false, options).map_err(|fault| fault.in_file(whole))?;
    Ok(map)
}

struct Tiles<'a> {
    options: &'a ReadOptions,
    read: Vec<Tile>,
    samples: usize,
}

impl Tiles<'_> {
    /// Reads the tile at `path`. Messages call it `shown`, which for an archive's member names the archive too.
    fn add(
        &mut self,
        files: &Files<'_>,
        path: &Path,
        shown: PathBuf,
        progress: Progress<'_>,
    ) -> Result<(), FileError> {
        let read = || {
            let file = files.open(path)?;
            let mut map = Format::of(path)?
                .read(file, &Reading { files, path, options: self.options, progress })?;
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

fn is_archive(path: &Path) -> bool {
    matches!(links::extension(path).as_str(), "zip" | "gz" | "tar" | "tgz")
}

/// The maps and archives of a folder, sorted by name. Hidden files and quality layers are left out,
/// and so are images that lie beside survey data, since those are previews.
fn maps_in(files: &Files<'_>, folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut paths = files.list(folder)?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    let is_of_surveys = |path: &PathBuf| Format::of(path).is_ok_and(Format::is_of_surveys);
    let has_survey = paths.iter().any(is_of_surveys);
    paths.retain(|path| {
        is_archive(path) || is_of_surveys(path) || !has_survey && Format::of(path).is_ok()
    });
    if paths.iter().any(|path| is_height_layer(path)) {
        paths.retain(|path| !is_quality_layer(path));
    }
    paths.sort();
    Ok(paths)
}
