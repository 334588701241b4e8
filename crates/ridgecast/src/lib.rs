//! Fractal terrain from the diamond-square algorithm, and exact ray queries on it.

mod error;
mod fractal;
mod height_field;
#[doc(hidden)]
pub mod internals;
pub mod limits;
mod math;
mod memory;
mod parallel;
mod query;
mod simd;
mod terrain;
mod volume;

pub use error::Error;
pub use fractal::{Corners, Curve, Erosion, Landscape, Recipe, Style, point_count};
pub use height_field::HeightField;
pub use math::{Lattice, Ray, Region, Vec3};
pub use query::{Crossing, CrossingKind, Geometry, Hit, Part};
pub use terrain::Terrain;
pub use volume::Aabb;
