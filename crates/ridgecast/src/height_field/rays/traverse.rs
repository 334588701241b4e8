//! Visits the leaves that a ray may hit, front to back.
//!
//! A ray is monotone in x and y. Taking a node's children row by row, with rows and columns
//! flipped to run the ray's way, therefore meets them in the ray's own order, without sorting.

use super::slab_test::Beam;
use crate::height_field::index::Index;
use crate::height_field::tree::{BRANCHING, HeightTree, MAX_LEVELS};
use fearless_simd::Simd;
use std::hint::black_box;
use std::ops::ControlFlow::{self, Continue};

/// A leaf that a beam may enter.
#[derive(Clone, Copy)]
pub(crate) struct Reached {
    pub leaf: Index,
    pub height_range: [f32; 2],
}

impl HeightTree {
    #[inline(always)]
    pub fn leaf(&self, leaf: Index) -> Reached {
        let (node, lane) =
            (self.node(0, leaf.parent()), leaf.x() % BRANCHING + leaf.y() % BRANCHING * BRANCHING);
        Reached { leaf, height_range: [node.0[0][lane], node.0[1][lane]] }
    }

    /// Comes down from the root, and calls `visit` with each leaf until it breaks.
    #[inline(always)]
    #[allow(clippy::redundant_closure, reason = "a call through `&mut` would not be inlined")]
    pub fn walk<S: Simd>(
        &self,
        simd: S,
        beam: &Beam,
        mut visit: impl FnMut(Reached) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // For each level, the children that are still to be visited, in visiting order.
        let mut waiting = [0u16; MAX_LEVELS];
        let (mut level, mut at) = (self.root_level, Index::default());
        loop {
            let mut turns = 0;
            if level == 0 {
                self.walk_lowest_node(
                    simd,
                    beam,
                    at,
                    #[inline(always)]
                    |reached| visit(reached),
                )?;
            } else {
                turns = black_box(beam).cull_children(simd, self.node(level, at), level, at);
            }
            while turns == 0 {
                if level == self.root_level {
                    return Continue(());
                }
                (level, at) = (level + 1, at.parent());
                turns = waiting[level % MAX_LEVELS].into();
            }
            waiting[level % MAX_LEVELS] = (turns & (turns - 1)) as u16;
            (level, at) = (level - 1, at.child(beam.heading.first(turns).0));
        }
    }

    /// The same for the leaves of one node.
    #[inline(always)]
    pub fn walk_lowest_node<S: Simd>(
        &self,
        simd: S,
        beam: &Beam,
        at: Index,
        mut visit: impl FnMut(Reached) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let node = self.node(0, at);
        // Left to itself, the compiler widens the beam's numbers to vectors once and spills those,
        // which costs more than a ray's two or three node tests save.
        let beam = black_box(beam);
        let mut turns = beam.cull_children(simd, node, 0, at);
        while turns != 0 {
            let (within, lane) = beam.heading.first(turns);
            turns &= turns - 1;
            let height_range = [node.0[0][lane], node.0[1][lane]];
            visit(Reached { leaf: at.child(within), height_range })?;
        }
        Continue(())
    }
}
