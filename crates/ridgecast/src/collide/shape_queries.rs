//! Overlap, distance and sweeps of a shape against a tree of triangles.

use super::contacts::gather;
use super::encounter::Encounter;
use crate::convex::advance::{Journey, Progress};
use crate::convex::{Placed, Sweep};

use crate::math::Vec3;
use crate::query::sealed::{DONE, Form, Member, ShapeQueries, solid_below};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Impact, Manifold, Part, QueryOptions, Separation};
use crate::volume::Aabb;

impl<T: TriangleTree> ShapeQueries for T {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.encloses(point, options)
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        let (encounter, mut is_found) = (Encounter::new(self, shape, Vec3::ZERO, options), false);
        encounter.for_each_near(encounter.reach, |piece, limit| {
            if piece.distance(&encounter.body.core, Vec3::ZERO, *limit).is_some() {
                (is_found, *limit) = (true, DONE);
            }
        });
        is_found
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let (encounter, mut best) = (Encounter::new(self, shape, Vec3::ZERO, options), None);
        let radius = encounter.body.radius;
        encounter.for_each_near(limit + radius, |piece, limit| {
            let Some(gap) = piece.distance(&encounter.body.core, Vec3::ZERO, *limit) else {
                return;
            };
            if best.is_none() || gap.distance < *limit {
                best = Some((gap, piece.face.part));
                // A flat side would otherwise tie with every triangle below it.
                *limit = if gap.is_within(radius) {
                    DONE
                } else {
                    (gap.distance - 4.0 * encounter.padding).max(radius)
                };
            }
        });
        let (gap, part) = best?;
        Some(Separation::new(&gap, [0.0, radius], encounter.origin, [part, Part::WHOLE]))
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        gather(&Encounter::new(self, shape, Vec3::ZERO, options), shape.shape.size(), list);
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        let Sweep { start, motion } = *sweep;
        let encounter = Encounter::new(self, &start, motion, options);
        let (core, radius) = (&encounter.body.core, encounter.body.radius);
        let journey =
            Journey { motion, radius, skin: start.margin, magnitude: start.shape.extent() };
        // Of several pieces within reach at the start, the nearest has the normal that is no ghost.
        let (mut first, mut rank) = (None, (f64::INFINITY, 0.0));
        encounter.for_each_on_the_way(until, |piece, until| {
            let (side, slab) = piece.plane_gap(core);
            let touch = journey.cross(Progress::START, side, slab).and_then(|at_plane| {
                journey.first_touch(at_plane, *until, |shift| piece.gap(core, shift, f64::INFINITY))
            });
            if let Some((fraction, gap)) = touch
                && (fraction, gap.distance) < rank
            {
                let is_sunk = fraction == 0.0 && gap.distance < -encounter.padding;
                let normal = if is_sunk { side } else { gap.normal } + Vec3::ZERO;
                let point = encounter.origin + gap.on_first;
                first = Some(Impact { fraction, point, normal, part: piece.face.part });
                (rank, *until) = ((fraction, gap.distance), fraction);
            }
        });
        first
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        Some(solid_below(&self.surface_bounds()?, self.depth_of_solid()))
    }

    fn for_each_member(
        &self,
        _near: &Aabb,
        _limit: f64,
        visit: &mut dyn FnMut(&Member<'_>) -> f64,
    ) {
        visit(&Member::whole(self, Form::Triangles(self)));
    }
}
