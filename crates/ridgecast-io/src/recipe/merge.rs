//! Three-way merge of edits, for a terrain whose recipe was edited by another while it was open.

use crate::error::Fault;
use ridgecast::{Edit, Terrain};
use std::path::{Path, PathBuf};

/// A terrain's edits as they were when it was read from a recipe file, or saved to one. Those of the
/// first and of the latest file are kept, so saving a backup does not forget the original.
#[derive(Clone, Default)]
pub struct MergeBases(Vec<(PathBuf, Terrain)>);

impl MergeBases {
    /// Records that `terrain` has been read from the recipe at `path`, or saved to it.
    pub fn record(&mut self, path: &Path, terrain: &Terrain) {
        let Ok(real) = path.canonicalize() else { return };
        if let Some((_, base)) = self.0.iter_mut().find(|(known, _)| *known == real) {
            *base = terrain.clone();
        } else {
            self.0.truncate(1);
            self.0.push((real, terrain.clone()));
        }
    }

    pub(super) fn of(&self, path: &Path) -> Option<&Terrain> {
        let real = path.canonicalize().ok()?;
        self.0.iter().find(|(known, _)| *known == real).map(|(_, base)| base)
    }
}

fn is_same(one: f32, other: f32) -> bool {
    one == other || one.is_nan() && other.is_nan()
}

/// Whether every sample that is edited in `other` has the same height in `terrain`.
pub(super) fn has_edits_of(terrain: &Terrain, other: &Terrain) -> Result<bool, Fault> {
    let unedited = Terrain::new(other.recipe().clone())?;
    for (region, edited) in other.edited_patches() {
        let own = terrain.heights(region)?;
        let is_kept = |at: usize| is_same(own[at], edited[at]);
        if !(0..own.len()).all(is_kept) {
            // A patch is a rectangle, so it may also hold samples that were never edited.
            let original = unedited.heights(region)?;
            if !(0..own.len()).all(|at| is_kept(at) || is_same(original[at], edited[at])) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// `theirs`, with the changes that lead from `base` to `ours`. Fails where both changed a sample,
/// since only the resulting heights are known, and not the tools that gave them.
pub(super) fn merge(base: &Terrain, ours: &Terrain, theirs: &Terrain) -> Result<Terrain, Fault> {
    let mut merged = theirs.clone();
    for (region, _) in base.edited_patches().chain(ours.edited_patches()) {
        let (old, own) = (base.heights(region)?, ours.heights(region)?);
        let mut heights = theirs.heights(region)?;
        for (at, height) in heights.iter_mut().enumerate() {
            if is_same(*height, old[at]) {
                *height = own[at];
            } else if !(is_same(own[at], old[at]) || own[at].is_nan() && height.is_nan()) {
                let [x, y] = region.origin();
                return Err(Fault::new(format!(
                    "the ground near sample {x},{y} has been edited both here and, since this terrain was read, in the file; read it again, or use edit_file, which waits its turn"
                )));
            }
        }
        merged.edit(&Edit::stamp(region, heights)?)?;
    }
    Ok(merged)
}
