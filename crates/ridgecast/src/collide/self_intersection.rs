//! Self-intersection: the traversal of a tree of triangles against itself.

use super::triangle_intersection::neighbours_meet;
use crate::query::Part;
use crate::query::triangle_tree::{Children, NodeId, TreeTriangle, TriangleTree};
use crate::volume::{Aabb, Volume};

type BoxedNode = (NodeId, Aabb);

/// Adds each pair once, the lesser part first.
pub(crate) fn self_intersections(tree: &impl TriangleTree, pairs: &mut Vec<[Part; 2]>) {
    if let Some(root) =
        tree.surface_bounds().and_then(|bounds| Some((tree.start(&bounds)?, bounds)))
    {
        between(tree, &root, &root, pairs);
    }
}

/// The two may be the same node.
fn between(
    tree: &impl TriangleTree,
    one: &BoxedNode,
    other: &BoxedNode,
    pairs: &mut Vec<[Part; 2]>,
) {
    let (is_same, is_leaf) = (one.0 == other.0, |node: &BoxedNode| tree.slot_count(node.0) > 0);
    if is_leaf(one) && is_leaf(other) {
        return between_leaves(tree, one, other, pairs);
    }
    let opens_other = is_leaf(one) || !is_leaf(other) && other.1.area() > one.1.area();
    let (opened, kept) = if opens_other { (other, one) } else { (one, other) };
    let mut children = Children::default();
    tree.open(opened.0, &mut children);
    let child = |lane: usize| (children.nodes[lane], children.bounds(lane));
    let mut visit = |one: &BoxedNode, other: &BoxedNode| {
        if one.1.overlaps(&other.1) {
            between(tree, one, other, pairs);
        }
    };
    for lane in 0..children.count {
        match is_same {
            true => (lane..children.count).for_each(|later| visit(&child(lane), &child(later))),
            false => visit(&child(lane), kept),
        }
    }
}

fn between_leaves(
    tree: &impl TriangleTree,
    one: &BoxedNode,
    other: &BoxedNode,
    pairs: &mut Vec<[Part; 2]>,
) {
    let faces = |leaf: NodeId, near: Aabb| {
        let faces = (0..tree.slot_count(leaf)).filter_map(move |place| tree.triangle(leaf, place));
        faces.filter(move |face: &TreeTriangle| Aabb::of_points(face.corners).overlaps(&near))
    };
    for first in faces(one.0, other.1) {
        for second in faces(other.0, Aabb::of_points(first.corners)) {
            if (one.0 != other.0 || first.part < second.part)
                && neighbours_meet(first.corners, second.corners)
            {
                pairs.push([first.part.min(second.part), first.part.max(second.part)]);
            }
        }
    }
}
