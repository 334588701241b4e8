//! A mesh's triangles in a binary tree of any volume, to compare volumes and builders.

use super::Mesh;
use super::rays::collector::{Any, BatchCollector, Collector, General, Nearest};
use crate::bvh::{Bvh, BvhOptions, TreeStatistics, Visits};
use crate::convex::{Placed, Sweep};
use crate::error::Error;
use crate::math::{Ray, Vec3};
use crate::query::batch::Answers;
use crate::query::moller_trumbore::{DISTANCE_SLACK, LocalTriangle};
use crate::query::sealed::{Member, RayQueries, ShapeQueries};
use crate::query::{Crossing, Geometry, Hit, Impact, Manifold, QueryOptions, Separation};
use crate::volume::{Aabb, Volume};

/// Gives the same answers as the `Mesh` that it is made from. Only rays use the binary tree.
pub struct BinaryMesh<V> {
    triangles: Vec<[Vec3; 3]>,
    tree: Bvh<V>,
    mesh: Mesh,
}

impl<V: Volume> BinaryMesh<V> {
    /// # Errors
    /// As `Bvh::with_options`.
    pub fn new(mesh: Mesh, options: impl Into<BvhOptions>) -> Result<Self, Error> {
        let triangles: Vec<_> = mesh.triangles().collect();
        Ok(Self { tree: Bvh::with_options(&triangles, options)?, triangles, mesh })
    }

    /// Of the tree, without the triangles.
    pub fn statistics(&self) -> TreeStatistics {
        self.tree.statistics()
    }

    fn trace(&self, ray: &Ray, collector: &mut impl Collector) -> Visits {
        self.tree.descend_along(ray, ray.max_distance * DISTANCE_SLACK, |index| {
            let triangle = LocalTriangle::at_zero(self.triangles[index]);
            Some(collector.offer(ray, triangle, index as u32)? * ray.step_length)
        })
    }

    fn ask<C: BatchCollector>(&self, ray: &Ray) -> (C::Answer, Visits) {
        let mut collector = C::default();
        let visits = self.trace(ray, &mut collector);
        (collector.answer(), visits)
    }
}

impl<V: Volume> Geometry for BinaryMesh<V> {
    fn bounds(&self) -> Option<Aabb> {
        self.tree.bounds()
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.ask::<Nearest>(ray).0
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        self.ask::<Any>(ray).0
    }

    fn visits(&self, ray: &Ray) -> Visits {
        self.ask::<Nearest>(ray).1
    }
}

impl<V: Volume> RayQueries for BinaryMesh<V> {
    fn as_any(&self) -> &dyn std::any::Any {
        &self.mesh
    }

    fn answer_batch(&self, rays: &[Ray], _options: &QueryOptions<'_>, answers: Answers<'_>) {
        answers.cast_singly(self, rays);
    }

    fn gather_crossings(&self, ray: &Ray, _options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.trace(ray, &mut General::listing(list));
    }
}

impl<V> ShapeQueries for BinaryMesh<V> {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.mesh.holds(point, options)
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.mesh.touches(shape, options)
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        self.mesh.separation(shape, limit, options)
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        self.mesh.gather_contacts(shape, options, list);
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        self.mesh.first_impact(sweep, until, options)
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        self.mesh.solid_bounds()
    }

    fn only_member(&self) -> Option<Member<'_>> {
        self.mesh.only_member()
    }
}
