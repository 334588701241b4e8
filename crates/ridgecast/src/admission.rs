//! Cache admission: counts the work spent on tiles that are not cached, in a fixed table without locks.
//!
//! A count only decides when a tile is baked, so one that is lost or shared does no harm.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const SLOTS: usize = 8192;
pub(crate) const BYTES: usize = SLOTS * size_of::<AtomicU32>();

/// The low bits of a slot hold a count, and the others a hash of the tile that it belongs to.
const COUNT: u32 = 0xfff;
/// A unit of work adds two, and a visit to another tile with the same slot subtracts one. If two tiles take
/// turns, one of them therefore still reaches its threshold.
const PER_WORK: u32 = 2;

#[derive(Default)]
pub(crate) struct AdmissionCounters(OnceLock<Box<[AtomicU32]>>);

impl AdmissionCounters {
    /// Adds `work` to the tile's counter. Returns true, and resets the counter, once that reaches `threshold`.
    pub fn add(&self, [x, y]: [i64; 2], work: usize, threshold: usize) -> bool {
        debug_assert!(PER_WORK as usize * threshold <= COUNT as usize);
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = mix(mix(mix(x as u64) ^ y as u64));
        let slots = self.0.get_or_init(|| (0..SLOTS).map(|_| AtomicU32::new(0)).collect());
        let (slot, tag) = (&slots[(bits >> 51) as usize % SLOTS], (bits >> 19) as u32 & !COUNT);
        let before = slot.load(Relaxed);
        if before & !COUNT != tag && before & COUNT > PER_WORK {
            slot.store(before - 1, Relaxed);
            return false;
        }
        let count =
            PER_WORK * work as u32 + if before & !COUNT == tag { before & COUNT } else { 0 };
        let is_enough = count >= PER_WORK * threshold as u32;
        // A new count starts high enough to survive one visit to another tile.
        slot.store(if is_enough { 0 } else { tag | count.max(PER_WORK + 1) }, Relaxed);
        is_enough
    }

    pub fn bytes(&self) -> usize {
        self.0.get().map_or(0, |_| BYTES)
    }
}
