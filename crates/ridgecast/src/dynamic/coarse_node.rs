//! Nodes rounded to 16 bits, in which all 64 pairs of lanes are tested in a few instructions.
//!
//! Sides are rounded to whole steps, and only the low bits of those are kept. That serves a world of any
//! size, since two small nodes that meet have sides whose differences fit. Rounding keeps the order, so
//! only lanes with sides on the same step are left in doubt.

use super::node::{MAX_HEIGHT, RTreeNode, WIDTH};
use super::r_tree::RTree;
use crate::memory::{held, prefetch_run};
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f64x8, i16x8, i16x32, i64x8, prelude::*};
use std::array::from_fn;

/// The steps in the three edges of a typical leaf. With more, fewer pairs are in doubt, but fewer nodes
/// are small enough.
const STEPS_PER_GIRTH: f64 = 3072.0;

/// The most steps along an edge of a node. The sides of two that meet are within twice that of each other.
const LONGEST_EDGE: f64 = 8000.0;

/// An unused lane starts this far beyond a side of its node. That is past all sides of any node that it
/// meets, and not so far that a difference overflows.
const OUT_OF_REACH: i16 = 16_100;

/// Adding this leaves the nearest whole number in a float's lowest bits, if that is under 2^51.
const ROUNDER: f64 = (3u64 << 51) as f64;
const FARTHEST: f64 = (1u64 << 50) as f64;

/// A tree with fewer nodes is not worth rounding.
const LEAST_NODES: usize = 8;

/// Byte shuffles that fill each block of eight with one lane: the first four, and the last four.
const REPEATED_LANES: [[u8; 64]; 2] = {
    let (mut table, mut byte) = ([[0; 64]; 2], 0);
    while byte < 128 {
        table[byte / 64][byte % 64] = (byte / 16 * 2 + byte % 2) as u8;
        byte += 1;
    }
    table
};

/// One byte for each lane of a node, with a bit for each lane of another.
#[derive(Clone, Copy, Default)]
pub(super) struct Meetings {
    pub possible: u64,
    pub certain: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct CoarseNode {
    low: [[i16; WIDTH]; 3],
    high: [[i16; WIDTH]; 3],
    pub links: [u32; WIDTH],
}

impl CoarseNode {
    #[inline(always)]
    fn set<S: Simd>(&mut self, simd: S, node: &RTreeNode, steps_per_metre: f64) {
        for (rows, sides) in [(&mut self.low, &node.low), (&mut self.high, &node.high)] {
            let mut steps = [i64x8::splat(simd, 0); 3];
            for (steps, row) in steps.iter_mut().zip(sides) {
                *steps = (f64x8::load_array_ref(simd, row) * steps_per_metre + ROUNDER).bitcast();
            }
            let [x, y, z] = steps;
            let narrow = simd.narrow_i32x16(simd.narrow_i64x8(x, y), simd.narrow_i64x8(z, z));
            rows.as_flattened_mut().copy_from_slice(&narrow.to_array()[..3 * WIDTH]);
        }
        self.links = node.links;
        let anchor = self.low[0][0];
        for lane in node.len()..WIDTH {
            (self.low[0][lane], self.high[0][lane]) = (anchor.wrapping_add(OUT_OF_REACH), anchor);
        }
    }

    /// Both nodes must be small, and within a step of each other.
    #[inline(always)]
    pub fn meetings<S: Simd>(&self, simd: S, other: &Self) -> Meetings {
        let mut meetings = Meetings::default();
        for (half, shuffle) in REPEATED_LANES.into_iter().enumerate() {
            let mut least = i16x32::splat(simd, i16::MAX);
            for axis in 0..3 {
                let low = in_blocks(simd, &self.low[axis]).swizzle_dyn_within_blocks(shuffle);
                let high = in_blocks(simd, &self.high[axis]).swizzle_dyn_within_blocks(shuffle);
                let above = high - in_blocks(simd, &other.low[axis]);
                least = least.min(above.min(in_blocks(simd, &other.high[axis]) - low));
            }
            meetings.possible |= least.simd_gt(-1).to_bitmask() << (32 * half);
            meetings.certain |= least.simd_gt(0).to_bitmask() << (32 * half);
        }
        meetings
    }
}

#[inline(always)]
fn in_blocks<S: Simd>(simd: S, row: &[i16; WIDTH]) -> i16x32<S> {
    i16x32::block_splat(i16x8::load_array_ref(simd, row))
}

/// A copy of a tree, node for node.
#[derive(Clone, Default)]
pub(super) struct CoarseTree {
    pub nodes: Vec<CoarseNode>,
    /// Of the other nodes, only the links mean anything.
    pub is_small: Vec<bool>,
}

impl CoarseTree {
    #[inline(always)]
    pub fn copy<S: Simd>(&mut self, simd: S, tree: &RTree) {
        self.nodes.resize(tree.nodes.len(), CoarseNode::default());
        self.is_small.resize(tree.nodes.len(), false);
        let steps_per_metre = STEPS_PER_GIRTH / typical_girth(tree);
        let is_small = |bounds: Aabb| {
            (bounds.size().largest() * steps_per_metre <= LONGEST_EDGE)
                & (bounds.min().sum_of_magnitudes() * steps_per_metre <= FARTHEST)
        };
        let mut waiting = ArrayVec::<u32, { WIDTH * MAX_HEIGHT }>::new();
        waiting.push(tree.root);
        self.is_small[tree.root as usize] = false;
        while let Some(index) = waiting.pop() {
            // A build puts each node after those below it, so this goes through them backward.
            prefetch_run(&tree.nodes, (index as usize).wrapping_sub(2 * WIDTH), 1);
            prefetch_run(&self.nodes, (index as usize).wrapping_sub(2 * WIDTH), 1);
            let node = tree.node(index);
            self.nodes[index as usize].set(simd, node, steps_per_metre);
            for lane in 0..if node.height > 0 { node.len() } else { 0 } {
                self.is_small[node.links[lane] as usize] = is_small(node.lane(lane));
                waiting.push(node.links[lane]);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.nodes) + held(&self.is_small)
    }
}

/// The median of a few leaves. It is 0 if the tree is to stay as it is, which makes no node small.
fn typical_girth(tree: &RTree) -> f64 {
    const SAMPLES: usize = 9;
    if tree.nodes.len() < LEAST_NODES {
        return 0.0;
    }
    let mut girths: [f64; SAMPLES] = from_fn(|sample| {
        let (mut node, mut path) =
            (tree.node(tree.root), (sample as u32).wrapping_mul(0x9e37_79b9) as usize);
        while node.height > 0 {
            (node, path) = (tree.node(node.links[path % node.len()]), path / node.len());
        }
        node.bounds().size().sum_of_magnitudes()
    });
    crate::sort::sort_by(&mut girths, f64::total_cmp);
    girths[SAMPLES / 2].max(0.0)
}
