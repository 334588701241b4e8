//! A pyramid of patches: one small patch of every level, kept for the length of a query.
//!
//! Neighbouring places are made from the same coarse ground, which is therefore generated only once.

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
}

impl PatchPyramid {
    /// Must be called between uses with different plans.
    #[inline]
    pub fn clear(&mut self) {
        self.levels_in_use = 0;
    }

    /// Generates the points that bound some cells of a level, unless they are held already.
    pub fn surround(&mut self, plan: &Plan, path: SimdPath, level: usize, cells: Span) {
        let points = Span { last: cells.last.map(|index| index + 1), ..cells };
        if !self.holds(level, points.grown(1)) {
            // This border is wide enough for every finer level over the same cells, so the patch is made once.
            let finer = plan.levels[level + 1..].iter().rev();
            let apron = finer.fold(0, |apron, finer| (apron + finer.ring() + 1) / 2 + 1);
            self.cover(plan, path, level, points.grown(apron.max(1)));
        }
    }

    /// The least and the greatest of the points around cells that are [surrounded](Self::surround).
    #[inline]
    pub fn range_around(&self, level: usize, cells: Span) -> [f32; 2] {
        debug_assert!(
            self.holds(level, Span { last: cells.last.map(|at| at + 1), ..cells }.grown(1))
        );
        let (patch, mut range) = (&self.patches[level + 1], [f32::INFINITY, f32::NEG_INFINITY]);
        for y in cells.first[1] - 1..cells.last[1] + 3 {
            for &height in &patch.tail(cells.first[0] - 1, y)[..cells.len(0) + 3] {
                range = [lesser(height, range[0]), greater(height, range[1])];
            }
        }
        range
    }

    /// The finished heights of a small region, north row first.
    pub fn fill(&mut self, plan: &Plan, path: SimdPath, region: Region, heights: &mut [f32]) {
        let (span, finest) = (Span { first: region.origin(), last: region.last() }, plan.finest());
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
        if level > 0 {
            self.cover(plan, path, level - 1, plan.levels[level].parents(points));
        }
        let (coarser, finer) = self.patches.split_at_mut(level + 1);
        self.refiner.refine((plan, path), (level, points), (&coarser[level], &mut finer[0]), None);
        (self.held[level], self.levels_in_use) = (Some(points), self.levels_in_use.max(level + 1));
    }
}
