//! Shape queries on endless terrain. Each works out how much ground it needs, and runs on a view of
//! that.

mod view;

use super::Terrain;
use crate::convex::{Placed, Sweep};
use crate::error::Error;
use crate::limits::{MAX_TERRAIN_FOOTPRINT, MAX_TERRAIN_TRAVEL, TERRAIN_REACH};
use crate::math::Vec3;
use crate::query::sealed::{Endless, Member, MemberKind, ShapeQueries, solid_below};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Geometry, Impact, Manifold, QueryOptions, Separation};
use crate::volume::{Aabb, Bounding};

/// How many cells a distance query with a predicate searches. The predicate may refuse every
/// triangle, and each one has to be offered to it.
const REACH_WITH_A_PREDICATE: f64 = 512.0;

impl Terrain {
    fn cell_size(&self) -> f64 {
        self.lattice.cell_size()[0]
    }

    /// The box, cut down around its centre to the widest footprint that a query may have.
    fn footprint(&self, bounds: &Aabb) -> Aabb {
        let (centre, cell) = (bounds.centre(), self.cell_size());
        let most = Vec3::new(1.0, 1.0, f64::INFINITY) * (MAX_TERRAIN_FOOTPRINT as f64 / 2.0 * cell);
        Aabb::from_ordered(bounds.min().greater(centre - most), bounds.max().lesser(centre + most))
    }

    /// The ground that a shape's contacts may look at, or `None` if the shape is above all ground.
    fn surroundings(&self, shape: &Placed<'_>) -> Option<Aabb> {
        let bounds = shape.bounds();
        let around = bounds.grown(bounds.size().sum_of_magnitudes() + self.cell_size());
        (bounds.min().z - 1e-9 * bounds.size().z <= self.height_range[1])
            .then(|| self.footprint(&around))
    }

    /// Searches within a growing radius of a box. The first radius that finds anything has the
    /// nearest.
    fn nearest(
        &self,
        bounds: &Aabb,
        limit: f64,
        reach: f64,
        mut search: impl FnMut(&Aabb, f64) -> Option<Separation>,
    ) -> Option<Separation> {
        let (footprint, limit) = (self.footprint(bounds), limit.min(reach * self.cell_size()));
        let mut radius = self.cell_size().max(bounds.min().z - self.height_range[1]);
        loop {
            let found =
                search(&footprint.grown(radius.min(limit) + self.cell_size()), radius.min(limit));
            if found.is_some() || radius >= limit {
                return found;
            }
            radius *= 4.0;
        }
    }
}

impl ShapeQueries for Terrain {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.parts_over(point).into_iter().any(|part| options.accepts(part))
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.surroundings(shape)
            .and_then(|near| self.with_view(&near, |view| view.touches(shape, options)))
            == Some(true)
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let reach = options.predicate.map_or(TERRAIN_REACH as f64, |_| REACH_WITH_A_PREDICATE);
        self.nearest(&shape.bounds(), limit, reach, |near, limit| {
            self.with_view(near, |view| view.separation(shape, limit, options))?
        })
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        if let Some(near) = self.surroundings(shape) {
            self.with_view(&near, |view| view.gather_contacts(shape, options, list));
        }
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        let (mover, motion) = (self.footprint(&sweep.mover_bounds()), sweep.motion);
        let solid = self.solid_bounds()?.grown(self.cell_size());
        let reached = Aabb::from_ordered(solid.min() - mover.max(), solid.max() - mover.min());
        let enter = reached.entry(&(Vec3::ZERO, motion.to_array().map(|along| 1.0 / along)))?;
        let travel = MAX_TERRAIN_TRAVEL as f64 * self.cell_size() / libm::hypot(motion.x, motion.y);
        let leave = until.min(enter + travel);
        let way = mover.moved(motion * enter).swept(motion * (leave - enter).max(0.0));
        self.with_view(&way.grown(self.cell_size()), |view| {
            view.first_impact(sweep, leave, options)
        })?
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        Some(solid_below(&self.bounds()?, self.thickness))
    }

    fn only_member(&self) -> Option<Member<'_>> {
        Some(Member::whole(self, MemberKind::Endless(self)))
    }
}

impl Endless for Terrain {
    fn check_footprint(&self, bounds: &Aabb) -> Result<(), Error> {
        let (size, most) = (bounds.size(), MAX_TERRAIN_FOOTPRINT as f64 * self.cell_size());
        if size.x.max(size.y) <= most {
            return Ok(());
        }
        let remedy = format!(
            "on this endless terrain the limit is {most} m, or {MAX_TERRAIN_FOOTPRINT} (2^13) cells"
        );
        Err(Error::invalid("the width of the other geometry", size.x.max(size.y), remedy))
    }

    fn search_near(
        &self,
        bounds: &Aabb,
        below: Vec3,
        limit: f64,
        search: &mut dyn FnMut(&dyn TriangleTree, f64) -> Option<Separation>,
    ) -> Option<Separation> {
        // If the other geometry is tilted ground, its solid slants away. That matters until it is
        // below all of this terrain, or beyond the widest footprint.
        let to_floor = (bounds.max().z - self.height_range[0]).max(0.0) / (-below.z).max(0.0);
        let to_side =
            MAX_TERRAIN_FOOTPRINT as f64 * self.cell_size() / libm::hypot(below.x, below.y);
        let shadow = below * to_floor.min(to_side).min(1.0);
        self.nearest(bounds, limit, TERRAIN_REACH as f64, |near, limit| {
            self.with_view(&near.swept(shadow), |view| search(view, limit))?
        })
    }
}
