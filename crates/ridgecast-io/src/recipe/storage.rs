//! Reads and writes recipe files.

use super::document::{Document, VERSION};
use super::edits::write_edits;
use super::file::{GuideFile, RecipeFile};
use super::in_memory;
use super::versioned::parse_versioned;
use crate::atomic::write_whole;
use crate::error::{Fault, FileError};
use crate::links::{self, folder_of};
use crate::source::{DISK, Files};
use crate::text::decode;
use crate::{Heights, ReadOptions, WriteOptions, write_heights};
use ridgecast::Terrain;
use std::path::{Path, PathBuf};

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
    let file = document.into_file(&text, files, folder_of(path))?;
    file.validate()?;
    Ok(file)
}

impl RecipeFile {
    /// Reads and validates a file, and its guide.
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

    /// Writes every number explicitly. The guide and the edits are named, and stay in their own files.
    ///
    /// # Errors
    /// If the recipe is not valid, has a guide but no path for it, or the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let text = self.to_toml(folder_of(path)).map_err(|fault| fault.in_file(path))?;
        write_whole(path, |out| write!(out, "# A Ridgecast recipe.\n{text}"))
    }

    /// Writes the recipe, with the edits of `terrain` in a file beside it. A guide that has no file
    /// yet is written beside it too. Returns the paths of all these files.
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
        guide.iter().try_for_each(|(_, at)| WriteOptions::default().validate(at))?;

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

    fn to_toml(&self, folder: &Path) -> Result<String, Fault> {
        self.validate()?;
        Ok(toml::to_string(&Document::of(self, folder)?)?)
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
        // Insert the key before the first statement, the one place that cannot be inside a table or
        // a value.
        let is_remark = |line: &&str| matches!(line.trim().chars().next(), None | Some('#'));
        let place = text.split_inclusive('\n').take_while(is_remark).map(str::len).sum();
        text.insert_str(place, &format!("edits = {name}\n"));
        Ok(text.replace('\n', ending))
    };
    let text = with_key().map_err(|fault: Fault| fault.in_file(recipe))?;
    write_whole(recipe, |out| out.write_all(text.as_bytes()))
}

/// Refuses to overwrite `companion` unless the recipe that is being replaced names it. Any other
/// file of that name may be somebody's only copy.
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
