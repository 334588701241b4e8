//! Edits the terrain of a stored recipe, as one step that others queue behind.

use super::edits::{stage_edits, stage_empty_edits, with_edits_locked};
use super::file::RecipeFile;
use super::step_text::steps_to_text;
use crate::atomic::{FileSet, locked};
use crate::error::{Fault, FileError};
use crate::links::{self, folder_of};
use crate::text::decode;
use ridgecast::{Edit, Region, Step};
use std::io::Write;
use std::path::{Path, PathBuf};

/// What [`RecipeFile::edit`] did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edited {
    /// The file that holds the edits.
    pub file: PathBuf,
    /// For each edit, the smallest region that holds the samples that it changed, if any.
    pub regions: Vec<Option<Region>>,
}

impl RecipeFile {
    /// Applies edits, in order, to the terrain of the recipe at `path`, and saves them. A recipe that
    /// names no edit file yet gets a line that names one beside it.
    ///
    /// Threads and processes that edit one recipe at the same time queue behind a lock, so all their
    /// edits land. A kill at any moment leaves a recipe that opens, with all of these edits or none.
    ///
    /// ```no_run
    /// use ridgecast::Edit;
    /// use ridgecast_io::RecipeFile;
    ///
    /// let edited = RecipeFile::edit("world.toml", &[Edit::crater([500.0, 500.0], 120.0, 60.0)?])?;
    /// println!("changed {:?}", edited.regions[0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`read`](Self::read), [`terrain`](Self::terrain) and [`write_edits`](crate::write_edits).
    /// Also if an edit fails, or a file that the recipe does not name is in the way. Nothing is saved then.
    pub fn edit(path: impl AsRef<Path>, edits: &[Edit]) -> Result<Edited, FileError> {
        edit(path.as_ref(), edits)
    }

    /// Appends steps to the text of the recipe at `path`, and leaves the rest as its author wrote it. It takes the same lock as
    /// [`edit`](Self::edit). Unlike edits, steps survive a change of the recipe.
    ///
    /// # Errors
    /// As [`read`](Self::read), or if a step is not valid. Nothing is saved then.
    pub fn add_steps(path: impl AsRef<Path>, steps: &[Step]) -> Result<(), FileError> {
        add_steps(path.as_ref(), steps)
    }
}

fn edit(path: &Path, edits: &[Edit]) -> Result<Edited, FileError> {
    path.metadata().map_err(|error| Fault::from(error).in_file(path))?;
    locked(path, || {
        let recipe = RecipeFile::read(path)?;
        let file = recipe.edits.clone().unwrap_or_else(|| path.with_extension("edits"));
        with_edits_locked(&file, path, || {
            let (mut terrain, mut files) = (recipe.terrain()?, FileSet::of_documents());
            if recipe.edits.is_none() {
                stage_empty_edits(&mut files, &file, path, terrain.recipe())?;
                let text = with_edits_key(path, &file).map_err(|fault| fault.in_file(path))?;
                files.add(path, |out| out.write_all(text.as_bytes()))?;
            }
            let apply = |(edit, number): (&Edit, usize)| {
                let refused = |error| Fault::bad_argument(format!("edit {number}: {error}"));
                terrain.edit(edit).map_err(|error| refused(error).in_file(path))
            };
            let regions = edits.iter().zip(1..).map(apply).collect::<Result<_, _>>()?;
            stage_edits(&mut files, &file, &terrain)?;
            files.commit()?;
            Ok(Edited { file: file.clone(), regions })
        })
    })
}

fn add_steps(path: &Path, steps: &[Step]) -> Result<(), FileError> {
    path.metadata().map_err(|error| Fault::from(error).in_file(path))?;
    let tables = steps_to_text(steps)?;
    locked(path, || {
        let mut recipe = RecipeFile::read(path)?;
        recipe.recipe.steps.extend_from_slice(steps);
        recipe.validate().map_err(|error| Fault::bad_argument(error.to_string()).in_file(path))?;
        let appended = |mut text: String| {
            text += if text.ends_with('\n') { "\n" } else { "\n\n" };
            text += &tables;
            match toml::de::DeTable::parse(&text).is_ok() {
                true => Ok(text),
                false => Err(Fault::new(
                    "its steps are one list, to which no table can be added; write each as [[step]]",
                )),
            }
        };
        let (text, mut files) = (
            rewritten(path, appended).map_err(|fault| fault.in_file(path))?,
            FileSet::of_documents(),
        );
        files.add(path, |out| out.write_all(text.as_bytes()))?;
        files.commit().map(drop)
    })
}

/// A recipe's text after a change, with the line endings that it had.
fn rewritten(
    recipe: &Path,
    change: impl FnOnce(String) -> Result<String, Fault>,
) -> Result<String, Fault> {
    let bytes = std::fs::read(recipe)?;
    let ending = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
    Ok(change(decode(bytes)?)?.replace('\n', ending))
}

/// A recipe's text with the key `edits` added. The rest stays as its author wrote it.
fn with_edits_key(recipe: &Path, edits: &Path) -> Result<String, Fault> {
    let name = toml::Value::from(links::name_from(folder_of(recipe), edits)?);
    rewritten(recipe, |mut text| {
        // Insert the key before the first statement, the one place that cannot be inside a table or a
        // value.
        let is_remark = |line: &&str| matches!(line.trim().chars().next(), None | Some('#'));
        let place = text.split_inclusive('\n').take_while(is_remark).map(str::len).sum();
        text.insert_str(place, &format!("edits = {name}\n"));
        Ok(text)
    })
}
