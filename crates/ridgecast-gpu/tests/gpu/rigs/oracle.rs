//! The manual's tolerance, and what it allows a ray that grazes.

use ridgecast::{Geometry, QueryOptions, Ray, Vec3};
use std::f64::consts::TAU;

/// A ray grazes an edge or a silhouette that it passes within this many tolerances.
const GRAZING: f64 = 5.0;

pub struct Oracle<'a> {
    pub geometry: &'a dyn Geometry,
    pub options: QueryOptions<'a>,
    /// The diagonal of the largest mesh, shape or turned field, or of a cell of a field that is not turned.
    pub size: f64,
    /// The steepest rise of ground for each metre, or 1 if that is more.
    pub slope: f64,
}

impl Oracle<'_> {
    /// How far aside the ray may have passed.
    pub fn tolerance(&self, ray: &Ray, distance: f64) -> f64 {
        2e-6 * (distance + self.size) + 1e-13 * ray.origin().length()
    }

    /// Panics unless `distance` is right, with infinity for a miss. Gives whether the ray had to count as grazing.
    pub fn check(&self, ray: &Ray, distance: f64, device: &str) -> bool {
        let hit = self.geometry.cast_ray_with(ray, &self.options);
        let is_close = hit.map_or(distance == f64::INFINITY, |hit| {
            let cosine = hit.normal.dot(ray.direction()).abs();
            (distance - hit.distance).abs() * cosine <= self.tolerance(ray, hit.distance)
        });
        if is_close {
            return false;
        }
        let context = || format!("{device} gives {distance} for {ray:?}, and the CPU {hit:?}");
        if distance != f64::INFINITY {
            let nearest = self.geometry.signed_distance_with(ray.point_at(distance), &self.options);
            let gap = nearest.unwrap().map_or(f64::INFINITY, |own| own.distance.abs());
            let is_real = gap <= GRAZING * self.slope * self.tolerance(ray, distance)
                || self.is_met_aside(ray, distance);
            assert!(
                is_real && distance <= ray.max_distance() * 1.000001,
                "no surface within {gap}: {}",
                context()
            );
        }
        if let Some(hit) = hit.filter(|hit| hit.distance < distance) {
            // It may pass what the CPU hits only if a ray just beside it does, or that is at one of its ends.
            let tolerance = self.tolerance(ray, hit.distance);
            let passes = |own: Option<f64>| own.is_none_or(|own| own + 4.0 * tolerance >= distance);
            let is_at_an_end = hit.distance.min(ray.max_distance() - hit.distance)
                * hit.normal.dot(ray.direction()).abs()
                <= tolerance;
            assert!(
                is_at_an_end
                    || [1.0, GRAZING]
                        .iter()
                        .any(|far| self.beside(ray, far * tolerance).any(passes)),
                "a leak: {}",
                context()
            );
        }
        true
    }

    /// Within overlapping solids, the signed distance does not see every surface.
    fn is_met_aside(&self, ray: &Ray, distance: f64) -> bool {
        let tolerance = self.tolerance(ray, distance);
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].into_iter();
        let across = axes
            .map(|axis| Ray::new(ray.point_at(distance) - axis * (2.0 * tolerance), axis).unwrap());
        (across.map(|own| own.with_max_distance(4.0 * tolerance).unwrap()))
            .any(|own| self.geometry.cast_ray_any_with(&own, &self.options))
    }

    /// The distances of parallel rays all around it.
    fn beside(&self, ray: &Ray, metres: f64) -> impl Iterator<Item = Option<f64>> {
        let way = ray.direction();
        let left = way.cross(if way.z.abs() < 0.7 { Vec3::Z } else { Vec3::X }).normalize();
        (0..32).map(move |step| {
            let (sine, cosine) = (TAU * f64::from(step) / 32.0).sin_cos();
            let moved =
                Ray::new(ray.origin() + (left * cosine + way.cross(left) * sine) * metres, way)
                    .unwrap();
            let hit = self.geometry.cast_ray_with(
                &moved.with_max_distance(ray.max_distance()).unwrap(),
                &self.options,
            );
            hit.map(|hit| hit.distance)
        })
    }
}
