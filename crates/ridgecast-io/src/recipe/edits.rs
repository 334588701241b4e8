//! The binary format of a terrain's edits. `docs/recipes.md` gives its layout.
//!
//! It stores the resulting heights and not the operations, so it does not depend on how any editing
//! tool works.

use super::digest;
use crate::atomic::{FileSet, locked};
use crate::error::{Fault, FileError};
use crate::links::is_same_file;
use crate::source::{DISK, Files, Input};
use ridgecast::{Edit, Recipe, Region, Terrain};
use sha2::{Digest, Sha256};
use std::fs::Metadata;
use std::io::{self, Read, Write};
use std::path::Path;

const MAGIC: &[u8; 16] = b"RIDGECAST EDITS\n";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = MAGIC.len() + 4 + DIGEST_BYTES;
const DIGEST_BYTES: usize = 32;

/// Saves all edits of a terrain, in place of those that the file holds. To add to a recipe that others
/// may be editing too, use [`RecipeFile::edit`](crate::RecipeFile::edit).
///
/// # Errors
/// If the file cannot be written, or already holds anything but edits of this recipe. It is then untouched.
pub fn write_edits(path: impl AsRef<Path>, terrain: &Terrain) -> Result<(), FileError> {
    let path = path.as_ref();
    locked(path, || {
        let mut files = FileSet::of_documents();
        stage_edits(&mut files, path, terrain)?;
        files.commit().map(drop)
    })
}

/// Runs `work` under the lock of a recipe's edit file, which other recipes may name too. The recipe's
/// own lock must be held.
pub(super) fn with_edits_locked<T: Send>(
    path: &Path,
    recipe_path: &Path,
    work: impl FnOnce() -> Result<T, FileError> + Send,
) -> Result<T, FileError> {
    if path == recipe_path || is_same_file(path, recipe_path) {
        let cause = "a recipe and its edits cannot be one file; end the recipe's name in .toml, and theirs in .edits";
        return Err(Fault::new(cause).in_file(recipe_path));
    }
    locked(path, work)
}

fn header_of(recipe: &Recipe) -> Vec<u8> {
    [MAGIC, &VERSION.to_le_bytes()[..], &digest::of_recipe(recipe)].concat()
}

/// Adds an edit file without edits, for the recipe at `recipe_path` to name before the real ones
/// replace it. A kill in between then leaves nothing that matters in a file that is not named, and
/// the next attempt takes that file over. Any other file of this name may be somebody's only copy.
pub(super) fn stage_empty_edits(
    files: &mut FileSet,
    path: &Path,
    recipe_path: &Path,
    recipe: &Recipe,
) -> Result<(), FileError> {
    let is_empty = |older: Metadata| {
        older.len() == (HEADER_BYTES + DIGEST_BYTES) as u64
            && std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(MAGIC))
    };
    if !path.metadata().map_or(true, is_empty) {
        return Err(not_named(path, recipe_path));
    }
    let header = header_of(recipe);
    files.add(path, |out| out.write_all(&[&header[..], &Sha256::digest(&header)].concat()))
}

pub(super) fn not_named(companion: &Path, recipe: &Path) -> FileError {
    let cause = format!(
        "it exists, and {} does not name it; remove it, name it there, or save the recipe under another name",
        recipe.display()
    );
    Fault::new(cause).in_file(companion)
}

pub(super) fn stage_edits(
    files: &mut FileSet,
    path: &Path,
    terrain: &Terrain,
) -> Result<(), FileError> {
    let header = header_of(terrain.recipe());
    let is_taken_over = files.paths().any(|staged| staged == path);
    if !is_taken_over && path.metadata().is_ok_and(|older| older.is_file() && older.len() > 0) {
        let older = DISK.open(path).and_then(|mut file| read_header(&mut file));
        if !older.is_ok_and(|older| older == header) {
            let cause = "it holds something other than edits of this recipe; remove it, or use another name";
            return Err(Fault::new(cause).in_file(path));
        }
    }
    files.add(path, |out| encode_edits(out, terrain))
}

pub(super) fn encode_edits(out: &mut dyn Write, terrain: &Terrain) -> io::Result<()> {
    let mut checksum = Sha256::new();
    let mut put = |bytes: &[u8]| {
        checksum.update(bytes);
        out.write_all(bytes)
    };
    put(&header_of(terrain.recipe()))?;
    for (region, heights) in terrain.edited_patches() {
        put(region.origin().map(i64::to_le_bytes).as_flattened())?;
        put(region.size().map(|side| (side as u32).to_le_bytes()).as_flattened())?;
        put(&heights.iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<u8>>())?;
    }
    out.write_all(&checksum.finalize())
}

/// Applies the saved edits to a terrain, and empties its cache.
///
/// # Errors
/// If the file is missing, damaged, of a newer version, or belongs to another recipe. The terrain then
/// stays as it was.
pub fn read_edits(path: impl AsRef<Path>, terrain: &mut Terrain) -> Result<(), FileError> {
    DISK.read_edits(path, terrain)
}

impl Files<'_> {
    /// As [`read_edits`], from these files.
    ///
    /// # Errors
    /// As that function.
    pub fn read_edits(
        &self,
        name: impl AsRef<Path>,
        terrain: &mut Terrain,
    ) -> Result<(), FileError> {
        let path = name.as_ref();
        *terrain = edited(self, path, terrain).map_err(|fault| fault.in_file(path))?;
        Ok(())
    }
}

fn read_header(file: &mut Input<'_>) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    file.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    Ok(header)
}

fn edited(files: &Files<'_>, path: &Path, terrain: &Terrain) -> Result<Terrain, Fault> {
    let mut file = files.open(path)?;
    let header = read_header(&mut file)?;
    if !header.starts_with(&MAGIC[..header.len().min(MAGIC.len())]) {
        return Err(Fault::new("this is not a file of Ridgecast edits, or its start is damaged"));
    }
    let bytes = file.read_rest(header)?;
    // Every version ends in this checksum, so damage is never taken for a newer version.
    let whole = bytes.split_last_chunk::<DIGEST_BYTES>();
    let whole = whole.filter(|(body, checksum)| {
        body.len() >= HEADER_BYTES && Sha256::digest(body)[..] == checksum[..]
    });
    let (body, _) = whole.ok_or_else(|| Fault::new("the checksum does not match, so the file is damaged or cut short; restore it from a copy"))?;

    let mut rest = &body[MAGIC.len()..];
    let version = take(&mut rest).map_or(0, u32::from_le_bytes);
    if version != VERSION {
        return Err(Fault::new(format!(
            "the version is {version}, but this release reads version {VERSION}; newer edits need a newer Ridgecast"
        )));
    } else if take(&mut rest) != Some(digest::of_recipe(terrain.recipe())) {
        return Err(Fault::new(
            "these edits belong to another recipe; they fit only the seed, guide and settings that they were made with",
        ));
    }
    let mut edited = terrain.clone();
    while !rest.is_empty() {
        let offset = body.len() - rest.len();
        let fault = |cause: &dyn std::fmt::Display| {
            Fault::new(format!("the patch at byte {offset}: {cause}"))
        };
        let (region, heights) =
            take_patch(&mut rest).ok_or_else(|| fault(&"it runs past the end of the file"))?;
        Edit::stamp(region, heights)
            .and_then(|edit| edited.edit(&edit))
            .map_err(|error| fault(&error))?;
    }
    Ok(edited)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn take_patch(rest: &mut &[u8]) -> Option<(Region, Vec<f32>)> {
    let origin = [take(rest)?, take(rest)?].map(i64::from_le_bytes);
    let size = [take(rest)?, take(rest)?].map(|side| u32::from_le_bytes(side) as usize);
    let heights = rest.split_off(..size[0].checked_mul(size[1])?.checked_mul(size_of::<f32>())?)?;
    Some((
        Region::new(origin, size),
        heights.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
    ))
}
