//! Scattered rays, many under way at once.
//!
//! A lone ray spends most of its time on mispredicted branches and on waiting for memory. Here each
//! ray takes one step per round, without a branch. By its next turn the node or leaf that it asked
//! for has arrived.

use super::goal::{Goal, Question};
use super::layout::{LINE_WORDS, LINK_ROW, Link, Node, WIDTH};
use super::probe::Probe;
use super::shot::Shot;
use super::walk::Tracer;
use crate::math::Ray;
use crate::memory::prefetch;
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
struct Seat {
    shot: Shot,
    ray: usize,
    /// The leaf's triangles that are left to settle.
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
            for number in each(taken & !at_leaves) {
                let seat = &mut seats[number];
                let mut link = seat.step_into_node::<S, Q>(simd, words.node(Link(links[number])));
                if seat.waiting.wrapping_add(1) > MOST_WAITING {
                    std::hint::cold_path();
                    answers[seat.ray] = self.answer::<S, Q>(simd, &rays[seat.ray]);
                    (link, questions[number], struck) =
                        (Link::NONE, Q::default(), struck & !(1 << number));
                }
                words.fetch(link);
                links[number] = link.0;
            }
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
        vacant |= (links.simd_eq(Link::NONE.0).to_bitmask()) << first;
        not_at_leaves |= ((links & (LINE_WORDS as u32 - 1)).simd_eq(0).to_bitmask()) << first;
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
        Self { shot: Shot::default(), ray: 0, lanes: 0, waiting: 0, links: stack, times: stack }
    }

    /// Pushes the children that the ray enters, and takes the nearest or else whatever is on top.
    #[inline(always)]
    fn step_into_node<S: Simd, G: Goal>(&mut self, simd: S, node: Node<'_>) -> Link {
        let (mut entered, times) = self.shot.slabs.cull(simd, node, self.shot.limit);
        let links: i32x8<S> = node.row(simd, LINK_ROW as u8).bitcast();
        let (top, count) =
            (self.waiting % MOST_WAITING, entered.to_bitmask().count_ones() as usize);
        if !G::IS_ORDERED {
            links.compress(entered).store_slice(&mut self.links[top + 1..][..WIDTH]);
            let first = node.child((entered.to_bitmask() as u8 | 1).ilog2() as usize);
            self.waiting = (top + count).wrapping_sub(1);
            return select_unpredictable(count == 0, Link(self.links[top] as u32), first);
        }
        // The lane in a time's lowest bits makes the least one unique.
        let keys = times & -(WIDTH as i32) | i32x8::from_fn(simd, |lane| lane as i32);
        let nearest = entered.select(keys, i32x8::splat(simd, i32::MAX)).reduce_min();
        entered &= keys.simd_gt(nearest);
        links.compress(entered).store_slice(&mut self.links[top + 1..][..WIDTH]);
        times.compress(entered).store_slice(&mut self.times[top + 1..][..WIDTH]);
        self.waiting = (top + count).wrapping_sub(1);
        select_unpredictable(
            count == 0,
            Link(self.links[top] as u32),
            node.child(nearest as usize % WIDTH),
        )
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
