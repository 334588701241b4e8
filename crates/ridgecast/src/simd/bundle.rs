//! Eight rays side by side, one in each lane of `f64` vectors.
//!
//! Products and sums come in the order that [`Vec3`] and [`vectors`](super::vectors) use, so each lane gets the bits
//! of a lone ray.

use crate::math::{Ray, Vec3};
use fearless_simd::{Simd, f32x16, f64x8, prelude::*};

pub(crate) const BUNDLE_SIZE: usize = 8;
/// Two bundles fill the lanes of an `f32` vector.
pub(crate) const PACKET_SIZE: usize = 2 * BUNDLE_SIZE;

/// Eight points or directions.
#[derive(Clone, Copy)]
pub(crate) struct Vec3s<S: Simd>(pub [f64x8<S>; 3]);

impl<S: Simd> Vec3s<S> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn scaled(&self, factors: Vec3) -> Self {
        Self([self.0[0] * factors.x, self.0[1] * factors.y, self.0[2] * factors.z])
    }

    #[inline(always)]
    pub fn minus(&self, point: Vec3) -> Self {
        Self([self.0[0] - point.x, self.0[1] - point.y, self.0[2] - point.z])
    }

    #[inline(always)]
    pub fn dot(&self, other: Vec3) -> f64x8<S> {
        self.0[0] * other.x + self.0[1] * other.y + self.0[2] * other.z
    }

    #[inline(always)]
    pub fn cross(&self, other: &Self) -> Self {
        let ([x, y, z], [u, v, w]) = (self.0, other.0);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline(always)]
    pub fn sum_of_magnitudes(&self) -> f64x8<S> {
        self.0[0].abs() + self.0[1].abs() + self.0[2].abs()
    }
}

/// The fields of [`Ray`].
#[derive(Clone, Copy)]
pub(crate) struct Bundle<S: Simd> {
    pub origin: Vec3s<S>,
    pub step: Vec3s<S>,
    pub step_length: f64x8<S>,
    pub max_distance: f64x8<S>,
}

impl<S: Simd> Bundle<S> {
    #[inline(always)]
    pub fn new(simd: S, rays: &[Ray; BUNDLE_SIZE]) -> Self {
        let mut rows = [f64x8::splat(simd, 0.0); BUNDLE_SIZE];
        for (row, &Ray { origin: from, step, step_length, max_distance }) in
            rows.iter_mut().zip(rays)
        {
            let fields =
                [from.x, from.y, from.z, step.x, step.y, step.z, step_length, max_distance];
            *row = f64x8::load_array(simd, fields);
        }
        let [x, y, z, step_x, step_y, step_z, step_length, max_distance] =
            dealt(dealt(dealt(rows)));
        Self {
            origin: Vec3s([x, y, z]),
            step: Vec3s([step_x, step_y, step_z]),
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

/// Sixteen vectors in `f32`, by axis.
#[inline(always)]
pub(crate) fn narrow_pair<S: Simd>(first: &Vec3s<S>, second: &Vec3s<S>) -> [f32x16<S>; 3] {
    let ([x, y, z], [u, v, w], simd) = (first.0, second.0, first.0[0].simd);
    [simd.narrow_f64x8(x, u), simd.narrow_f64x8(y, v), simd.narrow_f64x8(z, w)]
}

/// The even lanes of all rows, and then the odd ones. Three such deals turn rows into columns.
#[inline(always)]
fn dealt<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    let (ab, cd, ef, gh) =
        (a.deinterleave(b), c.deinterleave(d), e.deinterleave(f), g.deinterleave(h));
    [ab.0, cd.0, ef.0, gh.0, ab.1, cd.1, ef.1, gh.1]
}
