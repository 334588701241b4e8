//! The broad phase: a tree of boxes that come, go and move.
//!
//! It is an R-tree (Guttman, 1984) of eight lanes. Like a B-tree it grows at the root, so all leaves
//! are equally deep whatever the order of changes.

mod bulk;
mod drift;
mod node;
mod pairs;
mod search;
mod structure;
mod tree;

pub use tree::{DynamicTree, Proxy};
