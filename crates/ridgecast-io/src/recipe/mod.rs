//! Recipes as TOML, with the guide and the edits that they name.

mod assets;
mod digest;
mod document;
mod editing;
mod edits;
mod file;
pub(crate) mod guide;
pub(crate) mod in_memory;
pub(crate) mod lists;
pub(crate) mod merge;
mod read;
pub(crate) mod rule_table;
pub(crate) mod save;
pub(crate) mod steepness;
mod step_table;
mod step_text;
pub(crate) mod versioned;

pub use editing::Edited;
pub use edits::{read_edits, write_edits};
pub use file::{GuideFile, RecipeFile};
pub use step_text::{steps_from_text, steps_to_text};
