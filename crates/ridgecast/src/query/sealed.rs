//! What each geometry supplies, and [`Geometry`](super::Geometry) is built from. None of it is
//! exported, which seals that trait.

use super::batch::Answers;
use super::triangle_tree::TriangleTree;
use super::{Crossing, Impact, InstanceId, Manifold, ObjectId, QueryOptions, Separation};
use crate::convex::{Convex, Placed, Sweep};
use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use crate::math::{Pose, Ray, Vec3};
use crate::volume::Aabb;

/// Setting the limit of a search to this ends it.
pub const DONE: f64 = -1.0;

pub trait RayQueries {
    /// The geometry that gives these answers.
    fn as_any(&self) -> &dyn std::any::Any;

    /// Overwrites all answers, on the calling thread. It may ignore the predicate, which the caller checks.
    fn answer_batch(&self, rays: &[Ray], options: &QueryOptions<'_>, answers: Answers<'_>);

    /// The indices of a batch's rays in another order, if they are much faster to answer in that.
    fn order_by_place(&self, _rays: &[Ray]) -> Option<Vec<usize>> {
        None
    }

    /// Adds one crossing per part, in any order. The predicate is left to the caller.
    fn gather_crossings(&self, ray: &Ray, options: &QueryOptions<'_>, list: &mut Vec<Crossing>);
}

pub trait ShapeQueries {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool;

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool;

    /// The distance from this geometry to the shape, if that is at most `limit`. The margin plays
    /// no part.
    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation>;

    /// Appends the manifolds to the list.
    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    );

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact>;

    /// The same as one piece of a scene. `clearance` gives the distance from the sweep's start to the
    /// whole scene.
    fn first_impact_as_piece(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
        _clearance: &dyn Fn() -> f64,
    ) -> Option<Impact> {
        self.first_impact(sweep, until, options)
    }

    /// A box around the surface and the solid below ground. It need not be tight.
    fn solid_bounds(&self) -> Option<Aabb>;

    /// The whole geometry as one member. A scene has none, and supplies the next two methods instead.
    fn only_member(&self) -> Option<Member<'_>>;

    /// Visits at least the members within `limit` of a box. Each visit gives a new limit, and a
    /// negative one ends the search.
    fn for_each_member(
        &self,
        _near: &Aabb,
        _limit: f64,
        visit: &mut dyn FnMut(&Member<'_>) -> f64,
    ) {
        if let Some(member) = self.only_member() {
            visit(&member);
        }
    }

    /// Whether it is or holds an endless terrain.
    fn is_endless(&self) -> bool {
        self.only_member().is_some_and(|member| matches!(member.kind, MemberKind::Endless(_)))
    }
}

/// Ground that is too large for one tree, but can make one for any part of it.
pub trait Endless {
    /// Refuses a box that is too wide to be searched under.
    fn check_footprint(&self, bounds: &Aabb) -> Result<(), Error>;

    /// Calls `search` with ever larger parts of the ground around a box, until it finds something
    /// or `limit` is reached. Each call also gets the distance from the box within which that part
    /// is complete. `below` leads from the box to the bottom of its own solid.
    fn search_near(
        &self,
        bounds: &Aabb,
        below: Vec3,
        limit: f64,
        search: &mut dyn FnMut(&dyn TriangleTree, f64) -> Option<Separation>,
    ) -> Option<Separation>;

    /// Visits at least the objects that stand on it within `limit` of a box, as [`ShapeQueries::for_each_member`] does.
    fn for_each_object(
        &self,
        _near: &Aabb,
        _limit: f64,
        _visit: &mut dyn FnMut(&Member<'_>, ObjectId) -> f64,
    ) {
    }
}

/// Deeper than anything can be placed.
pub const BOTTOMLESS: f64 = 4.0 * MAX_COORDINATE;

/// A surface's box with the solid below it.
pub fn solid_below(surface: &Aabb, depth: f64) -> Aabb {
    let bottom = (surface.min().z - depth).max(-BOTTOMLESS);
    Aabb::from_ordered(Vec3 { z: bottom, ..surface.min() }, surface.max())
}

/// One side of a pair query: an instance of a scene, or the whole of any other geometry.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub queries: &'a dyn ShapeQueries,
    pub kind: MemberKind<'a>,
    pub pose: Pose,
    pub instance: Option<InstanceId>,
}

impl<'a> Member<'a> {
    pub(crate) fn whole(queries: &'a dyn ShapeQueries, kind: MemberKind<'a>) -> Self {
        Self { queries, kind, pose: Pose::IDENTITY, instance: None }
    }
}

#[derive(Clone, Copy)]
pub enum MemberKind<'a> {
    Convex(&'a Convex),
    Triangles(&'a dyn TriangleTree),
    Endless(&'a dyn Endless),
}
