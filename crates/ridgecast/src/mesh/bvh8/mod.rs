//! The BVH8 of a mesh: a tree with eight children to a node, and up to eight triangles to a leaf.
//!
//! A binary tree is built first, by binned SAH or as an LBVH, and then collapsed. Where slanted
//! slivers spoil the SAH tree, its nodes have frames of their own.

mod collapse;
pub(super) mod frames;
pub(crate) mod layout;
pub(super) mod refit;

use super::options::Quality;
use super::surface::Surface;
use crate::bvh::build::regroup::regroup;
use crate::bvh::build::slivers::{Slivers, is_sliver};
use crate::bvh::build::{Costs, PrimitiveRef, Topology, lbvh, sah};
use crate::error::Error;
use crate::math::{greater, lesser};
use crate::memory::{collected, filled, reserved};
use crate::simd::SimdPath;
use bytemuck::Zeroable;
use collapse::{Subtree, collapse};
use frames::Frames;
use layout::{
    CacheLine, FRAME_WORD, INDEX_ROW, LINE_WORDS, LINK_ROW, Link, NODE_WORDS, REACH, SIDE_ROWS,
    WIDTH, Words, leaf_words,
};
use std::array::from_fn;

/// Testing a wide node costs about as much as testing a leaf, and several binary nodes make one wide node.
const COSTS: Costs = Costs { traversal: 0.25, block_bits: WIDTH.ilog2(), max_leaf_size: WIDTH };

#[derive(Clone)]
pub(crate) struct Bvh8 {
    pub lines: Vec<CacheLine>,
    /// The word at which each node starts, in order.
    pub node_starts: Vec<u32>,
    pub frames: Frames,
}

impl Bvh8 {
    /// Chooses the shape. A refit fills in the coordinates and boxes.
    pub fn plan(surface: &Surface, quality: Quality, path: SimdPath) -> Result<Self, Error> {
        let reference = |index: usize| {
            let [a, b, c] = surface.corners(index);
            let min = from_fn(|axis| lesser(lesser(a[axis], b[axis]), c[axis]));
            let max = from_fn(|axis| greater(greater(a[axis], b[axis]), c[axis]));
            PrimitiveRef::new(min, max, index)
        };
        let boxes = (0..surface.triangles.len()).map(reference);
        let topology = match quality {
            Quality::High => {
                let mut references = collected(boxes)?;
                let each = references.iter().enumerate();
                let is_sliver =
                    collected(each.map(|(at, own)| is_sliver(surface.corners(at), own)))?;
                let upright = regroup(sah::build(&mut references, COSTS, path)?, &references)?;
                drop(references);
                let slivers = Slivers {
                    is_sliver: &is_sliver,
                    triangle: &|index| surface.local_triangle(index),
                    reference: &|index| reference(index as usize),
                    costs: COSTS,
                    path,
                };
                if is_sliver.contains(&true) { slivers.orient(upright)? } else { upright }
            }
            Quality::Fast => {
                lbvh::build(&collected(boxes.map(|reference| reference.positions()))?, WIDTH)?
            }
        };
        Self::lay_out(&topology, surface)
    }

    fn lay_out(topology: &Topology, surface: &Surface) -> Result<Self, Error> {
        let nodes = collapse(topology)?;
        let triangles_of = |child: &Subtree| {
            let branch = topology.nodes[child.branch as usize];
            &topology.order[child.first as usize..]
                [..if branch.to_right == 0 { branch.count as usize } else { 0 }]
        };
        let leaves = topology.nodes.iter().filter(|branch| branch.to_right == 0);
        let length = nodes.len() * NODE_WORDS
            + leaves.map(|leaf| leaf_words(leaf.count as usize)).sum::<usize>();
        if u32::try_from(length).is_err() {
            let remedy = "their tree would pass 16 GiB; split the mesh";
            return Err(Error::invalid("the number of triangles", topology.order.len(), remedy));
        }

        let mut tree = Self {
            lines: filled(CacheLine::zeroed(), (length + REACH) / LINE_WORDS)?,
            node_starts: reserved(nodes.len())?,
            frames: Frames::default(),
        };
        let (words, mut end): (&mut [u32], _) = (bytemuck::cast_slice_mut(&mut tree.lines), 0);
        for node in nodes {
            let (start, (parent, lane)) = (end, node.parent);
            tree.node_starts.push(start as u32);
            let above = tree.node_starts[parent as usize] as usize;
            let starts_orientation = start != 0 && topology.is_oriented_root(node.subtree.branch);
            words[above + LINK_ROW + usize::from(lane)] =
                start as u32 + if starts_orientation { Link::ORIENTED } else { 0 };
            if starts_orientation || words[above + FRAME_WORD] != 0 {
                let own = &topology.order[node.subtree.first as usize..]
                    [..topology.nodes[node.subtree.branch as usize].count as usize];
                words[start + FRAME_WORD] =
                    tree.frames.choose(words[above + FRAME_WORD], own, surface);
            }
            if starts_orientation {
                tree.frames.roots.push(Link(start as u32));
            }
            for (row, side) in words[start + SIDE_ROWS..][..6 * WIDTH]
                .chunks_mut(WIDTH)
                .zip([f32::INFINITY, f32::NEG_INFINITY].iter().cycle())
            {
                row.fill(side.to_bits());
            }
            end += NODE_WORDS;
            // An inner child has no triangles, and sets its own link when its turn comes.
            for (lane, triangles) in node.children().iter().map(triangles_of).enumerate() {
                words[start + LINK_ROW + lane] = (end + triangles.len()) as u32;
                words[end + INDEX_ROW * triangles.len()..][..triangles.len()]
                    .copy_from_slice(triangles);
                end += leaf_words(triangles.len());
            }
        }
        Ok(tree)
    }

    #[inline(always)]
    pub fn words(&self) -> Words<'_> {
        Words(bytemuck::must_cast_slice(&self.lines))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lines) + size_of_val(&*self.node_starts) + self.frames.bytes()
    }
}
