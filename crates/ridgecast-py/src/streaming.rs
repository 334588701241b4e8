//! Chunks, and the streamer.

use crate::failure::{Failure, Outcome};
use crate::forks::ForkGuard;
use crate::handle::Handle;
use crate::threads::{run, run_to_completion};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ridgecast::internals::materials::{built_chunk, values_of};
use ridgecast::internals::streaming::{budget_of, tolerance_of, up_axis};
use ridgecast::{BuiltChunk, Chunk, MorphWeights, StreamerOptions, SurfaceMap};
use std::sync::{Mutex, MutexGuard};

/// A chunk's level, and its index among the chunks of that level.
type Key = (u32, i64, i64);

fn key_of(chunk: &Chunk) -> Key {
    let [east, north] = chunk.index();
    (chunk.level(), east, north)
}

/// The arrays are flat.
fn fields_of(py: Python<'_>, built: BuiltChunk) -> PyResult<Bound<'_, PyDict>> {
    let (
        fields,
        BuiltChunk { chunk, mesh, error, morph_heights, morph_normals, collider, surface, .. },
    ) = (PyDict::new(py), built);
    for (name, values) in [
        ("positions", mesh.positions.into_flattened()),
        ("normals", mesh.normals.into_flattened()),
        ("uvs", mesh.uvs.into_flattened()),
        ("morph_heights", morph_heights),
        ("morph_normals", morph_normals.into_flattened()),
        ("heights", collider.heights),
        ("colours", values_of(SurfaceMap::Colour, &surface)),
        ("materials", values_of(SurfaceMap::Materials, &surface)),
    ] {
        fields.set_item(name, PyArray1::from_vec(py, values))?;
    }
    fields.set_item("triangles", PyArray1::from_vec(py, mesh.triangles.into_flattened()))?;
    fields.set_item("key", key_of(&chunk))?;
    fields.set_item("origin", <(f64, f64, f64)>::from(mesh.origin.to_array()))?;
    fields.set_item("centre", <(f64, f64, f64)>::from(collider.centre.to_array()))?;
    fields.set_item("error", error)?;
    fields.set_item("spacing", collider.spacing)?;
    Ok(fields)
}

#[pyfunction]
pub fn build_chunk<'py>(
    py: Python<'py>,
    handle: &Handle,
    key: Key,
    cells: usize,
    is_y_up: bool,
    has_surface: bool,
) -> Outcome<Bound<'py, PyDict>> {
    let (body, chunk) = (
        handle.body.snapshot(py),
        Chunk::new([key.1, key.2], cells, key.0)?.with_up(up_axis(is_y_up)),
    );
    let built = run(py, |_| Ok(built_chunk(body.terrain()?, &chunk, has_surface)?))?;
    Ok(fields_of(py, built)?)
}

/// The keywords of `Streamer`. `None` leaves the library's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    pixels: Option<f64>,
    fov: Option<f64>,
    screen: Option<f64>,
    metres: Option<f64>,
    cells: Option<usize>,
    levels: Option<u32>,
    reach: Option<f64>,
    max_chunks: Option<usize>,
    workers: Option<usize>,
    budget: Option<f64>,
    morph_updates: Option<u32>,
    prefetch: Option<f64>,
    y_up: Option<bool>,
    surface: Option<bool>,
}

impl Settings {
    fn options(&self) -> Outcome<StreamerOptions> {
        let mut options = StreamerOptions::default();
        options.tolerance = tolerance_of(self.metres, [self.pixels, self.fov, self.screen])?;
        options.budget = budget_of(self.budget)?;
        (options.cells, options.levels) =
            (self.cells.unwrap_or(options.cells), self.levels.unwrap_or(options.levels));
        (options.reach, options.prefetch) = (self.reach, self.prefetch.unwrap_or(options.prefetch));
        options.max_chunks = self.max_chunks.unwrap_or(options.max_chunks);
        options.workers = self.workers.unwrap_or(options.workers);
        options.morph_updates = self.morph_updates.unwrap_or(options.morph_updates);
        (options.up, options.has_surface) =
            (up_axis(self.y_up == Some(true)), self.surface == Some(true));
        Ok(options)
    }
}

#[pyclass(frozen, module = "ridgecast._native")]
pub struct Streamer {
    streamer: Mutex<ridgecast::Streamer>,
    cells: usize,
    /// The process that has its workers.
    owner: u32,
}

impl Streamer {
    fn lock(&self) -> Outcome<MutexGuard<'_, ridgecast::Streamer>> {
        if self.owner != std::process::id() {
            return Err(Failure::device(
                "the streamer was made before this process forked; make a new one",
            ));
        }
        self.streamer
            .try_lock()
            .map_err(|_| Failure::device("the streamer is in use on another thread"))
    }
}

#[pymethods]
impl Streamer {
    #[new]
    fn new(settings: Settings) -> Outcome<Self> {
        let options = settings.options()?;
        Ok(Self {
            streamer: Mutex::new(ridgecast::Streamer::new(options)?),
            cells: options.cells,
            owner: std::process::id(),
        })
    }

    fn update<'py>(
        &self,
        py: Python<'py>,
        terrain: &Handle,
        viewer: [f64; 3],
        waits: bool,
    ) -> Outcome<(Vec<Key>, Vec<Bound<'py, PyDict>>)> {
        let (body, streamer) = (terrain.body.snapshot(py), &mut *self.lock()?);
        let update = run_to_completion(py, &ForkGuard::take(py), || {
            Ok(if waits {
                streamer.settle(body.terrain()?, viewer)?
            } else {
                streamer.update(body.terrain()?, viewer)?
            })
        })?;
        let added =
            update.added.into_iter().map(|built| fields_of(py, built)).collect::<PyResult<_>>()?;
        Ok((update.dropped.iter().map(key_of).collect(), added))
    }

    fn is_settled(&self) -> Outcome<bool> {
        Ok(self.lock()?.is_settled())
    }

    fn keys(&self) -> Outcome<Vec<Key>> {
        Ok(self.lock()?.chunks().map(key_of).collect())
    }

    fn morph_weights(&self, key: Key) -> Outcome<MorphWeights> {
        Ok(self.lock()?.morph_weights(&Chunk::new([key.1, key.2], self.cells, key.0)?))
    }
}
