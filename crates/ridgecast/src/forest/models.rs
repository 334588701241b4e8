//! The models of scattered objects as geometry, and the generated trees, bushes and boulders.
//!
//! Generated models reach below their origin, so that they stand in a slope without a gap.

use crate::authoring::{Model, ScatterRule};
use crate::convex::Convex;
use crate::error::Error;
use crate::materials::from_srgb;
use crate::math::{Pose, Vec3, splitmix};
use crate::mesh::Mesh;
use crate::query::Geometry;

const TRUNK_SIDES: u32 = 6;
/// A tree's first triangles: those of its trunk's side, top and bottom.
const TRUNK_TRIANGLES: usize = 4 * TRUNK_SIDES as usize;

pub(crate) enum Solid {
    Convex(Convex),
    Mesh(Box<Mesh>),
}

/// How a kind of object is drawn. Colours are reflectances in linear RGB.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// Of all but the trunk.
    pub albedo: [f32; 3],
    /// So many of the first triangles are a trunk.
    pub trunk_triangles: usize,
    /// Whether it is leaves or needles.
    pub is_foliage: bool,
}

impl Look {
    /// The reflectance of a trunk.
    pub const BARK: [f32; 3] = [0.085, 0.055, 0.035];
}

/// How a rule's objects are drawn.
pub fn look_of(rule: &ScatterRule) -> Look {
    let (albedo, trunk_triangles, is_foliage) = match rule.model {
        Some(Model::Conifer) => ([0.028, 0.068, 0.028], TRUNK_TRIANGLES, true),
        Some(Model::Broadleaf) => ([0.05, 0.105, 0.024], TRUNK_TRIANGLES, true),
        Some(Model::Shrub) => ([0.06, 0.1, 0.03], 0, true),
        _ => ([0.19, 0.18, 0.165], 0, false),
    };
    Look { albedo: rule.colour.map_or(albedo, from_srgb), trunk_triangles, is_foliage }
}

impl Solid {
    pub fn of(model: &Model) -> Result<Self, Error> {
        let mut lathe = Lathe::default();
        match model {
            Model::Conifer => {
                lathe.trunk(0.32, 0.14, 9.0);
                for tier in (0..6).map(f64::from) {
                    let (foot, radius) = (3.0 + 2.5 * tier, 3.7 - 0.52 * tier);
                    lathe.turn(
                        Vec3::ZERO,
                        [foot + 0.9, foot + 5.6 - 0.22 * tier],
                        &[[radius, foot]],
                        10,
                        0.17,
                    );
                }
            }
            Model::Broadleaf => {
                lathe.trunk(0.42, 0.24, 8.0);
                lathe.clump(Vec3::new(0.0, 0.0, 11.4), 3.6, 3.4);
                for (degrees, height) in
                    [(0.0, 8.0), (75.0, 9.2), (140.0, 7.4), (215.0, 9.0), (290.0, 7.8)]
                {
                    let [x, y] = Pose::heading(degrees);
                    lathe.clump(Vec3::new(2.9 * x, 2.9 * y, height), 2.8, 2.5);
                }
            }
            Model::Shrub => {
                lathe.clump(Vec3::new(0.3, 0.0, 0.55), 1.15, 1.25);
                lathe.clump(Vec3::new(-0.6, 0.35, 0.25), 0.95, 0.95);
            }
            Model::Rock => {
                lathe.turn(
                    Vec3::ZERO,
                    [-0.9, 0.78],
                    &[[0.8, -0.55], [1.0, 0.1], [0.62, 0.62]],
                    6,
                    0.28,
                );
                return Convex::hull(&lathe.vertices).map(Self::Convex);
            }
            Model::Mesh(vertices, triangles) => {
                return Ok(Self::Mesh(Mesh::new(vertices, triangles)?.into()));
            }
            shape => return shape.convex().expect("the other models are convex").map(Self::Convex),
        }
        Ok(Self::Mesh(Mesh::new(&lathe.vertices, &lathe.triangles)?.into()))
    }

    #[inline]
    pub fn geometry(&self) -> &dyn Geometry {
        match self {
            Self::Convex(shape) => shape,
            Self::Mesh(mesh) => &**mesh,
        }
    }
}

/// Builds closed surfaces of revolution, with their fronts outward.
#[derive(Default)]
struct Lathe {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Lathe {
    fn trunk(&mut self, foot_radius: f64, top_radius: f64, height: f64) {
        self.turn(
            Vec3::ZERO,
            [-1.0, height],
            &[[foot_radius, -1.0], [top_radius, height]],
            TRUNK_SIDES,
            0.0,
        );
    }

    /// A lumpy ellipsoid.
    fn clump(&mut self, centre: Vec3, radius: f64, half_height: f64) {
        let rings = [[0.66, -0.72], [1.0, -0.12], [0.88, 0.45], [0.5, 0.84]];
        let rings = rings.map(|[across, up]| [across * radius, up * half_height]);
        self.turn(centre, [-0.85 * half_height, half_height], &rings, 8, 0.16);
    }

    /// Joins rings, each a radius and a height, to a lower and an upper pole. Each vertex strays by up to `roughness`
    /// of its radius.
    fn turn(
        &mut self,
        centre: Vec3,
        poles: [f64; 2],
        rings: &[[f64; 2]],
        sides: u32,
        roughness: f64,
    ) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(poles.map(|height| centre + Vec3::Z * height));
        for (number, &[radius, height]) in (first..).zip(rings) {
            for side in 0..sides {
                let bits = splitmix(self.vertices.len() as u64);
                let [out, up] = [bits >> 32, bits & 0xffff_ffff]
                    .map(|half| roughness * radius * (half as f64 / (1u64 << 31) as f64 - 1.0));
                let [x, y] = Pose::heading(
                    (f64::from(side) + 0.4 * f64::from(number)) * 360.0 / f64::from(sides),
                );
                self.vertices.push(
                    centre + Vec3::new(x * (radius + out), y * (radius + out), height + 0.7 * up),
                );
            }
        }
        let (at, last) = (
            |ring: u32, side: u32| first + 2 + ring * sides + side % sides,
            rings.len() as u32 - 1,
        );
        for side in 0..sides {
            self.triangles.push([first, at(0, side + 1), at(0, side)]);
            self.triangles.push([first + 1, at(last, side), at(last, side + 1)]);
            for ring in 0..last {
                self.triangles.push([at(ring, side), at(ring, side + 1), at(ring + 1, side)]);
                self.triangles.push([
                    at(ring, side + 1),
                    at(ring + 1, side + 1),
                    at(ring + 1, side),
                ]);
            }
        }
    }
}
