//! The broad phase: a dynamic AABB tree of fat boxes, with a cache of overlapping pairs.
//!
//! It is an eight-wide R-tree. Like a B-tree it grows at the root, so all leaves are equally deep
//! whatever the order of changes.
//!
//! While few boxes move, they are reinserted one by one when they leave their fat boxes. While many do,
//! fat boxes and cached pairs cost more than they save. The tree is then tight: each frame refits it to the
//! exact boxes, and finds all pairs anew.

mod bulk;
mod coarse_node;
mod fat_box;
mod filter;
mod node;
mod packet;
mod pair_cache;
mod pairs;
mod proxy;
mod r_tree;
mod search;
mod self_traversal;
mod stream;
mod tree;
mod upkeep;

pub(crate) use filter::Filter;
pub(crate) use packet::{Limits, RayPacket};
pub use proxy::Proxy;
pub(crate) use search::Measures;
pub(crate) use stream::STREAM_SIZE;
pub use tree::DynamicTree;
