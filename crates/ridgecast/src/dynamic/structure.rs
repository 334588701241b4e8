//! The nodes of the tree, and the single changes that keep it balanced.

use super::node::{Entry, LEAST_CHILDREN, NO_NODE, Node, WIDTH};
use crate::memory::push;
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;

#[derive(Clone)]
pub(super) struct Structure {
    pub nodes: Vec<Node>,
    pub free_nodes: Vec<u32>,
    pub root: u32,
    /// For each slot, the leaf that holds it, if any.
    pub leaves: Vec<u32>,
    pub slot_layers: Vec<u64>,
}

impl Structure {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::empty(0)],
            free_nodes: Vec::new(),
            root: 0,
            leaves: Vec::new(),
            slot_layers: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline(always)]
    pub fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    /// Puts a slot into the tree, or moves it there.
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
        while let &Node { height: 1.., count: 1, links: [only, ..], .. } = self.node(self.root) {
            self.free_nodes.push(std::mem::replace(&mut self.root, only));
            self.node_mut(only).parent = NO_NODE;
        }
    }

    /// A node that is left with too few children is dissolved, and they find new parents.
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

    /// Fits the boxes above a node to it again.
    fn tighten(&mut self, mut index: u32) {
        while let node @ &Node { parent, .. } = self.node(index)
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

    /// Into a node of that height, down the path that adds the least area.
    fn insert(&mut self, entry: Entry, height: u8) {
        let (mut index, layers) = (self.root, self.layers_of(entry.link, height));
        while self.node(index).height > height {
            let node = self.node_mut(index);
            let lane = node.cheapest_lane(&entry.bounds);
            node.set_lane(lane, &node.lane(lane).union(&entry.bounds));
            node.layers |= layers;
            index = node.links[lane];
        }
        self.add(index, entry);
    }

    /// Splits a full node, and so on upward. The boxes above already hold the entry.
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
        *self.node_mut(index) = Node::empty(height);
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
            Some(node) => *node = Node::empty(height),
            None => push(&mut self.nodes, Node::empty(height)),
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
        self.node_mut(index).layers |= self.layers_of(entry.link, height);
        self.node_mut(index).push(entry);
        match height {
            0 => self.leaves[entry.link as usize] = index,
            _ => self.node_mut(entry.link).parent = index,
        }
    }

    /// Of a child of a node of that height.
    #[inline]
    fn layers_of(&self, link: u32, height: u8) -> u64 {
        if height == 0 { self.slot_layers[link as usize] } else { self.node(link).layers }
    }
}

/// Orders the entries, and says how many go first, by the surface area heuristic along the best axis.
fn split(entries: &mut [Entry]) -> usize {
    let sort = |entries: &mut [Entry], axis: usize| {
        let place = |entry: &Entry| entry.bounds.centre().to_array()[axis];
        entries.sort_unstable_by(|one, other| place(one).total_cmp(&place(other)));
    };
    let cost = |entries: &[Entry]| {
        let bounds = entries.iter().fold(Aabb::EMPTY, |bounds, entry| bounds.union(&entry.bounds));
        // The edges still tell splits apart when everything lies on one line.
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
