//! Points, rays, the sample lattice and exact arithmetic.

pub(crate) mod exact;
mod lattice;
mod order;
mod ray;
mod region;
mod vec3;

pub use lattice::Lattice;
pub(crate) use order::{greater, lesser};
pub use ray::Ray;
pub use region::Region;
pub use vec3::Vec3;
