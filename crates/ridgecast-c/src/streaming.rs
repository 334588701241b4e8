//! Chunks and the streamer

use crate::geometry::{RidgecastGeometry, shared_between_threads};
use crate::pointers::{Const, Mut, growable};
use crate::status::{Failure, Outcome, RidgecastStatus, guard};
use crate::values::{Bool, RidgecastVec3};
use ridgecast::internals::materials::{built_chunk, values_of};
use ridgecast::internals::streaming::{budget_of, up_axis};
use ridgecast::{BuiltChunk, Chunk, Streamer, StreamerOptions, SurfaceMap, Tolerance};

/// Keeps a quadtree of chunks around a viewer, without cracks, gaps or overlaps. It notices edits by itself.
pub struct RidgecastStreamer {
    streamer: Streamer,
    cells: usize,
}

/// The chunks to drop and to add. It owns their arrays.
pub struct RidgecastChunkUpdate {
    dropped: Vec<Chunk>,
    added: Vec<Added>,
}

const _: () = shared_between_threads::<(RidgecastStreamer, RidgecastChunkUpdate)>();

/// A chunk, with its surface as the flat arrays that a vertex buffer takes.
struct Added {
    built: BuiltChunk,
    colours: Vec<f32>,
    materials: Vec<f32>,
}

/// Names a chunk. It starts at the lattice index index * cells * 2^level.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastChunkKey {
    pub level: u32,
    pub index: [i64; 2],
}

impl From<&Chunk> for RidgecastChunkKey {
    fn from(chunk: &Chunk) -> Self {
        Self { level: chunk.level(), index: chunk.index() }
    }
}

/// Ground to draw. Its arrays live until their RidgecastChunkUpdate is freed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastChunk {
    pub struct_size: usize,
    pub key: RidgecastChunkKey,
    /// Where to place the mesh: its south-west corner, at height zero.
    pub origin: RidgecastVec3,
    /// The mesh is nowhere more than these metres above or below the ground that queries see.
    pub error: f64,
    pub vertex_count: usize,
    /// Three for each vertex, relative to `origin`.
    pub positions: *const f32,
    /// Three for each vertex.
    pub normals: *const f32,
    /// Two for each vertex, from 0, 0 in the north-west to 1, 1 in the south-east.
    pub uvs: *const f32,
    /// Each vertex's height on the next coarser level.
    pub morph_heights: *const f32,
    /// Three for each vertex: its normal there.
    pub morph_normals: *const f32,
    /// Three for each vertex, as unlit sRGB. NULL unless the surface was asked for.
    pub colours: *const f32,
    /// `material_count` weights for each vertex. NULL unless the surface was asked for.
    pub materials: *const f32,
    /// Rock, scree, snow, forest, grass, sand and river bed. A later library may have more after those.
    pub material_count: usize,
    pub triangle_count: usize,
    /// Three for each triangle, counter-clockwise from above.
    pub triangles: *const u32,
    /// A height-field collider of side * side samples, not stitched. NaN is a hole.
    pub heights: *const f32,
    pub side: usize,
    /// Metres between the collider's samples.
    pub spacing: f64,
    /// The middle of the collider, at height zero.
    pub centre: RidgecastVec3,
    /// Its lowest and highest height.
    pub range: [f32; 2],
}
growable!(RidgecastChunk, range);

impl Added {
    fn new(mut built: BuiltChunk) -> Self {
        let surface = std::mem::take(&mut built.surface);
        let [colours, materials] =
            [SurfaceMap::Colour, SurfaceMap::Materials].map(|map| values_of(map, &surface));
        Self { built, colours, materials }
    }

    fn view(&self) -> RidgecastChunk {
        let BuiltChunk { chunk, mesh, error, morph_heights, morph_normals, collider, .. } =
            &self.built;
        let or_null =
            |values: &[f32]| if values.is_empty() { std::ptr::null() } else { values.as_ptr() };
        RidgecastChunk {
            struct_size: 0,
            key: chunk.into(),
            origin: mesh.origin.into(),
            error: *error,
            vertex_count: mesh.positions.len(),
            positions: mesh.positions.as_ptr().cast(),
            normals: mesh.normals.as_ptr().cast(),
            uvs: mesh.uvs.as_ptr().cast(),
            morph_heights: morph_heights.as_ptr(),
            morph_normals: morph_normals.as_ptr().cast(),
            colours: or_null(&self.colours),
            materials: or_null(&self.materials),
            material_count: SurfaceMap::Materials.channels(),
            triangle_count: mesh.triangles.len(),
            triangles: mesh.triangles.as_ptr().cast(),
            heights: collider.heights.as_ptr(),
            side: collider.side,
            spacing: collider.spacing,
            centre: collider.centre.into(),
            range: collider.range,
        }
    }
}

/// The settings of a streamer. Start from ridgecast_streamer_options_default().
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastStreamerOptions {
    pub struct_size: usize,
    /// How far drawn ground may lie from the true ground: so many pixels, of `screen` across `fov` degrees.
    pub pixels: f64,
    pub fov: f64,
    pub screen: f64,
    /// Unless it is 0, the tolerance in metres at any distance, in place of those three.
    pub metres: f64,
    /// Cells along each chunk: a power of two.
    pub cells: usize,
    /// Levels of detail, 1 to 31.
    pub levels: u32,
    /// The updates over which a chunk morphs from one level to the next.
    pub morph_updates: u32,
    /// Chunks are not split any further once there are about this many.
    pub max_chunks: usize,
    /// Threads of its own that build chunks. With none, each update builds them for `budget` seconds.
    pub workers: usize,
    /// Whether meshes and colliders have y up and north at -z. The viewer stays in the terrain's own frame.
    pub y_up: Bool,
    /// Whether chunks come with colours and materials.
    pub has_surface: Bool,
    pub budget: f64,
    /// How far ground is drawn, in metres; 0 for the width of one of the coarsest chunks.
    pub reach: f64,
    /// The metres around the viewer within which the terrain's cache is filled too.
    pub prefetch: f64,
}
growable!(RidgecastStreamerOptions, prefetch);

impl RidgecastStreamerOptions {
    fn usual() -> Self {
        let usual = StreamerOptions::default();
        let mut options = Self {
            cells: usual.cells,
            levels: usual.levels,
            morph_updates: usual.morph_updates,
            max_chunks: usual.max_chunks,
            workers: usual.workers,
            budget: usual.budget.as_secs_f64(),
            prefetch: usual.prefetch,
            ..Self::default()
        };
        if let Tolerance::Pixels { pixels, fov, screen } = usual.tolerance {
            (options.pixels, options.fov, options.screen) = (pixels, fov, screen);
        }
        options
    }

    fn options(self) -> Outcome<StreamerOptions> {
        let Self { pixels, fov, screen, metres, budget, reach, .. } = self;
        let mut options = StreamerOptions::default();
        options.tolerance = match metres {
            0.0 => Tolerance::Pixels { pixels, fov, screen },
            _ => Tolerance::Metres(metres),
        };
        options.budget = budget_of(Some(budget))?;
        (options.cells, options.levels) = (self.cells, self.levels);
        (options.max_chunks, options.workers) = (self.max_chunks, self.workers);
        (options.reach, options.prefetch) = ((reach != 0.0).then_some(reach), self.prefetch);
        (options.up, options.has_surface) = (up_axis(self.y_up.get()), self.has_surface.get());
        options.morph_updates = self.morph_updates;
        Ok(options)
    }
}

/// Fills in the default settings.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_options_default(
    options: Mut<RidgecastStreamerOptions>,
) -> RidgecastStatus {
    guard(|| options.record("options")?.put(RidgecastStreamerOptions::usual()))
}

/// Starts a streamer and its workers. `options` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_new(
    options: Const<RidgecastStreamerOptions>,
    streamer: Mut<*mut RidgecastStreamer>,
) -> RidgecastStatus {
    guard(|| {
        streamer.make("streamer", || {
            let options =
                options.read_optional(RidgecastStreamerOptions::usual(), "options")?.options()?;
            Ok(RidgecastStreamer { streamer: Streamer::new(options)?, cells: options.cells })
        })
    })
}

/// Frees a streamer. Its workers end after the chunk at hand.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_free(streamer: Mut<RidgecastStreamer>) {
    streamer.free();
}

impl From<ridgecast::ChunkUpdate> for RidgecastChunkUpdate {
    fn from(update: ridgecast::ChunkUpdate) -> Self {
        Self { dropped: update.dropped, added: update.added.into_iter().map(Added::new).collect() }
    }
}

/// Call it once in each frame. It never waits for a worker.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_update(
    mut streamer: Mut<RidgecastStreamer>,
    terrain: Const<RidgecastGeometry>,
    viewer: RidgecastVec3,
    update: Mut<*mut RidgecastChunkUpdate>,
) -> RidgecastStatus {
    guard(|| {
        update.make("update", || {
            let terrain = terrain.get("terrain")?.terrain()?;
            Ok(streamer.get("streamer")?.streamer.update(terrain, viewer)?.into())
        })
    })
}

/// Waits until every chunk meets the tolerance: for a loading screen, or after a teleport.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_settle(
    mut streamer: Mut<RidgecastStreamer>,
    terrain: Const<RidgecastGeometry>,
    viewer: RidgecastVec3,
    update: Mut<*mut RidgecastChunkUpdate>,
) -> RidgecastStatus {
    guard(|| {
        update.make("update", || {
            let terrain = terrain.get("terrain")?.terrain()?;
            Ok(streamer.get("streamer")?.streamer.settle(terrain, viewer)?.into())
        })
    })
}

/// Whether the last update found nothing left to build or to morph.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_is_settled(
    streamer: Const<RidgecastStreamer>,
    is_settled: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        is_settled.slot("is_settled")?.put(streamer.get("streamer")?.streamer.is_settled().into())
    })
}

/// How far to morph a drawn chunk in this frame, as 3 * 3 weights: its inside in the middle, and its sides and corners
/// around that, from the north-west.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_streamer_morph_weights(
    streamer: Const<RidgecastStreamer>,
    key: RidgecastChunkKey,
    weights: Mut<f32>,
    capacity: usize,
) -> RidgecastStatus {
    guard(|| {
        let RidgecastStreamer { streamer, cells } = streamer.get("streamer")?;
        let found = streamer.morph_weights(&Chunk::new(key.index, *cells, key.level)?);
        weights.slots(capacity, 9, "weights")?.fill(found.into_iter().flatten())
    })
}

/// Builds one chunk without a streamer, as an update that adds it. It is not stitched to coarser neighbours.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_build_chunk(
    terrain: Const<RidgecastGeometry>,
    key: RidgecastChunkKey,
    cells: usize,
    y_up: bool,
    has_surface: bool,
    update: Mut<*mut RidgecastChunkUpdate>,
) -> RidgecastStatus {
    guard(|| {
        update.make("update", || {
            let terrain = terrain.get("terrain")?.terrain()?;
            let chunk = Chunk::new(key.index, cells, key.level)?.with_up(up_axis(y_up));
            let built = built_chunk(terrain, &chunk, has_surface)?;
            Ok(RidgecastChunkUpdate { dropped: Vec::new(), added: vec![Added::new(built)] })
        })
    })
}

/// How many chunks an update drops and adds. Drop first: one that was built again is in both lists.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_chunk_update_counts(
    update: Const<RidgecastChunkUpdate>,
    dropped: Mut<usize>,
    added: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let update = update.get("update")?;
        dropped.slot("dropped")?.put(update.dropped.len())?;
        added.slot("added")?.put(update.added.len())
    })
}

fn chunk_at<T>(list: &[T], index: usize) -> Outcome<&T> {
    let count = list.len();
    list.get(index).ok_or_else(|| {
        Failure::invalid(format_args!("index is {index}; the list has {count} chunks"))
    })
}

/// One of the chunks that are no longer to be drawn.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_chunk_update_dropped(
    update: Const<RidgecastChunkUpdate>,
    index: usize,
    key: Mut<RidgecastChunkKey>,
) -> RidgecastStatus {
    guard(|| key.slot("key")?.put(chunk_at(&update.get("update")?.dropped, index)?.into()))
}

/// One of the chunks that are to be drawn from now on.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_chunk_update_added(
    update: Const<RidgecastChunkUpdate>,
    index: usize,
    chunk: Mut<RidgecastChunk>,
) -> RidgecastStatus {
    guard(|| chunk.record("chunk")?.put(chunk_at(&update.get("update")?.added, index)?.view()))
}

/// Frees an update and the arrays of its chunks.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_chunk_update_free(update: Mut<RidgecastChunkUpdate>) {
    update.free();
}
