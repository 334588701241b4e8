//! Saves recipes with the files that they name. The files change in such an order that the recipe
//! opens, wherever a kill may stop that.

use super::digest;
use super::document::Document;
use super::edits::{
    encode_edits, not_named, read_edits, stage_edits, stage_empty_edits, with_edits_locked,
};
use super::file::{GuideFile, RecipeFile};
use super::in_memory::guide_of;
use super::merge::{MergeBases, has_edits_of, merge};
use crate::atomic::{FileSet, locked};
use crate::elevation::{Format, RowOrder, Writing};
use crate::error::{Fault, FileError};
use crate::links::{self, folder_of, is_same_file};
use crate::source::DISK;
use crate::{HeightMap, Heights, ReadOptions, Written, read_height_map};
use ridgecast::Terrain;
use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

impl RecipeFile {
    /// Writes every number explicitly. The guide and the edits are named, and stay in their own files.
    ///
    /// # Errors
    /// If the recipe is not valid, has a guide but no path for it, or the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        save_recipe(path.as_ref(), self).map(drop)
    }

    /// Writes the recipe with the steps and scatter rules of `terrain`, and its edits in a file beside it. A guide that has no file
    /// yet is written beside it too. Returns the paths of all these files.
    ///
    /// This replaces the edits that are stored there. [`edit`](Self::edit) adds to them, and is safe
    /// where others edit the recipe too.
    ///
    /// # Errors
    /// As [`write`](Self::write) and [`write_edits`](crate::write_edits). Also if one of those files
    /// exists, and the recipe that is being replaced does not name it. Nothing is written then.
    pub fn write_with(
        &self,
        path: impl AsRef<Path>,
        terrain: &Terrain,
    ) -> Result<Vec<PathBuf>, FileError> {
        Ok(save_terrain(path.as_ref(), self, terrain, &mut MergeBases::default())?.files)
    }
}

/// The terrain may have gained steps and lost objects since it was made from the file's recipe.
pub fn file_following(file: &RecipeFile, terrain: &Terrain) -> RecipeFile {
    let mut file = file.clone();
    file.recipe.steps.clone_from(&terrain.recipe().steps);
    file.recipe.scatter.clone_from(&terrain.recipe().scatter);
    file
}

/// As [`RecipeFile::write`], with a warning if the recipe that it replaces had other edits.
pub fn save_recipe(path: &Path, file: &RecipeFile) -> Result<Written, FileError> {
    locked(path, || {
        let warnings = Named::by(path).edits_left_out(file).into_iter().collect();
        let mut files = FileSet::of_documents();
        stage_recipe(&mut files, path, file)?;
        Ok(Written { files: files.commit()?, warnings, ..Written::default() })
    })
}

/// As [`RecipeFile::write_with`], with warnings. If `bases` knows the file, the edits that others have
/// made to it since are kept.
pub fn save_terrain(
    path: &Path,
    file: &RecipeFile,
    terrain: &Terrain,
    bases: &mut MergeBases,
) -> Result<Written, FileError> {
    let edits = path.with_extension("edits");
    let save = || {
        let (older, mut file) = (Named::by(path), file_following(file, terrain));
        let (saved, warning) =
            older.reconcile(terrain, bases.of(path)).map_err(|fault| fault.in_file(path))?;
        file.edits = saved.edited_patches().next().map(|_| edits.clone());
        let warnings = warning.or_else(|| older.edits_left_out(&file)).into_iter().collect();

        // The edits come last: a recipe must not name a missing file, and edits must not be left in
        // a file that no recipe names.
        let mut files = FileSet::of_documents();
        if file.edits.is_some() && !older.edits.iter().any(|named| is_same_file(named, &edits)) {
            stage_empty_edits(&mut files, &edits, path, saved.recipe())?;
        }
        let is_unsaved = file.guide.as_ref().is_none_or(|guide| guide.path.as_os_str().is_empty());
        let guide = is_unsaved.then(|| guide_of(&file)).flatten().map(|(map, _)| map);
        let guide_path = guide.as_ref().map(|_| path.with_extension("guide.tif"));
        let mut spare = None;
        if let Some((map, at)) = guide.zip(guide_path.as_ref()) {
            spare = stage_new_guide(&mut files, path, &mut file, &older, &map, at)?;
        }
        stage_recipe(&mut files, path, &file)?;
        if file.edits.is_some() {
            stage_edits(&mut files, &edits, &saved)?;
        }
        files.commit()?;
        spare.inspect(|spare| _ = std::fs::remove_file(spare));
        bases.record(path, terrain);
        let files = [Some(path.to_owned()), file.edits, guide_path].into_iter().flatten().collect();
        Ok(Written { files, warnings, ..Written::default() })
    };
    locked(path, || with_edits_locked(&edits, path, save))
}

/// What [`RecipeFile::write_with`] would write into an empty folder, as names and bytes. A guide stays in its own file.
pub fn files_of_terrain(
    path: &Path,
    file: &RecipeFile,
    terrain: &Terrain,
) -> Result<Vec<(PathBuf, Vec<u8>)>, FileError> {
    let mut file = file_following(file, terrain);
    file.edits = terrain.edited_patches().next().map(|_| path.with_extension("edits"));
    let mut files = vec![(path.to_owned(), text_of(path, &file)?.into_bytes())];
    if let Some(edits) = file.edits {
        let mut bytes = Vec::new();
        encode_edits(&mut bytes, terrain).map_err(|error| Fault::from(error).in_file(&edits))?;
        files.push((edits, bytes));
    }
    Ok(files)
}

fn text_of(path: &Path, file: &RecipeFile) -> Result<String, FileError> {
    let text = || -> Result<String, Fault> {
        file.validate()?;
        let keys = toml::to_string(&Document::of(file, folder_of(path))?)?;
        Ok(format!("# A Ridgecast recipe.\n{keys}"))
    };
    text().map_err(|fault| fault.in_file(path))
}

fn stage_recipe(files: &mut FileSet, path: &Path, file: &RecipeFile) -> Result<(), FileError> {
    let text = text_of(path, file)?;
    files.add(path, |out| out.write_all(text.as_bytes()))
}

/// Adds the guide's map at `at`, and names it in `file`.
///
/// An older recipe would not open with this guide in place of its own. So the recipe first changes
/// over to a spare copy. Its path is returned, for the caller to remove after the commit.
fn stage_new_guide(
    files: &mut FileSet,
    path: &Path,
    file: &mut RecipeFile,
    older: &Named,
    map: &HeightMap,
    at: &Path,
) -> Result<Option<PathBuf>, FileError> {
    let heights = Heights::of_map(map).map_err(|error| Fault::from(error).in_file(path))?;
    let order = RowOrder::NorthFirst;
    let writing =
        Writing { heights: &heights, order, levels: None, is_cog: false, progress: &|_| {} };
    let mut stage = |files: &mut FileSet, at: &Path| {
        file.guide = Some(GuideFile::new(at, ReadOptions::default()));
        Format::GeoTiff.write(files, at, &writing).map(|_| file.clone())
    };
    // A save that was killed may have left this very guide, which nothing names yet.
    let is_stored = read_height_map(at, &ReadOptions::default(), &|_| {}).is_ok_and(|stored| {
        (stored.size, &stored.heights) == (map.size, &map.heights)
            && stored.place.lattice() == map.place.lattice()
    });
    let mut spare = None;
    if at.exists() && !is_stored {
        // The older recipe names a spare copy if its own save was killed.
        let is_named = |guide: &PathBuf| {
            is_same_file(guide, at)
                || is_same_file(&guide.with_extension("").with_extension("tif"), at)
        };
        if !older.guide.iter().any(is_named) {
            return Err(not_named(at, path));
        }
        let name =
            at.with_extension(format!("{}.tif", &digest::of_heights(map.size, &map.heights)[..8]));
        let changed_over = stage(files, &name)?;
        stage_recipe(files, path, &changed_over)?;
        spare = Some(name);
    }
    stage(files, at)?;
    Ok(spare)
}

/// The files that a stored recipe names. They are found even if the recipe no longer opens.
struct Named {
    edits: Option<PathBuf>,
    guide: Option<PathBuf>,
}

impl Named {
    fn by(recipe: &Path) -> Self {
        let text = recipe.is_file().then(|| DISK.read_text(recipe).ok()).flatten();
        let keys: toml::Table = text.and_then(|text| text.parse().ok()).unwrap_or_default();
        let path =
            |name: Option<&toml::Value>| Some(links::follow(folder_of(recipe), name?.as_str()?));
        let guide = keys.get("guide").and_then(|guide| guide.get("file"));
        Self { edits: path(keys.get("edits")), guide: path(guide) }
    }

    /// A warning, if `new` does not name the edits that the stored recipe has.
    fn edits_left_out(&self, new: &RecipeFile) -> Option<String> {
        let edits = self.edits.as_ref().filter(|edits| edits.exists())?;
        (!new.edits.iter().any(|kept| is_same_file(kept, edits))).then(|| {
            format!(
                "the recipe that this replaces had edits; they stay in {}, which the new one does not name",
                edits.display()
            )
        })
    }

    /// The terrain to save in place of the stored edits, with a warning if that is not simply a
    /// later state of them.
    fn reconcile<'a>(
        &self,
        ours: &'a Terrain,
        base: Option<&Terrain>,
    ) -> Result<(Cow<'a, Terrain>, Option<String>), Fault> {
        let mut theirs = Terrain::new(ours.recipe().clone())?;
        let Some(edits) = self.edits.as_ref().filter(|path| read_edits(path, &mut theirs).is_ok())
        else {
            return Ok((Cow::Borrowed(ours), None));
        };
        Ok(match base {
            Some(base) if !(has_edits_of(base, &theirs)? && has_edits_of(&theirs, base)?) => {
                let warning = "it has been edited since this terrain was read or saved; it keeps those edits too, so read it again to see them";
                (Cow::Owned(merge(base, ours, &theirs)?), Some(warning.to_owned()))
            }
            None if ours.edited_patches().next().is_some() && !has_edits_of(ours, &theirs)? => {
                let warning = format!(
                    "the recipe that this replaces had other edits, in {}; it now has only this terrain's",
                    edits.display()
                );
                (Cow::Borrowed(ours), Some(warning))
            }
            _ => (Cow::Borrowed(ours), None),
        })
    }
}
