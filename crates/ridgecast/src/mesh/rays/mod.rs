//! Single-ray traversal of the BVH8, with a stack, nearer children first.

mod batch;
mod child_order;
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
use super::bvh8::layout::{Link, Words};
use crate::math::Ray;
use crate::simd::{SimdPath, dispatch};
use child_order::{Waiting, next, predicted_child, prefetched_child};
use collector::{BatchCollector, Collector, General};
use cull_ray::{CullRay, CullSpace};
use fearless_simd::{Simd, prelude::*};
use stack::{Stack, StackStorage};
use std::hint::black_box;
use traversal_ray::TraversalRay;

/// Everything that a ray needs of a mesh.
#[derive(Clone)]
pub(crate) struct Tracer {
    pub tree: Bvh8,
    pub space: CullSpace,
    pub path: SimdPath,
}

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
        let is_coherent = cull_ray.follows_last(&self.space);
        let mut storage = StackStorage::new();
        let mut waiting = storage.stack();
        let Some(mut link) =
            descend(simd, words, &start, is_coherent, Link::ROOT, &mut waiting, collector)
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
                let Some(leaf) = descend(
                    simd,
                    words,
                    black_box(&traversal),
                    is_coherent,
                    link,
                    &mut waiting,
                    collector,
                ) else {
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
    is_coherent: bool,
    mut link: Link,
    waiting: &mut Stack<'_, Waiting>,
    collector: &mut C,
) -> Option<Link> {
    let TraversalRay { slabs, limit, .. } = *traversal;
    loop {
        collector.count_visits(1, 0);
        let node = words.node(link);
        let (entered, times) = slabs.cull(simd, node, limit);
        let lanes = entered.to_bitmask() as u32;
        let child = match is_coherent {
            true => predicted_child::<S, C>(words, node, lanes, times, waiting),
            false => prefetched_child::<S, C>(words, node, lanes, times, waiting),
        };
        link = match child {
            Some(child) => child,
            None => next::<C>(waiting, limit)?,
        };
        if link.is_leaf() {
            words.fetch_beyond(link);
            return Some(link);
        }
    }
}
