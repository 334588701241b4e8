//! A recipe file in memory.

use super::assets::Assets;
use crate::geo::Place;
use crate::read_options::ReadOptions;
use ridgecast::{Landscape, Recipe, Region};
use std::path::PathBuf;

/// A recipe, with the name of the landscape that it started from and a window to show.
///
/// Its paths count from the working folder. In the file they count from the file's own folder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecipeFile {
    /// The world.
    pub recipe: Recipe,
    /// Supplies what a hand-written file leaves out, and the colours of pictures.
    pub landscape: Landscape,
    /// The part of the world that commands write and frame unless told otherwise.
    pub window: Option<Region>,
    /// The height map that the recipe's guide is read from.
    pub guide: Option<GuideFile>,
    /// The file of the world's edits.
    pub edits: Option<PathBuf>,
    pub(super) assets: Assets,
}

impl RecipeFile {
    /// The window that is used when [`window`](Self::window) is `None`.
    pub const DEFAULT_WINDOW: Region = Region::new([0, 0], [1025, 1025]);

    /// A landscape's own recipe, without a window.
    pub fn new(landscape: Landscape, seed: u64) -> Self {
        Self {
            recipe: Recipe::of_landscape(landscape, seed),
            landscape,
            window: None,
            guide: None,
            edits: None,
            assets: Assets::default(),
        }
    }
}

/// The height map that a recipe's guide is read from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GuideFile {
    /// The file, or a folder of tiles.
    pub path: PathBuf,
    /// How to read it. The cell size and the up axis are not saved.
    pub options: ReadOptions,
    /// For a guide with a coordinate system: its place, and the cell size and position that the
    /// recipe took from it. While those two are unchanged, windows are written in that system.
    pub(super) survey: Option<(Place, f64, [f64; 2])>,
}

impl GuideFile {
    /// Names the height map at `path`, to be read with `options`.
    pub fn new(path: impl Into<PathBuf>, options: ReadOptions) -> Self {
        Self { path: path.into(), options, survey: None }
    }

    pub(super) fn place(&self) -> Option<&Place> {
        self.survey.as_ref().map(|(place, ..)| place)
    }
}
