//! Visits the leaves that a ray may hit, front to back.
//!
//! A ray is monotone in x and y. Taking a node's children row by row, with rows and columns
//! flipped to run the ray's way, therefore meets them in the ray's own order, without sorting.
//! The whole stack is one mask of waiting children per level.

use super::probe::{Frame, Probe};
use super::tree::{BRANCHING, HeightTree, MAX_LEVELS};
use crate::math::Ray;
use fearless_simd::Simd;

/// For each pair of direction signs, the low and the high byte of a lane mask in visiting order.
static IN_VISITING_ORDER: [[[u16; 256]; 2]; 4] = {
    let mut table = [[[0; 256]; 2]; 4];
    let mut entry = 0;
    while entry < 4 * 16 * 256 {
        let (signs, lane, byte) = (entry / (16 * 256), entry / 256 % 16, entry % 256);
        if byte >> (lane % 8) & 1 == 1 {
            table[signs][lane / 8][byte] |= 1 << (lane as u32 ^ lane_flip(signs as u32));
        }
        entry += 1;
    }
    table
};

/// XOR with this turns a lane into its place in the visiting order, and back.
#[inline(always)]
const fn lane_flip(signs: u32) -> u32 {
    (signs & 1) * 0b0011 + (signs & 2) / 2 * 0b1100
}

/// What a walk has just moved to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Node,
    Leaf,
    End,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Walk {
    pub probe: Probe,
    /// The south-west leaf of the current node, or the current leaf.
    pub leaf: [u32; 2],
    /// 0 at a leaf, and one more than the level at a node.
    height: u32,
    /// One bit for each level that has children waiting.
    waiting_levels: u32,
    waiting: [u16; MAX_LEVELS],
}

impl Walk {
    /// Places the walk before its first stop.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, tree: &HeightTree, frame: &Frame, ray: &Ray) {
        self.waiting_levels = 0;
        let Some(probe) = Probe::new(simd, frame, ray) else { return };
        self.probe = probe;
        self.leaf = [0, 0];
        self.height = tree.root_level as u32 + 1;
        self.open_node(simd, tree);
    }

    /// Queues the children of the current node that the ray may enter.
    #[inline(always)]
    pub fn open_node<S: Simd>(&mut self, simd: S, tree: &HeightTree) {
        let level = (self.height as usize).wrapping_sub(1) % MAX_LEVELS;
        let layout = tree.levels[level];
        let corner = [self.leaf[0] >> (2 * level), self.leaf[1] >> (2 * level)];
        let index = layout.first
            + corner[1] / BRANCHING as u32 * layout.columns
            + corner[0] / BRANCHING as u32;
        let entered =
            self.probe.cull_children(simd, &tree.nodes[index as usize], corner, layout.child_side);
        let [low, high] = &IN_VISITING_ORDER[self.probe.signs as usize % 4];
        self.waiting[level] = low[usize::from(entered & 0xff)] | high[usize::from(entered >> 8)];
        self.waiting_levels |= u32::from(entered != 0) << level;
    }

    /// Moves to the next waiting child. It has no branches, so that a batch can overlap many walks.
    #[inline(always)]
    pub fn advance(&mut self) -> Stop {
        let has_ended = self.waiting_levels == 0;
        let level = self.waiting_levels.trailing_zeros() % MAX_LEVELS as u32;
        let waiting = self.waiting[level as usize];
        let lane = waiting.trailing_zeros() ^ lane_flip(self.probe.signs);
        let rest = waiting & waiting.wrapping_sub(1);
        self.waiting[level as usize] = rest;
        self.waiting_levels &= !(u32::from(rest == 0) << level);
        let parent = !3 << (2 * level);
        self.leaf = [
            self.leaf[0] & parent | (lane & 3) << (2 * level),
            self.leaf[1] & parent | (lane >> 2) << (2 * level),
        ];
        self.height = level;
        if has_ended {
            Stop::End
        } else if level == 0 {
            Stop::Leaf
        } else {
            Stop::Node
        }
    }

    /// Moves to the next leaf, or returns false.
    #[inline(always)]
    pub fn next_leaf<S: Simd>(&mut self, simd: S, tree: &HeightTree) -> bool {
        loop {
            match self.advance() {
                Stop::Node => self.open_node(simd, tree),
                stop => return stop == Stop::Leaf,
            }
        }
    }
}
