//! The pair cache: the pairs whose fat boxes overlap, and what has changed since they were found.

use crate::memory::held;

/// The slot's exact box has changed.
pub(super) const MOVED: u8 = 1;
/// Its fat box is new, or has been removed.
pub(super) const FRESH: u8 = 2;

/// Two slots whose fat boxes overlap, the lower first. The lowest bit says whether the exact boxes did
/// when last tested.
#[derive(Clone, Copy)]
pub(super) struct Candidate(pub u64);

impl Candidate {
    #[inline(always)]
    pub fn new(one: u32, other: u32) -> Self {
        Self(u64::from(one.min(other)) << 32 | u64::from(one.max(other)) << 1)
    }

    #[inline(always)]
    pub fn slots(self) -> [usize; 2] {
        [(self.0 >> 32) as usize, (self.0 as u32 >> 1) as usize]
    }
}

#[derive(Clone, Default)]
pub(super) struct PairCache {
    pub candidates: Vec<Candidate>,
    /// What has happened to each slot since the last call.
    pub marks: Vec<u8>,
    pub fresh: Vec<u32>,
    /// Whether all candidates must be found anew, because fat boxes changed without being marked.
    pub is_outdated: bool,
}

impl PairCache {
    #[inline(always)]
    pub fn mark_moved(&mut self, slot: u32) {
        self.marks[slot as usize] |= MOVED;
    }

    #[inline]
    pub fn mark_fresh(&mut self, slot: u32) {
        if slot as usize == self.marks.len() {
            self.marks.push(0);
        }
        if std::mem::replace(&mut self.marks[slot as usize], MOVED | FRESH) & FRESH == 0 {
            self.fresh.push(slot);
        }
    }

    pub fn forget(&mut self) {
        self.is_outdated = true;
    }

    pub fn bytes(&self) -> usize {
        held(&self.candidates) + held(&self.marks) + held(&self.fresh)
    }
}
