//! The cache of levels: small square tiles of any level's points, with a limit on their bytes.
//!
//! Tiles are spread over shards, so that threads seldom wait for each other. Each shard evicts by the
//! clock algorithm.

use super::patch::{Patch, Span};
use crate::admission::{self, AdmissionCounters};
use crossbeam_utils::CachePadded;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A tile is 2 to this power points wide.
pub(super) const TILE_SHIFT: u32 = 4;
const SIDE: usize = 1 << TILE_SHIFT;
/// What a tile takes beside its points: its entries, in a table and a queue that have just grown.
const OVERHEAD: usize = 176;
const SHARDS: usize = 16;
/// This holds what one query on a continent needs of all levels.
pub(super) const WORKING_BYTES: usize = 4 << 20;

/// What a tile holds.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// One square for each layer of a level, with rows from south to north.
    Ground(usize),
    /// The same for the water on a level of a continent.
    Water(usize),
    /// The finished heights of a terrain's page, without its edits.
    Page,
}

impl Content {
    fn number(self) -> u8 {
        match self {
            Self::Ground(level) => level as u8,
            Self::Water(level) => 64 + level as u8,
            Self::Page => 128,
        }
    }
}

/// The world and the content, and the tile.
type Key = (u64, [i64; 2]);

/// Clones share their tiles.
#[derive(Clone)]
pub(crate) struct LevelCache {
    /// Tells this world's tiles from those of others in a thread's working memory.
    world: u64,
    /// Without one, tiles go to the working memory of the thread, which only a continent does.
    store: Option<Arc<Store>>,
}

struct Store {
    limit: usize,
    shards: [CachePadded<Mutex<Shard>>; SHARDS],
    admission: AdmissionCounters,
    is_full: AtomicBool,
}

#[derive(Default)]
struct Shard {
    /// The flag says whether the tile was used since it last came up for eviction.
    tiles: FxHashMap<Key, (Box<[f32]>, bool)>,
    queue: VecDeque<Key>,
    bytes: usize,
}

impl LevelCache {
    pub fn new(limit: usize) -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(1);
        let store = (limit > 0).then(|| Arc::new(Store::new(limit)));
        Self { world: WORLDS.fetch_add(1, Relaxed), store }
    }

    /// Differs between caches, unless one is a clone of the other.
    #[inline]
    pub(super) fn world(&self) -> u64 {
        self.world
    }

    #[inline]
    pub fn limit(&self) -> usize {
        self.store.as_ref().map_or(0, |store| store.limit)
    }

    pub fn bytes(&self) -> usize {
        let Some(store) = &self.store else { return 0 };
        store.admission.bytes() + store.shards.iter().map(|shard| lock(shard).bytes).sum::<usize>()
    }

    pub(super) fn is_full(&self) -> bool {
        self.store.as_ref().is_some_and(|store| store.is_full.load(Relaxed))
    }

    /// Counts a query that missed this tile. By the ski-rental rule, it returns true once `misses` of them
    /// have cost as much as the tile would.
    pub fn is_worth_keeping(&self, content: Content, [x, y]: [i64; 2], misses: usize) -> bool {
        let Some(store) = &self.store else { return false };
        // In a full cache a tile also costs the one that it evicts, and may not last until it is used.
        let misses = if self.is_full() { 4 * misses } else { misses };
        store.admission.add([x, y << 8 | i64::from(content.number())], 1, misses)
    }

    /// Lends a tile's values. Returns false if it is not cached.
    pub fn with_tile(
        &self,
        content: Content,
        tile: [i64; 2],
        work: &mut dyn FnMut(&[f32]),
    ) -> bool {
        self.with_shard(content, tile, |shard, key, _| {
            let Some((values, was_used)) = shard.tiles.get_mut(&key) else { return false };
            *was_used = true;
            work(values);
            true
        })
    }

    pub fn insert(&self, content: Content, tile: [i64; 2], values: Box<[f32]>) {
        self.with_shard(content, tile, |shard, key, store| {
            let limit = store.limit.saturating_sub(admission::BYTES + size_of::<Store>()) / SHARDS;
            if shard.bytes + size_of_val(&*values) + OVERHEAD > limit
                && !store.is_full.load(Relaxed)
            {
                store.is_full.store(true, Relaxed);
            }
            shard.insert(key, values, limit);
        });
    }

    /// The smallest span of tiles that holds all those of a span of points that are not cached.
    pub(super) fn missing(&self, content: Content, points: Span) -> Option<Span> {
        let tiles = points.squares(TILE_SHIFT).points();
        tiles
            .filter(|&tile| !self.with_tile(content, tile, &mut |_| {}))
            .map(Span::of_point)
            .reduce(Span::union)
    }

    /// Fills patches of one span with the first layers of the tiles that are cached, and gives the
    /// [`missing`](Self::missing) ones.
    pub(super) fn read(&self, content: Content, patches: &mut [&mut Patch]) -> Option<Span> {
        let tiles = patches[0].span.squares(TILE_SHIFT).points();
        tiles
            .filter(|&tile| !self.read_tile(content, tile, patches))
            .map(Span::of_point)
            .reduce(Span::union)
    }

    /// The same for one patch, but it stops at the first missing tile, and gives that.
    pub(super) fn read_until_missing(
        &self,
        content: Content,
        patch: &mut Patch,
    ) -> Option<[i64; 2]> {
        patch
            .span
            .squares(TILE_SHIFT)
            .points()
            .find(|&tile| !self.read_tile(content, tile, &mut [patch]))
    }

    /// Tiles must be read from west to east.
    fn read_tile(&self, content: Content, tile: [i64; 2], patches: &mut [&mut Patch]) -> bool {
        self.with_tile(content, tile, &mut |values| {
            let (span, stride) = (patches[0].span, patches[0].stride);
            let square = Span::of_point(tile).of_squares(TILE_SHIFT);
            let part = square.overlap(span).expect("the tile meets the span");
            let (first, start, count) =
                (within(part.first), patches[0].index(part.first), part.len(0));
            // A copy of a fixed length needs no call. What it writes too much is overwritten by the next
            // tile, or lies past the end of the row.
            let has_room = (part.first[0] - span.first[0]) as usize + SIDE <= stride;
            for (patch, layer) in patches.iter_mut().zip(values.chunks(SIDE * SIDE)) {
                for row in 0..part.len(1) {
                    let (from, to) =
                        (&layer[first + row * SIDE..], &mut patch.values[start + row * stride..]);
                    match from.first_chunk::<SIDE>() {
                        Some(from) if has_room => to[..SIDE].copy_from_slice(from),
                        _ => to[..count].copy_from_slice(&from[..count]),
                    }
                }
            }
        })
    }

    /// Reads the first layers of one point. Returns false if its tile is not cached.
    pub(super) fn read_point(&self, content: Content, point: [i64; 2], layers: &mut [f32]) -> bool {
        self.with_tile(content, point.map(|at| at >> TILE_SHIFT), &mut |values| {
            for (number, value) in layers.iter_mut().enumerate() {
                *value = values[number * SIDE * SIDE + within(point)];
            }
        })
    }

    /// Cuts tiles out of patches that hold them, one for each layer.
    pub(super) fn keep(&self, content: Content, tiles: Span, patches: &[&Patch]) {
        for tile in tiles.points() {
            let mut values = Vec::with_capacity(patches.len() * SIDE * SIDE);
            for patch in patches {
                let start = patch.index([tile[0] << TILE_SHIFT, tile[1] << TILE_SHIFT]);
                for row in 0..SIDE {
                    values.extend_from_slice(&patch.values[start + row * patch.stride..][..SIDE]);
                }
            }
            self.insert(content, tile, values.into());
        }
    }

    /// `work` also gets the tile's key and the shard's store.
    #[inline]
    fn with_shard<T>(
        &self,
        content: Content,
        tile @ [x, y]: [i64; 2],
        work: impl FnOnce(&mut Shard, Key, &Store) -> T,
    ) -> T {
        thread_local! {
            static WORKING_MEMORY: Store = Store::new(WORKING_BYTES);
        }
        let within = |store: &Store| {
            // Any square of 4 × 4 tiles has one in each shard, so shards fill evenly.
            let number = (x + 4 * y + 5 * i64::from(content.number())) as usize % SHARDS;
            let key = (self.world << 8 | u64::from(content.number()), tile);
            work(&mut lock(&store.shards[number]), key, store)
        };
        match &self.store {
            Some(store) => within(store),
            None => WORKING_MEMORY.with(within),
        }
    }
}

impl Store {
    fn new(limit: usize) -> Self {
        Self {
            limit,
            shards: Default::default(),
            admission: AdmissionCounters::default(),
            is_full: false.into(),
        }
    }
}

impl Shard {
    fn insert(&mut self, key: Key, values: Box<[f32]>, limit: usize) {
        let bytes = |values: &[f32]| size_of_val(values) + OVERHEAD;
        if bytes(&values) > limit || self.tiles.contains_key(&key) {
            return;
        }
        self.bytes += bytes(&values);
        while self.bytes > limit {
            let oldest = self.queue.pop_front().expect("other tiles take up the room");
            let (values, was_used) =
                self.tiles.get_mut(&oldest).expect("the queue lists the tiles");
            if std::mem::take(was_used) {
                self.queue.push_back(oldest);
            } else {
                self.bytes -= bytes(values);
                self.tiles.remove(&oldest);
            }
        }
        self.tiles.insert(key, (values, false));
        self.queue.push_back(key);
    }
}

fn lock(shard: &Mutex<Shard>) -> MutexGuard<'_, Shard> {
    shard.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where a point is stored in a layer of its tile.
#[inline]
fn within([x, y]: [i64; 2]) -> usize {
    y as usize % SIDE * SIDE + x as usize % SIDE
}

impl fmt::Debug for LevelCache {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("LevelCache").field("limit", &self.limit()).finish_non_exhaustive()
    }
}
