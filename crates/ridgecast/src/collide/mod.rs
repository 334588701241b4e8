//! The midphase and narrow phase for surfaces: a shape against any tree of triangles, and any
//! geometry against any other.

mod active_edges;
mod contacts;
mod flush_solids;
mod geometry_pair;
mod ghost_contacts;
mod leaf_pair;
mod local_triangle;
mod manifold_collector;
mod midphase;
mod neighbours;
mod scaled_tree;
mod self_intersection;
mod shape_bounds;
mod shape_queries;
mod surface_contacts;
mod surroundings;
mod traverse;
mod tree_pair;
mod triangle_intersection;
mod turning;
mod underside;
mod way_out;

pub(crate) use flush_solids::smoothed;
pub(crate) use geometry_pair::members_intersect;
pub use geometry_pair::{distance, intersecting_triangles, intersects};
pub(crate) use midphase::Surface;
pub(crate) use neighbours::Neighbours;
pub(crate) use scaled_tree::{ScaledTree, before_scaling};
pub(crate) use self_intersection::self_intersections;
pub(crate) use shape_queries::clearance_of;
pub(crate) use surface_contacts::gather_contacts;
pub(crate) use surroundings::Surroundings;
pub(crate) use traverse::for_each_at_vertex;
