//! Scattered objects

use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use crate::values::{Bool, RidgecastObjectId, RidgecastRegion, RidgecastVec3};
use ridgecast::{Forest, ObjectId, Terrain};
use std::ffi::c_char;

/// A tree, a rock or whatever else a recipe's rule has placed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastObject {
    pub struct_size: usize,
    pub id: RidgecastObjectId,
    pub position: RidgecastVec3,
    /// Degrees counter-clockwise about z.
    pub yaw: f64,
    pub scale: f64,
}
growable!(RidgecastObject, scale);

fn rule_index(terrain: &Terrain, rule: i64) -> Outcome<usize> {
    let count = terrain.recipe().scatter.len();
    let index = usize::try_from(rule).ok().filter(|&index| index < count);
    index.ok_or_else(|| {
        Failure::invalid(format_args!("rule is {rule}; the recipe has {count} rules"))
    })
}

/// A copy of a terrain whose queries also meet its objects.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_forest_new(
    terrain: Const<RidgecastGeometry>,
    forest: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        forest.make("forest", || {
            let handle = terrain.get("terrain")?;
            let forest = Forest::new(handle.terrain()?.clone())?;
            Ok(RidgecastGeometry(handle.with(forest)))
        })
    })
}

/// The objects of a region, in the order of their ids. Its east and north border belong to its neighbours.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_objects(
    terrain: Const<RidgecastGeometry>,
    region: RidgecastRegion,
    objects: Mut<RidgecastObject>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let found = terrain.get("terrain")?.terrain()?.objects(region)?;
        let slots = objects.records(capacity, count.announce(found.len())?, "objects")?;
        slots.fill(found.iter().map(|object| RidgecastObject {
            struct_size: 0,
            id: Some(object.id).into(),
            position: object.position.into(),
            yaw: object.yaw,
            scale: object.scale,
        }))
    })
}

/// The number of the recipe's scatter rules.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_rule_count(
    terrain: Const<RidgecastGeometry>,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| count.slot("count")?.put(terrain.get("terrain")?.terrain()?.recipe().scatter.len()))
}

/// The kind that a rule places, such as "conifer". `count` includes the zero byte.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_rule_kind(
    terrain: Const<RidgecastGeometry>,
    rule: i64,
    kind: Mut<c_char>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let terrain = terrain.get("terrain")?.terrain()?;
        let name = &terrain.recipe().scatter[rule_index(terrain, rule)?].kind;
        let slots = kind.slots(capacity, count.announce(name.len() + 1)?, "kind")?;
        slots.fill(name.bytes().chain([0]).map(|byte| byte as c_char))
    })
}

/// Removes an object, and notes that in the recipe.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_remove_object(
    mut terrain: Mut<RidgecastGeometry>,
    id: RidgecastObjectId,
    was_there: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        let (handle, was_there) = (terrain.get("terrain")?, was_there.slot("was_there")?);
        let id = ObjectId::new(rule_index(handle.terrain()?, id.rule)?, id.cell)?;
        was_there.put(handle.endless_mut()?.remove_object(id)?.is_some().into())
    })
}
