//! An endless terrain under a uniform scale. It has no tree to scale, so each query is scaled the other way.

use crate::collide::{ScaledTree, before_scaling};
use crate::convex::{Placed, Sweep};
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::query::sealed::{Endless, Member, MemberKind, ShapeQueries};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Impact, Manifold, QueryOptions, Separation};
use crate::terrain::Terrain;
use crate::volume::Aabb;

/// The factors have one magnitude, and only x may be mirrored.
pub(super) struct ScaledTerrain<'a> {
    pub terrain: &'a Terrain,
    pub scale: Vec3,
}

impl ScaledTerrain<'_> {
    fn factor(&self) -> f64 {
        self.scale.z
    }

    fn mirror(&self) -> Vec3 {
        self.scale / self.factor()
    }

    /// Calls `query` with the shape as the terrain itself sees it. A mirror goes into the shape, so that
    /// its pose stays a rotation.
    fn with_shape<T>(&self, placed: &Placed<'_>, query: impl FnOnce(Placed<'_>) -> T) -> T {
        let axes =
            placed.pose.after_scaling(self.mirror()).axes.map(|axis| axis.times(self.mirror()));
        let pose = Pose { axes, translation: placed.pose.translation.over(self.scale) };
        let shape = &placed.shape.scaled(self.mirror() / self.factor());
        query(Placed { shape, pose, margin: placed.margin / self.factor(), ..*placed })
    }
}

impl ShapeQueries for ScaledTerrain<'_> {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.terrain.holds(point.over(self.scale), options)
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.with_shape(shape, |shape| self.terrain.touches(&shape, options))
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let reach = limit / self.factor() * (1.0 + 4.0 * f64::EPSILON);
        let found =
            self.with_shape(shape, |shape| self.terrain.separation(&shape, reach, options))?;
        let (distance, points) =
            (found.distance * self.factor(), found.points.map(|point| point.times(self.scale)));
        (distance <= limit).then_some(Separation { distance, points, ..found })
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        let first = list.len();
        self.with_shape(shape, |shape| self.terrain.gather_contacts(&shape, options, list));
        list[first..].iter_mut().for_each(|manifold| manifold.scale(self.scale));
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        let found = self.with_shape(&sweep.start, |start| {
            let mut own = Sweep::new(start, sweep.motion.over(self.scale));
            // A mirror reverses the sense of a turn.
            own.turn = sweep.turn.times(self.mirror()) * self.mirror().x;
            own.leeway += sweep.leeway / self.factor();
            self.terrain.first_impact(&own, until, options)
        })?;
        Some(Impact {
            point: found.point.times(self.scale),
            normal: found.normal.times(self.mirror()) + Vec3::ZERO,
            ..found
        })
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        Some(self.terrain.solid_bounds()?.scaled(self.scale))
    }

    fn only_member(&self) -> Option<Member<'_>> {
        Some(Member::whole(self, MemberKind::Endless(self)))
    }
}

impl Endless for ScaledTerrain<'_> {
    fn check_footprint(&self, bounds: &Aabb) -> Result<(), Error> {
        self.terrain.check_footprint(&before_scaling(bounds, self.scale))
    }

    fn search_near(
        &self,
        bounds: &Aabb,
        below: Vec3,
        limit: f64,
        search: &mut dyn FnMut(&dyn TriangleTree, f64) -> Option<Separation>,
    ) -> Option<Separation> {
        let (scale, reach) = (self.scale, limit / self.factor() * (1.0 + 4.0 * f64::EPSILON));
        self.terrain.search_near(
            &before_scaling(bounds, scale),
            below.over(scale),
            reach,
            &mut |tree, within| {
                search(&ScaledTree { tree, scale }, (within * self.factor()).min(limit))
            },
        )
    }
}
