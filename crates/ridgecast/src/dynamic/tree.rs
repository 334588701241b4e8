//! The dynamic AABB tree that users hold: its boxes and their handles, and how changes reach the
//! nodes.

use super::fat_box::{MotionHistory, still_fits};
use super::filter::Filter;
use super::node::{LEAST_CHILDREN, NO_NODE, WIDTH};
use super::pair_cache::PairCache;
use super::proxy::Proxy;
use super::r_tree::RTree;
use super::upkeep::{Contents, Upkeep};
use crate::error::Error;
use crate::handles::{Handles, store};
use crate::memory::held;
use crate::simd::SimdPath;
use crate::volume::Aabb;
use std::fmt;

/// If more than one in this many boxes move, the tree is tight.
const TIGHT_SHARE: usize = 4;

/// Reinserting one box and finding its pairs costs as much as this many boxes do in a pass over the
/// whole tree.
const BULK_GAIN: usize = 16;

/// A broad phase: a dynamic AABB tree. Boxes are inserted, removed and moved in O(log n) each. It
/// answers queries on them, and lists all overlapping pairs.
///
/// While few boxes move at a time, the nodes hold fat boxes, with a margin and room for the next moves,
/// so most moves change no node. Answers are exact for the boxes that you gave.
///
/// ```
/// use ridgecast::{Aabb, DynamicTree};
///
/// let mut tree = DynamicTree::new()?;
/// let wall = tree.insert(Aabb::new([4.0, 0.0, 0.0], [5.0, 9.0, 3.0])?)?;
/// let car = tree.insert(Aabb::new([0.0, 2.0, 0.0], [2.0, 3.0, 1.0])?)?;
/// tree.move_to(car, Aabb::new([2.5, 2.0, 0.0], [4.5, 3.0, 1.0])?)?;
///
/// let mut pairs = Vec::new();
/// tree.pairs(&mut pairs);
/// assert_eq!(pairs, [[wall, car]]);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone)]
pub struct DynamicTree {
    pub(super) r_tree: RTree,
    pub(super) handles: Handles,
    pub(super) exact: Vec<Aabb>,
    pub(super) fat: Vec<Aabb>,
    pub(super) pairs: PairCache,
    pub(super) path: SimdPath,
    /// Whether the leaves hold the exact boxes. `fat` is then out of date.
    pub(super) is_tight: bool,
    /// Slots that must find a new leaf. One may be listed twice, or be free by now.
    unplaced: Vec<u32>,
    histories: Vec<MotionHistory>,
    /// The slots that have moved since the last commit.
    moves: Vec<u32>,
    upkeep: Upkeep,
}

impl DynamicTree {
    /// An empty tree.
    ///
    /// # Errors
    /// If `RIDGECAST_SIMD` names no instruction set.
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            r_tree: RTree::new(),
            handles: Handles::default(),
            exact: Vec::new(),
            fat: Vec::new(),
            pairs: PairCache::default(),
            path: SimdPath::current()?,
            is_tight: false,
            unplaced: Vec::new(),
            histories: Vec::new(),
            moves: Vec::new(),
            upkeep: Upkeep::new(),
        })
    }

    /// Adds a box.
    ///
    /// # Errors
    /// If the tree already has [`MAX_PRIMITIVES`](crate::limits::MAX_PRIMITIVES).
    pub fn insert(&mut self, bounds: Aabb) -> Result<Proxy, Error> {
        self.handles.check_room(1, "the number of boxes")?;
        let proxy = self.stage_insert(bounds, Filter::EVERYTHING);
        self.commit();
        Ok(proxy)
    }

    /// Adds many boxes, and gives their proxies in order. That is faster than one by one, and makes a
    /// better tree.
    ///
    /// # Errors
    /// As [`insert`](Self::insert). Then none is added.
    pub fn insert_many(&mut self, boxes: &[Aabb]) -> Result<Vec<Proxy>, Error> {
        self.handles.check_room(boxes.len(), "the number of boxes")?;
        let proxies =
            boxes.iter().map(|&bounds| self.stage_insert(bounds, Filter::EVERYTHING)).collect();
        self.commit();
        Ok(proxies)
    }

    /// Removes a box, and gives it back.
    ///
    /// # Errors
    /// If the proxy is stale.
    pub fn remove(&mut self, proxy: Proxy) -> Result<Aabb, Error> {
        let bounds = self.get(proxy)?;
        self.r_tree.remove(proxy.0.index);
        self.handles.release(proxy.0.index);
        self.pairs.mark_fresh(proxy.0.index);
        self.upkeep.note_strays(&[proxy.0.index]);
        Ok(bounds)
    }

    /// Gives a box a new place and size.
    ///
    /// # Errors
    /// If the proxy is stale.
    pub fn move_to(&mut self, proxy: Proxy, bounds: Aabb) -> Result<(), Error> {
        self.move_many([(proxy, bounds)])
    }

    /// Moves many boxes. If they are a large share of all, this refits the whole tree instead of
    /// changing it box by box, and does a little of the work toward a new one.
    ///
    /// # Errors
    /// If a proxy is stale. The moves before it stand, and the rest are not made.
    pub fn move_many(
        &mut self,
        moves: impl IntoIterator<Item = (Proxy, Aabb)>,
    ) -> Result<(), Error> {
        let outcome = moves.into_iter().try_for_each(|(proxy, bounds)| {
            self.handles.check(proxy.0, proxy)?;
            self.stage_move(proxy, &bounds);
            Ok(())
        });
        self.commit();
        outcome
    }

    /// A box, as it was last given.
    ///
    /// # Errors
    /// If the proxy is stale.
    pub fn get(&self, proxy: Proxy) -> Result<Aabb, Error> {
        Ok(self.exact[self.handles.check(proxy.0, proxy)?])
    }

    /// All boxes, in the order of their proxies.
    pub fn iter(&self) -> impl Iterator<Item = (Proxy, Aabb)> {
        self.handles.iter().map(|handle| (Proxy(handle), self.exact[handle.index as usize]))
    }

    /// The number of boxes.
    pub fn len(&self) -> usize {
        self.handles.in_use()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The nodes from the root to any box: at most 1 + log₃ n.
    pub fn depth(&self) -> usize {
        const { assert!(LEAST_CHILDREN == 3) };
        usize::from(self.r_tree.node(self.r_tree.root).height) + 1
    }

    /// The memory that it holds, which follows the most boxes and pairs that it has had at once.
    pub fn bytes(&self) -> usize {
        let RTree { nodes, free_nodes, leaves, filters, .. } = &self.r_tree;
        let r_tree = held(nodes) + held(free_nodes) + held(leaves) + held(filters);
        let boxes = held(&self.exact)
            + held(&self.fat)
            + held(&self.unplaced)
            + self.upkeep.bytes()
            + held(&self.histories)
            + held(&self.moves);
        size_of::<Self>() + r_tree + boxes + self.handles.bytes() + self.pairs.bytes()
    }

    /// A box around all that the nodes hold.
    pub(crate) fn loose_bounds(&self) -> Aabb {
        self.r_tree.node(self.r_tree.root).bounds()
    }

    /// Queries see staged changes only after a [`commit`](Self::commit).
    pub(crate) fn stage_insert(&mut self, bounds: Aabb, filter: Filter) -> Proxy {
        let handle = self.handles.take();
        store(&mut self.exact, handle, bounds);
        store(&mut self.fat, handle, MotionHistory::default().fat_box(handle.index, &bounds));
        store(&mut self.histories, handle, MotionHistory::default());
        store(&mut self.r_tree.leaves, handle, NO_NODE);
        store(&mut self.r_tree.filters, handle, filter);
        self.r_tree.is_filtered |= !filter.is_open();
        self.pairs.mark_fresh(handle.index);
        self.unplaced.push(handle.index);
        Proxy(handle)
    }

    #[inline(always)]
    pub(crate) fn stage_move(&mut self, proxy: Proxy, bounds: &Aabb) {
        debug_assert!(self.handles.is_in_use(proxy.0.index));
        let step =
            bounds.centre() - std::mem::replace(&mut self.exact[proxy.index()], *bounds).centre();
        self.histories[proxy.index()].record(step);
        self.moves.push(proxy.0.index);
        self.pairs.mark_moved(proxy.0.index);
        if step.abs().largest() > self.upkeep.jump {
            self.unplaced.push(proxy.0.index);
        }
    }

    pub(crate) fn commit(&mut self) {
        if self.moves.is_empty() && self.unplaced.is_empty() {
            return;
        }
        self.unplaced.retain(|&slot| self.handles.is_in_use(slot));
        if TIGHT_SHARE * self.moves.len() > self.len() {
            self.is_tight = true;
            self.renew_all(self.unplaced.len());
        } else {
            self.commit_to_fat_boxes();
        }
        self.unplaced.clear();
        self.moves.clear();
    }

    fn commit_to_fat_boxes(&mut self) {
        let (was_tight, strays) = (std::mem::take(&mut self.is_tight), self.unplaced.len());
        if was_tight {
            self.fat.copy_from_slice(&self.exact);
        }
        for &slot in self.moves.iter().filter(|&&slot| self.handles.is_in_use(slot)) {
            let (fat, exact) = (&mut self.fat[slot as usize], &self.exact[slot as usize]);
            if was_tight || !still_fits(fat, exact) {
                *fat = self.histories[slot as usize].fat_box(slot, exact);
                self.pairs.mark_fresh(slot);
                self.unplaced.push(slot);
            }
        }
        if self.unplaced.len().saturating_sub(WIDTH) * BULK_GAIN <= self.len() {
            self.upkeep.note_strays(&self.unplaced);
            self.r_tree.sort_by_leaf(&mut self.unplaced);
            self.unplaced.dedup();
            return self.r_tree.place_all(&self.unplaced, &self.fat);
        }
        // All pairs are found anew anyway, so every box that moves may as well have all its room again.
        for &slot in &self.moves {
            self.fat[slot as usize] =
                self.histories[slot as usize].fat_box(slot, &self.exact[slot as usize]);
        }
        self.renew_all(strays);
    }

    /// The first `strays` of the unplaced slots are new or have jumped.
    fn renew_all(&mut self, strays: usize) {
        let Self { handles, histories, moves, is_tight, .. } = self;
        let boxes = if *is_tight { &self.exact } else { &self.fat };
        let contents = Contents { boxes, handles, histories, moves, is_tight: *is_tight };
        self.upkeep.renew(&mut self.r_tree, &contents, &self.unplaced[..strays]);
        self.pairs.forget();
    }
}

impl fmt::Debug for DynamicTree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("DynamicTree").field("boxes", &self.len()).finish_non_exhaustive()
    }
}
