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

/// The most links from a tree's root to a leaf. Every builder keeps to it, whatever the input.
pub const MAX_TREE_DEPTH: usize = 60;

/// Corners of one convex hull. Points inside it do not count.
pub const MAX_HULL_CORNERS: usize = 1 << 15;

/// Manifolds between one shape and one surface. Beyond it, the deepest are kept.
pub const MAX_MANIFOLDS: usize = 32;
