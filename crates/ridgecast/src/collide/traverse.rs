//! Branch and bound traversal of a tree of triangles: depth first, and the nearest child first.

use crate::query::sealed::DONE;
use crate::query::triangle_tree::{Children, MAX_CHILDREN, NodeId, TreeTriangle, TriangleTree};
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;

/// Visits the triangles below `node` whose boxes have a `bound` of at most `limit`. `bound` is a
/// lower bound on the distance or time to anything in a box, or infinity to skip it. `visit` may
/// lower the limit.
pub(super) fn traverse<T: TriangleTree + ?Sized>(
    tree: &T,
    node: NodeId,
    limit: &mut f64,
    bound: &impl Fn(&Aabb) -> f64,
    visit: &mut impl FnMut(&TreeTriangle, &mut f64),
) {
    let is_within = |measure: f64, limit: f64| measure <= limit && measure < f64::INFINITY;
    let slot_count = tree.slot_count(node);
    for triangle in (0..slot_count).filter_map(|slot| tree.triangle(node, slot)) {
        if is_within(bound(&Aabb::of_points(triangle.corners)), *limit) {
            visit(&triangle, limit);
        }
    }
    if slot_count > 0 {
        return;
    }
    let (mut children, mut order) = (Children::default(), ArrayVec::<_, MAX_CHILDREN>::new());
    tree.open(node, &mut children);
    debug_assert!(children.count <= MAX_CHILDREN);
    for lane in 0..children.count {
        let measure = bound(&children.bounds(lane));
        if is_within(measure, *limit) {
            insert_in_order(&mut order, (measure, lane));
        }
    }
    for &(measure, lane) in &order {
        if measure <= *limit {
            traverse(tree, children.nodes[lane], limit, bound, visit);
        }
    }
}

#[inline(always)]
pub(super) fn insert_in_order(
    order: &mut ArrayVec<(f64, usize), MAX_CHILDREN>,
    entry: (f64, usize),
) {
    let mut slot = order.len();
    order.push(entry);
    while slot > 0 && order[slot - 1].0 > entry.0 {
        order.swap(slot - 1, slot);
        slot -= 1;
    }
}

/// Visits the triangles whose boxes meet `bounds`, until `visit` returns false.
pub(crate) fn for_each_in_box<T: TriangleTree + ?Sized>(
    tree: &T,
    bounds: &Aabb,
    visit: &mut dyn FnMut(&TreeTriangle) -> bool,
) {
    let bound = |other: &Aabb| if bounds.overlaps(other) { 0.0 } else { f64::INFINITY };
    if let Some(start) = tree.start(bounds) {
        traverse(tree, start, &mut 0.0, &bound, &mut |triangle, limit| {
            *limit = if visit(triangle) { 0.0 } else { DONE }
        });
    }
}
