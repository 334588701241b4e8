//! Finds the subtrees of a SAH tree that slanted slivers spoil, and gives them oriented boxes.
//!
//! The upright box of a long, thin triangle that lies at a slant is nearly empty, and overlaps those of
//! all its neighbours. Spatial splits would cut each into as many pieces as it is times longer than its
//! neighbours are near, which no budget of memory allows. Oriented boxes hold each triangle once.

use super::primitive_ref::PrimitiveRef;
use super::topology::{Branch, Costs, Topology, depth_below};
use super::{oriented, sah};
use crate::error::Error;
use crate::limits::MAX_TREE_DEPTH;
use crate::math::Vec3;
use crate::memory::{reserved, zeroed};
use crate::simd::SimdPath;

/// A sliver's box has at least this many times the area that its triangle could fill.
const LOOSENESS: f32 = 6.0;

/// A subtree is spoilt if a ray that enters it meets this many leaves of slivers on average,
const LEAST_WASTE: f32 = 4.0;
/// and its two children together have this many times its area. Halving a cube gives 4/3.
const LEAST_OVERLAP: f32 = 1.4;

/// Leaving the traversal for that of an oriented subtree costs as much as this many leaves.
const ENTRY_COST: f32 = 2.0;
/// The factor by which an oriented subtree is slower than its areas say. Rays must be turned, and are
/// not interleaved there.
const SLOWNESS: f32 = 2.0;

/// Whether a triangle is much thinner than `bounds`, its upright box.
#[inline(always)]
pub(crate) fn is_sliver([a, b, c]: [&[f32; 3]; 3], bounds: &PrimitiveRef) -> bool {
    let (one, other) = ([0, 1, 2].map(|at| b[at] - a[at]), [0, 1, 2].map(|at| c[at] - a[at]));
    let shadow = |from: usize, to: usize| (one[from] * other[to] - one[to] * other[from]).abs();
    bounds.area() > LOOSENESS * (shadow(0, 1) + shadow(1, 2) + shadow(2, 0))
}

/// What the rebuilding needs to know of the triangles, by index.
pub(crate) struct Slivers<'a> {
    pub is_sliver: &'a [bool],
    pub triangle: &'a (dyn Fn(u32) -> [Vec3; 3] + Sync),
    pub reference: &'a dyn Fn(u32) -> PrimitiveRef,
    pub costs: Costs,
    pub path: SimdPath,
}

/// A subtree of the old tree, and its place in it.
#[derive(Clone, Copy)]
struct Place {
    branch: usize,
    first: usize,
    depth: usize,
}

impl Slivers<'_> {
    /// Gives the tree with its [oriented roots](Topology::oriented_roots).
    pub fn orient(&self, old: Topology) -> Result<Topology, Error> {
        let wastes = self.wastes(&old)?;
        if !(0..old.nodes.len()).any(|branch| is_spoilt(&old.nodes[branch..], wastes[branch])) {
            return Ok(old);
        }
        let mut new = Topology::with_room_for(&old)?;
        self.copy(&old, &wastes, Place { branch: 0, first: 0, depth: 0 }, &mut new)?;
        Ok(new)
    }

    /// For each node, the area of the leaves below it, each times its share of slivers.
    fn wastes(&self, tree: &Topology) -> Result<Vec<f32>, Error> {
        let (mut wastes, mut order) = (zeroed(tree.nodes.len())?, &tree.order[..]);
        for (branch, node) in tree.nodes.iter().enumerate().rev() {
            wastes[branch] = if node.to_right == 0 {
                let own;
                (order, own) = order.split_at(order.len() - node.count as usize);
                let slivers = own.iter().filter(|&&index| self.is_sliver[index as usize]).count();
                node.weight * slivers as f32 / own.len() as f32
            } else {
                wastes[branch + 1] + wastes[branch + node.to_right as usize]
            };
        }
        Ok(wastes)
    }

    fn copy(
        &self,
        old: &Topology,
        wastes: &[f32],
        Place { branch, first, depth }: Place,
        new: &mut Topology,
    ) -> Result<(), Error> {
        let node = old.nodes[branch];
        if node.to_right == 0 || is_spoilt(&old.nodes[branch..], wastes[branch]) {
            let (nodes, order) = old.subtree(branch, first);
            if node.to_right == 0 || !self.rebuild(nodes, order, depth, new)? {
                new.append(nodes, order);
            }
            return Ok(());
        }
        let (own, depth) = (new.nodes.len(), depth + 1);
        new.nodes.push(node);
        self.copy(old, wastes, Place { branch: branch + 1, first, depth }, new)?;
        new.nodes[own].to_right = (new.nodes.len() - own) as u32;
        let first = first + old.nodes[branch + 1].count as usize;
        self.copy(old, wastes, Place { branch: branch + node.to_right as usize, first, depth }, new)
    }

    /// Adds an oriented subtree of the slivers, beside an upright one of the other triangles, if that is
    /// cheaper than `nodes`. Says whether it did.
    fn rebuild(
        &self,
        nodes: &[Branch],
        order: &[u32],
        depth: usize,
        new: &mut Topology,
    ) -> Result<bool, Error> {
        let (mut slivers, mut others) = (reserved(order.len())?, Vec::new());
        for &index in order {
            let list = if self.is_sliver[index as usize] { &mut slivers } else { &mut others };
            list.push((self.reference)(index));
        }
        let upright_area = PrimitiveRef::around(&slivers).area();
        let mut turned = oriented::build(&mut slivers, self.triangle, self.costs, self.path)?;
        let upright = sah::build(&mut others, self.costs, self.path)?;
        let cost = ENTRY_COST * upright_area
            + SLOWNESS * self.cost(&turned.nodes)
            + self.cost(&upright.nodes);
        let is_too_deep = |tree: &Topology| {
            !tree.nodes.is_empty() && depth + 1 + depth_below(&tree.nodes) > MAX_TREE_DEPTH
        };
        let is_cheaper = cost < self.cost(nodes);
        if !is_cheaper || turned.nodes.len() < 2 || is_too_deep(&turned) || is_too_deep(&upright) {
            return Ok(false);
        }
        if !others.is_empty() {
            new.nodes.push(Branch { to_right: 1 + turned.nodes.len() as u32, ..nodes[0] });
        }
        // The parent holds an upright box around it.
        turned.nodes[0].weight = upright_area;
        new.oriented_roots.push(new.nodes.len() as u32);
        new.append(&turned.nodes, &turned.order);
        new.append(&upright.nodes, &upright.order);
        Ok(true)
    }

    fn cost(&self, nodes: &[Branch]) -> f32 {
        let visit = |node: &Branch| match node.to_right {
            0 => self.costs.of_leaf(node.count),
            _ => self.costs.traversal,
        };
        nodes.iter().map(|node| f64::from(node.weight * visit(node))).sum::<f64>() as f32
    }
}

/// `subtree` starts with the node in question.
fn is_spoilt(subtree: &[Branch], waste: f32) -> bool {
    let Branch { weight, to_right, .. } = subtree[0];
    to_right != 0
        && waste > LEAST_WASTE * weight
        && subtree[1].weight + subtree[to_right as usize].weight > LEAST_OVERLAP * weight
}
