//! A pyramid of patches: one small patch of every level, which each thread keeps from query to query.
//!
//! Neighbouring places are made from the same coarse ground, which is therefore generated only once.

use super::continent::BOUND_RING;
use super::level_cache::{Content, TILE_SHIFT};
use super::patch::{Patch, Span};
use super::plan::Plan;
use super::refine::{Refiner, Sink};
use crate::limits::MAX_ITERATIONS;
use crate::math::{Region, greater, lesser};
use crate::simd::SimdPath;

#[derive(Default)]
pub(crate) struct PatchPyramid {
    /// Level n is at index n + 1. Index 0 is an empty stand-in for the parents of level 0.
    patches: [Patch; MAX_ITERATIONS as usize + 2],
    /// The points of each level that are valid.
    held: [Option<Span>; MAX_ITERATIONS as usize + 1],
    /// The levels from this one on hold nothing.
    levels_in_use: usize,
    refiner: Refiner,
    /// Whose points these are.
    world: u64,
    /// Whether the current call is for bounds, and not for heights.
    is_bounding: bool,
    /// The points that were generated since [`take_work`](Self::take_work), with their rings.
    work: usize,
}

impl PatchPyramid {
    #[inline]
    fn begin(&mut self, plan: &Plan, is_bounding: bool) {
        if self.world != plan.cache.world() {
            (self.world, self.levels_in_use) = (plan.cache.world(), 0);
        }
        self.is_bounding = is_bounding;
    }

    /// How many points were generated since the last call.
    #[inline]
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// Generates the points that bound some cells of a level, unless they are held already.
    pub fn surround(&mut self, plan: &Plan, path: SimdPath, level: usize, cells: Span) {
        self.begin(plan, true);
        let points = Span { last: cells.last.map(|index| index + 1), ..cells };
        if let Some(source) = plan.source(path) {
            if !self.holds(level, points.grown(BOUND_RING)) {
                source.surround(level, points);
                self.cover(plan, path, level, points.grown(BOUND_RING));
            }
        } else if !self.holds(level, points.grown(1)) {
            // This border is wide enough for every finer level over the same cells, so the patch is made once.
            let finer = plan.levels[level + 1..].iter().rev();
            let apron = finer.fold(0, |apron, finer| (apron + finer.ring() + 1) / 2 + 1);
            self.cover(plan, path, level, points.grown(apron.max(1)));
        }
    }

    /// The least and the greatest of the points around cells that are [surrounded](Self::surround).
    #[inline]
    pub fn range_around(&self, plan: &Plan, level: usize, cells: Span) -> [f32; 2] {
        let ring = if plan.continent.is_some() { BOUND_RING } else { 1 };
        let points = Span { last: cells.last.map(|at| at + 1), ..cells }.grown(ring);
        debug_assert!(self.holds(level, points));
        let (patch, mut range) = (&self.patches[level + 1], [f32::INFINITY, f32::NEG_INFINITY]);
        for y in points.first[1]..points.last[1] + 1 {
            for &height in &patch.tail(points.first[0], y)[..points.len(0)] {
                range = [lesser(height, range[0]), greater(height, range[1])];
            }
        }
        range
    }

    /// The finished heights of a small region, north row first.
    pub fn fill(&mut self, plan: &Plan, path: SimdPath, region: Region, heights: &mut [f32]) {
        let (span, finest) = (Span { first: region.origin(), last: region.last() }, plan.finest());
        self.begin(plan, false);
        self.cover(plan, path, finest, span);
        Sink { span, heights, stride: span.len(0) }.drain(plan, path, &self.patches[finest + 1]);
    }

    fn holds(&self, level: usize, points: Span) -> bool {
        level < self.levels_in_use && self.held[level].is_some_and(|held| held.contains(points))
    }

    fn cover(&mut self, plan: &Plan, path: SimdPath, level: usize, points: Span) {
        if self.holds(level, points) {
            return;
        }
        if let Some(source) = plan.source(path) {
            source.heights(level, points, &mut self.patches[level + 1]);
            // The source does not tell what it had cached. This is about the work of one of its tiles.
            self.work += 1 << (2 * TILE_SHIFT + 1);
        } else if plan.cache.limit() > 0
            && plan.levels[level].erosion.is_some()
            && level < plan.finest()
        {
            // Plain levels take less time to generate than to look up.
            self.read_or_generate(plan, path, level, points);
        } else {
            self.generate(plan, path, level, points);
        }
        // Coarser levels were passed over if this one came from the cache.
        self.held[self.levels_in_use.min(level)..level].fill(None);
        (self.held[level], self.levels_in_use) = (Some(points), self.levels_in_use.max(level + 1));
    }

    fn read_or_generate(&mut self, plan: &Plan, path: SimdPath, level: usize, points: Span) {
        let content = Content::Ground(level);
        let patch = &mut self.patches[level + 1];
        patch.reshape(points.widened(0));
        let Some(tile) = plan.cache.read_until_missing(content, patch) else { return };
        if self.is_worth_keeping(plan, level, tile)
            && let Some(missing) = plan.cache.missing(content, points)
        {
            self.generate(plan, path, level, missing.of_squares(TILE_SHIFT));
            let patch = &mut self.patches[level + 1];
            plan.cache.keep(content, missing, &[patch]);
            patch.reshape(points.widened(0));
            if plan.cache.read(content, &mut [patch]).is_none() {
                return;
            }
        }
        self.generate(plan, path, level, points);
    }

    /// Counts a miss of a tile, and tells whether to generate all of it now.
    fn is_worth_keeping(&self, plan: &Plan, level: usize, tile: [i64; 2]) -> bool {
        if self.is_bounding {
            // Rays pass over far more ground than they come back to.
            return plan.cache.is_worth_keeping(Content::Ground(level), tile, 6);
        }
        // Where the level before is cached, queries have come before, and a tile costs little more than a patch.
        let parents = plan.levels[level].parents(Span::of_point(tile).of_squares(TILE_SHIFT));
        let is_cheap = !plan.cache.is_full()
            && plan.cache.missing(Content::Ground(level - 1), parents).is_none();
        is_cheap || plan.cache.is_worth_keeping(Content::Ground(level), tile, 2)
    }

    fn generate(&mut self, plan: &Plan, path: SimdPath, level: usize, points: Span) {
        if level > 0 {
            self.cover(plan, path, level - 1, plan.levels[level].parents(points));
        }
        let patch = points.grown(plan.levels[level].ring());
        self.work += patch.len(0) * patch.len(1);
        let (coarser, finer) = self.patches.split_at_mut(level + 1);
        self.refiner.refine((plan, path), (level, points), (&coarser[level], &mut finer[0]), None);
    }
}
