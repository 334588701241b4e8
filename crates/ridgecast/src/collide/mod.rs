//! Shapes against surfaces, and any geometry against any other, for every tree of triangles alike.

mod between;
mod contacts;
mod descend;
mod encounter;
mod exposure;
mod harvest;
mod leaves;
mod piece;
mod self_intersection;
mod shape_queries;
mod tree_pair;
mod triangles;

pub(crate) use between::members_intersect;
pub use between::{distance, intersecting_triangles, intersects};
pub(crate) use descend::for_each_in_box;
pub(crate) use self_intersection::self_intersections;
