//! Where readers get their bytes: from the disk, or from streams that the caller supplies.

mod files;
mod input;

pub use files::Files;
pub(crate) use files::{DISK, Kind};
pub(crate) use input::Input;
