//! The tile cache, with a limit on its bytes and eviction by the clock algorithm. Clones of a terrain
//! share it.

use super::tile_table::{Key, TileTable};
use crate::admission::{self, AdmissionCounters};
use crate::height_field::HeightField;
use crate::sort::sort_by_key;
use crossbeam_utils::sync::{ShardedLock, ShardedLockReadGuard, ShardedLockWriteGuard};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A tile is 2 to this power cells wide.
pub(crate) const TILE_SHIFT: u32 = 8;
/// The size of a tile's samples and its tree.
pub(crate) const TILE_BYTES: usize = 305_000;

/// The directory may have one entry for each 8 kB of the limit, and gets one 32nd of the limit for them.
/// That is enough even when its hash table has just grown.
const BYTES_PER_ENTRY: usize = 8192;
const SHARE_SET_ASIDE: usize = 32;

pub(crate) struct Cache {
    pub limit: usize,
    /// How many baked tiles fit. With none, the cache is off.
    pub room: usize,
    pub admission: AdmissionCounters,
    /// With a plain lock, even threads that only read would contend for its cache line.
    directory: ShardedLock<Directory>,
}

pub(crate) struct Directory {
    pub entries: TileTable<Entry>,
    /// The baked tiles, in the order in which they come up for eviction.
    queue: VecDeque<Key>,
    baking: Vec<Key>,
}

impl Directory {
    /// The baked tile, which counts as a use.
    #[inline]
    pub fn baked(&self, tile: Key) -> Option<&HeightField> {
        self.entries.get(tile)?.used()
    }

    /// Takes out the tile that has gone unused the longest, roughly: by the clock algorithm.
    fn evict(&mut self) -> Option<Box<HeightField>> {
        loop {
            let oldest = self.queue.pop_front()?;
            if !self.entries.get(oldest)?.was_used.swap(false, Relaxed) {
                let mut entry = self.entries.remove(oldest)?;
                let field = entry.field.take();
                self.entries.insert_as_overflow(oldest, entry);
                return field;
            }
            self.queue.push_back(oldest);
        }
    }
}

/// What is known of a tile. Rays that pass over it need only its range.
pub(crate) struct Entry {
    pub range: [f64; 2],
    pub field: Option<Box<HeightField>>,
    /// Whether it was used since it last came up for eviction.
    was_used: AtomicBool,
}

impl Entry {
    fn of(field: Box<HeightField>) -> Self {
        let range = field.height_range().map(f64::from);
        Self { range, field: Some(field), was_used: true.into() }
    }

    /// The baked tile, which counts as a use.
    #[inline]
    pub fn used(&self) -> Option<&HeightField> {
        if !self.was_used.load(Relaxed) {
            self.was_used.store(true, Relaxed);
        }
        self.field.as_deref()
    }
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        let room = (limit - limit / SHARE_SET_ASIDE).saturating_sub(admission::BYTES) / TILE_BYTES;
        let directory =
            Directory { entries: TileTable::new(room), queue: VecDeque::new(), baking: Vec::new() };
        Self { limit, room, admission: AdmissionCounters::default(), directory: directory.into() }
    }

    /// No code of the user's may run while this is held, since it might query the terrain again.
    #[inline]
    pub fn read(&self) -> ShardedLockReadGuard<'_, Directory> {
        self.directory.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> usize {
        let Directory { entries, queue, baking } = &*self.read();
        self.admission.bytes()
            + entries.bytes()
            + queue.capacity() * size_of::<Key>()
            + (queue.len() + baking.len()) * TILE_BYTES
    }

    pub fn keep_range(&self, tile: Key, range: [f64; 2]) {
        let entry = Entry { range, field: None, was_used: false.into() };
        self.with_room_for_an_entry().entries.insert_as_overflow(tile, entry);
    }

    /// Reserves room for a tile that is about to be baked, and gives the tile that was evicted for it, if any,
    /// so that its memory can be reused. Gives `None` if the tile is baked or being baked already, or if
    /// tiles that are being baked take all the room.
    pub fn reserve(&self, tile: Key) -> Option<Option<Box<HeightField>>> {
        let mut directory = self.with_room_for_an_entry();
        if directory.baking.contains(&tile)
            || directory.entries.get(tile).is_some_and(|entry| entry.field.is_some())
        {
            return None;
        }
        let is_full = directory.queue.len() + directory.baking.len() >= self.room;
        let evicted = if is_full { Some(directory.evict()?) } else { None };
        directory.baking.push(tile);
        Some(evicted)
    }

    /// Ends a reservation, with the baked tile or with `None` if baking failed.
    pub fn keep_field(&self, tile: Key, field: Option<Box<HeightField>>) {
        let Directory { entries, queue, baking } = &mut *self.with_room_for_an_entry();
        baking.retain(|&other| other != tile);
        if let Some(field) = field {
            entries.insert(tile, Entry::of(field));
            queue.push_back(tile);
        }
    }

    /// Moves a tile to its next revision, by changing it in place if it is baked. A clone that still has the
    /// earlier one bakes that again if it needs it.
    pub fn revise(&self, [earlier, next]: [Key; 2], change: &dyn Fn(&mut HeightField)) {
        let Directory { entries, queue, baking } = &mut *self.with_room_for_an_entry();
        let Some(mut field) = entries.remove(earlier).and_then(|entry| entry.field) else {
            return;
        };
        queue.retain(|&other| other != earlier);
        // An edit that is undone leads back to a revision that a clone may have baked.
        if !baking.contains(&next) && entries.get(next).is_none_or(|entry| entry.field.is_none()) {
            change(&mut field);
            entries.insert(next, Entry::of(field));
            queue.push_back(next);
        }
    }

    /// Removes the tiles that are baked already from the list, and moves tiles that were not listed to the
    /// front of the eviction queue.
    pub fn make_room(&self, tiles: &mut Vec<Key>) {
        let is_missing = |directory: &Directory, tile: &Key| directory.baked(*tile).is_none();
        // A game may ask every frame, and then usually has them all.
        if tiles.iter().all(|tile| !is_missing(&self.read(), tile)) {
            return tiles.clear();
        }
        let wanted: FxHashSet<_> = tiles.iter().copied().collect();
        let mut directory = self.with_room_for_an_entry();
        tiles.retain(|tile| is_missing(&directory, tile));
        let Directory { entries, queue, .. } = &mut *directory;
        sort_by_key(queue.make_contiguous(), |tile| wanted.contains(tile));
        for tile in queue.iter().filter(|tile| !wanted.contains(*tile)).take(tiles.len()) {
            entries.get(*tile).inspect(|entry| entry.was_used.store(false, Relaxed));
        }
    }

    fn with_room_for_an_entry(&self) -> ShardedLockWriteGuard<'_, Directory> {
        let mut directory = self.directory.write().unwrap_or_else(PoisonError::into_inner);
        directory
            .entries
            .limit_overflow(self.limit / BYTES_PER_ENTRY, |entry| entry.field.is_some());
        directory
    }
}
