//! What every builder makes: a binary tree without volumes.

use crate::error::Error;
use crate::limits::MAX_TREE_DEPTH;
use crate::memory::reserved;

#[derive(Default)]
pub(crate) struct Topology {
    /// Each node comes just before its left subtree, and that before its right one.
    pub nodes: Vec<Branch>,
    /// The primitives, leaf by leaf.
    pub order: Vec<u32>,
    /// The inner nodes below which boxes are oriented, in order. Only a mesh has any.
    pub oriented_roots: Vec<u32>,
}

impl Topology {
    pub(super) fn with_room_for(other: &Self) -> Result<Self, Error> {
        let (nodes, order) = (reserved(other.nodes.len())?, reserved(other.order.len())?);
        Ok(Self { nodes, order, ..Self::default() })
    }

    /// The nodes and primitives from a node down, given the place of its first primitive.
    pub(super) fn subtree(&self, branch: usize, first: usize) -> (&[Branch], &[u32]) {
        let mut last = branch;
        while self.nodes[last].to_right != 0 {
            last += self.nodes[last].to_right as usize;
        }
        (&self.nodes[branch..=last], &self.order[first..][..self.nodes[branch].count as usize])
    }

    pub(super) fn append(&mut self, nodes: &[Branch], order: &[u32]) {
        self.nodes.extend(nodes);
        self.order.extend(order);
    }

    pub fn is_oriented_root(&self, branch: u32) -> bool {
        self.oriented_roots.binary_search(&branch).is_ok()
    }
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

/// The most links from the first node down to a leaf.
pub(super) fn depth_below(subtree: &[Branch]) -> usize {
    match subtree[0].to_right as usize {
        0 => 0,
        right => 1 + depth_below(&subtree[1..]).max(depth_below(&subtree[right..])),
    }
}
