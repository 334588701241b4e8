//! Masked packet traversal (Wald, Slusallek, Benthin and Wagner, 2001): up to sixteen rays descend the tree
//! once, and each node keeps a mask of the rays that enter it.
//!
//! While many rays are live, one test of their common bounds rules out most children. Once few are, each
//! is tested against all children at once, so scattered rays cost no more than they would alone.

use super::node::{MAX_HEIGHT, ROUNDING, RTreeNode, WIDTH};
use super::proxy::Proxy;
use super::tree::DynamicTree;
use crate::math::Ray;
use crate::memory::prefetch_run;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE, padded};
use crate::simd::dispatch;
use crate::simd::lanes::set_bits;
use crate::simd::real::Real;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f64x8, mask32x8, mask64x8, prelude::*, u32x8};
use std::hint::select_unpredictable;

/// With at most this many live rays, testing each alone is faster.
const FEW_RAYS: u32 = 4;

/// One number for each ray.
type Lanes = [f64; PACKET_SIZE];

/// Rays that are ready to descend any number of trees.
#[repr(C, align(64))]
pub(crate) struct RayPacket {
    origins: [Lanes; 3],
    /// Metres along the ray for each metre along an axis.
    paces: [Lanes; 3],
    /// For each axis, the ray that bounds all others from above, and the one that does from below.
    outermost: [[Outermost; 2]; 3],
}

#[derive(Clone, Copy, Default)]
struct Outermost {
    origin: f64,
    pace: f64,
}

/// Gets a box, the mask of the rays that enter it, and all limits in metres, which it may lower.
type Visit<'a> = dyn FnMut(Proxy, u32, &mut Lanes) + 'a;

#[derive(Clone, Copy)]
struct Waiting {
    /// No ray enters before this distance.
    entry: f64,
    link: u32,
    rays: u16,
    is_slot: bool,
}

type Stack = ArrayVec<Waiting, { WIDTH * MAX_HEIGHT }>;

#[inline(always)]
fn half_of<S: Simd>(simd: S, lanes: &Lanes, half: usize) -> f64x8<S> {
    f64x8::load_array_ref(simd, &lanes.as_chunks().0[half])
}

impl RayPacket {
    #[inline(always)]
    fn new<S: Simd>(simd: S, rays: &[Ray; PACKET_SIZE]) -> Self {
        let ([first, second], zeros) = (Bundle::pair(simd, rays), [[0.0; PACKET_SIZE]; 3]);
        let mut packet = Self { origins: zeros, paces: zeros, outermost: Default::default() };
        for axis in 0..3 {
            let origins = [first.origin.0[axis], second.origin.0[axis]];
            let paces =
                [first.step_length / first.step.0[axis], second.step_length / second.step.0[axis]];
            for half in 0..2 {
                packet.origins[axis].as_chunks_mut().0[half] = origins[half].to_array();
                packet.paces[axis].as_chunks_mut().0[half] = paces[half].to_array();
            }
            let speeds =
                [first.step.0[axis] / first.step_length, second.step.0[axis] / second.step_length];
            packet.outermost[axis] = [
                Outermost {
                    origin: origins[0].max(origins[1]).reduce_max(),
                    pace: 1.0 / speeds[0].max(speeds[1]).reduce_max(),
                },
                Outermost {
                    origin: origins[0].min(origins[1]).reduce_min(),
                    pace: 1.0 / speeds[0].min(speeds[1]).reduce_min(),
                },
            ];
        }
        packet
    }

    /// For each child, a distance before which no ray enters it, and one bit for each that any may enter.
    #[inline(always)]
    fn earliest_entries<S: Simd>(&self, simd: S, node: &RTreeNode) -> (f64x8<S>, u64) {
        let (mut enter, mut leave) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, f64::MAX));
        for (axis, [upper, lower]) in self.outermost.iter().enumerate() {
            // The upper ray must be past a box's low side, and the lower ray short of its high side.
            for (planes, ray, is_entry) in
                [(&node.low, upper, upper.pace > 0.0), (&node.high, lower, lower.pace < 0.0)]
            {
                let distances =
                    (f64x8::load_array_ref(simd, &planes[axis]) - ray.origin) * ray.pace;
                let is_entry = mask64x8::splat(simd, is_entry);
                enter = is_entry.select(distances.greater(enter), enter);
                leave = is_entry.select(leave, distances.lesser(leave));
            }
        }
        let entries = enter * (1.0 - 2.0 * ROUNDING);
        (entries, entries.simd_le(leave).to_bitmask())
    }

    /// The same for one ray.
    #[inline(always)]
    fn entries_of<S: Simd>(
        &self,
        simd: S,
        ray: usize,
        node: &RTreeNode,
        limit: f64,
    ) -> (f64x8<S>, u64) {
        let (mut enter, mut leave) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, limit));
        for axis in 0..3 {
            let (origin, pace) = (self.origins[axis][ray], self.paces[axis][ray]);
            let (near, far) =
                select_unpredictable(pace < 0.0, (&node.high, &node.low), (&node.low, &node.high));
            enter = ((f64x8::load_array_ref(simd, &near[axis]) - origin) * pace).greater(enter);
            leave = ((f64x8::load_array_ref(simd, &far[axis]) - origin) * pace).lesser(leave);
        }
        let entries = enter * (1.0 - ROUNDING);
        (entries, entries.simd_le(leave).to_bitmask())
    }

    /// The slab test of [`RTreeNode::entries`], for all rays and one child.
    #[inline(always)]
    fn rays_entering<S: Simd>(
        &self,
        simd: S,
        node: &RTreeNode,
        lane: usize,
        limits: &Lanes,
    ) -> u32 {
        let mut mask = 0;
        for half in 0..2 {
            let (mut enter, mut leave) = (f64x8::splat(simd, 0.0), half_of(simd, limits, half));
            for axis in 0..3 {
                let (origins, paces) = (
                    half_of(simd, &self.origins[axis], half),
                    half_of(simd, &self.paces[axis], half),
                );
                let to_low = (f64x8::splat(simd, node.low[axis][lane]) - origins) * paces;
                let to_high = (f64x8::splat(simd, node.high[axis][lane]) - origins) * paces;
                let is_backward = paces.simd_lt(0.0);
                enter = is_backward.select(to_high, to_low).greater(enter);
                leave = is_backward.select(to_low, to_high).lesser(leave);
            }
            mask |= ((enter * (1.0 - ROUNDING)).simd_le(leave).to_bitmask() as u32)
                << (half * BUNDLE_SIZE);
        }
        mask
    }

    /// Pushes the children that the `live` rays enter, with the nearest on top.
    #[inline(always)]
    fn open<S: Simd>(
        &self,
        simd: S,
        nodes: &[RTreeNode],
        node: &RTreeNode,
        (live, limits): (u32, &Lanes),
        waiting: &mut Stack,
    ) {
        let (mut masks, mut entered, used) = ([0; WIDTH], 0, (1 << node.len()) - 1);
        let mut entries = f64x8::splat(simd, f64::INFINITY);
        if live.count_ones() > FEW_RAYS {
            let near;
            (entries, near) = self.earliest_entries(simd, node);
            for lane in set_bits::<WIDTH>(near & used) {
                masks[lane] = live & self.rays_entering(simd, node, lane, limits);
                entered |= u64::from(masks[lane] != 0) << lane;
            }
        } else {
            let mut all = u32x8::splat(simd, 0);
            for ray in set_bits::<PACKET_SIZE>(live.into()) {
                let (own, lanes) = self.entries_of(simd, ray, node, limits[ray]);
                all = mask32x8::from_bitmask(simd, lanes).select(all | 1 << ray, all);
                (entries, entered) = (own.lesser(entries), entered | lanes & used);
            }
            masks = all.to_array();
        }
        let (first, is_slot, entries) = (waiting.len(), node.height == 0, entries.to_array());
        for lane in set_bits::<WIDTH>(entered) {
            let new = Waiting {
                entry: entries[lane],
                link: node.links[lane],
                rays: masks[lane] as u16,
                is_slot,
            };
            if !is_slot {
                prefetch_run(nodes, new.link as usize, 1);
            }
            let mut place = waiting.len();
            waiting.push(new);
            while place > first && waiting[place - 1].entry < new.entry {
                waiting[place] = waiting[place - 1];
                place -= 1;
            }
            waiting[place] = new;
        }
    }
}

impl DynamicTree {
    /// Prepares one to sixteen rays.
    pub(crate) fn packet_of(&self, rays: &[Ray]) -> RayPacket {
        let mut spare = None;
        let rays = padded(rays, &mut spare);
        dispatch!(self.path, simd => RayPacket::new(simd, rays))
    }

    /// Visits the boxes that the rays in `live` enter within their limits, roughly the nearest first.
    pub(crate) fn descend_packet(
        &self,
        packet: &RayPacket,
        live: u32,
        layers: u64,
        limits: &mut Lanes,
        visit: &mut Visit<'_>,
    ) {
        dispatch!(self.path, simd => {
            let mut waiting = Stack::new();
            waiting.push(Waiting { entry: 0.0, link: self.r_tree.root, rays: live as u16, is_slot: false });
            while let Some(Waiting { entry, link, rays, is_slot }) = waiting.pop() {
                let near = half_of(simd, limits, 0).simd_ge(entry).to_bitmask()
                    | half_of(simd, limits, 1).simd_ge(entry).to_bitmask() << BUNDLE_SIZE;
                let live = u32::from(rays) & near as u32;
                if live != 0 && is_slot {
                    visit(Proxy(self.handles.at(link)), live, limits);
                } else if live != 0 && self.r_tree.node(link).filter.layers & layers != 0 {
                    let node = self.r_tree.node(link);
                    packet.open(simd, &self.r_tree.nodes, node, (live, limits), &mut waiting);
                }
            }
        });
    }
}
