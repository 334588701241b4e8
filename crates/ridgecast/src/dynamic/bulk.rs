//! Bulk loading and refitting of the whole tree, for frames in which most things move.
//!
//! Nearly all the work of a build is to sort the boxes into the order of the leaves. That is a [`Plan`],
//! which needs no node and can be made a little at a time.

use super::node::{Entry, RTreeNode, WIDTH};
use super::r_tree::RTree;
use crate::math::{Vec3, greater, lesser};
use crate::memory::{held, prefetch_run};
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use std::cmp::Ordering;

/// How many boxes ahead a build fetches them.
const AHEAD: usize = 16;

/// A box while it is sorted.
#[derive(Clone, Copy)]
pub(super) struct Item {
    centre: [f32; 3],
    pub slot: u32,
}

impl Item {
    /// The centre must count from an origin among the boxes, or `f32` would not tell them apart.
    #[inline(always)]
    pub fn new(slot: u32, centre: Vec3) -> Self {
        Self { centre: centre.to_array().map(|at| at as f32), slot }
    }
}

/// A run of items that is to become `parts` children of a node at that height. In a leaf it is one part.
#[derive(Clone, Copy)]
struct Share {
    start: usize,
    len: usize,
    parts: usize,
    height: u32,
}

impl Share {
    fn of_node(start: usize, len: usize, height: u32, fill: usize) -> Self {
        Self {
            start,
            len,
            parts: if height == 0 { 1 } else { len.div_ceil(fill.pow(height)) },
            height,
        }
    }

    fn halves(self) -> [Self; 2] {
        let (parts, len) = (self.parts / 2, self.len * (self.parts / 2) / self.parts);
        let second = Self {
            start: self.start + len,
            len: self.len - len,
            parts: self.parts - parts,
            ..self
        };
        [Self { len, parts, ..self }, second]
    }
}

/// The order of the boxes in a tree that is split at medians.
#[derive(Clone, Default)]
pub(super) struct Plan {
    pub items: Vec<Item>,
    /// Children per node. The rest is room for insertions.
    pub fill: usize,
    unsorted: Vec<Share>,
}

impl Plan {
    /// Starts over, with the items as they are.
    pub fn start(&mut self, fill: usize) {
        self.fill = fill;
        self.unsorted.clear();
        self.unsorted.push(self.root());
    }

    fn root(&self) -> Share {
        let (len, fill) = (self.items.len(), self.fill);
        let height = (0..).find(|&height| len <= WIDTH * fill.pow(height)).unwrap_or(0);
        Share::of_node(0, len, height, fill)
    }

    pub fn is_complete(&self) -> bool {
        self.unsorted.is_empty()
    }

    /// The work of a whole plan, in items split.
    pub fn work(&self) -> usize {
        self.items.len() * (self.items.len() / self.fill).next_power_of_two().ilog2() as usize
    }

    /// Goes on until it has done that much work.
    pub fn advance(&mut self, mut work: usize) {
        while work > 0
            && let Some(share @ Share { start, len, parts, height }) = self.unsorted.pop()
        {
            if parts > 1 {
                let [first, second] = share.halves();
                split(&mut self.items[start..][..len], first.len);
                self.unsorted.extend([second, first]);
                work = work.saturating_sub(len);
            } else if height > 1 {
                self.unsorted.push(Share::of_node(start, len, height - 1, self.fill));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.items) + held(&self.unsorted)
    }
}

/// Moves the first `count` items along their widest spread to the front.
fn split(items: &mut [Item], count: usize) {
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    for item in items.iter() {
        low = std::array::from_fn(|axis| lesser(item.centre[axis], low[axis]));
        high = std::array::from_fn(|axis| greater(item.centre[axis], high[axis]));
    }
    let spread = |axis: usize| high[axis] - low[axis];
    let axis = (1..3).fold(0, |best, axis| if spread(axis) > spread(best) { axis } else { best });
    items.select_nth_unstable_by(count, |one, other| {
        one.centre[axis].partial_cmp(&other.centre[axis]).unwrap_or(Ordering::Equal)
    });
}

impl RTree {
    /// Replaces all nodes with those of a complete plan.
    pub fn build(&mut self, plan: &Plan, boxes: &[Aabb]) {
        self.nodes.clear();
        self.free_nodes.clear();
        self.root = self.build_node(plan, plan.root(), boxes).link;
    }

    fn build_node(&mut self, plan: &Plan, share: Share, boxes: &[Aabb]) -> Entry {
        let mut children = ArrayVec::<Entry, WIDTH>::new();
        if share.height == 0 {
            for Item { slot, .. } in plan.items.iter().skip(share.start + AHEAD).take(share.len) {
                prefetch_run(boxes, *slot as usize, 1);
                prefetch_run(&self.filters, *slot as usize, 1);
            }
            let items = plan.items[share.start..][..share.len].iter();
            children.extend(
                items.map(|item| Entry { bounds: boxes[item.slot as usize], link: item.slot }),
            );
        } else {
            divide(share, &mut |Share { start, len, height, .. }| {
                let child = Share::of_node(start, len, height - 1, plan.fill);
                children.push(self.build_node(plan, child, boxes));
            });
        }
        self.new_node(share.height as u8, &children)
    }

    /// Fits all below a node to new boxes, and gives the box around them.
    pub fn refit(&mut self, index: u32, boxes: &[Aabb]) -> Aabb {
        let (&RTreeNode { links, height, count, .. }, mut whole) = (self.node(index), Aabb::EMPTY);
        let links = &links[..count.into()];
        // A build puts each node after those below it, so the next ones are those that follow it.
        prefetch_run(&self.nodes, index as usize + 2 * WIDTH, 1);
        if let Some(next) = self.nodes.get(index as usize + WIDTH / 2) {
            next.links.iter().for_each(|&slot| prefetch_run(boxes, slot as usize, 1));
        }
        for (lane, &link) in links.iter().enumerate() {
            let bounds = if height == 0 { boxes[link as usize] } else { self.refit(link, boxes) };
            self.node_mut(index).set_lane(lane, &bounds);
            whole = whole.union(&bounds);
        }
        whole
    }
}

/// Calls `take` for each part of a share.
fn divide(share: Share, take: &mut impl FnMut(Share)) {
    match share.parts {
        1 => take(share),
        _ => share.halves().into_iter().for_each(|half| divide(half, take)),
    }
}
