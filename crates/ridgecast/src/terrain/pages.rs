//! The edited ground of a terrain: pages of stored heights, under a sparse min-max quadtree.
//!
//! A page has all the samples of its cells, so neighbouring pages both store their shared border. A page
//! exists exactly when one of its samples differs from the recipe's. The state therefore depends only on the
//! heights, and not on the edits that led to them.

use super::cache::TILE_SHIFT;
use super::tile_table::Key;
use crate::height_field::shapes::range_of;
use crate::limits::MAX_LATTICE_INDEX;
use crate::math::Region;
use crate::revision::{History, Revision};
use crate::sort::sort_by_key;
use crate::steps::union;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A page is 2 to this power cells wide.
pub(super) const PAGE_SHIFT: u32 = 4;
pub(super) const PAGE_SIDE: usize = (1 << PAGE_SHIFT) + 1;
/// The whole lattice is four squares of this size.
const TOP_SHIFT: u32 = MAX_LATTICE_INDEX.ilog2();

pub(super) type Samples = [f32; PAGE_SIDE * PAGE_SIDE];

/// North row first.
pub(super) struct Page {
    pub heights: Samples,
    /// The heights that the recipe gives.
    pub original: Samples,
}

/// Clones share the pages that neither has changed since.
#[derive(Clone)]
pub(super) struct Changes {
    pages: FxHashMap<[i64; 2], Arc<Page>>,
    /// The height range of the pages in each square of `1 << shift` cells that has any. It is inverted if
    /// they are all holes.
    ranges: FxHashMap<(u32, [i64; 2]), [f64; 2]>,
    /// The revision of each tile that has pages.
    tiles: FxHashMap<[i64; 2], Revision>,
    /// That of each tile that an added step reaches, without its pages.
    stepped: FxHashMap<[i64; 2], Revision>,
    /// That of any other tile.
    unedited: Revision,
    /// That of all the ground.
    pub revision: Revision,
    /// The same without the pages.
    without_pages: Revision,
    pub history: History,
}

fn quarters([x, y]: [i64; 2]) -> [[i64; 2]; 4] {
    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[east, north]| [2 * x + east, 2 * y + north])
}

impl Changes {
    pub fn new() -> Self {
        let (pages, ranges, tiles, stepped) = Default::default();
        let (unedited, history) = (Revision::next(), History::new());
        Self {
            pages,
            ranges,
            tiles,
            stepped,
            unedited,
            revision: unedited,
            without_pages: unedited,
            history,
        }
    }

    /// The ground of the recipe alone, under the same keys wherever there is no page.
    pub fn without_pages(&self) -> Self {
        let Self { unedited, without_pages, .. } = *self;
        Self {
            stepped: self.stepped.clone(),
            unedited,
            revision: without_pages,
            without_pages,
            ..Self::new()
        }
    }

    /// What the cache knows a tile by.
    #[inline(always)]
    pub fn key(&self, tile @ [x, y]: [i64; 2]) -> Key {
        (tile, if self.revision == self.unedited { self.unedited } else { self.revision_of(x, y) })
    }

    #[inline(never)]
    fn revision_of(&self, x: i64, y: i64) -> Revision {
        self.tiles.get(&[x, y]).copied().unwrap_or_else(|| self.unedited_revision([x, y]))
    }

    #[inline]
    fn unedited_revision(&self, tile: [i64; 2]) -> Revision {
        *self.stepped.get(&tile).unwrap_or(&self.unedited)
    }

    /// Starts new revisions of the tiles in which a step may have changed a sample, so that their cached copies are
    /// no longer used.
    pub fn revise_for_a_step(&mut self, changed: Region) {
        /// Past this many, it is cheaper to bake all tiles again than to look each one up.
        const MOST_TILES: usize = 1 << 14;
        let tiles = changed.squares(TILE_SHIFT);
        (self.without_pages, self.revision) = (Revision::next(), Revision::next());
        match tiles.size()[0].saturating_mul(tiles.size()[1]) <= MOST_TILES {
            true => self.stepped.extend(tiles.indices().map(|tile| (tile, self.without_pages))),
            false => (self.unedited, self.stepped) = (Revision::next(), FxHashMap::default()),
        }
        for (_, revision) in
            self.tiles.iter_mut().filter(|(tile, _)| tiles.contains(&Region::new(**tile, [1, 1])))
        {
            *revision = self.revision;
        }
        self.history.record(changed);
    }

    /// Starts a new revision of a tile whose pages were written, and gives its keys before and after.
    pub fn revise(&mut self, tile: [i64; 2]) -> [Key; 2] {
        self.revision = Revision::next();
        let earlier = match self.range(tile, TILE_SHIFT) {
            Some(_) => self.tiles.insert(tile, self.revision),
            None => self.tiles.remove(&tile),
        };
        [(tile, earlier.unwrap_or(self.unedited_revision(tile))), self.key(tile)]
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    #[inline]
    pub fn page(&self, index: [i64; 2]) -> Option<&Page> {
        self.pages.get(&index).map(|page| &**page)
    }

    /// The height range of the pages in a square, which must be at least as large as a page.
    #[inline]
    pub fn range(&self, index: [i64; 2], shift: u32) -> Option<[f64; 2]> {
        debug_assert!(shift >= PAGE_SHIFT);
        self.ranges.get(&(shift, index)).copied()
    }

    pub fn whole_range(&self) -> Option<[f64; 2]> {
        let tops = [[-1, -1], [0, -1], [-1, 0], [0, 0]].into_iter();
        tops.filter_map(|index| self.range(index, TOP_SHIFT)).reduce(union)
    }

    /// Gives a page new heights. `before` are those that it has now.
    pub fn write(&mut self, index: [i64; 2], before: &Samples, heights: &Samples) {
        self.replace(index, self.page(index).map_or(*before, |page| page.original), heights);
    }

    /// Gives a page new heights, and new ones of the recipe under them.
    pub fn replace(&mut self, mut index: [i64; 2], original: Samples, heights: &Samples) {
        // A step may have cut holes in the recipe's ground too.
        let differs =
            |(own, other): (&f32, &f32)| own != other && !(own.is_nan() && other.is_nan());
        let mut range = heights.iter().zip(&original).any(differs).then(|| range_of(heights));
        match range {
            Some(_) => self.pages.insert(index, Arc::new(Page { heights: *heights, original })),
            None => self.pages.remove(&index),
        };
        for shift in PAGE_SHIFT..=TOP_SHIFT {
            let earlier = match range {
                Some(range) => self.ranges.insert((shift, index), range),
                None => self.ranges.remove(&(shift, index)),
            };
            if earlier == range {
                return;
            }
            index = index.map(|at| at >> 1);
            range = quarters(index)
                .into_iter()
                .filter_map(|quarter| self.range(quarter, shift))
                .reduce(union);
        }
    }

    /// Replaces the recipe's heights of a region by the edited ones.
    #[inline]
    pub fn paste(&self, region: Region, heights: &mut [f32]) {
        if !self.is_empty() {
            self.for_each_page(region, &mut |square, page| {
                region.paste(heights, &square, &page.heights)
            });
        }
    }

    /// Visits the pages that have a sample in the region, at a cost that follows their number.
    pub fn for_each_page<'a>(&'a self, region: Region, visit: &mut dyn FnMut(Region, &'a Page)) {
        let shift = region.magnitude().clamp(PAGE_SHIFT, TOP_SHIFT);
        region.squares(shift).indices().for_each(|index| self.descend(index, shift, region, visit));
    }

    fn descend<'a>(
        &'a self,
        index: [i64; 2],
        shift: u32,
        region: Region,
        visit: &mut dyn FnMut(Region, &'a Page),
    ) {
        let square = Region::square(index, shift);
        if square.overlap(&region).is_none() {
            return;
        }
        if shift == PAGE_SHIFT {
            self.page(index).into_iter().for_each(|page| visit(square, page));
        } else if self.range(index, shift).is_some() {
            quarters(index)
                .into_iter()
                .for_each(|quarter| self.descend(quarter, shift - 1, region, visit));
        }
    }

    /// The pages that have a sample in the region, from south-west to north-east.
    pub fn pages_in_order(&self, region: Region) -> Vec<(Region, &Page)> {
        let mut pages = Vec::new();
        self.for_each_page(region, &mut |square, page| pages.push((square, page)));
        sort_by_key(&mut pages, |(square, _)| [square.origin()[1], square.origin()[0]]);
        pages
    }
}
