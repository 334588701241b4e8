//! Tells scene files from recipes, which are TOML too.

use crate::links;
use crate::source::{DISK, Files};
use std::path::Path;
use toml::de::DeTable;

/// Whether a file is TOML that describes a scene, and so is no recipe.
pub fn is_scene_file(path: impl AsRef<Path>) -> bool {
    is_scene(&DISK, path.as_ref())
}

/// A key that merely begins like a scene's counts too, so that a misspelt one gets the scene reader's message.
pub(super) fn is_scene(files: &Files<'_>, path: &Path) -> bool {
    let is_scene_key =
        |key: &str| ["geometr", "instance"].iter().any(|stem| key.to_lowercase().starts_with(stem));
    let has_scene_key = |text: String| {
        DeTable::parse(&text)
            .is_ok_and(|table| table.get_ref().keys().any(|key| is_scene_key(key.get_ref())))
    };
    is_toml(path) && files.read_text(path).is_ok_and(has_scene_key)
}

pub(super) fn is_toml(path: &Path) -> bool {
    links::extension(path) == "toml"
}
