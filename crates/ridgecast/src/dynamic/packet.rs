//! Masked packet traversal (Wald, Slusallek, Benthin and Wagner, 2001): up to sixteen rays descend the tree
//! once, and each node keeps a mask of the rays that enter it.
//!
//! While many rays are live, one test of their common bounds rules out most children. Once few are, each
//! is tested against all children at once. The tests are in `f32`, counted from the first ray's origin.

use super::node::{MAX_HEIGHT, RTreeNode, WIDTH};
use super::tree::DynamicTree;
use crate::math::{Ray, Vec3};
use crate::memory::prefetch_run;
use crate::simd::bundle::{Bundle, PACKET_SIZE, narrow_pair, padded};
use crate::simd::dispatch;
use crate::simd::lanes::{Interval, set_bits};
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f32x8, f32x16, f64x8, mask32x8, prelude::*, u32x8};

/// With at most this many live rays, testing each alone is faster.
const FEW_RAYS: u32 = 2;

/// A distance to a plane is rounded seven times, by half an ulp each. This share of it, and of the origin's
/// coordinate, covers that for both ends of a slab.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// Keeps a ray that runs within a box's side strictly inside. A distance is then NaN only for a ray that misses.
const LEAST_PAD: f32 = 1e-30;

/// One number for each ray.
type Lanes = [f32; PACKET_SIZE];

/// The metres beyond which each ray need not look.
pub(crate) type Limits = [f64; PACKET_SIZE];

/// Rays that are ready to descend any number of trees. Arrays go by axis.
#[repr(C, align(64))]
pub(crate) struct RayPacket {
    /// The origins moved up by their pads, to test a box's low side, and moved down, to test its high side.
    origins: [[Lanes; 3]; 2],
    /// Metres along the ray for each metre along an axis.
    paces: [Lanes; 3],
    /// The origin and pace of the ray that bounds all others from above, and of the one that does from below.
    outermost: [[[f32; 4]; 2]; 2],
    anchor: Vec3,
}

/// Gets the index of a box's proxy, the mask of the rays that enter it, and all limits, which it may lower.
type Visit<'a> = dyn FnMut(usize, u32, &mut Limits) + 'a;

/// The low and the high sides of a node's children, counted from the anchor.
type Sides<S> = [[f32x8<S>; 3]; 2];

/// A child that waits, in two words so that it is stored and loaded whole. The first has the distance before
/// which no ray enters it, above its link. The second has its rays, above a bit that is set for a box.
type Stack = ArrayVec<(u64, u64), { WIDTH * MAX_HEIGHT }>;

#[inline(always)]
fn narrowed<S: Simd>(simd: S, limits: &Limits) -> f32x16<S> {
    let halves = limits.as_chunks().0;
    simd.narrow_f64x8(
        f64x8::load_array_ref(simd, &halves[0]),
        f64x8::load_array_ref(simd, &halves[1]),
    )
}

impl RayPacket {
    #[inline(always)]
    fn new<S: Simd>(simd: S, rays: &[Ray; PACKET_SIZE]) -> Self {
        let ([first, second], anchor) = (Bundle::pair(simd, rays), rays[0].origin);
        let origins = narrow_pair(&first.origin.minus(anchor), &second.origin.minus(anchor));
        let (steps, lengths) = (
            narrow_pair(&first.step, &second.step),
            simd.narrow_f64x8(first.step_length, second.step_length),
        );
        let [mut raised, mut lowered, mut paces, mut speeds] = [origins; 4];
        for axis in 0..3 {
            let pads = origins[axis].abs() * ROUNDING + LEAST_PAD;
            (raised[axis], lowered[axis]) = (origins[axis] + pads, origins[axis] - pads);
            (paces[axis], speeds[axis]) = (lengths / steps[axis], steps[axis] / lengths);
        }
        let (places, speeds) =
            (Interval::of_lanes(lowered, raised), Interval::of_lanes(speeds, speeds));
        let stored = |[x, y, z]: [f32x16<S>; 3]| [x.to_array(), y.to_array(), z.to_array()];
        Self {
            origins: [stored(raised), stored(lowered)],
            paces: stored(paces),
            outermost: [
                [places.high.to_array(), speeds.high.recip().to_array()],
                [places.low.to_array(), speeds.low.recip().to_array()],
            ],
            anchor,
        }
    }

    #[inline(always)]
    fn sides_of<S: Simd>(&self, simd: S, node: &RTreeNode) -> Sides<S> {
        let mut sides = [[f32x8::splat(simd, 0.0); 3]; 2];
        for (axis, anchor) in self.anchor.to_array().into_iter().enumerate() {
            let (low, high) = (
                f64x8::load_array_ref(simd, &node.low[axis]),
                f64x8::load_array_ref(simd, &node.high[axis]),
            );
            (sides[0][axis], sides[1][axis]) =
                simd.narrow_f64x8(low - anchor, high - anchor).split();
        }
        sides
    }

    /// For each child, a distance before which no ray enters it, and one bit for each that any may enter.
    #[inline(always)]
    fn earliest_entries<S: Simd>(&self, simd: S, sides: &Sides<S>) -> (f32x8<S>, u64) {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, f32::MAX));
        // The upper ray must be past a box's low side, and the lower ray short of its high side.
        for (side, [origin, pace]) in self.outermost.iter().enumerate() {
            for axis in 0..3 {
                let distances = (sides[side][axis] - origin[axis]) * pace[axis];
                match (pace[axis] > 0.0) == (side == 0) {
                    true => enter = enter.max(distances),
                    false => leave = leave.min(distances),
                }
            }
        }
        let entries = enter * (1.0 - ROUNDING);
        (entries, entries.simd_le(leave).to_bitmask())
    }

    /// The slab test, for any mix of rays and boxes in the lanes. Gives one bit for each hit.
    #[inline(always)]
    fn slab_test<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        limits: V,
        ray: impl Fn(&Lanes) -> V,
        side: impl Fn(usize, usize) -> V,
    ) -> u64 {
        let (mut enter, mut leave) = (V::splat(limits.token(), 0.0), limits);
        for axis in 0..3 {
            let paces = ray(&self.paces[axis]);
            let to_low = (side(0, axis) - ray(&self.origins[0][axis])) * paces;
            let to_high = (side(1, axis) - ray(&self.origins[1][axis])) * paces;
            (enter, leave) = (enter.max(to_low.min(to_high)), leave.min(to_low.max(to_high)));
        }
        (enter * (1.0 - ROUNDING)).simd_le(leave).to_bitmask()
    }

    /// Pushes the children that the `live` rays enter, with the nearest on top.
    #[inline(always)]
    fn open<S: Simd>(
        &self,
        nodes: &[RTreeNode],
        node: &RTreeNode,
        (live, limits): (u32, f32x16<S>),
        waiting: &mut Stack,
    ) {
        let (simd, used) = (limits.simd, (1 << node.len()) - 1);
        let (sides, mut masks, mut entered) = (self.sides_of(simd, node), [0; WIDTH], 0);
        let (entries, near) = self.earliest_entries(simd, &sides);
        let near = near & used;
        if live.count_ones() > FEW_RAYS {
            for lane in set_bits::<WIDTH>(near) {
                let rays = self.slab_test(
                    limits,
                    #[inline(always)]
                    |all| f32x16::load_array_ref(simd, all),
                    #[inline(always)]
                    |side, axis| f32x16::splat(simd, sides[side][axis][lane]),
                );
                masks[lane] = live & rays as u32;
                entered |= u64::from(masks[lane] != 0) << lane;
            }
        } else {
            let mut all = u32x8::splat(simd, 0);
            for ray in set_bits::<PACKET_SIZE>(live.into()) {
                let lanes = self.slab_test(
                    f32x8::splat(simd, limits[ray]),
                    #[inline(always)]
                    |all| f32x8::splat(simd, all[ray]),
                    #[inline(always)]
                    |side, axis| sides[side][axis],
                );
                all = mask32x8::from_bitmask(simd, lanes).select(all | 1 << ray, all);
                entered |= lanes & near;
            }
            masks = all.to_array();
        }
        let (first, is_box, entries) = (waiting.len(), node.height == 0, entries.abs().to_array());
        for lane in set_bits::<WIDTH>(entered) {
            let key = u64::from(entries[lane].to_bits()) << 32 | u64::from(node.links[lane]);
            let (new, mut place) =
                ((key, u64::from(masks[lane]) << 1 | u64::from(is_box)), waiting.len());
            if !is_box {
                prefetch_run(nodes, node.links[lane] as usize, 1);
            }
            waiting.push(new);
            while place > first && waiting[place - 1].0 < key {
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

    /// Visits the boxes that the rays in `live` may enter within their limits, roughly the nearest first.
    pub(crate) fn descend_packet(
        &self,
        packet: &RayPacket,
        live: u32,
        layers: u64,
        limits: &mut Limits,
        visit: &mut Visit<'_>,
    ) {
        dispatch!(self.path, simd => {
            let (mut waiting, mut reach) = (Stack::new(), narrowed(simd, limits));
            waiting.push((self.r_tree.root.into(), u64::from(live) << 1));
            while let Some((key, state)) = waiting.pop() {
                let live = (state >> 1 & reach.simd_ge(f32::from_bits((key >> 32) as u32)).to_bitmask()) as u32;
                if live != 0 && state & 1 == 1 {
                    visit(key as u32 as usize, live, limits);
                    reach = narrowed(simd, limits);
                } else if live != 0 && self.r_tree.node(key as u32).filter.layers & layers != 0 {
                    packet.open(&self.r_tree.nodes, self.r_tree.node(key as u32), (live, reach), &mut waiting);
                }
            }
        });
    }
}
