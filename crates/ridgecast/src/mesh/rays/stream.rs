//! Scattered rays, many under way at once.
//!
//! A lone ray spends most of its time on mispredicted branches and on waiting for memory. Here each
//! ray takes one step per round, without a branch. By its next turn the node or leaf that it asked
//! for has arrived.

use super::Tracer;
use super::collector::{Goal, Question};
use super::cull_ray::Probe;
use super::traversal_ray::Shot;
use crate::math::Ray;
use crate::memory::prefetch;
use crate::mesh::bvh8::layout::{LINE_WORDS, LINK_ROW, Link, WIDTH, Words};
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, i32x8, prelude::*, u32x8};
use std::hint::select_unpredictable;

/// Enough that a round outlasts a miss to memory, and few enough to stay in L1.
const SEATS: usize = Seats::BITS as usize;
/// Rays and their answers are fetched this many ahead.
const AHEAD: usize = 12;
/// A ray with more children waiting starts again on its own.
const MOST_WAITING: usize = 32;

/// One bit for each seat.
type Seats = u64;

/// One ray under way.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Seat {
    shot: Shot,
    ray: usize,
    /// The node that it stepped into last.
    node: Link,
    /// The times at which it enters that node's children, or -1.
    entries: [i32; WIDTH],
    /// Those children, or a leaf's triangles that are left to settle.
    lanes: u32,
    waiting: usize,
    /// Place 0 holds no child, and ends the ray.
    links: [i32; MOST_WAITING + WIDTH],
    times: [i32; MOST_WAITING + WIDTH],
}

impl Tracer {
    #[inline(always)]
    pub fn answer_stream<S: Simd, Q: Question>(
        &self,
        simd: S,
        rays: &[Ray],
        answers: &mut [Q::Answer],
    ) {
        let words = self.tree.words();
        let (mut seats, mut links) = ([Seat::vacant(); SEATS], [Link::NONE.0; SEATS]);
        let (mut questions, mut unstarted) = ([Q::default(); SEATS], 0..rays.len());
        // The seats whose ray has hit something.
        let mut struck = 0;
        loop {
            let (mut taken, at_leaves) = sort_seats(simd, &links);
            // Answer the rays that have ended, and give their seats to new ones.
            for number in each(struck & !taken) {
                answers[seats[number].ray] = questions[number].answer(simd);
                questions[number] = Q::default();
            }
            struck &= taken;
            for number in each(!taken) {
                let Some(index) = unstarted.next() else { break };
                prefetch(rays.as_ptr().wrapping_add(index + AHEAD));
                prefetch(answers.as_ptr().wrapping_add(index + AHEAD));
                answers[index] = Q::Answer::default();
                let Some(probe) = Probe::new(simd, &self.frame, &rays[index]) else { continue };
                let seat = &mut seats[number];
                (seat.shot, seat.ray, seat.waiting) =
                    (Shot::new(&self.frame, &rays[index], &probe), index, 0);
                // A vacant seat's link leads to the root.
                taken |= 1 << number;
            }
            if taken == 0 && unstarted.is_empty() {
                return;
            }

            // Rays at nodes. Most enter one child or none, and are spared the sorting.
            let mut at_forks = 0;
            for number in each(taken & !at_leaves) {
                let link = seats[number].step_into(simd, words, Link(links[number]));
                at_forks |= Seats::from(seats[number].is_at_fork()) << number;
                words.fetch(link);
                links[number] = link.0;
            }
            for number in each(at_forks) {
                let seat = &mut seats[number];
                let mut link = seat.choose_at_fork::<S, Q>(simd, words);
                if seat.waiting >= MOST_WAITING {
                    std::hint::cold_path();
                    answers[seat.ray] = self.answer::<S, Q>(simd, &rays[seat.ray]);
                    (link, questions[number], struck) =
                        (Link::NONE, Q::default(), struck & !(1 << number));
                }
                words.fetch(link);
                links[number] = link.0;
            }

            // Rays at leaves. Short loops let successive rays overlap in the processor.
            let (mut in_question, mut shortened) = (0, 0);
            for number in each(at_leaves) {
                let seat = &mut seats[number];
                seat.lanes = seat.shot.shear.cull(simd, words.leaf(Link(links[number])));
                in_question |= Seats::from(seat.lanes != 0) << number;
            }
            for number in each(in_question) {
                let (seat, leaf) = (&mut seats[number], words.leaf(Link(links[number])));
                let is_hit = seat.shot.settle(
                    simd,
                    &self.frame,
                    &rays[seat.ray],
                    leaf,
                    seat.lanes,
                    &mut questions[number],
                );
                shortened |= Seats::from(is_hit) << number;
            }
            struck |= shortened;
            for number in each(shortened) {
                seats[number].drop_those_beyond_limit::<S, Q>(simd);
            }
            for number in each(at_leaves) {
                let link = seats[number].pop();
                words.fetch(link);
                links[number] = link.0;
            }
        }
    }
}

/// The seats that have a ray, and those whose ray is at a leaf.
#[inline(always)]
fn sort_seats<S: Simd>(simd: S, links: &[u32; SEATS]) -> (Seats, Seats) {
    let (mut vacant, mut not_at_leaves) = (0, 0);
    for (links, first) in links.as_chunks().0.iter().zip((0..).step_by(WIDTH)) {
        let links = u32x8::load_array_ref(simd, links);
        vacant |= links.simd_eq(Link::NONE.0).to_bitmask() << first;
        not_at_leaves |= (links & (LINE_WORDS as u32 - 1)).simd_eq(0).to_bitmask() << first;
    }
    (!vacant, !not_at_leaves)
}

#[inline(always)]
fn each(seats: Seats) -> impl Iterator<Item = usize> {
    set_bits::<SEATS>(seats)
}

impl Seat {
    fn vacant() -> Self {
        let stack = [0; MOST_WAITING + WIDTH];
        Self {
            shot: Shot::default(),
            ray: 0,
            node: Link::NONE,
            entries: [-1; WIDTH],
            lanes: 0,
            waiting: 0,
            links: stack,
            times: stack,
        }
    }

    /// Gives the one child that the ray enters, or with none what is on top of the stack. With
    /// several, the ray has to choose first.
    #[inline(always)]
    fn step_into<S: Simd>(&mut self, simd: S, words: Words<'_>, link: Link) -> Link {
        let node = words.node(link);
        let (entered, times) = self.shot.slabs.cull(simd, node, self.shot.limit);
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
    fn choose_at_fork<S: Simd, G: Goal>(&mut self, simd: S, words: Words<'_>) -> Link {
        let (node, times) = (words.node(self.node), i32x8::load_array_ref(simd, &self.entries));
        let (top, mut others) = (self.waiting % MOST_WAITING, times.simd_gt(-1));
        let mut lane = (self.lanes | 1).ilog2() as usize;
        if G::IS_ORDERED {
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
    fn drop_those_beyond_limit<S: Simd, G: Goal>(&mut self, simd: S) {
        if !G::IS_ORDERED {
            self.waiting = 0;
            return;
        }
        let (mut read, mut kept) = (0, 0);
        loop {
            let times = i32x8::from_slice(simd, &self.times[read % MOST_WAITING + 1..][..WIDTH]);
            let links = i32x8::from_slice(simd, &self.links[read % MOST_WAITING + 1..][..WIDTH]);
            let is_held =
                i32x8::from_fn(simd, |lane| lane as i32).simd_lt((self.waiting - read) as i32);
            let matters = is_held & times.simd_lt(self.shot.limit);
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
