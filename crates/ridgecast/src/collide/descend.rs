//! One descent of a tree of triangles: nearest child first, past whatever lies beyond a limit.

use crate::math::{Vec3, greater, lesser};
use crate::query::sealed::DONE;
use crate::query::triangle_tree::{Children, Face, MAX_CHILDREN, Node, TriangleTree};
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;

/// The solid below a surface. Ground without a thickness ends at a floor that the query cannot reach.
#[derive(Clone, Copy)]
pub(super) struct Underside {
    /// Zero for a sheet.
    pub thickness: f64,
    pub floor: f64,
}

impl Underside {
    pub const NONE: Self = Self { thickness: 0.0, floor: 0.0 };

    /// For a query within `bounds`. The floor is too deep to be the shortest way out.
    #[inline(always)]
    pub fn new(thickness: f64, bounds: &Aabb) -> Self {
        Self { thickness, floor: bounds.min().z - 2.0 * bounds.size().sum_of_magnitudes() }
    }

    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.thickness > 0.0
    }

    #[inline(always)]
    pub fn below(&self, height: f64) -> f64 {
        lesser(height, greater(height - self.thickness, self.floor))
    }

    #[inline(always)]
    pub fn deepened(&self, bounds: &Aabb) -> Aabb {
        Aabb::from_ordered(Vec3 { z: self.below(bounds.min().z), ..bounds.min() }, bounds.max())
    }

    /// The corners of the top, and then those of the bottom, which is parallel to it or level.
    #[inline]
    pub fn prism(&self, top @ [a, b, c]: [Vec3; 3]) -> [Vec3; 6] {
        let level = lesser(lesser(lesser(a.z, b.z), c.z), self.floor);
        let is_endless = greater(greater(a.z, b.z), c.z) - self.thickness < level;
        let [d, e, f] =
            top.map(|at| Vec3 { z: if is_endless { level } else { at.z - self.thickness }, ..at });
        [a, b, c, d, e, f]
    }
}

/// `bound` gives the least measure of anything in a box, or infinity to pass it over. `visit` may
/// lower the limit.
pub(super) fn descend<T: TriangleTree + ?Sized>(
    tree: &T,
    node: Node,
    limit: &mut f64,
    bound: &impl Fn(&Aabb) -> f64,
    visit: &mut impl FnMut(&Face, &mut f64),
) {
    let is_within = |measure: f64, limit: f64| measure <= limit && measure < f64::INFINITY;
    let places = tree.places(node);
    for face in (0..places).filter_map(|place| tree.face(node, place)) {
        if is_within(bound(&Aabb::of_points(face.corners)), *limit) {
            visit(&face, limit);
        }
    }
    if places > 0 {
        return;
    }
    let (mut children, mut order) = (Children::default(), ArrayVec::<_, MAX_CHILDREN>::new());
    tree.open(node, &mut children);
    for lane in 0..children.count {
        let measure = bound(&children.bounds(lane));
        if is_within(measure, *limit) {
            insert_in_order(&mut order, (measure, lane));
        }
    }
    for &(measure, lane) in &order {
        if measure <= *limit {
            descend(tree, children.nodes[lane], limit, bound, visit);
        }
    }
}

#[inline(always)]
pub(super) fn insert_in_order(
    order: &mut ArrayVec<(f64, usize), MAX_CHILDREN>,
    entry: (f64, usize),
) {
    let mut place = order.len();
    order.push(entry);
    while place > 0 && order[place - 1].0 > entry.0 {
        order.swap(place - 1, place);
        place -= 1;
    }
}

/// Visits the triangles whose boxes meet `bounds`, for as long as `visit` says to go on.
pub(crate) fn for_each_in_box<T: TriangleTree + ?Sized>(
    tree: &T,
    bounds: &Aabb,
    mut visit: impl FnMut(&Face) -> bool,
) {
    let bound = |other: &Aabb| if bounds.overlaps(other) { 0.0 } else { f64::INFINITY };
    if let Some(start) = tree.start(bounds) {
        descend(tree, start, &mut 0.0, &bound, &mut |face, limit| {
            *limit = if visit(face) { 0.0 } else { DONE }
        });
    }
}
