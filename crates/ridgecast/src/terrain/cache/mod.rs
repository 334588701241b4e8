//! The tiles that a terrain keeps, within a limit on their bytes.

mod admission;
mod baking;

use crate::height_field::HeightField;
use admission::Heat;
use crossbeam_utils::sync::{ShardedLock, ShardedLockReadGuard, ShardedLockWriteGuard};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A tile is 2 to this power cells wide.
pub(crate) const TILE_SHIFT: u32 = 8;
/// Its samples and its tree.
pub(crate) const TILE_BYTES: usize = 305_000;

/// One entry is allowed per so many bytes of the limit. Even at a hash table's emptiest, they then
/// take less than the share that is set aside.
const BYTES_PER_ENTRY: usize = 8192;
const SHARE_SET_ASIDE: usize = 32;

pub(crate) struct Cache {
    pub limit: usize,
    /// How many baked tiles fit. With none, the cache is off.
    pub room: usize,
    pub heat: Heat,
    /// Sharded, or threads that only read would still fight over the lock's cache line.
    directory: ShardedLock<Directory>,
}

#[derive(Default)]
pub(crate) struct Directory {
    pub entries: FxHashMap<[i64; 2], Entry>,
    /// The baked tiles, in the order in which they come up for eviction.
    queue: VecDeque<[i64; 2]>,
    baking: Vec<[i64; 2]>,
}

impl Directory {
    /// Takes out the tile that has gone unused the longest, roughly: by the clock algorithm.
    fn evict(&mut self) -> Option<Box<HeightField>> {
        loop {
            let oldest = self.queue.pop_front()?;
            let entry = self.entries.get_mut(&oldest)?;
            if !std::mem::take(entry.was_used.get_mut()) {
                return entry.field.take();
            }
            self.queue.push_back(oldest);
        }
    }
}

/// What is known of a tile. Rays that pass over it need only its range.
pub(crate) struct Entry {
    pub range: [f64; 2],
    pub field: Option<Box<HeightField>>,
    /// Since it last came up for eviction.
    was_used: AtomicBool,
}

impl Entry {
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
        Self { limit, room, heat: Heat::default(), directory: ShardedLock::default() }
    }

    /// No code of the user's may run while this is held, since it might query the terrain again.
    #[inline]
    pub fn read(&self) -> ShardedLockReadGuard<'_, Directory> {
        self.directory.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn directory_mut(&mut self) -> &mut Directory {
        self.directory.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> usize {
        let Directory { entries, queue, baking } = &*self.read();
        let table = entries.capacity() * 8 / 7 * (size_of::<([i64; 2], Entry)>() + 1);
        self.heat.bytes()
            + table
            + queue.capacity() * size_of::<[i64; 2]>()
            + (queue.len() + baking.len()) * TILE_BYTES
    }

    pub fn keep_range(&self, tile: [i64; 2], range: [f64; 2]) {
        let entry = Entry { range, field: None, was_used: false.into() };
        self.with_room_for_an_entry().entries.entry(tile).or_insert(entry);
    }

    /// Sets room aside for a tile that is about to be baked, unless it is there or on its way, or all
    /// room is taken by others on their way. Gives the field that had to go, whose memory can serve again.
    pub fn reserve(&self, tile: [i64; 2]) -> Option<Option<Box<HeightField>>> {
        let mut directory = self.with_room_for_an_entry();
        if directory.baking.contains(&tile)
            || directory.entries.get(&tile).is_some_and(|entry| entry.field.is_some())
        {
            return None;
        }
        let is_full = directory.queue.len() + directory.baking.len() >= self.room;
        let evicted = if is_full { Some(directory.evict()?) } else { None };
        directory.baking.push(tile);
        Some(evicted)
    }

    /// Ends a reservation.
    pub fn keep_field(&self, tile: [i64; 2], field: Option<Box<HeightField>>) {
        let Directory { entries, queue, baking } = &mut *self.with_room_for_an_entry();
        baking.retain(|&other| other != tile);
        if let Some(range) = field.as_ref().map(|field| field.height_range().map(f64::from)) {
            entries.insert(tile, Entry { range, field, was_used: true.into() });
            queue.push_back(tile);
        }
    }

    /// Leaves those tiles listed that are not baked, and sees that others are evicted for them first.
    pub fn make_room(&self, tiles: &mut Vec<[i64; 2]>) {
        let is_missing = |directory: &Directory, tile: &[i64; 2]| {
            directory.entries.get(tile).and_then(Entry::used).is_none()
        };
        // A game may ask every frame, and mostly has them all.
        if tiles.iter().all(|tile| !is_missing(&self.read(), tile)) {
            return tiles.clear();
        }
        let wanted: FxHashSet<_> = tiles.iter().copied().collect();
        let mut directory = self.with_room_for_an_entry();
        tiles.retain(|tile| is_missing(&directory, tile));
        let Directory { entries, queue, .. } = &mut *directory;
        queue.make_contiguous().sort_by_key(|tile| wanted.contains(tile));
        for tile in queue.iter().filter(|tile| !wanted.contains(*tile)).take(tiles.len()) {
            entries.entry(*tile).and_modify(|entry| *entry.was_used.get_mut() = false);
        }
    }

    fn with_room_for_an_entry(&self) -> ShardedLockWriteGuard<'_, Directory> {
        let mut directory = self.directory.write().unwrap_or_else(PoisonError::into_inner);
        if directory.entries.len() >= self.limit / BYTES_PER_ENTRY {
            directory.entries.retain(|_, entry| entry.field.is_some());
        }
        directory
    }
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::new(self.limit)
    }
}
