//! Output that appears whole or not at all.

use crate::error::{Fault, FileError};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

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
    replace(path.as_ref(), false, write).map_err(|error| cannot_write(path.as_ref(), &error))
}

/// The same for work that cannot be made again. It is on the disk before it replaces anything, so even
/// a power cut leaves one of the two.
pub(crate) fn write_durably(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    replace(path, true, write).map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> FileError {
    Fault::new(format!("cannot write: {error}")).in_file(path)
}

fn replace(
    path: &Path,
    is_durable: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::with_capacity(1 << 18, file);
        write(&mut buffered)?;
        buffered.flush()
    };
    let older = fs::metadata(path).ok();
    if older.as_ref().is_some_and(|older| !older.is_file()) {
        return fill(&File::create(path)?);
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
    if is_durable {
        temporary.as_file().sync_all()?;
    }
    temporary.persist(&target)?;
    Ok(())
}
