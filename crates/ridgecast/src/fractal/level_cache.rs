//! The cache of levels: square tiles of any level's points, with a limit on their bytes.
//!
//! Tiles are kept in two generations. A tile that is used moves to the young one, and when that is full
//! the old one is dropped. This approximates least-recently-used eviction without a list.

use super::patch::{Patch, Span};
use crate::admission::{self, AdmissionCounters};
use crossbeam_utils::sync::ShardedLock;
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::{Arc, PoisonError};

/// A tile is 2 to this power points wide.
pub(super) const TILE_SHIFT: u32 = 4;
const SIDE: usize = 1 << TILE_SHIFT;
/// What a tile takes beside its points: its entry, in a table that has just grown.
const OVERHEAD: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub level: u8,
    pub is_water: bool,
    pub tile: [i64; 2],
}

/// A tile holds one square for each layer, with rows from south to north.
#[derive(Default)]
struct Generation {
    tiles: FxHashMap<Key, Box<[f32]>>,
    bytes: usize,
}

/// A clone is empty.
#[derive(Default)]
pub(crate) struct LevelCache {
    /// Its part of the terrain's cache limit.
    pub share: usize,
    /// The most bytes of tiles.
    limit: usize,
    store: Arc<Store>,
}

#[derive(Default)]
struct Store {
    /// The young generation, then the old one.
    generations: ShardedLock<[Generation; 2]>,
    admission: AdmissionCounters,
}

impl LevelCache {
    /// It holds up to `share` bytes, or `least` if that is more.
    pub fn new(share: usize, least: usize) -> Self {
        Self {
            share,
            limit: share.max(least).saturating_sub(admission::BYTES),
            store: Arc::default(),
        }
    }

    /// Another handle to the same tiles.
    pub fn shared(&self) -> Self {
        Self { store: Arc::clone(&self.store), ..*self }
    }

    /// Counts a patch that was generated because this tile is missing. By the ski-rental rule, it returns
    /// true once those have cost as much as the tile would.
    pub(super) fn is_worth_keeping(&self, Key { level, tile: [x, y], .. }: Key) -> bool {
        const PATCHES_PER_TILE: usize = 4;
        self.store.admission.add([x, y << 5 | i64::from(level)], 1, PATCHES_PER_TILE)
    }

    pub fn bytes(&self) -> usize {
        let generations = self.store.generations.read().unwrap_or_else(PoisonError::into_inner);
        generations[0].bytes + generations[1].bytes + self.store.admission.bytes()
    }

    /// Fills patches of one span with the first layers of the tiles that are cached. Gives the smallest
    /// span of tiles that holds all the others, if there are any.
    pub(super) fn read(
        &self,
        key: &dyn Fn([i64; 2]) -> Key,
        patches: &mut [&mut Patch],
    ) -> Option<Span> {
        let (span, mut missing) = (patches[0].span, None::<Span>);
        for tile in span.squares(TILE_SHIFT).points() {
            let only = Span { first: tile, last: tile };
            let square = only.of_squares(TILE_SHIFT);
            let shared = square.overlap(span).expect("the tile has a point of the span");
            let is_cached = self.with_tile(key(tile), &mut |values| {
                for (patch, layer) in patches.iter_mut().zip(values.chunks(SIDE * SIDE)) {
                    for y in shared.first[1]..shared.last[1] + 1 {
                        let (first, count) = ([shared.first[0], y], shared.len(0));
                        let index = patch.index(first);
                        patch.values[index..][..count]
                            .copy_from_slice(&layer[within(first)..][..count]);
                    }
                }
            });
            if !is_cached {
                missing = Some(missing.map_or(only, |others| others.union(only)));
            }
        }
        missing
    }

    /// Reads the first layers of one point of a tile. Returns false if the tile is not cached.
    pub(super) fn read_point(&self, key: Key, point: [i64; 2], layers: &mut [f32]) -> bool {
        self.with_tile(key, &mut |values| {
            for (number, value) in layers.iter_mut().enumerate() {
                *value = values[number * SIDE * SIDE + within(point)];
            }
        })
    }

    /// Cuts a tile out of patches that hold it, one for each layer.
    pub(super) fn keep(&self, key: Key, patches: &[&Patch]) {
        let [west, south] = key.tile.map(|at| at << TILE_SHIFT);
        let mut values = Vec::with_capacity(patches.len() * SIDE * SIDE);
        for patch in patches {
            (south..south + SIDE as i64)
                .for_each(|y| values.extend_from_slice(&patch.tail(west, y)[..SIDE]));
        }
        let mut generations =
            self.store.generations.write().unwrap_or_else(PoisonError::into_inner);
        self.insert(&mut generations, key, values.into());
    }

    fn with_tile(&self, key: Key, work: &mut dyn FnMut(&[f32])) -> bool {
        {
            let [young, old] =
                &*self.store.generations.read().unwrap_or_else(PoisonError::into_inner);
            if let Some(values) = young.tiles.get(&key) {
                work(values);
                return true;
            } else if !old.tiles.contains_key(&key) {
                return false;
            }
        }
        let mut generations =
            self.store.generations.write().unwrap_or_else(PoisonError::into_inner);
        let Some(values) = generations[1].tiles.remove(&key) else { return false };
        generations[1].bytes -= size_of_val(&*values) + OVERHEAD;
        work(&values);
        self.insert(&mut generations, key, values);
        true
    }

    fn insert(&self, [young, old]: &mut [Generation; 2], key: Key, values: Box<[f32]>) {
        let bytes = size_of_val(&*values) + OVERHEAD;
        if bytes > self.limit / 2 || young.tiles.contains_key(&key) {
            return;
        }
        if young.bytes + bytes > self.limit / 2 {
            *old = std::mem::take(young);
        }
        young.tiles.insert(key, values);
        young.bytes += bytes;
    }
}

/// Where a point is stored in a layer of its tile.
#[inline]
fn within([x, y]: [i64; 2]) -> usize {
    y as usize % SIDE * SIDE + x as usize % SIDE
}

impl Clone for LevelCache {
    fn clone(&self) -> Self {
        Self { store: Arc::default(), ..*self }
    }
}

impl fmt::Debug for LevelCache {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("LevelCache").field("limit", &self.limit).finish_non_exhaustive()
    }
}
