//! Fractal terrain from the diamond-square algorithm, and ray and collision queries on it, on meshes
//! and on moving scenes.
//!
//! A [`Recipe`] defines an endless [`Terrain`], which answers the queries of [`Geometry`] without being
//! stored: rays, points, and the overlaps, contacts and sweeps of shapes. So do a [`HeightField`], a
//! [`Mesh`], a [`Convex`] and a [`Scene`], which also lists each frame's collisions. Ground takes an
//! [`Edit`], and is drawn a [`Chunk`] at a time. A recipe can have a [`Step`] such as a
//! [`Road`], and a [`ScatterRule`] whose objects a [`Forest`] makes solid. A [`Streamer`] keeps the chunks
//! around a viewer. A [`Character`] walks on any geometry. A [`Bvh`] indexes
//! primitives of your own, and a [`DynamicTree`] boxes that move.
//!
//! ```
//! use ridgecast::{Geometry, Ray, Recipe, Terrain};
//!
//! let terrain = Terrain::new(Recipe::new(7))?;
//! let ray = Ray::new([5000.0, 5000.0, 4000.0], [1.0, 0.2, -1.5])?;
//! let hit = terrain.cast_ray(&ray).expect("the ray points at the ground");
//! let is_in_shadow = terrain.cast_ray_any(&hit.spawn([0.8, -0.6, 0.3])?);
//! # Ok::<(), ridgecast::Error>(())
//! ```
//!
//! x is east, y is north and z is up, in metres. Arrays are row-major with the north row first.
//!
//! The default feature `parallel` spreads generation, builds and batches over rayon's current thread pool.
//! The instruction set is chosen at run time, and `RIDGECAST_SIMD=scalar|avx2|avx512|neon` caps it. On
//! x86-64, `scalar` means SSE2, which every such processor has. Neither changes a single bit of any result. The feature `mint` converts vectors and quaternions.

mod admission;
mod authoring;
mod bvh;
mod character;
mod chunk;
mod collide;
mod convex;
mod course;
mod device;
mod dynamic;
mod edit;
mod error;
mod forest;
mod fractal;
mod handles;
mod height_field;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod internals;
pub mod limits;
mod materials;
mod math;
mod memory;
mod mesh;
mod parallel;
mod query;
mod raster;
mod revision;
mod scene;
mod simd;
mod sort;
mod steps;
mod streaming;
mod terrain;
mod volume;

pub use authoring::{Action, Level, Material, Model, Road, ScatterRule, Stamp, Step, Waypoint};
pub use bvh::{Answer, Builder, Bvh, BvhOptions, TreeStatistics, Visits};
pub use character::{Character, CharacterOptions, Footing, Movement, Push};
pub use chunk::{Chunk, ChunkMesh, UpAxis};
pub use collide::{distance, intersecting_triangles, intersects};
pub use convex::{Convex, Placed, Sweep};
pub use course::{Course, CourseSettings, Lane, Tile, TileKind};
pub use device::{Device, DeviceUsage};
pub use dynamic::{DynamicTree, Proxy};
pub use edit::Edit;
pub use error::Error;
pub use forest::Forest;
pub use fractal::{
    Continent, Corners, Curve, Erosion, Guide, Landscape, Recipe, Style, point_count,
};
pub use height_field::HeightField;
pub use materials::{SurfaceMap, SurfacePoint, Water};
pub use math::{Lattice, Pose, Quaternion, Ray, Region, Vec3};
pub use mesh::{Mesh, MeshOptions, Quality};
pub use query::{
    ClosestPoint, Contact, ContactId, ConvexPair, Crossing, CrossingKind, Geometry, Hit, Impact,
    InstanceId, Manifold, ObjectId, Part, QueryOptions, Separation, SignedDistance,
};
pub use scene::{Collision, Collisions, GeometryId, Instance, Scene, SceneEditor, SceneGeometry};
pub use streaming::{
    BuiltChunk, ChunkUpdate, HeightGrid, MorphWeights, Streamer, StreamerOptions, Tolerance,
};
pub use terrain::{Object, River, RiverPoint, Surface, Terrain};
pub use volume::{Aabb, Dop, Dop14, Dop18, Dop26, Obb, Primitive, Sphere, Volume};
