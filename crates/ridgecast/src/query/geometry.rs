//! The queries that every geometry answers.

use super::batch::{Answers, BatchAnswer, answer_in_tasks};
use super::crossing::{sort_and_merge, with_scratch};
use super::sealed::{RayQueries, ShapeQueries};
use super::signed_distance::{SignedDistance, signed_distance, signed_distances};
use super::{ClosestPoint, Crossing, Hit, Impact, Manifold, QueryOptions, Separation};
use crate::bvh::Visits;
use crate::convex::{Convex, Placed, Sweep};
use crate::error::Error;
use crate::math::{Ray, Vec3};
use crate::volume::Aabb;

const EVERYTHING: &QueryOptions<'static> = &QueryOptions::EVERYTHING;

/// Something that answers queries about rays, points and convex shapes. Each query has a second
/// form, ending in `_with`, that takes [`QueryOptions`].
///
/// Rays see surfaces only. Triangles are closed and are hit from both sides; one that is coplanar
/// with the ray is not hit. For points and shapes, ground and convex shapes are solid, and a mesh is
/// a sheet.
///
/// Answers have the same bits on every instruction set and thread count, singly and in
/// batches. Queries do not panic, and allocate nothing once warm, except to fill a terrain's cache.
///
/// Lists replace the buffer's contents. Batches give one answer per ray, and run on rayon's current
/// thread pool. They are fastest if each run of sixteen rays lies close together, as a block of 4 × 4 pixels
/// does. The trait is sealed.
pub trait Geometry: RayQueries + ShapeQueries + Send + Sync {
    /// A box around the surface, or `None` where there is none at all.
    fn bounds(&self) -> Option<Aabb>;

    /// The nearest hit.
    fn cast_ray(&self, ray: &Ray) -> Option<Hit>;

    /// Whether there is any hit. This is the fastest query, for shadows and sight lines.
    fn cast_ray_any(&self, ray: &Ray) -> bool;

    /// Every place where the ray meets the surface, nearest first.
    fn cast_ray_all(&self, ray: &Ray, crossings: &mut Vec<Crossing>) {
        self.cast_ray_all_with(ray, EVERYTHING, crossings);
    }

    /// The work that [`cast_ray`](Self::cast_ray) takes. A height field counts only its leaves, of
    /// 32 triangles each, and a terrain the patches that it would generate without its cache.
    /// Unlike answers, these counts may differ between instruction sets and releases.
    fn visits(&self, ray: &Ray) -> Visits;

    /// [`cast_ray`](Self::cast_ray) for each ray.
    fn cast_rays(&self, rays: &[Ray], hits: &mut Vec<Option<Hit>>) {
        self.cast_rays_with(rays, EVERYTHING, hits);
    }

    /// [`cast_ray_any`](Self::cast_ray_any) for each ray.
    fn cast_rays_any(&self, rays: &[Ray], blocked: &mut Vec<bool>) {
        self.cast_rays_any_with(rays, EVERYTHING, blocked);
    }

    /// The distance of each ray's nearest hit, rounded to `f32`, or infinity for a miss. No point or
    /// normal is worked out, which makes this the fastest way to ranges and depths.
    ///
    /// # Errors
    /// If the two slices differ in length.
    fn ray_distances(&self, rays: &[Ray], distances: &mut [f32]) -> Result<(), Error> {
        self.ray_distances_with(rays, EVERYTHING, distances)
    }

    /// [`cast_ray_all`](Self::cast_ray_all) for each ray.
    fn cast_rays_all(&self, rays: &[Ray], crossings: &mut Vec<Vec<Crossing>>) {
        self.cast_rays_all_with(rays, EVERYTHING, crossings);
    }

    /// The nearest point, or `None` if the geometry is empty. An endless terrain looks as far as its
    /// [reach](crate::limits::TERRAIN_REACH), and 512 cells with a predicate.
    ///
    /// # Errors
    /// If the point is not finite.
    fn closest_point(&self, point: Vec3) -> Result<Option<ClosestPoint>, Error> {
        self.closest_point_with(point, EVERYTHING)
    }

    /// Whether the point is inside or on the surface. Inside a mesh means a winding number of at
    /// least ½, of either sign, which also serves meshes with holes. On a closed mesh, it does not
    /// matter which way the faces turn.
    ///
    /// # Errors
    /// If the point is not finite.
    fn contains(&self, point: Vec3) -> Result<bool, Error> {
        self.contains_with(point, EVERYTHING)
    }

    /// The distance to the surface, negative where the geometry [contains](Self::contains) the point, and its
    /// gradient; `None` as for [`closest_point`](Self::closest_point). Within ground it is measured to the top.
    /// A scene gives the least of its instances' signed distances.
    ///
    /// # Errors
    /// If the point is not finite.
    fn signed_distance(&self, point: Vec3) -> Result<Option<SignedDistance>, Error> {
        self.signed_distance_with(point, EVERYTHING)
    }

    /// [`signed_distance`](Self::signed_distance) for each point.
    ///
    /// # Errors
    /// If a point is not finite.
    fn signed_distances(
        &self,
        points: &[Vec3],
        distances: &mut Vec<Option<SignedDistance>>,
    ) -> Result<(), Error> {
        self.signed_distances_with(points, EVERYTHING, distances)
    }

    /// Whether the shape touches or overlaps this geometry, or is within its margin of it.
    fn overlaps(&self, shape: &Placed<'_>) -> bool {
        self.touches(shape, EVERYTHING)
    }

    /// The contacts of a shape that [overlaps](Self::overlaps). This geometry is the first of each
    /// pair and the shape the second, so normals point the way to push the shape.
    ///
    /// Inner edges give no normals of their own, and a shape buried in ground is pushed up. Of each
    /// surface, the deepest [`MAX_MANIFOLDS`](crate::limits::MAX_MANIFOLDS) are kept.
    fn contacts(&self, shape: &Placed<'_>, manifolds: &mut Vec<Manifold>) {
        self.contacts_with(shape, EVERYTHING, manifolds);
    }

    /// The first touch of a moving shape, however fast. One that starts in touch gives the fraction 0.
    ///
    /// With a margin, the shape stops that far short: its skin. It may also start within its skin, and
    /// is then stopped only by what it would come nearer to, so a shape at rest can slide along the
    /// ground, over seams too.
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Impact> {
        self.first_impact(sweep, 1.0, EVERYTHING)
    }

    /// [`cast_ray`](Self::cast_ray) with options.
    fn cast_ray_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> Option<Hit> {
        let nearest = self.cast_ray(ray)?;
        if options.accepts(nearest.part) {
            return Some(nearest);
        }
        with_scratch(|crossings| {
            self.cast_ray_all_with(ray, options, crossings);
            Some(crossings.first()?.hit)
        })
    }

    /// [`cast_ray_any`](Self::cast_ray_any) with options.
    fn cast_ray_any_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> bool {
        match options.predicate {
            Some(_) => self.cast_ray_with(ray, options).is_some(),
            None => self.cast_ray_any(ray),
        }
    }

    /// [`cast_ray_all`](Self::cast_ray_all) with options.
    fn cast_ray_all_with(
        &self,
        ray: &Ray,
        options: &QueryOptions<'_>,
        crossings: &mut Vec<Crossing>,
    ) {
        crossings.clear();
        self.gather_crossings(ray, options, crossings);
        crossings.retain(|crossing| options.accepts(crossing.hit.part));
        sort_and_merge(crossings, 0);
    }

    /// [`cast_rays`](Self::cast_rays) with options.
    fn cast_rays_with(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) {
        hits.resize(rays.len(), None);
        answer_all(self, rays, options, hits);
    }

    /// [`cast_rays_any`](Self::cast_rays_any) with options.
    fn cast_rays_any_with(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        blocked: &mut Vec<bool>,
    ) {
        blocked.resize(rays.len(), false);
        answer_all(self, rays, options, blocked);
    }

    /// [`ray_distances`](Self::ray_distances) with options.
    ///
    /// # Errors
    /// If the two slices differ in length.
    fn ray_distances_with(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        distances: &mut [f32],
    ) -> Result<(), Error> {
        if distances.len() != rays.len() {
            let remedy = format!("give one for each of the {} rays", rays.len());
            return Err(Error::invalid("the number of distances", distances.len(), remedy));
        }
        answer_all(self, rays, options, distances);
        Ok(())
    }

    /// [`cast_rays_all`](Self::cast_rays_all) with options.
    fn cast_rays_all_with(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        crossings: &mut Vec<Vec<Crossing>>,
    ) {
        crossings.resize_with(rays.len(), Vec::new);
        answer_in_tasks(rays, crossings, &|rays, lists| {
            rays.iter()
                .zip(lists)
                .for_each(|(ray, list)| self.cast_ray_all_with(ray, options, list));
        });
    }

    /// [`closest_point`](Self::closest_point) with options.
    ///
    /// # Errors
    /// If the point is not finite.
    fn closest_point_with(
        &self,
        point: Vec3,
        options: &QueryOptions<'_>,
    ) -> Result<Option<ClosestPoint>, Error> {
        point.check(|| "the point".to_owned())?;

        let nearest = self.separation(&Convex::point_at(point), f64::INFINITY, options);
        Ok(nearest.map(|Separation { distance, points, parts }| ClosestPoint {
            distance,
            point: if distance == 0.0 { point } else { points[0] },
            part: parts[0],
        }))
    }

    /// [`contains`](Self::contains) with options.
    ///
    /// # Errors
    /// If the point is not finite.
    fn contains_with(&self, point: Vec3, options: &QueryOptions<'_>) -> Result<bool, Error> {
        point.check(|| "the point".to_owned())?;
        Ok(self.holds(point, options))
    }

    /// [`signed_distance`](Self::signed_distance) with options.
    ///
    /// # Errors
    /// If the point is not finite.
    fn signed_distance_with(
        &self,
        point: Vec3,
        options: &QueryOptions<'_>,
    ) -> Result<Option<SignedDistance>, Error> {
        signed_distance(self, point, options)
    }

    /// [`signed_distances`](Self::signed_distances) with options.
    ///
    /// # Errors
    /// If a point is not finite.
    fn signed_distances_with(
        &self,
        points: &[Vec3],
        options: &QueryOptions<'_>,
        distances: &mut Vec<Option<SignedDistance>>,
    ) -> Result<(), Error> {
        signed_distances(points, distances, &|point| self.signed_distance_with(point, options))
    }

    /// [`overlaps`](Self::overlaps) with options.
    fn overlaps_with(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.touches(shape, options)
    }

    /// [`contacts`](Self::contacts) with options.
    fn contacts_with(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        manifolds: &mut Vec<Manifold>,
    ) {
        manifolds.clear();
        self.gather_contacts(shape, options, manifolds);
    }

    /// [`sweep`](Self::sweep) with options.
    fn sweep_with(&self, sweep: &Sweep<'_>, options: &QueryOptions<'_>) -> Option<Impact> {
        self.first_impact(sweep, 1.0, options)
    }
}

fn answer_all<G: Geometry + ?Sized, A: BatchAnswer>(
    geometry: &G,
    rays: &[Ray],
    options: &QueryOptions<'_>,
    answers: &mut [A],
) {
    let answer =
        |rays: &[Ray], answers: &mut [A]| answer_with(geometry, rays, options, A::list(answers));
    let Some(order) = geometry.order_by_place(rays) else {
        return answer_in_tasks(rays, answers, &answer);
    };
    let sorted: Vec<Ray> = order.iter().map(|&index| rays[index]).collect();
    let mut found = vec![A::MISS; rays.len()];
    answer_in_tasks(&sorted, &mut found, &answer);
    order.into_iter().zip(found).for_each(|(index, answer)| answers[index] = answer);
}

/// Answers a batch on the calling thread. A predicate matters only where it refuses the nearest hit, so
/// only those rays are cast again.
pub(crate) fn answer_with<G: Geometry + ?Sized>(
    geometry: &G,
    rays: &[Ray],
    options: &QueryOptions<'_>,
    answers: Answers<'_>,
) {
    if options.predicate.is_none() {
        return geometry.answer_batch(rays, options, answers);
    }
    answers.take_from_hits(rays, &|rays, hits| {
        geometry.answer_batch(rays, options, Answers::Nearest(hits));
        for (ray, hit) in rays.iter().zip(hits) {
            if hit.is_some_and(|hit| !options.accepts(hit.part)) {
                *hit = geometry.cast_ray_with(ray, options);
            }
        }
    });
}

impl Answers<'_> {
    /// Casts the rays one by one, for a geometry that has no faster way.
    pub(crate) fn cast_singly(mut self, geometry: &impl Geometry, rays: &[Ray]) {
        for (index, ray) in rays.iter().enumerate() {
            match &mut self {
                Self::Any(blocked) => blocked[index] = geometry.cast_ray_any(ray),
                Self::Nearest(hits) => hits[index] = geometry.cast_ray(ray),
                Self::Distances(distances) => distances[index] = f32::of(&geometry.cast_ray(ray)),
            }
        }
    }
}
