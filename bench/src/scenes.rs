//! The fields and the rays that every contestant gets.

use crate::Failure;
use ridgecast::{Geometry, HeightField, Landscape, Ray, Recipe, Terrain, Vec3};
use std::path::Path;
use testkit::Random;
use testkit::oracle::Soup;
use tiff::decoder::{Decoder, DecodingResult};

const PICTURE_SIDE: usize = 1024;
const RAY_COUNT: usize = PICTURE_SIDE * PICTURE_SIDE;

/// 1025² samples, 1 m apart, with about 150 m between the lowest and the highest.
pub fn generated_field() -> Result<HeightField, Failure> {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 1);
    (recipe.cell_size, recipe.feature_size, recipe.relief, recipe.roughness) =
        (1.0, 512, 125.0, 0.55);
    Ok(Terrain::new(recipe)?.bake([1025, 1025])?)
}

/// Placed at zero rather than at its UTM position, which an f32 peer could not hold.
pub fn big_tujunga(data: &Path) -> Result<HeightField, Failure> {
    let path = data.join("dem/bigtujunga.tif");
    let file =
        std::fs::File::open(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut decoder = Decoder::new(std::io::BufReader::new(file))?;
    let (width, height) = decoder.dimensions()?;
    let DecodingResult::I16(heights) = decoder.read_image()? else {
        return Err(format!("{} should hold 16-bit integers", path.display()).into());
    };
    Ok(HeightField::new(
        heights.into_iter().map(f32::from).collect(),
        [width as usize, height as usize],
        30.0,
    )?)
}

#[derive(Clone, Copy, PartialEq)]
pub enum RayKind {
    Primary,
    /// The same rays in blocks of 4 × 4 pixels, the order that suits packets best.
    PrimaryBlocks,
    Diffuse,
    Shadow,
    Sight,
}

impl RayKind {
    pub fn asks_for_any_hit(self) -> bool {
        matches!(self, Self::Shadow | Self::Sight)
    }

    pub fn rays(self, field: &HeightField, soup: &Soup) -> Vec<Ray> {
        let mut random = Random::new(7);
        // Off the surface by enough for an f32 peer not to hit it again.
        let lift = field.lattice().cell_size()[0] * 1e-3;
        let surface_point = |random: &mut Random| {
            let triangle @ [a, b, c] = random.pick(&soup.triangles);
            (random.point_in(triangle), (b - a).cross(c - a).normalize())
        };
        let pixels = 0..RAY_COUNT;
        match self {
            Self::Primary => pixels
                .map(|index| camera_ray(field, index % PICTURE_SIDE, index / PICTURE_SIDE))
                .collect(),
            Self::PrimaryBlocks => {
                let per_row = PICTURE_SIDE / 4;
                pixels
                    .map(|index| {
                        camera_ray(
                            field,
                            index / 16 % per_row * 4 + index % 4,
                            index / 16 / per_row * 4 + index / 4 % 4,
                        )
                    })
                    .collect()
            }
            Self::Diffuse => pixels
                .map(|_| {
                    let (point, normal) = surface_point(&mut random);
                    ray(point + normal * lift, normal + random.direction() * 0.999_999)
                })
                .collect(),
            Self::Shadow => {
                let sun = Vec3::new(0.8, -0.6, 15f64.to_radians().tan());
                let seen = Self::Primary
                    .rays(field, soup)
                    .into_iter()
                    .filter_map(|ray| field.cast_ray(&ray));
                seen.map(|hit| ray(hit.point + hit.normal * lift, sun)).collect()
            }
            Self::Sight => pixels
                .map(|_| {
                    let [from, to] = [(); 2].map(|()| surface_point(&mut random).0 + Vec3::Z * 2.0);
                    ray(from, to - from).with_max_distance((to - from).length()).expect("a length")
                })
                .collect(),
        }
    }
}

/// From above the south-west corner, obliquely across the field, with a view of 50°.
fn camera_ray(field: &HeightField, column: usize, row: usize) -> Ray {
    let bounds = field.bounds().expect("the field has heights");
    let extent = bounds.size();
    let eye = Vec3::new(0.02 * extent.x, 0.02 * extent.y, bounds.max().z + 0.12 * extent.length());
    let forward = (Vec3::new(0.3 * extent.x, 0.3 * extent.y, bounds.centre().z) - eye).normalize();
    let right = forward.cross(Vec3::Z).normalize();
    let [across, down] = [column, row].map(|pixel| {
        ((pixel as f64 + 0.5) / PICTURE_SIDE as f64 * 2.0 - 1.0) * 25f64.to_radians().tan()
    });
    ray(eye, forward + right * across + forward.cross(right) * down)
}

/// Steep rays at the vertices and edge midpoints of the field's inner part. Each must hit.
pub fn rays_at_seams(field: &HeightField, soup: &Soup) -> Vec<Ray> {
    let mut random = Random::new(8);
    let bounds = field.bounds().expect("the field has heights");
    let is_inner = |point: &Vec3| {
        (0..2).all(|axis| {
            (*point - bounds.centre()).to_array()[axis].abs() < 0.4 * bounds.size().to_array()[axis]
        })
    };
    let run_up = 20.0 * field.lattice().cell_size()[0];
    let aimed = std::iter::repeat_with(|| {
        let [a, b, c] = random.pick(&soup.triangles);
        let target = random.pick(&[a, (a + b) * 0.5, (a + c) * 0.5]);
        let back = (Vec3::Z * 3.0 + random.direction()) * run_up;
        is_inner(&target).then(|| ray(target + back, -back))
    });
    aimed.flatten().take(RAY_COUNT).collect()
}

/// Rounded to f32, so that a peer gets the very same ray.
fn ray(origin: Vec3, direction: Vec3) -> Ray {
    let [origin, direction] =
        [origin, direction.normalize()].map(|vector| vector.to_array().map(|value| value as f32));
    Ray::new(origin, direction).expect("a valid ray")
}
