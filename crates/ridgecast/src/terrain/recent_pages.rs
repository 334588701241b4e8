//! The pages under a thread's latest point queries, in a direct-mapped cache of its own.
//!
//! The probes of one agent fall on a few pages. Only the first on each pays for a lock and a search.

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::pages::{PAGE_SHIFT, PAGE_SIDE, Samples};
use super::reading::with_pyramid;
use crate::height_field::grid::Grid;
use crate::math::{Lattice, Region};
use crate::revision::Revision;
use std::cell::RefCell;

/// Any square of this many pages a side fits.
const SIDE: usize = 4;

pub(super) struct RecentPages {
    slots: [Slot; SIDE * SIDE],
    last_miss: [i64; 2],
}

struct Slot {
    key: ([i64; 2], Revision),
    grid: Grid,
}

/// Lends this thread's pages. `work` must not call this again.
#[inline(always)]
pub(super) fn with_recent_pages<T>(work: impl FnOnce(&mut RecentPages) -> T) -> T {
    thread_local! {
        static PAGES: RefCell<Box<RecentPages>> = RefCell::new(RecentPages::new());
    }
    PAGES.with_borrow_mut(|pages| work(pages))
}

#[inline(always)]
fn slot_of([x, y]: [i64; 2]) -> usize {
    y as usize % SIDE * SIDE + x as usize % SIDE
}

impl RecentPages {
    fn new() -> Box<Self> {
        let (region, lattice) = (Region::square([0; 2], PAGE_SHIFT), Lattice::from(1.0));
        let slots = std::array::from_fn(|_| Slot {
            key: ([0; 2], Revision::next()),
            grid: Grid { heights: vec![0.0; PAGE_SIDE * PAGE_SIDE], region, lattice },
        });
        Box::new(Self { slots, last_miss: [i64::MAX; 2] })
    }

    /// A page of the lattice, with its edits. It is `None` if the query seems to be a lone one, for which a
    /// whole page would be too much to copy or to generate.
    #[inline(always)]
    pub fn page(&mut self, terrain: &Terrain, index: [i64; 2]) -> Option<&Grid> {
        let is_held = self.holds(terrain, index) || self.load_if_in_demand(terrain, index);
        is_held.then_some(&self.slots[slot_of(index)].grid)
    }

    /// The page of such a lone query, if it is edited or cached, or has been missed often enough.
    pub fn lone_page(&mut self, terrain: &Terrain, index: [i64; 2]) -> Option<&Grid> {
        self.load(terrain, index, false).then_some(&self.slots[slot_of(index)].grid)
    }

    #[inline(always)]
    fn holds(&self, terrain: &Terrain, index: [i64; 2]) -> bool {
        let ([x, y], revision) = self.slots[slot_of(index)].key;
        (x == index[0]) & (y == index[1]) & (revision == terrain.changes.revision)
    }

    #[inline(never)]
    fn load_if_in_demand(&mut self, terrain: &Terrain, index @ [x, y]: [i64; 2]) -> bool {
        let [last_x, last_y] = std::mem::replace(&mut self.last_miss, index);
        x.abs_diff(last_x) <= 1 && y.abs_diff(last_y) <= 1 && self.load(terrain, index, true)
    }

    fn load(&mut self, terrain: &Terrain, index: [i64; 2], in_demand: bool) -> bool {
        let Slot { key, grid } = &mut self.slots[slot_of(index)];
        let is_had = terrain.copy_page(
            index,
            in_demand,
            grid.heights.as_mut_array().expect("a slot has one page"),
        );
        if is_had {
            *key = (index, terrain.changes.revision);
            (grid.region, grid.lattice) = (Region::square(index, PAGE_SHIFT), terrain.lattice);
        }
        is_had
    }
}

impl Terrain {
    /// Leaves the heights as they are, and returns false, if the page is not worth generating.
    fn copy_page(&self, index: [i64; 2], in_demand: bool, heights: &mut Samples) -> bool {
        if let Some(page) = self.changes.page(index) {
            *heights = page.heights;
            return true;
        }
        let (tile, square) =
            (index.map(|at| at >> (TILE_SHIFT - PAGE_SHIFT)), Region::square(index, PAGE_SHIFT));
        let copy = |tile: &Grid| square.paste(heights, &tile.region, &tile.heights);
        in_demand && self.with_baked(tile, copy).is_some()
            || with_pyramid(|pyramid| self.stepped_page(pyramid, index, in_demand, heights))
    }

    /// Lends a tile's samples, if it is baked. `work` must not query the terrain.
    #[inline]
    pub(super) fn with_baked<T>(&self, tile: [i64; 2], work: impl FnOnce(&Grid) -> T) -> Option<T> {
        (self.cache.room > 0).then_some(())?;
        self.cache.read().baked(self.changes.key(tile)).map(|field| work(field.grid()))
    }
}
