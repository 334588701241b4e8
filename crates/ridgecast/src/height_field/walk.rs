//! Visits the leaves that a ray may hit, front to back.
//!
//! A ray is monotone in x and y. Taking a node's children row by row, with rows and columns
//! flipped to run the ray's way, therefore meets them in the ray's own order, without sorting.

use super::beam::Beam;
use super::heading::Heading;
use super::index::Index;
use super::tree::{HeightTree, MAX_LEVELS};
use fearless_simd::Simd;
use std::ops::ControlFlow;

/// A leaf that a beam may enter.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub leaf: Index,
    pub height_range: [f32; 2],
}

/// The children of one node that are still to be visited.
#[derive(Clone, Copy, Default)]
struct Waiting {
    parent: Index,
    /// One bit each, in visiting order.
    turns: u32,
    level: u32,
}

impl HeightTree {
    /// Calls `visit` with each leaf until it breaks, and says whether it did.
    ///
    /// A beam that starts near the ground starts at the node around it and climbs as it needs to.
    /// Those nodes are known in advance, so unlike a descent, no test waits for the one before.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        simd: S,
        beam: &Beam,
        mut visit: impl FnMut(Reached) -> ControlFlow<()>,
    ) -> bool {
        let heading = Heading::of(beam.signs);
        let mut stack = [Waiting::default(); MAX_LEVELS];
        let mut depth = 0;
        let (mut top_level, mut top) = match beam.start {
            Some(cell) => (0, cell.parent().parent()),
            None => (self.root_level, Index::default()),
        };
        let (mut level, mut at, mut unvisited) = (top_level, top, u32::MAX);
        loop {
            let node = self.node(level, at);
            let entered = beam.cull_children(simd, node, heading.planes(level), at);
            let mut turns = heading.in_visiting_order(entered) & unvisited;
            unvisited = u32::MAX;
            if level == 0 {
                while turns != 0 {
                    let (within, lane) = heading.first(turns);
                    turns &= turns - 1;
                    let height_range = [node.0[0][lane], node.0[1][lane]];
                    if visit(Reached { leaf: at.child(within), height_range }).is_break() {
                        return true;
                    }
                }
            }
            let next = if turns != 0 {
                Waiting { parent: at, turns, level: level as u32 - 1 }
            } else if depth > 0 {
                depth -= 1;
                stack[depth % MAX_LEVELS]
            } else if top_level < self.root_level {
                unvisited = heading.turns_after(top.lane());
                (top_level, top) = (top_level + 1, top.parent());
                (level, at) = (top_level, top);
                continue;
            } else {
                return false;
            };
            let later = next.turns & next.turns.wrapping_sub(1);
            stack[depth % MAX_LEVELS] = Waiting { turns: later, ..next };
            depth += usize::from(later != 0);
            (level, at) = (next.level as usize, next.parent.child(heading.first(next.turns).0));
        }
    }
}
