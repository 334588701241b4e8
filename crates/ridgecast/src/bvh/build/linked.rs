//! A tree of linked nodes with one primitive per leaf, as merging and insertion grow it.

use super::primitive_ref::PrimitiveRef;
use super::topology::{Branch, Costs, Topology, must_halve};
use crate::error::Error;
use crate::memory::reserved;

#[derive(Clone, Copy)]
pub(super) struct LinkedNode {
    pub bounds: PrimitiveRef,
    /// Unused in a leaf.
    pub children: [u32; 2],
    /// The primitives below.
    pub count: u32,
    /// Links down to the farthest leaf.
    pub height: u32,
}

/// BinaryNode `i` is the leaf of primitive `i`, and inner nodes follow the leaves.
pub(super) struct LinkedTree {
    pub nodes: Vec<LinkedNode>,
    pub root: u32,
}

impl LinkedTree {
    pub fn of_leaves(references: &[PrimitiveRef]) -> Result<Self, Error> {
        let mut nodes = reserved(2 * references.len())?;
        nodes.extend(references.iter().map(|&bounds| LinkedNode {
            bounds,
            children: [0; 2],
            count: 1,
            height: 0,
        }));
        Ok(Self { nodes, root: 0 })
    }

    #[inline]
    pub fn node(&self, index: u32) -> &LinkedNode {
        &self.nodes[index as usize]
    }

    #[inline]
    pub fn parent_of(&self, children: [u32; 2]) -> LinkedNode {
        let [left, right] = children.map(|child| self.node(child));
        LinkedNode {
            bounds: left.bounds.union(&right.bounds),
            children,
            count: left.count + right.count,
            height: left.height.max(right.height) + 1,
        }
    }

    #[inline]
    pub fn join(&mut self, children: [u32; 2]) -> u32 {
        self.nodes.push(self.parent_of(children));
        self.nodes.len() as u32 - 1
    }

    /// Small subtrees become leaves where that is cheaper, and too deep ones are evened out.
    pub fn flatten(&self, costs: Costs) -> Result<Topology, Error> {
        let mut topology = Topology::default();
        if let Some(root) = self.nodes.get(self.root as usize) {
            topology.order = reserved(root.count as usize)?;
            topology.nodes = reserved(self.nodes.len())?;
            self.emit(self.root, 0, costs, &mut topology);
        }
        Ok(topology)
    }

    fn emit(&self, index: u32, depth: usize, costs: Costs, topology: &mut Topology) {
        let node = self.node(index);
        let count = node.count as usize;
        let is_leaf =
            count <= costs.max_leaf_size && self.cost(node, costs) >= leaf_cost(node, costs);
        if is_leaf || must_halve(depth, count) {
            self.list_primitives(index, &mut topology.order);
            return emit_halves(count, costs.max_leaf_size, &mut topology.nodes);
        }
        let own = topology.nodes.len();
        topology.nodes.push(Branch { weight: 0.0, count: node.count, to_right: 0 });
        self.emit(node.children[0], depth + 1, costs, topology);
        topology.nodes[own].to_right = (topology.nodes.len() - own) as u32;
        self.emit(node.children[1], depth + 1, costs, topology);
    }

    /// The cheaper of a leaf and the subtree.
    fn cost(&self, node: &LinkedNode, costs: Costs) -> f32 {
        if node.height == 0 {
            return leaf_cost(node, costs);
        }
        let [left, right] = node.children.map(|child| self.cost(self.node(child), costs));
        leaf_cost(node, costs).min(node.bounds.area() * costs.traversal + left + right)
    }

    fn list_primitives(&self, index: u32, order: &mut Vec<u32>) {
        match self.node(index) {
            LinkedNode { height: 0, .. } => order.push(index),
            node => node.children.iter().for_each(|&child| self.list_primitives(child, order)),
        }
    }
}

fn leaf_cost(node: &LinkedNode, costs: Costs) -> f32 {
    node.bounds.area() * costs.of_leaf(node.count)
}

fn emit_halves(count: usize, max_leaf_size: usize, nodes: &mut Vec<Branch>) {
    let own = nodes.len();
    nodes.push(Branch { weight: 0.0, count: count as u32, to_right: 0 });
    if count > max_leaf_size {
        emit_halves(count / 2, max_leaf_size, nodes);
        nodes[own].to_right = (nodes.len() - own) as u32;
        emit_halves(count - count / 2, max_leaf_size, nodes);
    }
}
