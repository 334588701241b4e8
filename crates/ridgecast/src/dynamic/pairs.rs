//! Finds all overlapping pairs. The pairs of fat boxes are cached from call to call. So only a box
//! whose fat box is new searches the tree, and only a pair in which a box has moved is tested
//! again.

use super::node::{MAX_HEIGHT, WIDTH};
use super::pair_cache::{Candidate, FRESH, MOVED, PairCache};
use super::r_tree::RTree;
use super::tree::{DynamicTree, Proxy};
use crate::memory::prefetch_run;
use crate::simd::dispatch;
use crate::simd::lanes::set_bits;
use crate::volume::Volume;
use arrayvec::ArrayVec;
use fearless_simd::Simd;

/// If more than one in this many fat boxes are new, traversing the tree against itself is faster
/// than one query for each.
const BULK_SHARE: usize = 8;

/// Tests up to 64 candidates, and returns one bit for each. Looping over such masks mispredicts
/// fewer branches than testing inside the loop.
#[inline(always)]
fn mask_of(run: &[Candidate], test: impl Fn(Candidate) -> bool) -> u64 {
    run.iter().rev().fold(0, |mask, &candidate| mask << 1 | u64::from(test(candidate)))
}

impl DynamicTree {
    /// Replaces `pairs` with every two boxes that meet, the lower index first. Their order follows from
    /// the calls made so far, and is the same on every machine.
    pub fn pairs(&mut self, pairs: &mut Vec<[Proxy; 2]>) {
        dispatch!(self.path, simd => self.renew_candidates(simd));
        let PairCache { candidates, marks, .. } = &mut self.pairs;
        let (marks, exact) = (&mut marks[..], &self.exact[..]);
        let have_most_moved = 2 * marks.iter().filter(|&&mark| mark != 0).count() > marks.len();
        let moved_in = |run: &[Candidate]| match have_most_moved {
            true => u64::MAX.unbounded_shr(64 - run.len() as u32),
            false => mask_of(run, |pair| marks[pair.slots()[0]] | marks[pair.slots()[1]] != 0),
        };
        pairs.clear();
        // The boxes of each run are fetched while the one before it is tested.
        let (mut run, mut moved): (&mut [Candidate], _) = (&mut [], 0);
        for next in candidates.chunks_mut(64).chain([&mut [][..]]) {
            let moved_next = moved_in(next);
            for slot in set_bits::<64>(moved_next).flat_map(|place| next[place].slots()) {
                prefetch_run(exact, slot, 1);
                self.handles.fetch(slot);
            }
            for place in set_bits::<64>(moved) {
                let [one, other] = run[place].slots();
                run[place].0 = run[place].0 & !1 | u64::from(exact[one].overlaps(&exact[other]));
            }
            for place in set_bits::<64>(mask_of(run, |candidate| candidate.0 & 1 == 1)) {
                let [one, other] = run[place].slots();
                pairs.push([
                    Proxy(self.handles.at(one as u32)),
                    Proxy(self.handles.at(other as u32)),
                ]);
            }
            (run, moved) = (next, moved_next);
        }
        marks.fill(0);
    }

    #[inline(always)]
    fn renew_candidates<S: Simd>(&mut self, simd: S) {
        let PairCache { candidates, marks, fresh, is_outdated } = &mut self.pairs;
        let is_fresh = |slot: u32| marks[slot as usize] & FRESH != 0;
        if std::mem::take(is_outdated) || fresh.len() > self.handles.in_use() / BULK_SHARE {
            candidates.clear();
            self.r_tree.pair_all(simd, candidates);
            marks.fill(MOVED);
        } else if !fresh.is_empty() {
            // From the end, so that `swap_remove` only moves candidates that have been checked.
            for first in (0..candidates.len()).step_by(64).rev() {
                let run = &candidates[first..candidates.len().min(first + 64)];
                let stale = mask_of(run, |candidate| {
                    let [one, other] = candidate.slots();
                    (marks[one] | marks[other]) & FRESH != 0
                });
                for place in set_bits::<64>(stale.reverse_bits()) {
                    candidates.swap_remove(first + 63 - place);
                }
            }
            fresh.retain(|&slot| self.handles.is_in_use(slot));
            self.r_tree.sort_by_leaf(fresh);
            for &slot in fresh.iter() {
                let filter = self.r_tree.is_filtered.then(|| &self.r_tree.filters[slot as usize]);
                self.r_tree.for_each_overlap(simd, &self.fat[slot as usize], filter, |other| {
                    if other > slot || !is_fresh(other) {
                        candidates.push(Candidate::new(slot, other));
                    }
                });
            }
        }
        fresh.clear();
    }
}

impl RTree {
    /// Traverses the tree against itself. All leaves are equally deep, so two nodes always open
    /// together.
    #[inline(always)]
    fn pair_all<S: Simd>(&self, simd: S, candidates: &mut Vec<Candidate>) {
        let mut waiting = ArrayVec::<[u32; 2], { WIDTH * WIDTH * MAX_HEIGHT }>::new();
        waiting.push([self.root; 2]);
        while let Some([first, second]) = waiting.pop() {
            let (one, other) = (self.node(first), self.node(second));
            if self.is_filtered && !one.filter.matches(&other.filter) {
                continue;
            }
            let mut met = one.overlapping_lanes(simd, other);
            if first == second {
                // Within one node each pair comes once, and an inner lane pairs with itself too.
                met &= if one.height == 0 { LATER_LANES } else { LATER_LANES | OWN_LANE };
            }
            for bit in set_bits::<64>(met) {
                let links = [one.links[bit / WIDTH], other.links[bit % WIDTH]];
                match one.height {
                    0 if self.is_filtered
                        && !self.filters[links[0] as usize]
                            .matches(&self.filters[links[1] as usize]) => {}
                    0 => candidates.push(Candidate::new(links[0], links[1])),
                    _ => {
                        prefetch_run(&self.nodes, links[1] as usize, 1);
                        waiting.push(links);
                    }
                }
            }
        }
    }
}

const LATER_LANES: u64 = 0x0080_c0e0_f0f8_fcfe;
const OWN_LANE: u64 = 0x8040_2010_0804_0201;
