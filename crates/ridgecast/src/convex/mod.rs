//! Convex shapes, and the narrow phase between two of them.
//!
//! A shape is a core grown by a radius: a sphere's core is a point, and a capsule's a segment.
//! Everything here works on cores, in a frame whose origin is near them, and applies radii last.
//! Every tolerance is a share of the coordinates at hand.

pub(crate) mod advance;
pub(crate) mod body;
mod chord;
pub(crate) mod clip;
mod closed_form;
mod dimensions;
mod epa;
pub(crate) mod gap;
pub(crate) mod gjk;
mod hull;
pub(crate) mod outline;
mod placed;
mod polytope;
mod quickhull;
mod shape;
mod simplex;

pub use dimensions::Dimensions;
pub use placed::{Placed, Sweep};
pub use shape::Convex;
