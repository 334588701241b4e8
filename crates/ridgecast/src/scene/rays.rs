//! Single rays in a scene. Each goes to the instances along it, nearest first.

use super::placement::{Placement, is_nearer};
use super::store::Scene;
use crate::bvh::Visits;
use crate::math::Ray;
use crate::query::batch::Answers;
use crate::query::sealed::{DONE, RayQueries};
use crate::query::{Crossing, Geometry, Hit, QueryOptions};
use crate::volume::Aabb;
use std::cell::Cell;

impl Scene {
    /// Visits the instances along a ray, and returns the number of nodes opened.
    fn along(
        &self,
        ray: &Ray,
        options: &QueryOptions<'_>,
        mut visit: impl FnMut(&Placement<'_>, &QueryOptions<'_>, &mut f64),
    ) -> usize {
        let nodes = Cell::new(0);
        self.search(
            ray.max_distance,
            options,
            &|tree, max_distance, visit| {
                let opened =
                    tree.descend_along(&Ray { max_distance, ..*ray }, options.layers, visit).nodes;
                nodes.update(|nodes| nodes + opened);
            },
            &mut |index, options, limit| visit(&self.placement(index), options, limit),
        );
        nodes.get()
    }
}

impl Geometry for Scene {
    /// It takes time in proportion to the instances, and is not tight around those that are turned.
    fn bounds(&self) -> Option<Aabb> {
        let boxes = self.instances().filter_map(|(id, instance)| {
            let body = self.body(id.0.index);
            if body.convex().is_some() {
                return body.solid_bounds();
            }
            let own = self.geometry_of(instance).as_geometry().bounds()?;
            Some(own.scaled(instance.scale).placed(&instance.pose))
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
        let nodes = self.along(ray, &QueryOptions::EVERYTHING, |placement, _, limit| {
            let hit = placement.cast(ray, *limit, |ray| {
                let Visits { nodes, primitives } = placement.geometry.visits(ray);
                total = Visits {
                    nodes: total.nodes + nodes,
                    primitives: total.primitives + primitives,
                };
                placement.geometry.cast_ray(ray)
            });
            *limit = hit.map_or(*limit, |hit| hit.distance);
        });
        Visits { nodes: total.nodes + nodes, ..total }
    }

    fn cast_ray_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> Option<Hit> {
        let mut nearest = None;
        self.along(ray, options, |placement, options, limit| {
            if let Some(hit) =
                placement.cast(ray, *limit, |ray| placement.geometry.cast_ray_with(ray, options))
                && is_nearer(&hit, &nearest)
            {
                (nearest, *limit) = (Some(hit), hit.distance);
            }
        });
        nearest
    }

    fn cast_ray_any_with(&self, ray: &Ray, options: &QueryOptions<'_>) -> bool {
        let mut is_blocked = false;
        self.along(ray, options, |placement @ Placement { geometry, .. }, options, limit| {
            // Under a scale, only the hit's own distance tells whether it is within a limit.
            let blocks = match placement.is_scaled() && limit.is_finite() {
                true => placement
                    .cast(ray, *limit, |ray| geometry.cast_ray_with(ray, options))
                    .is_some(),
                false => geometry.cast_ray_any_with(&placement.local_ray(ray, *limit).0, options),
            };
            if blocks {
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

    fn answer_batch(&self, rays: &[Ray], options: &QueryOptions<'_>, answers: Answers<'_>) {
        match answers {
            Answers::Nearest(hits) => self.answer_runs(rays, options, hits),
            Answers::Any(blocked) => self.answer_runs(rays, options, blocked),
            Answers::Distances(distances) => self.answer_runs(rays, options, distances),
        }
    }

    fn gather_crossings(&self, ray: &Ray, options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.along(ray, options, |placement, options, limit| {
            let (first, (ray, stretch)) = (list.len(), placement.local_ray(ray, *limit));
            placement.geometry.gather_crossings(&ray, options, list);
            list.extract_if(first.., |new| !placement.place(&mut new.hit, stretch)).for_each(drop);
        });
    }
}
