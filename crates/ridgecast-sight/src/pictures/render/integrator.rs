//! The integrator of colour pictures: direct sunlight with soft shadows, ambient occlusion, one
//! reflection on water, and haze.
//!
//! Rays are traced in wavefronts. A batch first finds what each ray sees, then casts all its shadow
//! and sky rays at once, and last traces what the water reflects.

use super::colour::Rgb;
use super::options::{RenderOptions, View};
use super::sampling::{Sample, onto_hemisphere};
use super::sky::{Haze, Sky};
use super::surfaces::{Surface, Surfaces};
use super::survey::Survey;
use crate::error::Error;
use ridgecast::{Device, Geometry, Hit, QueryOptions, Ray, Vec3};

/// In radians. It is about twice the real sun's, which softens the shadows of coarse ridges.
const SUN_RADIUS: f64 = 0.01;
/// An object's shadow is at most this many of its heights long, as it is under a sun at 2°.
const SHADOW_IN_HEIGHTS: f64 = 30.0;
/// The light of sunlit ground, which stands in for the sky where that is hidden.
const BOUNCE: Rgb = Rgb([0.09, 0.085, 0.07]);

pub(super) struct Integrator<'a> {
    /// What the rays are cast on, unless the subject has been given walls.
    traced: &'a dyn Geometry,
    device: &'a Device,
    survey: &'a Survey,
    surfaces: Surfaces<'a>,
    sky: Sky,
    haze: Haze,
}

/// The buffers of one thread.
#[derive(Default)]
pub(super) struct Scratch {
    hits: Vec<Option<Hit>>,
    surfaces: Vec<Option<Surface>>,
    /// Kept apart from the sky rays, because they are nearly parallel and so can be traced in
    /// packets.
    sun_rays: Vec<Ray>,
    sky_rays: Vec<Ray>,
    sun_blocked: Vec<bool>,
    sky_blocked: Vec<bool>,
}

impl<'a> Integrator<'a> {
    pub fn new(
        surfaces: Surfaces<'a>,
        traced: &'a dyn Geometry,
        survey: &'a Survey,
        view: View,
        sun: Vec3,
        options: &'a RenderOptions,
    ) -> Result<Self, Error> {
        let visibility = match view {
            View::Top => f64::INFINITY,
            // Thick enough that only a few percent of the ground's light is left at the horizon.
            _ if let Some(horizon) = survey.horizon => {
                if view == View::Horizon {
                    0.8 * horizon
                } else {
                    0.64 * horizon
                }
            }
            _ if !surfaces.is_on_table => 1.1 * survey.span(),
            _ => 16.0 * survey.span(),
        };
        Ok(Self {
            traced,
            device: &options.device,
            survey,
            sky: Sky::new(sun)?,
            haze: Haze {
                density: options.haze / visibility,
                floor: surfaces.floor,
                depth: (0.6 * survey.relief()).max(0.015 * survey.span()),
            },
            surfaces,
        })
    }

    pub fn geometry(&self) -> &dyn Geometry {
        self.surfaces.walled.as_ref().map_or(self.traced, |walled| walled)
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
        debug_assert_eq!(rays.len(), samples.len());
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
            // Schlick's approximation of the Fresnel term, reduced because waves tilt toward the
            // viewer.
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

    /// Replaces `light` with what arrives along each ray, without reflections.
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
        self.surfaces.objects.iter().for_each(|objects| objects.cover(rays, hits));
        surfaces.clear();
        surfaces.extend(
            rays.iter().zip(hits.iter()).map(|(ray, hit)| self.surfaces.along(ray, hit.as_ref())),
        );

        // Only ground within this distance occludes the sky.
        let sky_reach = if self.surfaces.is_on_table || !self.surfaces.subject.is_ground() {
            0.25
        } else {
            0.03
        } * self.survey.span();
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
                        .ray(onto_hemisphere(self.sky.sun, on_sun))?
                        .with_max_distance(self.reach())?,
                );
            }
            let to_sky = onto_hemisphere(surface.normal, in_disc);
            sky_rays.push(surface.ray(to_sky)?.with_max_distance(sky_reach)?);
        }
        self.device.cast_rays_any(geometry, sun_rays, everything, sun_blocked)?;
        self.device.cast_rays_any(geometry, sky_rays, everything, sky_blocked)?;
        if let Some(objects) = &self.surfaces.objects {
            objects.block(sun_rays, SHADOW_IN_HEIGHTS, sun_blocked);
            objects.block(sky_rays, 1.0, sky_blocked);
        }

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
        debug_assert!(shadows.next().is_none() && answers.next().is_none());
        Ok(())
    }

    fn through_haze(&self, light: Rgb, ray: &Ray, distance: f64, height: f64) -> Rgb {
        self.haze.attenuate(
            light,
            self.sky.horizon(ray.direction()),
            distance,
            [ray.origin().z, height],
        )
    }
}
