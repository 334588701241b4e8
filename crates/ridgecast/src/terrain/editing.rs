//! Edits of a terrain.

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::pages::{PAGE_SHIFT, PAGE_SIDE, Page};
use super::reading::with_pyramid;
use crate::edit::Edit;
use crate::error::Error;
use crate::limits::MAX_EDIT_SAMPLES;
use crate::math::Region;
use crate::memory;
use std::sync::Arc;

/// A larger window is faster to generate on all threads than to look for in the cache.
const MOST_SAMPLES_TO_READ: usize = 128 * 128;

impl Terrain {
    /// Changes the ground, in time that follows the area of the edit. Edited ground is stored, at
    /// about 9 bytes a sample.
    ///
    /// Gives the smallest region that holds every changed sample, or `None` if there is none.
    ///
    /// # Errors
    /// If the edit reaches off the lattice, covers more than [`MAX_EDIT_SAMPLES`], or would take a height
    /// past the [`limits`](crate::limits). The terrain then stays as it was.
    pub fn edit(&mut self, edit: &Edit) -> Result<Option<Region>, Error> {
        let footprint = edit.footprint(&self.lattice, self.max_index())?;
        let Some(area) = footprint.and_then(|footprint| self.whole_pages(footprint)) else {
            return Ok(None);
        };
        let [width, height] = area.size();
        let count = width.saturating_mul(height);
        if count as u64 > MAX_EDIT_SAMPLES {
            let remedy =
                format!("the limit is {MAX_EDIT_SAMPLES} (2^25) samples, so make several edits");
            return Err(Error::invalid(
                "the edit's size",
                format_args!("{width}x{height}"),
                remedy,
            ));
        }
        let mut before = memory::zeroed(count)?;
        match count <= MOST_SAMPLES_TO_READ {
            true => with_pyramid(|pyramid| self.look_up(pyramid, area, &mut before)),
            false => self.fill_heights(area, &mut before)?,
        }
        let after = edit.applied(&self.lattice, area, &before)?;
        let Some(changed) = area.of_differences(&before, &after) else { return Ok(None) };

        for index in changed.squares(PAGE_SHIFT).indices() {
            if self.has_square(index, PAGE_SHIFT) {
                let [before, after] = [&before, &after].map(|heights| {
                    let mut samples = [0.0; PAGE_SIDE * PAGE_SIDE];
                    Region::square(index, PAGE_SHIFT).paste(&mut samples, &area, heights);
                    samples
                });
                Arc::make_mut(&mut self.changes).write(index, &before, &after);
            }
        }
        self.update_height_range();
        Arc::make_mut(&mut self.changes).history.record(changed);
        for tile in changed.squares(TILE_SHIFT).indices() {
            let keys = Arc::make_mut(&mut self.changes).revise(tile);
            self.cache.revise(keys, &|field| field.write(area, &after));
        }
        Ok(Some(changed))
    }

    /// All edited ground, as small patches of heights with the north row first. To
    /// [stamp](Edit::stamp) them on a new terrain of the same recipe gives this one again.
    pub fn edited_patches(&self) -> impl Iterator<Item = (Region, Vec<f32>)> {
        let most = self.max_index();
        let lattice = Region::from_corners([-most; 2], [most; 2]);
        self.changes.pages_in_order(lattice).into_iter().filter_map(|(square, page)| {
            let own = self.own_samples(square);
            let Page { heights, original } = page;
            let [heights, original] = [heights, original].map(|samples| cut(own, square, samples));
            let changed = own.of_differences(&heights, &original)?;
            Some((changed, cut(changed, own, &heights)))
        })
    }

    /// The samples that a page owns: all but its north row and east column, which belong to its neighbours.
    /// At the edge of the lattice it owns those too.
    pub(super) fn own_samples(&self, page: Region) -> Region {
        Region::new(
            page.origin(),
            page.last().map(|last| PAGE_SIDE - usize::from(last < self.max_index())),
        )
    }

    /// The samples of all pages that have a sample in the region.
    fn whole_pages(&self, region: Region) -> Option<Region> {
        let pages = region.squares(PAGE_SHIFT);
        self.clipped(
            pages.origin().map(|at| at << PAGE_SHIFT),
            pages.last().map(|at| (at + 1) << PAGE_SHIFT),
        )
    }
}

fn cut(part: Region, whole: Region, heights: &[f32]) -> Vec<f32> {
    part.indices().map(|index| heights[whole.offset(index)]).collect()
}
