//! The bounding sphere, fitted by Ritter's method.

use super::aabb::Aabb;
use super::bounding::{Bounding, Volume};
use super::extremes::Extremes;
use super::obb::Obb;
use super::primitive::{Ball, Primitive, check_length};
use super::rounding::ROUNDING;
use crate::error::Error;
use crate::math::{Ray, Vec3, greater};

/// A solid sphere: the smallest volume to store, and the loosest fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    centre: Vec3,
    radius: f64,
}

impl Sphere {
    /// The points within `radius` of `centre`.
    ///
    /// # Errors
    /// If either is not finite, or the radius is negative.
    pub fn new(centre: impl Into<Vec3>, radius: f64) -> Result<Self, Error> {
        let centre = centre.into();
        centre.check(|| "the sphere's centre".to_owned())?;
        check_length(radius, || "the sphere's radius".to_owned())?;
        Ok(Self { centre, radius })
    }

    /// The centre.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The radius.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    fn centred(centre: Vec3, balls: impl Iterator<Item = Ball>) -> Self {
        let reaches = balls.map(|ball| (ball.centre - centre).length() + ball.radius);
        Self { centre, radius: reaches.fold(0.0, greater) * (1.0 + ROUNDING) }
    }
}

/// The smallest ball around both, but for rounding.
fn enclose(a: Ball, b: Ball) -> Ball {
    let apart = (b.centre - a.centre).length();
    if apart <= (a.radius - b.radius).abs() {
        return if a.radius < b.radius { b } else { a };
    }
    let radius = (apart + a.radius + b.radius) / 2.0;
    Ball { centre: a.centre + (b.centre - a.centre) * ((radius - a.radius) / apart), radius }
}

impl Primitive for Sphere {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        std::iter::once(self.centre)
    }

    fn radius(&self) -> f64 {
        self.radius
    }
}

impl Volume for Sphere {
    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        let (apart, reach) = (self.centre - other.centre, self.radius + other.radius);
        apart.dot(apart) <= reach * reach * (1.0 + ROUNDING)
    }

    #[inline]
    fn distance_to(&self, point: impl Into<Vec3>) -> f64 {
        greater((point.into() - self.centre).length() * (1.0 - ROUNDING) - self.radius, 0.0)
    }

    #[inline]
    fn area(&self) -> f64 {
        4.0 * std::f64::consts::PI * self.radius * self.radius
    }
}

impl Bounding for Sphere {
    /// The origin and the unit direction.
    type Probe = (Vec3, Vec3);
    const MERGES_TIGHTLY: bool = false;

    /// Grows a ball from the widest pair of points (Ritter, 1990). For evenly round sets the
    /// middle of their box is the better centre.
    fn fit<I: Iterator<Item = Ball>>(balls: impl Fn() -> I) -> Self {
        let extremes = Extremes::of(balls());
        let [a, b] = extremes.widest_pair();
        let centres = [
            extremes.balls().fold(enclose(a, b), enclose).centre,
            Aabb::fit(|| extremes.balls()).centre(),
        ];
        let [grown, boxed] = centres.map(|centre| Self::centred(centre, balls()));
        if grown.radius <= boxed.radius { grown } else { boxed }
    }

    fn merge(&self, parts: &[&Self]) -> Self {
        let balls = || parts.iter().map(|&&Self { centre, radius }| Ball { centre, radius });
        Self::centred(Aabb::fit(balls).centre(), balls())
    }

    fn holds(&self, ball: Ball) -> bool {
        (ball.centre - self.centre).length() + ball.radius <= self.radius
    }

    #[inline]
    fn probe(ray: &Ray) -> Self::Probe {
        (ray.origin, ray.direction())
    }

    #[inline]
    fn entry(&self, &(origin, direction): &Self::Probe) -> Option<f64> {
        let to_centre = self.centre - origin;
        let radius = self.radius + ROUNDING * (self.radius + to_centre.sum_of_magnitudes());
        // Works from the ray's closest point to the centre, since the usual discriminant cancels
        // for a distant origin.
        let along = to_centre.dot(direction);
        let aside = to_centre - direction * along;
        let squared_half_chord = radius * radius - aside.dot(aside);
        if squared_half_chord < 0.0 {
            return None;
        }
        let half_chord = squared_half_chord.sqrt();
        (along + half_chord >= 0.0).then(|| greater(along - half_chord, 0.0))
    }

    #[inline]
    fn rounded_box(&self) -> (Obb, f64) {
        (Obb::upright(self.centre, Vec3::ZERO), self.radius)
    }

    #[inline]
    fn rough_area(&self) -> f64 {
        self.area()
    }
}
