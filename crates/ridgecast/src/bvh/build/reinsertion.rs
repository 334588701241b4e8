//! Improves a tree by reinsertion (Bittner, Hapala and Havran, 2013): each subtree is taken out, and put
//! back where it adds the least area.

use super::linked::LinkedTree;
use super::primitive_ref::PrimitiveRef;

const NO_PARENT: u32 = u32::MAX;

struct Reinserter<'a> {
    tree: &'a mut LinkedTree,
    parents: Vec<u32>,
    /// Nodes yet to try, each with the area that the nodes above it would gain.
    waiting: Vec<(u32, f32)>,
}

/// Goes once through all nodes. It keeps their boxes right, but not their counts and heights.
pub(super) fn improve(tree: &mut LinkedTree) {
    let mut parents = vec![NO_PARENT; tree.nodes.len()];
    for (node, index) in tree.nodes.iter().zip(0..).filter(|(node, _)| node.height > 0) {
        node.children.iter().for_each(|&child| parents[child as usize] = index);
    }
    let mut reinserter = Reinserter { tree, parents, waiting: Vec::new() };
    (0..reinserter.parents.len() as u32).rev().for_each(|index| reinserter.reinsert(index));
}

impl Reinserter<'_> {
    fn reinsert(&mut self, index: u32) {
        let parent = self.parents[index as usize];
        if parent == NO_PARENT {
            return;
        }
        let [left, right] = self.tree.node(parent).children;
        let sibling = left ^ right ^ index;
        self.replace(parent, sibling);
        let bounds = self.tree.node(index).bounds;
        let host = self.cheapest_sibling(&bounds, sibling);
        let bounds = self.tree.node(host).bounds.union(&bounds);
        let joined = &mut self.tree.nodes[parent as usize];
        (joined.bounds, joined.children) = (bounds, [host, index]);
        self.replace(host, parent);
        self.parents[host as usize] = parent;
    }

    /// Puts a node in the place of another, and refits those above it.
    fn replace(&mut self, old: u32, new: u32) {
        let mut above = self.parents[old as usize];
        self.parents[new as usize] = above;
        if above == NO_PARENT {
            self.tree.root = new;
            return;
        }
        let children = &mut self.tree.nodes[above as usize].children;
        children[usize::from(children[1] == old)] = new;
        while above != NO_PARENT {
            let [left, right] =
                self.tree.node(above).children.map(|child| &self.tree.node(child).bounds);
            let bounds = left.union(right);
            if std::mem::replace(&mut self.tree.nodes[above as usize].bounds, bounds) == bounds {
                return;
            }
            above = self.parents[above as usize];
        }
    }

    /// By branch and bound, from the cost of the place that it had.
    fn cheapest_sibling(&mut self, bounds: &PrimitiveRef, former: u32) -> u32 {
        let (mut least, mut above) =
            (self.tree.node(former).bounds.union(bounds).area(), self.parents[former as usize]);
        while above != NO_PARENT {
            let own = &self.tree.node(above).bounds;
            (least, above) =
                (least + (own.union(bounds).area() - own.area()), self.parents[above as usize]);
        }
        let (mut best, own_area) = (former, bounds.area());
        self.waiting.push((self.tree.root, 0.0));
        while let Some((index, inherited)) = self.waiting.pop() {
            let node = self.tree.node(index);
            let cost = inherited + node.bounds.union(bounds).area();
            if cost < least {
                (best, least) = (index, cost);
            }
            let inherited = cost - node.bounds.area();
            if node.height > 0 && inherited + own_area < least {
                self.waiting.extend(node.children.map(|child| (child, inherited)));
            }
        }
        best
    }
}
