//! Binary trees, to look at.

pub use crate::volume::Outline;

use super::backend::{Branch, node_of};
use crate::{Bvh, Volume};

/// The volumes that lie `depth` below the root, and the leaves above them, so that together they hold every primitive.
pub fn volumes_at<V: Volume>(tree: &Bvh<V>, depth: usize) -> Vec<V> {
    let mut volumes = Vec::new();
    let mut waiting = Vec::from_iter(tree.nodes.first().map(|_| (0, 0)));
    while let Some((number, level)) = waiting.pop() {
        match node_of(tree, number) {
            (_, Branch::Inner([left, right])) if level < depth => {
                waiting.extend([(right, level + 1), (left, level + 1)])
            }
            (volume, _) => volumes.push(volume),
        }
    }
    volumes
}
