//! A scene as a geometry: each query goes to the instances that it may reach, in their own frames.

use super::store::Scene;
use crate::bvh::Visits;
use crate::convex::{Placed, Sweep};
use crate::dynamic::{DynamicTree, Proxy};
use crate::math::{Pose, Ray, Vec3};
use crate::query::sealed::{DONE, Member, RayQueries, ShapeQueries};
use crate::query::{
    Crossing, Geometry, Hit, Impact, InstanceId, Manifold, Part, QueryOptions, Separation,
};
use crate::volume::Aabb;

/// An instance that a query has reached.
struct Reached<'a> {
    id: InstanceId,
    pose: &'a Pose,
    geometry: &'a dyn Geometry,
    /// The predicate is told the instance too.
    options: QueryOptions<'a>,
}

type Visit<'a> = dyn FnMut(Proxy, &mut f64) + 'a;

impl Scene {
    /// Runs `descend` on both trees and visits the endless terrains, with a limit that `visit` may lower.
    #[inline(always)]
    fn search(
        &self,
        mut limit: f64,
        options: &QueryOptions<'_>,
        mut descend: impl FnMut(&DynamicTree, f64, &mut Visit<'_>),
        mut visit: impl FnMut(&Reached<'_>, &mut f64),
    ) {
        let mut reach = |index: u32, limit: &mut f64| {
            let (id, instance) = (self.id_at(index), &self.records[index as usize].instance);
            if instance.is_seen_with(options) {
                let accepts =
                    |part: Part| options.accepts(part.of_instance(part.instance().or(Some(id))));
                let options = options
                    .predicate
                    .map_or(QueryOptions::EVERYTHING, |_| QueryOptions::EVERYTHING.only(&accepts));
                let geometry = self.geometry_of(instance).as_geometry();
                visit(&Reached { id, pose: &instance.pose, geometry, options }, limit);
            }
        };
        for population in self.trees.iter().filter(|population| !population.tree.is_empty()) {
            descend(&population.tree, limit, &mut |proxy, tree_limit| {
                reach(population.owners[proxy.index()], &mut limit);
                *tree_limit = limit;
            });
        }
        // They come last, since they gain the most from a low limit.
        for &index in &self.endless {
            if limit >= 0.0 {
                reach(index, &mut limit);
            }
        }
    }

    /// Each visit gets the ray in the instance's frame, cut off at the limit.
    #[inline(always)]
    fn along(
        &self,
        ray: &Ray,
        options: &QueryOptions<'_>,
        mut visit: impl FnMut(&Reached<'_>, &Ray, &mut f64),
    ) -> usize {
        let mut nodes = 0;
        self.search(
            ray.max_distance,
            options,
            |tree, max_distance, visit| {
                nodes +=
                    tree.descend_along(&Ray { max_distance, ..*ray }, options.layers, visit).nodes
            },
            |reached, limit| {
                visit(reached, &Ray { max_distance: *limit, ..reached.pose.local_ray(ray) }, limit)
            },
        );
        nodes
    }

    #[inline(always)]
    fn near(
        &self,
        bounds: &Aabb,
        limit: f64,
        options: &QueryOptions<'_>,
        visit: impl FnMut(&Reached<'_>, &mut f64),
    ) {
        self.search(
            limit,
            options,
            |tree, limit, visit| tree.descend_near(bounds, limit, options.layers, visit),
            visit,
        );
    }

    fn any_near(
        &self,
        bounds: &Aabb,
        options: &QueryOptions<'_>,
        test: impl Fn(&Reached<'_>) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.near(bounds, 0.0, options, |reached, limit| {
            if test(reached) {
                (is_found, *limit) = (true, DONE);
            }
        });
        is_found
    }
}

impl Geometry for Scene {
    /// It takes time in proportion to the instances, and is not tight around those that are turned.
    fn bounds(&self) -> Option<Aabb> {
        let boxes = self.instances().filter_map(|(_, instance)| match self.geometry_of(instance) {
            super::SceneGeometry::Convex(shape) => Some(shape.bounds_at(&instance.pose)),
            other => Some(other.as_geometry().bounds()?.placed(&instance.pose)),
        });
        boxes.reduce(|whole, part| whole.union(&part))
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.cast_ray_with(ray, &QueryOptions::EVERYTHING)
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        self.cast_ray_any_with(ray, &QueryOptions::EVERYTHING)
    }

    fn visits(&self, ray: &Ray) -> Visits {
        let mut total = Visits::default();
        let nodes = self.along(ray, &QueryOptions::EVERYTHING, |reached, ray, limit| {
            let Visits { nodes, primitives } = reached.geometry.visits(ray);
            total =
                Visits { nodes: total.nodes + nodes, primitives: total.primitives + primitives };
            *limit = reached.geometry.cast_ray(ray).map_or(*limit, |hit| hit.distance);
        });
        Visits { nodes: total.nodes + nodes, ..total }
    }

    fn cast_ray_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> Option<Hit> {
        let mut nearest: Option<Hit> = None;
        self.along(ray, options, |reached, ray, limit| {
            if let Some(hit) = reached.geometry.cast_ray_with(ray, &reached.options)
                && nearest.is_none_or(|best| {
                    hit.distance < best.distance || Some(reached.id) < best.part.instance()
                })
            {
                (nearest, *limit) = (Some(hit.placed(reached.pose, reached.id)), hit.distance);
            }
        });
        nearest
    }

    fn cast_ray_any_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> bool {
        let mut is_blocked = false;
        self.along(ray, options, |reached, ray, limit| {
            if reached.geometry.cast_ray_any_with(ray, &reached.options) {
                (is_blocked, *limit) = (true, DONE);
            }
        });
        is_blocked
    }
}

impl RayQueries for Scene {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn nearest_hits(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        rays.iter().zip(hits).for_each(|(ray, hit)| *hit = self.cast_ray(ray));
    }

    fn any_hits(&self, rays: &[Ray], blocked: &mut [bool]) {
        rays.iter().zip(blocked).for_each(|(ray, blocked)| *blocked = self.cast_ray_any(ray));
    }

    fn gather_crossings(&self, ray: &Ray, options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.along(ray, options, |reached, ray, _| {
            let first = list.len();
            reached.geometry.gather_crossings(ray, &reached.options, list);
            list[first..]
                .iter_mut()
                .for_each(|new| new.hit = new.hit.placed(reached.pose, reached.id));
        });
    }
}

impl ShapeQueries for Scene {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.any_near(&Aabb::of_points([point]), options, |reached| {
            reached.geometry.holds(reached.pose.local_point(point), &reached.options)
        })
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.any_near(&shape.bounds(), options, |reached| {
            reached.geometry.touches(&shape.seen_from(reached.pose), &reached.options)
        })
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let mut best: Option<Separation> = None;
        self.near(&shape.bounds(), limit, options, |reached, limit| {
            if let Some(found) = reached.geometry.separation(
                &shape.seen_from(reached.pose),
                *limit,
                &reached.options,
            ) && best.is_none_or(|best| {
                (found.distance, Some(reached.id)) < (best.distance, best.parts[0].instance())
            }) {
                (best, *limit) =
                    (Some(found.placed(reached.pose, [Some(reached.id), None])), found.distance);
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
        let start = list.len();
        self.near(&shape.bounds(), 0.0, options, |reached, _| {
            let first = list.len();
            self.gather_on(
                reached.id,
                &|other| other.is_seen_with(options),
                &shape.seen_from(reached.pose),
                &reached.options,
                list,
            );
            list[first..].iter_mut().for_each(|manifold| manifold.place(reached.pose, reached.id));
        });
        // The order of the visits depends on how the trees came to be.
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
        let (mover, mut first) = (sweep.start.bounds(), None::<Impact>);
        self.search(
            until,
            options,
            |tree, until, visit| {
                tree.descend_swept(&mover, sweep.motion, until, options.layers, visit)
            },
            |reached, until| {
                if let Some(found) = reached.geometry.first_impact(
                    &sweep.seen_from(reached.pose),
                    *until,
                    &reached.options,
                ) && first.is_none_or(|best| {
                    found.fraction < best.fraction || Some(reached.id) < best.part.instance()
                }) {
                    (first, *until) =
                        (Some(found.placed(reached.pose, reached.id)), found.fraction);
                }
            },
        );
        first
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        let [fixed, moving] =
            self.trees.each_ref().map(|population| population.tree.loose_bounds());
        let endless = self.endless.iter().filter_map(|&index| {
            let member = self.member(self.id_at(index));
            Some(member.queries.solid_bounds()?.placed(&member.pose))
        });
        (self.instance_handles.in_use() > 0)
            .then(|| endless.fold(fixed.union(&moving), |all, one| all.union(&one)))
    }

    fn is_endless(&self) -> bool {
        !self.endless.is_empty()
    }

    fn for_each_member(&self, near: &Aabb, limit: f64, visit: &mut dyn FnMut(&Member<'_>) -> f64) {
        self.near(near, limit, &QueryOptions::EVERYTHING, |reached, limit| {
            *limit = visit(&self.member(reached.id))
        });
    }
}
