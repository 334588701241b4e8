//! Errors

use ridgecast_io::FileError;
use ridgecast_io::internals::WrongType;
use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// RIDGECAST_OK, or the kind of failure. Later releases may add kinds.
pub type RidgecastStatus = i32;

/// The call did its work.
pub const RIDGECAST_OK: i32 = 0;
/// An argument or a recipe is out of range or malformed.
pub const RIDGECAST_INVALID_VALUE: i32 = 1;
/// A pointer is NULL or misaligned.
pub const RIDGECAST_BAD_POINTER: i32 = 2;
/// A buffer is too small.
pub const RIDGECAST_SHORT_BUFFER: i32 = 3;
/// A `struct_size` was not set, or comes from a header that is newer than the library.
pub const RIDGECAST_BAD_STRUCT_SIZE: i32 = 4;
/// The call needs another kind of geometry.
pub const RIDGECAST_WRONG_TYPE: i32 = 5;
/// The system refused the memory for a job.
pub const RIDGECAST_OUT_OF_MEMORY: i32 = 6;
/// The system could not find, read or write a file.
pub const RIDGECAST_IO_ERROR: i32 = 7;
/// A bug in Ridgecast. Free any handle that the call was changing.
pub const RIDGECAST_PANIC: i32 = 8;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub status: RidgecastStatus,
    message: String,
}

impl Failure {
    #[cold]
    pub fn new(status: RidgecastStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(RIDGECAST_INVALID_VALUE, message)
    }

    /// Says which element of an array is at fault.
    pub fn in_element(self, array: &str, index: usize) -> Self {
        Self::new(self.status, format_args!("{array}[{index}]: {}", self.message))
    }

    fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        Self::new(RIDGECAST_PANIC, format_args!("a bug in Ridgecast: {cause}"))
    }
}

impl From<ridgecast::Error> for Failure {
    fn from(error: ridgecast::Error) -> Self {
        match error {
            ridgecast::Error::OutOfMemory { .. } => Self::new(RIDGECAST_OUT_OF_MEMORY, error),
            _ => Self::invalid(error),
        }
    }
}

impl From<WrongType> for Failure {
    fn from(error: WrongType) -> Self {
        Self::new(RIDGECAST_WRONG_TYPE, error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        match error.io_kind() {
            Some(_) => Self::new(RIDGECAST_IO_ERROR, error),
            None => Self::invalid(error),
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function, and turns its failure or panic into a status.
pub fn guard(work: impl FnOnce() -> Outcome) -> RidgecastStatus {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => RIDGECAST_OK,
        Ok(Err(failure)) => report(failure),
        Err(payload) => report(Failure::of_panic(&*payload)),
    }
}

#[cold]
fn report(failure: Failure) -> RidgecastStatus {
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending may have lost its storage already, and then gets the status alone.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    failure.status
}

/// The message of this thread's last failure, or "". It stays valid until the thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message() -> String {
        LAST_ERROR.with_borrow(|last| last.to_str().unwrap().to_owned())
    }

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("plain")), RIDGECAST_PANIC);
        assert_eq!(message(), "a bug in Ridgecast: plain");
        let on_a_worker = || rayon::join(|| Ok(()), || panic!("{}\0", line!() > 0)).0;
        assert_eq!(guard(on_a_worker), RIDGECAST_PANIC);
        assert_eq!(message(), "a bug in Ridgecast: true\\0");
    }
}
