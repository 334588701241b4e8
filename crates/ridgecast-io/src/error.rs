//! Errors that name the file, the place and the cause.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::{fmt, io};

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

    /// What the system said, if the fault lies in reaching the file and not in its content.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.fault.io_kind
    }
}

/// Whether the error lies in what the caller asked for, such as an output's name.
pub fn is_wrong_call(error: &FileError) -> bool {
    error.fault.is_callers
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

/// An error that does not have its file's name yet. [`in_file`](Self::in_file) adds that.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<usize>,
    cause: String,
    io_kind: Option<io::ErrorKind>,
    is_callers: bool,
}

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), io_kind: None, is_callers: false }
    }

    /// Places the fault on the line that holds byte `offset` of `text`.
    pub fn at(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        Self { line: Some(line_at(text, offset)), ..Self::new(cause.to_string()) }
    }

    /// The fault of a file that is shorter than its header says.
    pub fn cut_short(detail: impl fmt::Display) -> Self {
        Self::new(format!("the file is cut short: {detail}; copy or export it again"))
    }

    pub fn damaged(format: &str, detail: impl fmt::Display) -> Self {
        Self::new(format!(
            "the {format} is damaged or cut short ({detail}); copy or export it again"
        ))
    }

    /// The fault of a file that another one names, and that does not exist.
    pub fn missing(cause: impl Into<String>) -> Self {
        Self { io_kind: Some(io::ErrorKind::NotFound), ..Self::new(cause) }
    }

    pub fn cannot_write(error: &io::Error) -> Self {
        Self { io_kind: system_kind(error), ..Self::new(format!("cannot write: {error}")) }
    }

    /// A fault that lies in what the caller asked for, and not in a file or in the system.
    pub fn bad_argument(cause: impl Into<String>) -> Self {
        Self { is_callers: true, ..Self::new(cause) }
    }

    /// The fault of a file that would go with an output, where somebody else's has its name.
    pub fn not_ours() -> Self {
        Self::bad_argument(
            "the output needs a file of this name beside it, but this one is not as Ridgecast wrote it; move it, or give the output another name",
        )
    }

    /// Places the fault on a line, counted from 1.
    pub fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Prefixes the message with the part of the file in which the fault lies.
    pub fn within(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}: {}", self.cause), ..self }
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    pub fn into_cause(self) -> String {
        self.cause
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

impl<E: std::error::Error + Any> From<E> for Fault {
    fn from(error: E) -> Self {
        let io_kind = (&error as &dyn Any).downcast_ref().and_then(system_kind);
        Self { io_kind, ..Self::new(error.to_string()) }
    }
}

/// The kind of an error that came from the operating system. Decoders report bad content as an
/// `io::Error` too, and those give `None`.
fn system_kind(error: &io::Error) -> Option<io::ErrorKind> {
    Some(error.kind())
        .filter(|&kind| kind == io::ErrorKind::NotFound || error.raw_os_error().is_some())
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

/// The error from parsing a name that is not among the allowed ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName(String);

impl UnknownName {
    pub(crate) fn because(fault: Fault) -> Self {
        Self(fault.cause)
    }

    pub(crate) fn new<const N: usize>(word: &str, kind: &str, known: [&str; N]) -> Self {
        Self(format!("{} is not {kind}; use {}", quoted(word), one_of(&known)))
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UnknownName {}

/// Joins names as in "a, b or c".
pub(crate) fn one_of(names: &[&str]) -> String {
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// Implements the conversions that let serde store a type as its name. The type needs `name` and
/// `FromStr`.
macro_rules! stored_by_name {
    ($kind:ty) => {
        impl TryFrom<String> for $kind {
            type Error = $crate::error::UnknownName;

            fn try_from(name: String) -> Result<Self, Self::Error> {
                name.parse()
            }
        }

        impl From<$kind> for &'static str {
            fn from(value: $kind) -> Self {
                value.name()
            }
        }
    };
}
pub(crate) use stored_by_name;
