//! Gives a tree's nodes their volumes.

use super::build::Topology;
use super::options::BvhOptions;
use crate::error::Error;
use crate::math::Vec3;
use crate::memory::collected;
use crate::parallel::join;
use crate::volume::{Ball, Primitive, Volume, balls_of};

/// Smaller subtrees take less time than handing them to a thread.
const LEAST_TASK: usize = 2048;

/// A node comes just before its left subtree, and that before its right one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BinaryNode<V> {
    pub volume: V,
    /// In a leaf, the place of its first primitive in the order. Otherwise, how many nodes later
    /// the right child comes.
    pub link: u32,
    /// A leaf's primitives; 0 in an inner node.
    pub count: u32,
}

impl<V> BinaryNode<V> {
    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.count != 0
    }

    #[inline]
    pub fn primitives<'a>(&self, order: &'a [u32]) -> &'a [u32] {
        &order[self.link as usize..][..self.count as usize]
    }

    /// What a query pays for entering it.
    pub fn cost(&self, options: &BvhOptions) -> f64 {
        match self.is_leaf() {
            true => options.intersection_cost * f64::from(self.count),
            false => options.traversal_cost,
        }
    }
}

pub(super) fn balls(indices: &[u32], primitives: &[impl Primitive]) -> impl Iterator<Item = Ball> {
    indices.iter().flat_map(|&index| balls_of(&primitives[index as usize]))
}

/// Each volume is as tight as a fit to all the primitives below it.
pub(super) fn fit<V: Volume>(
    topology: &Topology,
    primitives: &[impl Primitive],
) -> Result<Vec<BinaryNode<V>>, Error> {
    let (volume, mut placed) = (V::fit(|| balls_of(&Vec3::ZERO)), 0);
    let mut nodes = collected(topology.nodes.iter().map(|branch| match branch.to_right {
        0 => {
            placed += branch.count;
            BinaryNode { volume, link: placed - branch.count, count: branch.count }
        }
        link => BinaryNode { volume, link, count: 0 },
    }))?;
    from_leaves_up(&mut nodes, &topology.order, &|subtree, indices| match subtree[0].is_leaf()
        || !V::MERGES_TIGHTLY
    {
        true => V::fit(|| balls(indices, primitives)),
        false => merged(subtree),
    });
    Ok(nodes)
}

pub(super) fn refit<V: Volume>(
    nodes: &mut [BinaryNode<V>],
    order: &[u32],
    primitives: &[impl Primitive],
) {
    from_leaves_up(nodes, order, &|subtree, indices| match subtree[0].is_leaf() {
        true => subtree[0].volume.refit(|| balls(indices, primitives)),
        false => merged(subtree),
    });
}

/// The volume of a subtree's root, merged from those below it. Merging spheres or oriented boxes adds empty
/// space, which would grow from level to level. They are therefore merged from up to three levels down.
fn merged<V: Volume>(subtree: &[BinaryNode<V>]) -> V {
    const LEVELS: usize = 3;
    fn gather<'a, V>(subtree: &'a [BinaryNode<V>], levels: usize, take: &mut impl FnMut(&'a V)) {
        if levels == 0 || subtree[0].is_leaf() {
            return take(&subtree[0].volume);
        }
        gather(&subtree[1..], levels - 1, take);
        gather(&subtree[subtree[0].link as usize..], levels - 1, take);
    }
    let root = &subtree[0];
    if V::MERGES_TIGHTLY {
        return root.volume.merge(&[&subtree[1].volume, &subtree[root.link as usize].volume]);
    }
    let (mut parts, mut count) = ([&root.volume; 1 << LEVELS], 0);
    gather(subtree, LEVELS, &mut |part| {
        parts[count] = part;
        count += 1;
    });
    root.volume.merge(&parts[..count])
}

/// Replaces each volume of a subtree by `renew(its own subtree, the primitives in that)`, and says where
/// those primitives stand in `order`.
fn from_leaves_up<V: Volume>(
    nodes: &mut [BinaryNode<V>],
    order: &[u32],
    renew: &(impl Fn(&[BinaryNode<V>], &[u32]) -> V + Sync),
) -> [usize; 2] {
    let is_large = nodes.len() > LEAST_TASK;
    let Some((node, below)) = nodes.split_first_mut() else { return [0; 2] };
    if node.is_leaf() {
        let [start, end] = [node.link, node.link + node.count].map(|place| place as usize);
        nodes[0].volume = renew(nodes, &order[start..end]);
        return [start, end];
    }
    let (left, right) = below.split_at_mut(node.link as usize - 1);
    let (mut start, mut end) = (0, 0);
    let mut fit_left = || start = from_leaves_up(left, order, renew)[0];
    let mut fit_right = || end = from_leaves_up(right, order, renew)[1];
    if is_large {
        join(&mut fit_left, &mut fit_right);
    } else {
        fit_left();
        fit_right();
    }
    nodes[0].volume = renew(nodes, &order[start..end]);
    [start, end]
}
