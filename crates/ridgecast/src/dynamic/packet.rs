//! Masked packet traversal (Wald, Slusallek, Benthin and Wagner, 2001): up to sixteen rays descend the tree
//! once, and each node keeps a mask of the rays that enter it.
//!
//! While many rays are live, one test of their common bounds rules out most children. Once few are, each
//! is tested against all children at once, so scattered rays cost no more than they would alone.

use super::node::{MAX_HEIGHT, ROUNDING, RTreeNode, WIDTH};
use super::tree::{DynamicTree, Proxy};
use crate::math::{Ray, Vec3, greater, lesser};
use crate::memory::prefetch_run;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE, padded};
use crate::simd::dispatch;
use crate::simd::lanes::set_bits;
use crate::simd::real::Real;
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f64x8, prelude::*};

/// With at most this many live rays, testing each alone is faster.
const FEW_RAYS: u32 = 2;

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

    /// For each child, a distance before which no ray enters it, or infinity if none does.
    #[inline(always)]
    fn earliest_entries(&self, node: &RTreeNode) -> [f64; WIDTH] {
        let (mut enter, mut leave) = ([0.0; WIDTH], [f64::MAX; WIDTH]);
        for (axis, [upper, lower]) in self.outermost.into_iter().enumerate() {
            // The upper ray must be past a box's low side, and the lower ray short of its high side.
            for (side, ray, is_entry) in
                [(0, upper, upper.pace > 0.0), (1, lower, lower.pace < 0.0)]
            {
                for lane in 0..WIDTH {
                    let plane =
                        [node.lane(lane).min(), node.lane(lane).max()][side].to_array()[axis];
                    let distance = (plane - ray.origin) * ray.pace;
                    match is_entry {
                        true => enter[lane] = greater(distance, enter[lane]),
                        false => leave[lane] = lesser(distance, leave[lane]),
                    }
                }
            }
        }
        let mut entries = [0.0; WIDTH];
        for lane in 0..WIDTH {
            let entry = enter[lane] * (1.0 - 2.0 * ROUNDING);
            entries[lane] = if entry <= leave[lane] { entry } else { f64::INFINITY };
        }
        entries
    }

    /// The slab test of [`RTreeNode::entries`], for all rays and one box.
    #[inline(always)]
    fn rays_entering<S: Simd>(&self, simd: S, bounds: &Aabb, limits: &Lanes) -> u32 {
        let (low, high, mut mask) = (bounds.min().to_array(), bounds.max().to_array(), 0);
        for half in 0..2 {
            let (mut enter, mut leave) = (f64x8::splat(simd, 0.0), half_of(simd, limits, half));
            for axis in 0..3 {
                let (origins, paces) = (
                    half_of(simd, &self.origins[axis], half),
                    half_of(simd, &self.paces[axis], half),
                );
                let to_low = (f64x8::splat(simd, low[axis]) - origins) * paces;
                let to_high = (f64x8::splat(simd, high[axis]) - origins) * paces;
                let is_backward = paces.simd_lt(0.0);
                enter = is_backward.select(to_high, to_low).greater(enter);
                leave = is_backward.select(to_low, to_high).lesser(leave);
            }
            mask |= ((enter * (1.0 - ROUNDING)).simd_le(leave).to_bitmask() as u32)
                << (half * BUNDLE_SIZE);
        }
        mask
    }

    /// For each child, the live rays that enter it, and a distance before which none does.
    #[inline(always)]
    fn open<S: Simd>(
        &self,
        simd: S,
        node: &RTreeNode,
        live: u32,
        limits: &Lanes,
    ) -> ([u32; WIDTH], [f64; WIDTH]) {
        let mut masks = [0; WIDTH];
        if live.count_ones() > FEW_RAYS {
            let entries = self.earliest_entries(node);
            let near = f64x8::load_array(simd, entries).simd_lt(f64::INFINITY).to_bitmask();
            for lane in set_bits::<WIDTH>(near & ((1 << node.len()) - 1)) {
                masks[lane] = live & self.rays_entering(simd, &node.lane(lane), limits);
            }
            return (masks, entries);
        }
        let mut earliest = [f64::INFINITY; WIDTH];
        for ray in set_bits::<PACKET_SIZE>(live.into()) {
            let ([x, y, z], [u, v, w]) = (&self.origins, &self.paces);
            let start = Aabb::of_points([Vec3::new(x[ray], y[ray], z[ray])]);
            let entries = node.entries(&start, [u[ray], v[ray], w[ray]]);
            let reach = lesser(limits[ray], f64::MAX);
            for lane in 0..WIDTH {
                masks[lane] |= u32::from(entries[lane] <= reach) << ray;
                earliest[lane] = lesser(entries[lane], earliest[lane]);
            }
        }
        (masks, earliest)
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
            let mut waiting = ArrayVec::<_, { WIDTH * MAX_HEIGHT }>::new();
            waiting.push(Waiting { entry: 0.0, link: self.r_tree.root, rays: live as u16, is_slot: false });
            while let Some(Waiting { entry, link, rays, is_slot }) = waiting.pop() {
                let near = half_of(simd, limits, 0).simd_ge(entry).to_bitmask()
                    | half_of(simd, limits, 1).simd_ge(entry).to_bitmask() << BUNDLE_SIZE;
                let live = u32::from(rays) & near as u32;
                if live != 0 && is_slot {
                    visit(Proxy(self.handles.at(link)), live, limits);
                } else if live != 0 && self.r_tree.node(link).filter.layers & layers != 0 {
                    let node = self.r_tree.node(link);
                    let (masks, entries) = packet.open(simd, node, live, limits);
                    self.push_children(node, &masks, &entries, &mut waiting);
                }
            }
        });
    }

    /// Pushes the children that some ray enters, with the nearest on top.
    #[inline(always)]
    fn push_children(
        &self,
        node: &RTreeNode,
        masks: &[u32; WIDTH],
        entries: &[f64; WIDTH],
        waiting: &mut ArrayVec<Waiting, { WIDTH * MAX_HEIGHT }>,
    ) {
        let (first, is_slot) = (waiting.len(), node.height == 0);
        let entered = (0..WIDTH).fold(0, |all, lane| all | u64::from(masks[lane] != 0) << lane);
        for lane in set_bits::<WIDTH>(entered) {
            let (entry, link, mut place) = (entries[lane], node.links[lane], waiting.len());
            if !is_slot {
                prefetch_run(&self.r_tree.nodes, link as usize, 1);
            }
            waiting.push(Waiting { entry, link, rays: masks[lane] as u16, is_slot });
            while place > first && waiting[place - 1].entry < entry {
                waiting.swap(place - 1, place);
                place -= 1;
            }
        }
    }
}
