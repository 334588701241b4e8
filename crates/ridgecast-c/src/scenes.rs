//! Scenes

use crate::edits::RidgecastEdit;
use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use crate::values::{
    Bool, RidgecastContact, RidgecastPose, RidgecastRegion, RidgecastVec3, contact_count,
    contacts_of, or_none, unless_none,
};
use ridgecast::internals::indices::{geometry_at, instance_at};
use ridgecast::{Instance, InstanceId, Pose, Scene};
use ridgecast_io::internals::Held;

/// A geometry in a place, and what it takes part in. Start from ridgecast_instance_default().
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastInstance {
    pub struct_size: usize,
    /// The index that ridgecast_scene_add_geometry() gave.
    pub geometry: i64,
    pub pose: RidgecastPose,
    /// Factors along the geometry's own axes, applied before the pose. A negative one mirrors.
    pub scale: RidgecastVec3,
    /// Two instances that are both not moving never collide. Either kind can be given a new pose.
    pub is_moving: Bool,
    /// The layers that it is on, a bit each.
    pub layers: u64,
    /// Two instances collide only if each is on a layer that the other has here.
    pub collides_with: u64,
    /// Instances of one group never collide, and a query can pass over them. Or RIDGECAST_NONE.
    pub group: i64,
    /// Instances of different environments never meet. With RIDGECAST_NONE, it is shared by all.
    pub environment: i64,
}
growable!(RidgecastInstance, environment);

impl From<&Instance> for RidgecastInstance {
    fn from(instance: &Instance) -> Self {
        Self {
            struct_size: 0,
            geometry: instance.geometry.index() as i64,
            pose: instance.pose.into(),
            scale: instance.scale.into(),
            is_moving: instance.is_moving.into(),
            layers: instance.layers,
            collides_with: instance.collides_with,
            group: or_none(instance.group),
            environment: or_none(instance.environment),
        }
    }
}

fn instance_of(scene: &Scene, given: &Const<RidgecastInstance>) -> Outcome<Instance> {
    // The defaults do not depend on the geometry, so any one gives them.
    let any = scene.geometries().next().map(|(id, _)| id);
    let any = any.ok_or_else(|| Failure::invalid("the scene has no geometry; add one first"))?;
    let given = given.read((&Instance::fixed(any, Pose::IDENTITY)).into(), "instance")?;
    let mut instance = Instance::fixed(geometry_at(scene, given.geometry)?, given.pose.pose()?)
        .on_layers(given.layers)
        .colliding_with(given.collides_with)
        .scaled_by_axis(given.scale);
    instance.is_moving = given.is_moving.get();
    instance.group = unless_none(given.group, "group")?;
    instance.environment = unless_none(given.environment, "environment")?;
    Ok(instance)
}

/// An empty scene. Instances collide when they are within `margin` of each other, which may be 0.
///
/// A scene's geometries and instances have indices that count up from 0. Those of removed ones are used again.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_new(
    margin: f64,
    scene: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        scene.make("scene", || Ok(RidgecastGeometry(Held::of_scene(Scene::with_margin(margin)?))))
    })
}

/// Copies a geometry into the scene, for instances to share. Scenes do not nest.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_add_geometry(
    mut scene: Mut<RidgecastGeometry>,
    geometry: Const<RidgecastGeometry>,
    index: Mut<i64>,
) -> RidgecastStatus {
    guard(|| {
        let (index, member) = (index.slot("index")?, geometry.get("geometry")?.single()?.clone());
        let scene = scene.get("scene")?.scene_mut()?;
        let id = scene.update(|scene| scene.add_geometry(member))?;
        index.put(id.index() as i64)
    })
}

/// Copies a geometry over one of the scene's, such as a mesh that has moved. All its instances follow.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_replace_geometry(
    mut scene: Mut<RidgecastGeometry>,
    index: i64,
    geometry: Const<RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        let member = geometry.get("geometry")?.single()?.clone();
        let scene = scene.get("scene")?.scene_mut()?;
        let id = geometry_at(scene, index)?;
        Ok(scene.update(|scene| scene.geometry_mut(id).map(|old| *old = member))?)
    })
}

/// Removes a geometry that no instance uses.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_remove_geometry(
    mut scene: Mut<RidgecastGeometry>,
    index: i64,
) -> RidgecastStatus {
    guard(|| {
        let scene = scene.get("scene")?.scene_mut()?;
        let id = geometry_at(scene, index)?;
        Ok(scene.update(|scene| scene.remove_geometry(id).map(drop))?)
    })
}

/// A copy of one of the scene's geometries, such as edited ground for a streamer.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_geometry(
    scene: Const<RidgecastGeometry>,
    index: i64,
    copy: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        copy.make("copy", || {
            let scene = scene.get("scene")?.scene()?;
            Ok(RidgecastGeometry::new(scene.geometry(geometry_at(scene, index)?)?.clone()))
        })
    })
}

/// As ridgecast_edit(), for ground that is one of the scene's geometries.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_edit(
    mut scene: Mut<RidgecastGeometry>,
    index: i64,
    edit: Const<RidgecastEdit>,
    changed: Mut<RidgecastRegion>,
) -> RidgecastStatus {
    guard(|| {
        let (changed, edit) = (changed.slot("changed")?, edit.edit()?);
        let scene = scene.get("scene")?.scene_mut()?;
        let id = geometry_at(scene, index)?;
        changed.put(scene.update(|scene| scene.geometry_mut(id)?.edit(&edit))?.into())
    })
}

/// Fills in a fixed instance of one of the scene's geometries: at the origin, on layer 0, and colliding with all layers.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_instance_default(
    scene: Const<RidgecastGeometry>,
    geometry: i64,
    instance: Mut<RidgecastInstance>,
) -> RidgecastStatus {
    guard(|| {
        let id = geometry_at(scene.get("scene")?.scene()?, geometry)?;
        instance.record("instance")?.put((&Instance::fixed(id, Pose::IDENTITY)).into())
    })
}

/// Adds an instance.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_insert(
    mut scene: Mut<RidgecastGeometry>,
    instance: Const<RidgecastInstance>,
    index: Mut<i64>,
) -> RidgecastStatus {
    guard(|| {
        let (index, scene) = (index.slot("index")?, scene.get("scene")?.scene_mut()?);
        let instance = instance_of(scene, &instance)?;
        let id = scene.update(|scene| scene.insert(instance))?;
        index.put(id.index() as i64)
    })
}

/// An instance as it is now.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_instance(
    scene: Const<RidgecastGeometry>,
    index: i64,
    instance: Mut<RidgecastInstance>,
) -> RidgecastStatus {
    guard(|| {
        let scene = scene.get("scene")?.scene()?;
        instance.record("instance")?.put(scene.instance(instance_at(scene, index)?)?.into())
    })
}

/// Changes anything about an instance, which keeps its index.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_replace(
    mut scene: Mut<RidgecastGeometry>,
    index: i64,
    instance: Const<RidgecastInstance>,
) -> RidgecastStatus {
    guard(|| {
        let scene = scene.get("scene")?.scene_mut()?;
        let (id, instance) = (instance_at(scene, index)?, instance_of(scene, &instance)?);
        Ok(scene.update(|scene| scene.replace(id, instance))?)
    })
}

/// Removes an instance.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_remove(
    mut scene: Mut<RidgecastGeometry>,
    index: i64,
) -> RidgecastStatus {
    guard(|| {
        let scene = scene.get("scene")?.scene_mut()?;
        let id = instance_at(scene, index)?;
        Ok(scene.update(|scene| scene.remove(id).map(drop))?)
    })
}

/// Moves `count` instances, or none if one is at fault. The trees are refreshed once, so move a frame's in one call.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_set_poses(
    mut scene: Mut<RidgecastGeometry>,
    indices: Const<i64>,
    poses: Const<RidgecastPose>,
    count: usize,
) -> RidgecastStatus {
    guard(|| {
        let scene = scene.get("scene")?.scene_mut()?;
        let (indices, poses) = (indices.slice(count, "indices")?, poses.slice(count, "poses")?);

        let moves = (0..count).map(|at| {
            let id = instance_at(scene, indices[at])
                .map_err(|error| Failure::from(error).in_element("indices", at))?;
            Ok((id, poses[at].pose().map_err(|failure| failure.in_element("poses", at))?))
        });
        let moves = moves.collect::<Outcome<Vec<_>>>()?;
        Ok(scene.update(|scene| {
            moves.into_iter().try_for_each(|(id, pose)| scene.set_pose(id, pose))
        })?)
    })
}

/// Finds all that collides now. The four functions below list it, until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_collide(mut scene: Mut<RidgecastGeometry>) -> RidgecastStatus {
    guard(|| {
        scene.get("scene")?.collide()?;
        Ok(())
    })
}

/// The indices of two instances, the lower first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastPair {
    pub first: i64,
    pub second: i64,
}

fn pair_of(ids: &[InstanceId; 2]) -> RidgecastPair {
    RidgecastPair { first: ids[0].index() as i64, second: ids[1].index() as i64 }
}

/// Every pair that collides.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_collisions(
    scene: Const<RidgecastGeometry>,
    pairs: Mut<RidgecastPair>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let found = scene.get("scene")?.collisions()?;
        let slots = pairs.slots(capacity, count.announce(found.len())?, "pairs")?;
        slots.fill(found.iter().map(|collision| pair_of(&collision.instances)))
    })
}

/// The pairs that collide, and did not in the frame before.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_began(
    scene: Const<RidgecastGeometry>,
    pairs: Mut<RidgecastPair>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let found = scene.get("scene")?.collisions()?.began();
        pairs
            .slots(capacity, count.announce(found.len())?, "pairs")?
            .fill(found.iter().map(pair_of))
    })
}

/// The pairs that did, and no longer do. One of the two may have been removed.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_ended(
    scene: Const<RidgecastGeometry>,
    pairs: Mut<RidgecastPair>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let found = scene.get("scene")?.collisions()?.ended();
        pairs
            .slots(capacity, count.announce(found.len())?, "pairs")?
            .fill(found.iter().map(pair_of))
    })
}

/// The contacts of all pairs, in their order. A pair has contacts only if one of the two is convex.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_scene_contacts(
    scene: Const<RidgecastGeometry>,
    contacts: Mut<RidgecastContact>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let found = scene.get("scene")?.collisions()?;
        let needed = found.iter().map(|collision| contact_count(collision.manifolds)).sum();
        let slots = contacts.records(capacity, count.announce(needed)?, "contacts")?;
        slots.fill(
            found.iter().enumerate().flat_map(|(pair, each)| contacts_of(pair, each.manifolds)),
        )
    })
}
