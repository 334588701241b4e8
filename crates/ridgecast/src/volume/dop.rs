//! Discrete oriented polytopes (k-DOPs): boxes with their corners or edges cut off.

use super::aabb::Aabb;
use super::bounding::{Bounding, Volume};
use super::dop_area;
use super::obb::Obb;
use super::primitive::Ball;
use super::rounding::ROUNDING;
use super::slab_test::RayInterval;
use crate::math::{Ray, Vec3, greater, lesser};
use std::array::from_fn;

/// The space between `SLABS` pairs of planes with fixed directions. Use it as [`Dop14`], [`Dop18`]
/// or [`Dop26`], and make one with [`Volume::around`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dop<const SLABS: usize> {
    low: [f64; SLABS],
    high: [f64; SLABS],
}

/// A box with its 8 corners cut off.
pub type Dop14 = Dop<7>;
/// A box with its 12 edges cut off.
pub type Dop18 = Dop<9>;
/// A box with its corners and its edges cut off.
pub type Dop26 = Dop<13>;

impl<const SLABS: usize> Dop<SLABS> {
    /// The dot products with the slabs' directions, whose components are 0 or ±1.
    #[inline(always)]
    fn project(Vec3 { x, y, z }: Vec3) -> [f64; SLABS] {
        let corners = [x + y + z, x + y - z, x - y + z, x - y - z];
        let edges = [x + y, x - y, x + z, x - z, y + z, y - z];
        Self::choose([x, y, z], corners, edges)
    }

    /// The lengths of those directions.
    #[inline(always)]
    fn lengths() -> [f64; SLABS] {
        Self::choose([1.0; 3], [3f64.sqrt(); 4], [2f64.sqrt(); 6])
    }

    #[inline(always)]
    fn choose(faces: [f64; 3], corners: [f64; 4], edges: [f64; 6]) -> [f64; SLABS] {
        const { assert!(matches!(SLABS, 7 | 9 | 13), "use Dop14, Dop18 or Dop26") };
        from_fn(|slab| match slab {
            0..3 => faces[slab],
            _ if SLABS == 9 => edges[slab - 3],
            3..7 => corners[slab - 3],
            _ => edges[slab - 7],
        })
    }

    #[inline]
    fn union(&self, other: &Self) -> Self {
        Self {
            low: from_fn(|slab| lesser(self.low[slab], other.low[slab])),
            high: from_fn(|slab| greater(self.high[slab], other.high[slab])),
        }
    }

    #[inline]
    fn of_ball(Ball { centre, radius }: Ball, rounding: f64) -> Self {
        let (along, lengths) = (Self::project(centre), Self::lengths());
        let reach = radius + rounding * (radius + centre.sum_of_magnitudes());
        Self {
            low: from_fn(|slab| along[slab] - reach * lengths[slab]),
            high: from_fn(|slab| along[slab] + reach * lengths[slab]),
        }
    }

    /// Measured from the centre of the uncut box.
    pub(super) fn slabs(&self) -> [dop_area::Slab; SLABS] {
        let ([x, y, z], lengths) =
            ([Vec3::X, Vec3::Y, Vec3::Z].map(Self::project), Self::lengths());
        let centre = Self::project(self.uncut().centre());
        from_fn(|slab| dop_area::Slab {
            normal: Vec3::new(x[slab], y[slab], z[slab]) / lengths[slab],
            sides: [self.low, self.high].map(|side| (side[slab] - centre[slab]) / lengths[slab]),
        })
    }

    pub(super) fn uncut(&self) -> Aabb {
        let [min, max] = [self.low, self.high].map(|side| Vec3::new(side[0], side[1], side[2]));
        Aabb::from_ordered(min, max)
    }
}

impl<const SLABS: usize> Volume for Dop<SLABS> {
    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        (0..SLABS)
            .all(|slab| self.low[slab] <= other.high[slab] && other.low[slab] <= self.high[slab])
    }

    #[inline]
    fn distance_to(&self, point: impl Into<Vec3>) -> f64 {
        let centre = point.into();
        let (point, lengths) =
            (Self::of_ball(Ball { centre, radius: 0.0 }, ROUNDING), Self::lengths());
        let gap = |slab: usize| {
            greater(self.low[slab] - point.high[slab], point.low[slab] - self.high[slab])
                / lengths[slab]
        };
        (3..SLABS).map(gap).fold(self.uncut().distance_to(centre), greater)
    }

    fn area(&self) -> f64 {
        dop_area::area(&self.slabs(), self.uncut().size().length())
    }
}

pub struct DopProbe<const SLABS: usize> {
    /// The origin, with room for the rounding of the ray.
    origin: Dop<SLABS>,
    paces: [f64; SLABS],
}

impl<const SLABS: usize> Bounding for Dop<SLABS> {
    type Probe = DopProbe<SLABS>;
    const MERGES_TIGHTLY: bool = true;

    #[inline]
    fn fit<I: Iterator<Item = Ball>>(balls: impl Fn() -> I) -> Self {
        let empty = Self { low: [f64::INFINITY; SLABS], high: [f64::NEG_INFINITY; SLABS] };
        balls().fold(empty, |dop, ball| dop.union(&Self::of_ball(ball, ROUNDING)))
    }

    #[inline]
    fn merge(&self, parts: &[&Self]) -> Self {
        parts[1..].iter().fold(*parts[0], |whole, part| whole.union(part))
    }

    fn holds(&self, ball: Ball) -> bool {
        self.union(&Self::of_ball(ball, 0.0)) == *self
    }

    #[inline]
    fn probe(ray: &Ray) -> Self::Probe {
        DopProbe {
            origin: Self::of_ball(Ball { centre: ray.origin, radius: 0.0 }, ROUNDING),
            paces: Self::project(ray.step).map(|step| ray.step_length / step),
        }
    }

    #[inline]
    fn entry(&self, DopProbe { origin, paces }: &Self::Probe) -> Option<f64> {
        let mut interval = RayInterval::WHOLE_RAY;
        for (slab, &pace) in paces.iter().enumerate() {
            interval.clip(
                [self.low[slab] - origin.high[slab], self.high[slab] - origin.low[slab]],
                pace,
            );
        }
        interval.entry()
    }

    #[inline]
    fn rounded_box(&self) -> (Obb, f64) {
        self.uncut().rounded_box()
    }

    #[inline]
    fn rough_area(&self) -> f64 {
        self.uncut().area()
    }
}
