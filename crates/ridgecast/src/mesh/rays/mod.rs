//! One ray's way through the wide tree.

mod batch;
pub(super) mod collector;
pub(super) mod cull_ray;
mod packet;
mod packet_hits;
mod slab_test;
mod stack;
mod stream;
mod traversal_ray;
mod woop_cull;

use super::bvh8::WideTree;
use super::bvh8::layout::{Link, Node, Words};
use crate::math::Ray;
use crate::simd::outlined;
use collector::{Goal, Question};
use cull_ray::{Frame, Probe};
use fearless_simd::{Simd, i32x8, prelude::*};
use stack::{Room, Stack};
use std::hint::black_box;
use traversal_ray::{Shot, take_lane};

/// Everything that a ray needs of a mesh.
#[derive(Clone)]
pub(crate) struct Tracer {
    pub tree: WideTree,
    pub frame: Frame,
}

/// A child's entry time above its link, so that one comparison orders two of them.
type Waiting = u64;

impl Tracer {
    /// Batches and lone rays share this one copy.
    #[inline(always)]
    pub fn answer<S: Simd, Q: Question>(&self, simd: S, ray: &Ray) -> Q::Answer {
        outlined(
            simd,
            #[inline(always)]
            || {
                let mut question = Q::default();
                // In memory, it is written only when there is a hit.
                self.trace(simd, ray, black_box(&mut question));
                question.answer(simd)
            },
        )
    }

    #[inline(always)]
    pub fn trace<S: Simd, G: Goal>(&self, simd: S, ray: &Ray, goal: &mut G) {
        let Some(probe) = Probe::new(simd, &self.frame, ray) else { return };
        let (start, words) = (Shot::for_nodes(ray, &probe), self.tree.words());
        let mut room = Room::new();
        let mut waiting = room.stack();
        let Some(mut link) = descend(simd, words, &start, Link::ROOT, &mut waiting, goal) else {
            return;
        };
        let mut shot = start.with_shear(&self.frame, &probe);
        loop {
            let leaf = words.leaf(link);
            goal.count_visit(leaf.count);
            let lanes = shot.shear.cull(simd, leaf);
            if shot.settle(simd, &self.frame, ray, leaf, lanes, goal) && !G::IS_ORDERED {
                return;
            }
            let Some(popped) = next::<G>(&mut waiting, shot.limit) else { return };
            link = popped;
            if !link.is_leaf() {
                // Reading the shot anew here keeps it in registers down to the next leaf.
                let Some(leaf) = descend(simd, words, black_box(&shot), link, &mut waiting, goal)
                else {
                    return;
                };
                link = leaf;
            }
        }
    }
}

/// From a node to the next leaf that the ray enters.
#[inline(always)]
fn descend<S: Simd, G: Goal>(
    simd: S,
    words: Words<'_>,
    shot: &Shot,
    mut link: Link,
    waiting: &mut Stack<'_, Waiting>,
    goal: &mut G,
) -> Option<Link> {
    let Shot { slabs, limit, .. } = *shot;
    loop {
        goal.count_visit(0);
        let node = words.node(link);
        let (entered, times) = slabs.cull(simd, node, limit);
        link = match entered.to_bitmask() as u32 {
            0 => next::<G>(waiting, limit)?,
            lanes if G::IS_ORDERED => nearest_child(words, node, lanes, times, waiting),
            lanes => any_child(words, node, lanes, waiting),
        };
        if link.is_leaf() {
            return Some(link);
        }
    }
}

/// Skips the children that the limit has put out of reach since they were pushed.
#[inline(always)]
fn next<G: Goal>(waiting: &mut Stack<'_, Waiting>, limit: i32) -> Option<Link> {
    loop {
        let entry = waiting.pop()?;
        if !G::IS_ORDERED || ((entry >> 32) as i32) < limit {
            return Some(Link(entry as u32));
        }
    }
}

/// Pushes the others, nearest on top.
#[inline(always)]
fn nearest_child<S: Simd>(
    words: Words<'_>,
    node: Node<'_>,
    mut lanes: u32,
    times: i32x8<S>,
    waiting: &mut Stack<'_, Waiting>,
) -> Link {
    let lane = take_lane(&mut lanes);
    if lanes == 0 {
        return node.child(lane);
    }
    let times = times.to_array();
    let entry =
        |lane: usize| Waiting::from(times[lane] as u32) << 32 | Waiting::from(node.child(lane).0);
    let (first, second) = (entry(lane), entry(take_lane(&mut lanes)));
    let (mut nearest, farther) = (first.min(second), first.max(second));
    words.fetch(Link(farther as u32));
    if lanes == 0 {
        waiting.push(farther);
        return Link(nearest as u32);
    }
    let third = entry(take_lane(&mut lanes));
    let displaced = nearest.max(third);
    words.fetch(Link(displaced as u32));
    waiting.push(farther.max(displaced));
    waiting.push(farther.min(displaced));
    nearest = nearest.min(third);
    let mut pushed = 2;
    while lanes != 0 {
        let another = entry(take_lane(&mut lanes));
        words.fetch(Link(nearest.max(another) as u32));
        waiting.insert(nearest.max(another), pushed);
        (nearest, pushed) = (nearest.min(another), pushed + 1);
    }
    Link(nearest as u32)
}

/// Takes the last and largest, and pushes the others.
#[inline(always)]
fn any_child(
    words: Words<'_>,
    node: Node<'_>,
    mut lanes: u32,
    waiting: &mut Stack<'_, Waiting>,
) -> Link {
    let mut link = node.child(take_lane(&mut lanes));
    while lanes != 0 {
        words.fetch(link);
        waiting.push(link.0.into());
        link = node.child(take_lane(&mut lanes));
    }
    link
}
