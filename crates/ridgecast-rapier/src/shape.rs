//! The custom shape, with the queries that a shape answers by itself: rays and points.

use crate::convert::{narrow, wide};
use rapier3d::geometry::{Collider, ColliderBuilder};
use rapier3d::math::{Real, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{FeatureId, Shape, ShapeType, SharedShape, TypedShape};
use ridgecast::{Geometry, Pose, Terrain, Vec3};
use std::sync::atomic::{AtomicU64, Ordering};

/// Half the side of the shape's box. It is far past where `f32` can simulate anything, and the box's volume is
/// still finite. Being the same for all ground, it also holds whatever an edit raises.
const HALF_SIDE: Real = 1e9;

/// A [`Terrain`] as the shape of a collider. It has no mass, and is solid below its surface.
///
/// Other shapes meet it only through the [`TerrainDispatcher`](crate::TerrainDispatcher).
#[derive(Clone, Debug)]
pub struct TerrainShape {
    terrain: Terrain,
    pub(crate) to_collider: Pose,
    pub(crate) to_terrain: Pose,
    /// Two shapes with the same revision are the same ground at the same pose.
    pub(crate) revision: u64,
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl TerrainShape {
    /// `pose` places the terrain in the collider's frame. [`Pose::Y_UP`] suits rapier's default gravity.
    ///
    /// The pose is in `f64`, so it can bring any place of the world to the origin, where rapier's `f32` is precise:
    /// `Pose::Y_UP * Pose::at([-east, -north, -height])?`.
    pub fn new(terrain: Terrain, pose: Pose) -> Self {
        Self { terrain, to_collider: pose, to_terrain: pose.inverse(), revision: next_revision() }
    }

    /// A collider of this shape, whose friction, groups and events can still be set.
    pub fn into_collider(self) -> ColliderBuilder {
        ColliderBuilder::new(SharedShape::new(self))
    }

    /// The collider's shape, if that is a terrain.
    pub fn of(collider: &Collider) -> Option<&Self> {
        collider.shape().as_shape()
    }

    /// The collider's shape, to be changed. In its next step, rapier wakes all bodies that can collide with it
    /// and finds their contacts anew.
    pub fn of_mut(collider: &mut Collider) -> Option<&mut Self> {
        // Asking for the shape marks it as changed, which a collider of another kind should be spared.
        Self::of(collider)?;
        collider.shape_mut().as_shape_mut()
    }

    /// The ground, in its own frame with z up.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The ground, for edits and steps.
    pub fn terrain_mut(&mut self) -> &mut Terrain {
        self.revision = next_revision();
        &mut self.terrain
    }

    /// Where the terrain stands in the collider's frame.
    pub fn pose(&self) -> Pose {
        self.to_collider
    }

    pub(crate) fn cell_size(&self) -> f64 {
        self.terrain.lattice().cell_size()[0]
    }

    fn on_terrain(&self, point: Vector) -> Vec3 {
        self.to_terrain.transform_point(wide(point))
    }
}

impl RayCast for TerrainShape {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time_of_impact: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        if solid && self.contains_local_point(ray.origin) {
            return Some(RayIntersection::new(0.0, Vector::ZERO, FeatureId::Unknown));
        }
        let velocity = self.to_terrain.transform_vector(wide(ray.dir));
        let speed = velocity.length();
        // parry says `Real::MAX` for no limit.
        let limit = match max_time_of_impact >= Real::MAX {
            true => f64::INFINITY,
            false => f64::from(max_time_of_impact) * speed,
        };
        let own = ridgecast::Ray::new(self.on_terrain(ray.origin), velocity).ok()?;
        let hit = self.terrain.cast_ray(&own.with_max_distance(limit).ok()?)?;
        // In parry, a normal faces the ray.
        let normal = if hit.normal.dot(velocity) > 0.0 { -hit.normal } else { hit.normal };
        let normal = narrow(self.to_collider.transform_vector(normal));
        Some(RayIntersection::new((hit.distance / speed) as Real, normal, FeatureId::Unknown))
    }
}

impl PointQuery for TerrainShape {
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        if solid && self.contains_local_point(point) {
            return PointProjection::new(true, point);
        }
        match self.terrain.signed_distance(self.on_terrain(point)) {
            Ok(Some(found)) => {
                let on_surface = narrow(self.to_collider.transform_point(found.point));
                PointProjection::new(found.distance <= 0.0, on_surface)
            }
            // There is no ground within reach, and parry has no way to say so.
            _ => PointProjection::new(false, Vector::splat(Real::MAX)),
        }
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }

    fn contains_local_point(&self, point: Vector) -> bool {
        self.terrain.contains(self.on_terrain(point)).unwrap_or(false)
    }
}

impl Shape for TerrainShape {
    fn compute_local_aabb(&self) -> Aabb {
        Aabb::from_half_extents(Vector::ZERO, Vector::splat(HALF_SIDE))
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.compute_local_aabb().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vector, _subdivisions: u32) -> Option<Box<dyn Shape>> {
        (scale == Vector::ONE).then(|| self.clone_dyn())
    }

    fn mass_properties(&self, _density: Real) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> Real {
        self.terrain.thickness().min(HALF_SIDE.into()) as Real
    }

    fn ccd_angular_thickness(&self) -> Real {
        std::f32::consts::FRAC_PI_4
    }
}
