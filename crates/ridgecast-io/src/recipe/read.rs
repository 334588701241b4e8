//! Reads recipe files.

use super::document::{Document, VERSION};
use super::file::RecipeFile;
use super::step_text::located;
use super::versioned::parse_versioned;
use crate::error::{Fault, FileError};
use crate::links::folder_of;
use crate::source::{DISK, Files};
use ridgecast::Terrain;
use std::path::Path;

impl Files<'_> {
    /// As [`RecipeFile::read`], from these files. Pass the result to [`read_terrain`](Self::read_terrain),
    /// because [`RecipeFile::terrain`] would look for the edits on the disk.
    ///
    /// # Errors
    /// As [`RecipeFile::read`].
    pub fn read_recipe(&self, name: impl AsRef<Path>) -> Result<RecipeFile, FileError> {
        read(self, name.as_ref()).map_err(|fault| fault.in_file(name.as_ref()))
    }

    /// As [`RecipeFile::terrain`], with the edits from these files.
    ///
    /// # Errors
    /// As that method.
    pub fn read_terrain(&self, recipe: &RecipeFile) -> Result<Terrain, FileError> {
        let mut terrain = Terrain::new(recipe.recipe.clone())
            .map_err(|error| Fault::from(error).in_file(Path::new("the recipe")))?;
        recipe.edits.iter().try_for_each(|path| self.read_edits(path, &mut terrain))?;
        Ok(terrain)
    }
}

fn read(files: &Files<'_>, path: &Path) -> Result<RecipeFile, Fault> {
    let text = files.read_text(path)?;
    let document: Document = parse_versioned(&text, "recipe", VERSION)?;
    let file = document.into_file(&text, files, folder_of(path));
    file.and_then(|file| Ok(file.validate().map(|()| file)?)).map_err(|fault| located(fault, &text))
}

impl RecipeFile {
    /// Reads and validates a file, and the guide, stamps and meshes that it names.
    ///
    /// # Errors
    /// If it is not TOML, is of a newer version, or has an unknown key or a value out of range. If the
    /// guide cannot be read, has holes, or has changed since the recipe was saved.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        DISK.read_recipe(path)
    }

    /// The endless terrain, with its edits.
    ///
    /// # Errors
    /// If the recipe is not valid, or as [`read_edits`](crate::read_edits).
    pub fn terrain(&self) -> Result<Terrain, FileError> {
        DISK.read_terrain(self)
    }

    pub(super) fn validate(&self) -> Result<(), ridgecast::Error> {
        Terrain::new(self.recipe.clone())?;
        self.window.map_or(Ok(()), |window| window.sample_count().map(drop))
    }
}
