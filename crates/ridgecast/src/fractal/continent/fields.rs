//! Smooth subdivision and white noise, of which a continent's fields are made.

use crate::fractal::hash::{Axis, Indices, Purpose, noise};
use crate::fractal::patch::{LANES, Patch, Span, load, store_interleaved};
use crate::math::{greater, lesser};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, prelude::*};

/// Clamps to 0 to 1, in a form that the compiler vectorises.
#[inline]
pub(super) fn unit(value: f32) -> f32 {
    lesser(greater(value, 0.0), 1.0)
}

/// Subdivides `coarse`, which must reach two points past the parents of `span`. That must start on an even
/// column. A `sharpness` of 0 gives the cubic B-spline, and 1 the four-point scheme (Dyn, Levin and Gregory, 1987),
/// which keeps the old points.
pub(super) fn subdivide(
    path: SimdPath,
    coarse: &Patch,
    sharpness: f32,
    span: Span,
    fine: &mut Patch,
) {
    debug_assert!(span.first[0] % 2 == 0);
    let (side, outer) = ((1.0 - sharpness) / 8.0, sharpness / 16.0);
    fine.reshape(span);
    let west = (span.first[0] >> 1) - 1;
    let mut blended = vec![0.0; fine.stride / 2 + LANES];
    dispatch!(path, simd => {
        for (row, y) in (span.first[1]..span.last[1] + 1).enumerate() {
            let first = coarse.index([west, (y >> 1) - 1]);
            for x in (0..blended.len()).step_by(LANES) {
                let points = in_a_row(simd, &coarse.values[first + x..], coarse.stride);
                let value = if y & 1 == 0 { at_old_point(points, side) } else { between(points, outer) };
                value.store_slice(&mut blended[x..][..LANES]);
            }
            for (pair, out) in fine.row_mut(row).chunks_exact_mut(2 * LANES).enumerate() {
                let points = in_a_row(simd, &blended[pair * LANES..], 1);
                store_interleaved(at_old_point(points, side), between(points, outer), out);
            }
        }
    });
}

#[inline(always)]
fn in_a_row<S: Simd>(simd: S, values: &[f32], step: usize) -> [f32x16<S>; 4] {
    let values = &values[..3 * step + LANES];
    [
        load(simd, values, 0),
        load(simd, values, step),
        load(simd, values, 2 * step),
        load(simd, values, 3 * step),
    ]
}

/// At the second of four points.
#[inline(always)]
fn at_old_point<S: Simd>([a, b, c, _]: [f32x16<S>; 4], side: f32) -> f32x16<S> {
    (a + c) * side + b * (1.0 - 2.0 * side)
}

/// Between the middle two.
#[inline(always)]
fn between<S: Simd>([a, b, c, d]: [f32x16<S>; 4], outer: f32) -> f32x16<S> {
    (b + c) * (0.5 + outer) - (a + d) * outer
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
