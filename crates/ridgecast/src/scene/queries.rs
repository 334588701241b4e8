//! A scene as a geometry: each query goes to the instances that it may reach, in their own frames.

use super::instance::Instance;
use super::seams::Piece;
use super::store::Scene;
use crate::bvh::Visits;
use crate::collide::clearance_of;
use crate::convex::{Placed, Sweep};
use crate::dynamic::{DynamicTree, Proxy};
use crate::math::{Pose, Ray, Vec3};
use crate::query::sealed::{DONE, Member, RayQueries, ShapeQueries};
use crate::query::{
    Crossing, Geometry, Hit, Impact, InstanceId, Manifold, Part, QueryOptions, Separation,
};
use crate::volume::Aabb;

/// An instance whose box a query has reached.
struct Candidate<'a> {
    id: InstanceId,
    pose: &'a Pose,
    geometry: &'a dyn Geometry,
    /// Its predicate wraps the user's, and adds the instance to each part.
    options: QueryOptions<'a>,
}

type Visit<'a> = dyn FnMut(Proxy, &mut f64) + 'a;

impl Scene {
    /// Visits the instances that `descend` finds in both trees, and then the endless terrains.
    /// `visit` may lower the limit.
    #[inline(always)]
    fn search(
        &self,
        mut limit: f64,
        options: &QueryOptions<'_>,
        mut descend: impl FnMut(&DynamicTree, f64, &mut Visit<'_>),
        mut visit: impl FnMut(&Candidate<'_>, &mut f64),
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
                visit(&Candidate { id, pose: &instance.pose, geometry, options }, limit);
            }
        };
        for each in self.trees.iter().filter(|each| !each.tree.is_empty()) {
            descend(&each.tree, limit, &mut |proxy, tree_limit| {
                reach(each.owners[proxy.index()], &mut limit);
                *tree_limit = limit;
            });
        }
        // Terrains come last, since a low limit saves them the most work.
        for &index in &self.endless {
            if limit >= 0.0 {
                reach(index, &mut limit);
            }
        }
    }

    /// Visits the instances along a ray, and returns the number of nodes opened. Each visit gets
    /// the ray in the instance's frame, cut off at the limit.
    fn along(
        &self,
        ray: &Ray,
        options: &QueryOptions<'_>,
        visit: &mut dyn FnMut(&Candidate<'_>, &Ray, &mut f64),
    ) -> usize {
        let mut nodes = 0;
        self.search(
            ray.max_distance,
            options,
            |tree, max_distance, visit| {
                nodes +=
                    tree.descend_along(&Ray { max_distance, ..*ray }, options.layers, visit).nodes
            },
            |candidate, limit| {
                visit(
                    candidate,
                    &Ray { max_distance: *limit, ..candidate.pose.local_ray(ray) },
                    limit,
                )
            },
        );
        nodes
    }

    /// Visits the instances within the limit of a box, nearest first.
    fn near(
        &self,
        bounds: &Aabb,
        limit: f64,
        options: &QueryOptions<'_>,
        visit: &mut dyn FnMut(&Candidate<'_>, &mut f64),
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
        test: impl Fn(&Candidate<'_>) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.near(bounds, 0.0, options, &mut |candidate, limit| {
            if test(candidate) {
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
        let nodes = self.along(ray, &QueryOptions::EVERYTHING, &mut |candidate, ray, limit| {
            let Visits { nodes, primitives } = candidate.geometry.visits(ray);
            total =
                Visits { nodes: total.nodes + nodes, primitives: total.primitives + primitives };
            *limit = candidate.geometry.cast_ray(ray).map_or(*limit, |hit| hit.distance);
        });
        Visits { nodes: total.nodes + nodes, ..total }
    }

    fn cast_ray_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> Option<Hit> {
        let mut nearest: Option<Hit> = None;
        self.along(ray, options, &mut |candidate, ray, limit| {
            if let Some(hit) = candidate.geometry.cast_ray_with(ray, &candidate.options)
                && nearest.is_none_or(|best| {
                    hit.distance < best.distance || Some(candidate.id) < best.part.instance()
                })
            {
                (nearest, *limit) = (Some(hit.placed(candidate.pose, candidate.id)), hit.distance);
            }
        });
        nearest
    }

    fn cast_ray_any_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> bool {
        let mut is_blocked = false;
        self.along(ray, options, &mut |candidate, ray, limit| {
            if candidate.geometry.cast_ray_any_with(ray, &candidate.options) {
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

    fn gather_crossings(&self, ray: &Ray, options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.along(ray, options, &mut |candidate, ray, _| {
            let first = list.len();
            candidate.geometry.gather_crossings(ray, &candidate.options, list);
            list[first..]
                .iter_mut()
                .for_each(|new| new.hit = new.hit.placed(candidate.pose, candidate.id));
        });
    }
}

impl ShapeQueries for Scene {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.any_near(&Aabb::of_points([point]), options, |candidate| {
            candidate.geometry.holds(candidate.pose.local_point(point), &candidate.options)
        })
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        self.any_near(&shape.bounds(), options, |candidate| {
            candidate.geometry.touches(&shape.seen_from(candidate.pose), &candidate.options)
        })
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        let mut best: Option<Separation> = None;
        self.near(&shape.bounds(), limit, options, &mut |candidate, limit| {
            if let Some(found) = candidate.geometry.separation(
                &shape.seen_from(candidate.pose),
                *limit,
                &candidate.options,
            ) && best.is_none_or(|best| {
                (found.distance, Some(candidate.id)) < (best.distance, best.parts[0].instance())
            }) {
                (best, *limit) = (
                    Some(found.placed(candidate.pose, [Some(candidate.id), None])),
                    found.distance,
                );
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
        self.near(&shape.bounds(), 0.0, options, &mut |candidate, _| {
            let first = list.len();
            let is_seen = &|other: &Instance| other.is_seen_with(options);
            Piece { scene: self, id: candidate.id, is_seen, options: &candidate.options }
                .gather_contacts(&shape.seen_from(candidate.pose), list);
            list[first..]
                .iter_mut()
                .for_each(|manifold| manifold.place(candidate.pose, candidate.id));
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
        let (mover, mut first) = (sweep.start.bounds(), None::<Impact>);
        let clearance = clearance_of(self, sweep, options);
        self.search(
            until,
            options,
            |tree, until, visit| {
                tree.descend_swept(&mover, sweep.motion, until, options.layers, visit)
            },
            |candidate, until| {
                let geometry = self.geometry_of(&self.records[candidate.id.index()].instance);
                if let Some(found) = geometry.first_impact(
                    &sweep.seen_from(candidate.pose),
                    *until,
                    &candidate.options,
                    &clearance,
                ) && first.is_none_or(|best| {
                    found.fraction < best.fraction || Some(candidate.id) < best.part.instance()
                }) {
                    (first, *until) =
                        (Some(found.placed(candidate.pose, candidate.id)), found.fraction);
                }
            },
        );
        first
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        let [fixed, moving] = self.trees.each_ref().map(|each| each.tree.loose_bounds());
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
        self.near(near, limit, &QueryOptions::EVERYTHING, &mut |candidate, limit| {
            *limit = visit(&self.member(candidate.id))
        });
    }
}
