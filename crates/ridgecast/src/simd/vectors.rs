//! Points and directions as x, y, z and zero in one register.
//!
//! Nothing here fuses a multiplication with an addition, and sums have one order, so every
//! instruction set gives the same bits.

use crate::math::Vec3;
use fearless_simd::{Simd, f32x4, f64x4, prelude::*};

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, Vec3 { x, y, z }: Vec3) -> f64x4<S> {
    f64x4::load_array(simd, [x, y, z, 0.0])
}

#[inline(always)]
pub(crate) fn widen<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> f64x4<S> {
    let (low, high) = simd.widen_f32x4(f32x4::load_array(simd, [x, y, z, 0.0]));
    low.combine(high)
}

#[inline(always)]
pub(crate) fn unload<S: Simd>(vector: f64x4<S>) -> Vec3 {
    Vec3::new(vector[0], vector[1], vector[2])
}

#[inline(always)]
pub(crate) fn cross<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> f64x4<S> {
    turn(a * turn(b) - turn(a) * b)
}

/// From x, y, z to y, z, x.
#[inline(always)]
fn turn<S: Simd>(vector: f64x4<S>) -> f64x4<S> {
    let [x, y, z, zero] = vector.to_array();
    f64x4::load_array(vector.simd, [y, z, x, zero])
}

/// The sum of each vector's lanes.
#[inline(always)]
pub(crate) fn sums<S: Simd>(vectors: [f64x4<S>; 4]) -> f64x4<S> {
    let ([a, b, c, d], simd) = (vectors, vectors[0].simd);
    let (first, second) = (pair_sums(a, b), pair_sums(c, d));
    f64x4::load_array(simd, [first[0], first[1], second[0], second[1]])
        + f64x4::load_array(simd, [first[2], first[3], second[2], second[3]])
}

/// Neighbouring lanes added, those of `a` and of `b` in turn.
#[inline(always)]
pub(crate) fn pair_sums<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> f64x4<S> {
    f64x4::load_array(a.simd, [a[0], b[0], a[2], b[2]])
        + f64x4::load_array(a.simd, [a[1], b[1], a[3], b[3]])
}
