//! Rays.

use ridgecast::{Aabb, Geometry, HeightField, Ray, Vec3};
use testkit::Random;
use testkit::oracle::Soup;

pub const PICTURE_SIDE: usize = 1024;
const RAY_COUNT: usize = PICTURE_SIDE * PICTURE_SIDE;

/// A geometry, with what it takes to aim rays at it and to check their answers.
pub struct Stage<G> {
    pub name: &'static str,
    pub geometry: G,
    pub soup: Soup,
    pub camera: Camera,
    /// Off the surface by enough for an f32 peer not to hit it again.
    pub lift: f64,
}

/// It has a view of 50°.
#[derive(Clone, Copy)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
}

impl Camera {
    /// From above the south-west corner, obliquely across the ground.
    pub fn across(bounds: Aabb) -> Self {
        let extent = bounds.size();
        Self {
            eye: Vec3::new(
                0.02 * extent.x,
                0.02 * extent.y,
                bounds.max().z + 0.12 * extent.length(),
            ),
            target: Vec3::new(0.3 * extent.x, 0.3 * extent.y, bounds.centre().z),
        }
    }

    fn ray(&self, column: usize, row: usize) -> Ray {
        let forward = (self.target - self.eye).normalize();
        let right = forward.cross(Vec3::Z).normalize();
        let [across, down] = [column, row].map(|pixel| {
            ((pixel as f64 + 0.5) / PICTURE_SIDE as f64 * 2.0 - 1.0) * 25f64.to_radians().tan()
        });
        ray(self.eye, forward + right * across + forward.cross(right) * down)
    }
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

    pub fn rays(self, stage: &Stage<impl Geometry>) -> Vec<Ray> {
        let (&Stage { camera, lift, .. }, soup) = (stage, &stage.soup);
        let mut random = Random::new(7);
        let normal = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        let mut total = 0.0;
        let mut add_area = |&triangle: &[Vec3; 3]| {
            total += normal(triangle).length();
            total
        };
        let areas_so_far: Vec<f64> = soup.triangles.iter().map(&mut add_area).collect();
        let surface_point = |random: &mut Random| {
            let place = random.real(0.0..total);
            let triangle = soup.triangles[areas_so_far.partition_point(|&area| area <= place)];
            (random.point_in(triangle), normal(triangle).normalize())
        };
        let pixels = 0..RAY_COUNT;
        match self {
            Self::Primary => {
                pixels.map(|index| camera.ray(index % PICTURE_SIDE, index / PICTURE_SIDE)).collect()
            }
            Self::PrimaryBlocks => {
                let per_row = PICTURE_SIDE / 4;
                pixels
                    .map(|index| {
                        camera.ray(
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
                    .rays(stage)
                    .into_iter()
                    .filter_map(|ray| stage.geometry.cast_ray(&ray));
                let seen_side = |hit: &ridgecast::Hit| {
                    hit.normal * hit.normal.dot(camera.eye - hit.point).signum()
                };
                seen.map(|hit| ray(hit.point + seen_side(&hit) * lift, sun)).collect()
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
pub fn ray(origin: Vec3, direction: Vec3) -> Ray {
    let [origin, direction] =
        [origin, direction.normalize()].map(|vector| vector.to_array().map(|value| value as f32));
    Ray::new(origin, direction).expect("a valid ray")
}
