//! The public readers of height maps, which open files, folders and archives as one map.

use super::layer::Layer;
use super::map::HeightMap;
use super::map_file::MapFile;
use super::quality_layers::{is_height_layer, is_quality_layer};
use super::{Format, TileFile, respace, tile, vrt};
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::links;
use crate::read_options::ReadOptions;
use crate::source::{DISK, Files};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Reads a GeoTIFF, an SRTM `.hgt`, an ESRI `.asc`, a `.png`, a raw file, an `.exr` or a `.npy`. A folder
/// or a `.zip` of adjacent tiles opens as one map, and so does a GDAL `.vrt` of local files.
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

/// Opens a map or its tiles as [`read_height_tiles`] takes them, and reads as little as it can: of GeoTIFFs,
/// of VRTs and of several SRTM or ASCII tiles, only the headers. Any other file is read now.
///
/// ```no_run
/// use ridgecast_io::{ReadOptions, open_height_map};
///
/// let alps = open_height_map(&["tiles"], &ReadOptions::default(), &|_share_done| {})?;
/// let valley = alps.region_within([7.6, 45.9, 7.9, 46.1]).ok_or("that is off the map")?;
/// let map = alps.read(valley, &|_share_done| {})?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As `read_height_tiles`, for all that is read now.
pub fn open_height_map(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MapFile<'static>, FileError> {
    open(&DISK, &paths.iter().map(AsRef::as_ref).collect::<Vec<_>>(), options, progress)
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
    // Reading takes the time either in opening or afterwards, and progress must not run backward.
    let reached = AtomicU64::new(0);
    let progress = |share: f64| {
        if reached.fetch_max(share.to_bits(), Relaxed) <= share.to_bits() {
            progress(share);
        }
    };
    open(files, named, options, &progress)?.into_map(&progress)
}

fn open<'a>(
    files: &Files<'a>,
    named: &[&Path],
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<MapFile<'a>, FileError> {
    let (tiles, whole) = (tile_files(files, named, options)?, named.first().copied());
    let whole = whole.unwrap_or(Path::new("the list of tiles"));
    let is_one_of_many = tiles.len() > 1;
    let open = |file: TileFile<'a>| match vrt::is_vrt(&file.path) {
        true => vrt::open(file),
        false => tile::open(file, is_one_of_many, if is_one_of_many { &|_| {} } else { progress }),
    };
    let layers: Vec<_> = tiles.into_par_iter().map(open).collect();
    let mut layers: Vec<Layer<'a>> = layers.into_iter().collect::<Result<_, _>>()?;
    let layer = match layers.len() {
        0 => return Err(Fault::new("there is no height map here").in_file(whole)),
        1 => layers.remove(0),
        _ => respace::join(layers)?,
    };
    MapFile::new(Layer { path: whole.to_owned(), ..layer }, options)
}

/// The files that were named, with folders and archives replaced by the maps in them.
fn tile_files<'a>(
    files: &Files<'a>,
    named: &[&Path],
    options: &ReadOptions,
) -> Result<Vec<TileFile<'a>>, FileError> {
    let mut paths = Vec::new();
    for &path in named {
        match files.is_folder(path) {
            true => paths.extend(maps_in(files, path).map_err(|fault| fault.in_file(path))?),
            false => paths.push(path.to_owned()),
        }
    }
    let (shared, options) = (Arc::new(files.clone()), Arc::new(options.clone()));
    let tile = |files: &Arc<Files<'a>>, path: PathBuf, shown: PathBuf| TileFile {
        files: files.clone(),
        path,
        shown,
        options: options.clone(),
        is_raw: false,
    };
    let mut tiles = Vec::new();
    for path in paths {
        if !is_archive(&path) {
            tiles.push(tile(&shared, path.clone(), path));
            continue;
        }
        let unpacked = if_enabled!("archives", super::archive::unpack(files, &path)).flatten();
        let (members, maps): (Files<'_>, Vec<PathBuf>) =
            unpacked.map_err(|fault| fault.in_file(&path))?;
        let members = Arc::new(members);
        for name in maps {
            let shown = PathBuf::from(format!("{}/{}", path.display(), name.display()));
            tiles.push(tile(&members, name, shown));
        }
    }
    Ok(tiles)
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
