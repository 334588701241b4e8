//! Reads tables from a file or standard input, and writes them to a file or standard output.

use crate::console::{print, warn};
use crate::failure::Failure;
use crate::files::refuse_overwrite;
use ridgecast_io::FileError;
use ridgecast_io::internals::{record_input, write_table_file};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Opens a table for `read`, and prints the warnings that it returns. Refuses any of `outputs` that
/// would overwrite the table.
pub fn read_table<'a>(
    path: &Path,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    read: impl FnOnce(&mut dyn Read, &Path) -> Result<Vec<String>, FileError>,
) -> Result<(), Failure> {
    // Standard input may be redirected from a file.
    record_input(if path == Path::new("-") { Path::new("/dev/stdin") } else { path }, "the table");
    refuse_overwrite(outputs)?;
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
        Some(path) => Ok(write_table_file(path, write)?),
        None => print(write).map_err(Failure::other),
    }
}

/// Ends a row with these numbers, each after a comma. `None` is an empty cell.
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
