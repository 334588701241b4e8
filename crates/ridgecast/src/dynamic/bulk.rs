//! Bulk loading and refitting of the whole tree, for frames in which most things move.

use super::node::{Entry, RTreeNode, WIDTH};
use super::r_tree::RTree;
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;

/// Children per node after a build. The rest is room for insertions.
const FILL: usize = 6;

/// A box while it is sorted.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// The centre, and then the size, so that large boxes gather apart from small ones.
    key: [f64; 4],
    slot: u32,
}

impl Item {
    pub fn new(slot: u32, bounds: &Aabb) -> Self {
        let [x, y, z] = bounds.centre().to_array();
        Self { key: [x, y, z, 2.0 * bounds.size().largest()], slot }
    }
}

impl RTree {
    /// Replaces all nodes with a tree over the items, split at medians.
    pub fn build(&mut self, items: &mut [Item], boxes: &[Aabb]) {
        self.nodes.clear();
        self.free_nodes.clear();
        let height = (0..).find(|&height| items.len() <= WIDTH * FILL.pow(height)).unwrap_or(0);
        self.root = self.build_node(items, boxes, height).link;
    }

    fn build_node(&mut self, items: &mut [Item], boxes: &[Aabb], height: u32) -> Entry {
        let mut children = ArrayVec::<Entry, WIDTH>::new();
        if height == 0 {
            children.extend(
                items
                    .iter()
                    .map(|item| Entry { bounds: boxes[item.slot as usize], link: item.slot }),
            );
        } else {
            divide(items, items.len().div_ceil(FILL.pow(height)), &mut |share| {
                children.push(self.build_node(share, boxes, height - 1));
            });
        }
        self.new_node(height as u8, &children)
    }

    /// Fits all below a node to new boxes, and gives the box around them.
    pub fn refit(&mut self, index: u32, boxes: &[Aabb]) -> Aabb {
        let (&RTreeNode { links, height, count, .. }, mut whole) = (self.node(index), Aabb::EMPTY);
        for (lane, &link) in links[..count.into()].iter().enumerate() {
            let bounds = if height == 0 { boxes[link as usize] } else { self.refit(link, boxes) };
            self.node_mut(index).set_lane(lane, &bounds);
            whole = whole.union(&bounds);
        }
        whole
    }

    /// The total surface area of the nodes below this one. The cost of a query grows with it.
    pub fn area(&self, index: u32) -> f64 {
        let node = self.node(index);
        let below = |lane: usize| if node.height > 1 { self.area(node.links[lane]) } else { 0.0 };
        let lanes = 0..if node.height > 0 { node.len() } else { 0 };
        lanes.map(|lane| node.lane(lane).area() + below(lane)).sum()
    }
}

/// Splits the items at medians into `parts` groups of nearly equal size, and calls `take` for each.
fn divide(items: &mut [Item], parts: usize, take: &mut impl FnMut(&mut [Item])) {
    if parts == 1 {
        return take(items);
    }
    let (mut low, mut high) = ([f64::INFINITY; 4], [f64::NEG_INFINITY; 4]);
    for item in items.iter() {
        low = std::array::from_fn(|axis| crate::math::lesser(item.key[axis], low[axis]));
        high = std::array::from_fn(|axis| crate::math::greater(item.key[axis], high[axis]));
    }
    let spread = |axis: &usize| high[*axis] - low[*axis];
    let axis = (0..4).max_by(|one, other| spread(one).total_cmp(&spread(other))).unwrap_or(0);
    let (first_parts, count) = (parts / 2, items.len() * (parts / 2) / parts);
    items.select_nth_unstable_by(count, |one, other| {
        one.key[axis % 4].total_cmp(&other.key[axis % 4])
    });
    let (first, second) = items.split_at_mut(count);
    divide(first, first_parts, take);
    divide(second, parts - first_parts, take);
}
