//! A map from tiles to what is known of them: a direct-mapped table, with a hash map behind it.
//!
//! A ray looks up every tile that it passes, and hashing would take a sixth of its time. The tiles in use
//! mostly lie together, so the low bits of their indices give each one a slot of its own.

use crate::memory::held;
use crate::revision::Revision;
use rustc_hash::FxHashMap;

/// A tile, and the revision of its edits. Clones that were edited apart still share all other tiles.
pub(crate) type Key = ([i64; 2], Revision);

/// The slots cover a square that is at most 2 to this power tiles wide.
const MOST_SHIFT: u32 = 6;

/// A key is in its slot or in the overflow, and never in both.
pub(crate) struct TileTable<T> {
    shift: u32,
    /// Empty until the first tile takes a slot.
    slots: Vec<Option<(Key, T)>>,
    overflow: FxHashMap<Key, T>,
}

impl<T> TileTable<T> {
    /// It has slots for a square of at least `tiles` tiles, up to [`MOST_SHIFT`].
    pub fn new(tiles: usize) -> Self {
        let shift = (0..MOST_SHIFT).find(|shift| 1 << (2 * shift) >= tiles).unwrap_or(MOST_SHIFT);
        Self { shift, slots: Vec::new(), overflow: FxHashMap::default() }
    }

    #[inline(always)]
    fn slot_of(&self, ([x, y], _): &Key) -> usize {
        (x + (y << self.shift)) as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&T> {
        match self.slots.get(self.slot_of(&key)) {
            Some(Some((own, value))) if *own == key => Some(value),
            _ => self.get_from_overflow(key.0[0], key.0[1], key.1),
        }
    }

    /// The key comes in parts, so that a caller's loop can keep it in registers.
    #[cold]
    #[inline(never)]
    fn get_from_overflow(&self, x: i64, y: i64, revision: Revision) -> Option<&T> {
        self.overflow.get(&([x, y], revision))
    }

    /// The tile takes its slot, even from another one.
    pub fn insert(&mut self, key: Key, value: T) {
        self.slots.resize_with(1 << (2 * self.shift), || None);
        self.remove(key);
        let slot = self.slot_of(&key);
        self.overflow.extend(self.slots[slot].replace((key, value)));
    }

    /// Adds a tile that is not worth a slot, unless it is there already.
    pub fn insert_as_overflow(&mut self, key: Key, value: T) {
        if self.get(key).is_none() {
            self.overflow.insert(key, value);
        }
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        let slot = self.slot_of(&key);
        let own = self.slots.get_mut(slot).and_then(|slot| slot.take_if(|(own, _)| *own == key));
        own.map(|(_, value)| value).or_else(|| self.overflow.remove(&key))
    }

    /// Once the overflow has `most` tiles, keeps only those of them for which `is_needed` holds.
    pub fn limit_overflow(&mut self, most: usize, is_needed: impl Fn(&T) -> bool) {
        if self.overflow.len() >= most {
            self.overflow.retain(|_, value| is_needed(value));
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.slots) + self.overflow.capacity() * 8 / 7 * (size_of::<(Key, T)>() + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use testkit::Random;

    #[test]
    fn it_answers_like_a_hash_map() {
        let (mut random, revisions) = (Random::new(1), [Revision::next(), Revision::next()]);
        let places = [-(1 << 32), -5, -4, -1, 0, 1, 4, 1 << 32];
        for tiles in [0, 1, 16, usize::MAX] {
            let (mut table, mut expected) = (TileTable::new(tiles), FxHashMap::default());
            for value in 0..4000 {
                let key = ([(); 2].map(|()| random.pick(&places)), random.pick(&revisions));
                match random.pick(&[0, 1, 2]) {
                    0 => {
                        table.insert(key, value);
                        expected.insert(key, value);
                    }
                    1 => {
                        table.insert_as_overflow(key, value);
                        expected.entry(key).or_insert(value);
                    }
                    _ => assert_eq!(table.remove(key), expected.remove(&key)),
                }
                assert_eq!(table.get(key), expected.get(&key));
            }
            assert!(expected.iter().all(|(key, value)| table.get(*key) == Some(value)));
        }
    }
}
