//! Scattered objects in a picture. They are traced on the CPU, after the ground, and only around the camera. Farther out
//! they thin out, and the colour of the ground stands for them.

use super::colour::Rgb;
use crate::error::Error;
use ridgecast::internals::materials::Noise;
use ridgecast::internals::support::splitmix;
use ridgecast::internals::worlds::{Look, cast_at_objects, look_of, scales_of};
use ridgecast::{Forest, Hit, Ray, Terrain, Vec3};

/// Objects are shown up to this many heights of the tallest away, where that is a few pixels.
const RANGE_IN_HEIGHTS: f64 = 280.0;
/// That is cut to this many of the forest's patches, which bounds the time for placing them.
const RANGE_IN_PATCHES: f64 = 44.0;

pub(super) struct Objects {
    pub forest: Forest,
    looks: Vec<Look>,
    camera: Vec3,
    range: f64,
    /// The height of the tallest.
    pub height: f64,
}

impl Objects {
    /// `None` if no rule has a model.
    pub fn of(terrain: &Terrain) -> Result<Option<Self>, Error> {
        let forest = Forest::new(terrain.clone())?;
        let looks = terrain.recipe().scatter.iter().map(look_of).collect();
        Ok(scales_of(&forest).map(|[height, patch]| {
            let range = (RANGE_IN_HEIGHTS * height).min(RANGE_IN_PATCHES * patch);
            Self { forest, looks, camera: Vec3::ZERO, range, height }
        }))
    }

    pub fn seen_from(self, camera: Vec3) -> Self {
        Self { camera, ..self }
    }

    /// Over the outer half of the range, ever fewer are shown.
    fn is_shown(&self, position: Vec3) -> bool {
        let draw = splitmix(position.x.to_bits() ^ splitmix(position.y.to_bits())) as f64
            / u64::MAX as f64;
        (position - self.camera).length() < self.range * (1.0 - 0.5 * draw)
    }

    /// A ray up to a limit, and to where it has left the range for good. `None` if it starts outside.
    fn cut(&self, ray: &Ray, limit: f64) -> Option<Ray> {
        let (from_camera, radius) = (ray.origin() - self.camera, self.range + 2.0 * self.height);
        let (along, room) =
            (from_camera.dot(ray.direction()), radius * radius - from_camera.dot(from_camera));
        let exit = (room > 0.0).then(|| (along * along + room).sqrt() - along)?;
        ray.with_max_distance(limit.min(exit).min(ray.max_distance())).ok()
    }

    /// Replaces the hits on the ground by those on nearer objects.
    pub fn cover(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        let limit = |number: usize| hits[number].map_or(f64::INFINITY, |hit| hit.distance);
        let near: Vec<_> = (0..)
            .zip(rays)
            .filter_map(|(number, ray)| Some((number, self.cut(ray, limit(number))?)))
            .collect();
        let is_shown = |position| self.is_shown(position);
        cast_at_objects(
            &self.forest,
            &mut near.into_iter(),
            (&is_shown, false),
            &mut |number, hit| hits[number] = Some(hit),
        );
    }

    /// Marks the rays that an object blocks within so many heights of the tallest.
    pub fn block(&self, rays: &[Ray], heights: f64, blocked: &mut [bool]) {
        let open = (0..).zip(rays).filter(|&(number, _)| !blocked[number]);
        let near: Vec<_> = open
            .filter_map(|(number, ray)| Some((number, self.cut(ray, heights * self.height)?)))
            .collect();
        let is_shown = |position| self.is_shown(position);
        cast_at_objects(
            &self.forest,
            &mut near.into_iter(),
            (&is_shown, true),
            &mut |number, _| blocked[number] = true,
        );
    }

    /// The reflectance and the shading normal at a hit, unless that is on the ground. Its normal must face the ray.
    pub fn shade(&self, hit: &Hit, grain: &Noise) -> Option<(Rgb, Vec3)> {
        let id = hit.part.object()?;
        let (look, [x, y]) = (&self.looks[id.rule()], id.cell());
        let is_leaf = look.is_foliage && hit.part.triangle() >= Some(look.trunk_triangles);
        // No two trees of a kind have quite the same colour.
        let bits = splitmix(x as u64 ^ splitmix(y as u64));
        let [light, warmth] =
            [bits >> 32, bits & 0xffff_ffff].map(|half| half as f32 / u32::MAX as f32 - 0.5);
        let warmth = if is_leaf { 0.5 * warmth } else { 0.0 };
        let tint = Rgb([1.0 + warmth, 1.0, 1.0 - 0.6 * warmth]) * (1.0 + 0.45 * light);
        // The noise is projected along the axis that the face looks along, or it would run over it in streaks.
        let Vec3 { x, y, z } = hit.point * (170.0 / self.height);
        let [facing_x, facing_y, facing_z] = hit.normal.to_array().map(f64::abs);
        let [mottle, east, north] = if facing_z > facing_x.max(facing_y) {
            grain.with_slope(x, y)
        } else {
            grain.with_slope(if facing_x > facing_y { y } else { x }, z)
        };
        let (contrast, bumpiness) = if is_leaf { (0.3, 0.35) } else { (0.12, 0.06) };
        let tilt = Vec3::new(east.into(), north.into(), mottle.into()) * bumpiness;
        Some((
            albedo(look, hit) * tint * (1.0 + contrast * mottle).max(0.3),
            (hit.normal + tilt * (0.9 / tilt.length().max(0.9))).normalize(),
        ))
    }
}

/// The plain reflectance at a hit on an object.
pub(super) fn albedo(look: &Look, hit: &Hit) -> Rgb {
    Rgb(if hit.part.triangle().is_some_and(|triangle| triangle < look.trunk_triangles) {
        Look::BARK
    } else {
        look.albedo
    })
}
