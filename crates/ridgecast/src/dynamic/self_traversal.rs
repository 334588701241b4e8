//! Traverses the tree against itself. All leaves are equally deep, so two nodes always open together.

use super::coarse_node::{CoarseTree, Meetings};
use super::node::{MAX_HEIGHT, WIDTH};
use super::pair_cache::Candidate;
use super::r_tree::RTree;
use crate::memory::prefetch_run;
use crate::simd::lanes::set_bits;
use crate::simd::outlined;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use std::hint::select_unpredictable;

/// One bit for each pair of lanes.
const LATER_LANES: u64 = 0x0080_c0e0_f0f8_fcfe;
const OWN_LANE: u64 = 0x8040_2010_0804_0201;

/// Pairs of leaves wait until there are this many. They are then in the cache, and are tested in a loop
/// that has no branch to mispredict.
const BATCH: usize = WIDTH * WIDTH;

pub(super) struct SelfTraversal<'a> {
    pub tree: &'a RTree,
    pub coarse: &'a CoarseTree,
}

impl SelfTraversal<'_> {
    /// Adds every two slots whose boxes in the leaves meet, and a few that nearly do. Those in doubt are
    /// not marked as meeting.
    #[inline(always)]
    pub fn pair_all<S: Simd>(&self, simd: S, candidates: &mut Vec<Candidate>) {
        let mut inner = ArrayVec::<([u32; 2], u8), { WIDTH * WIDTH * MAX_HEIGHT }>::new();
        let mut leaves = ArrayVec::<[u32; 2], { 2 * BATCH }>::new();
        match self.tree.node(self.tree.root).height {
            0 => leaves.push([self.tree.root; 2]),
            height => inner.push(([self.tree.root; 2], height)),
        }
        while !(inner.is_empty() && leaves.is_empty()) {
            while leaves.len() < BATCH
                && let Some((pair, height)) = inner.pop()
            {
                // Within one node each pair comes once, and an inner lane pairs with itself too.
                for bit in
                    set_bits::<64>(self.meetings(simd, pair, LATER_LANES | OWN_LANE).possible)
                {
                    let links = self.links(pair, bit);
                    links
                        .iter()
                        .for_each(|&link| prefetch_run(&self.coarse.nodes, link as usize, 1));
                    if height == 1 { leaves.push(links) } else { inner.push((links, height - 1)) }
                }
            }
            self.pair_leaves(simd, &leaves, candidates);
            leaves.clear();
        }
    }

    #[inline(always)]
    fn pair_leaves<S: Simd>(&self, simd: S, leaves: &[[u32; 2]], candidates: &mut Vec<Candidate>) {
        let RTree { filters, is_filtered, .. } = self.tree;
        let (mut pending, mut count) = ([(Meetings::default(), [0; 2]); 2 * BATCH], 0);
        for &pair in leaves {
            let meetings = self.meetings(simd, pair, LATER_LANES);
            pending[count % (2 * BATCH)] = (meetings, pair);
            count += usize::from(meetings.possible != 0);
        }
        // Each round takes one bit from every pair of leaves that has any left.
        while count > 0 {
            for place in 0..std::mem::take(&mut count) {
                let (Meetings { possible, certain }, pair) = pending[place % (2 * BATCH)];
                let bit = possible.trailing_zeros() as usize % 64;
                let [one, other] = self.links(pair, bit);
                if !is_filtered || filters[one as usize].matches(&filters[other as usize]) {
                    candidates.push(Candidate::new(one, other, certain >> bit & 1 == 1));
                }
                let possible = possible & possible.wrapping_sub(1);
                pending[count % (2 * BATCH)] = (Meetings { possible, certain }, pair);
                count += usize::from(possible != 0);
            }
        }
    }

    #[inline(always)]
    fn links(&self, [first, second]: [u32; 2], bit: usize) -> [u32; 2] {
        let nodes = &self.coarse.nodes;
        [nodes[first as usize].links[bit / WIDTH], nodes[second as usize].links[bit % WIDTH]]
    }

    /// Of a node with itself, only the pairs of lanes in `own` count.
    #[inline(always)]
    fn meetings<S: Simd>(&self, simd: S, [first, second]: [u32; 2], own: u64) -> Meetings {
        let (Self { tree, coarse }, one, other) = (self, first as usize, second as usize);
        if tree.is_filtered && !tree.node(first).filter.matches(&tree.node(second).filter) {
            return Meetings::default();
        }
        let Meetings { possible, certain } = if coarse.is_small[one] & coarse.is_small[other] {
            coarse.nodes[one].meetings(simd, &coarse.nodes[other])
        } else {
            let lanes =
                outlined!(simd => tree.node(first).overlapping_lanes(simd, tree.node(second)));
            Meetings { possible: lanes, certain: lanes }
        };
        Meetings {
            possible: possible & select_unpredictable(first == second, own, u64::MAX),
            certain,
        }
    }
}
