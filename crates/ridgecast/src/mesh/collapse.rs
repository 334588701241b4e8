//! From a binary tree to one of eight children, keeping the inner nodes whose weights sum to the
//! least (after Ylitie, Karras and Laine, 2017). Absorbing the largest child first would leave the
//! lowest nodes half empty.

use super::node::{INDEX_ROW, LEAF_REACH, Link, Node, ROWS, WIDTH};
use crate::bvh::build::Topology;
use crate::error::Error;
use crate::math::lesser;
use crate::memory::{filled, zeroed};

/// The nodes without their boxes, and the leaves without their coordinates. Parents come before
/// their children, and leaves in the order of their parents.
pub(super) fn collapse(topology: &Topology) -> Result<(Vec<Node>, Vec<f32>), Error> {
    let mut collapser =
        Collapser { topology, costs: costs(topology)?, links: vec![[Link::NONE; WIDTH]] };
    if !topology.nodes.is_empty() {
        collapser.fill(0, Subtree { branch: 0, first: 0 });
    }
    let Collapser { links, costs, .. } = collapser;
    drop(costs);
    let mut nodes = filled(Node::EMPTY, links.len())?;
    let mut leaves = zeroed(topology.order.len() * ROWS + LEAF_REACH)?;
    let mut placed = 0;
    for (node, links) in nodes.iter_mut().zip(links) {
        node.children = links;
        for link in node.children.iter_mut().filter(|link| link.is_leaf()) {
            let indices = &topology.order[link.first()..][..link.count()];
            let row = &mut leaves[placed * ROWS + INDEX_ROW * indices.len()..];
            row.iter_mut().zip(indices).for_each(|(word, &index)| *word = f32::from_bits(index));
            *link = Link::leaf(placed, indices.len());
            placed += indices.len();
        }
    }
    Ok((nodes, leaves))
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
        costs[index] = shared.map(|cost| lesser(cost, as_one_node));
    }
    Ok(costs)
}

#[derive(Clone, Copy, Default)]
struct Subtree {
    branch: usize,
    /// The primitives before it.
    first: usize,
}

struct Collapser<'a> {
    topology: &'a Topology,
    costs: Vec<[f32; WIDTH]>,
    links: Vec<[Link; WIDTH]>,
}

impl Collapser<'_> {
    fn fill(&mut self, node: usize, subtree: Subtree) {
        let (mut children, mut count) = ([Subtree::default(); WIDTH], 0);
        self.share(subtree, WIDTH, &mut |child| {
            children[count] = child;
            count += 1;
        });
        for (lane, child) in children[..count].iter().enumerate() {
            let branch = self.topology.nodes[child.branch];
            self.links[node][lane] = if branch.to_right == 0 {
                Link::leaf(child.first, branch.count as usize)
            } else {
                self.links.push([Link::NONE; WIDTH]);
                Link(self.links.len() as u32 - 1)
            };
        }
        for (link, &child) in self.links[node].into_iter().zip(&children[..count]) {
            if !link.is_leaf() {
                self.fill(link.0 as usize, child);
            }
        }
    }

    /// Hands `take` the subtrees that stand for this one in up to `lanes` lanes.
    fn share(&self, subtree: Subtree, lanes: usize, take: &mut impl FnMut(Subtree)) {
        let to_right = self.topology.nodes[subtree.branch].to_right as usize;
        if lanes == 1 || to_right == 0 {
            return take(subtree);
        }
        let left = Subtree { branch: subtree.branch + 1, ..subtree };
        let first = subtree.first + self.topology.nodes[left.branch].count as usize;
        let right = Subtree { branch: subtree.branch + to_right, first };
        let (left_costs, right_costs) = (&self.costs[left.branch], &self.costs[right.branch]);
        let cost = |on_left: usize| left_costs[on_left - 1] + right_costs[lanes - on_left - 1];
        let on_left = (1..lanes)
            .fold(lanes / 2, |best, next| if cost(next) < cost(best) { next } else { best });
        if lanes < WIDTH && self.costs[subtree.branch][0] < cost(on_left) {
            return take(subtree);
        }
        self.share(left, on_left, take);
        self.share(right, lanes - on_left, take);
    }
}
