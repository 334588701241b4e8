//! Signed distance and its gradient, from a geometry's distance query and its inside test.

use super::sealed::ShapeQueries;
use super::{InstanceId, Part, QueryOptions, Separation};
use crate::convex::{Convex, Placed, Sweep};
use crate::error::Error;
use crate::math::Vec3;
use crate::parallel::for_each_chunk;
use std::sync::{Mutex, PoisonError};

const POINTS_PER_TASK: usize = 64;
/// Nearer to a surface than this share of its coordinates, the way from there to a point is mostly rounding.
const ON_SURFACE: f64 = 1e-11;

/// How far a point is from a geometry's surface, and on which side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SignedDistance {
    /// In metres, and negative inside.
    pub distance: f64,
    /// The unit direction in which the distance grows: out of the geometry. On the surface it is the normal.
    pub gradient: Vec3,
    /// The nearest point of the surface.
    pub point: Vec3,
    /// What that belongs to.
    pub part: Part,
}

pub(super) fn signed_distance<G: ShapeQueries + ?Sized>(
    geometry: &G,
    point: Vec3,
    options: &QueryOptions<'_>,
) -> Result<Option<SignedDistance>, Error> {
    point.check(|| "the point".to_owned())?;
    let queries = Queries {
        holds: &|point, options| geometry.holds(point, options),
        separation: &|shape, options| geometry.separation(shape, f64::INFINITY, options),
        normal: &|sweep, options| Some(geometry.first_impact(sweep, 1.0, options)?.normal),
    };
    Ok(queries.signed_distance(point, options))
}

pub(super) fn signed_distances(
    points: &[Vec3],
    answers: &mut Vec<Option<SignedDistance>>,
    answer: &(dyn Fn(Vec3) -> Result<Option<SignedDistance>, Error> + Sync),
) -> Result<(), Error> {
    points
        .iter()
        .enumerate()
        .try_for_each(|(index, point)| point.check(|| format!("point {index}")))?;
    answers.resize(points.len(), None);
    for_each_chunk(answers, POINTS_PER_TASK, |first, answers| {
        points[first..]
            .iter()
            .zip(answers)
            .for_each(|(&point, slot)| *slot = answer(point).unwrap_or(None));
    });
    Ok(())
}

/// A geometry's queries as closures, so that the rest is compiled once for all geometries.
struct Queries<'a> {
    holds: &'a dyn Fn(Vec3, &QueryOptions<'_>) -> bool,
    separation: &'a dyn Fn(&Placed<'_>, &QueryOptions<'_>) -> Option<Separation>,
    normal: &'a dyn Fn(&Sweep<'_>, &QueryOptions<'_>) -> Option<Vec3>,
}

impl Queries<'_> {
    /// In a scene this is the least of the instances' signed distances.
    fn signed_distance(&self, point: Vec3, options: &QueryOptions<'_>) -> Option<SignedDistance> {
        if !(self.holds)(point, options) {
            let nearest = (self.separation)(&Convex::point_at(point), options)?;
            return Some(self.signed(point, &nearest, 1.0, options));
        }
        let Some(mut instance) = self.next_candidate(point, None, options) else {
            return self.inside(point, options);
        };
        let mut deepest: Option<SignedDistance> = None;
        loop {
            let is_its_own =
                |part: Part| part.instance() == Some(instance) && options.accepts(part);
            let alone = options.only(&is_its_own);
            let own = (self.holds)(point, &alone).then(|| self.inside(point, &alone)).flatten();
            deepest = own
                .filter(|own| deepest.is_none_or(|other| own.distance < other.distance))
                .or(deepest);
            match self.next_candidate(point, Some(instance), options) {
                Some(next) => instance = next,
                None => return deepest,
            }
        }
    }

    /// The lowest instance above `after` that the inside test asks about.
    fn next_candidate(
        &self,
        point: Vec3,
        after: Option<InstanceId>,
        options: &QueryOptions<'_>,
    ) -> Option<InstanceId> {
        let next = Mutex::new(None);
        let note = |part: Part| {
            let mut next = next.lock().unwrap_or_else(PoisonError::into_inner);
            if part.instance() > after && (next.is_none() || part.instance() < *next) {
                *next = part.instance();
            }
            false
        };
        (self.holds)(point, &options.only(&note));
        next.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn inside(&self, point: Vec3, options: &QueryOptions<'_>) -> Option<SignedDistance> {
        let probe = Placed { sees_surfaces_only: true, ..Convex::point_at(point) };
        Some(self.signed(point, &(self.separation)(&probe, options)?, -1.0, options))
    }

    fn signed(
        &self,
        point: Vec3,
        nearest: &Separation,
        sign: f64,
        options: &QueryOptions<'_>,
    ) -> SignedDistance {
        let &Separation { distance, points: [on_surface, reached], parts: [part, _] } = nearest;
        let doubt = (ON_SURFACE * point.sum_of_magnitudes()).max(1e-100);
        let away =
            (reached - on_surface).unit().filter(|_| distance > doubt).map(|away| away * sign);
        let gradient =
            away.or_else(|| self.outward_normal(point, 4.0 * doubt, options)).unwrap_or(Vec3::Z);
        SignedDistance {
            distance: sign * distance + 0.0,
            gradient: gradient + Vec3::ZERO,
            point: on_surface,
            part,
        }
    }

    /// The normal at which a small ball around the point touches. A mesh may give that of either side.
    fn outward_normal(&self, point: Vec3, radius: f64, options: &QueryOptions<'_>) -> Option<Vec3> {
        let ball = Convex::sphere(radius).ok()?;
        let normal =
            (self.normal)(&Sweep::new(ball.at(Convex::point_at(point).pose), Vec3::ZERO), options)?;
        let is_inside = |side: f64| (self.holds)(point + normal * (side * radius), options);
        Some(if is_inside(1.0) && !is_inside(-1.0) { -normal } else { normal })
    }
}
