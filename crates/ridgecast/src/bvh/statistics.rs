//! A tree in figures.

use super::tree::Bvh;
use crate::parallel;
use crate::volume::Volume;

const NODES_PER_TASK: usize = 4096;

/// The size and quality of a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TreeStatistics {
    /// Inner nodes and leaves together.
    pub nodes: usize,
    /// Nodes that hold primitives.
    pub leaves: usize,
    /// The most links from the root to a leaf.
    pub depth: usize,
    /// The expected cost of finding all hits of a random ray through the primitives' bounding box:
    /// each node's cost times its area, over the area of that box. All volumes share that yardstick,
    /// so their figures compare.
    pub sah_cost: f64,
    /// The memory in use.
    pub bytes: usize,
}

impl<V: Volume> Bvh<V> {
    /// Measures the tree, in O(n).
    pub fn statistics(&self) -> TreeStatistics {
        // Where the box has no area, whatever enters it enters everything.
        let box_area = self.bounds.area();
        let chance = |volume: &V| if box_area > 0.0 { volume.area() / box_area } else { 1.0 };
        let costs = parallel::map(self.nodes.chunks(NODES_PER_TASK).collect(), |nodes| {
            nodes.iter().map(|node| chance(&node.volume) * node.cost(&self.options)).sum::<f64>()
        });
        TreeStatistics {
            nodes: self.nodes.len(),
            leaves: self.nodes.len().div_ceil(2),
            depth: self.depth_below(0),
            sah_cost: costs.iter().fold(0.0, |sum, cost| sum + cost),
            bytes: size_of::<Self>() + size_of_val(&*self.nodes) + size_of_val(&*self.order),
        }
    }

    fn depth_below(&self, index: usize) -> usize {
        match self.nodes.get(index) {
            Some(node) if !node.is_leaf() => {
                1 + self.depth_below(index + 1).max(self.depth_below(index + node.link as usize))
            }
            _ => 0,
        }
    }
}
