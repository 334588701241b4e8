//! A shape before a surface: the frame that they meet in, and the triangles that it can reach.

use super::descend::{Underside, descend, for_each_in_box};
use super::piece::Piece;
use crate::convex::Placed;
use crate::convex::body::Body;
use crate::math::{Pose, Vec3, greater};
use crate::query::QueryOptions;
use crate::query::sealed::BOTTOMLESS;
use crate::query::triangle_tree::{Face, TriangleTree};
use crate::volume::{Aabb, Bounding};

/// Boxes grow by this share of the shape's coordinates, so that culling drops nothing that a gap
/// would count as a touch.
const PADDING: f64 = 1e-12;

/// Everything counts from the shape's origin, along the surface's axes.
pub(super) struct Encounter<'a, T: ?Sized> {
    pub tree: &'a T,
    pub options: &'a QueryOptions<'a>,
    pub origin: Vec3,
    pub body: Body<'a>,
    /// How far beyond the core the shape and its margin reach.
    pub reach: f64,
    pub padding: f64,
    pub underside: Underside,
    motion: Vec3,
    core_bounds: Aabb,
    /// The shape's own axes and its core's box along them, where that is the tighter one.
    own_bounds: Option<(Pose, Aabb)>,
}

impl<'a, T: TriangleTree + ?Sized> Encounter<'a, T> {
    #[inline(always)]
    pub fn new(
        tree: &'a T,
        shape: &Placed<'a>,
        motion: Vec3,
        options: &'a QueryOptions<'a>,
    ) -> Self {
        let turn = Pose { translation: Vec3::ZERO, ..shape.pose };
        let (body, own) = (shape.shape.body(&turn), shape.shape.core_bounds());
        let reach = body.radius + shape.margin;
        let padding = PADDING * (shape.shape.extent() + shape.margin + motion.sum_of_magnitudes());
        let core_bounds = body.core.bounds().grown(padding);
        let is_loose = turn.is_turned() && own.size().largest() > 4.0 * body.radius;
        let own_bounds = is_loose.then(|| (turn, own.grown(padding)));
        let underside =
            Underside::new(tree.depth_of_solid(), &core_bounds.grown(reach).swept(motion));
        let origin = shape.pose.translation;
        Self {
            tree,
            options,
            origin,
            body,
            reach,
            padding,
            underside,
            motion,
            core_bounds,
            own_bounds,
        }
    }

    /// Visits the pieces that may be within `limit` of the core, nearest first.
    #[inline(always)]
    pub fn for_each_near(&self, limit: f64, mut visit: impl FnMut(&Piece<'_>, &mut f64)) {
        let bound = |bounds: &Aabb| {
            let squared = self.core_bounds.squared_distance(bounds);
            let turned = |(turn, own): &(Pose, Aabb)| own.squared_distance(&bounds.seen_from(turn));
            greater(squared, self.own_bounds.as_ref().map_or(0.0, turned)).sqrt()
        };
        self.search(limit, limit, bound, |piece, limit| {
            if piece.plane_gap(&self.body.core).1 <= *limit * (1.0 + PADDING) + self.padding {
                visit(piece, limit);
            }
        });
    }

    /// Visits the pieces that the moving shape may reach by the fraction `until`, earliest first.
    #[inline(always)]
    pub fn for_each_on_the_way(&self, until: f64, visit: impl FnMut(&Piece<'_>, &mut f64)) {
        let paces = |motion: Vec3| (Vec3::ZERO, motion.to_array().map(|along| 1.0 / along));
        let entry = |mover: &Aabb, paces, bounds: &Aabb| {
            let reached =
                Aabb::from_ordered(bounds.min() - mover.max(), bounds.max() - mover.min());
            reached.entry(paces).unwrap_or(f64::INFINITY)
        };
        let upright = (self.core_bounds.grown(self.reach), paces(self.motion));
        let turned = self.own_bounds.as_ref().map(|(turn, own)| {
            (turn, own.grown(self.reach), paces(turn.local_vector(self.motion)))
        });
        let bound = |bounds: &Aabb| match (entry(&upright.0, &upright.1, bounds), &turned) {
            (first, Some((turn, own, paces))) if first <= 1.0 => {
                greater(first, entry(own, paces, &bounds.seen_from(turn)))
            }
            (first, _) => first,
        };
        self.search(self.reach, until, bound, visit);
    }

    /// Whether the core, moved by `shift`, is clear of the pieces in a box for which `counts` holds.
    pub fn is_clear(
        &self,
        shift: Vec3,
        within: &Aabb,
        counts: impl Fn(&Piece<'_>) -> bool,
    ) -> bool {
        let column =
            within.moved(self.origin).swept(Vec3::Z * self.underside.thickness.min(BOTTOMLESS));
        let mut is_clear = true;
        let mut test = |face: &Face| {
            let piece = Piece::new(face, self.origin, self.underside)
                .filter(|piece| counts(piece) && self.options.accepts(face.part));
            is_clear &=
                piece.is_none_or(|piece| piece.distance(&self.body.core, shift, 0.0).is_none());
            is_clear
        };
        for_each_in_box(self.tree, &column, &mut test);
        self.tree.for_each_beyond(&column, &mut test);
        is_clear
    }

    #[inline(always)]
    fn search(
        &self,
        reach: f64,
        mut limit: f64,
        bound: impl Fn(&Aabb) -> f64,
        mut visit: impl FnMut(&Piece<'_>, &mut f64),
    ) {
        let within = self.core_bounds.grown(reach).swept(self.motion).moved(self.origin);
        let Some(start) = self.tree.start(&within) else { return };
        let bound = |bounds: &Aabb| bound(&self.underside.deepened(&bounds.moved(-self.origin)));
        descend(self.tree, start, &mut limit, &bound, &mut |face, limit| {
            if self.options.accepts(face.part)
                && let Some(piece) = Piece::new(face, self.origin, self.underside)
            {
                visit(&piece, limit);
            }
        });
    }
}
