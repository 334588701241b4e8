//! An upright rectangle on the map, in metres.

use super::{Lattice, Region, greater, lesser};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    /// The south-west corner.
    pub low: [f64; 2],
    pub high: [f64; 2],
}

impl Rect {
    #[inline]
    pub fn at(point: [f64; 2]) -> Self {
        Self { low: point, high: point }
    }

    pub fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let nothing = Self { low: [f64::INFINITY; 2], high: [f64::NEG_INFINITY; 2] };
        points.into_iter().fold(nothing, |all, [x, y]| Self {
            low: [lesser(all.low[0], x), lesser(all.low[1], y)],
            high: [greater(all.high[0], x), greater(all.high[1], y)],
        })
    }

    /// The rectangle around points that are `1 << level` cells apart.
    #[inline]
    pub fn of_points(lattice: &Lattice, level: u32, points: Region) -> Self {
        let position = |[x, y]: [i64; 2]| lattice.position([x << level, y << level]);
        Self { low: position(points.origin()), high: position(points.last()) }
    }

    /// The samples of all cells that it meets, without those past `max_index`.
    pub fn samples(&self, lattice: &Lattice, max_index: i64) -> Option<Region> {
        let most = max_index as f64;
        let place = |axis, at: f64| lattice.place(axis, at).clamp(-most - 2.0, most + 2.0);
        Region::between(
            [0, 1].map(|axis| (place(axis, self.low[axis]).floor() as i64).max(-max_index)),
            [0, 1].map(|axis| (place(axis, self.high[axis]).ceil() as i64).min(max_index)),
        )
    }

    #[inline]
    pub fn grown(&self, metres: f64) -> Self {
        Self { low: self.low.map(|at| at - metres), high: self.high.map(|at| at + metres) }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    /// The east and the north side do not belong to it, so rectangles that join share no point.
    #[inline]
    pub fn holds(&self, point: [f64; 2]) -> bool {
        (0..2).all(|axis| (self.low[axis]..self.high[axis]).contains(&point[axis]))
    }

    #[inline]
    pub fn corners(&self) -> [[f64; 2]; 4] {
        [self.low, [self.high[0], self.low[1]], self.high, [self.low[0], self.high[1]]]
    }

    #[inline]
    pub fn distance_to(&self, point: [f64; 2]) -> f64 {
        let gap = |axis: usize| {
            greater(greater(self.low[axis] - point[axis], point[axis] - self.high[axis]), 0.0)
        };
        (gap(0) * gap(0) + gap(1) * gap(1)).sqrt()
    }

    /// No coordinate is farther from zero.
    pub fn magnitude(&self) -> f64 {
        greater(greater(-self.low[0], -self.low[1]), greater(self.high[0], self.high[1]))
    }
}
