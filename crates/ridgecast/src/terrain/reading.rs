//! What queries read of the ground: exact heights of a small window, or bounds on a large one.

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::pages::{PAGE_SHIFT, Samples};
use crate::fractal::level_cache::Content;
use crate::fractal::pyramid::PatchPyramid;
use crate::fractal::{Span, window};
use crate::math::{Rect, Region};
use crate::steps::union;
use std::cell::RefCell;

/// Lends this thread's pyramid. `work` must not call this again.
pub(super) fn with_pyramid<T>(work: impl FnOnce(&mut PatchPyramid) -> T) -> T {
    thread_local! {
        static PYRAMID: RefCell<Box<PatchPyramid>> = RefCell::default();
    }
    PYRAMID.with_borrow_mut(|pyramid| work(pyramid))
}

impl Terrain {
    /// The heights of a small window of the lattice, from baked tiles or cached pages if it can.
    #[inline]
    pub(super) fn read(&self, pyramid: &mut PatchPyramid, region: Region, heights: &mut [f32]) {
        let Err(tile) = self.copy_from_tiles(region, heights) else { return };
        if !self.copy_from_pages(pyramid, region, heights) {
            pyramid.fill(&self.plan, self.path, region, heights);
            self.count_points(tile, pyramid.take_work());
        }
        self.finish(region, heights);
    }

    /// As [`read`](Self::read), but nothing counts toward baking a tile.
    pub(super) fn look_up(&self, pyramid: &mut PatchPyramid, region: Region, heights: &mut [f32]) {
        if self.copy_from_tiles(region, heights).is_err() {
            pyramid.fill(&self.plan, self.path, region, heights);
            pyramid.take_work();
            self.finish(region, heights);
        }
    }

    /// The squares of `1 << shift` cells that together have all samples of a region.
    #[inline]
    fn squares_with(&self, region: Region, shift: u32) -> Span {
        // A square also has the samples of its north and east border.
        let first = region.origin().map(|at| at.min(self.max_index() - 1) >> shift);
        Span {
            first,
            last: [0, 1].map(|axis| ((region.last()[axis] - 1) >> shift).max(first[axis])),
        }
    }

    /// Returns false if the region is large, or if a page is neither cached nor worth generating yet.
    fn copy_from_pages(
        &self,
        pyramid: &mut PatchPyramid,
        region: Region,
        heights: &mut [f32],
    ) -> bool {
        const MOST_PAGES: usize = 9;
        let pages = self.squares_with(region, PAGE_SHIFT);
        self.plan.cache.limit() > 0
            && pages.len(0) * pages.len(1) <= MOST_PAGES
            && pages.points().all(|index| {
                let square = Region::square(index, PAGE_SHIFT);
                let mut paste = |page: &[f32]| region.paste(heights, &square, page);
                // A query needs a few samples of a page, so it takes them without copying the rest.
                self.plan.cache.with_tile(Content::Page, index, &mut paste) || {
                    let mut page = [0.0; _];
                    let is_had = self.unedited_page(pyramid, index, false, &mut page);
                    paste(&page);
                    is_had
                }
            })
    }

    /// Takes a page from the cache, or generates and caches it, without steps or edits. If it is not `in_demand`, that waits until
    /// enough queries have missed it, and until then this returns false.
    pub(super) fn unedited_page(
        &self,
        pyramid: &mut PatchPyramid,
        index: [i64; 2],
        in_demand: bool,
        page: &mut Samples,
    ) -> bool {
        /// A page of eroded ground costs as much as this many single points.
        const MISSES_PER_PAGE: usize = 6;
        /// A tile is baked after 150 of its 256 pages.
        const STENCILS_PER_PAGE: usize = 8;
        let (cache, square) = (&self.plan.cache, Region::square(index, PAGE_SHIFT));
        let is_on = cache.limit() > 0;
        if is_on && cache.with_tile(Content::Page, index, &mut |kept| page.copy_from_slice(kept)) {
            return true;
        } else if is_on && self.recipe.continent.is_some() {
            // Its rings are so wide that a page costs little more than a point.
            window::fill_band(&self.plan, self.path, square, page);
        } else if in_demand || cache.is_worth_keeping(Content::Page, index, MISSES_PER_PAGE) {
            pyramid.fill(&self.plan, self.path, square, page);
        } else {
            return false;
        }
        if is_on {
            cache.insert(Content::Page, index, Box::new(*page));
        }
        // Only the page itself counts. Agents that pass through a tile should not get it baked.
        pyramid.take_work();
        self.count_stencils(index.map(|at| at >> (TILE_SHIFT - PAGE_SHIFT)), STENCILS_PER_PAGE);
        true
    }

    /// Fails with a tile that is not baked.
    #[inline]
    fn copy_from_tiles(&self, region: Region, heights: &mut [f32]) -> Result<(), [i64; 2]> {
        let Span { first, last } = self.squares_with(region, TILE_SHIFT);
        if self.cache.room == 0 {
            return Err(first);
        }
        let directory = self.cache.read();
        for y in first[1]..last[1] + 1 {
            for tile in (first[0]..last[0] + 1).map(|x| [x, y]) {
                let field = directory.baked(self.changes.key(tile)).ok_or(tile)?;
                region.paste(heights, &field.region(), field.heights());
            }
        }
        Ok(())
    }

    /// Prepares to [bound](Self::bound) squares within a region by cells that are `1 << by` wide.
    pub(super) fn surround(&self, pyramid: &mut PatchPyramid, region: Region, by: u32) {
        let (first, last) =
            (region.origin().map(|at| at >> by), region.last().map(|at| (at - 1) >> by));
        self.surround_cells(pyramid, Span { first, last }, by);
    }

    /// The same for some of those cells.
    pub(super) fn surround_cells(&self, pyramid: &mut PatchPyramid, cells: Span, by: u32) {
        if let Some(level) = self.plan.finest().checked_sub(by as usize) {
            pyramid.surround(&self.plan, self.path, level, cells);
        }
    }

    /// A height range that contains the generated ground of surrounded cells.
    #[inline]
    pub(super) fn generated_range(&self, pyramid: &PatchPyramid, cells: Span, by: u32) -> [f64; 2] {
        self.plan.finest().checked_sub(by as usize).map_or(self.bounds.whole, |level| {
            self.bounds.finished(&self.plan, level, pyramid.range_around(&self.plan, level, cells))
        })
    }

    /// A height range that contains the ground of a square of `1 << shift` cells, which must be at least
    /// as large as a page. It does not depend on the cache.
    pub(super) fn bound(
        &self,
        pyramid: &PatchPyramid,
        square: [i64; 2],
        shift: u32,
        by: u32,
    ) -> [f64; 2] {
        let (first, last) =
            (square.map(|at| at << (shift - by)), square.map(|at| ((at + 1) << (shift - by)) - 1));
        let generated = self.generated_range(pyramid, Span { first, last }, by);
        let stepped = self.replay().map_or(generated, |replay| {
            let rect = Rect::of_points(&self.lattice, 0, Region::square(square, shift));
            replay.bound(&rect, generated, shift <= TILE_SHIFT)
        });
        self.changes.range(square, shift).into_iter().fold(stepped, union)
    }
}
