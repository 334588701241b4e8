//! A mesh's triangles in a binary tree of any volume, to compare volumes and builders.

use super::settle::{crossing, is_hit, keep_nearest};
use crate::bvh::{Bvh, BvhOptions, TreeStatistics, Visits};
use crate::error::Error;
use crate::math::{Ray, Vec3};
use crate::query::crossing::sort_and_merge;
use crate::query::geometry::sealed::Batches;
use crate::query::slanted::DISTANCE_SLACK;
use crate::query::triangle::Triangle;
use crate::query::{Crossing, Geometry, Hit};
use crate::volume::{Aabb, Volume};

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

    fn nearest(&self, ray: &Ray) -> (Option<Hit>, Visits) {
        let mut hit = None;
        let visits = self.tree.descend_along(ray, ray.max_distance * DISTANCE_SLACK, |index| {
            let distance =
                keep_nearest(ray, Triangle(self.triangles[index]), index as u32, &mut hit)?;
            Some(distance * DISTANCE_SLACK)
        });
        (hit, visits)
    }
}

fn with_slack(ray: &Ray) -> Ray {
    Ray { max_distance: ray.max_distance * DISTANCE_SLACK, ..*ray }
}

impl<V: Volume> Geometry for BinaryMesh<V> {
    fn bounds(&self) -> Option<Aabb> {
        self.tree.bounds()
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.nearest(ray).0
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        let is_hit = |index: usize| is_hit(ray, Triangle(self.triangles[index]));
        self.tree.cast_ray_any(&with_slack(ray), is_hit).found.is_some()
    }

    fn cast_ray_all(&self, ray: &Ray, crossings: &mut Vec<Crossing>) {
        crossings.clear();
        self.tree.for_each_on_ray(&with_slack(ray), |index| {
            crossings.extend(crossing(ray, Triangle(self.triangles[index]), index as u32));
        });
        sort_and_merge(crossings);
    }

    fn visits(&self, ray: &Ray) -> Visits {
        self.nearest(ray).1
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
