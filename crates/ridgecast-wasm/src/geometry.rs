//! One handle for every kind of geometry.

use crate::Outcome;
use crate::arguments::{overlay, pose, settings, triples, vector};
use crate::results::ToJs;
use ridgecast::{
    Collisions, Convex, Geometry, Mesh, MeshOptions, Quality, Scene, SceneGeometry, Terrain,
};
use ridgecast_io::RecipeFile;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Handle(pub(crate) Held);

pub enum Held {
    /// A terrain comes with the file that it was read from, which names its guide and its window.
    Single(SceneGeometry, Option<Box<RecipeFile>>),
    Scene(Box<Scene>, Box<Collisions>),
}

pub fn wrong_type(wanted: &str) -> JsError {
    JsError::new(&format!("this needs {wanted}"))
}

impl Handle {
    pub fn of(geometry: impl Into<SceneGeometry>) -> Self {
        Self(Held::Single(geometry.into(), None))
    }

    pub fn queries(&self) -> &dyn Geometry {
        match &self.0 {
            Held::Single(geometry, _) => geometry.as_geometry(),
            Held::Scene(scene, _) => &**scene,
        }
    }

    pub fn single(&self) -> Outcome<&SceneGeometry> {
        match &self.0 {
            Held::Single(geometry, _) => Ok(geometry),
            Held::Scene(..) => Err(wrong_type("a geometry other than a scene")),
        }
    }

    pub fn single_mut(&mut self) -> Outcome<&mut SceneGeometry> {
        match &mut self.0 {
            Held::Single(geometry, _) => Ok(geometry),
            Held::Scene(..) => Err(wrong_type("a geometry other than a scene")),
        }
    }

    pub fn terrain(&self) -> Outcome<(&Terrain, &RecipeFile)> {
        match &self.0 {
            Held::Single(SceneGeometry::Terrain(terrain), Some(file)) => Ok((terrain, file)),
            Held::Single(SceneGeometry::Forest(forest), Some(file)) => Ok((forest.terrain(), file)),
            _ => Err(wrong_type("a Terrain")),
        }
    }

    pub fn convex(&self) -> Outcome<&Convex> {
        match &self.0 {
            Held::Single(SceneGeometry::Convex(shape), _) => Ok(shape),
            _ => Err(wrong_type("a Convex")),
        }
    }

    pub fn mesh(&self) -> Outcome<&Mesh> {
        match &self.0 {
            Held::Single(SceneGeometry::Mesh(mesh), _) => Ok(mesh),
            _ => Err(wrong_type("a Mesh")),
        }
    }
}

pub fn mesh_options(given: JsValue) -> Outcome<MeshOptions> {
    #[derive(Deserialize)]
    #[serde(remote = "Quality", rename_all = "lowercase")]
    enum QualityName {
        Fast,
        High,
    }
    #[derive(Deserialize)]
    struct Named(#[serde(with = "QualityName")] Quality);
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    struct Keys {
        quality: Option<Named>,
        max_bloat: Option<f64>,
    }
    let (given, mut options) = (settings::<Keys>("options", given)?, MeshOptions::default());
    options.quality = given.quality.map_or(options.quality, |named| named.0);
    overlay!(options, given: max_bloat);
    Ok(options)
}

#[wasm_bindgen]
impl Handle {
    pub fn sphere(radius: f64) -> Outcome<Self> {
        Ok(Self::of(Convex::sphere(radius)?))
    }

    pub fn capsule(radius: f64, half_height: f64) -> Outcome<Self> {
        Ok(Self::of(Convex::capsule(radius, half_height)?))
    }

    pub fn cylinder(radius: f64, half_height: f64) -> Outcome<Self> {
        Ok(Self::of(Convex::cylinder(radius, half_height)?))
    }

    pub fn cuboid(half_extents: JsValue) -> Outcome<Self> {
        Ok(Self::of(Convex::cuboid(vector("halfExtents", half_extents)?)?))
    }

    pub fn hull(points: &[f64]) -> Outcome<Self> {
        Ok(Self::of(Convex::hull(triples("points", points)?)?))
    }

    pub fn new_mesh(vertices: &[f64], triangles: &[u32], options: JsValue) -> Outcome<Self> {
        let (vertices, triangles) =
            (triples("vertices", vertices)?, triples("triangles", triangles)?);
        Ok(Self::of(Mesh::with_options(vertices, triangles, mesh_options(options)?)?))
    }

    pub fn vertices(&self) -> Outcome<Vec<f64>> {
        Ok(self.mesh()?.vertices().flat_map(|vertex| vertex.to_array()).collect())
    }

    pub fn triangles(&self) -> Outcome<Vec<u32>> {
        Ok(self.mesh()?.indices().as_flattened().to_vec())
    }

    pub fn update_mesh(&mut self, vertices: &[f64]) -> Outcome<bool> {
        update_mesh(self.single_mut()?, vertices)
    }

    pub fn bounds(&self) -> JsValue {
        self.queries().bounds().to_js()
    }

    pub fn distance(&self, other: &Self, own_pose: JsValue, other_pose: JsValue) -> Outcome {
        let (first, second) = (pose("firstPose", own_pose)?, pose("secondPose", other_pose)?);
        Ok(ridgecast::distance(self.queries(), &first, other.queries(), &second)?.to_js())
    }

    pub fn intersects(
        &self,
        other: &Self,
        own_pose: JsValue,
        other_pose: JsValue,
    ) -> Outcome<bool> {
        let (first, second) = (pose("firstPose", own_pose)?, pose("secondPose", other_pose)?);
        Ok(ridgecast::intersects(self.queries(), &first, other.queries(), &second)?)
    }
}

pub fn update_mesh(geometry: &mut SceneGeometry, vertices: &[f64]) -> Outcome<bool> {
    let SceneGeometry::Mesh(mesh) = geometry else { return Err(wrong_type("a Mesh")) };
    Ok(mesh.update(triples("vertices", vertices)?)?)
}
