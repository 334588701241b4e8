//! rapier's character controller on a terrain.
//!
//! The controller casts shapes through the world's dispatcher, but looks for the floor through parry's default one,
//! which knows no custom shapes. So the two things that depend on the floor are made up for here.

use crate::dispatcher::TerrainDispatcher;
use crate::shape::TerrainShape;
use rapier3d::control::{
    CharacterCollision, CharacterLength, EffectiveCharacterMovement, KinematicCharacterController,
};
use rapier3d::math::{Pose, Real, Vector};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{ContactManifold, PersistentQueryDispatcher, ShapeCastOptions};
use rapier3d::parry::shape::Shape;
use rapier3d::pipeline::QueryPipeline;

/// As in rapier, a floor may be this far beyond the controller's offset.
const FLOOR_REACH: Real = 0.05;
/// As in rapier, anything is a floor whose normal has at least this cosine to the controller's up.
const LEAST_RISE: Real = 1e-3;

/// [`KinematicCharacterController::move_shape`] for a world with a terrain. It takes the same arguments.
///
/// `move_shape` itself slides and climbs on a terrain, but is never `grounded` there, and so does not snap to the
/// ground. This does both. On other colliders the two are the same.
pub fn move_character(
    controller: &KinematicCharacterController,
    dt: Real,
    queries: &QueryPipeline<'_>,
    shape: &dyn Shape,
    pose: &Pose,
    desired_translation: Vector,
    events: impl FnMut(CharacterCollision),
) -> EffectiveCharacterMovement {
    let mut moved = controller.move_shape(dt, queries, shape, pose, desired_translation, events);
    let (up, end) = (controller.up, Pose::from_translation(moved.translation) * *pose);
    let height = shape.compute_local_aabb().extents().dot(up.abs());
    let metres = |length| match length {
        CharacterLength::Relative(share) => share * height,
        CharacterLength::Absolute(metres) => metres,
    };
    let offset = metres(controller.offset);
    let stands_at = |pose| stands_on_terrain(queries, shape, pose, up, offset + FLOOR_REACH);
    if let Some(snap) = controller.snap_to_ground
        && moved.translation.dot(up) <= 0.0
        && stands_at(pose)
    {
        let options = ShapeCastOptions {
            max_time_of_impact: metres(snap),
            target_distance: offset,
            stop_at_penetration: false,
            ..ShapeCastOptions::default()
        };
        if let Some((_, hit)) = queries.cast_shape(&end, -up, shape, options) {
            moved.translation -= up * hit.time_of_impact;
            moved.grounded = true;
        }
    }
    moved.grounded = moved.grounded || stands_at(&end);
    moved
}

fn stands_on_terrain(
    queries: &QueryPipeline<'_>,
    shape: &dyn Shape,
    pose: &Pose,
    up: Vector,
    reach: Real,
) -> bool {
    let near = queries.intersect_aabb_conservative(shape.compute_aabb(pose).loosened(reach));
    near.filter(|(_, collider)| TerrainShape::of(collider).is_some()).any(|(_, collider)| {
        let (on_ground, ground) = (collider.position().inv_mul(pose), collider.shape());
        let mut manifolds: Vec<ContactManifold<(), ()>> = Vec::new();
        let is_floor = |manifold: &ContactManifold<(), ()>| {
            (collider.position().rotation * manifold.local_n1).dot(up) >= LEAST_RISE
        };
        TerrainDispatcher
            .contact_manifolds(&on_ground, ground, shape, reach, &mut manifolds, &mut None)
            .is_ok_and(|()| manifolds.iter().any(is_floor))
    })
}
