//! Meshes, with z up.

use super::rays::{Camera, Stage};
use crate::Failure;
use ridgecast::{Aabb, Geometry, HeightField, Mesh, Recipe, Terrain, UpAxis, Vec3};
use ridgecast_io::{ReadOptions, read_mesh};
use std::path::Path;
use testkit::oracle::Soup;

pub struct Model {
    pub name: &'static str,
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    camera: fn(Aabb) -> Camera,
}

impl Model {
    pub fn stage(&self) -> Result<Stage<Mesh>, Failure> {
        let mesh = Mesh::new(&self.vertices, &self.triangles)?;
        let bounds = mesh.bounds().ok_or("the mesh has no triangles")?;
        let (soup, camera) = (Soup::numbered(mesh.triangles()), (self.camera)(bounds));
        Ok(Stage {
            name: self.name,
            geometry: mesh,
            soup,
            camera,
            lift: bounds.size().length() * 1e-5,
        })
    }

    pub fn of_field(field: &HeightField) -> Self {
        let (vertices, triangles) = testkit::ground::indexed(field);
        let vertices = vertices.into_iter().map(narrow).collect();
        Self { name: "field", vertices, triangles, camera: Camera::across }
    }

    fn read(
        name: &'static str,
        path: &Path,
        up: UpAxis,
        camera: fn(Aabb) -> Camera,
    ) -> Result<Self, Failure> {
        let mut options = ReadOptions::default();
        options.up = Some(up);
        let mesh = read_mesh(path, &options, &|_| {})?;
        let vertices = mesh.vertices.into_iter().map(|vertex| narrow(vertex.into())).collect();
        Ok(Self { name, vertices, triangles: mesh.triangles, camera })
    }

    pub fn bunny(data: &Path) -> Result<Self, Failure> {
        Self::read("bunny", &data.join("mesh/stanford-bunny.obj"), UpAxis::Y, from_outside)
    }

    /// Without the data, ground of as many triangles.
    pub fn bunny_or_stand_in(data: Option<&Path>) -> Result<Self, Failure> {
        match data {
            Some(data) => Self::bunny(data),
            None => Ok(Self::of_field(&Terrain::new(Recipe::new(1))?.bake([187, 187])?)),
        }
    }

    pub fn zdm2(data: &Path) -> Result<Self, Failure> {
        Self::read("zdm2", &data.join("mesh/zdm2.glb"), UpAxis::Y, from_within)
    }

    pub fn cycloidal(data: &Path) -> Result<Self, Failure> {
        Self::read("cycloidal", &data.join("mesh/cycloidal.ply"), UpAxis::Z, from_outside)
    }
}

pub fn narrow(point: Vec3) -> [f32; 3] {
    point.to_array().map(|value| value as f32)
}

/// Near enough for the model to fill the picture.
fn from_outside(bounds: Aabb) -> Camera {
    let back = Vec3::new(0.35, -0.8, 0.45).normalize() * (0.8 * bounds.size().length());
    Camera { eye: bounds.centre() + back, target: bounds.centre() }
}

fn from_within(bounds: Aabb) -> Camera {
    let at = |x: f64, y: f64, z: f64| {
        let size = bounds.size();
        bounds.min() + Vec3::new(x * size.x, y * size.y, z * size.z)
    };
    Camera { eye: at(0.35, 0.45, 0.55), target: at(0.7, 0.6, 0.35) }
}
