//! A binary tree over a mesh's triangles, to look at.

use crate::Outcome;
use crate::arguments::{overlay, settings, value};
use crate::geometry::Handle;
use crate::results::{column, list_of, record};
use ridgecast::internals::trees::{Outline, volumes_at};
use ridgecast::{
    Aabb, Builder, BvhOptions, Dop14, Dop18, Dop26, Obb, Sphere, TreeStatistics, Vec3,
};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum VolumeName {
    #[default]
    Aabb,
    Sphere,
    Obb,
    Dop14,
    Dop18,
    Dop26,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum BuilderName {
    Sah,
    Median,
    BottomUp,
    Insertion,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Keys {
    volume: Option<VolumeName>,
    builder: Option<BuilderName>,
    max_leaf_size: Option<usize>,
}

/// Gives the edges of each volume at a depth.
type Outlines = Box<dyn Fn(usize) -> Vec<Vec<[Vec3; 2]>>>;

#[wasm_bindgen]
pub struct Bvh {
    statistics: TreeStatistics,
    outlines: Outlines,
}

fn built<V: Outline>(triangles: &[[Vec3; 3]], options: BvhOptions) -> Outcome<Bvh> {
    let tree = ridgecast::Bvh::<V>::with_options(triangles, options)?;
    let edges = |volume: &V| {
        let mut lines = Vec::new();
        volume.outline(&mut lines);
        lines
    };
    let statistics = tree.statistics();
    Ok(Bvh {
        statistics,
        outlines: Box::new(move |depth| volumes_at(&tree, depth).iter().map(edges).collect()),
    })
}

#[wasm_bindgen]
impl Bvh {
    #[wasm_bindgen(constructor)]
    pub fn new(mesh: &Handle, options: JsValue) -> Outcome<Self> {
        let (given, mut options) = (settings::<Keys>("options", options)?, BvhOptions::default());
        overlay!(options, given: max_leaf_size);
        options.builder = match given.builder {
            Some(BuilderName::Sah) => Builder::Sah,
            Some(BuilderName::Median) => Builder::Median,
            Some(BuilderName::BottomUp) => Builder::BottomUp,
            Some(BuilderName::Insertion) => Builder::Insertion,
            None => options.builder,
        };
        let build = match given.volume.unwrap_or_default() {
            VolumeName::Aabb => built::<Aabb>,
            VolumeName::Sphere => built::<Sphere>,
            VolumeName::Obb => built::<Obb>,
            VolumeName::Dop14 => built::<Dop14>,
            VolumeName::Dop18 => built::<Dop18>,
            VolumeName::Dop26 => built::<Dop26>,
        };
        build(&mesh.0.mesh()?.triangles().collect::<Vec<_>>(), options)
    }

    pub fn statistics(&self) -> JsValue {
        let TreeStatistics { nodes, leaves, depth, bytes, sah_cost, .. } = self.statistics;
        record! { nodes: nodes, leaves: leaves, depth: depth, bytes: bytes, sahCost: sah_cost }
    }

    pub fn outlines(&self, depth: JsValue) -> Outcome {
        let ends = |lines: Vec<[Vec3; 2]>| column(lines.as_flattened(), |end| end.to_array());
        Ok(list_of((self.outlines)(value("depth", depth)?).into_iter().map(ends)))
    }
}
