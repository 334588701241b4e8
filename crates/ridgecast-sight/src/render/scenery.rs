//! The colour picture: what light arrives along each camera ray.
//!
//! Rays are traced in batches. A batch first finds what each ray sees, then asks for all its
//! shadow and sky rays at once, and last traces what the water mirrors.

use super::colour::{Rgb, ramp};
use super::landform::Landform;
use super::options::{RenderOptions, View};
use super::paint::paint;
use super::palette::Site;
use super::plinth::with_walls;
use super::sampling::{Sample, over_disc};
use super::sky::{Haze, Sky};
use super::subject::Subject;
use super::survey::Survey;
use super::texture::Texture;
use crate::error::Error;
use ridgecast::{Device, Geometry, HeightField, Hit, Landscape, QueryOptions, Ray, Vec3};

/// About twice the real sun's, which softens the shadows of coarse ridges.
const SUN_RADIUS: f64 = 0.01;
const WALL: Rgb = Rgb([0.13, 0.115, 0.1]);

const TABLE: Rgb = Rgb([0.33, 0.35, 0.38]);
const DEEP_WATER: Rgb = Rgb([0.004, 0.04, 0.075]);
const SHALLOW_WATER: Rgb = Rgb([0.03, 0.27, 0.27]);
/// The light of sunlit ground, which stands in for the sky where that is hidden.
const BOUNCE: Rgb = Rgb([0.09, 0.085, 0.07]);

pub(super) struct Scenery<'a> {
    subject: Subject<'a>,
    /// What the rays meet, unless that is `walled`.
    traced: &'a dyn Geometry,
    device: &'a Device,
    survey: &'a Survey,
    /// Unless the camera stands within a map.
    is_on_table: bool,
    /// A map on the table, with walls down to it.
    walled: Option<HeightField>,
    has_endless_water: bool,
    palette: Landscape,
    water: Option<f64>,
    /// The height at which a site's altitude is 0.
    floor: f64,
    /// The rise from there to an altitude of 1.
    rise: f64,
    sky: Sky,
    haze: Haze,
    patches: Texture,
    grain: Texture,
}

/// A matt surface that a ray has reached.
struct Surface {
    distance: f64,
    point: Vec3,
    normal: Vec3,
    colour: Rgb,
    /// The triangle, unless this is the table or water.
    hit: Option<Hit>,
    is_water: bool,
}

impl Surface {
    #[inline(always)]
    fn ray(&self, direction: Vec3) -> Result<Ray, ridgecast::Error> {
        match &self.hit {
            Some(hit) => {
                // The smoothed normal can send a ray into the triangle. Lifting it more than just
                // clear would let sun rays over the ridge that shades them.
                let into_ground = direction.dot(hit.normal).min(0.0);
                hit.spawn(direction - hit.normal * (1.1 * into_ground))
            }
            None => Ray::new(self.point, direction),
        }
    }
}

/// The buffers of one thread.
#[derive(Default)]
pub(super) struct Scratch {
    hits: Vec<Option<Hit>>,
    surfaces: Vec<Option<Surface>>,
    /// Kept apart from the sky rays, since they run together and so are traced in packets.
    sun_rays: Vec<Ray>,
    sky_rays: Vec<Ray>,
    sun_blocked: Vec<bool>,
    sky_blocked: Vec<bool>,
}

impl<'a> Scenery<'a> {
    pub fn new(
        subject: Subject<'a>,
        traced: &'a dyn Geometry,
        survey: &'a Survey,
        view: View,
        sun: Vec3,
        options: &'a RenderOptions,
    ) -> Result<Self, Error> {
        let floor =
            options.water.map_or(survey.bounds.min().z, |water| water.max(survey.bounds.min().z));
        let is_within = survey.horizon.is_some()
            || subject.field().is_some_and(|field| match view {
                View::From { camera: position, .. } => {
                    field.height_at([position.x, position.y]).is_some()
                }
                view => view != View::Whole,
            });
        let walled = subject
            .field()
            .filter(|_| !is_within)
            .map(|field| with_walls(field, survey.table_height));
        let visibility = match view {
            View::Top => f64::INFINITY,
            // At the horizon, a few hundredths of the ground's light are left.
            _ if let Some(horizon) = survey.horizon => {
                if view == View::Horizon {
                    0.8 * horizon
                } else {
                    0.64 * horizon
                }
            }
            _ if is_within => 1.1 * survey.span(),
            _ => 16.0 * survey.span(),
        };
        Ok(Self {
            subject,
            traced,
            device: &options.device,
            survey,
            is_on_table: !is_within,
            walled: walled.transpose()?,
            has_endless_water: matches!(view, View::Scenic | View::Horizon),
            palette: options.palette.unwrap_or(if survey.relief() < 400.0 {
                Landscape::Hills
            } else {
                Landscape::Alpine
            }),
            water: options.water,
            floor,
            // By area rather than by the highest summit, so that any map gets its share of snow.
            rise: (1.85 * (survey.quantile(floor, 0.82) - floor)).max(0.3 * survey.relief()),
            sky: Sky::new(sun)?,
            haze: Haze {
                density: options.haze / visibility,
                floor,
                depth: (0.6 * survey.relief()).max(0.015 * survey.span()),
            },
            patches: Texture::new(32, 0.65)?,
            grain: Texture::new(8, 0.9)?,
        })
    }

    pub fn geometry(&self) -> &dyn Geometry {
        self.walled.as_ref().map_or(self.traced, |walled| walled)
    }

    fn reach(&self) -> f64 {
        self.survey.horizon.unwrap_or(f64::INFINITY)
    }

    /// Replaces `light` with what arrives along each ray.
    pub fn trace(
        &self,
        rays: &[Ray],
        samples: &[Sample],
        scratch: &mut Scratch,
        light: &mut Vec<Rgb>,
    ) -> Result<(), ridgecast::Error> {
        self.light_surfaces(rays, samples, scratch, light)?;

        let (mut mirrored_rays, mut mirrored_samples, mut mirrors) =
            (Vec::new(), Vec::new(), Vec::new());
        for (index, surface) in scratch.surfaces.iter().enumerate() {
            let Some(water) = surface.as_ref().filter(|surface| surface.is_water) else { continue };
            let direction = rays[index].direction();
            let cosine = -direction.dot(water.normal);
            let mirrored = direction + water.normal * (2.0 * cosine);
            mirrored_rays.push(
                water
                    .ray(Vec3 { z: mirrored.z.abs(), ..mirrored })?
                    .with_max_distance(self.reach())?,
            );
            mirrored_samples.push(samples[index]);
            // Schlick's form of the Fresnel term, held down since waves tilt toward the viewer.
            let reflectance = 0.02 + 0.75 * (1.0 - cosine.max(0.0) as f32).powi(5);
            mirrors.push((index, reflectance, water.distance, water.point.z));
        }
        let mut mirrored_light = Vec::new();
        self.light_surfaces(&mirrored_rays, &mirrored_samples, scratch, &mut mirrored_light)?;
        for ((index, reflectance, distance, height), mirrored) in
            mirrors.into_iter().zip(mirrored_light)
        {
            light[index] = light[index]
                .mix(self.through_haze(mirrored, &rays[index], distance, height), reflectance);
        }
        Ok(())
    }

    fn light_surfaces(
        &self,
        rays: &[Ray],
        samples: &[Sample],
        scratch: &mut Scratch,
        light: &mut Vec<Rgb>,
    ) -> Result<(), ridgecast::Error> {
        let Scratch { hits, surfaces, sun_rays, sky_rays, sun_blocked, sky_blocked } = scratch;
        let (geometry, everything) = (self.geometry(), &QueryOptions::default());
        self.device.cast_rays(geometry, rays, everything, hits)?;
        surfaces.clear();
        surfaces
            .extend(rays.iter().zip(hits.iter()).map(|(ray, hit)| self.surface(ray, hit.as_ref())));

        let sky_reach = if self.is_on_table || !self.subject.is_ground() { 0.25 } else { 0.03 }
            * self.survey.span();
        sun_rays.clear();
        sky_rays.clear();
        let sunlight_on = |surface: &Surface| surface.normal.dot(self.sky.sun) as f32;
        for (surface, sample) in surfaces.iter().zip(samples) {
            let Some(surface) = surface else { continue };
            let in_disc = sample.in_disc();
            if sunlight_on(surface) > 0.0 {
                let on_sun = in_disc.map(|offset| offset * SUN_RADIUS);
                sun_rays.push(
                    surface
                        .ray(over_disc(self.sky.sun, on_sun))?
                        .with_max_distance(self.reach())?,
                );
            }
            let to_sky = over_disc(surface.normal, in_disc);
            sky_rays.push(surface.ray(to_sky)?.with_max_distance(sky_reach)?);
        }
        self.device.cast_rays_any(geometry, sun_rays, everything, sun_blocked)?;
        self.device.cast_rays_any(geometry, sky_rays, everything, sky_blocked)?;

        let (mut shadows, mut answers) = (sun_blocked.iter(), sky_blocked.iter());
        light.clear();
        for (ray, surface) in rays.iter().zip(surfaces.iter()) {
            let Some((surface, &is_sky_hidden)) =
                surface.as_ref().and_then(|surface| Some((surface, answers.next()?)))
            else {
                light.push(self.sky.seen(ray.direction()));
                continue;
            };
            let sunlight = sunlight_on(surface);
            // Only a surface that faces the sun has cast a sun ray.
            let is_lit = sunlight > 0.0 && shadows.next() == Some(&false);
            let sunlit = if is_lit { sunlight } else { 0.0 };
            let ambient = if is_sky_hidden { BOUNCE } else { Sky::AMBIENT };
            let lit = surface.colour * (self.sky.sunlight * sunlit + ambient);
            light.push(self.through_haze(lit, ray, surface.distance, surface.point.z));
        }
        Ok(())
    }

    fn through_haze(&self, light: Rgb, ray: &Ray, distance: f64, height: f64) -> Rgb {
        self.haze.veil(light, self.sky.horizon(ray.direction()), distance, [ray.origin().z, height])
    }

    fn surface(&self, ray: &Ray, hit: Option<&Hit>) -> Option<Surface> {
        let ground = hit.and_then(|hit| Some((hit, Landform::at(self.subject, hit)?)));
        // A plane is seen out to where nothing more of it could be made out.
        let plane_at = |height: f64| {
            let distance = (height - ray.origin().z) / ray.direction().z;
            let farthest =
                hit.map_or(ray.max_distance().min(100.0 * self.survey.span()), |hit| hit.distance);
            (ray.origin().z > height && distance > 0.0 && distance < farthest)
                .then(|| (distance, Vec3 { z: height, ..ray.point_at(distance) }))
        };
        let flat = |(distance, point): (f64, Vec3), colour| Surface {
            distance,
            point,
            normal: Vec3::Z,
            colour,
            hit: None,
            is_water: false,
        };

        let is_over_map = |point: Vec3| {
            self.has_endless_water
                || self
                    .subject
                    .field()
                    .is_none_or(|field| field.height_at([point.x, point.y]).is_some())
        };
        let surface = if let Some(plane) =
            self.water.and_then(plane_at).filter(|plane| is_over_map(plane.1))
        {
            let bed = ground.map(|(hit, landform)| self.ground(hit, &landform));
            self.water(flat(plane, DEEP_WATER), bed)
        } else if let Some(plane) =
            self.is_on_table.then_some(self.survey.table_height).and_then(plane_at)
        {
            flat(plane, TABLE)
        } else if let Some((hit, landform)) = ground {
            self.ground(hit, &landform)
        } else if self.walled.is_some() {
            self.wall(hit?)
        } else {
            matt(ray, hit?, paint(self.subject, hit?))
        };
        Some(surface)
    }

    fn ground(&self, hit: &Hit, landform: &Landform) -> Surface {
        let Vec3 { x, y, z } = hit.point / self.survey.cell;
        let altitude = (hit.point.z - self.floor) / self.rise;
        let patches = self.patches.at(0.37 * x + 0.21 * y, 0.37 * y - 0.21 * x);
        // Height shears the grain, or it would hang in streaks on cliffs.
        let [grain, tilt_x, tilt_y] = self.grain.with_slope(1.9 * x + 1.1 * z, 1.9 * y + 0.7 * z);
        let site = Site {
            altitude: altitude as f32,
            steepness: (1.0 - (landform.normal.z * landform.normal.z) as f32).max(0.0).sqrt(),
            hollowness: landform.hollowness,
            patches,
            grain,
            strata: self.grain.at(altitude * 130.0 + f64::from(patches) * 0.35, 0.004 * (x + y)),
            has_water: self.water.is_some_and(|water| water >= self.floor),
        };
        let cover = site.cover(self.palette);
        let normal = (landform.normal
            + Vec3::new(tilt_x.into(), tilt_y.into(), 0.0) * f64::from(cover.bumpiness))
        .normalize();
        Surface {
            distance: hit.distance,
            point: hit.point,
            normal,
            colour: cover.colour,
            hit: Some(*hit),
            is_water: false,
        }
    }

    fn water(&self, deep: Surface, bed: Option<Surface>) -> Surface {
        let Vec3 { x, y, .. } = deep.point / self.survey.cell;
        let [_, tilt_x, tilt_y] = self.grain.with_slope(2.5 * x, 2.5 * y);
        let colour = bed.map_or(deep.colour, |bed| {
            let depth = ((deep.point.z - bed.point.z) / self.survey.cell) as f32;
            bed.colour
                .mix(SHALLOW_WATER, depth / (depth + 0.15))
                .mix(deep.colour, ramp(depth, -1.0, 4.0))
        });
        Surface {
            colour,
            normal: Vec3::new(f64::from(tilt_x) * 0.006, f64::from(tilt_y) * 0.006, 1.0)
                .normalize(),
            is_water: true,
            ..deep
        }
    }

    /// Along a slanting border a wall is a staircase of cells, whose true normals would flicker.
    /// It is shaded as if it faced away from the map's middle.
    fn wall(&self, hit: &Hit) -> Surface {
        let outward =
            Vec3 { z: 0.0, ..hit.point - self.survey.bounds.centre() } / self.survey.span();
        let normal = (outward + Vec3::Z * 0.2).normalize();
        let layers = self.grain.at(hit.point.z / self.survey.span() * 400.0, 0.0);
        Surface {
            distance: hit.distance,
            point: hit.point,
            normal,
            colour: WALL * (1.0 + 0.08 * layers),
            hit: Some(*hit),
            is_water: false,
        }
    }
}

/// A model looks the same from both sides of a triangle.
fn matt(ray: &Ray, hit: &Hit, paint: Rgb) -> Surface {
    let mut hit = *hit;
    if hit.normal.dot(ray.direction()) > 0.0 {
        hit.normal = -hit.normal;
    }
    let Hit { distance, point, normal, .. } = hit;
    // Indoors, where neither sun nor sky reaches, this alone tells the walls apart.
    let colour = paint * (0.6 - 0.5 * normal.dot(ray.direction()) as f32);
    Surface { distance, point, normal, colour, hit: Some(hit), is_water: false }
}
