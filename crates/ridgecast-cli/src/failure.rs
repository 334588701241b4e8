//! Why a command stopped, and with which exit status.

use crate::console;
use ridgecast_io::internals::is_wrong_call;
use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

pub struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    /// The command line itself is at fault.
    pub fn wrong_call(cause: impl Display) -> Self {
        Self { message: cause.to_string(), status: 2 }
    }

    pub fn other(cause: impl Display) -> Self {
        Self { message: cause.to_string(), status: 1 }
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::other(format!("{}: {cause}", path.display()))
    }

    /// Converts an error of sight. It names the input if the cause is a position on it.
    pub fn about(input: &Path, error: ridgecast_sight::Error) -> Self {
        match error {
            ridgecast_sight::Error::NoGround(_) | ridgecast_sight::Error::TooFar(_) => {
                Self::in_file(input, error)
            }
            _ => error.into(),
        }
    }

    pub fn report(self) -> ExitCode {
        console::note(format!("error: {}", self.message));
        ExitCode::from(self.status)
    }
}

impl From<ridgecast_io::FileError> for Failure {
    fn from(error: ridgecast_io::FileError) -> Self {
        if is_wrong_call(&error) { Self::wrong_call(error) } else { Self::other(error) }
    }
}

/// Values from files reach the engine only through `ridgecast-io` or [`Failure::in_file`]. So an
/// invalid value that arrives here came from a flag, and the call is at fault.
impl From<ridgecast::Error> for Failure {
    fn from(error: ridgecast::Error) -> Self {
        match error {
            ridgecast::Error::InvalidValue { .. } => Self::wrong_call(error),
            _ => Self::other(error),
        }
    }
}

impl From<ridgecast_sight::Error> for Failure {
    fn from(error: ridgecast_sight::Error) -> Self {
        match error {
            ridgecast_sight::Error::InvalidOption(_) => Self::wrong_call(error),
            _ => Self::other(error),
        }
    }
}
