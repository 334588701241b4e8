//! Rays as a structure of arrays: eight side by side, one in each lane of `f64` vectors.

use super::real::{Rays, Vectors};
use crate::math::Ray;
use fearless_simd::{Simd, f32x16, f64x4, f64x8, prelude::*};

pub(crate) const BUNDLE_SIZE: usize = 8;
/// Two bundles fill the lanes of an `f32` vector.
pub(crate) const PACKET_SIZE: usize = 2 * BUNDLE_SIZE;

pub(crate) type Bundle<S> = Rays<f64x8<S>>;

impl<S: Simd> Bundle<S> {
    #[inline(always)]
    fn new(simd: S, rays: &[Ray; BUNDLE_SIZE]) -> Self {
        // Each row has four fields of two rays.
        let mut rows = [[f64x8::splat(simd, 0.0); 4]; 2];
        for (row, [one, other]) in rays.as_chunks().0.iter().enumerate() {
            let (one, other) = (halves(simd, one), halves(simd, other));
            (rows[0][row], rows[1][row]) = (one[0].combine(other[0]), one[1].combine(other[1]));
        }
        let [x, y, z, step_x] = deinterleaved(deinterleaved(rows[0]));
        let [step_y, step_z, step_length, max_distance] = deinterleaved(deinterleaved(rows[1]));
        Self {
            origin: Vectors([x, y, z]),
            step: Vectors([step_x, step_y, step_z]),
            step_length,
            max_distance,
        }
    }

    #[inline(always)]
    pub fn pair(simd: S, rays: &[Ray; PACKET_SIZE]) -> [Self; 2] {
        let halves = rays.as_chunks().0;
        [Self::new(simd, &halves[0]), Self::new(simd, &halves[1])]
    }
}

/// One to sixteen rays as a whole packet. A short one is copied to `spare`, and filled with its last ray.
#[inline(always)]
pub(crate) fn padded<'a>(
    rays: &'a [Ray],
    spare: &'a mut Option<[Ray; PACKET_SIZE]>,
) -> &'a [Ray; PACKET_SIZE] {
    match rays.as_array() {
        Some(whole) => whole,
        None => spare.insert(std::array::from_fn(|lane| rays[lane.min(rays.len() - 1)])),
    }
}

/// Rounds the vectors of two bundles to `f32`, and joins them.
#[inline(always)]
pub(crate) fn narrow_pair<S: Simd>(
    first: &Vectors<f64x8<S>>,
    second: &Vectors<f64x8<S>>,
) -> [f32x16<S>; 3] {
    let ([x, y, z], [u, v, w], simd) = (first.0, second.0, first.0[0].simd);
    [simd.narrow_f64x8(x, u), simd.narrow_f64x8(y, v), simd.narrow_f64x8(z, w)]
}

/// The even lanes of all rows, and then the odd ones.
#[inline(always)]
fn deinterleaved<S: Simd>([a, b, c, d]: [f64x8<S>; 4]) -> [f64x8<S>; 4] {
    let (ab, cd) = (a.deinterleave(b), c.deinterleave(d));
    [ab.0, cd.0, ab.1, cd.1]
}

/// A ray's first four fields, and its last four.
#[inline(always)]
fn halves<S: Simd>(simd: S, ray: &Ray) -> [f64x4<S>; 2] {
    let Ray { origin, step, step_length, max_distance } = *ray;
    [
        f64x4::load_array(simd, [origin.x, origin.y, origin.z, step.x]),
        f64x4::load_array(simd, [step.y, step.z, step_length, max_distance]),
    ]
}
