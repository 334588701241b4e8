//! The R-tree (Guttman, 1984): insertion, removal and node splits, which keep all leaves equally
//! deep.

use super::filter::Filter;
use super::node::{Entry, LEAST_CHILDREN, NO_NODE, RTreeNode, WIDTH};
use crate::memory::{prefetch_run, push};
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;

#[derive(Clone)]
pub(super) struct RTree {
    pub nodes: Vec<RTreeNode>,
    pub free_nodes: Vec<u32>,
    pub root: u32,
    /// For each slot, the leaf that holds it, if any.
    pub leaves: Vec<u32>,
    pub filters: Vec<Filter>,
    /// Whether any slot has had a filter that rules something out. Until then, none is read.
    pub is_filtered: bool,
}

impl RTree {
    pub fn new() -> Self {
        Self {
            nodes: vec![RTreeNode::empty(0)],
            free_nodes: Vec::new(),
            root: 0,
            leaves: Vec::new(),
            filters: Vec::new(),
            is_filtered: false,
        }
    }

    #[inline(always)]
    pub fn node(&self, index: u32) -> &RTreeNode {
        &self.nodes[index as usize]
    }

    #[inline(always)]
    pub fn node_mut(&mut self, index: u32) -> &mut RTreeNode {
        &mut self.nodes[index as usize]
    }

    /// Orders slots so that those in one leaf follow each other, and find their nodes in the cache.
    #[inline(never)]
    pub fn sort_by_leaf(&self, slots: &mut [u32]) {
        slots.sort_unstable_by_key(|&slot| self.leaves[slot as usize]);
    }

    /// Puts slots into the tree, or moves them there.
    pub fn place_all(&mut self, slots: &[u32], boxes: &[Aabb]) {
        for (turn, &slot) in slots.iter().enumerate() {
            // A leaf is fetched two turns ahead, and then says which node to fetch above it.
            let leaf = |ahead: usize| {
                slots.get(turn + ahead).map(|&slot| self.leaves[slot as usize] as usize)
            };
            let parent =
                leaf(1).and_then(|leaf| self.nodes.get(leaf)).map(|leaf| leaf.parent as usize);
            leaf(2).into_iter().chain(parent).for_each(|index| prefetch_run(&self.nodes, index, 1));
            self.place(slot, boxes[slot as usize]);
        }
    }

    pub fn place(&mut self, slot: u32, bounds: Aabb) {
        let leaf = self.leaves[slot as usize];
        if leaf != NO_NODE {
            if self.node(leaf).bounds().contains(&bounds) {
                let node = self.node_mut(leaf);
                node.set_lane(node.lane_of(slot), &bounds);
                return self.tighten(leaf);
            }
            self.remove(slot);
        }
        self.insert(Entry { bounds, link: slot }, 0);
    }

    pub fn remove(&mut self, slot: u32) {
        let leaf = std::mem::replace(&mut self.leaves[slot as usize], NO_NODE);
        if leaf != NO_NODE {
            self.take_out(leaf, slot);
        }
        while let &RTreeNode { height: 1.., count: 1, links: [only, ..], .. } = self.node(self.root)
        {
            self.free_nodes.push(std::mem::replace(&mut self.root, only));
            self.node_mut(only).parent = NO_NODE;
        }
    }

    /// Removes a child from a node. If too few remain, the node is dissolved and they are
    /// reinserted.
    fn take_out(&mut self, index: u32, link: u32) {
        let node = self.node_mut(index);
        node.swap_remove(node.lane_of(link));
        if node.len() >= LEAST_CHILDREN || node.parent == NO_NODE {
            return self.tighten(index);
        }
        let (orphans, height, parent) = ([node.entry(0), node.entry(1)], node.height, node.parent);
        const { assert!(LEAST_CHILDREN == 3) };
        self.free_nodes.push(index);
        self.take_out(parent, index);
        orphans.into_iter().for_each(|orphan| self.insert(orphan, height));
    }

    /// Refits the ancestors of a node.
    fn tighten(&mut self, mut index: u32) {
        while let node @ &RTreeNode { parent, .. } = self.node(index)
            && parent != NO_NODE
        {
            let (bounds, above) = (node.bounds(), self.node_mut(parent));
            let lane = above.lane_of(index);
            if above.lane(lane) == bounds {
                return;
            }
            above.set_lane(lane, &bounds);
            index = parent;
        }
    }

    /// Inserts an entry into a node of that height, along the path that adds the least surface
    /// area.
    fn insert(&mut self, entry: Entry, height: u8) {
        let (mut index, filter) = (self.root, self.filter_of(entry.link, height));
        while self.node(index).height > height {
            let node = self.node_mut(index);
            let lane = node.cheapest_lane(&entry.bounds);
            node.set_lane(lane, &node.lane(lane).union(&entry.bounds));
            node.filter.include(&filter);
            index = node.links[lane];
        }
        debug_assert_eq!(self.node(index).height, height);
        self.add(index, entry);
    }

    /// Adds an entry to a node, and splits that and its ancestors where they are full. The boxes of
    /// the ancestors must already enclose the entry.
    fn add(&mut self, index: u32, entry: Entry) {
        let node = self.node(index);
        if node.len() < WIDTH {
            return self.adopt(index, &entry);
        }
        let (height, mut parent) = (node.height, node.parent);
        let mut entries: ArrayVec<_, { WIDTH + 1 }> =
            (0..WIDTH).map(|lane| node.entry(lane)).collect();
        entries.push(entry);
        let kept = split(&mut entries);
        *self.node_mut(index) = RTreeNode::empty(height);
        self.node_mut(index).parent = parent;
        entries[..kept].iter().for_each(|entry| self.adopt(index, entry));
        let (own, sibling) = (self.entry_of(index), self.new_node(height, &entries[kept..]));
        if parent == NO_NODE {
            parent = self.new_node(height + 1, &[own]).link;
            self.root = parent;
        }
        let above = self.node_mut(parent);
        above.set_lane(above.lane_of(index), &own.bounds);
        self.add(parent, sibling);
    }

    pub fn new_node(&mut self, height: u8, entries: &[Entry]) -> Entry {
        let index = self.free_nodes.pop().unwrap_or(self.nodes.len() as u32);
        match self.nodes.get_mut(index as usize) {
            Some(node) => *node = RTreeNode::empty(height),
            None => push(&mut self.nodes, RTreeNode::empty(height)),
        }
        entries.iter().for_each(|entry| self.adopt(index, entry));
        self.entry_of(index)
    }

    fn entry_of(&self, index: u32) -> Entry {
        Entry { bounds: self.node(index).bounds(), link: index }
    }

    #[inline]
    fn adopt(&mut self, index: u32, entry: &Entry) {
        let height = self.node(index).height;
        let filter = self.filter_of(entry.link, height);
        self.node_mut(index).filter.include(&filter);
        self.node_mut(index).push(entry);
        match height {
            0 => self.leaves[entry.link as usize] = index,
            _ => self.node_mut(entry.link).parent = index,
        }
    }

    /// The filter of a child of a node at that height.
    #[inline]
    fn filter_of(&self, link: u32, height: u8) -> Filter {
        if height == 0 { self.filters[link as usize] } else { self.node(link).filter }
    }
}

/// Splits by the surface area heuristic. Sorts the entries along the best axis, and returns how
/// many belong to the first node.
fn split(entries: &mut [Entry]) -> usize {
    let sort = |entries: &mut [Entry], axis: usize| {
        let place = |entry: &Entry| entry.bounds.centre().to_array()[axis];
        crate::sort::sort_by(entries, |one, other| place(one).total_cmp(&place(other)));
    };
    let cost = |entries: &[Entry]| {
        let bounds = entries.iter().fold(Aabb::EMPTY, |bounds, entry| bounds.union(&entry.bounds));
        // The edge lengths break ties when everything lies on one line, and so has no area.
        (bounds.area() * entries.len() as f64, bounds.size().sum_of_magnitudes())
    };
    let mut best = ((f64::INFINITY, 0.0), 0, 0);
    for axis in 0..3 {
        sort(entries, axis);
        for count in LEAST_CHILDREN..=entries.len() - LEAST_CHILDREN {
            let (first, second) = (cost(&entries[..count]), cost(&entries[count..]));
            if (first.0 + second.0, first.1 + second.1) < best.0 {
                best = ((first.0 + second.0, first.1 + second.1), axis, count);
            }
        }
    }
    sort(entries, best.1);
    best.2
}
