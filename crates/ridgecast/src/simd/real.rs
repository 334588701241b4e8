//! `f64` arithmetic for one ray or for eight, so that each triangle test is written once.
//!
//! Nothing here fuses a multiplication with an addition, and sums have one order. A lane therefore
//! gets the same bits as a single ray, on every instruction set.

use crate::math::{self, Ray, Vec3};
use fearless_simd::{Simd, f32x8, f64x8, mask64x8, prelude::*};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

/// One `f64`, or a vector with one for each ray.
pub(crate) trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// The result of a comparison.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;

    fn magnitude(self) -> Self;

    fn square_root(self) -> Self;

    /// 1 or -1, by the sign bit.
    fn sign(self) -> Self;

    fn exceeds(self, other: Self) -> Self::Mask;

    /// As [`math::lesser`]. Unlike `min`, it treats NaN and the two zeros alike everywhere.
    fn lesser(self, other: Self) -> Self;

    fn greater(self, other: Self) -> Self;

    /// `choices[1]` where the mask is set, and `choices[0]` elsewhere, without a branch.
    fn choose(mask: Self::Mask, choices: &[f64; 2]) -> Self;
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn sign(self) -> Self {
        1.0_f64.copysign(self)
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> bool {
        self > other
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        math::lesser(self, other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        math::greater(self, other)
    }

    #[inline(always)]
    fn choose(mask: bool, choices: &[f64; 2]) -> Self {
        choices[usize::from(mask)]
    }
}

impl<S: Simd> Real for f64x8<S> {
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.simd.abs_f64x8(self)
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.simd.sqrt_f64x8(self)
    }

    #[inline(always)]
    fn sign(self) -> Self {
        self.simd.copysign_f64x8(self.simd.splat_f64x8(1.0), self)
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> Self::Mask {
        self.simd.simd_lt_f64x8(other, self)
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        other.exceeds(self).select(self, other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.exceeds(other).select(self, other)
    }

    #[inline(always)]
    fn choose(mask: Self::Mask, choices: &[f64; 2]) -> Self {
        let simd = mask.token();
        mask.select(simd.splat_f64x8(choices[1]), simd.splat_f64x8(choices[0]))
    }
}

/// A point or a direction for each ray, by axis.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<R>(pub [R; 3]);

impl<R: Real> Vectors<R> {
    #[inline(always)]
    pub fn scaled(&self, factors: Vec3) -> Self {
        Self([self.0[0] * factors.x, self.0[1] * factors.y, self.0[2] * factors.z])
    }

    #[inline(always)]
    pub fn minus(&self, point: Vec3) -> Self {
        Self([self.0[0] - point.x, self.0[1] - point.y, self.0[2] - point.z])
    }

    #[inline(always)]
    pub fn dot(&self, other: Vec3) -> R {
        self.0[0] * other.x + self.0[1] * other.y + self.0[2] * other.z
    }

    #[inline(always)]
    pub fn times(&self, factors: R) -> Self {
        Self([self.0[0] * factors, self.0[1] * factors, self.0[2] * factors])
    }

    #[inline(always)]
    pub fn minus_each(&self, other: &Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }

    #[inline(always)]
    pub fn dot_each(&self, other: &Self) -> R {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    /// The coordinates along three axes.
    #[inline(always)]
    pub fn along(&self, [x, y, z]: &[Vec3; 3]) -> Self {
        Self([self.dot(*x), self.dot(*y), self.dot(*z)])
    }

    #[inline(always)]
    pub fn cross(&self, other: &Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline(always)]
    pub fn sum_of_magnitudes(&self) -> R {
        self.0[0].magnitude() + self.0[1].magnitude() + self.0[2].magnitude()
    }
}

impl<S: Simd> Vectors<f64x8<S>> {
    #[inline(always)]
    pub fn widened([x, y, z]: [f32x8<S>; 3]) -> Self {
        let (xy, zz) = (x.simd.widen_f32x16(x.combine(y)), x.simd.widen_f32x16(z.combine(z)));
        Self([xy.0, xy.1, zz.0])
    }

    #[inline(always)]
    pub fn narrowed(&self) -> [f32x8<S>; 3] {
        [narrowed(self.0[0]), narrowed(self.0[1]), narrowed(self.0[2])]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }
}

#[inline(always)]
pub(crate) fn narrowed<S: Simd>(numbers: f64x8<S>) -> f32x8<S> {
    numbers.simd.narrow_f64x8(numbers, numbers).split().0
}

/// The fields of [`Ray`], for each ray.
#[derive(Clone, Copy)]
pub(crate) struct Rays<R> {
    pub origin: Vectors<R>,
    pub step: Vectors<R>,
    pub step_length: R,
    pub max_distance: R,
}

impl From<&Ray> for Rays<f64> {
    #[inline(always)]
    fn from(&Ray { origin, step, step_length, max_distance }: &Ray) -> Self {
        let (origin, step) = (Vectors(origin.to_array()), Vectors(step.to_array()));
        Self { origin, step, step_length, max_distance }
    }
}
