//! Errors that name the file, the place and the cause.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Debug)]
pub struct FileError {
    path: PathBuf,
    fault: Fault,
}

impl FileError {
    /// The file in question.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault in a text file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.fault.line
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some(line) = self.fault.line {
            write!(formatter, ", line {line}")?;
        }
        write!(formatter, ": {}", self.fault.cause)
    }
}

impl std::error::Error for FileError {}

/// An error in code that does not know the file's name.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<usize>,
    cause: String,
}

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    /// Places the fault on the line that holds byte `offset` of `text`.
    pub fn at(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        Self { line: Some(line_at(text, offset)), cause: cause.to_string() }
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

/// The line, counted from 1, that holds byte `offset` of `text`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Quotes a piece of a file for a message: escaped, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
