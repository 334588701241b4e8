//! Render passes that show one quantity: hillshade, depth or normals. Misses are black.

use super::film::Film;
use super::shading_normal::form_at;
use super::subject::Subject;
use crate::error::Error;
use ridgecast::{Geometry, Hit, QueryOptions, Ray, Vec3};

/// Casts the camera's rays, takes a `value` from each hit, and resolves each pixel's values into
/// one.
fn trace_hits<Value, Pixel: Clone + Default + Send>(
    film: &Film<'_>,
    geometry: &dyn Geometry,
    value: impl Fn(&Hit) -> Value + Sync,
    resolve: impl Fn(&[Option<Value>]) -> Pixel + Sync,
) -> Result<Vec<Pixel>, Error> {
    film.trace_pixels(
        |rays, _, hits: &mut Vec<Option<Hit>>, values| {
            film.device.cast_rays(geometry, rays, &QueryOptions::default(), hits)?;
            values.clear();
            values.extend(hits.iter().map(|hit| hit.as_ref().map(&value)));
            Ok(())
        },
        |values, _| resolve(values),
    )
}

fn to_byte(share: f64) -> u8 {
    (share * 255.0 + 0.5) as u8
}

pub(super) fn hillshade(
    film: &Film<'_>,
    subject: Subject<'_>,
    geometry: &dyn Geometry,
    sun: Vec3,
) -> Result<Vec<u8>, Error> {
    let brightness = |hit: &Hit, is_shaded: bool| {
        let form = form_at(subject, hit);
        let normal = match subject {
            Subject::Model(_) | Subject::Scene(_)
                if hit.normal.dot(film.camera.towards(hit.point)) > 0.0 =>
            {
                -hit.normal
            }
            _ => form.map_or(hit.normal, |form| form.normal()),
        };
        let facing = normal.dot(sun);
        let sunlit = if is_shaded { 0.0 } else { facing.max(0.0) };
        // The first term keeps shapes legible within shadows.
        0.04 + 0.14 * (1.0 + facing) + 0.68 * sunlit * sunlit.sqrt()
    };
    film.trace_pixels(
        |rays, _, (hits, sun_rays, shaded): &mut (Vec<_>, Vec<Ray>, Vec<_>), values| {
            film.device.cast_rays(geometry, rays, &QueryOptions::default(), hits)?;
            sun_rays.clear();
            for hit in hits.iter().flatten() {
                sun_rays.push(hit.spawn(sun)?.with_max_distance(film.camera.reach)?);
            }
            film.device.cast_rays_any(geometry, sun_rays, &QueryOptions::default(), shaded)?;
            let mut shaded = shaded.iter();
            values.clear();
            values.extend(hits.iter().map(|hit| Some(brightness(hit.as_ref()?, *shaded.next()?))));
            Ok(())
        },
        |values, _| to_byte(values.iter().flatten().sum::<f64>() / values.len() as f64),
    )
}

pub(super) fn normals(film: &Film<'_>, geometry: &dyn Geometry) -> Result<Vec<[u8; 3]>, Error> {
    trace_hits(
        film,
        geometry,
        |hit| hit.normal,
        |normals| {
            let sum = normals.iter().flatten().copied().reduce(|sum, normal| sum + normal);
            sum.map_or([0; 3], |sum| {
                sum.normalize().to_array().map(|component| to_byte(0.5 + 0.5 * component))
            })
        },
    )
}

/// The depth pass: its pixels, and the distances that 65535 and 1 stand for.
pub(super) fn depth(
    film: Film<'_>,
    geometry: &dyn Geometry,
) -> Result<(Vec<u16>, [f64; 2]), Error> {
    // Take one sample per pixel. A mean across a silhouette would give a depth at which there is no
    // surface.
    let film = Film { samples: 1, ..film };
    let distances =
        trace_hits(&film, geometry, |hit| hit.distance, |values| values[0].unwrap_or(f64::NAN))?;
    let farthest = distances.iter().copied().fold(0.0, f64::max);
    let nearest = distances.iter().copied().fold(farthest, f64::min);
    let per_metre =
        if farthest > nearest { f64::from(u16::MAX - 1) / (farthest - nearest) } else { 0.0 };
    let level =
        |distance: &f64| (f64::from(u16::MAX) - (distance - nearest) * per_metre + 0.5) as u16;
    Ok((distances.iter().map(level).collect(), [nearest, farthest]))
}
