//! The broad phase: a dynamic AABB tree of fat boxes, with a cache of overlapping pairs.
//!
//! It is an eight-wide R-tree. Like a B-tree it grows at the root, so all leaves are equally deep
//! whatever the order of changes.

mod bulk;
mod fat_box;
mod filter;
mod node;
mod packet;
mod pair_cache;
mod pairs;
mod r_tree;
mod search;
mod tree;

pub(crate) use filter::Filter;
pub(crate) use packet::RayPacket;
pub use tree::{DynamicTree, Proxy};
