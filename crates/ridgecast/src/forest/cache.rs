//! The cache of patches, in two generations: when the younger has half the limit, the older is dropped. A patch that
//! is used moves to the younger one.

use super::patch::Patch;
use crossbeam_utils::sync::ShardedLock;
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError};

/// A square's width as a power of two of buckets, and its index among such squares.
pub(super) type Key = (u32, [i64; 2]);

pub(super) struct Cache {
    limit: usize,
    generations: ShardedLock<[Generation; 2]>,
}

#[derive(Clone, Default)]
struct Generation {
    patches: FxHashMap<Key, Arc<Patch>>,
    bytes: usize,
}

impl Generation {
    fn take(&mut self, key: &Key) -> Option<Arc<Patch>> {
        self.patches.remove(key).inspect(|patch| self.bytes -= patch.bytes())
    }
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        Self { limit, generations: ShardedLock::default() }
    }

    /// About how many full patches are sure to stay.
    pub fn room(&self) -> usize {
        self.limit / 2 / Patch::USUAL_BYTES
    }

    pub fn bytes(&self) -> usize {
        self.generations
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .map(|each| each.bytes)
            .sum()
    }

    pub fn get(&self, key: Key) -> Option<Arc<Patch>> {
        let older = {
            let [young, old] = &*self.generations.read().unwrap_or_else(PoisonError::into_inner);
            match young.patches.get(&key) {
                Some(patch) => return Some(patch.clone()),
                None => old.patches.get(&key)?.clone(),
            }
        };
        self.keep(&older);
        Some(older)
    }

    pub fn keep(&self, patch: &Arc<Patch>) {
        let mut generations = self.generations.write().unwrap_or_else(PoisonError::into_inner);
        let [young, old] = &mut *generations;
        let _ = (young.take(&patch.key), old.take(&patch.key));
        if patch.bytes() > self.limit / 2 {
            return;
        }
        let is_full = young.bytes + patch.bytes() > self.limit / 2;
        let dropped = is_full.then(|| std::mem::replace(old, std::mem::take(young)));
        young.bytes += patch.bytes();
        young.patches.insert(patch.key, patch.clone());
        // Other threads need not wait while a generation is freed.
        drop(generations);
        drop(dropped);
    }

    pub fn retain(&mut self, is_kept: impl Fn(Key) -> bool) {
        for Generation { patches, bytes } in
            self.generations.get_mut().unwrap_or_else(PoisonError::into_inner)
        {
            *bytes -= patches
                .extract_if(|&key, _| !is_kept(key))
                .map(|(_, patch)| patch.bytes())
                .sum::<usize>();
        }
    }
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        let generations = self.generations.read().unwrap_or_else(PoisonError::into_inner).clone();
        Self { limit: self.limit, generations: ShardedLock::new(generations) }
    }
}
