//! Reads tables from a file or standard input, and writes them to a file or standard output.

use crate::console::print;
use crate::failure::Failure;
use crate::files::{refuse_overwrite, warn_about};
use ridgecast_io::FileError;
use ridgecast_io::internals::{record_input, write_table_file};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// A table's bytes, which can be read more than once even if they came through a pipe.
pub struct HeldTable {
    pub bytes: Vec<u8>,
    pub name: PathBuf,
}

impl HeldTable {
    /// Refuses any of `outputs` that would overwrite the table.
    pub fn new<'a>(
        path: &Path,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self, Failure> {
        let (mut reader, name) = open(path, outputs)?;
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|error| Failure::in_file(name, error))?;
        Ok(Self { bytes, name: name.to_owned() })
    }

    /// As [`read_table`].
    pub fn read(
        &self,
        read: impl FnOnce(&mut dyn Read, &Path) -> Result<Vec<String>, FileError>,
    ) -> Result<(), Failure> {
        warn_about(&self.name, &read(&mut &self.bytes[..], &self.name)?, None);
        Ok(())
    }
}

/// Opens a table for `read`, and prints the warnings that it returns. Refuses any of `outputs` that
/// would overwrite the table.
pub fn read_table<'a>(
    path: &Path,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    read: impl FnOnce(&mut dyn Read, &Path) -> Result<Vec<String>, FileError>,
) -> Result<(), Failure> {
    let (mut reader, name) = open(path, outputs)?;
    warn_about(name, &read(&mut reader, name)?, None);
    Ok(())
}

/// The table, and what messages call it.
fn open<'a, 'p>(
    path: &'p Path,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(Box<dyn Read>, &'p Path), Failure> {
    let is_piped = path == Path::new("-");
    // Standard input may be redirected from a file.
    record_input(if is_piped { Path::new("/dev/stdin") } else { path }, "the table");
    refuse_overwrite(outputs)?;
    Ok(match is_piped {
        true => (Box::new(io::stdin().lock()), Path::new("standard input")),
        false => (Box::new(File::open(path).map_err(|error| Failure::in_file(path, error))?), path),
    })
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
