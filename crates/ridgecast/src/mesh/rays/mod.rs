//! Single-ray traversal of the BVH8, with a stack, nearer children first.

mod batch;
pub(super) mod collector;
pub(super) mod cull_ray;
mod oriented;
mod packet;
mod packet_hits;
mod slab_test;
mod stack;
mod stream;
mod traversal_ray;
mod woop_cull;

use super::bvh8::Bvh8;
use super::bvh8::layout::{Bvh8Node, Link, Words};
use crate::math::Ray;
use crate::simd::{SimdPath, dispatch};
use collector::{BatchCollector, Collector, General};
use cull_ray::{CullRay, CullSpace};
use fearless_simd::{Simd, i32x8, prelude::*};
use stack::{Stack, StackStorage};
use std::hint::black_box;
use traversal_ray::{TraversalRay, take_lane};

/// Everything that a ray needs of a mesh.
#[derive(Clone)]
pub(crate) struct Tracer {
    pub tree: Bvh8,
    pub space: CullSpace,
    pub path: SimdPath,
}

/// A stack entry: a child's entry time in the high half and its link in the low half, so that one
/// comparison orders two of them.
type Waiting = u64;

impl Tracer {
    #[inline]
    pub fn answer<C: BatchCollector>(&self, ray: &Ray) -> C::Answer {
        dispatch!(self.path, simd => {
            let mut collector = C::default();
            // If the collector stays in memory, it is written only when there is a hit.
            self.traverse(simd, ray, black_box(&mut collector));
            collector.answer()
        })
    }

    pub fn collect(&self, ray: &Ray, collector: &mut General<'_>) {
        dispatch!(self.path, simd => self.traverse(simd, ray, collector));
    }

    #[inline(always)]
    fn traverse<S: Simd, C: Collector>(&self, simd: S, ray: &Ray, collector: &mut C) {
        let Some(cull_ray) = CullRay::new(simd, &self.space, ray) else { return };
        let (start, words) = (TraversalRay::for_nodes(ray, &cull_ray), self.tree.words());
        let mut storage = StackStorage::new();
        let mut waiting = storage.stack();
        let Some(mut link) = descend(simd, words, &start, Link::ROOT, &mut waiting, collector)
        else {
            return;
        };
        let mut traversal = start.with_shear(&self.space, &cull_ray);
        loop {
            let is_shortened = if link.is_oriented() {
                std::hint::cold_path();
                self.enter_oriented(link, ray, &mut traversal, collector)
            } else {
                let leaf = words.leaf(link);
                collector.count_visits(1, leaf.count);
                let lanes = traversal.shear.cull(simd, leaf);
                traversal.test_triangles(&self.space, ray, leaf, lanes, collector)
            };
            if is_shortened && !C::IS_ORDERED {
                return;
            }
            let Some(popped) = next::<C>(&mut waiting, traversal.limit) else { return };
            link = popped;
            if !link.is_leaf() {
                // Loading the ray again here lets it stay in registers down to the next leaf.
                let Some(leaf) =
                    descend(simd, words, black_box(&traversal), link, &mut waiting, collector)
                else {
                    return;
                };
                link = leaf;
            }
        }
    }
}

/// Descends from a node to the next leaf that the ray enters.
#[inline(always)]
fn descend<S: Simd, C: Collector>(
    simd: S,
    words: Words<'_>,
    traversal: &TraversalRay,
    mut link: Link,
    waiting: &mut Stack<'_, Waiting>,
    collector: &mut C,
) -> Option<Link> {
    let TraversalRay { slabs, limit, .. } = *traversal;
    loop {
        collector.count_visits(1, 0);
        let node = words.node(link);
        let (entered, times) = slabs.cull(simd, node, limit);
        link = match entered.to_bitmask() as u32 {
            0 => next::<C>(waiting, limit)?,
            lanes if C::IS_ORDERED => nearest_child(words, node, lanes, times, waiting),
            lanes => any_child(words, node, lanes, waiting),
        };
        if link.is_leaf() {
            return Some(link);
        }
    }
}

/// Pops the next child, skipping those that a hit has put beyond the limit since they were pushed.
#[inline(always)]
fn next<C: Collector>(waiting: &mut Stack<'_, Waiting>, limit: i32) -> Option<Link> {
    loop {
        let entry = waiting.pop()?;
        if !C::IS_ORDERED || ((entry >> 32) as i32) < limit {
            return Some(Link(entry as u32));
        }
    }
}

/// Gives the nearest of the children in `lanes`, and pushes the others with the nearest on top.
#[inline(always)]
fn nearest_child<S: Simd>(
    words: Words<'_>,
    node: Bvh8Node<'_>,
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

/// Gives the last of the children in `lanes`, which is the largest, and pushes the others.
#[inline(always)]
fn any_child(
    words: Words<'_>,
    node: Bvh8Node<'_>,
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
