//! A mesh's triangles in a binary tree of any volume, to compare volumes and builders.

use super::goal::{Any, Goal, Nearest, Question};
use crate::bvh::{Bvh, BvhOptions, TreeStatistics, Visits};
use crate::error::Error;
use crate::math::{Ray, Vec3};
use crate::query::crossing::sort_and_merge;
use crate::query::geometry::sealed::Batches;
use crate::query::slanted::{DISTANCE_SLACK, Slanted};
use crate::query::{Crossing, Geometry, Hit};
use crate::simd::vectors::load;
use crate::volume::{Aabb, Volume};
use fearless_simd::Fallback;

/// Gives the very answers of a `Mesh` with the same triangles.
pub struct BinaryMesh<V> {
    triangles: Vec<[Vec3; 3]>,
    tree: Bvh<V>,
}

impl<V: Volume> BinaryMesh<V> {
    /// # Errors
    /// As `Bvh::with_options`.
    pub fn new(triangles: Vec<[Vec3; 3]>, options: impl Into<BvhOptions>) -> Result<Self, Error> {
        Ok(Self { tree: Bvh::with_options(&triangles, options)?, triangles })
    }

    /// Of the tree, without the triangles.
    pub fn statistics(&self) -> TreeStatistics {
        self.tree.statistics()
    }

    fn trace(&self, ray: &Ray, goal: &mut impl Goal) -> Visits {
        self.tree.descend_along(ray, ray.max_distance * DISTANCE_SLACK, |index| {
            let ([a, b, c], lanes) = (self.triangles[index], |point| load(Fallback::new(), point));
            let triangle =
                Slanted { origin: lanes(Vec3::ZERO), corners: [lanes(a), lanes(b), lanes(c)] };
            Some(goal.offer(ray, triangle, index as u32)? * ray.step_length)
        })
    }

    fn ask<Q: Question>(&self, ray: &Ray) -> (Q::Answer, Visits) {
        let mut question = Q::default();
        let visits = self.trace(ray, &mut question);
        (question.answer(Fallback::new()), visits)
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

    fn cast_ray_all(&self, ray: &Ray, crossings: &mut Vec<Crossing>) {
        crossings.clear();
        self.trace(ray, crossings);
        sort_and_merge(crossings);
    }

    fn visits(&self, ray: &Ray) -> Visits {
        self.ask::<Nearest>(ray).1
    }
}

impl<V: Volume> Batches for BinaryMesh<V> {
    fn nearest_hits(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        rays.iter().zip(hits).for_each(|(ray, hit)| *hit = self.cast_ray(ray));
    }

    fn any_hits(&self, rays: &[Ray], blocked: &mut [bool]) {
        rays.iter().zip(blocked).for_each(|(ray, blocked)| *blocked = self.cast_ray_any(ray));
    }
}
