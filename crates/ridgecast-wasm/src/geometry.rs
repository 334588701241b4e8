//! One handle for every kind of geometry.

use crate::Outcome;
use crate::arguments::{overlay, pose, settings, triples, vector};
use crate::results::ToJs;
use ridgecast::{Convex, Mesh, MeshOptions, Quality, SceneGeometry};
use ridgecast_io::internals::{Held, WrongType};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Handle(pub(crate) Held);

impl Handle {
    pub fn of(geometry: impl Into<SceneGeometry>) -> Self {
        Self(Held::of(geometry))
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
        Ok(self.0.mesh()?.vertices().flat_map(|vertex| vertex.to_array()).collect())
    }

    pub fn triangles(&self) -> Outcome<Vec<u32>> {
        Ok(self.0.mesh()?.indices().as_flattened().to_vec())
    }

    pub fn update_mesh(&mut self, vertices: &[f64]) -> Outcome<bool> {
        update_mesh(self.0.single_mut()?, vertices)
    }

    pub fn bounds(&self) -> JsValue {
        self.0.queries().bounds().to_js()
    }

    pub fn distance(&self, other: &Self, own_pose: JsValue, other_pose: JsValue) -> Outcome {
        let (first, second) = (pose("firstPose", own_pose)?, pose("secondPose", other_pose)?);
        Ok(ridgecast::distance(self.0.queries(), &first, other.0.queries(), &second)?.to_js())
    }

    pub fn intersects(
        &self,
        other: &Self,
        own_pose: JsValue,
        other_pose: JsValue,
    ) -> Outcome<bool> {
        let (first, second) = (pose("firstPose", own_pose)?, pose("secondPose", other_pose)?);
        Ok(ridgecast::intersects(self.0.queries(), &first, other.0.queries(), &second)?)
    }
}

pub fn update_mesh(geometry: &mut SceneGeometry, vertices: &[f64]) -> Outcome<bool> {
    let SceneGeometry::Mesh(mesh) = geometry else { return Err(WrongType("a mesh").into()) };
    Ok(mesh.update(triples("vertices", vertices)?)?)
}
