//! The pair cache: the pairs whose fat boxes overlap, and what has changed since they were found.
//!
//! A box that has not moved for a while is asleep. Two sleepers need no test, so they are kept apart from
//! the candidates, and only if they meet.

use super::coarse_node::CoarseTree;
use super::proxy::Proxy;
use crate::memory::held;

/// The slot's exact box has changed.
pub(super) const MOVED: u8 = 1;
/// Its pairs must be found anew: its fat box is new or has been removed, or it has woken.
pub(super) const FRESH: u8 = 2;
pub(super) const AWAKE: u8 = 4;
/// It has moved since boxes were last put to sleep.
pub(super) const RESTLESS: u8 = 8;

/// Two slots whose fat boxes overlap, the lower first. The lowest bit says whether the exact boxes did
/// when last tested.
#[derive(Clone, Copy)]
pub(super) struct Candidate(pub u64);

impl Candidate {
    #[inline(always)]
    pub fn new(one: u32, other: u32, meets: bool) -> Self {
        Self(u64::from(one.min(other)) << 32 | u64::from(one.max(other)) << 1 | u64::from(meets))
    }

    #[inline(always)]
    pub fn slots(self) -> [usize; 2] {
        [(self.0 >> 32) as usize, (self.0 as u32 >> 1) as usize]
    }

    #[inline(always)]
    pub fn meets(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Clone, Default)]
pub(super) struct PairCache {
    pub candidates: Vec<Candidate>,
    /// The sleepers that meet, and are not among the candidates.
    pub resting: Vec<[Proxy; 2]>,
    /// The state of each slot.
    pub marks: Vec<u8>,
    pub fresh: Vec<u32>,
    /// Whether a fresh slot was asleep.
    pub has_woken: bool,
    /// Whether all candidates must be found anew, because fat boxes changed without being marked.
    pub is_outdated: bool,
    pub calls_since_bedtime: u32,
    /// Room for the searches of fresh boxes: a slot, and a node that it enters.
    pub visits: Vec<[u32; 2]>,
    /// Made anew for each traversal of the whole tree.
    pub coarse: CoarseTree,
}

impl PairCache {
    #[inline(always)]
    pub fn mark_moved(&mut self, slot: u32) {
        if self.marks[slot as usize] & AWAKE == 0 {
            self.mark_fresh(slot);
        }
        self.marks[slot as usize] |= MOVED | RESTLESS;
    }

    #[inline]
    pub fn mark_fresh(&mut self, slot: u32) {
        if slot as usize == self.marks.len() {
            self.marks.push(AWAKE);
        }
        let mark = &mut self.marks[slot as usize];
        self.has_woken |= *mark & AWAKE == 0;
        if *mark & FRESH == 0 {
            self.fresh.push(slot);
        }
        *mark |= MOVED | FRESH | AWAKE;
    }

    pub fn forget(&mut self) {
        self.is_outdated = true;
    }

    pub fn bytes(&self) -> usize {
        held(&self.candidates)
            + held(&self.resting)
            + held(&self.marks)
            + held(&self.fresh)
            + held(&self.visits)
            + self.coarse.bytes()
    }
}
