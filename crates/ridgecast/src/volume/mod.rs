//! Bounding volumes: AABB, sphere, OBB and k-DOP. Rounding never makes one too small.

mod aabb;
mod bounding;
mod dop;
mod dop_area;
mod extremes;
mod obb;
mod obb_volume;
mod outline;
mod primitive;
mod rounding;
mod slab_test;
mod sphere;

pub use aabb::Aabb;
pub(crate) use bounding::Bounding;
pub use bounding::Volume;
pub use dop::{Dop, Dop14, Dop18, Dop26};
pub use obb::Obb;
pub(crate) use obb::axes_along;
pub use outline::Outline;
pub use primitive::Primitive;
pub(crate) use primitive::{Ball, balls_of, check_length, check_primitive};
pub use sphere::Sphere;
