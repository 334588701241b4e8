//! What every bounding volume can do.

use super::obb::Obb;
use super::primitive::{Ball, Primitive, balls_of, check_primitive};
use crate::error::Error;
use crate::math::{Ray, Vec3};
use std::fmt::Debug;

/// A closed, convex shape that stands in for what it holds.
///
/// Every answer is conservative: rounding may report a hit or an overlap that is a few ulps off,
/// but never loses one. The trait is sealed.
pub trait Volume: Bounding + Copy + Debug + PartialEq + Send + Sync + 'static {
    /// A tight volume around `primitive`, which may be an array or vector of points.
    ///
    /// # Errors
    /// If there are no points, or a point or the radius is not finite.
    fn around(primitive: &impl Primitive) -> Result<Self, Error> {
        check_primitive(primitive, || "the primitive".to_owned())?;
        Ok(Self::fit(|| balls_of(primitive)))
    }

    /// Metres to the ray's first point in the volume, which is 0 if it starts inside.
    fn ray_entry(&self, ray: &Ray) -> Option<f64> {
        self.entry(&Self::probe(ray)).filter(|&distance| distance <= ray.max_distance)
    }

    /// Whether the two may share a point. DOPs compare only along their own directions, so they
    /// also say yes to some pairs that pass each other edge by edge.
    fn overlaps(&self, other: &Self) -> bool;

    /// A lower bound on the distance from `point`; for all but DOPs, the distance itself.
    fn distance_to(&self, point: impl Into<Vec3>) -> f64;

    /// The surface area, to which the chance that a random ray enters is proportional.
    fn area(&self) -> f64;
}

/// What trees need besides. It is not exported, which seals [`Volume`].
pub trait Bounding: Sized {
    /// The part of a ray test that is the same for every volume.
    type Probe;

    /// Whether merging two fits is as tight as one fit to the contents of both.
    const MERGES_TIGHTLY: bool;

    /// `balls` may be called several times, and gives at least one.
    fn fit<I: Iterator<Item = Ball>>(balls: impl Fn() -> I) -> Self;

    /// Like `fit`, but keeps choices that are costly to make, such as an OBB's axes.
    fn refit<I: Iterator<Item = Ball>>(&self, balls: impl Fn() -> I) -> Self {
        Self::fit(balls)
    }

    /// A volume to replace this one that holds all the parts, of which there is at least one.
    fn merge(&self, parts: &[&Self]) -> Self;

    /// Whether the ball is inside. Rounding may give a false no, but never a false yes.
    fn holds(&self, ball: Ball) -> bool;

    fn probe(ray: &Ray) -> Self::Probe;

    /// Metres to where the ray enters. The ray's limit is ignored.
    fn entry(&self, probe: &Self::Probe) -> Option<f64>;

    /// A box and a radius around it that together hold this volume, but for rounding.
    fn rounded_box(&self) -> (Obb, f64);

    /// A cheap measure that grows with the surface area.
    fn rough_area(&self) -> f64;
}
