//! Rebuilds the top of a SAH tree by PLOC and reinsertion, where that is cheaper.
//!
//! Splitting by centres serves evenly sized triangles well. Among walls and furniture its first,
//! greedy splits leave large boxes that overlap, and merging finds better groups.

use super::linked::LinkedTree;
use super::ploc;
use super::primitive_ref::PrimitiveRef;
use super::reinsertion;
use super::topology::{Branch, Topology, depth_below};
use crate::error::Error;
use crate::limits::MAX_TREE_DEPTH;
use std::collections::BinaryHeap;

/// These keep the merging a small part of the build.
const MOST_CLUSTERS: usize = 1024;
const LEAST_MEAN_CLUSTER: usize = 64;

/// The new top must weigh less than this share of the old. One that weighs about the same is less
/// even, and measures slower.
const WORTHWHILE: f32 = 0.9;

/// A third would gain little.
const REINSERTION_PASSES: usize = 2;

/// A subtree that stays as it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cluster {
    weight_bits: u32,
    branch: usize,
    /// The place of its first primitive in the tree's order.
    first: usize,
}

/// `references` are in the topology's order.
pub(crate) fn regroup(topology: Topology, references: &[PrimitiveRef]) -> Result<Topology, Error> {
    let count = (topology.order.len() / LEAST_MEAN_CLUSTER).min(MOST_CLUSTERS);
    if count < 3 {
        return Ok(topology);
    }
    let (clusters, old_weight) = cut(&topology, count);
    let boxes: Vec<PrimitiveRef> = clusters
        .iter()
        .map(|cluster| {
            let count = topology.nodes[cluster.branch].count as usize;
            PrimitiveRef::around(&references[cluster.first..][..count])
        })
        .collect();
    let mut top = ploc::build(&boxes)?;
    let new_weight: f32 = top.nodes[boxes.len()..].iter().map(|node| node.bounds.area()).sum();
    if new_weight >= old_weight * WORTHWHILE {
        return Ok(topology);
    }
    (0..REINSERTION_PASSES).for_each(|_| reinsertion::improve(&mut top));
    let mut grafted = Topology::with_room_for(&topology)?;
    graft(&top, top.root, &clusters, &topology, &mut grafted);
    Ok(if depth_below(&grafted.nodes) <= MAX_TREE_DEPTH { grafted } else { topology })
}

/// Opens the heaviest nodes first. Gives the subtrees below the cut, and the weight above it.
fn cut(topology: &Topology, most: usize) -> (Vec<Cluster>, f32) {
    let cluster = |branch: usize, first| Cluster {
        weight_bits: topology.nodes[branch].weight.abs().to_bits(),
        branch,
        first,
    };
    let (mut open, mut leaves, mut weight) = (BinaryHeap::from([cluster(0, 0)]), Vec::new(), 0.0);
    while open.len() + leaves.len() < most
        && let Some(next) = open.pop()
    {
        let node = topology.nodes[next.branch];
        if node.to_right == 0 {
            leaves.push(next);
        } else {
            let left_count = topology.nodes[next.branch + 1].count as usize;
            open.extend([
                cluster(next.branch + 1, next.first),
                cluster(next.branch + node.to_right as usize, next.first + left_count),
            ]);
            weight += node.weight;
        }
    }
    leaves.extend(open);
    (leaves, weight)
}

fn graft(top: &LinkedTree, index: u32, clusters: &[Cluster], old: &Topology, new: &mut Topology) {
    if let Some(&Cluster { branch, first, .. }) = clusters.get(index as usize) {
        let (nodes, order) = old.subtree(branch, first);
        return new.append(nodes, order);
    }
    let (own, first, node) = (new.nodes.len(), new.order.len(), top.node(index));
    new.nodes.push(Branch { weight: node.bounds.area(), count: 0, to_right: 0 });
    graft(top, node.children[0], clusters, old, new);
    new.nodes[own].to_right = (new.nodes.len() - own) as u32;
    graft(top, node.children[1], clusters, old, new);
    new.nodes[own].count = (new.order.len() - first) as u32;
}
