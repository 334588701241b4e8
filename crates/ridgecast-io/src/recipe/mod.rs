//! Recipes as TOML, with the guide and the edits that they name.

mod digest;
mod document;
mod editing;
mod edits;
mod file;
pub(crate) mod guide;
pub(crate) mod in_memory;
pub(crate) mod merge;
mod read;
pub(crate) mod save;
pub(crate) mod steepness;
pub(crate) mod versioned;

pub use editing::Edited;
pub use edits::{read_edits, write_edits};
pub use file::{GuideFile, RecipeFile};
