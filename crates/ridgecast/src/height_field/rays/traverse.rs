//! Front-to-back traversal of the min-max tree, from the root or along a [DDA](super::dda).
//!
//! A ray is monotone in x and y. Taking a node's children row by row, with rows and columns flipped to
//! run the ray's way, therefore meets them in the ray's own order, without sorting.

use super::cull_ray::{CullRay, CullSpace};
use super::dda::Dda;
use super::slab_test::SlabRay;
use super::triangle_cull::TriangleCull;
use crate::height_field::index::Index;
use crate::height_field::tree::{HeightTree, LeafBox, MAX_LEVELS};
use fearless_simd::Simd;
use std::hint::black_box;
use std::ops::ControlFlow::{self, Continue};

/// How a ray finds the lowest nodes that it may enter.
#[derive(Clone, Copy)]
pub(super) enum Method {
    /// The ray certainly misses the map.
    Miss,
    Dda(Dda),
    /// The ray is too long for a DDA.
    FromRoot,
}

impl Method {
    /// Reads nothing of the map.
    #[inline(always)]
    pub fn choose<S: Simd>(space: &CullSpace, ray: &CullRay<S>, slabs: &SlabRay) -> Self {
        let [enter, leave] = slabs.clip(ray.step.simd, &space.corners);
        match enter > leave {
            true => Self::Miss,
            false => {
                Dda::new(ray, [enter, leave], space.corners[1]).map_or(Self::FromRoot, Self::Dda)
            }
        }
    }
}

/// One ray, ready for its box and triangle tests. It borrows its parts: copying them right after they
/// are written would stall the processor, and cost a single ray a tenth of its time.
#[derive(Clone, Copy)]
pub(super) struct TraversalRay<'a> {
    pub slabs: &'a SlabRay,
    pub triangles: &'a TriangleCull,
}

impl HeightTree {
    /// Descends from the root, and calls `visit` with each lowest node that the ray may enter, until it breaks.
    #[inline(always)]
    pub(super) fn for_each_lowest_node<S: Simd>(
        &self,
        simd: S,
        ray: &SlabRay,
        mut visit: impl FnMut(Index) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // For each level, the children that are still to be visited, in visiting order.
        let mut waiting = [0u16; MAX_LEVELS];
        let (mut level, mut at) = (self.root_level, Index::default());
        loop {
            let mut turns = 0;
            if level == 0 {
                visit(at)?;
            } else {
                turns = black_box(ray).cull_children(simd, self.node(level, at), level, at);
            }
            while turns == 0 {
                if level == self.root_level {
                    return Continue(());
                }
                (level, at) = (level + 1, at.parent());
                turns = waiting[level % MAX_LEVELS].into();
            }
            waiting[level % MAX_LEVELS] = (turns & (turns - 1)) as u16;
            (level, at) = (level - 1, at.child(ray.quadrant.first(turns).0));
        }
    }

    /// Calls `visit` with each leaf of a lowest node that the ray may enter, until it breaks.
    #[inline(always)]
    pub(super) fn for_each_leaf_of<S: Simd>(
        &self,
        simd: S,
        ray: &SlabRay,
        at: Index,
        mut visit: impl FnMut(LeafBox) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let node = self.node(0, at);
        // Otherwise the compiler broadcasts the ray's numbers to vectors once and spills those, which
        // costs more than it saves in a ray's two or three node tests.
        let ray = black_box(ray);
        let mut turns = ray.cull_children(simd, node, 0, at);
        while turns != 0 {
            let (within, lane) = ray.quadrant.first(turns);
            turns &= turns - 1;
            visit(LeafBox { leaf: at.child(within), height_range: node.child_range(lane) })?;
        }
        Continue(())
    }
}
