//! Ray stream traversal for incoherent rays: 64 rays are interleaved, to hide memory latency.
//!
//! A single ray spends most of its time on mispredicted branches and on waiting for memory. Here each
//! ray has a slot, and takes one step in each round without a branch. By its next turn, the node or
//! leaf that it prefetched has arrived.

use super::Tracer;
use super::collector::{BatchCollector, Collector};
use super::cull_ray::CullRay;
use super::traversal_ray::TraversalRay;
use crate::math::Ray;
use crate::memory::prefetch;
use crate::mesh::bvh8::layout::{LINE_WORDS, LINK_ROW, Link, WIDTH, Words};
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, i32x8, prelude::*, u32x8};
use std::hint::select_unpredictable;

/// Enough that a round outlasts a miss to memory, and few enough to stay in L1.
const SLOTS: usize = SlotMask::BITS as usize;
/// Rays and their answers are fetched this many ahead.
const AHEAD: usize = 12;
/// A ray whose stack grows deeper than this is traced again on its own.
const MOST_WAITING: usize = 32;

/// One bit for each slot.
type SlotMask = u64;

/// The state of one ray in the stream.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slot {
    traversal: TraversalRay,
    ray: usize,
    /// The node that it stepped into last.
    node: Link,
    /// The times at which it enters that node's children, or -1.
    entries: [i32; WIDTH],
    /// Those children, or a leaf's triangles that are left to test.
    lanes: u32,
    waiting: usize,
    /// The stack. Its slot 0 holds no child, and ends the ray.
    links: [i32; MOST_WAITING + WIDTH],
    times: [i32; MOST_WAITING + WIDTH],
}

impl Tracer {
    #[inline(always)]
    pub fn answer_stream<S: Simd, C: BatchCollector>(
        &self,
        simd: S,
        rays: &[Ray],
        answers: &mut [C::Answer],
    ) {
        let words = self.tree.words();
        let (mut slots, mut links) = ([Slot::vacant(); SLOTS], [Link::NONE.0; SLOTS]);
        let (mut collectors, mut unstarted) = ([C::default(); SLOTS], 0..rays.len());
        // The slots whose ray has hit something.
        let mut with_hits = 0;
        loop {
            let (mut taken, at_leaves, at_oriented) = classify_slots(simd, &links);
            // Answer the rays that have ended, and give their slots to new ones.
            for number in each(with_hits & !taken) {
                answers[slots[number].ray] = collectors[number].answer();
                collectors[number] = C::default();
            }
            with_hits &= taken;
            for number in each(!taken) {
                let Some(index) = unstarted.next() else { break };
                prefetch(rays.as_ptr().wrapping_add(index + AHEAD));
                prefetch(answers.as_ptr().wrapping_add(index + AHEAD));
                answers[index] = C::Answer::default();
                let Some(cull_ray) = CullRay::new(simd, &self.space, &rays[index]) else {
                    continue;
                };
                let slot = &mut slots[number];
                (slot.traversal, slot.ray, slot.waiting) =
                    (TraversalRay::new(&self.space, &rays[index], &cull_ray), index, 0);
                // A vacant slot's link leads to the root.
                taken |= 1 << number;
            }
            if taken == 0 && unstarted.is_empty() {
                return;
            }

            // Rays at nodes. Most enter one child or none. Only those at a fork need their children sorted.
            let mut at_forks = 0;
            for number in each(taken & !at_leaves) {
                let link = slots[number].step_into(simd, words, Link(links[number]));
                at_forks |= SlotMask::from(slots[number].is_at_fork()) << number;
                words.fetch(link);
                links[number] = link.0;
            }
            for number in each(at_forks) {
                let slot = &mut slots[number];
                let mut link = slot.choose_at_fork::<S, C>(simd, words);
                if slot.waiting >= MOST_WAITING {
                    std::hint::cold_path();
                    answers[slot.ray] = self.answer::<C>(&rays[slot.ray]);
                    (link, collectors[number], with_hits) =
                        (Link::NONE, C::default(), with_hits & !(1 << number));
                }
                words.fetch(link);
                links[number] = link.0;
            }

            // Rays at leaves. Short loops let successive rays overlap in the processor.
            let (mut in_question, mut shortened) = (0, 0);
            for number in each(at_oriented) {
                std::hint::cold_path();
                let (Slot { traversal, ray, .. }, link) = (&mut slots[number], Link(links[number]));
                let is_hit =
                    self.enter_oriented(link, &rays[*ray], traversal, &mut collectors[number]);
                shortened |= SlotMask::from(is_hit) << number;
            }
            for number in each(at_leaves & !at_oriented) {
                let slot = &mut slots[number];
                slot.lanes = slot.traversal.shear.cull(simd, words.leaf(Link(links[number])));
                in_question |= SlotMask::from(slot.lanes != 0) << number;
            }
            for number in each(in_question) {
                let (slot, leaf) = (&mut slots[number], words.leaf(Link(links[number])));
                let is_hit = slot.traversal.test_triangles(
                    &self.space,
                    &rays[slot.ray],
                    leaf,
                    slot.lanes,
                    &mut collectors[number],
                );
                shortened |= SlotMask::from(is_hit) << number;
            }
            with_hits |= shortened;
            for number in each(shortened) {
                slots[number].drop_those_beyond_limit::<S, C>(simd);
            }
            for number in each(at_leaves) {
                let link = slots[number].pop();
                words.fetch(link);
                links[number] = link.0;
            }
        }
    }
}

/// The slots that have a ray, those whose ray is at a leaf, and those among them whose leaf is an
/// oriented subtree.
#[inline(always)]
fn classify_slots<S: Simd>(simd: S, links: &[u32; SLOTS]) -> (SlotMask, SlotMask, SlotMask) {
    let (mut vacant, mut not_at_leaves, mut at_oriented) = (0, 0, 0);
    for (links, first) in links.as_chunks().0.iter().zip((0..).step_by(WIDTH)) {
        let links = u32x8::load_array_ref(simd, links);
        vacant |= links.simd_eq(Link::NONE.0).to_bitmask() << first;
        let counts = links & (LINE_WORDS as u32 - 1);
        not_at_leaves |= counts.simd_eq(0).to_bitmask() << first;
        at_oriented |= counts.simd_eq(Link::ORIENTED).to_bitmask() << first;
    }
    (!vacant, !not_at_leaves, at_oriented)
}

#[inline(always)]
fn each(slots: SlotMask) -> impl Iterator<Item = usize> {
    set_bits::<SLOTS>(slots)
}

impl Slot {
    fn vacant() -> Self {
        let stack = [0; MOST_WAITING + WIDTH];
        Self {
            traversal: TraversalRay::default(),
            ray: 0,
            node: Link::NONE,
            entries: [-1; WIDTH],
            lanes: 0,
            waiting: 0,
            links: stack,
            times: stack,
        }
    }

    /// Tests a node's children. Gives the child that the ray enters, or the top of the stack if it enters
    /// none. If it enters several, [`choose_at_fork`](Self::choose_at_fork) must follow.
    #[inline(always)]
    fn step_into<S: Simd>(&mut self, simd: S, words: Words<'_>, link: Link) -> Link {
        let node = words.node(link);
        let (entered, times) = self.traversal.slabs.cull(simd, node, self.traversal.limit);
        (self.node, self.lanes) = (link, entered.to_bitmask() as u32);
        self.entries = (times | (!entered).to_vector()).to_array();
        let (top, has_none) = (self.waiting % MOST_WAITING, self.lanes == 0);
        self.waiting = top.wrapping_sub(has_none.into());
        select_unpredictable(
            has_none,
            Link(self.links[top] as u32),
            node.child(self.lanes.trailing_zeros() as usize % WIDTH),
        )
    }

    #[inline(always)]
    fn is_at_fork(&self) -> bool {
        self.lanes & self.lanes.wrapping_sub(1) != 0
    }

    /// Takes the nearest child, or for any hit the largest, and pushes the others.
    #[inline(always)]
    fn choose_at_fork<S: Simd, C: Collector>(&mut self, simd: S, words: Words<'_>) -> Link {
        let (node, times) = (words.node(self.node), i32x8::load_array_ref(simd, &self.entries));
        let (top, mut others) = (self.waiting % MOST_WAITING, times.simd_gt(-1));
        let mut lane = (self.lanes | 1).ilog2() as usize;
        if C::IS_ORDERED {
            // The lane in a time's lowest bits makes the least one unique.
            let keys = times & -(WIDTH as i32) | i32x8::from_fn(simd, |lane| lane as i32);
            let nearest = keys.cast_unsigned().reduce_min();
            (lane, others) = (nearest as usize, keys.simd_gt(nearest as i32));
            times.compress(others).store_slice(&mut self.times[top + 1..][..WIDTH]);
        }
        let links: i32x8<S> = node.row(simd, LINK_ROW as u8).bitcast();
        links.compress(others).store_slice(&mut self.links[top + 1..][..WIDTH]);
        self.waiting = top + self.lanes.count_ones() as usize - 1;
        node.child(lane % WIDTH)
    }

    #[inline(always)]
    fn pop(&mut self) -> Link {
        let top = self.waiting % MOST_WAITING;
        self.waiting = top.wrapping_sub(1);
        Link(self.links[top] as u32)
    }

    #[inline(always)]
    fn drop_those_beyond_limit<S: Simd, C: Collector>(&mut self, simd: S) {
        if !C::IS_ORDERED {
            self.waiting = 0;
            return;
        }
        let (mut read, mut kept) = (0, 0);
        loop {
            let times = i32x8::from_slice(simd, &self.times[read % MOST_WAITING + 1..][..WIDTH]);
            let links = i32x8::from_slice(simd, &self.links[read % MOST_WAITING + 1..][..WIDTH]);
            let is_held =
                i32x8::from_fn(simd, |lane| lane as i32).simd_lt((self.waiting - read) as i32);
            let matters = is_held & times.simd_lt(self.traversal.limit);
            times
                .compress(matters)
                .store_slice(&mut self.times[kept % MOST_WAITING + 1..][..WIDTH]);
            links
                .compress(matters)
                .store_slice(&mut self.links[kept % MOST_WAITING + 1..][..WIDTH]);
            kept += matters.to_bitmask().count_ones() as usize;
            read += WIDTH;
            if read >= self.waiting {
                break;
            }
        }
        self.waiting = kept;
    }
}
