//! All overlapping pairs. Those of the fat boxes are kept from call to call, so only a box with a
//! fresh fat box looks for partners, and only a pair with a moved box is tested again.

use super::node::{MAX_HEIGHT, WIDTH};
use super::structure::Structure;
use super::tree::{DynamicTree, Proxy};
use crate::memory::held;
use crate::simd::dispatch;
use crate::simd::lanes::set_bits;
use crate::volume::Volume;
use arrayvec::ArrayVec;
use fearless_simd::Simd;

const MOVED: u8 = 1;
/// Its fat box is new or gone.
const FRESH: u8 = 2;

/// With more than one in this many boxes fresh, a descent of the tree against itself beats a query
/// for each.
const BULK_SHARE: usize = 4;

/// Two slots whose fat boxes overlap, the lower first.
#[derive(Clone, Copy)]
struct Candidate {
    slots: [u32; 2],
    /// Whether the exact boxes did when last tested.
    overlaps: bool,
}

impl Candidate {
    #[inline(always)]
    fn new(one: u32, other: u32) -> Self {
        Self { slots: [one.min(other), one.max(other)], overlaps: false }
    }
}

#[derive(Clone, Default)]
pub(super) struct Pairs {
    candidates: Vec<Candidate>,
    /// What has happened to each slot since the last call.
    marks: Vec<u8>,
    fresh: Vec<u32>,
}

impl Pairs {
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

    pub fn bytes(&self) -> usize {
        held(&self.candidates) + held(&self.marks) + held(&self.fresh)
    }
}

impl DynamicTree {
    /// Replaces `pairs` with every two boxes that meet, the lower index first. Their order follows from
    /// the calls made so far, and is the same on every machine.
    pub fn pairs(&mut self, pairs: &mut Vec<[Proxy; 2]>) {
        dispatch!(self.path, simd => self.renew_candidates(simd));
        let Pairs { candidates, marks, .. } = &mut self.pairs;
        let proxies =
            |slots: [u32; 2]| [Proxy(self.handles.at(slots[0])), Proxy(self.handles.at(slots[1]))];
        // Half of the candidates overlap, so each is written and then kept or not, without a branch.
        let (mut count, filler) = (0, candidates.first().map(|first| proxies(first.slots)));
        filler.inspect(|&filler| pairs.resize(candidates.len(), filler));
        for Candidate { slots, overlaps } in candidates {
            let [one, other] = slots.map(|slot| slot as usize);
            if marks[one] | marks[other] != 0 {
                *overlaps = self.exact[one].overlaps(&self.exact[other]);
            }
            pairs[count] = proxies(*slots);
            count += usize::from(*overlaps);
        }
        pairs.truncate(count);
        marks.fill(0);
    }

    #[inline(always)]
    fn renew_candidates<S: Simd>(&mut self, simd: S) {
        let Pairs { candidates, marks, fresh } = &mut self.pairs;
        let is_fresh = |slot: u32| marks[slot as usize] & FRESH != 0;
        if fresh.len() > self.handles.in_use() / BULK_SHARE {
            candidates.clear();
            self.structure.pair_all(simd, candidates);
            marks.fill(MOVED);
        } else if !fresh.is_empty() {
            let mut kept = 0;
            for index in 0..candidates.len() {
                let candidate = candidates[index];
                candidates[kept] = candidate;
                kept += usize::from(!(is_fresh(candidate.slots[0]) | is_fresh(candidate.slots[1])));
            }
            candidates.truncate(kept);
            fresh.retain(|&slot| self.handles.is_in_use(slot));
            fresh.sort_unstable_by_key(|&slot| self.structure.leaves[slot as usize]);
            for &slot in fresh.iter() {
                self.structure.for_each_overlap(
                    simd,
                    &self.fat[slot as usize],
                    u64::MAX,
                    |other| {
                        if other > slot || !is_fresh(other) {
                            candidates.push(Candidate::new(slot, other));
                        }
                    },
                );
            }
        }
        fresh.clear();
    }
}

impl Structure {
    /// All leaves are equally deep, so two nodes always open together.
    #[inline(always)]
    fn pair_all<S: Simd>(&self, simd: S, candidates: &mut Vec<Candidate>) {
        let mut waiting = ArrayVec::<[u32; 2], { WIDTH * WIDTH * MAX_HEIGHT }>::new();
        waiting.push([self.root; 2]);
        while let Some([first, second]) = waiting.pop() {
            let (one, other) = (self.node(first), self.node(second));
            for lane in set_bits::<WIDTH>(one.overlapping(simd, &other.bounds())) {
                // Within one node each pair comes once, and an inner lane pairs with itself too.
                let least = if first == second { lane + usize::from(one.height == 0) } else { 0 };
                for partner in
                    set_bits::<WIDTH>(other.overlapping(simd, &one.lane(lane)) >> least << least)
                {
                    match one.height {
                        0 => candidates.push(Candidate::new(one.links[lane], other.links[partner])),
                        _ => waiting.push([one.links[lane], other.links[partner]]),
                    }
                }
            }
        }
    }
}
