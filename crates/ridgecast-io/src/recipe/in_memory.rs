//! Recipes as JSON, for callers that hold a recipe's keys and its guide in memory.

use super::assets::Reader;
use super::document::Document;
use super::file::{GuideFile, RecipeFile};
use super::step_text::{checked_steps, tables_of};
use crate::elevation::HeightMap;
use crate::error::Fault;
use crate::source::DISK;
use ridgecast::{Step, Terrain};
use std::path::Path;

/// Builds a recipe from JSON that has the keys of a recipe file. `guide` is a map with its
/// `refine`.
pub fn recipe_of_keys(json: &str, guide: Option<(HeightMap, u32)>) -> Result<RecipeFile, String> {
    let make = || {
        let keys: serde_json::Value = serde_json::from_str(json)?;
        let document: Document = serde_path_to_error::deserialize(keys)?;
        let unsaved = || GuideFile::new("", Default::default());
        let guided = guide.map(|(map, refine)| RecipeFile::guided(map, unsaved(), refine, 0));
        document.over(guided.transpose()?, &DISK, Path::new(""))
    };
    make().map_err(|fault: Fault| fault.into_cause().replace("field", "key"))
}

/// A file for a terrain that came from none, such as a copy out of a scene.
pub fn file_of(terrain: &Terrain) -> RecipeFile {
    RecipeFile { recipe: terrain.recipe().clone(), ..RecipeFile::new(terrain.recipe().palette, 0) }
}

/// A recipe's keys as JSON. From these and [`guide_of`], [`recipe_of_keys`] makes the same world.
pub fn keys_of(file: &RecipeFile) -> Result<String, String> {
    let mut recipe = file.recipe.clone();
    let is_guided = recipe.guide.take().is_some();
    let plain = RecipeFile { recipe, window: file.window, ..RecipeFile::new(file.landscape, 0) };
    let make = || {
        let mut keys = serde_json::to_value(Document::of(&plain, Path::new(""))?)?;
        if is_guided {
            keys["feature_size"].take();
            keys["position"] = file.recipe.position.as_slice().into();
        }
        Ok(keys.to_string())
    };
    make().map_err(Fault::into_cause)
}

/// The guide's heights in metres on its own grid, and by how many levels it is refined.
pub fn guide_of(file: &RecipeFile) -> Option<(HeightMap, u32)> {
    let guide = file.recipe.guide.as_ref()?;
    let place = file.guide.as_ref().and_then(GuideFile::place).cloned().unwrap_or_default();
    let map = HeightMap::on_grid(guide.heights().to_vec(), guide.size(), &place);
    Some((map, file.recipe.feature_size.ilog2()))
}

/// Valid steps from a JSON list of their tables.
pub fn steps_of_keys(json: &str) -> Result<Vec<Step>, String> {
    let make = || {
        let tables =
            serde_path_to_error::deserialize(serde_json::from_str::<serde_json::Value>(json)?)?;
        checked_steps(tables, &mut Reader::new(Some((&DISK, Path::new("")))))
    };
    make().map_err(|fault: Fault| fault.into_cause().replace("field", "key"))
}

/// That list.
pub fn keys_of_steps(steps: &[Step]) -> Result<String, String> {
    tables_of(steps)
        .and_then(|tables| Ok(serde_json::to_string(&tables)?))
        .map_err(Fault::into_cause)
}
