//! Bounding volumes.
//!
//! Rounding never makes a volume's answer too small. A fit that rounds grows the volume by
//! [`ROUNDING`] of its own coordinates, and a test that rounds allows the same share of the query's.

mod aabb;
mod bounding;
mod dop;
mod extremes;
mod obb;
mod polytope;
mod primitive;
mod slab;
mod sphere;

pub use aabb::Aabb;
pub(crate) use bounding::Bounding;
pub use bounding::Volume;
pub use dop::{Dop, Dop14, Dop18, Dop26};
pub use obb::Obb;
pub use primitive::Primitive;
pub(crate) use primitive::{Ball, balls_of, check_length, check_primitive};
pub use sphere::Sphere;

/// No fit or test here loses more than 30 half-ulps of its operands; this is four times as much.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
