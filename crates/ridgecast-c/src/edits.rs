//! Edits and steps

use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use crate::terrain::heights_of;
use crate::values::RidgecastRegion;
use ridgecast::Edit;
use std::ffi::c_char;

/// A smooth mound that is `metres` high.
pub const RIDGECAST_EDIT_RAISE: i32 = 1;
/// A smooth hollow that is `metres` deep.
pub const RIDGECAST_EDIT_LOWER: i32 = 2;
/// A bowl that is `metres` deep, with a rim.
pub const RIDGECAST_EDIT_CRATER: i32 = 3;
/// Level ground at a height of `metres`, which leads back to the old ground over a further `blend`.
pub const RIDGECAST_EDIT_FLATTEN: i32 = 4;
/// Removes the samples within the radius.
pub const RIDGECAST_EDIT_HOLE: i32 = 5;
/// Replaces the samples of `region` by `heights`. NaN cuts a hole.
pub const RIDGECAST_EDIT_STAMP: i32 = 6;

/// A change to ground, in its own frame. Leave at zero what its kind does not use.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastEdit {
    pub struct_size: usize,
    /// One of the RIDGECAST_EDIT constants.
    pub kind: i32,
    pub centre: [f64; 2],
    pub radius: f64,
    pub metres: f64,
    pub blend: f64,
    pub heights: *const f32,
    pub height_count: usize,
    pub region: RidgecastRegion,
}
growable!(RidgecastEdit, region);

impl Const<RidgecastEdit> {
    pub fn edit(&self) -> Outcome<Edit> {
        let given = self.read(RidgecastEdit::default(), "edit")?;
        let RidgecastEdit { centre, radius, metres, .. } = given;
        Ok(match given.kind {
            RIDGECAST_EDIT_RAISE => Edit::raise(centre, radius, metres),
            RIDGECAST_EDIT_LOWER => Edit::lower(centre, radius, metres),
            RIDGECAST_EDIT_CRATER => Edit::crater(centre, radius, metres),
            RIDGECAST_EDIT_FLATTEN => Edit::flatten(centre, radius, metres, given.blend),
            RIDGECAST_EDIT_HOLE => Edit::hole(centre, radius),
            RIDGECAST_EDIT_STAMP => {
                // SAFETY: the pointer is the caller's, and comes with its count.
                let (heights, region) = (unsafe { Const::new(given.heights) }, given.region.into());
                Edit::stamp(region, heights_of(&heights, given.height_count, region)?)
            }
            kind => {
                let remedy = "use one of the RIDGECAST_EDIT constants";
                return Err(Failure::invalid(format_args!("the edit's kind is {kind}; {remedy}")));
            }
        }?)
    }
}

/// Edits a terrain or a height field. `changed` holds the samples that moved, and has a size of zero if none did.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_edit(
    mut ground: Mut<RidgecastGeometry>,
    edit: Const<RidgecastEdit>,
    changed: Mut<RidgecastRegion>,
) -> RidgecastStatus {
    guard(|| {
        let (changed, edit) = (changed.slot("changed")?, edit.edit()?);
        changed.put(ground.get("ground")?.single_mut()?.edit(&edit)?.into())
    })
}

/// Adds a road or any other step to the recipe, from the text of one [[step]] table. `changed` is as for an edit.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_add_step(
    mut terrain: Mut<RidgecastGeometry>,
    step: Const<c_char>,
    changed: Mut<RidgecastRegion>,
) -> RidgecastStatus {
    guard(|| {
        let (changed, steps) =
            (changed.slot("changed")?, ridgecast_io::steps_from_text(step.text("step")?)?);
        let [step] = <[_; 1]>::try_from(steps).map_err(|steps| {
            Failure::invalid(format_args!("the text has {} steps; give one at a time", steps.len()))
        })?;
        changed.put(terrain.get("terrain")?.endless_mut()?.add_step(step)?.into())
    })
}
