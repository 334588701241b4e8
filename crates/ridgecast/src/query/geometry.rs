//! The queries that every geometry answers.

use super::{Crossing, Hit};
use crate::bvh::Visits;
use crate::math::Ray;
use crate::parallel::for_each_chunk;
use crate::volume::Aabb;

/// Enough rays to outweigh handing them to a thread, and few enough to balance the load.
const RAYS_PER_TASK: usize = 2048;

/// A surface that answers ray queries.
///
/// Triangles are closed and are hit from both sides; one that is coplanar with the ray is not
/// hit. Answers have the same bits on every instruction set and thread count, singly and in
/// batches. Queries do not panic, and allocate only to grow the caller's buffers.
///
/// Batches replace the buffer's contents with one answer per ray, and run on rayon's current
/// thread pool. The trait is sealed.
pub trait Geometry: sealed::Batches + Send + Sync {
    /// A box around every triangle, or `None` where there are no heights or triangles at all.
    fn bounds(&self) -> Option<Aabb>;

    /// The nearest hit.
    fn cast_ray(&self, ray: &Ray) -> Option<Hit>;

    /// Whether there is any hit. This is the fastest query, for shadows and sight lines.
    fn cast_ray_any(&self, ray: &Ray) -> bool;

    /// Replaces `crossings` with every place where the ray meets the surface, nearest first.
    fn cast_ray_all(&self, ray: &Ray, crossings: &mut Vec<Crossing>);

    /// The work that [`cast_ray`](Self::cast_ray) takes. A height field counts only its leaves, of
    /// 32 triangles each. Unlike answers, these counts may differ between instruction sets and releases.
    fn visits(&self, ray: &Ray) -> Visits;

    /// [`cast_ray`](Self::cast_ray) for each ray.
    fn cast_rays(&self, rays: &[Ray], hits: &mut Vec<Option<Hit>>) {
        answer_in_tasks(rays, hits, |rays, hits| self.nearest_hits(rays, hits));
    }

    /// [`cast_ray_any`](Self::cast_ray_any) for each ray.
    fn cast_rays_any(&self, rays: &[Ray], blocked: &mut Vec<bool>) {
        answer_in_tasks(rays, blocked, |rays, blocked| self.any_hits(rays, blocked));
    }

    /// [`cast_ray_all`](Self::cast_ray_all) for each ray.
    fn cast_rays_all(&self, rays: &[Ray], crossings: &mut Vec<Vec<Crossing>>) {
        answer_in_tasks(rays, crossings, |rays, lists| {
            for (ray, list) in rays.iter().zip(lists) {
                self.cast_ray_all(ray, list);
            }
        });
    }
}

fn answer_in_tasks<T: Default + Send>(
    rays: &[Ray],
    answers: &mut Vec<T>,
    answer: impl Fn(&[Ray], &mut [T]) + Sync,
) {
    answers.resize_with(rays.len(), T::default);
    for_each_chunk(answers, RAYS_PER_TASK, |first, answers| {
        answer(&rays[first..first + answers.len()], answers);
    });
}

pub(crate) mod sealed {
    use super::{Hit, Ray};

    /// One thread's share of a batch. The slices are equally long, and every answer is overwritten.
    pub trait Batches {
        fn nearest_hits(&self, rays: &[Ray], hits: &mut [Option<Hit>]);
        fn any_hits(&self, rays: &[Ray], blocked: &mut [bool]);
    }
}
