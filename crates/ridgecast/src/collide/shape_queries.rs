//! Overlap tests, distance queries and shape casts of one shape against a tree of triangles.

use super::contacts::ON_FACE;
use super::midphase::{Midphase, Surface};
use super::neighbours::Neighbours;
use super::surface_contacts::gather_contacts;
use super::turning::cast_turning_shape;
use crate::convex::gap::Gap;
use crate::convex::time_of_impact::{SafeTime, ShapeCast};
use crate::convex::{Placed, Sweep};
use crate::math::Vec3;
use crate::query::sealed::{DONE, Member, MemberKind, ShapeQueries, solid_below};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Impact, Manifold, Part, QueryOptions, Separation};
use crate::volume::Aabb;
use std::cell::OnceCell;

impl<T: TriangleTree> ShapeQueries for T {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.encloses(point, options)
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        overlaps(self, shape, options)
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        distance(self, shape, limit, options)
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        gather_contacts(self, shape, options, &Neighbours::NONE, list);
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        cast_shape(self, sweep, until, options, &clearance_of(self, sweep, options))
    }

    fn first_impact_as_piece(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
        clearance: &dyn Fn() -> f64,
    ) -> Option<Impact> {
        cast_shape(self, sweep, until, options, clearance)
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        Some(solid_below(&self.surface_bounds()?, self.depth_of_solid()))
    }

    fn only_member(&self) -> Option<Member<'_>> {
        Some(Member::whole(self, MemberKind::Triangles(self)))
    }
}

fn overlaps(tree: &dyn Surface, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
    let (midphase, mut is_found) = (Midphase::new(tree, shape, Vec3::ZERO, options), false);
    midphase.for_each_near(midphase.reach, &mut |triangle, limit| {
        if triangle.distance(&midphase.body.core, Vec3::ZERO, *limit).is_some() {
            (is_found, *limit) = (true, DONE);
        }
    });
    is_found
}

fn distance(
    tree: &dyn Surface,
    shape: &Placed<'_>,
    limit: f64,
    options: &QueryOptions<'_>,
) -> Option<Separation> {
    let (midphase, mut best) = (Midphase::new(tree, shape, Vec3::ZERO, options), None);
    let radius = midphase.body.radius;
    midphase.for_each_near(limit + radius, &mut |triangle, limit| {
        let Some(gap) = triangle.distance(&midphase.body.core, Vec3::ZERO, *limit) else {
            return;
        };
        if best.is_none() || gap.distance < *limit {
            best = Some((gap, triangle.source.part));
            // The limit goes a little lower, or a flat side would tie with every triangle below it.
            *limit = if gap.is_within(radius) {
                DONE
            } else {
                (gap.distance - 4.0 * midphase.padding).max(radius)
            };
        }
    });
    let (gap, part) = best?;
    Some(Separation::new(&gap, [0.0, radius], midphase.origin, [part, Part::WHOLE]))
}

/// The distance from a geometry to the start of a sweep, or infinity beyond its skin. It is found
/// when first asked for.
pub(crate) fn clearance_of<'a>(
    geometry: &'a dyn ShapeQueries,
    sweep: &'a Sweep<'_>,
    options: &'a QueryOptions<'_>,
) -> impl Fn() -> f64 + 'a {
    let known = OnceCell::new();
    move || {
        *known.get_or_init(|| {
            geometry
                .separation(&sweep.start, sweep.start.margin, options)
                .map_or(f64::INFINITY, |found| found.distance)
        })
    }
}

fn cast_shape(
    tree: &dyn Surface,
    sweep: &Sweep<'_>,
    until: f64,
    options: &QueryOptions<'_>,
    clearance: &dyn Fn() -> f64,
) -> Option<Impact> {
    if sweep.is_turning() {
        return cast_turning_shape(tree, sweep, until, options, clearance);
    }
    let Sweep { start, motion, leeway, .. } = *sweep;
    let midphase = Midphase::new(tree, &start, motion, options);
    let (core, radius) = (&midphase.body.core, midphase.body.radius);
    let extent = start.shape.extent();
    // If several triangles touch at the same time, the nearest gives the normal. The others may
    // touch only with an internal edge.
    let (mut first, mut rank) = (None, (f64::INFINITY, 0.0));
    midphase.for_each_swept(until, &mut |triangle, until| {
        let [a, b, c] = triangle.top;
        let magnitude = extent + (b - a).sum_of_magnitudes() + (c - a).sum_of_magnitudes();
        let cast = ShapeCast { motion, radius, skin: start.margin, magnitude, leeway };
        let (side, slab) = triangle.plane_gap(core);
        // A sharp shape that slides on a mesh can also meet a face edge-on: the side of a flush block.
        let is_head_on = |gap: &Gap| {
            gap.normal.dot(side) > ON_FACE && (radius > 0.0 || midphase.underside.is_solid())
        };
        let mut gap_at = |shift| triangle.gap(core, shift, f64::INFINITY);
        let touch = cast
            .advance(SafeTime::START, side, slab)
            .and_then(|at_plane| cast.time_of_impact(at_plane, *until, gap_at));
        if let Some((fraction, gap)) = touch
            && (fraction, gap.distance) < rank
            && !(cast.skin > 0.0
                && !is_head_on(&gap)
                && cast.passes(fraction, clearance, &mut gap_at))
        {
            let is_sunk = fraction == 0.0 && gap.distance < -midphase.padding;
            let normal = if is_sunk { side } else { gap.normal } + Vec3::ZERO;
            let point = midphase.origin + gap.on_first;
            first = Some(Impact { fraction, point, normal, part: triangle.source.part });
            (rank, *until) = ((fraction, gap.distance), fraction);
        }
    });
    first
}
