//! Branch and bound traversal of a tree of triangles: depth first, and the nearest child first.

use crate::math::{Pose, Vec3};
use crate::query::sealed::DONE;
use crate::query::triangle_tree::{Children, MAX_CHILDREN, NodeId, TreeTriangle, TriangleTree};
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;

/// A triangle's box in a frame is padded by this share of its coordinates, for the rounding of the turn.
const PADDING: f64 = 1e-14;

/// What a traversal knows of its query.
pub(super) trait Bound {
    /// A lower bound on the distance or time to anything in a box, or infinity to skip it.
    fn of(&self, bounds: &Aabb) -> f64;

    /// The same for boxes in the local coordinates of a frame.
    fn in_frame(&self, frame: &Pose) -> Self;
}

/// Visits the triangles below `node` whose boxes have a bound of at most `limit`. `visit` may lower the
/// limit.
pub(super) fn traverse<T: TriangleTree + ?Sized, B: Bound>(
    tree: &T,
    node: NodeId,
    limit: &mut f64,
    upright: &B,
    visit: &mut impl FnMut(&TreeTriangle, &mut f64),
) {
    descend(tree, node, limit, (upright, None), visit);
}

/// `above` has the frame of the node's parent, if it has one, with the bound in that frame.
fn descend<T: TriangleTree + ?Sized, B: Bound>(
    tree: &T,
    node: NodeId,
    limit: &mut f64,
    (upright, above): (&B, Option<(&Pose, &B)>),
    visit: &mut impl FnMut(&TreeTriangle, &mut f64),
) {
    let is_within = |measure: f64, limit: f64| measure <= limit && measure < f64::INFINITY;
    let slot_count = tree.slot_count(node);
    for triangle in (0..slot_count).filter_map(|slot| tree.triangle(node, slot)) {
        if above.is_none_or(|(frame, bound)| is_within(bound.of(&box_in(frame, &triangle)), *limit))
            && is_within(upright.of(&Aabb::of_points(triangle.corners)), *limit)
        {
            visit(&triangle, limit);
        }
    }
    if slot_count > 0 {
        return;
    }
    let (frame, turned) = (tree.frame(node), &mut None);
    let own = match (&frame, above) {
        (None, _) => None,
        (Some(frame), Some((same, _))) if frame == same => above,
        (Some(frame), _) => Some((frame, &*turned.insert(upright.in_frame(frame)))),
    };
    let bound = own.map_or(upright, |(_, bound)| bound);
    let (mut children, mut order) = (Children::default(), ArrayVec::<_, MAX_CHILDREN>::new());
    tree.open_in_frame(node, &mut children);
    debug_assert!(children.count <= MAX_CHILDREN);
    for lane in 0..children.count {
        let measure = bound.of(&children.bounds(lane));
        if is_within(measure, *limit) {
            insert_in_order(&mut order, (measure, lane));
        }
    }
    for &(measure, lane) in &order {
        if measure <= *limit {
            descend(tree, children.nodes[lane], limit, (upright, own), visit);
        }
    }
}

fn box_in(frame: &Pose, triangle: &TreeTriangle) -> Aabb {
    let bounds = Aabb::of_points(triangle.corners.map(|corner| frame.local_point(corner)));
    bounds.grown(PADDING * (-bounds.min()).greater(bounds.max()).largest())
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

/// Passes the upright boxes that meet `upright`, and the oriented ones that meet `needed`.
struct Overlap {
    upright: Aabb,
    needed: Aabb,
}

impl Bound for Overlap {
    #[inline(always)]
    fn of(&self, bounds: &Aabb) -> f64 {
        if self.upright.overlaps(bounds) { 0.0 } else { f64::INFINITY }
    }

    fn in_frame(&self, frame: &Pose) -> Self {
        // Taking the origin off first keeps the rounding of the box's centre small.
        let turn = Pose { translation: Vec3::ZERO, ..*frame };
        Self { upright: self.needed.moved(-frame.translation).seen_from(&turn), ..*self }
    }
}

/// Visits the triangles that have a corner exactly at `vertex`, until `visit` returns false.
pub(crate) fn for_each_at_vertex<T: TriangleTree + ?Sized>(
    tree: &T,
    vertex: Vec3,
    visit: &mut dyn FnMut(&TreeTriangle) -> bool,
) {
    for_each_in_box(tree, &Aabb::of_points([vertex]), &mut |face| {
        !face.corners.contains(&vertex) || visit(face)
    });
}

/// Visits the triangles that meet `bounds`, and some others whose boxes do, until `visit` returns false.
pub(super) fn for_each_in_box<T: TriangleTree + ?Sized>(
    tree: &T,
    bounds: &Aabb,
    visit: &mut dyn FnMut(&TreeTriangle) -> bool,
) {
    for_each_in_both(tree, bounds, bounds, visit);
}

/// Visits the triangles whose boxes meet `bounds`, until `visit` returns false. Those that do not
/// themselves meet `needed` may be left out.
pub(super) fn for_each_in_both<T: TriangleTree + ?Sized>(
    tree: &T,
    bounds: &Aabb,
    needed: &Aabb,
    visit: &mut dyn FnMut(&TreeTriangle) -> bool,
) {
    let bound = Overlap { upright: *bounds, needed: *needed };
    if let Some(start) = tree.start(bounds) {
        traverse(tree, start, &mut 0.0, &bound, &mut |triangle, limit| {
            *limit = if visit(triangle) { 0.0 } else { DONE }
        });
    }
}
