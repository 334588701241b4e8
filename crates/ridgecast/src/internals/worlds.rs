//! Steps and scatter rules, for the files that store them and the pictures that show them.

pub use crate::edit::{Stroke, Tool};
pub use crate::forest::models::{Look, look_of};

use crate::forest::models::Solid;
use crate::{Edit, Error, Forest, Hit, Model, Ray, ScatterRule, SceneGeometry, Step, Vec3};

/// Checks what can be checked of a step without a terrain.
pub fn check_step(step: &Step) -> Result<(), Error> {
    step.validate()
}

/// The same for a scatter rule.
pub fn check_rule(rule: &ScatterRule) -> Result<(), Error> {
    rule.validate()
}

pub fn tool_of(edit: &Edit) -> &Tool {
    &edit.0
}

pub fn geometry_of(model: &Model) -> Result<SceneGeometry, Error> {
    Ok(match Solid::of(model)? {
        Solid::Convex(shape) => SceneGeometry::Convex(shape),
        Solid::Mesh(mesh) => SceneGeometry::Mesh(mesh),
    })
}

/// The nearest hit of each ray on the objects whose positions are shown, without the ground. With `is_any`, it is any hit.
pub fn cast_at_objects(
    forest: &Forest,
    rays: &mut dyn Iterator<Item = (usize, Ray)>,
    (is_shown, is_any): (&dyn Fn(Vec3) -> bool, bool),
    take: &mut dyn FnMut(usize, Hit),
) {
    forest.cast_at_objects(rays, (is_shown, is_any), take);
}

/// The height of the tallest object, and the side of the squares in which objects are placed. `None` without any.
pub fn scales_of(forest: &Forest) -> Option<[f64; 2]> {
    forest.scales()
}
