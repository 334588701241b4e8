//! Point and shape queries in a scene. Each goes to the instances that it may reach, in their own frames.

use super::body::Body;
use super::environments::Scope;
use super::instance::Instance;
use super::seams::Piece;
use super::store::Scene;
use crate::collide::clearance_of;
use crate::convex::{Placed, Sweep};
use crate::math::Vec3;
use crate::query::sealed::{DONE, Member, ShapeQueries};
use crate::query::{Impact, Manifold, QueryOptions, Separation};
use crate::volume::Aabb;

impl Scene {
    /// Visits the instances within the limit of a box, nearest first.
    fn near(
        &self,
        bounds: &Aabb,
        limit: f64,
        options: &QueryOptions<'_>,
        visit: &mut dyn FnMut(&Body<'_>, &QueryOptions<'_>, &mut f64),
    ) {
        self.search(
            limit,
            options,
            &|tree, limit, visit| tree.descend_near(bounds, limit, options.layers, visit),
            &mut |index, options, limit| visit(&self.body(index), options, limit),
        );
    }

    fn any_near(
        &self,
        bounds: &Aabb,
        options: &QueryOptions<'_>,
        test: impl Fn(&Body<'_>, &QueryOptions<'_>) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.near(bounds, 0.0, options, &mut |body, options, limit| {
            if test(body, options) {
                (is_found, *limit) = (true, DONE);
            }
        });
        is_found
    }
}

impl ShapeQueries for Scene {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.any_near(&Aabb::of_points([point]), options, |body, options| {
            body.queries().holds(body.frame.local_point(point), options)
        })
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.any_near(&shape.bounds(), options, |body, options| {
            body.queries().touches(&shape.seen_from(&body.frame), options)
        })
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let mut best: Option<Separation> = None;
        self.near(&shape.bounds(), limit, options, &mut |body, options, limit| {
            if let Some(found) =
                body.queries().separation(&shape.seen_from(&body.frame), *limit, options)
                && best.is_none_or(|best| {
                    (found.distance, Some(body.id)) < (best.distance, best.parts[0].instance())
                })
            {
                (best, *limit) =
                    (Some(found.placed(&body.frame, [Some(body.id), None])), found.distance);
            }
        });
        best
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        let (start, scope) = (list.len(), Scope::of(options));
        let is_seen = &|other: &Instance| other.is_seen_with(options);
        self.near(&shape.bounds(), 0.0, options, &mut |body, options, _| {
            let first = list.len();
            Piece { scene: self, body, scope, is_seen, options }
                .gather_contacts(&shape.seen_from(&body.frame), list);
            list[first..].iter_mut().for_each(|manifold| manifold.place(&body.frame, body.id));
        });
        // The order of the visits depends on the history of the trees, and the result must not.
        let key = |manifold: &Manifold| {
            (manifold.contacts()[0].id(), manifold.normal.to_array().map(f64::to_bits))
        };
        list[start..].sort_unstable_by_key(key);
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        let (mover, mut first) = (sweep.mover_bounds(), None::<Impact>);
        let clearance = clearance_of(self, sweep, options);
        self.search(
            until,
            options,
            &|tree, until, visit| {
                tree.descend_swept(&mover, sweep.motion, until, options.layers, visit)
            },
            &mut |index, options, until| {
                let body = self.body(index);
                let sweep = sweep.seen_from(&body.frame);
                if let Some(found) =
                    body.queries().first_impact_as_piece(&sweep, *until, options, &clearance)
                    && first.is_none_or(|best| {
                        found.fraction < best.fraction || Some(body.id) < best.part.instance()
                    })
                {
                    (first, *until) = (Some(found.placed(&body.frame, body.id)), found.fraction);
                }
            },
        );
        first
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        let own = self.environments.index_for(Scope::All).map(|index| index.loose_bounds());
        self.solid_bounds_of(&self.environments.shared)
            .into_iter()
            .chain(own)
            .reduce(|one, other| one.union(&other))
    }

    fn only_member(&self) -> Option<Member<'_>> {
        None
    }

    fn is_endless(&self) -> bool {
        let environments = &self.environments;
        environments.iter().chain([&environments.shared]).any(|set| !set.endless.is_empty())
    }

    fn for_each_member(&self, near: &Aabb, limit: f64, visit: &mut dyn FnMut(&Member<'_>) -> f64) {
        self.near(near, limit, &QueryOptions::EVERYTHING, &mut |body, _, limit| {
            *limit = visit(&body.member())
        });
    }
}
