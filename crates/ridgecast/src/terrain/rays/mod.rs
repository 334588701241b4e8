//! Ray queries: through baked tiles where there are some, and down the levels where there are none.

mod lattice_ray;
mod patch_descent;
mod search;
mod stencil_descent;
mod tile_dda;

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::edits::pages::PAGE_SHIFT;
use super::reading::with_ladder;
use crate::bvh::Visits;
use crate::math::{Ray, Vec3};
use crate::query::sealed::RayQueries;
use crate::query::{Crossing, Geometry, Hit, QueryOptions};
use crate::volume::Aabb;
use lattice_ray::{Stretch, Track};
use search::{Goal, Search};

impl Geometry for Terrain {
    /// The whole lattice, between heights that no ground passes. They are far from tight.
    fn bounds(&self) -> Option<Aabb> {
        let corner = |index: i64, height: f64| {
            let [x, y] = self.lattice.position([index; 2]);
            Vec3::new(x, y, height)
        };
        let (most, [low, high]) = (self.max_index(), self.height_range);
        Some(Aabb::from_ordered(corner(-most, low), corner(most, high)))
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        let mut nearest = None;
        let is_settled = self.hop(
            ray,
            #[inline(always)]
            |tile| {
                nearest = tile.cast_ray(ray);
                nearest.as_ref().map(|hit| hit.distance)
            },
        );
        if !is_settled {
            nearest = None;
            self.trace(ray, Goal::Nearest(&mut nearest), true);
        }
        nearest
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        let mut is_blocked = false;
        let is_settled = self.hop(
            ray,
            #[inline(always)]
            |tile| {
                is_blocked = tile.cast_ray_any(ray);
                is_blocked.then_some(f64::NEG_INFINITY)
            },
        );
        if !is_settled {
            self.trace(ray, Goal::Any(&mut is_blocked), true);
        }
        is_blocked
    }

    fn visits(&self, ray: &Ray) -> Visits {
        self.trace(ray, Goal::Nearest(&mut None), false)
    }
}

impl RayQueries for Terrain {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn nearest_hits(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        rays.iter().zip(hits).for_each(|(ray, hit)| *hit = self.cast_ray(ray));
    }

    fn any_hits(&self, rays: &[Ray], blocked: &mut [bool]) {
        rays.iter().zip(blocked).for_each(|(ray, blocked)| *blocked = self.cast_ray_any(ray));
    }

    fn gather_crossings(&self, ray: &Ray, _options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        let first = list.len();
        self.trace(ray, Goal::All(list), true);
        list[first..].sort_unstable_by_key(|crossing| crossing.hit.part);
        let mut count = first;
        for place in first..list.len() {
            let crossing = list[place];
            if count == first || list[count - 1].hit.part != crossing.hit.part {
                list[count] = self.with_true_rim(ray, crossing).unwrap_or(crossing);
                count += 1;
            }
        }
        list.truncate(count);
    }
}

impl Terrain {
    #[inline(never)]
    fn trace(&self, ray: &Ray, goal: Goal<'_>, uses_cache: bool) -> Visits {
        let mut ray = *ray;
        let Some((track, stretch)) = &Track::new(self, &mut ray) else { return Visits::default() };
        let mut search = Search {
            terrain: self,
            ray: &ray,
            track,
            goal,
            end: stretch[1],
            visits: Visits::default(),
        };
        if self.cache.room == 0 || !uses_cache {
            search.generate(*stretch);
            return search.visits;
        }
        let mut directory = None;
        track.for_each_square(
            TILE_SHIFT,
            *stretch,
            #[inline(always)]
            |tile, stretch| {
                let entry = directory.get_or_insert_with(|| self.cache.read()).entries.get(&tile);
                if entry.is_none_or(|entry| track.meets(entry.range, stretch)) {
                    match entry.map(|entry| entry.used()) {
                        Some(Some(field)) => search.cross_tile(field),
                        unbaked => {
                            let is_known = unbaked.is_some();
                            directory = None;
                            search.cross_unbaked(tile, is_known, stretch);
                        }
                    }
                }
                search.end
            },
        );
        search.visits
    }

    /// Only the ground around a hit on an edge or vertex can tell whether the surface ends there.
    fn with_true_rim(&self, ray: &Ray, crossing: Crossing) -> Option<Crossing> {
        let (part, cell) =
            (crossing.hit.part, crossing.hit.part.cell().filter(|_| crossing.on_boundary)?);
        self.with_cells_around(cell, |grid| {
            grid.crossing(ray, grid.id_of(cell, part.triangle() == Some(1)))
        })
    }
}

impl Search<'_> {
    #[inline(never)]
    fn cross_unbaked(&mut self, tile: [i64; 2], is_known: bool, stretch: Stretch) {
        let before = self.visits.nodes;
        self.generate(stretch);
        if self.terrain.has_square(tile, TILE_SHIFT) {
            if is_known {
                self.terrain.visit_tile(tile, self.visits.nodes - before)
            } else {
                self.terrain.pass_tile(tile)
            }
        }
    }

    #[inline(never)]
    fn generate(&mut self, [start, end]: Stretch) {
        if !self.terrain.changes.is_empty() {
            let cells = ((end - start) / self.track.steps_per_cell()) as u64;
            self.cross_pages(cells.max(1).ilog2().max(PAGE_SHIFT), [start, end], None);
        }
        // Edits can make the terrain's range much larger than the recipe's.
        let stretch @ [start, end] = self.track.within(self.terrain.bounds.whole, [start, end]);
        if start > end.min(self.end) {
            return;
        }
        match self.terrain.has_fast_rays {
            true => self.skim(stretch),
            // From tile to tile, the coarse levels stay the same.
            false => with_ladder(self.visits.nodes == 0, |ladder| self.descend(ladder, 0, stretch)),
        }
    }
}
