//! A virtual file system. Readers open and look for files only through it, so the same code reads
//! the disk, the caller's streams and the members of an archive.

use super::input::Input;
use super::inputs::record_input;
use crate::error::{Fault, FileError};
use crate::text::decode;
use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};

/// Named streams to read in place of the disk, such as a game's assets or a browser's upload.
///
/// A name acts as a path does. Its extension chooses the format, and errors cite it. Side files
/// such as a `.prj`, and the files that a glTF, a recipe or a scene refers to, are looked up among
/// the other names, and never on the disk. Names may have folders, and are case-sensitive.
///
/// ```
/// use ridgecast_io::{Files, ReadOptions};
/// use std::io::Cursor;
///
/// let grid = "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 30\n1 2\n3 4\n";
/// let files = Files::new()
///     .with("maps/valley.asc", Cursor::new(grid))?
///     .with("maps/valley.prj", Cursor::new("EPSG:32611"))?;
/// let map = files.read_height_map("maps/valley.asc", &ReadOptions::default(), &|_| {})?;
/// assert_eq!(map.heights, [1.0, 2.0, 3.0, 4.0]);
/// assert_eq!(map.place.crs.and_then(|crs| crs.epsg()), Some(32611));
/// # Ok::<(), ridgecast_io::FileError>(())
/// ```
#[derive(Clone)]
pub struct Files<'a> {
    /// The streams by their [`normalised`] names, or `None` for the disk.
    streams: Option<BTreeMap<PathBuf, Input<'a>>>,
}

/// What the functions that take a path read from.
pub(crate) static DISK: Files<'static> = Files { streams: None };

impl<'a> Files<'a> {
    /// An empty set.
    pub fn new() -> Self {
        Self { streams: Some(BTreeMap::new()) }
    }

    /// Adds a stream. All of it is the file, whatever its position is now. It is read only when
    /// needed, and needs no buffer. It must be `Send` because several threads decode a GeoTIFF.
    ///
    /// # Errors
    /// If the name is taken, or the stream cannot seek to its end.
    pub fn with(
        mut self,
        name: impl AsRef<Path>,
        reader: impl Read + Seek + Send + 'a,
    ) -> Result<Self, FileError> {
        let (name, input) = (name.as_ref(), Input::of_stream(reader).map_err(Fault::from));
        input.and_then(|input| self.insert(name, input)).map_err(|fault| fault.in_file(name))?;
        Ok(self)
    }

    pub(crate) fn insert(&mut self, name: &Path, input: Input<'a>) -> Result<(), Fault> {
        debug_assert!(!self.is_disk());
        match self.streams.get_or_insert_default().insert(normalised(name), input) {
            Some(_) => Err(Fault::new("two files have this name; rename one")),
            None => Ok(()),
        }
    }

    pub(crate) fn is_disk(&self) -> bool {
        self.streams.is_none()
    }

    pub(crate) fn open(&self, path: &Path) -> io::Result<Input<'a>> {
        match &self.streams {
            None => {
                record_input(path, "the input");
                Input::of_file(File::open(path)?)
            }
            Some(streams) => streams.get(&normalised(path)).cloned().ok_or_else(not_given),
        }
    }

    /// A whole text file, in the form that [`decode`] gives.
    pub(crate) fn read_text(&self, path: &Path) -> Result<String, Fault> {
        decode(self.open(path)?.read_rest(Vec::new())?)
    }

    /// What `path` names. A set of streams has a folder wherever a name has one.
    pub(crate) fn kind(&self, path: &Path) -> io::Result<Kind> {
        let Some(streams) = &self.streams else {
            return Ok(match fs::metadata(path)? {
                found if found.is_file() => Kind::File,
                found if found.is_dir() => Kind::Folder,
                _ => Kind::Special,
            });
        };
        // Paths sort by their components, so a folder's contents come right after its own name.
        let path = normalised(path);
        match streams.range::<PathBuf, _>(&path..).next() {
            Some((name, _)) if *name == path => Ok(Kind::File),
            Some((name, _)) if name.starts_with(&path) => Ok(Kind::Folder),
            _ => Err(not_given()),
        }
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(Kind::File))
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(Kind::Folder))
    }

    /// The files that lie directly in `folder`, in no particular order.
    pub(crate) fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths: Vec<_> = match &self.streams {
            None => {
                fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?
            }
            Some(streams) => {
                let folder = normalised(folder);
                streams.keys().filter(|name| name.parent() == Some(&folder)).cloned().collect()
            }
        };
        paths.retain(|path| self.is_file(path));
        Ok(paths)
    }

    /// The one true name of an existing file or folder, with `..` and symbolic links resolved.
    pub(crate) fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        match self.streams {
            None => path.canonicalize(),
            Some(_) => self.kind(path).map(|_| normalised(path)),
        }
    }

    /// Finds the side file that differs from `path` only in its extension, in lower or upper case.
    pub(crate) fn beside(&self, path: &Path, extension: &str) -> Option<PathBuf> {
        let spellings = [extension.to_owned(), extension.to_ascii_uppercase()];
        spellings.into_iter().map(|each| path.with_extension(each)).find(|path| self.is_file(path))
    }

    /// The path and the text of a side file, if [`beside`](Self::beside) finds one.
    pub(crate) fn read_beside(
        &self,
        path: &Path,
        extension: &str,
    ) -> Result<Option<(PathBuf, String)>, Fault> {
        const LONGEST: u64 = 1 << 24;
        let Some(path) = self.beside(path, extension) else { return Ok(None) };
        let read = || {
            let mut bytes = Vec::new();
            self.open(&path)?.take(LONGEST).read_to_end(&mut bytes)?;
            decode(bytes)
        };
        let text = read().map_err(|fault| fault.within(path.display()))?;
        Ok(Some((path, text)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    File,
    Folder,
    /// A pipe, a socket or a device.
    Special,
}

impl Default for Files<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Files<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.streams.iter().flat_map(BTreeMap::keys)).finish()
    }
}

fn not_given() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "none of the given files has this name")
}

/// Resolves `.` and `..` by the text alone, which is exact where there are no symbolic links.
fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
