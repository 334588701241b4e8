//! Writing without loss: outputs appear whole or not at all, and replace only what they may.

mod file_set;
mod hidden_files;
mod side_files;
mod signals;

#[cfg(feature = "recipes")]
mod lock;

pub use file_set::write_whole;
pub(crate) use file_set::{FileSet, Output};
#[cfg(feature = "recipes")]
pub(crate) use lock::locked;
pub use signals::clean_up_on_signals;
