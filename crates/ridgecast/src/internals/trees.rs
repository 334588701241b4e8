//! Binary trees, to look at.

pub use crate::volume::Outline;

use crate::{Bvh, Volume};

/// The volumes that lie `depth` below the root, and the leaves above them, so that together they hold every primitive.
pub fn volumes_at<V: Volume>(tree: &Bvh<V>, depth: usize) -> Vec<V> {
    let mut volumes = Vec::new();
    let mut waiting = Vec::from_iter(tree.nodes.first().map(|_| (0, 0)));
    while let Some((number, level)) = waiting.pop() {
        let node = &tree.nodes[number];
        match node.is_leaf() || level == depth {
            true => volumes.push(node.volume),
            false => {
                waiting.extend([node.link as usize, 1].map(|later| (number + later, level + 1)))
            }
        }
    }
    volumes
}
