//! The midphase: finds the triangles of a surface that one shape may touch.

use super::local_triangle::LocalTriangle;
use super::neighbours::Neighbours;
use super::shape_bounds::{Arrival, Distance, Shape, ShapeBounds};
use super::traverse::{Bound, for_each_in_both, traverse};
use super::underside::Underside;
use crate::convex::Placed;
use crate::convex::support::RoundedCore;
use crate::math::{Pose, Vec3};
use crate::query::QueryOptions;
use crate::query::sealed::{BOTTOMLESS, ShapeQueries};
use crate::query::triangle_tree::{TreeTriangle, TriangleTree};
use crate::volume::Aabb;

/// Boxes are padded by this share of the shape's coordinates, so that culling drops nothing that
/// the narrow phase would count as a touch.
const PADDING: f64 = 1e-12;

type Visitor<'a> = dyn FnMut(&LocalTriangle<'_>, &mut f64) + 'a;

/// A tree of triangles, with the two traversals that shape queries need. Only these are compiled for
/// each kind of tree. Everything else in the queries is compiled once.
pub(crate) trait Surface: TriangleTree + ShapeQueries {
    fn traverse_near(&self, midphase: &Midphase<'_>, limit: f64, visit: &mut Visitor<'_>);
    fn traverse_swept(&self, midphase: &Midphase<'_>, until: f64, visit: &mut Visitor<'_>);
}

impl<T: TriangleTree + ShapeQueries> Surface for T {
    fn traverse_near(&self, midphase: &Midphase<'_>, limit: f64, visit: &mut Visitor<'_>) {
        midphase.near(self, limit, visit);
    }

    fn traverse_swept(&self, midphase: &Midphase<'_>, until: f64, visit: &mut Visitor<'_>) {
        midphase.swept(self, until, visit);
    }
}

/// One shape and one surface. Coordinates are along the surface's axes, but relative to the shape's
/// position, which keeps them small.
pub(crate) struct Midphase<'a> {
    pub tree: &'a dyn Surface,
    pub options: &'a QueryOptions<'a>,
    pub neighbours: &'a Neighbours<'a>,
    pub origin: Vec3,
    pub body: RoundedCore<'a>,
    /// How far beyond the core the shape and its margin reach.
    pub reach: f64,
    pub padding: f64,
    pub underside: Underside,
    is_round: bool,
    bounds: ShapeBounds,
}

impl<'a> Midphase<'a> {
    #[inline]
    pub fn new(
        tree: &'a dyn Surface,
        shape: &Placed<'a>,
        motion: Vec3,
        options: &'a QueryOptions<'a>,
    ) -> Self {
        tree.prefetch_near(shape.pose.translation);
        let turn = Pose { translation: Vec3::ZERO, ..shape.pose };
        let (body, own) = (shape.shape.body(&turn), shape.shape.core_bounds());
        let reach = body.radius + shape.margin;
        let padding = PADDING * (shape.shape.extent() + shape.margin + motion.sum_of_magnitudes());
        let core_bounds = body.core.bounds().grown(padding);
        let is_round = own.size().largest() <= 4.0 * body.radius;
        let own = (turn.is_turned() && !is_round).then(|| (turn, own.grown(padding)));
        let depth = if shape.sees_surfaces_only { 0.0 } else { tree.depth_of_solid() };
        let underside = Underside::new(depth, &core_bounds.grown(reach).swept(motion));
        let origin = shape.pose.translation;
        Self {
            tree,
            options,
            neighbours: &Neighbours::NONE,
            origin,
            body,
            reach,
            padding,
            underside,
            is_round,
            bounds: ShapeBounds { origin, underside, motion, aligned: core_bounds, own },
        }
    }

    #[inline(always)]
    fn shape(&self) -> Shape<'_> {
        Shape { core: &self.body.core, padding: self.padding, is_round: self.is_round }
    }

    /// Visits the triangles that may be within `limit` of the core, nearest first.
    pub fn for_each_near(&self, limit: f64, visit: &mut Visitor<'_>) {
        self.tree.traverse_near(self, limit, visit);
    }

    #[inline(always)]
    fn near(&self, tree: &impl TriangleTree, limit: f64, visit: &mut Visitor<'_>) {
        let bound = Distance(self.shape(), self.bounds);
        self.search(tree, limit, limit, bound, |triangle, limit| {
            if triangle.plane_gap(&self.body.core).1 <= *limit * (1.0 + PADDING) + self.padding {
                visit(triangle, limit);
            }
        });
    }

    /// Visits the triangles that the moving shape may reach by the fraction `until`, earliest
    /// first.
    pub fn for_each_swept(&self, until: f64, visit: &mut Visitor<'_>) {
        self.tree.traverse_swept(self, until, visit);
    }

    #[inline(always)]
    fn swept(&self, tree: &impl TriangleTree, until: f64, visit: &mut Visitor<'_>) {
        let bound = Arrival::new(self.shape(), self.bounds, self.reach);
        self.search(tree, self.reach, until, bound, visit);
    }

    /// Whether the core, moved by `shift`, touches none of the triangles in a box for which
    /// `counts` holds.
    pub fn is_clear(
        &self,
        shift: Vec3,
        within: &Aabb,
        counts: &dyn Fn(&LocalTriangle<'_>) -> bool,
    ) -> bool {
        let column =
            within.moved(self.origin).swept(Vec3::Z * self.underside.thickness.min(BOTTOMLESS));
        let mut is_clear = true;
        let mut test = |face: &TreeTriangle| {
            let triangle = LocalTriangle::new(face, self.origin, self.underside)
                .filter(|triangle| counts(triangle) && self.options.accepts(face.part));
            is_clear &= triangle
                .is_none_or(|triangle| triangle.distance(&self.body.core, shift, 0.0).is_none());
            is_clear
        };
        let moved = self.bounds.aligned.moved(shift).moved(self.origin);
        let needed = moved.grown(PADDING * self.origin.sum_of_magnitudes());
        for_each_in_both(self.tree as &dyn TriangleTree, &column, &needed, &mut test);
        self.neighbours.for_each_in_box(&column, &mut test);
        is_clear
    }

    #[inline(always)]
    fn search(
        &self,
        tree: &impl TriangleTree,
        reach: f64,
        mut limit: f64,
        bound: impl Bound,
        mut visit: impl FnMut(&LocalTriangle<'_>, &mut f64),
    ) {
        let within = self.bounds.aligned.grown(reach).swept(self.bounds.motion).moved(self.origin);
        let Some(start) = tree.start(&within) else { return };
        traverse(tree, start, &mut limit, &bound, &mut |face, limit| {
            if self.options.accepts(face.part)
                && let Some(triangle) = LocalTriangle::new(face, self.origin, self.underside)
            {
                visit(&triangle, limit);
            }
        });
    }
}
