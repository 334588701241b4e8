//! The engine's one error type.

use std::fmt::Debug;
use std::ops::RangeInclusive;

/// Why a call refused its arguments.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range, or contradicts another.
    #[error("{name} is {value}; {remedy}")]
    #[non_exhaustive]
    InvalidValue {
        /// What the argument is called.
        name: String,
        /// The value that was given.
        value: String,
        /// What would be accepted.
        remedy: String,
    },
    /// The system refused the memory that a job needs.
    #[error("cannot allocate {bytes} bytes; use a smaller size, or work in several windows")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the refused allocation.
        bytes: u64,
    },
    /// A GPU is missing, too small for the job, or was lost.
    #[error("{cause}")]
    #[non_exhaustive]
    Device {
        /// What went wrong, and what to do about it.
        cause: String,
    },
}

impl Error {
    #[cold]
    pub(crate) fn invalid(
        name: impl Into<String>,
        value: impl Debug,
        remedy: impl Into<String>,
    ) -> Self {
        Self::InvalidValue { name: name.into(), value: format!("{value:?}"), remedy: remedy.into() }
    }

    /// Says of which item of a list the value is, as in "step 3".
    pub(crate) fn within(mut self, item: std::fmt::Arguments<'_>) -> Self {
        if let Self::InvalidValue { name, .. } = &mut self {
            *name = format!("{item}: {name}");
        }
        self
    }
}

pub(crate) fn find_by_name<T: Copy>(
    what: &str,
    name: &str,
    all: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, Error> {
    all.iter().copied().find(|&item| name_of(item).eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name_of).collect();
        Error::invalid(what, name, format!("use one of {}", names.join(", ")))
    })
}

/// NaN is in no range.
pub(crate) fn check_range<T: PartialOrd + Debug>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(name, value, format!("use {:?} to {:?}", range.start(), range.end())))
}
