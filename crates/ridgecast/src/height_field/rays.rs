//! Ray queries, one ray at a time.

use super::grid::Grid;
use super::leaf::{Candidates, Struck};
use super::probe::Frame;
use super::tree::HeightTree;
use super::walk::Walk;
use crate::math::Ray;
use crate::query::crossing::sort_and_merge;
use crate::query::triangle::Place;
use crate::query::{Crossing, Hit};
use crate::simd::outlined;
use fearless_simd::Simd;

/// Everything that a ray needs of a height field.
#[derive(Clone)]
pub(super) struct Tracer {
    pub grid: Grid,
    pub tree: HeightTree,
    pub frame: Frame,
}

impl Tracer {
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, ray: &Ray) -> Option<Hit> {
        let mut walk = self.walk(simd, ray);
        while let Some(candidates) = self.next_candidates(simd, &mut walk) {
            if let Some(struck) = candidates.nearest(&self.grid, ray) {
                return Some(self.finish_nearest(simd, ray, struck));
            }
        }
        None
    }

    /// `first` is the nearest hit in the first leaf that has one.
    #[inline(always)]
    pub fn finish_nearest<S: Simd>(&self, simd: S, ray: &Ray, first: Struck) -> Hit {
        if first.strike.place == Place::WellInside {
            return first.hit(&self.grid, ray);
        }
        outlined(
            simd,
            #[inline(always)]
            || self.nearest_among_ties(simd, ray, first),
        )
    }

    /// A hit at an edge may tie with one in a later leaf. And a ray that runs along a grid line
    /// is in two rows of leaves at once, so a later leaf may even hold a nearer hit.
    #[inline(always)]
    fn nearest_among_ties<S: Simd>(&self, simd: S, ray: &Ray, mut best: Struck) -> Hit {
        let mut walk = self.walk(simd, ray);
        walk.probe.end_at(&self.frame, best.strike.t);
        while let Some(candidates) = self.next_candidates(simd, &mut walk) {
            best = candidates
                .nearest(&self.grid, ray)
                .filter(|struck| struck.beats(&best))
                .unwrap_or(best);
        }
        best.hit(&self.grid, ray)
    }

    #[inline(always)]
    pub fn any<S: Simd>(&self, simd: S, ray: &Ray) -> bool {
        let mut walk = self.walk(simd, ray);
        while let Some(candidates) = self.next_candidates(simd, &mut walk) {
            if candidates.any_struck(&self.grid, ray) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S, ray: &Ray, crossings: &mut Vec<Crossing>) {
        crossings.clear();
        let mut walk = self.walk(simd, ray);
        while let Some(candidates) = self.next_candidates(simd, &mut walk) {
            for struck in candidates.filter_map(|facet| Struck::test(&self.grid, ray, facet)) {
                let on_rim = match struck.strike.place {
                    Place::WellInside | Place::Inside => false,
                    Place::Boundary { corners, .. } => self.grid.is_rim(struck.facet, corners),
                };
                crossings.push(Crossing::new(struck.hit(&self.grid, ray), struck.strike, on_rim));
            }
        }
        sort_and_merge(crossings);
    }

    /// The leaves that an all-hits query looks into.
    #[inline(always)]
    pub fn count_leaves<S: Simd>(&self, simd: S, ray: &Ray) -> usize {
        let mut walk = self.walk(simd, ray);
        let mut count = 0;
        while walk.next_leaf(simd, &self.tree) {
            count += 1;
        }
        count
    }

    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, ray: &Ray) -> Walk {
        let mut walk = Walk::default();
        walk.start(simd, &self.tree, &self.frame, ray);
        walk
    }

    #[inline(always)]
    fn next_candidates<S: Simd>(&self, simd: S, walk: &mut Walk) -> Option<Candidates> {
        while walk.next_leaf(simd, &self.tree) {
            let bits = walk.probe.cull_triangles(simd, &self.grid, walk.leaf);
            if bits != 0 {
                return Some(Candidates { leaf: walk.leaf, bits });
            }
        }
        None
    }
}
