//! What each kind of query does with a triangle that its tree could not rule out.

use crate::math::Ray;
use crate::query::triangle::Triangle;
use crate::query::{Crossing, Hit, Part};

/// Keeps the nearer hit, or of two equally near the one with the lower index. Gives the new
/// distance if there is one.
#[inline(always)]
pub(super) fn keep_nearest(
    ray: &Ray,
    triangle: Triangle,
    index: u32,
    hit: &mut Option<Hit>,
) -> Option<f64> {
    let impact = triangle.impact(ray, hit.as_ref().map_or(ray.max_distance, |hit| hit.distance))?;
    let (distance, part) = (impact.strike.distance, Part::of_mesh(index));
    if hit.as_ref().is_some_and(|hit| hit.distance == distance && hit.part < part) {
        return None;
    }
    *hit = Some(triangle.hit(&impact, part));
    Some(distance)
}

#[inline(always)]
pub(super) fn is_hit(ray: &Ray, triangle: Triangle) -> bool {
    triangle.impact(ray, ray.max_distance).is_some()
}

/// A mesh knows nothing of its rim. There the nudged ray decides too, so that two meshes that
/// share an edge are crossed once between them.
pub(super) fn crossing(ray: &Ray, triangle: Triangle, index: u32) -> Option<Crossing> {
    let impact = triangle.impact(ray, ray.max_distance)?;
    Some(Crossing::new(triangle.hit(&impact, Part::of_mesh(index)), impact.strike, false))
}
