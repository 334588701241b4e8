//! Rays in a forest. The ground's hit shortens the ray, which then walks the grids of patches and buckets by a DDA
//! (Amanatides and Woo, 1987). Objects are padded when they are put in buckets, so the walk's rounding loses none.

use super::Forest;
use super::patch::{PATCH_SHIFT, Patch, Stand, slot_of};
use crate::bvh::Visits;
use crate::limits::{MAX_TERRAIN_TRAVEL, TERRAIN_REACH};
use crate::math::{Ray, Scale, Vec3, greater, lesser};
use crate::query::batch::{Answers, BatchAnswer};
use crate::query::sealed::{DONE, RayQueries};
use crate::query::{Crossing, Geometry, Hit, ObjectId, QueryOptions};
use crate::volume::Aabb;
use std::sync::Arc;

/// A long ray first walks squares of 2 to this power buckets, which only have a range.
const DISTRICT_SHIFT: u32 = PATCH_SHIFT + 4;

/// From one distance along a ray to a later one.
type Stretch = [f64; 2];

/// Gets an object and a distance past which nothing matters, and may lower that.
type Visit<'a> = dyn FnMut(&Stand, &mut f64) + 'a;

/// A ray with a direction of length 1.
struct Line {
    origin: Vec3,
    direction: Vec3,
    /// The metres for each metre east and north, which are finite.
    paces: [f64; 2],
    /// The square of the direction's length on the map.
    level: f64,
    /// Covers the rounding of positions that is due to the origin.
    pad: f64,
}

impl Line {
    #[inline]
    fn new(ray: &Ray) -> Self {
        let direction = ray.direction();
        let paces = [direction.x, direction.y]
            .map(|along| 1.0 / greater(along.abs(), 1e-200).copysign(along));
        let level = direction.x * direction.x + direction.y * direction.y;
        Self {
            origin: ray.origin,
            direction,
            paces,
            level,
            pad: 16.0 * f64::EPSILON * ray.origin.sum_of_magnitudes(),
        }
    }

    #[inline]
    fn heights(&self, [start, end]: Stretch) -> [f64; 2] {
        let (one, other) =
            (self.origin.z + self.direction.z * start, self.origin.z + self.direction.z * end);
        [lesser(one, other) - self.pad, greater(one, other) + self.pad]
    }

    #[inline]
    fn meets(&self, [low, high]: [f64; 2], stretch: Stretch) -> bool {
        let own = self.heights(stretch);
        (own[0] <= high) & (own[1] >= low)
    }

    /// Visits the squares of a grid along a stretch, front to back. Each visit gives the distance at which to stop.
    #[inline(always)]
    fn for_each_square(
        &self,
        side: f64,
        [mut start, mut end]: Stretch,
        mut visit: impl FnMut([i64; 2], Stretch) -> f64,
    ) {
        let (origin, first) =
            ([self.origin.x, self.origin.y], self.origin + self.direction * start);
        let mut square = [first.x, first.y].map(|at| (at / side).floor() as i64);
        let forward = self.paces.map(|pace| i64::from(pace > 0.0));
        let border = |axis: usize, index: i64| match self.paces[axis].abs() < 1e100 {
            true => ((index + forward[axis]) as f64 * side - origin[axis]) * self.paces[axis],
            false => f64::INFINITY,
        };
        let mut next = [border(0, square[0]), border(1, square[1])];
        loop {
            let axis = usize::from(next[1] < next[0]);
            let exit = greater(next[axis], start);
            end = lesser(visit(square, [start, lesser(exit, end)]), end);
            if exit >= end {
                return;
            }
            square[axis] += 2 * forward[axis] - 1;
            (start, next[axis]) = (exit, border(axis, square[axis]));
        }
    }
}

/// The search of one ray after another. It keeps the latest patches at hand, so a batch rarely takes the cache's lock.
struct Walker<'a> {
    forest: &'a Forest,
    recent: [Option<Arc<Patch>>; 16],
    /// Holds all objects.
    heights: [f64; 2],
    /// No position on the ground is farther from zero.
    extent: f64,
    visits: Visits,
}

impl<'a> Walker<'a> {
    fn new(forest: &'a Forest) -> Self {
        let bounds = forest.bounds().expect("a terrain has bounds");
        let extent = bounds.min().abs().greater(bounds.max().abs());
        let extent = lesser(greater(extent.x, extent.y), (1u64 << 50) as f64 * forest.bucket);
        Self {
            forest,
            recent: Default::default(),
            heights: [bounds.min().z, bounds.max().z],
            extent,
            visits: Visits::default(),
        }
    }

    /// The part of a ray that lies within the forest's bounds and the terrain's reach.
    #[inline]
    fn stretch(&self, ray: &Ray, line: &Line, limit: f64) -> Stretch {
        let (mut start, mut end) = (0.0, limit);
        let rise = 1.0 / greater(line.direction.z.abs(), 1e-200).copysign(line.direction.z);
        let wide = [-self.extent, self.extent];
        for ([low, high], origin, pace) in [
            (wide, line.origin.x, line.paces[0]),
            (wide, line.origin.y, line.paces[1]),
            (self.heights, line.origin.z, rise),
        ] {
            let (one, other) =
                ((low - line.pad - origin) * pace, (high + line.pad - origin) * pace);
            (start, end) = (greater(start, lesser(one, other)), lesser(end, greater(one, other)));
        }
        let cells = if ray.max_distance.is_finite() { MAX_TERRAIN_TRAVEL } else { TERRAIN_REACH };
        let reach = lesser(
            cells as f64 * self.forest.terrain.lattice().cell_size()[0],
            MAX_TERRAIN_TRAVEL as f64 * self.forest.bucket,
        );
        match (end - start) * (end - start) * line.level > reach * reach {
            true => [start, start + reach / line.level.sqrt()],
            false => [start, end],
        }
    }

    /// Visits the objects that a ray may hit within a limit, roughly nearest first. One may come more than once.
    fn along(&mut self, ray: &Ray, mut limit: f64, visit: &mut Visit<'_>) {
        let (forest, line) = (self.forest, &Line::new(ray));
        let stretch @ [start, end] = self.stretch(ray, line, limit);
        if start > end || !forest.has_objects() {
            return;
        }
        let district = forest.side(DISTRICT_SHIFT);
        if (end - start) * (end - start) * line.level < 0.25 * district * district {
            return self.cross_patches(line, stretch, &mut limit, visit);
        }
        line.for_each_square(district, stretch, |index, stretch| {
            if line.meets(forest.patch((DISTRICT_SHIFT, index)).heights, stretch) {
                self.cross_patches(line, stretch, &mut limit, visit);
            }
            limit
        });
    }

    fn cross_patches(
        &mut self,
        line: &Line,
        stretch: Stretch,
        limit: &mut f64,
        visit: &mut Visit<'_>,
    ) {
        let Self { forest, recent, visits, .. } = self;
        // An object lies in several buckets, and these were tested last.
        let (mut tested, mut count) = ([None::<ObjectId>; 4], 0);
        line.for_each_square(forest.side(PATCH_SHIFT), stretch, |index @ [x, y], stretch| {
            let slot = &mut recent[y as usize % 4 * 4 + x as usize % 4];
            let patch = match slot {
                Some(patch) if patch.key.1 == index => patch,
                _ => slot.insert(forest.patch((PATCH_SHIFT, index))),
            };
            if !line.meets(patch.heights, stretch) {
                return *limit;
            } else if patch.contents.is_none() {
                *patch = forest.filled_patch(index);
            }
            let contents = patch.contents.as_ref().expect("the patch is filled");
            line.for_each_square(forest.bucket, stretch, |bucket, stretch| {
                visits.nodes += 1;
                // Rounding may carry the walk just outside the patch, where the patch's border serves as well.
                let own = |axis: usize| {
                    bucket[axis]
                        .clamp(index[axis] << PATCH_SHIFT, ((index[axis] + 1) << PATCH_SHIFT) - 1)
                };
                let slot = slot_of([own(0), own(1)]);
                if line.meets(contents.heights[slot], stretch) {
                    for stand in contents.in_bucket(slot) {
                        if forest.may_hit(line, stand, *limit) && !tested.contains(&Some(stand.id))
                        {
                            (tested[count % tested.len()], count) = (Some(stand.id), count + 1);
                            visits.primitives += 1;
                            visit(stand, limit);
                        }
                    }
                }
                *limit
            });
            *limit
        });
    }

    /// Replaces the ground's hit by that of a nearer object. Ties go to the lowest part.
    fn improve(&mut self, ray: &Ray, nearest: &mut Option<Hit>, limit: f64) {
        let forest = self.forest;
        self.along(ray, limit, &mut |stand, limit| {
            if let Some(hit) = forest.hit_on(stand, ray, *limit)
                && nearest.as_ref().is_none_or(|best| hit.order(best).is_lt())
            {
                (*nearest, *limit) = (Some(hit), hit.distance);
            }
        });
    }

    fn find_nearest(&mut self, ray: &Ray, nearest: &mut Option<Hit>) {
        self.improve(ray, nearest, nearest.as_ref().map_or(ray.max_distance, |hit| hit.distance));
    }

    fn is_blocked(&mut self, ray: &Ray) -> bool {
        let (forest, mut is_blocked) = (self.forest, false);
        self.along(ray, ray.max_distance, &mut |stand, limit| {
            if forest.hit_on(stand, ray, *limit).is_some() {
                (is_blocked, *limit) = (true, DONE);
            }
        });
        is_blocked
    }
}

impl Forest {
    /// For pictures, which cast at the ground on any device, and show only the objects near the camera.
    pub(crate) fn cast_at_objects(
        &self,
        rays: &mut dyn Iterator<Item = (usize, Ray)>,
        (is_shown, is_any): (&dyn Fn(Vec3) -> bool, bool),
        take: &mut dyn FnMut(usize, Hit),
    ) {
        let mut walker = Walker::new(self);
        for (number, ray) in rays {
            let mut found = None;
            walker.along(&ray, ray.max_distance, &mut |stand, limit| {
                if let Some(hit) =
                    is_shown(stand.position).then(|| self.hit_on(stand, &ray, *limit)).flatten()
                {
                    (found, *limit) = (Some(hit), if is_any { DONE } else { hit.distance });
                }
            });
            found.inspect(|&hit| take(number, hit));
        }
    }

    /// Whether the line passes through the cylinders around an object, within a limit.
    #[inline(always)]
    fn may_hit(&self, line: &Line, stand: &Stand, limit: f64) -> bool {
        let (way, Vec3 { x, y, .. }) = (stand.position - line.origin, line.direction);
        let (along, across, radius) =
            (way.x * x + way.y * y, way.x * y - way.y * x, stand.radius + line.pad);
        let spare = radius * radius * line.level - across * across;
        if spare < 0.0 || limit < 0.0 {
            return false;
        } else if line.level < 1e-12 {
            return true;
        }
        let (half, per_level) = (spare.sqrt(), 1.0 / line.level);
        let inside @ [start, end] =
            [greater((along - half) * per_level, 0.0), lesser((along + half) * per_level, limit)];
        if start > end || !line.meets(stand.heights, inside) {
            return false;
        }
        let kind = self.kind_of(stand.id);
        let (pad, [low, high], shrink) =
            (radius - kind.radius * stand.scale, line.heights(inside), 1.0 / stand.scale);
        let heights =
            [(low - pad - stand.position.z) * shrink, (high + pad - stand.position.z) * shrink];
        let narrower = kind.radius_within(heights) * stand.scale + pad;
        across * across <= narrower * narrower * line.level
    }

    /// A ray in an object's own frame, and what takes a hit back from there. That says whether it is within the limit.
    #[inline(always)]
    fn enter(stand: &Stand, ray: &Ray, limit: f64) -> (Ray, impl Fn(&mut Hit) -> bool) {
        let (pose, scale, id) = (stand.pose(), Scale::new(Vec3::splat(stand.scale)), stand.id);
        let (local, stretch) = scale.undo(&Ray { max_distance: limit, ..pose.local_ray(ray) });
        let leave = move |hit: &mut Hit| {
            hit.scale(&scale, stretch, pose.translation);
            hit.place(&pose, true, None);
            hit.part = hit.part.of_object(id);
            hit.distance <= limit
        };
        (local, leave)
    }

    #[inline]
    fn hit_on(&self, stand: &Stand, ray: &Ray, limit: f64) -> Option<Hit> {
        let (local, leave) = Self::enter(stand, ray, limit);
        let mut hit = self.kind_of(stand.id).solid.geometry().cast_ray(&local)?;
        leave(&mut hit).then_some(hit)
    }
}

impl Geometry for Forest {
    /// The terrain's, widened by the reach of the objects.
    fn bounds(&self) -> Option<Aabb> {
        let ground = self.terrain.bounds()?;
        let (across, [below, above]) =
            (self.radius, [lesser(self.reach[0], 0.0), greater(self.reach[1], 0.0)]);
        let pad = Vec3::Z * (1e-9 * (ground.size().z + above - below));
        Some(Aabb::from_ordered(
            ground.min() + Vec3::new(-across, -across, below) - pad,
            ground.max() + Vec3::new(across, across, above) + pad,
        ))
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        let mut nearest = self.terrain.cast_ray(ray);
        Walker::new(self).find_nearest(ray, &mut nearest);
        nearest
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        self.terrain.cast_ray_any(ray) || Walker::new(self).is_blocked(ray)
    }

    fn visits(&self, ray: &Ray) -> Visits {
        let (mut walker, ground) = (Walker::new(self), self.terrain.visits(ray));
        walker.find_nearest(ray, &mut self.terrain.cast_ray(ray));
        Visits {
            nodes: ground.nodes + walker.visits.nodes,
            primitives: ground.primitives + walker.visits.primitives,
        }
    }
}

impl RayQueries for Forest {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn answer_batch(&self, rays: &[Ray], options: &QueryOptions<'_>, mut answers: Answers<'_>) {
        self.terrain.answer_batch(rays, options, answers.part(0, rays.len()));
        let mut walker = Walker::new(self);
        for (index, ray) in rays.iter().enumerate() {
            match &mut answers {
                Answers::Nearest(hits) => walker.find_nearest(ray, &mut hits[index]),
                Answers::Any(blocked) => blocked[index] = blocked[index] || walker.is_blocked(ray),
                Answers::Distances(distances) => {
                    let mut nearest = None;
                    walker.improve(
                        ray,
                        &mut nearest,
                        lesser(distances[index].into(), ray.max_distance),
                    );
                    distances[index] = lesser(distances[index], f32::of(&nearest));
                }
            }
        }
    }

    fn order_by_place(&self, rays: &[Ray]) -> Option<Vec<usize>> {
        self.terrain.order_by_place(rays)
    }

    fn gather_crossings(&self, ray: &Ray, options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        self.terrain.gather_crossings(ray, options, list);
        let objects = list.len();
        Walker::new(self).along(ray, ray.max_distance, &mut |stand, limit| {
            // An object may be visited again, in its next bucket.
            if list[objects..]
                .iter()
                .rev()
                .all(|crossing| crossing.hit.part.object() != Some(stand.id))
            {
                let (first, (local, leave)) = (list.len(), Self::enter(stand, ray, *limit));
                self.kind_of(stand.id).solid.geometry().gather_crossings(
                    &local,
                    &QueryOptions::EVERYTHING,
                    list,
                );
                list.extract_if(first.., |new| !leave(&mut new.hit)).for_each(drop);
            }
        });
    }
}
