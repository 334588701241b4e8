//! Meshes, with z up.

use super::rays::{Camera, Stage};
use crate::Failure;
use ply_rs_bw::ply::{DefaultElement, Property};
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

    pub fn bunny(data: &Path) -> Result<Self, Failure> {
        let mut options = ReadOptions::default();
        options.up = Some(UpAxis::Y);
        let mesh = read_mesh(data.join("mesh/stanford-bunny.obj"), &options, &|_| {})?;
        let vertices = mesh.vertices.into_iter().map(|vertex| narrow(vertex.into())).collect();
        Ok(Self { name: "bunny", vertices, triangles: mesh.triangles, camera: from_outside })
    }

    /// Without the data, ground of as many triangles.
    pub fn bunny_or_stand_in(data: Option<&Path>) -> Result<Self, Failure> {
        match data {
            Some(data) => Self::bunny(data),
            None => Ok(Self::of_field(&Terrain::new(Recipe::new(1))?.bake([187, 187])?)),
        }
    }

    pub fn zdm2(data: &Path) -> Result<Self, Failure> {
        let file = gltf::Gltf::from_slice(&read(&data.join("mesh/zdm2.glb"))?)?;
        let mut model =
            Self { name: "zdm2", vertices: Vec::new(), triangles: Vec::new(), camera: from_within };
        // No node of this file has a parent that moves it.
        for (node, mesh) in file.nodes().filter_map(|node| Some((node.clone(), node.mesh()?))) {
            let columns = node.transform().matrix().map(|[x, y, z, _]| Vec3::from([x, -z, y]));
            for primitive in mesh.primitives() {
                let (reader, first) =
                    (primitive.reader(|_| file.blob.as_deref()), model.vertices.len() as u32);
                let indices: Vec<u32> = reader
                    .read_indices()
                    .ok_or("zdm2.glb lacks indices")?
                    .into_u32()
                    .map(|index| first + index)
                    .collect();
                model.triangles.extend(indices.as_chunks::<3>().0);
                model.vertices.extend(
                    reader.read_positions().ok_or("zdm2.glb lacks positions")?.map(|position| {
                        narrow((0..3).fold(columns[3], |sum, axis| {
                            sum + columns[axis] * position[axis].into()
                        }))
                    }),
                );
            }
        }
        Ok(model)
    }

    pub fn cycloidal(data: &Path) -> Result<Self, Failure> {
        let bytes = read(&data.join("mesh/cycloidal.ply"))?;
        let file = ply_rs_bw::parser::Parser::<DefaultElement>::new().read_ply(&mut &bytes[..])?;
        let elements = |name: &str| file.payload.get(name).into_iter().flatten();
        let vertices =
            elements("vertex").map(|vertex| match ["x", "y", "z"].map(|axis| vertex.get(axis)) {
                [
                    Some(&Property::Float(x)),
                    Some(&Property::Float(y)),
                    Some(&Property::Float(z)),
                ] => Ok([x, y, z]),
                _ => Err("cycloidal.ply should hold floats"),
            });
        let triangles = elements("face").map(|face| match face.get("vertex_indices") {
            Some(Property::ListInt(corners)) if corners.len() == 3 => {
                Ok([0, 1, 2].map(|corner| corners[corner] as u32))
            }
            _ => Err("cycloidal.ply should hold triangles"),
        });
        let (vertices, triangles) =
            (vertices.collect::<Result<_, _>>()?, triangles.collect::<Result<_, _>>()?);
        Ok(Self { name: "cycloidal", vertices, triangles, camera: from_outside })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))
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
