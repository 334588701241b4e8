//! Point and shape queries in a forest. Each goes to the ground, and to the objects that it may reach in their own frames.

use super::Forest;
use super::models::Solid;
use super::patch::{PATCH_SHIFT, Stand, buckets_of, slot_of, upright};
use crate::collide::{ScaledTree, clearance_of};
use crate::convex::{Placed, Sweep};
use crate::error::Error;
use crate::limits::MAX_TERRAIN_TRAVEL;
use crate::math::{Rect, Region, Vec3, greater};
use crate::query::sealed::{DONE, Endless, Member, MemberKind, ShapeQueries};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Geometry, Impact, Manifold, ObjectId, QueryOptions, Separation};
use crate::volume::{Aabb, Bounding};

/// A query sees the objects within this many patches of its middle, which is 768 of their mean spacings.
const REACH_IN_PATCHES: f64 = 32.0;

/// Gets an object, and a distance past which nothing matters, which it may lower.
type Visit<'a> = dyn FnMut(&Member<'_>, ObjectId, &mut f64) + 'a;

impl Forest {
    fn with_member<T>(&self, stand: &Stand, work: impl FnOnce(&Member<'_>) -> T) -> T {
        let (scale, pose) = (Vec3::splat(stand.scale), stand.pose());
        match &self.kind_of(stand.id).solid {
            Solid::Convex(shape) => {
                let shape = &shape.scaled(scale);
                work(&Member { pose, ..Member::whole(shape, MemberKind::Convex(shape)) })
            }
            Solid::Mesh(mesh) => {
                let tree = &ScaledTree { tree: &**mesh, scale };
                work(&Member { pose, ..Member::whole(tree, MemberKind::Triangles(tree)) })
            }
        }
    }

    /// Visits each object whose box is within the limit of a box once. The order depends on no cache.
    fn near(&self, bounds: &Aabb, mut limit: f64, visit: &mut Visit<'_>) {
        if !self.has_objects() {
            return;
        }
        // Rings of growing width let the nearest objects lower the limit before distant patches are filled.
        let (mut done, mut radius) = (DONE, limit.min(self.bucket));
        while limit > done {
            self.in_ring(bounds, [done, radius], &mut limit, visit);
            done = radius;
            radius = if radius > REACH_IN_PATCHES * self.side(PATCH_SHIFT) {
                limit
            } else {
                limit.min(4.0 * radius)
            };
        }
    }

    /// Visits the objects whose boxes are farther from a box than the first distance, and within the second.
    fn in_ring(
        &self,
        bounds: &Aabb,
        [inner, outer]: [f64; 2],
        limit: &mut f64,
        visit: &mut Visit<'_>,
    ) {
        let (middle, most) = (bounds.centre(), REACH_IN_PATCHES * self.side(PATCH_SHIFT));
        let (seen, grown) = (Rect::at([middle.x, middle.y]).grown(most), bounds.grown(outer));
        let rect = Rect {
            low: [grown.min().x.max(seen.low[0]), grown.min().y.max(seen.low[1])],
            high: [grown.max().x.min(seen.high[0]), grown.max().y.min(seen.high[1])],
        };
        let (buckets, gap) =
            (self.buckets_under(&rect), |other: &Aabb| bounds.squared_distance(other).sqrt());
        let patches = Region::between(
            buckets.origin().map(|at| at >> PATCH_SHIFT),
            buckets.last().map(|at| at >> PATCH_SHIFT),
        );
        for index in patches.iter().flat_map(Region::indices) {
            let (heights, square) =
                (self.patch((PATCH_SHIFT, index)).heights, self.square(index, PATCH_SHIFT));
            if heights[0] > heights[1]
                || gap(&upright(&square.grown(self.pad(&square)), heights)) > outer.min(*limit)
            {
                continue;
            }
            let patch = self.filled_patch(index);
            let contents = patch.contents.as_ref().expect("the patch is filled");
            for bucket in buckets_of(index).overlap(&buckets).iter().flat_map(Region::indices) {
                for stand in contents.in_bucket(slot_of(bucket)) {
                    // Of all the buckets that list it, the one that is nearest to the box's middle visits it.
                    let (own, distance) = (stand.rect(), gap(&stand.bounds()));
                    let nearest = || {
                        [
                            middle.x.clamp(own.low[0], own.high[0]),
                            middle.y.clamp(own.low[1], own.high[1]),
                        ]
                    };
                    if inner < distance
                        && distance <= outer.min(*limit)
                        && self.bucket_at(nearest()) == bucket
                    {
                        self.with_member(stand, |member| visit(member, stand.id, limit));
                    }
                }
            }
        }
    }

    fn any_near(
        &self,
        bounds: &Aabb,
        options: &QueryOptions<'_>,
        test: &dyn Fn(&Member<'_>, &QueryOptions<'_>) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.near(bounds, 0.0, &mut |member, id, limit| {
            if options.on_object(id, |options| test(member, options)) {
                (is_found, *limit) = (true, DONE);
            }
        });
        is_found
    }
}

impl ShapeQueries for Forest {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.terrain.holds(point, options)
            || self.any_near(&Aabb::of_points([point]), options, &|member, options| {
                member.queries.holds(member.pose.local_point(point), options)
            })
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.terrain.touches(shape, options)
            || self.any_near(&shape.bounds(), options, &|member, options| {
                member.queries.touches(&shape.seen_from(&member.pose), options)
            })
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let mut best = self.terrain.separation(shape, limit, options);
        self.near(
            &shape.bounds(),
            best.map_or(limit, |best| best.distance),
            &mut |member, id, limit| {
                let local = shape.seen_from(&member.pose);
                if let Some(found) = options
                    .on_object(id, |options| member.queries.separation(&local, *limit, options))
                    && best.is_none_or(|best| found.distance < best.distance)
                {
                    let parts = [found.parts[0].of_object(id), found.parts[1]];
                    (best, *limit) = (
                        Some(Separation { parts, ..found.placed(&member.pose, [None; 2]) }),
                        found.distance,
                    );
                }
            },
        );
        best
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        self.terrain.gather_contacts(shape, options, list);
        self.near(&shape.bounds(), 0.0, &mut |member, id, _| {
            let first = list.len();
            options.on_object(id, |options| {
                member.queries.gather_contacts(&shape.seen_from(&member.pose), options, list)
            });
            list[first..]
                .iter_mut()
                .for_each(|manifold| manifold.transform(&member.pose, |part| part.of_object(id)));
        });
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        self.first_impact_as_piece(sweep, until, options, &clearance_of(self, sweep, options))
    }

    fn first_impact_as_piece(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
        clearance: &dyn Fn() -> f64,
    ) -> Option<Impact> {
        let mut first = self.terrain.first_impact_as_piece(sweep, until, options, clearance);
        let (mover, motion) = (sweep.mover_bounds(), sweep.motion);
        let probe = (Vec3::ZERO, motion.to_array().map(|along| 1.0 / along));
        let entry = |other: &Aabb| {
            Aabb::from_ordered(other.min() - mover.max(), other.max() - mover.min()).entry(&probe)
        };
        let Some(enter) =
            self.bounds().and_then(|bounds| entry(&bounds)).filter(|_| self.has_objects())
        else {
            return first;
        };
        // The way is cut into legs, since a box around all of a long one would hold far more objects than it passes.
        let across = libm::hypot(motion.x, motion.y);
        let leg = (greater(4.0 * self.bucket, mover.size().x + mover.size().y) / across).min(1.0);
        let travel = MAX_TERRAIN_TRAVEL as f64
            * self.terrain.lattice().cell_size()[0].min(self.bucket)
            / across;
        let mut until = first.map_or(until, |first| first.fraction).min(enter + travel);
        for start in (0..).map(|number| enter + f64::from(number) * leg) {
            let way = mover.moved(motion * start).swept(motion * leg.min(until - start).max(0.0));
            self.near(&way.grown(sweep.leeway), 0.0, &mut |member, id, _| {
                let local = sweep.seen_from(&member.pose);
                if let Some(found) = options.on_object(id, |options| {
                    member.queries.first_impact_as_piece(&local, until, options, clearance)
                }) && first.is_none_or(|best| found.fraction < best.fraction)
                {
                    (first, until) = (
                        Some(Impact {
                            part: found.part.of_object(id),
                            ..found.placed(&member.pose, None)
                        }),
                        found.fraction,
                    );
                }
            });
            if start + leg >= until {
                break;
            }
        }
        first
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        Some(self.terrain.solid_bounds()?.union(&self.bounds()?))
    }

    fn only_member(&self) -> Option<Member<'_>> {
        Some(Member::whole(self, MemberKind::Endless(self)))
    }
}

impl Endless for Forest {
    fn check_footprint(&self, bounds: &Aabb) -> Result<(), Error> {
        let (width, most) = (
            greater(bounds.size().x, bounds.size().y),
            2.0 * REACH_IN_PATCHES * self.side(PATCH_SHIFT),
        );
        match width <= most {
            true => self.terrain.check_footprint(bounds),
            false => Err(Error::invalid(
                "the width of the other geometry",
                width,
                format!("in this forest the limit is {most} m"),
            )),
        }
    }

    fn search_near(
        &self,
        bounds: &Aabb,
        below: Vec3,
        limit: f64,
        search: &mut dyn FnMut(&dyn TriangleTree, f64) -> Option<Separation>,
    ) -> Option<Separation> {
        self.terrain.search_near(bounds, below, limit, search)
    }

    fn for_each_object(
        &self,
        near: &Aabb,
        limit: f64,
        visit: &mut dyn FnMut(&Member<'_>, ObjectId) -> f64,
    ) {
        self.near(near, limit, &mut |member, id, limit| *limit = visit(member, id));
    }
}
