//! Errors on their way from a worker thread to a Python exception.

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use ridgecast_io::FileError;
use std::fmt::Display;
use std::io::ErrorKind;

pub type Outcome<T> = Result<T, Failure>;

pub struct Failure(PyErr);

impl Failure {
    pub fn value(cause: impl Display) -> Self {
        Self(PyValueError::new_err(cause.to_string()))
    }

    pub fn wrong_type(wanted: &str) -> Self {
        Self(PyTypeError::new_err(format!("this needs {wanted}")))
    }

    pub fn device(cause: impl Display) -> Self {
        Self(PyRuntimeError::new_err(cause.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<ridgecast::Error> for Failure {
    fn from(error: ridgecast::Error) -> Self {
        match error {
            ridgecast::Error::OutOfMemory { .. } => Self(PyMemoryError::new_err(error.to_string())),
            ridgecast::Error::Device { .. } => Self::device(error),
            _ => Self::value(error),
        }
    }
}

impl From<ridgecast_sight::Error> for Failure {
    fn from(error: ridgecast_sight::Error) -> Self {
        match error {
            ridgecast_sight::Error::Engine(error) => error.into(),
            _ => Self::value(error),
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        // Python picks the subclass of `OSError` from the errno. These four are the same on all
        // systems.
        let (number, kind) = match error.io_kind() {
            None => return Self::value(error),
            Some(kind @ ErrorKind::NotFound) => (2, kind),
            Some(kind @ ErrorKind::PermissionDenied) => (13, kind),
            Some(kind @ ErrorKind::NotADirectory) => (20, kind),
            Some(kind @ ErrorKind::IsADirectory) => (21, kind),
            Some(_) => return Self(PyOSError::new_err(error.to_string())),
        };
        let cause = if number == 2 { "no such file or folder".into() } else { kind.to_string() };
        Self(PyOSError::new_err((number, cause, error.path().as_os_str().to_owned())))
    }
}
