//! The engine's one error type.

use std::fmt::Debug;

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
}
