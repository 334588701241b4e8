//! Collapses a binary tree to a BVH8 by dynamic programming (after Ylitie, Karras and Laine, 2017).
//!
//! It keeps those inner nodes whose weights have the least sum. The greedy way, opening the largest
//! child first, would leave the lowest nodes half empty.

use super::layout::WIDTH;
use crate::bvh::build::Topology;
use crate::error::Error;
use crate::math::lesser;
use crate::memory::zeroed;
use crate::sort::sort_by;

/// A child of a wide node, or a node of the binary tree.
#[derive(Clone, Copy, Default)]
pub(crate) struct Subtree {
    pub branch: u32,
    /// The place of its first primitive in the tree's order.
    pub first: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct WideNode {
    /// The node and lane that link here.
    pub parent: (u32, u8),
    pub subtree: Subtree,
    count: u8,
    children: [Subtree; WIDTH],
}

impl WideNode {
    pub fn children(&self) -> &[Subtree] {
        &self.children[..self.count.into()]
    }
}

/// Each node comes just before the nodes below it. There is always a root.
pub(crate) fn collapse(topology: &Topology) -> Result<Vec<WideNode>, Error> {
    if topology.nodes.is_empty() {
        return Ok(vec![WideNode::default()]);
    }
    let mut nodes = Vec::with_capacity(topology.nodes.len() / WIDTH);
    // Rays start at an upright node, so an oriented tree gets one above it. Its only child is the whole tree.
    if topology.is_oriented_root(0) {
        nodes.push(WideNode { count: 1, ..WideNode::default() });
    }
    Collapser { topology, costs: costs(topology)? }.add(Subtree::default(), (0, 0), &mut nodes);
    Ok(nodes)
}

/// For each binary node, in place k: the least weight of inner nodes if its subtree may take up to
/// k + 1 lanes of a parent. Leaves weigh the same whatever is chosen, and count as nothing.
fn costs(topology: &Topology) -> Result<Vec<[f32; WIDTH]>, Error> {
    let mut costs: Vec<[f32; WIDTH]> = zeroed(topology.nodes.len())?;
    for (index, branch) in
        topology.nodes.iter().enumerate().rev().filter(|(_, branch)| branch.to_right != 0)
    {
        let (left, right) = (costs[index + 1], costs[index + branch.to_right as usize]);
        let mut shared = [f32::INFINITY; WIDTH];
        for (on_left, &left) in left.iter().enumerate() {
            for on_right in 0..WIDTH - 1 - on_left {
                let place = &mut shared[on_left + on_right + 1];
                *place = lesser(left + right[on_right], *place);
            }
        }
        // Without some weight, boxes with no area would never be merged.
        let as_one_node = branch.weight + f32::MIN_POSITIVE + shared[WIDTH - 1];
        costs[index] = match topology.is_oriented_root(index as u32) {
            true => [as_one_node; WIDTH],
            false => shared.map(|cost| lesser(cost, as_one_node)),
        };
    }
    Ok(costs)
}

struct Collapser<'a> {
    topology: &'a Topology,
    costs: Vec<[f32; WIDTH]>,
}

impl Collapser<'_> {
    fn add(&self, subtree: Subtree, parent: (u32, u8), nodes: &mut Vec<WideNode>) {
        let (own, mut node) =
            (nodes.len() as u32, WideNode { parent, subtree, ..WideNode::default() });
        self.share(subtree, WIDTH, &mut node);
        // A search for any hit takes the last child first, and the largest is likeliest to block a ray.
        let weight = |child: &Subtree| self.topology.nodes[child.branch as usize].weight;
        sort_by(&mut node.children[..node.count.into()], |a, b| weight(a).total_cmp(&weight(b)));
        nodes.push(node);
        for (lane, &child) in (0..).zip(node.children()) {
            if self.topology.nodes[child.branch as usize].to_right != 0 {
                self.add(child, (own, lane), nodes);
            }
        }
    }

    /// Gives `node` the children that stand for the subtree in up to `lanes` lanes.
    fn share(&self, subtree: Subtree, lanes: usize, node: &mut WideNode) {
        let Subtree { branch, first } = subtree;
        let to_right = self.topology.nodes[branch as usize].to_right;
        if lanes > 1 && to_right != 0 {
            let [own, left, right] =
                [0, 1, to_right].map(|offset| &self.costs[(branch + offset) as usize]);
            let cost = |on_left: usize| left[on_left - 1] + right[lanes - on_left - 1];
            let on_left = (1..lanes)
                .fold(lanes / 2, |best, next| if cost(next) < cost(best) { next } else { best });
            if lanes == WIDTH || cost(on_left) <= own[0] && !self.topology.is_oriented_root(branch)
            {
                let right_first = first + self.topology.nodes[branch as usize + 1].count;
                self.share(Subtree { branch: branch + 1, first }, on_left, node);
                return self.share(
                    Subtree { branch: branch + to_right, first: right_first },
                    lanes - on_left,
                    node,
                );
            }
        }
        node.children[usize::from(node.count)] = subtree;
        node.count += 1;
    }
}
