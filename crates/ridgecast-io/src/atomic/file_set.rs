//! Atomic writes: an output goes to a temporary file, which is then renamed into place.

use super::hidden_files::HiddenFile;
use crate::error::{Fault, FileError};
use crate::links::folder_of;
use crate::source::check_output;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The buffered file that a format's writer writes to.
pub(crate) type Output<'a> = BufWriter<&'a File>;

/// Runs `write` on a temporary file beside `path`, and renames it into place if that succeeds.
///
/// A pipe or device cannot be replaced, and is written directly.
///
/// # Errors
/// If `write` fails or the file cannot be made. Whatever stood at `path` is then untouched.
pub fn write_whole(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let mut files = FileSet::default();
    files.add(path.as_ref(), |out| write(out))?;
    files.commit().map(drop)
}

/// Outputs that belong together, such as tiles. None appears before all have been written, and a
/// signal finds them all old or all new.
#[derive(Default)]
pub(crate) struct FileSet {
    holds_documents: bool,
    /// Each output's path as the caller gave it, with its temporary file and the real path that
    /// this will replace. Those two are absent for a pipe or device, which is written directly.
    files: Vec<(PathBuf, Option<(HiddenFile, PathBuf)>)>,
}

impl FileSet {
    /// A set for recipes and edits. They cannot be generated again, so each is synced to the disk
    /// before its rename, and even a power cut leaves the old file or the new one. They are also
    /// the only files that a command reads in order to replace them.
    pub fn of_documents() -> Self {
        Self { holds_documents: true, ..Self::default() }
    }

    pub fn add(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        if !self.holds_documents {
            check_output(path)?;
        }
        let waiting = self.stage(path, write).map_err(|error| cannot_write(path, &error))?;
        self.files.push((path.to_owned(), waiting));
        Ok(())
    }

    /// The outputs so far, by the paths that the caller gave.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(path, _)| path.as_path())
    }

    /// Renames every temporary file into place, in the order in which they were added. Returns the
    /// paths of the outputs.
    pub fn commit(self) -> Result<Vec<PathBuf>, FileError> {
        let (paths, moves): (Vec<_>, Vec<_>) = (self.files.iter())
            .filter_map(|(path, waiting)| {
                waiting.as_ref().map(|(part, target)| (path, (part, target.as_path())))
            })
            .unzip();
        HiddenFile::rename_all(&moves).map_err(|(at, error)| cannot_write(paths[at], &error))?;
        Ok(self.files.into_iter().map(|(path, _)| path).collect())
    }

    /// Writes one output. Returns its temporary file and the path that this is to replace.
    fn stage(
        &self,
        path: &Path,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
    ) -> io::Result<Option<(HiddenFile, PathBuf)>> {
        let fill = |file: &File| {
            let mut buffered = BufWriter::with_capacity(1 << 18, file);
            write(&mut buffered)?;
            buffered.flush()
        };
        let Some(target) = real_target(path)? else {
            return fill(&File::create(path)?).map(|()| None);
        };
        let (file, part) = create_part_file(&target)?;
        fill(&file)?;
        if let Ok(older) = fs::metadata(&target) {
            file.set_permissions(older.permissions())?;
        }
        if self.holds_documents {
            file.sync_all()?;
        }
        Ok(Some((part, target)))
    }
}

/// The absolute path that an output replaces, or `None` if it is not an ordinary file. Writing
/// through a link must change the file that it points to.
pub(super) fn real_target(path: &Path) -> io::Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|older| !older.is_file()) {
        return Ok(None);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    match folder_of(&target).is_dir() {
        true => Ok(Some(target)),
        false => Err(io::Error::new(
            io::ErrorKind::NotFound,
            "its folder does not exist; create that first",
        )),
    }
}

fn create_part_file(target: &Path) -> io::Result<(File, HiddenFile)> {
    HiddenFile::create(|| {
        // A plain `create_new` gives the permissions of an ordinary file, not those of a private one.
        let part = tempfile::Builder::new()
            .prefix(".ridgecast-")
            .suffix(".part")
            .make_in(folder_of(target), |path| File::create_new(path))?;
        Ok(part.keep()?)
    })
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> FileError {
    Fault::cannot_write(error).in_file(path)
}
