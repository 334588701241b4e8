//! Recipes as TOML, with the guide and the edits that they name.

mod digest;
mod document;
mod edits;
mod file;
mod guide;
pub(crate) mod in_memory;
pub(crate) mod storage;
pub(crate) mod versioned;

pub use edits::{read_edits, write_edits};
pub use file::{GuideFile, RecipeFile};
