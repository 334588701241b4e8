//! Ray queries on endless terrain.
//!
//! A ray steps from tile to tile. A tile that is baked answers as a stored field does. In any other, the
//! ray descends the levels of the subdivision, and only the ground near it is generated.

mod batch;
mod beam;
mod lattice_ray;
mod patch_descent;
mod search;
mod stencil_descent;
mod tile_dda;

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::pages::PAGE_SHIFT;
use super::reading::with_pyramid;
use crate::bvh::Visits;
use crate::math::{Ray, Region, Vec3};
use crate::query::batch::Answers;
use crate::query::sealed::RayQueries;
use crate::query::{Crossing, Geometry, Hit, QueryOptions};
use crate::volume::Aabb;
pub(super) use lattice_ray::floor;
use lattice_ray::{LatticeRay, Segment};
use search::{Collector, Search};

/// The descents of generated ground may test a cell just outside their segment, so steps must stay this many cells away.
const STEP_CLEARANCE: f64 = 2.0;
/// Replaying the steps on a page costs about as much as this many stencils.
const STENCILS_PER_REPLAY: usize = 16;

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
        if ray.is_vertical() {
            return self.hit_vertically(ray);
        }
        let mut nearest = None;
        let is_settled = self.trace_cached_tiles(
            ray,
            #[inline(always)]
            |tile| {
                nearest = tile.cast_ray(ray);
                nearest.as_ref().map(|hit| hit.distance)
            },
        );
        if !is_settled {
            nearest = None;
            self.trace(ray, Collector::Nearest(&mut nearest), true);
        }
        nearest
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        if ray.is_vertical() {
            return self.hit_vertically(ray).is_some();
        }
        let mut is_blocked = false;
        let is_settled = self.trace_cached_tiles(
            ray,
            #[inline(always)]
            |tile| {
                is_blocked = tile.cast_ray_any(ray);
                is_blocked.then_some(f64::NEG_INFINITY)
            },
        );
        if !is_settled {
            self.trace(ray, Collector::Any(&mut is_blocked), true);
        }
        is_blocked
    }

    fn visits(&self, ray: &Ray) -> Visits {
        self.trace(ray, Collector::Nearest(&mut None), false)
    }
}

impl RayQueries for Terrain {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn answer_batch(&self, rays: &[Ray], _options: &QueryOptions<'_>, answers: Answers<'_>) {
        self.answer_in_packets(rays, answers);
    }

    fn order_by_place(&self, rays: &[Ray]) -> Option<Vec<usize>> {
        self.morton_order_if_cold(rays)
    }

    fn gather_crossings(&self, ray: &Ray, _options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        let first = list.len();
        self.trace(ray, Collector::All(list), true);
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
    fn trace(&self, ray: &Ray, collector: Collector<'_>, uses_cache: bool) -> Visits {
        let mut ray = *ray;
        let Some((line, segment)) = &LatticeRay::new(self, &mut ray) else {
            return Visits::default();
        };
        let mut search = Search {
            terrain: self,
            ray: &ray,
            line,
            collector,
            end: segment[1],
            visits: Visits::default(),
        };
        if self.cache.room == 0 || !uses_cache {
            search.generate(*segment);
            return search.visits;
        }
        let mut directory = None;
        line.for_each_square(
            TILE_SHIFT,
            *segment,
            #[inline(always)]
            |tile, segment| {
                let entry = directory
                    .get_or_insert_with(|| self.cache.read())
                    .entries
                    .get(self.changes.key(tile));
                if entry.is_none_or(|entry| line.meets(entry.range, segment)) {
                    match entry.map(|entry| entry.used()) {
                        Some(Some(field)) => search.cross_tile(field),
                        unbaked => {
                            let is_known = unbaked.is_some();
                            directory = None;
                            search.cross_unbaked(tile, is_known, segment);
                        }
                    }
                }
                search.end
            },
        );
        search.visits
    }

    /// Makes a crossing on an edge or vertex again, from the cells around it. A single tile or cell would
    /// take its own border for the rim of the surface.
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
    fn cross_unbaked(&mut self, tile: [i64; 2], is_known: bool, segment: Segment) {
        let (terrain, before) = (self.terrain, self.visits.nodes);
        self.generate(segment);
        if !terrain.has_square(tile, TILE_SHIFT) {
            return;
        }
        let points = (!terrain.has_fast_rays).then(|| with_pyramid(|pyramid| pyramid.take_work()));
        match points {
            _ if !is_known => terrain.pass_tile(tile),
            Some(points) => terrain.count_points(tile, points),
            None => terrain.count_stencils(tile, self.visits.nodes - before),
        }
    }

    #[inline(never)]
    fn generate(&mut self, [start, end]: Segment) {
        let shift =
            || (((end - start) / self.line.steps_per_cell()) as u64).max(1).ilog2().max(PAGE_SHIFT);
        let shift = (!self.terrain.changes.is_empty() || self.terrain.steps.is_some()).then(shift);
        if let Some(shift) = shift.filter(|_| !self.terrain.changes.is_empty()) {
            self.cross_pages(shift, [start, end], None);
        }
        match shift.filter(|_| self.terrain.steps.is_some()) {
            Some(shift) => {
                self.cross_near_steps(shift.min(self.terrain.max_index().ilog2()), [start, end])
            }
            None => self.cross_plain([start, end]),
        }
    }

    /// Leaves a segment that no step reaches to the faster descents.
    fn cross_near_steps(&mut self, shift: u32, segment: Segment) {
        let cells = self.line.squares(0, segment);
        let samples = Region::new(cells.first, [cells.len(0) + 1, cells.len(1) + 1]);
        match self.terrain.steps_reach(samples, STEP_CLEARANCE) {
            true => self.cross_steps(shift, segment, None),
            false => self.cross_plain(segment),
        }
    }

    /// Descends the squares of `1 << shift` cells that steps reach, by their bounds, down to pages.
    fn cross_steps(&mut self, shift: u32, segment: Segment, parent: Option<[i64; 2]>) {
        /// A square is bounded by cells that are 2 to this power narrower.
        const FINER_BY: u32 = 3;
        let (terrain, line) = (self.terrain, self.line);
        line.for_each_square(shift, segment, |square, segment| {
            // A ray along a grid line is in two squares at once. Each must visit only its own children.
            if parent.is_some_and(|parent| square.map(|at| at >> 1) != parent)
                || !terrain.has_square(square, shift)
            {
                return self.end;
            }
            let samples = Region::square(square, shift);
            if !terrain.steps_reach(samples, STEP_CLEARANCE) {
                self.cross_plain(segment);
                return self.end;
            }
            self.visits.nodes += 1;
            let range = with_pyramid(|pyramid| {
                terrain.surround(pyramid, samples, shift - FINER_BY);
                terrain.bound(pyramid, square, shift, shift - FINER_BY)
            });
            let mut page = [0.0; _];
            match line.meets(range, segment) {
                true if shift > PAGE_SHIFT => self.cross_steps(shift - 1, segment, Some(square)),
                true if terrain.changes.page(square).is_none() => {
                    with_pyramid(|pyramid| terrain.stepped_page(pyramid, square, true, &mut page));
                    terrain.count_stencils(
                        square.map(|at| at >> (TILE_SHIFT - PAGE_SHIFT)),
                        STENCILS_PER_REPLAY,
                    );
                    self.cross_page(square, &page, segment);
                }
                _ => {}
            }
            self.end
        });
    }

    /// Tests the generated ground along a segment.
    fn cross_plain(&mut self, [start, end]: Segment) {
        // Steps and edits can make the terrain's range much larger than that of the generated ground.
        let segment @ [start, end] = self.line.within(self.terrain.bounds.whole, [start, end]);
        if start > end.min(self.end) {
            return;
        }
        match self.terrain.has_fast_rays {
            true => self.descend_stencils(segment),
            false => with_pyramid(|pyramid| self.descend(pyramid, 0, segment)),
        }
    }
}
