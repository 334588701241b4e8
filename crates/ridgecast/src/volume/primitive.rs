//! What volumes and trees are fitted to.

use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use crate::math::Vec3;

/// Anything that lies within the convex hull of some points, grown by a radius.
///
/// A point, an array or vector of points (a segment, a triangle), an [`Aabb`](crate::Aabb), a
/// [`Sphere`](crate::Sphere) and an [`Obb`](crate::Obb) are primitives already.
///
/// ```
/// use ridgecast::{Primitive, Vec3};
///
/// struct Capsule { ends: [Vec3; 2], radius: f64 }
///
/// impl Primitive for Capsule {
///     fn points(&self) -> impl Iterator<Item = Vec3> { self.ends.into_iter() }
///     fn radius(&self) -> f64 { self.radius }
/// }
/// ```
pub trait Primitive: Sync {
    /// At least one point, and the same ones on every call.
    fn points(&self) -> impl Iterator<Item = Vec3>;

    /// How far the primitive reaches beyond the hull of its points.
    fn radius(&self) -> f64 {
        0.0
    }
}

impl Primitive for Vec3 {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        std::iter::once(*self)
    }
}

impl<P: Into<Vec3> + Copy + Sync, const N: usize> Primitive for [P; N] {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        self.iter().map(|&point| point.into())
    }
}

impl<P: Into<Vec3> + Copy + Sync> Primitive for Vec<P> {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        self.iter().map(|&point| point.into())
    }
}

/// One point of a primitive, with the primitive's radius.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub centre: Vec3,
    pub radius: f64,
}

#[inline]
pub(crate) fn balls_of(primitive: &impl Primitive) -> impl Iterator<Item = Ball> {
    let radius = primitive.radius();
    primitive.points().map(move |centre| Ball { centre, radius })
}

#[inline]
pub(crate) fn check_length(length: f64, name: impl FnOnce() -> String) -> Result<(), Error> {
    match (0.0..=MAX_COORDINATE).contains(&length) {
        true => Ok(()),
        false => Err(Error::invalid(name(), length, format!("use 0 to {MAX_COORDINATE:e}"))),
    }
}

#[inline]
pub(crate) fn check_primitive(
    primitive: &impl Primitive,
    name: impl Fn() -> String,
) -> Result<(), Error> {
    let mut count = 0;
    for point in primitive.points() {
        point.check(|| format!("point {count} of {}", name()))?;
        count += 1;
    }
    if count == 0 {
        let name = format!("the number of points of {}", name());
        return Err(Error::invalid(name, count, "give at least one"));
    }
    check_length(primitive.radius(), || format!("the radius of {}", name()))
}
