//! A piece of a level together with the pieces around it, as one geometry. Small probes of it tell
//! whether a contact lies on the outside of the level, or on a seam.

use super::neighbours::Neighbours;
use crate::convex::{Convex, Placed, Sweep};
use crate::math::{Pose, Vec3};
use crate::query::sealed::ShapeQueries;
use crate::query::{Impact, QueryOptions, Separation};
use crate::volume::Aabb;
use std::cell::OnceCell;

/// The radius of a probe, as a share of the shape's size. Narrower gaps count as closed.
const PROBE: f64 = 2e-3;
/// Far from the origin, a probe grows to this share of the coordinates, to stay above their rounding.
const LEAST_PROBE: f64 = 1e-10;
/// The cosine of half a degree. A surface that rises by less does not touch a probe.
const GRAZING: f64 = 0.999_96;

/// Everything is in the frame of the piece.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    /// The piece, unless only its neighbours are asked.
    own: Option<&'a dyn ShapeQueries>,
    pub neighbours: &'a Neighbours<'a>,
    options: &'a QueryOptions<'a>,
    /// The radius of a probe, and so the tolerance within which pieces are flush.
    pub probe: f64,
}

/// Gets a piece, its pose, and the options for it.
type Test<'a> = dyn FnMut(&dyn ShapeQueries, &Pose, &QueryOptions<'_>) -> bool + 'a;

impl<'a> Surroundings<'a> {
    /// The neighbours alone, with probes that suit this shape.
    pub fn new(
        neighbours: &'a Neighbours<'a>,
        options: &'a QueryOptions<'a>,
        shape: &Placed<'_>,
    ) -> Self {
        let coordinates =
            shape.pose.translation.sum_of_magnitudes() + neighbours.offset.sum_of_magnitudes();
        let probe = (PROBE * (shape.shape.size() + shape.margin)).max(LEAST_PROBE * coordinates);
        Self { own: None, neighbours, options, probe }
    }

    /// The same with the piece itself.
    pub fn with(self, own: &'a dyn ShapeQueries) -> Self {
        Self { own: Some(own), ..self }
    }

    pub fn without_piece(self) -> Self {
        Self { own: None, ..self }
    }

    fn any(&self, near: &Aabb, test: &mut Test<'_>) -> bool {
        self.own.is_some_and(|own| test(own, &Pose::IDENTITY, self.options))
            || (self.neighbours.any)(near, &mut |other| {
                self.options
                    .within(other.instance, |options| test(other.queries, &other.pose, options))
            })
    }

    pub fn touches(&self, shape: &Placed<'_>) -> bool {
        self.any(&shape.bounds(), &mut |piece, pose, options| {
            piece.touches(&shape.seen_from(pose), options)
        })
    }

    pub fn is_within(&self, radius: f64, point: Vec3) -> bool {
        self.touches(&Placed { margin: radius, ..Convex::point_at(point) })
    }

    /// Whether something reaches past `point` along `normal`, so that the level as a whole has no
    /// such normal there. It has one exactly if a small ball can rest on the point from that side.
    pub fn covers(&self, point: Vec3, normal: Vec3) -> bool {
        self.probe > 0.0 && self.is_within(GRAZING * self.probe, point + normal * self.probe)
    }

    pub fn first_impact(&self, start: Placed<'_>, motion: Vec3) -> Option<Impact> {
        let (sweep, mut first) = (Sweep::new(start, motion), None::<Impact>);
        self.any(&start.bounds().swept(motion), &mut |piece, pose, options| {
            let until = first.map_or(1.0, |impact| impact.fraction);
            if let Some(impact) = piece.first_impact(&sweep.seen_from(pose), until, options) {
                let (point, normal) =
                    (pose.transform_point(impact.point), pose.transform_vector(impact.normal));
                first = Some(Impact { point, normal, ..impact });
            }
            false
        });
        first
    }

    /// The first thing on the straight line between two points.
    pub fn obstacle(&self, from: Vec3, to: Vec3) -> Option<Impact> {
        self.first_impact(Convex::point_at(from), to - from)
    }

    /// Whether a neighbour that adjoins the piece is sure to give the shape a contact in its stead. That is
    /// one which is clearly nearer to the shape's core, or if the core touches both, to its middle. The
    /// nearest of all therefore has no stand-in. `nearest` measures from the piece.
    pub fn has_stand_in(
        &self,
        shape: &Placed<'_>,
        nearest: &dyn Fn(&Placed<'_>) -> Option<Separation>,
    ) -> bool {
        let (bounds, core, measured) = (shape.bounds(), shape.shape.core(), OnceCell::new());
        let (core, middle) = (core.at(shape.pose), Convex::point_at(bounds.centre()));
        let slack = self.neighbours.slack(bounds.centre(), &bounds);
        self.without_piece().any(&bounds, &mut |other, pose, options| {
            let Some((to_core, to_middle)) =
                measured.get_or_init(|| nearest(&core).zip(nearest(&middle)))
            else {
                return false;
            };
            let (target, limit) = match to_core.distance > slack {
                true => (core, to_core.distance - slack),
                false if other.touches(&core.seen_from(pose), options) => {
                    (middle, to_middle.distance - slack)
                }
                false => return false,
            };
            let is_nearer =
                limit > 0.0 && other.separation(&target.seen_from(pose), limit, options).is_some();
            // A seam is a point of the piece that lies on the neighbour, and not within it.
            let is_seam = |point: Vec3| {
                let (seam, outward) =
                    (Convex::point_at(point), (bounds.centre() - point).unit().unwrap_or_default());
                let is_in_the_open =
                    || !other.touches(&seam.moved(outward * self.probe).seen_from(pose), options);
                other.touches(&Placed { margin: self.probe, ..seam }.seen_from(pose), options)
                    && (is_in_the_open() || other.holds(pose.local_point(bounds.centre()), options))
            };
            is_nearer && (is_seam(to_core.points[0]) || is_seam(to_middle.points[0]))
        })
    }
}
