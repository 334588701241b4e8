//! Chunks and the streamer.

use crate::Outcome;
use crate::arguments::{numbers, overlay, settings, vector};
use crate::geometry::Handle;
use crate::results::{ToJs, list_of, record};
use ridgecast::internals::materials::{built_chunk, values_of};
use ridgecast::internals::streaming::{budget_of, tolerance_of, up_axis};
use ridgecast::{BuiltChunk, Chunk, ChunkUpdate, StreamerOptions, SurfaceMap};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

fn key_of(chunk: &Chunk) -> JsValue {
    let [x, y] = chunk.index();
    [i64::from(chunk.level()), x, y].to_js()
}

fn chunk_of(key: JsValue, cells: usize) -> Outcome<Chunk> {
    let [level, x, y]: [i64; 3] = numbers("key", key)?;
    Ok(Chunk::new([x, y], cells, level.try_into().unwrap_or(u32::MAX))?)
}

impl ToJs for BuiltChunk {
    fn to_js(&self) -> JsValue {
        let mesh = &self.mesh;
        let map = |map| {
            (!self.surface.is_empty()).then(|| values_of(map, &self.surface).as_slice().to_js())
        };
        record! {
            key: key_of(&self.chunk),
            origin: mesh.origin,
            error: self.error,
            positions: mesh.positions.as_flattened(),
            normals: mesh.normals.as_flattened(),
            uvs: mesh.uvs.as_flattened(),
            triangles: mesh.triangles.as_flattened(),
            morphHeights: &self.morph_heights[..],
            morphNormals: self.morph_normals.as_flattened(),
            colours: map(SurfaceMap::Colour),
            materials: map(SurfaceMap::Materials),
            water: map(SurfaceMap::Water),
            heights: &self.collider.heights[..],
            spacing: self.collider.spacing,
            centre: self.collider.centre,
        }
    }
}

impl ToJs for ChunkUpdate {
    fn to_js(&self) -> JsValue {
        record! {
            dropped: list_of(self.dropped.iter().map(key_of)),
            added: list_of(self.added.iter().map(BuiltChunk::to_js)),
        }
    }
}

#[wasm_bindgen]
impl Handle {
    pub fn build_chunk(&self, key: JsValue, options: JsValue) -> Outcome {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        struct Keys {
            cells: Option<usize>,
            y_up: Option<bool>,
            surface: Option<bool>,
        }
        let (Keys { cells, y_up, surface }, terrain) =
            (settings("options", options)?, self.0.terrain()?);
        let chunk = chunk_of(key, cells.unwrap_or(StreamerOptions::default().cells))?
            .with_up(up_axis(y_up == Some(true)));
        Ok(built_chunk(terrain, &chunk, surface == Some(true))?.to_js())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct StreamerKeys {
    pixels: Option<f64>,
    fov: Option<f64>,
    screen: Option<f64>,
    metres: Option<f64>,
    cells: Option<usize>,
    levels: Option<u32>,
    reach: Option<f64>,
    max_chunks: Option<usize>,
    budget: Option<f64>,
    morph_updates: Option<u32>,
    prefetch: Option<f64>,
    y_up: Option<bool>,
    surface: Option<bool>,
}

impl StreamerKeys {
    fn options(self) -> Outcome<StreamerOptions> {
        let (given, mut options) = (self, StreamerOptions::default());
        overlay!(options, given: cells, levels, max_chunks, morph_updates, prefetch);
        // The module has one thread. A page runs the whole streamer in a worker instead.
        (options.workers, options.reach) = (0, given.reach);
        (options.up, options.has_surface) =
            (up_axis(given.y_up == Some(true)), given.surface == Some(true));
        options.tolerance = tolerance_of(given.metres, [given.pixels, given.fov, given.screen])?;
        options.budget = budget_of(given.budget)?;
        Ok(options)
    }
}

#[wasm_bindgen]
pub struct Streamer {
    streamer: ridgecast::Streamer,
    cells: usize,
}

#[wasm_bindgen]
impl Streamer {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue) -> Outcome<Self> {
        let options = settings::<StreamerKeys>("options", options)?.options()?;
        Ok(Self { streamer: ridgecast::Streamer::new(options)?, cells: options.cells })
    }

    pub fn update(&mut self, terrain: &Handle, viewer: JsValue) -> Outcome {
        Ok(self.streamer.update(terrain.0.terrain()?, vector("viewer", viewer)?)?.to_js())
    }

    pub fn settle(&mut self, terrain: &Handle, viewer: JsValue) -> Outcome {
        Ok(self.streamer.settle(terrain.0.terrain()?, vector("viewer", viewer)?)?.to_js())
    }

    pub fn is_settled(&self) -> bool {
        self.streamer.is_settled()
    }

    pub fn keys(&self) -> JsValue {
        list_of(self.streamer.chunks().map(key_of))
    }

    pub fn morph_weights(&self, key: JsValue) -> Outcome<Vec<f32>> {
        Ok(self.streamer.morph_weights(&chunk_of(key, self.cells)?).as_flattened().to_vec())
    }
}
