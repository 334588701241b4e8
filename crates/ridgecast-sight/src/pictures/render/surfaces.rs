//! Surface shading: the colour and the normal of what a ray reaches, whether that is ground, water,
//! a model, a wall of the plinth or the table under it.

use super::colour::{Rgb, smoothstep};
use super::materials::MaterialInputs;
use super::model_colours::paint;
use super::options::{RenderOptions, View};
use super::plinth::with_walls;
use super::shading_normal::SmoothGround;
use super::subject::Subject;
use super::survey::Survey;
use super::texture::Texture;
use crate::error::Error;
use ridgecast::{HeightField, Hit, Landscape, Ray, Vec3};

const WALL: Rgb = Rgb([0.13, 0.115, 0.1]);
const TABLE: Rgb = Rgb([0.33, 0.35, 0.38]);
const DEEP_WATER: Rgb = Rgb([0.004, 0.04, 0.075]);
const SHALLOW_WATER: Rgb = Rgb([0.03, 0.27, 0.27]);

pub(super) struct Surfaces<'a> {
    subject: Subject<'a>,
    survey: &'a Survey,
    /// Whether the subject is shown as a model on a table. It is not if the camera is within a map.
    pub is_on_table: bool,
    /// For a map on the table, a copy with walls down to it.
    pub walled: Option<HeightField>,
    has_endless_water: bool,
    palette: Landscape,
    water: Option<f64>,
    /// The height at which a material's `altitude` is 0.
    pub floor: f64,
    /// The metres from there to an altitude of 1.
    rise: f64,
    patches: Texture,
    grain: Texture,
}

/// A matt surface that a ray has reached.
pub(super) struct Surface {
    pub distance: f64,
    pub point: Vec3,
    pub normal: Vec3,
    pub colour: Rgb,
    /// The triangle, unless this is the table or water.
    hit: Option<Hit>,
    pub is_water: bool,
}

impl Surface {
    /// A ray that leaves the surface without hitting it again.
    #[inline(always)]
    pub fn ray(&self, direction: Vec3) -> Result<Ray, ridgecast::Error> {
        match &self.hit {
            Some(hit) => {
                // The shading normal can send a ray into its own triangle. Tilt it only just clear
                // of that: any more would let shadow rays pass over the ridge that shades them.
                let into_ground = direction.dot(hit.normal).min(0.0);
                hit.spawn(direction - hit.normal * (1.1 * into_ground))
            }
            None => Ray::new(self.point, direction),
        }
    }
}

impl<'a> Surfaces<'a> {
    pub fn new(
        subject: Subject<'a>,
        survey: &'a Survey,
        view: View,
        options: &RenderOptions,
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
        Ok(Self {
            subject,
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
            // Scale by a quantile and not by the highest summit, so that every map gets some snow.
            rise: (1.85 * (survey.quantile(floor, 0.82) - floor)).max(0.3 * survey.relief()),
            patches: Texture::new(32, 0.65)?,
            grain: Texture::new(8, 0.9)?,
        })
    }

    /// The first surface along a ray, given its hit on the geometry. `None` is the sky.
    #[inline]
    pub fn along(&self, ray: &Ray, hit: Option<&Hit>) -> Option<Surface> {
        let ground = hit.and_then(|hit| Some((hit, SmoothGround::at(self.subject, hit)?)));
        // Where the ray meets a level plane before its hit. The plane ends at 100 times the
        // subject's size, where it is lost in haze.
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
            let bed = ground.map(|(hit, smooth)| self.ground(hit, &smooth));
            self.water(flat(plane, DEEP_WATER), bed)
        } else if let Some(plane) =
            self.is_on_table.then_some(self.survey.table_height).and_then(plane_at)
        {
            flat(plane, TABLE)
        } else if let Some((hit, smooth)) = ground {
            self.ground(hit, &smooth)
        } else if self.walled.is_some() {
            self.wall(hit?)
        } else {
            matt(ray, hit?, paint(self.subject, hit?))
        };
        Some(surface)
    }

    fn ground(&self, hit: &Hit, smooth: &SmoothGround) -> Surface {
        let Vec3 { x, y, z } = hit.point / self.survey.cell;
        let altitude = (hit.point.z - self.floor) / self.rise;
        let patches = self.patches.at(0.37 * x + 0.21 * y, 0.37 * y - 0.21 * x);
        // Shear the texture by the height, or it would be stretched into streaks on cliffs.
        let [grain, tilt_x, tilt_y] = self.grain.with_slope(1.9 * x + 1.1 * z, 1.9 * y + 0.7 * z);
        let inputs = MaterialInputs {
            altitude: altitude as f32,
            steepness: (1.0 - (smooth.normal.z * smooth.normal.z) as f32).max(0.0).sqrt(),
            concavity: smooth.concavity,
            patches,
            grain,
            strata: self.grain.at(altitude * 130.0 + f64::from(patches) * 0.35, 0.004 * (x + y)),
            has_water: self.water.is_some_and(|water| water >= self.floor),
        };
        let material = inputs.material(self.palette);
        let normal = (smooth.normal
            + Vec3::new(tilt_x.into(), tilt_y.into(), 0.0) * f64::from(material.bumpiness))
        .normalize();
        Surface {
            distance: hit.distance,
            point: hit.point,
            normal,
            colour: material.colour,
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
                .mix(deep.colour, smoothstep(depth, -1.0, 4.0))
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

/// A model's surface, which looks the same from both sides of a triangle.
fn matt(ray: &Ray, hit: &Hit, paint: Rgb) -> Surface {
    let mut hit = *hit;
    if hit.normal.dot(ray.direction()) > 0.0 {
        hit.normal = -hit.normal;
    }
    let Hit { distance, point, normal, .. } = hit;
    // Darken surfaces that are seen at a slant. Indoors, where neither sun nor sky reaches, only
    // this tells the walls apart.
    let colour = paint * (0.6 - 0.5 * normal.dot(ray.direction()) as f32);
    Surface { distance, point, normal, colour, hit: Some(hit), is_water: false }
}
