//! Points, rays, the sample lattice and exact arithmetic.

pub(crate) mod exact;
mod lattice;
mod ray;
mod region;
mod vec3;

pub use lattice::Lattice;
pub use ray::Ray;
pub use region::Region;
pub use vec3::Vec3;
