//! What every builder makes: a binary tree without volumes.

use crate::limits::MAX_TREE_DEPTH;

#[derive(Default)]
pub(crate) struct Topology {
    /// Each node comes just before its left subtree, and that before its right one.
    pub nodes: Vec<Branch>,
    /// The primitives, leaf by leaf.
    pub order: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Branch {
    /// Grows with the chance that a ray comes here. Only the builders that meshes use set it.
    pub weight: f32,
    /// The primitives below.
    pub count: u32,
    /// How many nodes later the right child comes; 0 in a leaf.
    pub to_right: u32,
}

/// The terms of the surface area heuristic, in units of one intersection test.
#[derive(Clone, Copy)]
pub(crate) struct Costs {
    pub traversal: f32,
    /// One test covers 2 to this power primitives.
    pub block_bits: u32,
    pub max_leaf_size: usize,
}

impl Costs {
    #[inline(always)]
    pub fn of_leaf(&self, count: u32) -> f32 {
        ((count + (1 << self.block_bits) - 1) >> self.block_bits) as i32 as f32
    }
}

/// Whether the subtree must be split into equal halves from here on, to stay within the depth limit.
pub(super) fn must_halve(depth: usize, count: usize) -> bool {
    depth + count.next_power_of_two().ilog2() as usize >= MAX_TREE_DEPTH
}
