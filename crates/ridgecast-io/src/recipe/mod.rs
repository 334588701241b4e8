//! Recipes as TOML, with the guide and the edits that they name.

mod digest;
mod document;
mod edits;
mod guide;
pub(crate) mod in_memory;

pub use edits::{read_edits, write_edits};
pub use guide::GuideFile;

use crate::atomic::write_whole;
use crate::error::{Fault, FileError};
use crate::links;
use crate::text::{decode, parse_versioned};
use crate::{Heights, ReadOptions, WriteOptions, write_heights};
use document::{Document, VERSION};
use ridgecast::{Landscape, Recipe, Region, Terrain};
use std::path::{Path, PathBuf};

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
}

impl RecipeFile {
    /// What stands in for a missing [`window`](Self::window).
    pub const DEFAULT_WINDOW: Region = Region::new([0, 0], [1025, 1025]);

    /// A landscape's own recipe, without a window.
    pub fn new(landscape: Landscape, seed: u64) -> Self {
        Self {
            recipe: Recipe::of_landscape(landscape, seed),
            landscape,
            window: None,
            guide: None,
            edits: None,
        }
    }

    /// Reads and validates a file, and its guide.
    ///
    /// # Errors
    /// If it is not TOML, is of a newer version, or has an unknown key or a value out of range. If the
    /// guide cannot be read, has holes, or has changed since the recipe was saved.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let read = || {
            let text = decode(std::fs::read(path)?)?;
            let file = parse_versioned::<Document>(&text, "recipe", VERSION)?
                .into_file(&text, folder_of(path))?;
            file.validate()?;
            Ok(file)
        };
        read().map_err(|fault: Fault| fault.in_file(path))
    }

    /// The endless terrain, with its edits.
    ///
    /// # Errors
    /// If the recipe is not valid, or as [`read_edits`].
    pub fn terrain(&self) -> Result<Terrain, FileError> {
        let mut terrain = Terrain::new(self.recipe.clone())
            .map_err(|error| Fault::from(error).in_file(Path::new("the recipe")))?;
        self.edits.iter().try_for_each(|path| read_edits(path, &mut terrain))?;
        Ok(terrain)
    }

    /// Writes every number explicitly. The guide and the edits are named, and stay in their own files.
    ///
    /// # Errors
    /// If the recipe is not valid, has a guide but no path for it, or the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let to_text = || {
            self.validate()?;
            Ok(toml::to_string(&Document::of(self, folder_of(path))?)?)
        };
        let text = to_text().map_err(|fault: Fault| fault.in_file(path))?;
        write_whole(path, |out| write!(out, "# A Ridgecast recipe.\n{text}"))
    }

    /// Writes the recipe, and beside it the edits of its `terrain` and a guide that has no file yet. Gives all
    /// the files.
    ///
    /// # Errors
    /// As [`write`](Self::write) and [`write_edits`]. Also if one of those files exists, and the recipe that is
    /// being replaced does not name it. Nothing is written then.
    pub fn write_with(
        &self,
        path: impl AsRef<Path>,
        terrain: &Terrain,
    ) -> Result<Vec<PathBuf>, FileError> {
        let (path, mut file) = (path.as_ref(), self.clone());
        file.edits = terrain.edited_patches().next().map(|_| path.with_extension("edits"));
        let is_unsaved = self.guide.as_ref().is_none_or(|guide| guide.path.as_os_str().is_empty());
        let guide = is_unsaved.then(|| in_memory::guide_of(self)).flatten();
        let guide = guide.map(|(map, _)| (map, path.with_extension("guide.tif")));
        let beside: Vec<_> =
            file.edits.iter().chain(guide.iter().map(|(_, at)| at)).cloned().collect();
        beside.iter().try_for_each(|companion| check_replaceable(companion, path))?;

        if let Some(edits) = &file.edits {
            write_edits(edits, terrain)?;
        }
        if let Some((map, at)) = guide {
            let heights =
                Heights::of_map(&map).map_err(|error| Fault::from(error).in_file(path))?;
            write_heights(&at, &heights, &WriteOptions::default(), &|_| {})?;
            file.guide = Some(GuideFile::new(at, ReadOptions::default()));
        }
        file.write(path)?;
        Ok([path.to_owned()].into_iter().chain(beside).collect())
    }

    fn validate(&self) -> Result<(), ridgecast::Error> {
        Terrain::new(self.recipe.clone())?;
        self.window.map_or(Ok(()), |window| window.sample_count().map(drop))
    }
}

/// Adds the key `edits` to a recipe that has none. The rest of its text stays as its author wrote it.
pub fn name_edits(recipe: &Path, edits: &Path) -> Result<(), FileError> {
    let with_key = || {
        let bytes = std::fs::read(recipe)?;
        let ending = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
        let mut text = decode(bytes)?;
        let name = toml::Value::from(links::name_from(folder_of(recipe), edits)?);
        // Only before the first statement is a line sure to be outside every table and value.
        let is_remark = |line: &&str| matches!(line.trim().chars().next(), None | Some('#'));
        let place = text.split_inclusive('\n').take_while(is_remark).map(str::len).sum();
        text.insert_str(place, &format!("edits = {name}\n"));
        Ok(text.replace('\n', ending))
    };
    let text = with_key().map_err(|fault: Fault| fault.in_file(recipe))?;
    write_whole(recipe, |out| out.write_all(text.as_bytes()))
}

/// A file beside a recipe may be somebody's only copy, unless that recipe names it.
fn check_replaceable(companion: &Path, recipe: &Path) -> Result<(), FileError> {
    let Ok(real) = companion.canonicalize() else { return Ok(()) };
    let older = RecipeFile::read(recipe).ok();
    let mut named = older
        .iter()
        .flat_map(|older| older.edits.iter().chain(older.guide.iter().map(|guide| &guide.path)));
    if named.any(|path| path.canonicalize().is_ok_and(|path| path == real)) {
        return Ok(());
    }
    let cause = format!(
        "it exists, and {} does not name it; remove it, or use another name",
        recipe.display()
    );
    Err(Fault::new(cause).in_file(companion))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
