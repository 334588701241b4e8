//! Where readers get their bytes: from the disk, or from streams that the caller supplies.

mod files;
mod input;
mod inputs;

pub use files::Files;
pub(crate) use files::{DISK, Kind};
pub(crate) use input::Input;
pub use inputs::{check_output, protect_inputs, record_input};
