//! The largest inputs that the engine accepts. Each is checked before anything is allocated.

/// Samples in one stored map.
pub const MAX_SAMPLES: u64 = 1 << 31;

/// How far the lattice reaches from index zero, in cells, in each direction.
pub const MAX_LATTICE_INDEX: i64 = 1 << 40;

/// The magnitude of a height, of a radius and of any point's coordinates, in metres.
pub const MAX_COORDINATE: f64 = 1e15;

/// The smallest cell size, in metres.
pub const MIN_CELL_SIZE: f64 = 1e-9;

/// The largest cell size, in metres.
pub const MAX_CELL_SIZE: f64 = 1e9;

/// Diamond-square iterations, so the largest feature size is 2 to this power.
pub const MAX_ITERATIONS: u32 = 30;

/// Triangles in one mesh, primitives in one tree, and instances in one scene.
pub const MAX_PRIMITIVES: usize = 1 << 28;

/// Environments in one scene. They are numbered from 0.
pub const MAX_ENVIRONMENTS: u32 = 1 << 20;

/// The magnitude of an instance's scale is at most this, and at least its reciprocal.
pub const MAX_SCALE: f64 = 1e6;

/// The most links from a tree's root to a leaf. Every builder keeps to it, whatever the input.
pub const MAX_TREE_DEPTH: usize = 60;

/// Corners of one convex hull. Points inside it do not count.
pub const MAX_HULL_CORNERS: usize = 1 << 15;

/// Manifolds between one shape and one surface. Beyond it, the deepest are kept.
pub const MAX_MANIFOLDS: usize = 32;

/// Cells that a ray without a limit of its own travels across an endless terrain, counted on the map
/// from where it enters the terrain's bounds. Distance queries look as far.
pub const TERRAIN_REACH: u64 = 1 << 17;

/// The same for a ray with a limit, however long, and for a sweep.
pub const MAX_TERRAIN_TRAVEL: u64 = 1 << 24;

/// Cells across a shape, mesh or field that meets an endless terrain, along x and along y.
pub const MAX_TERRAIN_FOOTPRINT: u64 = 1 << 13;

/// Samples in the square around one edit of an endless terrain.
pub const MAX_EDIT_SAMPLES: u64 = 1 << 25;

/// Cells along the side of a render chunk, at its own level of detail.
pub const MAX_CHUNK_CELLS: u64 = 1 << 12;

/// Steps in a recipe.
pub const MAX_STEPS: usize = 1 << 20;

/// Points of one road, ditch or polygon.
pub const MAX_STEP_POINTS: usize = 1 << 16;

/// Cells along one road or ditch, measured straight from point to point.
pub const MAX_ROAD_CELLS: u64 = 1 << 24;

/// Scatter rules in a recipe.
pub const MAX_SCATTER_RULES: usize = 256;

/// Triangles in the mesh of a scatter rule.
pub const MAX_MODEL_TRIANGLES: usize = 1 << 20;

/// The objects that a window would hold if every rule applied everywhere in it.
pub const MAX_OBJECTS: u64 = 1 << 26;

/// Chunks that a streamer keeps.
pub const MAX_STREAMED_CHUNKS: usize = 1 << 16;
