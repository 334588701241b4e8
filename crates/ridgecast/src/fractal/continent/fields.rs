//! Smooth subdivision and white noise, of which a continent's fields are made.

use crate::fractal::hash::{Axis, Indices, Purpose, noise};
use crate::fractal::patch::{LANES, Patch, Span, load};
use crate::math::{greater, lesser};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::prelude::*;

/// Clamps to 0 to 1, in a form that the compiler vectorises.
#[inline]
pub(super) fn unit(value: f32) -> f32 {
    lesser(greater(value, 0.0), 1.0)
}

/// Subdivides `coarse`, which must reach two points past the parents of `span`. A `sharpness` of 0 gives
/// the cubic B-spline, and 1 the four-point scheme (Dyn, Levin and Gregory, 1987), which keeps the old points.
pub(super) fn subdivide(
    path: SimdPath,
    coarse: &Patch,
    sharpness: f32,
    span: Span,
    fine: &mut Patch,
) {
    let (side, outer) = ((1.0 - sharpness) / 8.0, sharpness / 16.0);
    let old = move |a: f32, b: f32, c: f32| (a + c) * side + b * (1.0 - 2.0 * side);
    let new = move |a: f32, b: f32, c: f32, d: f32| (b + c) * (0.5 + outer) - (a + d) * outer;
    fine.reshape(span);
    let (west, pairs) = ((span.first[0] >> 1) - 1, span.len(0) / 2 + 1);
    let (mut blended, mut row) = (vec![0.0; pairs + 3], vec![[0.0; 2]; pairs]);
    let (blended, row) = (&mut blended[..], &mut row[..]);
    for y in span.first[1]..span.last[1] + 1 {
        let [a, b, c, d] = [-1, 0, 1, 2].map(|up| coarse.tail(west, (y >> 1) + up));
        dispatch!(path, _simd => {
            let count = blended.len();
            let (a, b, c, d) = (&a[..count], &b[..count], &c[..count], &d[..count]);
            for x in 0..count {
                blended[x] = if y & 1 == 0 { old(a[x], b[x], c[x]) } else { new(a[x], b[x], c[x], d[x]) };
            }
            let count = row.len();
            let (a, b, c, d) = (&blended[..count], &blended[1..][..count], &blended[2..][..count], &blended[3..][..count]);
            for x in 0..count {
                row[x] = [old(a[x], b[x], c[x]), new(a[x], b[x], c[x], d[x])];
            }
        });
        fine.row_mut((y - span.first[1]) as usize)[..span.len(0)]
            .copy_from_slice(&row.as_flattened()[(span.first[0] & 1) as usize..][..span.len(0)]);
    }
}

/// The random numbers of one span of one level.
pub(super) struct Noise {
    path: SimdPath,
    span: Span,
    keys: [Vec<u32>; 2],
}

impl Noise {
    pub fn new(path: SimdPath, axes: &[Axis; 2], span: Span) -> Self {
        let mut keys = [Vec::new(), Vec::new()];
        for (axis, keys) in keys.iter_mut().enumerate() {
            let indices = Indices::stepping(span.first[axis], 1);
            dispatch!(path, simd => axes[axis].fill_keys(simd, span.len(axis), indices, keys));
        }
        Self { path, span, keys }
    }

    /// Makes `patch` uniform in ±`amplitude`.
    pub fn fill(&self, purpose: Purpose, amplitude: f32, patch: &mut Patch) {
        patch.reshape(self.span);
        let [columns, rows] = &self.keys;
        dispatch!(self.path, simd => {
            for (row, &key) in rows[..self.span.len(1)].iter().enumerate() {
                let values = patch.row_mut(row);
                for x in (0..columns.len()).step_by(LANES) {
                    noise(load(simd, columns, x), purpose.salt(key), amplitude)
                        .store_slice(&mut values[x..][..LANES]);
                }
            }
        });
    }

    /// Adds noise to `patch`, and overwrites `spare`.
    pub fn add(&self, purpose: Purpose, amplitude: f32, patch: &mut Patch, spare: &mut Patch) {
        self.fill(purpose, amplitude, spare);
        patch.all_mut().iter_mut().zip(spare.all()).for_each(|(value, noise)| *value += noise);
    }
}
