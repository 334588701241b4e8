//! Points, poses, rays, the sample lattice and exact arithmetic.

pub(crate) mod exact;
#[cfg(feature = "mint")]
mod interop;
mod lattice;
mod order;
mod pose;
mod quaternion;
mod ray;
mod rect;
mod region;
mod rotation;
mod scale;
mod splitmix;
mod vec3;

pub use lattice::Lattice;
pub(crate) use order::{greater, lesser};
pub use pose::Pose;
pub use quaternion::Quaternion;
pub use ray::{Ray, extend_rays};
pub(crate) use rect::Rect;
pub use region::Region;
pub(crate) use scale::Scale;
pub use splitmix::splitmix;
pub use vec3::Vec3;
