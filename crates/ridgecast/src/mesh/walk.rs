//! One ray's way through the wide tree.

use super::node::{Leaf, Link, WIDTH};
use super::slabs::Slabs;
use super::stack::Room;
use super::tree::WideTree;
use fearless_simd::{Simd, prelude::*};

/// What a walk does with the leaves that it reaches.
pub(super) trait Visitor {
    /// May lower `limit`, and says whether the walk is over.
    fn visit(&mut self, leaf: Leaf<'_>, limit: &mut i32) -> bool;

    #[inline(always)]
    fn count_node(&mut self) {}
}

/// Removes the lowest set bit, and gives its place.
#[inline(always)]
pub(super) fn take_lane(lanes: &mut u32) -> usize {
    let lane = lanes.trailing_zeros() as usize % WIDTH;
    *lanes &= lanes.wrapping_sub(1);
    lane
}

impl WideTree {
    /// Nearer children first, skipping those that the limit has since put out of reach.
    #[inline(always)]
    pub fn walk_in_order<S: Simd>(
        &self,
        slabs: &Slabs<S>,
        mut limit: i32,
        visitor: &mut impl Visitor,
    ) {
        // An entry is a time above a link, so that one comparison orders both.
        let mut room = Room::<u64>::new();
        let mut waiting = room.stack();
        let mut link = Link::ROOT;
        loop {
            if link.is_leaf() {
                visitor.visit(Leaf::at(&self.leaves, link), &mut limit);
            } else {
                visitor.count_node();
                let node = &self.nodes[link.0 as usize];
                let (mut lanes, times) = slabs.cull(node, limit);
                if lanes != 0 {
                    let lane = take_lane(&mut lanes);
                    link = node.children[lane];
                    self.fetch(link);
                    if lanes == 0 {
                        continue;
                    }
                    let times = times.to_array();
                    let entry = |lane: usize| {
                        u64::from(times[lane] as u32) << 32 | u64::from(node.children[lane].0)
                    };
                    let (first, second) = (entry(lane), entry(take_lane(&mut lanes)));
                    self.fetch(Link(second as u32));
                    let mut nearest = first.min(second);
                    waiting.push(first.max(second));
                    let mut sorted = 1;
                    while lanes != 0 {
                        let next = entry(take_lane(&mut lanes));
                        self.fetch(Link(next as u32));
                        waiting.insert(nearest.max(next), sorted);
                        (nearest, sorted) = (nearest.min(next), sorted + 1);
                    }
                    link = Link(nearest as u32);
                    continue;
                }
            }
            loop {
                let Some(entry) = waiting.pop() else { return };
                if (entry >> 32) as i32 <= limit {
                    link = Link(entry as u32);
                    break;
                }
            }
        }
    }

    /// In any order, until the visitor is done. Says whether it was.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &self,
        slabs: &Slabs<S>,
        mut limit: i32,
        visitor: &mut impl Visitor,
    ) -> bool {
        let mut room = Room::<Link>::new();
        let mut waiting = room.stack();
        let mut link = Link::ROOT;
        loop {
            if link.is_leaf() {
                if visitor.visit(Leaf::at(&self.leaves, link), &mut limit) {
                    return true;
                }
            } else {
                let node = &self.nodes[link.0 as usize];
                let mut lanes = slabs.cull(node, limit).0;
                if lanes != 0 {
                    link = node.children[take_lane(&mut lanes)];
                    self.fetch(link);
                    while lanes != 0 {
                        waiting.push(link);
                        link = node.children[take_lane(&mut lanes)];
                        self.fetch(link);
                    }
                    continue;
                }
            }
            let Some(next) = waiting.pop() else { return false };
            link = next;
        }
    }

    #[inline(always)]
    pub fn fetch(&self, link: Link) {
        let leaf = self.leaves.as_ptr().wrapping_add(link.first() * super::node::ROWS);
        let node = self.nodes.as_ptr().wrapping_add(link.0 as usize).cast();
        let start: *const f32 = std::hint::select_unpredictable(link.is_leaf(), leaf, node);
        for line in 0..4 {
            crate::memory::prefetch(start.wrapping_add(16 * line));
        }
    }
}
