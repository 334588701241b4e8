//! The files that a command has read, which none of its outputs may replace.
//!
//! Every reader opens its files through `DISK`, and every writer goes through a `FileSet`. So the
//! rule holds however a file is reached: by name, through a link, or from another file or a folder.

use crate::error::{Fault, FileError};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// By each file's real path, what a message calls it.
type Inputs = BTreeMap<PathBuf, String>;

static INPUTS: OnceLock<Mutex<Inputs>> = OnceLock::new();

fn inputs() -> Option<MutexGuard<'static, Inputs>> {
    Some(INPUTS.get()?.lock().unwrap_or_else(PoisonError::into_inner))
}

/// From now on, no output replaces a file that this process has read. That suits a process that
/// runs one command. A longer program may well read a file, change it and save it again.
pub fn protect_inputs() {
    INPUTS.get_or_init(Mutex::default);
}

/// Records that a file is read. `role` is what it is to the user, such as "the table".
pub fn record_input(path: &Path, role: &str) {
    if let Some(mut inputs) = inputs()
        && path.is_file()
        && let Ok(real) = path.canonicalize()
    {
        inputs.entry(real).or_insert_with(|| format!("{role} {}", path.display()));
    }
}

/// Refuses an output that would replace a recorded input.
pub fn check_output(path: &Path) -> Result<(), FileError> {
    let input = inputs().and_then(|inputs| inputs.get(&path.canonicalize().ok()?).cloned());
    input.map_or(Ok(()), |input| {
        let cause = format!("the output would replace {input}; give another name with -o");
        Err(Fault::bad_argument(cause).in_file(path))
    })
}
