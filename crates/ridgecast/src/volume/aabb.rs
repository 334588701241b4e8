//! The axis-aligned bounding box (AABB).

use super::bounding::{Bounding, Volume};
use super::obb::Obb;
use super::primitive::{Ball, Primitive};
use super::rounding::ROUNDING;
use super::slab_test::RayInterval;
use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use crate::math::{Pose, Ray, Vec3};

/// A closed, axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    min: Vec3,
    max: Vec3,
}

impl Aabb {
    /// An inverted box, which holds nothing. A union starts from it.
    pub(crate) const EMPTY: Self =
        Self { min: Vec3::splat(f64::INFINITY), max: Vec3::splat(f64::NEG_INFINITY) };

    /// The box between two corners. It may have no thickness.
    ///
    /// # Errors
    /// If a corner is not finite, or `min` is above `max` along some axis.
    #[inline(always)]
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Result<Self, Error> {
        let (min, max) = (min.into(), max.into());
        let is_span = |low: f64, high: f64| {
            (-MAX_COORDINATE <= low) & (low <= high) & (high <= MAX_COORDINATE)
        };
        match is_span(min.x, max.x) & is_span(min.y, max.y) & is_span(min.z, max.z) {
            true => Ok(Self { min, max }),
            false => Err(Self::fault(min, max)),
        }
    }

    #[cold]
    fn fault(min: Vec3, max: Vec3) -> Error {
        let corners = min
            .check(|| "the box's lowest corner".to_owned())
            .and(max.check(|| "the box's highest corner".to_owned()));
        corners.err().unwrap_or_else(|| {
            let remedy = format!("keep it at or below the highest, {:?}", max.to_array());
            Error::invalid("the box's lowest corner", min.to_array(), remedy)
        })
    }

    #[inline(always)]
    pub(crate) fn from_ordered(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The corner with the lowest coordinates.
    #[inline]
    pub fn min(&self) -> Vec3 {
        self.min
    }

    /// The corner with the highest coordinates.
    #[inline]
    pub fn max(&self) -> Vec3 {
        self.max
    }

    /// The point midway between the corners.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The edge lengths.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    #[inline]
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.lesser(other.min), max: self.max.greater(other.max) }
    }

    #[inline(always)]
    pub(crate) fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, at| bounds.union(&Self { min: at, max: at }))
    }

    #[inline(always)]
    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    #[inline(always)]
    pub(crate) fn moved(&self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The box around everything that this one passes through.
    #[inline(always)]
    pub(crate) fn swept(&self, motion: Vec3) -> Self {
        self.union(&self.moved(motion))
    }

    /// The axis-aligned box around this one at a pose. Each side is padded for its own rounding
    /// only, so the endless depth of ground does not widen the other sides.
    #[inline]
    pub(crate) fn placed(&self, pose: &Pose) -> Self {
        let (low, high) = (self.min.to_array(), self.max.to_array());
        let padded =
            |at: Vec3| Self { min: at - at.abs() * ROUNDING, max: at + at.abs() * ROUNDING };
        (0..3).fold(padded(pose.translation), |sum, axis| {
            let span =
                padded(pose.axes[axis] * low[axis]).union(&padded(pose.axes[axis] * high[axis]));
            Self { min: sum.min + span.min, max: sum.max + span.max }
        })
    }

    /// Rounding is monotone, so this holds every point of the box that is scaled in the same way.
    #[inline(always)]
    pub(crate) fn scaled(&self, factors: Vec3) -> Self {
        Self::of_points([self.min.times(factors), self.max.times(factors)])
    }

    /// The axis-aligned box around this one, in the local coordinates of `frame`.
    #[inline(always)]
    pub(crate) fn seen_from(&self, frame: &Pose) -> Self {
        let (centre, half) =
            (frame.local_point(self.centre()), frame.local_extents(self.size() * 0.5));
        let padding = ROUNDING * (centre.sum_of_magnitudes() + half.sum_of_magnitudes());
        Self { min: centre - half, max: centre + half }.grown(padding)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min - other.min).greater(other.max - self.max).largest() <= 0.0
    }

    #[inline(always)]
    pub(crate) fn squared_distance(&self, other: &Self) -> f64 {
        let gap = (self.min - other.max).greater(other.min - self.max).greater(Vec3::ZERO);
        gap.dot(gap)
    }

    /// A lower bound on the ray parameter at which the ray enters; `None` only if it misses.
    pub(crate) fn entry_step(&self, ray: &Ray) -> Option<f64> {
        self.entry(&Self::probe(&Ray { step_length: 1.0, ..*ray }))
    }

    #[inline]
    pub(crate) fn of_ball(Ball { centre, radius }: Ball) -> Self {
        if radius == 0.0 {
            return Self { min: centre, max: centre };
        }
        let reach = Vec3::splat(radius + ROUNDING * (radius + centre.sum_of_magnitudes()));
        Self { min: centre - reach, max: centre + reach }
    }
}

impl Primitive for Aabb {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        let sides = [self.min, self.max];
        (0..8).map(move |bits| {
            Vec3::new(sides[bits & 1].x, sides[bits >> 1 & 1].y, sides[bits >> 2].z)
        })
    }
}

impl Volume for Aabb {
    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        (self.min.greater(other.min) - self.max.lesser(other.max)).largest() <= 0.0
    }

    #[inline]
    fn distance_to(&self, point: impl Into<Vec3>) -> f64 {
        let point = point.into();
        (self.min - point).greater(point - self.max).greater(Vec3::ZERO).length() * (1.0 - ROUNDING)
    }

    #[inline]
    fn area(&self) -> f64 {
        let Vec3 { x, y, z } = self.size();
        2.0 * (x * y + y * z + z * x)
    }
}

impl Bounding for Aabb {
    /// The origin, and the ray's length per metre along each axis.
    type Probe = (Vec3, [f64; 3]);
    const MERGES_TIGHTLY: bool = true;

    #[inline]
    fn fit<I: Iterator<Item = Ball>>(balls: impl Fn() -> I) -> Self {
        balls().fold(Self::EMPTY, |bounds, ball| bounds.union(&Self::of_ball(ball)))
    }

    #[inline]
    fn merge(&self, parts: &[&Self]) -> Self {
        parts[1..].iter().fold(*parts[0], |whole, part| whole.union(part))
    }

    fn holds(&self, ball: Ball) -> bool {
        (self.min - ball.centre).greater(ball.centre - self.max).largest() <= -ball.radius
    }

    #[inline]
    fn probe(ray: &Ray) -> Self::Probe {
        (ray.origin, ray.step.to_array().map(|step| ray.step_length / step))
    }

    #[inline]
    fn entry(&self, &(origin, paces): &Self::Probe) -> Option<f64> {
        let (to_min, to_max) = ((self.min - origin).to_array(), (self.max - origin).to_array());
        let mut interval = RayInterval::WHOLE_RAY;
        for axis in 0..3 {
            interval.clip([to_min[axis], to_max[axis]], paces[axis]);
        }
        interval.entry()
    }

    #[inline]
    fn rounded_box(&self) -> (Obb, f64) {
        (Obb::upright(self.centre(), self.size() * 0.5), 0.0)
    }

    #[inline]
    fn rough_area(&self) -> f64 {
        self.area()
    }
}
