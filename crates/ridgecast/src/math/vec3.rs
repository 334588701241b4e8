//! A point or direction in space.

use super::order::{greater, lesser};
use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A point or direction: x east, y north, z up, in metres.
///
/// Functions take `impl Into<Vec3>`, so `[f64; 3]` and `[f32; 3]` pass straight in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vec3 {
    /// East.
    pub x: f64,
    /// North.
    pub y: f64,
    /// Up.
    pub z: f64,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// One metre east.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// One metre north.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// One metre up.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// The vector with these components.
    #[inline]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The right-handed cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The same direction at length 1. The zero vector gives NaN.
    #[inline]
    pub fn normalize(self) -> Self {
        self / self.length()
    }

    /// An upper bound on the length that needs no square root. NaN stays NaN.
    #[inline]
    pub(crate) fn sum_of_magnitudes(self) -> f64 {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    #[inline]
    pub(crate) const fn splat(value: f64) -> Self {
        Self::new(value, value, value)
    }

    #[inline]
    pub(crate) fn times(self, factors: Self) -> Self {
        Self::new(self.x * factors.x, self.y * factors.y, self.z * factors.z)
    }

    #[inline(always)]
    pub(crate) fn over(self, divisors: Self) -> Self {
        Self::new(self.x / divisors.x, self.y / divisors.y, self.z / divisors.z)
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline]
    pub(crate) fn lesser(self, other: Self) -> Self {
        Self::new(lesser(self.x, other.x), lesser(self.y, other.y), lesser(self.z, other.z))
    }

    #[inline]
    pub(crate) fn greater(self, other: Self) -> Self {
        Self::new(greater(self.x, other.x), greater(self.y, other.y), greater(self.z, other.z))
    }

    #[inline]
    pub(crate) fn largest(self) -> f64 {
        greater(greater(self.x, self.y), self.z)
    }

    /// The same direction at length 1, unless it is too short to have one.
    #[inline(always)]
    pub(crate) fn unit(self) -> Option<Self> {
        let squared = self.dot(self);
        (squared >= f64::MIN_POSITIVE).then(|| self / squared.sqrt())
    }

    /// A unit vector at right angles to this one; up, where that will do.
    pub(crate) fn perpendicular(self) -> Self {
        let helper = if self.dominant_axis() == 2 { Self::X } else { Self::Z };
        self.cross(helper).cross(self).unit().unwrap_or(Self::Z)
    }

    /// The first axis of the greatest magnitude.
    #[inline]
    pub(crate) fn dominant_axis(self) -> usize {
        let Self { x, y, z } = self.abs();
        if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) }
    }

    #[inline]
    pub(crate) fn mean(points: &[Self]) -> Self {
        points.iter().fold(Self::ZERO, |sum, &point| sum + point) / points.len() as f64
    }

    /// By x, then y, then z.
    pub(crate) fn total_cmp(self, other: Self) -> std::cmp::Ordering {
        self.x.total_cmp(&other.x).then(self.y.total_cmp(&other.y)).then(self.z.total_cmp(&other.z))
    }

    /// Refuses a point that is not finite, or is past the limit.
    #[inline]
    pub(crate) fn check(self, name: impl FnOnce() -> String) -> Result<(), Error> {
        if self.to_array().iter().all(|value| value.abs() <= MAX_COORDINATE) {
            return Ok(());
        }
        let remedy = format!("use finite coordinates within ±{MAX_COORDINATE:e}");
        Err(Error::invalid(name(), self.to_array(), remedy))
    }
}

impl From<[f64; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl From<Vec3> for [f64; 3] {
    #[inline]
    fn from(vector: Vec3) -> Self {
        vector.to_array()
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Div<f64> for Vec3 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f64) -> Self {
        Self::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }
}
