//! Atomic writes: an output goes to a temporary file, which is then renamed into place.

use crate::error::{Fault, FileError};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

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

/// As [`write_whole`], for data that cannot be generated again. The new file is synced to the disk
/// before the rename, so even a power cut leaves either the old file or the new one.
pub(crate) fn write_durably(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let mut files = FileSet { is_durable: true, ..FileSet::default() };
    files.add(path, |out| write(out))?;
    files.commit().map(drop)
}

/// Outputs that belong together, such as tiles. None appears before all have been written.
#[derive(Default)]
pub(crate) struct FileSet {
    is_durable: bool,
    /// Each output's path as the caller gave it, with its temporary file and the real path that
    /// this will replace. Those two are absent for a pipe or device, which is written directly.
    files: Vec<(PathBuf, Option<(TempPath, PathBuf)>)>,
}

impl FileSet {
    pub fn add(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let waiting = self.stage(path, write).map_err(|error| cannot_write(path, &error))?;
        self.files.push((path.to_owned(), waiting));
        Ok(())
    }

    pub fn add_text(&mut self, path: &Path, text: &str) -> Result<(), FileError> {
        self.add(path, |out| out.write_all(text.as_bytes()))
    }

    /// Renames every temporary file into place, and returns the paths of the outputs.
    pub fn commit(self) -> Result<Vec<PathBuf>, FileError> {
        let place = |(path, waiting): (PathBuf, Option<(TempPath, PathBuf)>)| match waiting
            .map(|(temporary, target)| temporary.persist(target))
        {
            Some(Err(failure)) => Err(cannot_write(&path, &failure.error)),
            _ => Ok(path),
        };
        self.files.into_iter().map(place).collect()
    }

    /// Writes one output. Returns its temporary file and the path that this is to replace.
    fn stage(
        &self,
        path: &Path,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
    ) -> io::Result<Option<(TempPath, PathBuf)>> {
        let fill = |file: &File| {
            let mut buffered = BufWriter::with_capacity(1 << 18, file);
            write(&mut buffered)?;
            buffered.flush()
        };
        let older = fs::metadata(path).ok();
        if older.as_ref().is_some_and(|older| !older.is_file()) {
            return fill(&File::create(path)?).map(|()| None);
        }
        // Writing through a link must change the file that it points to.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(Path::new("."));
        if !folder.is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                "its folder does not exist; create that first",
            ));
        }
        // A plain `create_new` gives the permissions of an ordinary file, not those of a private one.
        let temporary = tempfile::Builder::new()
            .prefix(".ridgecast-")
            .suffix(".part")
            .make_in(folder, |path| File::create_new(path))?;
        fill(temporary.as_file())?;
        if let Some(older) = older {
            temporary.as_file().set_permissions(older.permissions())?;
        }
        if self.is_durable {
            temporary.as_file().sync_all()?;
        }
        Ok(Some((temporary.into_temp_path(), target)))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> FileError {
    Fault::cannot_write(error).in_file(path)
}
