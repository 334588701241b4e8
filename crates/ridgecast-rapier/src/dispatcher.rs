//! The query dispatcher, which sends pairs with a terrain to the engine and all others to parry.

use crate::pair::Pair;
use crate::{casts, continuous, manifolds};
use rapier3d::math::{Pose, Real, Vector};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::Shape;

/// Answers rapier's queries between a [`TerrainShape`](crate::TerrainShape) and other shapes. Give it to
/// [`NarrowPhase::with_query_dispatcher`](rapier3d::geometry::NarrowPhase::with_query_dispatcher).
///
/// Pairs without a terrain go to parry's default dispatcher. If you have a dispatcher of your own,
/// [`chain`](QueryDispatcher::chain) this one after it.
#[derive(Clone, Copy, Debug, Default)]
pub struct TerrainDispatcher;

impl QueryDispatcher for TerrainDispatcher {
    fn intersection_test(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        match Pair::new(pos12, first, second)? {
            Some(pair) => pair.intersection(),
            None => DefaultQueryDispatcher.intersection_test(pos12, first, second),
        }
    }

    fn distance(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        let Some(pair) = Pair::new(pos12, first, second)? else {
            return DefaultQueryDispatcher.distance(pos12, first, second);
        };
        Ok(pair.nearest(Real::MAX)?.map_or(ShapeDistance::new(Real::MAX), |found| {
            ShapeDistance::new(found.dist.max(0.0)).with_subshapes(found.subshape1, found.subshape2)
        }))
    }

    fn contact(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: Real,
    ) -> Result<Option<Contact>, Unsupported> {
        match Pair::new(pos12, first, second)? {
            Some(pair) => pair.nearest(prediction),
            None => DefaultQueryDispatcher.contact(pos12, first, second, prediction),
        }
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        max_distance: Real,
    ) -> Result<ClosestPoints, Unsupported> {
        let Some(pair) = Pair::new(pos12, first, second)? else {
            return DefaultQueryDispatcher.closest_points(pos12, first, second, max_distance);
        };
        Ok(match pair.nearest(max_distance)? {
            Some(found) if found.dist <= 0.0 => ClosestPoints::Intersecting,
            Some(found) => ClosestPoints::WithinMargin(found.point1, found.point2),
            None => ClosestPoints::Disjoint,
        })
    }

    fn cast_shapes(
        &self,
        pos12: &Pose,
        velocity: Vector,
        first: &dyn Shape,
        second: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        match Pair::new(pos12, first, second)? {
            Some(pair) => casts::cast(&pair, velocity, options),
            None => DefaultQueryDispatcher.cast_shapes(pos12, velocity, first, second, options),
        }
    }

    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        first: &dyn Shape,
        motion2: &NonlinearRigidMotion,
        second: &dyn Shape,
        start: Real,
        end: Real,
        stops: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        // The cast finds its own poses from the motions.
        match Pair::new(&Pose::IDENTITY, first, second)? {
            Some(pair) => continuous::cast(&pair, [motion1, motion2], [start, end], stops),
            None => DefaultQueryDispatcher
                .cast_shapes_nonlinear(motion1, first, motion2, second, start, end, stops),
        }
    }
}

impl<M, C> PersistentQueryDispatcher<M, C> for TerrainDispatcher
where
    M: Default + Clone + Send + Sync,
    C: Default + Copy + Send + Sync,
{
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: Real,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        match Pair::new(pos12, first, second)? {
            Some(pair) => manifolds::update(&pair, pos12, prediction, manifolds, workspace),
            None => DefaultQueryDispatcher
                .contact_manifolds(pos12, first, second, prediction, manifolds, workspace),
        }
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        normals1: Option<&dyn NormalConstraints>,
        normals2: Option<&dyn NormalConstraints>,
        prediction: Real,
        manifold: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pos12, first, second, normals1, normals2, prediction, manifold,
        )
    }
}
