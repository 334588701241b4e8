//! Rays in oriented subtrees. At each node with another frame, the ray is turned into that frame.
//!
//! This is kept out of the other traversals, so that it costs an ordinary mesh one branch for each leaf.

use super::Tracer;
use super::child_order::{nearest_child, next};
use super::collector::Collector;
use super::cull_ray::{CullPacket, CullRay, inverse, pad};
use super::slab_test::{EARLY_ENTRY, SlabRay};
use super::stack::StackStorage;
use super::traversal_ray::TraversalRay;
use crate::math::Ray;
use crate::mesh::bvh8::layout::{Bvh8Node, Link, SIDE_ROWS, WIDTH};
use crate::query::moller_trumbore::LocalTriangle;
use crate::simd::{dispatch, outlined};
use fearless_simd::{Simd, f32x16, i32x8, i32x16, prelude::*};

/// Stands for any collector, so that the traversal is compiled once for each instruction set.
struct Relay<'a> {
    offer: &'a mut dyn FnMut(LocalTriangle, u32) -> Option<f64>,
    nodes: usize,
    triangles: usize,
}

impl Collector for Relay<'_> {
    const IS_ORDERED: bool = true;

    #[inline(always)]
    fn offer(&mut self, _ray: &Ray, triangle: LocalTriangle, index: u32) -> Option<f64> {
        (self.offer)(triangle, index)
    }
}

impl Tracer {
    /// Traces a ray through the subtree that `link` marks as oriented. Says whether that shortened it.
    #[inline(never)]
    pub(super) fn enter_oriented(
        &self,
        link: Link,
        ray: &Ray,
        traversal: &mut TraversalRay,
        collector: &mut impl Collector,
    ) -> bool {
        let offer = &mut |triangle, index| collector.offer(ray, triangle, index);
        let mut relay = Relay { offer, nodes: 0, triangles: 0 };
        let is_shortened = self.relay_oriented(link.unmarked(), ray, traversal, &mut relay);
        let Relay { nodes, triangles, .. } = relay;
        collector.count_visits(nodes, triangles);
        is_shortened
    }

    #[inline(never)]
    fn relay_oriented(
        &self,
        root: Link,
        ray: &Ray,
        traversal: &mut TraversalRay,
        relay: &mut Relay<'_>,
    ) -> bool {
        dispatch!(self.path, simd => self.traverse_oriented(simd, root, ray, traversal, relay))
    }

    #[inline(always)]
    fn traverse_oriented<S: Simd>(
        &self,
        simd: S,
        mut link: Link,
        ray: &Ray,
        traversal: &mut TraversalRay,
        relay: &mut Relay<'_>,
    ) -> bool {
        let Some(upright) = CullRay::new(simd, &self.space, ray) else { return false };
        let (words, mut storage) = (self.tree.words(), StackStorage::new());
        let (mut waiting, mut is_shortened) = (storage.stack(), false);
        let (mut frame, mut slabs) = (0, SlabRay::default());
        loop {
            relay.nodes += 1;
            if link.is_leaf() {
                let leaf = words.leaf(link);
                let lanes = traversal.shear.cull(simd, leaf);
                relay.triangles += leaf.count;
                is_shortened |= traversal.test_triangles(&self.space, ray, leaf, lanes, relay);
            } else {
                let node = words.node(link);
                if node.frame() != frame {
                    frame = node.frame();
                    slabs = SlabRay::of(&upright.turned(&self.space, self.tree.frames.get(frame)));
                }
                let (entered, times) = slabs.cull(simd, node, traversal.limit);
                if let lanes @ 1.. = entered.to_bitmask() as u32 {
                    link = nearest_child(words, node, lanes, times, &mut waiting);
                    continue;
                }
            }
            let Some(popped) = next::<Relay<'_>>(&mut waiting, traversal.limit) else {
                return is_shortened;
            };
            link = popped;
        }
    }
}

/// A packet in the frame of the oriented node that it met last. There its rays may run different ways
/// along an axis, so each is tested on its own.
pub(super) struct TurnedPacket<'a, S: Simd> {
    tracer: &'a Tracer,
    upright: &'a CullPacket<S>,
    turned: Option<(u32, CullPacket<S>)>,
}

impl<'a, S: Simd> TurnedPacket<'a, S> {
    #[inline(always)]
    pub fn new(tracer: &'a Tracer, upright: &'a CullPacket<S>) -> Self {
        Self { tracer, upright, turned: None }
    }

    /// As [`SlabRay::cull`], for an oriented node.
    #[inline(always)]
    pub fn cull(&mut self, node: Bvh8Node<'_>, limits: i32x16<S>) -> (u32, i32x8<S>) {
        outlined!(limits.simd => self.cull_inlined(node, limits))
    }

    #[inline(always)]
    fn cull_inlined(&mut self, node: Bvh8Node<'_>, limits: i32x16<S>) -> (u32, i32x8<S>) {
        let (simd, Tracer { tree, space, .. }) = (limits.simd, self.tracer);
        let packet = match &mut self.turned {
            Some((frame, packet)) if *frame == node.frame() => packet,
            stale => {
                let packet = self.upright.turned(space, tree.frames.get(node.frame()));
                &stale.insert((node.frame(), packet)).1
            }
        };
        let (mut enter, mut leave) = ([i32x16::splat(simd, 0); WIDTH], [limits; WIDTH]);
        for axis in 0..3 {
            let (origins, inverse) = (packet.origins[axis], inverse(packet.steps[axis]));
            let (backward, pad) =
                (inverse.simd_lt(0.0), pad(origins, packet.error).copysign(inverse));
            let sides = &node.0[SIDE_ROWS + 2 * axis * WIDTH..];
            for lane in 0..WIDTH {
                let (low, high) =
                    (f32x16::splat(simd, sides[lane]), f32x16::splat(simd, sides[WIDTH + lane]));
                let entry =
                    (backward.select(high, low) - (origins + pad)) * (inverse * EARLY_ENTRY);
                let exit = (backward.select(low, high) - (origins - pad)) * inverse;
                enter[lane] = enter[lane].max(entry.bitcast::<i32x16<S>>());
                leave[lane] = leave[lane].min(exit.bitcast::<i32x16<S>>());
            }
        }
        let (mut lanes, mut times) = (0, [0; WIDTH]);
        for (lane, time) in times.iter_mut().enumerate() {
            lanes |= u32::from(enter[lane].simd_lt(leave[lane]).any_true()) << lane;
            *time = enter[lane].reduce_min();
        }
        (lanes, i32x8::load_array(simd, times))
    }
}
