//! Convex shapes, and the narrow phase between two of them.
//!
//! A shape is a core grown by a radius: a sphere's core is a point, and a capsule's a segment.
//! The algorithms here work on cores, in a frame whose origin is near them, and the radii are
//! applied last. Every tolerance is relative to the size of the coordinates involved.

mod bundle_cast;
pub(crate) mod clipping;
pub(crate) mod closed_form;
mod dimensions;
mod epa;
pub(crate) mod feature;
pub(crate) mod gap;
pub(crate) mod gjk;
mod hull;
pub(crate) mod minkowski;
mod placed;
mod quickhull;
pub(crate) mod ray_cast;
mod scaled_hull;
mod shape;
pub(crate) mod support;
pub(crate) mod supporting_face;
pub(crate) mod time_of_impact;
pub(crate) mod turning;

pub use dimensions::Dimensions;
pub use placed::{Placed, Sweep};
pub use shape::Convex;
