//! A validated ray.

use super::Vec3;
use crate::error::Error;
use crate::limits::MAX_COORDINATE;

pub(super) const EXPONENT_BITS: u64 = 0x7ff << 52;

/// A half-line, or the part of it within a distance limit. Both ends belong to it.
///
/// ```
/// # use ridgecast::Ray;
/// let ray = Ray::new([0.0, 0.0, 900.0], [1.0, 0.2, -0.3])?.with_max_distance(5_000.0)?;
/// assert!(Ray::new([0.0, 0.0, 900.0], [0.0, 0.0, 0.0]).is_err());
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(crate) origin: Vec3,
    /// The caller's direction times a power of two that brings its length between 1/2 and 4.
    /// Normalising would round it, and a ray aimed exactly at a vertex would no longer meet it.
    /// The parameter `t` of the engine's ray tests counts these steps.
    pub(crate) step: Vec3,
    pub(crate) step_length: f64,
    pub(crate) max_distance: f64,
}

impl Ray {
    /// A ray without a distance limit. The direction may have any length but zero.
    ///
    /// # Errors
    /// If a component is NaN or infinite, the origin is past
    /// [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE), or the direction is zero.
    #[inline]
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Result<Self, Error> {
        let (origin, mut step) = (origin.into(), direction.into());
        let mut squared_length = step.dot(step);
        if !is_usual(origin, squared_length) {
            check_origin(origin)?;
            step = rescale(step)?;
            squared_length = step.dot(step);
        }
        Ok(Self { origin, step, step_length: squared_length.sqrt(), max_distance: f64::INFINITY })
    }

    /// The segment from `start` to `end`, as for a line of sight.
    ///
    /// # Errors
    /// As [`Ray::new`], so also if the two points are the same.
    #[inline]
    pub fn between(start: impl Into<Vec3>, end: impl Into<Vec3>) -> Result<Self, Error> {
        let start = start.into();
        let span = end.into() - start;
        Self::new(start, span)?.with_max_distance(span.length())
    }

    /// The same ray, blind to anything farther than `metres` from its origin.
    ///
    /// # Errors
    /// If the limit is negative or NaN. Infinity means no limit.
    #[inline]
    pub fn with_max_distance(self, metres: f64) -> Result<Self, Error> {
        if metres >= 0.0 {
            Ok(Self { max_distance: metres, ..self })
        } else {
            Err(Error::invalid("the ray's maximum distance", metres, "use zero or more metres"))
        }
    }

    #[inline(always)]
    pub(crate) fn is_vertical(&self) -> bool {
        (self.step.x == 0.0) & (self.step.y == 0.0)
    }

    /// Where the ray starts.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The direction, at length 1.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        self.step / self.step_length
    }

    /// The distance limit in metres, or infinity.
    #[inline]
    pub fn max_distance(&self) -> f64 {
        self.max_distance
    }

    /// The point `distance` metres along the ray.
    #[inline]
    pub fn point_at(&self, distance: f64) -> Vec3 {
        self.origin + self.step * (distance / self.step_length)
    }
}

/// Appends the rays with these origins, directions and limits, as [`Ray::new`] and [`Ray::with_max_distance`]
/// would make them. Checking them all at the end keeps branches and copies out of the loop.
///
/// # Errors
/// Those of the first bad ray. The list then ends before it.
#[inline]
pub fn extend_rays(
    rays: &mut Vec<Ray>,
    lines: impl Iterator<Item = (Vec3, Vec3, f64)>,
) -> Result<(), Error> {
    let (first, mut are_usual) = (rays.len(), true);
    rays.extend(lines.map(|(origin, step, max_distance)| {
        let squared_length = step.dot(step);
        are_usual &= is_usual(origin, squared_length) & (max_distance >= 0.0);
        Ray { origin, step, step_length: squared_length.sqrt(), max_distance }
    }));
    for place in first..if are_usual { first } else { rays.len() } {
        let Ray { origin, step, max_distance, .. } = rays[place];
        rays[place] = Ray::new(origin, step)
            .and_then(|ray| ray.with_max_distance(max_distance))
            .inspect_err(|_| rays.truncate(place))?;
    }
    Ok(())
}

/// Whether a ray needs neither a closer check nor another length.
#[inline(always)]
fn is_usual(origin: Vec3, squared_length: f64) -> bool {
    (origin.sum_of_magnitudes() <= MAX_COORDINATE) & (0.25..16.0).contains(&squared_length)
}

fn check_origin(origin: Vec3) -> Result<(), Error> {
    origin.check(|| "the ray's origin".to_owned())
}

/// Scales by a power of two, exactly, so that the largest component lies in [1, 2).
fn rescale(direction: Vec3) -> Result<Vec3, Error> {
    let components = direction.to_array();
    let largest = components.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    if largest == 0.0 || !components.iter().all(|value| value.is_finite()) {
        let remedy = "use finite components, not all of them zero";
        return Err(Error::invalid("the ray's direction", components, remedy));
    }
    if largest.is_subnormal() {
        return rescale(direction / f64::MIN_POSITIVE);
    }
    Ok(direction / f64::from_bits(largest.to_bits() & EXPONENT_BITS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_finite_length_gives_the_same_direction() {
        for scale in [f64::from_bits(1), 1e-200, 0.1, 1.0, 1e200, f64::MAX / 4.0] {
            let ray = Ray::new(Vec3::ZERO, Vec3::new(3.0, 0.0, -4.0) * scale).unwrap();
            assert!((ray.direction() - Vec3::new(0.6, 0.0, -0.8)).length() < 1e-15, "{scale}");
        }
    }

    #[test]
    fn bad_rays_name_the_value() {
        let message = |origin: [f64; 3], direction: [f64; 3]| {
            Ray::new(origin, direction).unwrap_err().to_string()
        };
        let down = [0.0, 0.0, -1.0];
        assert!(message([0.0; 3], [0.0; 3]).contains("direction is [0.0, 0.0, 0.0]"));
        assert!(message([0.0; 3], [1.0, f64::NAN, 0.0]).contains("direction is [1.0, NaN"));
        assert!(message([0.0; 3], [f64::INFINITY, 0.0, 0.0]).contains("direction is [inf"));
        assert!(message([0.0, f64::NAN, 0.0], down).contains("origin is [0.0, NaN"));
        assert!(message([1e16, 0.0, 0.0], down).contains("within ±1e15"));
        let ray = Ray::new(Vec3::ZERO, down).unwrap();
        assert!(ray.with_max_distance(-1.0).is_err());
        assert!(ray.with_max_distance(f64::NAN).is_err());
    }
}
