//! Makes a patch of one level: the coarsest from nothing, any other from the level before.

use super::erosion::{Eroder, RING};
use super::hash::{Indices, noise};
use super::patch::{LANES, Patch, Span, load};
use super::plan::{Level, Plan};
use super::subdivide::{Row, Subdivider};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, prelude::*};

/// Working memory.
#[derive(Default)]
pub(super) struct Refiner {
    subdivider: Subdivider,
    eroder: Eroder,
    reshaped: Patch,
    keys: [Vec<u32>; 2],
}

/// Where the finished heights of a span go, north row first.
pub(super) struct Sink<'a> {
    pub span: Span,
    pub heights: &'a mut [f32],
    pub stride: usize,
}

impl Level {
    /// How many extra points this level needs on each side of those that are wanted.
    pub fn ring(&self) -> i64 {
        if self.erosion.is_some() { RING as i64 } else { 0 }
    }

    /// The points of the level before that `wanted` is made from.
    pub fn parents(&self, wanted: Span) -> Span {
        wanted.widened(self.ring()).parents()
    }
}

impl Refiner {
    /// Makes the `wanted` points of a level in `fine`, from a patch that holds their parents. With a
    /// sink, they go there instead.
    #[inline(never)]
    pub fn refine(
        &mut self,
        (plan, path): (&Plan, SimdPath),
        (number, wanted): (usize, Span),
        (coarse, fine): (&Patch, &mut Patch),
        mut sink: Option<&mut Sink<'_>>,
    ) {
        let level = &plan.levels[number];
        fine.reshape(wanted.widened(level.ring()));
        if number == 0 {
            dispatch!(path, simd => self.lay_coarsest(simd, plan, fine));
        } else {
            // Uneroded rows are final, and leave while they are still in cache.
            let early = sink.take_if(|_| level.erosion.is_none());
            dispatch!(path, simd => self.subdivide(simd, (plan, path), level, coarse, fine, early));
            if let Some(erosion) = &level.erosion {
                dispatch!(path, simd => self.eroder.erode(simd, level, erosion, fine));
            }
        }
        if let Some(sink) = sink {
            sink.drain(plan, path, fine);
        }
    }

    #[inline(always)]
    fn subdivide<S: Simd>(
        &mut self,
        simd: S,
        (plan, path): (&Plan, SimdPath),
        level: &Level,
        coarse: &Patch,
        fine: &mut Patch,
        mut sink: Option<&mut Sink<'_>>,
    ) {
        let (span, mut coarse) = (fine.span, coarse);
        if let Some(curve) = &level.base_curve {
            self.reshaped.reshape(coarse.span);
            for index in (0..coarse.stride * coarse.span.len(1)).step_by(LANES) {
                self.reshaped.store(index, curve.apply(load(simd, &coarse.values, index)));
            }
            coarse = &self.reshaped;
        }
        self.subdivider.prepare(simd, plan.style, level, coarse, span);
        for row in (0..span.len(1)).rev() {
            let y = span.first[1] + row as i64;
            let heights = fine.row_mut(if sink.is_some() { 0 } else { row });
            let destination = sink.as_mut().map_or(heights.as_ptr(), |sink| sink.row(y).as_ptr());
            let row = Row { heights, destination };
            self.subdivider.make_row(simd, plan.style, level, coarse, y, row);
            if let Some(sink) = &mut sink {
                sink.take_row(plan, path, fine.tail(sink.span.first[0], span.first[1]), y);
            }
        }
    }

    #[inline(always)]
    fn lay_coarsest<S: Simd>(&mut self, simd: S, plan: &Plan, patch: &mut Patch) {
        let (span, level) = (patch.span, &plan.levels[0]);
        let [west, south] = span.first;
        if let Some(guide) = &plan.guide {
            for (row, y) in (south..=span.last[1]).enumerate() {
                for (height, x) in patch.row_mut(row).iter_mut().zip(west..=span.last[0]) {
                    *height = guide.at([x, y]);
                }
            }
            return;
        }
        let [columns, rows] = &mut self.keys;
        level.axes[0].fill_keys(simd, patch.stride, Indices::stepping(west, 1), columns);
        level.axes[1].fill_keys(simd, span.len(1), Indices::stepping(south, 1), rows);
        for (row, &row_key) in rows[..span.len(1)].iter().enumerate() {
            for (heights, x) in patch.row_mut(row).chunks_exact_mut(LANES).zip((0..).step_by(LANES))
            {
                noise(load(simd, columns, x), row_key, level.amplitude).store_slice(heights);
            }
        }
    }
}

impl Sink<'_> {
    /// The sink of some of its points.
    pub fn part(&mut self, span: Span) -> Sink<'_> {
        let [column, row] = [span.first[0] - self.span.first[0], self.span.last[1] - span.last[1]];
        let heights = &mut self.heights[row as usize * self.stride + column as usize..];
        Sink { span, heights, stride: self.stride }
    }

    /// Takes all its rows from a patch of the last level.
    pub fn drain(&mut self, plan: &Plan, path: SimdPath, patch: &Patch) {
        let Span { first: [west, south], last: [_, north] } = self.span;
        for y in south..north + 1 {
            self.take_row(plan, path, patch.tail(west, y), y);
        }
    }

    #[inline(always)]
    fn row(&mut self, y: i64) -> &mut [f32] {
        &mut self.heights[(self.span.last[1] - y) as usize * self.stride..][..self.span.len(0)]
    }

    /// Finishes row `y`, which `heights` starts with.
    fn take_row(&mut self, plan: &Plan, path: SimdPath, heights: &[f32], y: i64) {
        let (whole, rest) = self.row(y).as_chunks_mut::<LANES>();
        dispatch!(path, simd => {
            for (out, heights) in whole.iter_mut().zip(heights.as_chunks().0) {
                plan.finish(f32x16::load_array_ref(simd, heights)).store_array(out);
            }
            let last = plan.finish(load(simd, heights, whole.len() * LANES));
            rest.copy_from_slice(&last.as_slice()[..rest.len()]);
        });
    }
}
