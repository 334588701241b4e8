//! Surface shading: the colour and the normal of what a ray reaches, whether that is ground, water,
//! a model, a wall of the plinth or the table under it.

use super::camera::Camera;
use super::colour::Rgb;
use super::model_colours::paint;
use super::objects::Objects;
use super::options::{RenderOptions, View};
use super::plinth::with_walls;
use super::shading_normal::form_at;
use super::subject::{Subject, is_continent};
use super::survey::Survey;
use crate::error::Error;
use ridgecast::internals::materials::{
    Form, Palette, Riverside, painted, palette_of, river_near, surface_like,
};
use ridgecast::{HeightField, Hit, Landscape, Ray, Terrain, Vec3};

const WALL: Rgb = Rgb([0.13, 0.115, 0.1]);
const TABLE: Rgb = Rgb([0.33, 0.35, 0.38]);

pub(super) struct Surfaces<'a> {
    pub subject: Subject<'a>,
    survey: &'a Survey,
    /// Whether the subject is shown as a model on a table. It is not if the camera is within a map.
    pub is_on_table: bool,
    /// For a map on the table, a copy with walls down to it.
    pub walled: Option<HeightField>,
    has_endless_water: bool,
    palette: Palette,
    /// What knows the rivers, if there are any to draw.
    rivers: Option<ridgecast::Surface<'a>>,
    /// What knows the materials of steps.
    world: Option<&'a Terrain>,
    pub objects: Option<Objects>,
    camera: Camera,
    /// Where the palette's places count from.
    origin: [f64; 2],
    water: Option<f64>,
    /// The water, or the lowest ground if that is higher.
    pub floor: f64,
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
    /// `world` is the terrain that the subject is, or was baked from.
    pub fn new(
        subject: Subject<'a>,
        world: Option<&'a Terrain>,
        survey: &'a Survey,
        (view, camera): (View, Camera),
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
        let (palette, surface) = palette(world, survey, options)?;
        let has_rivers = options.water.is_some() && world.is_some_and(is_continent);
        Ok(Self {
            subject,
            survey,
            is_on_table: !is_within,
            walled: walled.transpose()?,
            has_endless_water: matches!(view, View::Scenic | View::Horizon),
            palette,
            rivers: surface.filter(|_| has_rivers),
            world,
            objects: None,
            camera,
            origin: world.map_or([0.0; 2], |terrain| terrain.lattice().origin()),
            water: options.water,
            floor,
        })
    }

    pub fn with_objects(self, objects: Option<Objects>) -> Self {
        Self { objects, ..self }
    }

    /// The first surface along a ray, given its hit on the geometry. `None` is the sky.
    #[inline]
    pub fn along(&self, ray: &Ray, hit: Option<&Hit>) -> Option<Surface> {
        let ground = hit.and_then(|hit| Some((hit, form_at(self.subject, hit)?)));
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
            let bed = ground.map(|(hit, form)| self.ground(hit, &form, None));
            self.water(flat(plane, Rgb::default()), bed)
        } else if let Some(plane) =
            self.is_on_table.then_some(self.survey.table_height).and_then(plane_at)
        {
            flat(plane, TABLE)
        } else if let Some((hit, form)) = ground {
            let footprint = self.camera.footprint(hit.point);
            let river =
                self.rivers.as_ref().and_then(|world| river_near(world, hit.point, footprint));
            let bed = self.ground(hit, &form, river.as_ref());
            match river.filter(|river| self.is_under_water(hit.point, river)) {
                Some(river) => self.river(ray, bed, &river),
                None => bed,
            }
        } else if let Some(object) = hit.and_then(|hit| self.object(ray, hit)) {
            object
        } else if self.walled.is_some() {
            self.wall(hit?)
        } else {
            matt(ray, hit?, paint(self.subject, hit?))
        };
        Some(surface)
    }

    fn object(&self, ray: &Ray, hit: &Hit) -> Option<Surface> {
        let plain = matt(ray, hit, Rgb::default());
        let (colour, normal) =
            self.objects.as_ref()?.shade(plain.hit.as_ref()?, self.palette.grain())?;
        Some(Surface { colour, normal, ..plain })
    }

    fn place(&self, point: Vec3) -> [f64; 2] {
        let per_metre = 1.0 / self.palette.cell();
        [(point.x - self.origin[0]) * per_metre, (point.y - self.origin[1]) * per_metre]
    }

    fn ground(&self, hit: &Hit, form: &Form, river: Option<&Riverside>) -> Surface {
        // A pixel averages several rays, so distant noise need not fade.
        let spacing =
            (self.camera.footprint(hit.point) / self.palette.cell()).clamp(1e-3, 1.0) as f32;
        let (cover, [east, north]) =
            self.palette.cover(self.place(hit.point), hit.point.z, form, river, spacing);
        let footprint = f64::from(spacing) * self.palette.cell();
        let cover = self.world.map_or(cover, |world| painted(world, cover, hit.point, footprint));
        let tilt = Vec3::new(east.into(), north.into(), 0.0) * f64::from(cover.bumpiness);
        Surface {
            distance: hit.distance,
            point: hit.point,
            normal: (form.normal() + tilt).normalize(),
            colour: Rgb(cover.albedo),
            hit: Some(*hit),
            is_water: false,
        }
    }

    fn water(&self, level: Surface, bed: Option<Surface>) -> Surface {
        let [x, y] = self.place(level.point);
        let [_, tilt_x, tilt_y] = self.palette.grain().with_slope(2.5 * x, 2.5 * y);
        let (bed, depth) = bed
            .map_or(([0.0; 3], f64::INFINITY), |bed| (bed.colour.0, level.point.z - bed.point.z));
        Surface {
            colour: Rgb(self.palette.under_water(bed, depth)),
            normal: Vec3::new(f64::from(tilt_x) * 0.006, f64::from(tilt_y) * 0.006, 1.0)
                .normalize(),
            is_water: true,
            ..level
        }
    }

    /// Noise frays the waterline, which would otherwise run as evenly as a canal's.
    fn is_under_water(&self, point: Vec3, river: &Riverside) -> bool {
        let [x, y] = self.place(point);
        let shoal = 0.5 + 0.4 * self.palette.grain().at(2.3 * x, 2.3 * y).clamp(-1.25, 2.0);
        river.across <= river.half_width - (0.2 * river.half_width).min(0.25) * shoal
    }

    /// The water over a river's bed. Where the triangles are too coarse to hold that bed, the water
    /// lies on them.
    fn river(&self, ray: &Ray, bed: Surface, river: &Riverside) -> Surface {
        let (level, [x, y]) = (f64::from(river.surface), self.place(bed.point));
        let [_, tilt_x, tilt_y] = self.palette.grain().with_slope(9.0 * x, 9.0 * y);
        let water = Surface {
            colour: Rgb(self.palette.under_river(bed.colour.0, level - bed.point.z, 1.0)),
            normal: Vec3::new(f64::from(tilt_x) * 0.005, f64::from(tilt_y) * 0.005, 1.0)
                .normalize(),
            is_water: true,
            ..bed
        };
        match (level - ray.origin().z) / ray.direction().z {
            distance if level > bed.point.z && distance > 0.0 && distance < bed.distance => {
                Surface { distance, point: ray.point_at(distance), hit: None, ..water }
            }
            _ => water,
        }
    }

    /// Along a slanting border a wall is a staircase of cells, whose true normals would flicker.
    /// It is shaded as if it faced away from the map's middle.
    fn wall(&self, hit: &Hit) -> Surface {
        let outward =
            Vec3 { z: 0.0, ..hit.point - self.survey.bounds.centre() } / self.survey.span();
        let normal = (outward + Vec3::Z * 0.2).normalize();
        let layers = self.palette.grain().at(hit.point.z / self.survey.span() * 400.0, 0.0);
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

/// A continent, or a world with its own sea, has the palette of its maps. For any other ground or
/// water level, the zones are spread over what was surveyed.
fn palette<'a>(
    world: Option<&'a Terrain>,
    survey: &Survey,
    options: &RenderOptions,
) -> Result<(Palette, Option<ridgecast::Surface<'a>>), ridgecast::Error> {
    let is_continent = world.is_some_and(is_continent);
    let landscape = options.palette.unwrap_or(match survey.relief() {
        _ if is_continent => Landscape::Continent,
        ..400.0 => Landscape::Hills,
        _ => Landscape::Alpine,
    });
    if let Some(terrain) = world.filter(|_| is_continent || options.water == Some(0.0)) {
        let surface = surface_like(terrain, landscape)?;
        return Ok((palette_of(&surface), Some(surface)));
    }
    let heights: Vec<f32> = survey.points.iter().map(|point| point.z as f32).collect();
    let range = [survey.bounds.min().z, survey.bounds.max().z];
    Ok((Palette::fitted(landscape, &heights, range, options.water, survey.cell)?, None))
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
