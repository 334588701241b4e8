//! A binary tree whose nodes hold their children's boxes, as in Aila and Laine (2009).

use super::quad_of;
use crate::heap::Quad;
use ridgecast::internals::backend::{Branch, node_of};
use ridgecast::{Aabb, Bvh, BvhOptions, Error, Vec3};

pub(crate) const LEAF: u32 = 1 << 31;
pub(crate) const NODE_QUADS: usize = 4;

/// Puts the root at the start of `quads`, which has room for it, and adds the other nodes at the end.
/// `add_leaf` gives the offset of a leaf's content, and `place` takes a corner to where it is stored.
pub(crate) fn lay_out(
    tree: &Bvh<Aabb>,
    quads: &mut Vec<Quad>,
    place: impl Fn(Vec3) -> Vec3,
    mut add_leaf: impl FnMut(&[u32], &mut Vec<Quad>) -> usize,
) {
    // A root that is a leaf becomes the only child of a node.
    let mut pending = match tree.bounds().map(|_| node_of(tree, 0).1) {
        Some(Branch::Inner([left, right])) => vec![(right, 2), (left, 0)],
        Some(Branch::Leaf(_)) => vec![(0, 0)],
        None => Vec::new(),
    };
    while let Some((number, slot)) = pending.pop() {
        let (bounds, branch) = node_of(tree, number);
        let link = match branch {
            Branch::Leaf(primitives) => LEAF | add_leaf(primitives, quads) as u32,
            Branch::Inner([left, right]) => {
                let own = quads.len();
                quads.resize(own + NODE_QUADS, Quad::default());
                pending.extend([(right, own + 2), (left, own)]);
                own as u32
            }
        };
        (quads[slot], quads[slot + 1]) =
            (quad_of(place(bounds.min()), link), quad_of(place(bounds.max()), 0));
    }
}

pub(crate) fn triangle_quads(
    corners: [Vec3; 3],
    centre: Vec3,
    index: u32,
    is_last: bool,
) -> [Quad; 3] {
    let [a, b, c] = corners.map(|corner| corner - centre);
    [quad_of(a, index), quad_of(b, is_last.into()), quad_of(c, 0)]
}

/// In metres from `centre`, with each leaf's triangles right behind the node that leads to them.
pub(crate) fn of_triangles(triangles: &[[Vec3; 3]], centre: Vec3) -> Result<Vec<Quad>, Error> {
    let mut quads = vec![Quad::default(); NODE_QUADS];
    lay_out(
        &Bvh::new(triangles)?,
        &mut quads,
        |corner| corner - centre,
        |indices, quads| {
            for (count, &index) in (1..).zip(indices) {
                quads.extend(triangle_quads(
                    triangles[index as usize],
                    centre,
                    index,
                    count == indices.len(),
                ));
            }
            quads.len() - 3 * indices.len()
        },
    );
    Ok(quads)
}

/// With the index of the instance that each of its primitives is.
pub(crate) type InstanceTree = (Bvh<Aabb>, Vec<usize>);

/// While the same instances only move, a refit keeps every node in its place.
pub(crate) fn over_instances(
    older: Option<InstanceTree>,
    boxes: &[Aabb],
    indices: Vec<usize>,
) -> Result<InstanceTree, Error> {
    let mut options = BvhOptions::default();
    options.max_leaf_size = 1;
    let tree = match older {
        Some((mut tree, older)) if older == indices => tree.update(boxes).map(|_| tree),
        _ => Bvh::with_options(boxes, options),
    };
    Ok((tree?, indices))
}
