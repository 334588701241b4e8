//! Finds all overlapping pairs. The pairs of fat boxes are cached from call to call. So only a box
//! whose fat box is new searches the tree, and only a pair in which a box has moved is tested
//! again.

use super::filter::Filter;
use super::node::WIDTH;
use super::pair_cache::{AWAKE, Candidate, FRESH, MOVED, PairCache, RESTLESS};
use super::proxy::Proxy;
use super::self_traversal::SelfTraversal;
use super::tree::DynamicTree;
use crate::handles::Handles;
use crate::memory::prefetch_run;
use crate::simd::dispatch;
use crate::simd::lanes::set_bits;
use crate::volume::Volume;
use fearless_simd::Simd;

/// If more than one in this many fat boxes are new, traversing the tree against itself is faster
/// than one query for each.
const BULK_SHARE: usize = 16;

/// Fresh boxes search the tree this many at a time, and fetch nodes this many visits ahead.
const SEARCHERS: usize = 256;
const AHEAD: usize = 8;

/// A box falls asleep when it has stood still from one such run of calls to the next.
const CALLS_AWAKE: u32 = 32;

/// Tests up to 64 items, and returns one bit for each. Looping over such masks mispredicts
/// fewer branches than testing inside the loop.
#[inline(always)]
fn mask_of<T: Copy>(run: &[T], test: impl Fn(T) -> bool) -> u64 {
    run.iter().rev().fold(0, |mask, &item| mask << 1 | u64::from(test(item)))
}

#[inline(always)]
fn proxies(handles: &Handles, candidate: Candidate) -> [Proxy; 2] {
    let [one, other] = candidate.slots();
    [Proxy(handles.at(one as u32)), Proxy(handles.at(other as u32))]
}

impl DynamicTree {
    /// Replaces `pairs` with every two boxes that meet, the lower index first. Their order follows from
    /// the calls made so far, and is the same on every machine.
    pub fn pairs(&mut self, pairs: &mut Vec<[Proxy; 2]>) {
        let cache = &mut self.pairs;
        let is_anew = cache.is_outdated || cache.fresh.len() > self.handles.in_use() / BULK_SHARE;
        pairs.clear();
        if is_anew {
            cache.candidates.clear();
            cache.resting.clear();
            dispatch!(self.path, simd => {
                cache.coarse.copy(simd, &self.r_tree);
                let traversal = SelfTraversal { tree: &self.r_tree, coarse: &cache.coarse };
                traversal.pair_all(simd, &mut cache.candidates);
            });
        } else if !cache.fresh.is_empty() {
            self.drop_stale_pairs();
            dispatch!(self.path, simd => self.pair_fresh(simd));
        }
        if is_anew && self.is_tight {
            self.test_candidates(|candidate, _| !candidate.meets(), pairs);
        } else {
            pairs.extend_from_slice(&self.pairs.resting);
            self.test_candidates(
                |pair, marks| is_anew | has_mark(marks, pair.slots(), MOVED),
                pairs,
            );
            self.pairs.calls_since_bedtime += 1;
            if is_anew || self.pairs.calls_since_bedtime >= CALLS_AWAKE {
                self.put_to_sleep();
            }
        }
        let cache = &mut self.pairs;
        cache.marks.iter_mut().for_each(|mark| *mark &= AWAKE | RESTLESS);
        cache.fresh.clear();
        (cache.is_outdated, cache.has_woken) = (false, false);
    }

    /// Tests the candidates that are in doubt, given the marks, and adds all that meet.
    fn test_candidates(
        &mut self,
        is_in_doubt: impl Fn(Candidate, &[u8]) -> bool,
        pairs: &mut Vec<[Proxy; 2]>,
    ) {
        let PairCache { candidates, marks, .. } = &mut self.pairs;
        let (marks, exact) = (&marks[..], &self.exact[..]);
        // The boxes of each run are fetched while the one before it is tested, pair for pair. Asked for all at once,
        // many were still missing when their test came.
        let (mut run, mut doubts): (&mut [Candidate], _) = (&mut [], 0);
        for next in candidates.chunks_mut(64).chain([&mut [][..]]) {
            let doubts_next = mask_of(next, |candidate| is_in_doubt(candidate, marks));
            let mut upcoming = set_bits::<64>(doubts_next);
            let fetch = |place: usize| {
                next[place].slots().into_iter().for_each(|slot| prefetch_run(exact, slot, 1))
            };
            for place in set_bits::<64>(doubts) {
                upcoming.by_ref().take(1).for_each(fetch);
                let [one, other] = run[place].slots();
                run[place].0 = run[place].0 & !1 | u64::from(exact[one].overlaps(&exact[other]));
            }
            upcoming.for_each(fetch);
            let (mut meeting, mut count) = ([Candidate(0); 64], 0);
            for &candidate in run.iter() {
                meeting[count % 64] = candidate;
                count += usize::from(candidate.meets());
            }
            pairs.extend(
                meeting[..count].iter().map(|&candidate| proxies(&self.handles, candidate)),
            );
            (run, doubts) = (next, doubts_next);
        }
    }

    fn put_to_sleep(&mut self) {
        let PairCache { candidates, resting, marks, calls_since_bedtime, .. } = &mut self.pairs;
        marks.iter_mut().for_each(|mark| *mark = if *mark & RESTLESS == 0 { 0 } else { AWAKE });
        candidates.retain(|&candidate| {
            let is_awake = has_mark(marks, candidate.slots(), AWAKE);
            if !is_awake && candidate.meets() {
                resting.push(proxies(&self.handles, candidate));
            }
            is_awake
        });
        *calls_since_bedtime = 0;
    }

    fn drop_stale_pairs(&mut self) {
        let PairCache { candidates, resting, marks, has_woken, .. } = &mut self.pairs;
        remove_where(candidates, |candidate| has_mark(marks, candidate.slots(), FRESH));
        if *has_woken {
            remove_where(resting, |[one, other]| {
                has_mark(marks, [one.index(), other.index()], FRESH)
            });
        }
    }

    /// The boxes descend together, a level at a time, so that none waits for memory.
    #[inline(always)]
    fn pair_fresh<S: Simd>(&mut self, simd: S) {
        let (PairCache { candidates, marks, fresh, visits, .. }, tree) =
            (&mut self.pairs, &self.r_tree);
        fresh.retain(|&slot| self.handles.is_in_use(slot));
        tree.sort_by_leaf(fresh);
        for searchers in fresh.chunks(SEARCHERS) {
            visits.clear();
            visits.extend(searchers.iter().map(|&slot| [slot, tree.root]));
            searchers.iter().for_each(|&slot| prefetch_run(&self.fat, slot as usize, 1));
            let mut next = 0;
            while let Some(&[slot, index]) = visits.get(next) {
                if let Some(&[_, later]) = visits.get(next + AHEAD) {
                    prefetch_run(&tree.nodes, later as usize, 1);
                }
                next += 1;
                let node = tree.node(index);
                let matches = |other: &Filter| {
                    !tree.is_filtered || tree.filters[slot as usize].matches(other)
                };
                let lanes = if matches(&node.filter) {
                    node.overlapping(simd, &self.fat[slot as usize])
                } else {
                    0
                };
                for link in set_bits::<WIDTH>(lanes).map(|lane| node.links[lane]) {
                    if node.height > 0 {
                        visits.push([slot, link]);
                    } else if ((link > slot) | (marks[link as usize] & FRESH == 0))
                        && matches(&tree.filters[link as usize])
                    {
                        candidates.push(Candidate::new(slot, link, false));
                    }
                }
            }
        }
    }
}

/// Whether either slot has it.
#[inline(always)]
fn has_mark(marks: &[u8], [one, other]: [usize; 2], mark: u8) -> bool {
    (marks[one] | marks[other]) & mark != 0
}

/// Does not keep the order. It suits lists of which few go.
#[inline(always)]
fn remove_where<T: Copy>(list: &mut Vec<T>, goes: impl Fn(T) -> bool) {
    // From the end, so that `swap_remove` only moves items that have been checked.
    for first in (0..list.len()).step_by(64).rev() {
        let going = mask_of(&list[first..list.len().min(first + 64)], &goes);
        for place in set_bits::<64>(going.reverse_bits()) {
            list.swap_remove(first + 63 - place);
        }
    }
}
