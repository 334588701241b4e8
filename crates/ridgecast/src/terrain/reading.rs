//! What queries read of the ground: exact heights of a small window, or bounds on a large one.

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::pages::union;
use crate::fractal::Span;
use crate::fractal::pyramid::PatchPyramid;
use crate::math::Region;
use std::cell::RefCell;

/// Lends this thread's pyramid, cleared if `afresh`. `work` must not call this again.
pub(super) fn with_pyramid<T>(afresh: bool, work: impl FnOnce(&mut PatchPyramid) -> T) -> T {
    thread_local! {
        static PYRAMID: RefCell<Box<PatchPyramid>> = RefCell::default();
    }
    PYRAMID.with_borrow_mut(|pyramid| {
        if afresh {
            pyramid.clear();
        }
        work(pyramid)
    })
}

impl Terrain {
    /// The heights of a small window of the lattice, from baked tiles if it can.
    #[inline]
    pub(super) fn read(&self, pyramid: &mut PatchPyramid, region: Region, heights: &mut [f32]) {
        // A patch costs as much as several stencils.
        let patches =
            (self.plan.finest() + heights.len() / 256) * if self.has_fast_rays { 4 } else { 1 };
        self.look_up(pyramid, region, heights, |tile| self.visit_tile(tile, patches));
    }

    /// As [`read`](Self::read), but a tile that is not baked is reported to `on_miss`, and not counted.
    #[inline]
    pub(super) fn look_up(
        &self,
        pyramid: &mut PatchPyramid,
        region: Region,
        heights: &mut [f32],
        on_miss: impl FnOnce([i64; 2]),
    ) {
        if self.cache.room > 0 {
            match self.copy_from_tiles(region, heights) {
                Ok(()) => return,
                Err(missing) => on_miss(missing),
            }
        }
        pyramid.fill(&self.plan, self.path, region, heights);
        self.changes.paste(region, heights);
    }

    #[inline]
    fn copy_from_tiles(&self, region: Region, heights: &mut [f32]) -> Result<(), [i64; 2]> {
        // A tile also has the samples of its north and east border.
        let first = region.origin().map(|at| at.min(self.max_index() - 1) >> TILE_SHIFT);
        let last = [0, 1].map(|axis| ((region.last()[axis] - 1) >> TILE_SHIFT).max(first[axis]));
        let directory = self.cache.read();
        for y in first[1]..last[1] + 1 {
            for tile in (first[0]..last[0] + 1).map(|x| [x, y]) {
                let field =
                    directory.entries.get(&tile).and_then(|entry| entry.used()).ok_or(tile)?;
                region.paste(heights, &field.region(), field.heights());
            }
        }
        Ok(())
    }

    /// Prepares to [bound](Self::bound) squares within a region by cells that are `1 << by` wide.
    pub(super) fn surround(&self, pyramid: &mut PatchPyramid, region: Region, by: u32) {
        if let Some(level) = self.plan.finest().checked_sub(by as usize) {
            let (first, last) =
                (region.origin().map(|at| at >> by), region.last().map(|at| (at - 1) >> by));
            pyramid.surround(&self.plan, self.path, level, Span { first, last });
        }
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
        let generated =
            self.plan.finest().checked_sub(by as usize).map_or(self.bounds.whole, |level| {
                let (first, last) = (
                    square.map(|at| at << (shift - by)),
                    square.map(|at| ((at + 1) << (shift - by)) - 1),
                );
                self.bounds.finished(
                    &self.plan,
                    level,
                    pyramid.range_around(&self.plan, level, Span { first, last }),
                )
            });
        self.changes.range(square, shift).into_iter().fold(generated, union)
    }
}
