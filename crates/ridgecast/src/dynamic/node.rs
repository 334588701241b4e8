//! A node of eight boxes, and the tests on all of them at once.

use super::filter::Filter;
use crate::math::{Vec3, greater, lesser};
use crate::volume::Aabb;
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use std::array::from_fn;

pub(super) const WIDTH: usize = 8;

/// Only the root has fewer children than this, which bounds the height by log₃ n.
pub(super) const LEAST_CHILDREN: usize = 3;

/// For 2^28 boxes, with room to spare.
pub(super) const MAX_HEIGHT: usize = 20;

pub(super) const NO_NODE: u32 = u32::MAX;

/// One lane's content: a box, and the node or slot that it holds.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub bounds: Aabb,
    pub link: u32,
}

/// Lanes are filled from the first. An unused lane holds an inverted box, which meets nothing.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct RTreeNode {
    pub low: [[f64; WIDTH]; 3],
    pub high: [[f64; WIDTH]; 3],
    pub links: [u32; WIDTH],
    /// The union of the filters of everything below. Removals may leave it wider than it need be.
    pub filter: Filter,
    pub parent: u32,
    pub count: u8,
    /// 0 in a leaf, whose links are slots.
    pub height: u8,
}

impl RTreeNode {
    pub fn empty(height: u8) -> Self {
        let (low, high) = ([[f64::INFINITY; WIDTH]; 3], [[f64::NEG_INFINITY; WIDTH]; 3]);
        Self {
            low,
            high,
            links: [NO_NODE; WIDTH],
            filter: Filter::NOTHING,
            parent: NO_NODE,
            count: 0,
            height,
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Aabb {
        let corner = |[x, y, z]: &[[f64; WIDTH]; 3]| {
            Vec3::new(x[lane % WIDTH], y[lane % WIDTH], z[lane % WIDTH])
        };
        Aabb::from_ordered(corner(&self.low), corner(&self.high))
    }

    #[inline(always)]
    pub fn entry(&self, lane: usize) -> Entry {
        Entry { bounds: self.lane(lane), link: self.links[lane] }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, bounds: &Aabb) {
        let (low, high) = (bounds.min().to_array(), bounds.max().to_array());
        for axis in 0..3 {
            (self.low[axis][lane % WIDTH], self.high[axis][lane % WIDTH]) = (low[axis], high[axis]);
        }
    }

    #[inline(always)]
    pub fn lane_of(&self, link: u32) -> usize {
        let found =
            (0..WIDTH).fold(0u32, |mask, lane| mask | u32::from(self.links[lane] == link) << lane);
        debug_assert!(found != 0, "the link is a child of this node");
        found.trailing_zeros() as usize % WIDTH
    }

    #[inline]
    pub fn push(&mut self, entry: &Entry) {
        debug_assert!(self.len() < WIDTH);
        self.set_lane(self.len(), &entry.bounds);
        self.links[self.len()] = entry.link;
        self.count += 1;
    }

    #[inline]
    pub fn swap_remove(&mut self, lane: usize) {
        self.count -= 1;
        let last = self.entry(self.len());
        self.set_lane(lane, &last.bounds);
        self.links[lane] = last.link;
        self.set_lane(self.len(), &Aabb::EMPTY);
        self.links[self.len()] = NO_NODE;
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        #[inline(always)]
        fn reduce(rows: &[[f64; WIDTH]; 3], pick: impl Fn(f64, f64) -> f64) -> Vec3 {
            let along = |row: &[f64; WIDTH]| {
                let four: [f64; 4] = from_fn(|lane| pick(row[lane], row[lane + 4]));
                pick(pick(four[0], four[2]), pick(four[1], four[3]))
            };
            Vec3::new(along(&rows[0]), along(&rows[1]), along(&rows[2]))
        }
        Aabb::from_ordered(reduce(&self.low, lesser), reduce(&self.high, greater))
    }

    /// One bit for each lane that meets the box.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, bounds: &Aabb) -> u64 {
        let (low, high) = (bounds.min().to_array(), bounds.max().to_array());
        let mut meets = mask64x8::splat(simd, true);
        for axis in 0..3 {
            meets &= f64x8::load_array_ref(simd, &self.low[axis]).simd_le(high[axis])
                & f64x8::load_array_ref(simd, &self.high[axis]).simd_ge(low[axis]);
        }
        meets.to_bitmask()
    }

    /// One byte for each lane here, with a bit for each lane of `other` that it meets.
    #[inline(always)]
    pub fn overlapping_lanes<S: Simd>(&self, simd: S, other: &Self) -> u64 {
        let mut mask = 0;
        for lane in 0..WIDTH {
            mask |= other.overlapping(simd, &self.lane(lane)) << (WIDTH * lane);
        }
        mask
    }

    /// The lane whose area grows least by taking the box. A little of its own area counts too, which
    /// settles ties and keeps small boxes out of huge lanes.
    #[inline]
    pub fn cheapest_lane(&self, bounds: &Aabb) -> usize {
        const OWN_SHARE: f64 = 1.0 / 64.0;
        let (low, high) = (bounds.min().to_array(), bounds.max().to_array());
        let area = |[x, y, z]: [f64; 3]| x * (y + z) + y * z;
        let mut costs = [0.0; WIDTH];
        for (lane, cost) in costs.iter_mut().enumerate() {
            let own = |axis: usize| self.high[axis][lane] - self.low[axis][lane];
            let joined = |axis: usize| {
                greater(self.high[axis][lane], high[axis]) - lesser(self.low[axis][lane], low[axis])
            };
            *cost = area([joined(0), joined(1), joined(2)])
                - area([own(0), own(1), own(2)]) * (1.0 - OWN_SHARE);
        }
        let mut best = (costs[0], 0);
        for (lane, &cost) in costs.iter().enumerate().skip(1) {
            best = std::hint::select_unpredictable(
                (cost < best.0) & (lane < self.len()),
                (cost, lane),
                best,
            );
        }
        best.1
    }

    /// Each lane's distance from the box.
    #[inline]
    pub fn distances(&self, bounds: &Aabb) -> [f64; WIDTH] {
        let (low, high, mut squared) =
            (bounds.min().to_array(), bounds.max().to_array(), [0.0; WIDTH]);
        for axis in 0..3 {
            for (lane, sum) in squared.iter_mut().enumerate() {
                let gap =
                    greater(self.low[axis][lane] - high[axis], low[axis] - self.high[axis][lane]);
                *sum += greater(gap, 0.0) * greater(gap, 0.0);
            }
        }
        squared.map(|squared| squared.sqrt() * (1.0 - ROUNDING))
    }

    /// The slab test: the time at which a moving box first meets each lane, or infinity. `paces`
    /// holds the reciprocals of its velocity.
    #[inline(always)]
    pub fn entries(&self, mover: &Aabb, paces: [f64; 3]) -> [f64; WIDTH] {
        let (low, high) = (mover.min().to_array(), mover.max().to_array());
        let (mut enter, mut leave) = ([0.0; WIDTH], [f64::MAX; WIDTH]);
        for (axis, pace) in paces.into_iter().enumerate() {
            let (below, above) = ((&self.low[axis], high[axis]), (&self.high[axis], low[axis]));
            let (near, far) = if pace < 0.0 { (above, below) } else { (below, above) };
            // A box that slides in a side's plane gives 0 × ∞. This order of arguments drops that NaN.
            for lane in 0..WIDTH {
                enter[lane] = greater((near.0[lane] - near.1) * pace, enter[lane]);
                leave[lane] = lesser((far.0[lane] - far.1) * pace, leave[lane]);
            }
        }
        from_fn(|lane| match enter[lane] * (1.0 - ROUNDING) {
            time if time <= leave[lane] => time,
            _ => f64::INFINITY,
        })
    }
}

/// Covers this test's rounding, and that of turning the query into an instance's frame.
const ROUNDING: f64 = 1e-13;
