//! Tables in from a file or standard input, and out to a file or standard output.

use crate::console::{print, warn};
use crate::failure::Failure;
use crate::files::check_spared;
use ridgecast_io::FileError;
use ridgecast_io::internals::write_whole;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// `read` returns the table's warnings. `outputs` must not replace it.
pub fn read_table<'a>(
    path: &Path,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    read: impl FnOnce(&mut dyn Read, &Path) -> Result<Vec<String>, FileError>,
) -> Result<(), Failure> {
    outputs.into_iter().try_for_each(|output| check_spared(path, "the table", output))?;
    let name = if path == Path::new("-") { Path::new("standard input") } else { path };
    let warnings = match name == path {
        true => read(&mut File::open(path).map_err(|error| Failure::in_file(path, error))?, name)?,
        false => read(&mut io::stdin().lock(), name)?,
    };
    warnings.iter().for_each(|warning| warn(format!("{}: {warning}", name.display())));
    Ok(())
}

pub fn write_table(
    path: Option<&PathBuf>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    match path {
        Some(path) => Ok(write_whole(path, write)?),
        None => print(write).map_err(Failure::other),
    }
}

/// Ends a row with these numbers, each after a comma.
pub fn end_row(
    out: &mut dyn Write,
    cells: impl IntoIterator<Item = Option<f64>>,
) -> io::Result<()> {
    for cell in cells {
        out.write_all(b",")?;
        cell.map_or(Ok(()), |number| write!(out, "{}", number + 0.0))?;
    }
    writeln!(out)
}
