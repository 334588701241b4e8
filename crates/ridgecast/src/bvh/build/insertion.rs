//! Incremental insertion with tree rotations (Goldsmith and Salmon, 1987; Kensler, 2008).
//!
//! Each primitive goes down the path that adds the least area, and nodes are rotated on the way back up.

use super::linked::{LinkedNode, LinkedTree};
use super::primitive_ref::PrimitiveRef;
use crate::error::Error;

/// The heights of two siblings differ by at most this, which keeps the tree's height under
/// 3.1 log₂ n in any order of insertion. A strict balance would cost much area.
const MAX_IMBALANCE: u32 = 6;

pub(super) fn build(references: &[PrimitiveRef]) -> Result<LinkedTree, Error> {
    let mut tree = LinkedTree::of_leaves(references)?;
    for leaf in 1..references.len() as u32 {
        tree.root = tree.insert(leaf, tree.root);
    }
    Ok(tree)
}

impl LinkedTree {
    /// Gives the subtree's new root. Its height changes by at most one.
    fn insert(&mut self, leaf: u32, subtree: u32) -> u32 {
        let Some(side) = self.side_for(&self.node(leaf).bounds, self.node(subtree)) else {
            return self.join([subtree, leaf]);
        };
        let LinkedNode { mut children, height, .. } = *self.node(subtree);
        children[side] = self.insert(leaf, children[side]);
        let children = self.rotate(children, height);
        self.nodes[subtree as usize] = self.parent_of(children);
        subtree
    }

    /// The child to go down into, or `None` to become the node's sibling.
    fn side_for(&self, leaf: &PrimitiveRef, node: &LinkedNode) -> Option<usize> {
        if node.height == 0 {
            return None;
        }
        // A new parent here adds its whole area. Going down adds this node's growth, and then at
        // least a child's growth and a parent as large as the leaf.
        let here = node.bounds.union(leaf).area();
        let [left, right] = node.children.map(|child| {
            let child = self.node(child);
            let joined = child.bounds.union(leaf).area();
            let growth = joined - child.bounds.area();
            (if child.height == 0 { joined } else { growth + leaf.area() }, joined, child.count)
        });
        let below = (here - node.bounds.area()) + left.0.min(right.0);
        (here >= below || node.height > MAX_IMBALANCE).then_some(usize::from(right < left))
    }

    /// Swaps a child with one of its sibling's children, where that restores the balance or saves
    /// area. Gives the new pair of children.
    fn rotate(&mut self, children: [u32; 2], old_height: u32) -> [u32; 2] {
        let is_balanced = |a: u32, b: u32| a.abs_diff(b) <= MAX_IMBALANCE;
        let [left, right] = children.map(|child| self.node(child).height);
        // Swapping the short child with its taller nephew always restores the balance.
        let mut least_growth = if is_balanced(left, right) { 0.0 } else { f32::INFINITY };
        let mut best = None;
        for [lowered, host] in [children, [children[1], children[0]]] {
            let LinkedNode { children: [a, b], height: 1.., bounds, .. } = *self.node(host) else {
                continue;
            };
            for [raised, kept] in [[a, b], [b, a]] {
                let (new_host, raised_height) =
                    (self.parent_of([lowered, kept]), self.node(raised).height);
                let growth = new_host.bounds.area() - bounds.area();
                if growth < least_growth
                    && is_balanced(self.node(lowered).height, self.node(kept).height)
                    && is_balanced(new_host.height, raised_height)
                    && (new_host.height.max(raised_height) + 1).abs_diff(old_height) <= 1
                {
                    (least_growth, best) = (growth, Some((host, new_host, raised)));
                }
            }
        }
        let Some((host, new_host, raised)) = best else { return children };
        self.nodes[host as usize] = new_host;
        [host, raised]
    }
}
