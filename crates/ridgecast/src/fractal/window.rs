//! Fills a window of any size, tile by tile. Each tile is refined from the coarsest level on its
//! own, which repeats a little work at its border but keeps all of it in cache.

use super::erosion::{Eroder, RING};
use super::hash::noise;
use super::patch::{LANES, Patch, Span, load};
use super::plan::{Level, Plan};
use super::subdivide::{Row, Subdivider};
use crate::limits::MAX_ITERATIONS;
use crate::math::Region;
use crate::parallel::for_each_chunk;
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, prelude::*};
use std::cell::RefCell;

/// Width and height. Erosion has a wider border and more buffers, so its tiles are squarer.
const PLAIN_TILE: [usize; 2] = [2048, 64];
const ERODED_TILE: [usize; 2] = [256, 128];

#[derive(Default)]
struct Workspace {
    coarse: Patch,
    fine: Patch,
    subdivider: Subdivider,
    eroder: Eroder,
    keys: [Vec<u32>; 2],
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// `out` has one value per sample of `region`, north row first.
pub(crate) fn fill(plan: &Plan, path: SimdPath, region: Region, out: &mut [f32]) {
    let ([west, south], [width, height]) = (region.origin(), region.size());
    let [tile_width, tile_height] = if plan.is_eroded() { ERODED_TILE } else { PLAIN_TILE };
    // Equal shares, or a map of 2^n + 1 would end in a tile that is all border.
    let tile_width = width.div_ceil((width / tile_width).max(1));
    for_each_chunk(out, width.saturating_mul(tile_height), |first, band| {
        let north = south + (height - 1 - first / width) as i64;
        let south = north + 1 - (band.len() / width) as i64;
        WORKSPACE.with_borrow_mut(|workspace| {
            for column in (0..width).step_by(tile_width) {
                let east = west + (width.min(column + tile_width) - 1) as i64;
                let tile = Span { first: [west + column as i64, south], last: [east, north] };
                dispatch!(path, simd => workspace.fill_tile(simd, plan, tile, &mut band[column..], width));
            }
        });
    });
}

impl Workspace {
    #[inline(always)]
    fn fill_tile<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
        tile: Span,
        out: &mut [f32],
        stride: usize,
    ) {
        let mut spans = [Span::default(); MAX_ITERATIONS as usize + 1];
        let mut needed = tile;
        for (span, level) in spans.iter_mut().zip(&plan.levels).rev() {
            *span = needed.widened(if level.erosion.is_some() { RING as i64 } else { 0 });
            needed = span.parents();
        }

        self.lay_coarsest(simd, plan, &plan.levels[0], spans[0]);
        for (number, (level, &span)) in plan.levels.iter().zip(&spans).enumerate().skip(1) {
            if let Some(curve) = &level.base_curve {
                for index in (0..self.coarse.stride * self.coarse.span.len(1)).step_by(LANES) {
                    self.coarse.store(index, curve.apply(load(simd, &self.coarse.values, index)));
                }
            }
            self.subdivider.prepare(simd, plan.style, level, &self.coarse, span);
            self.fine.reshape(span);
            // Rows of a last, uneroded level are final, and leave while they are still in cache.
            let is_final = number + 1 == plan.levels.len() && level.erosion.is_none();
            for row in (0..span.len(1)).rev() {
                let y = span.first[1] + row as i64;
                let heights = self.fine.row_mut(if is_final { 0 } else { row });
                let destination = if is_final {
                    out[(tile.last[1] - y) as usize * stride..].as_ptr()
                } else {
                    heights.as_ptr()
                };
                let row = Row { heights, destination };
                self.subdivider.make_row(simd, plan.style, level, &self.coarse, y, row);
                if is_final {
                    emit_row(
                        simd,
                        plan,
                        self.fine.tail(tile.first[0], span.first[1]),
                        tile,
                        y,
                        out,
                        stride,
                    );
                }
            }
            if is_final {
                return;
            }
            if let Some(erosion) = &level.erosion {
                self.eroder.erode(simd, level, erosion, &mut self.fine);
            }
            std::mem::swap(&mut self.coarse, &mut self.fine);
        }
        for y in tile.first[1]..=tile.last[1] {
            emit_row(simd, plan, self.coarse.tail(tile.first[0], y), tile, y, out, stride);
        }
    }

    #[inline(always)]
    fn lay_coarsest<S: Simd>(&mut self, simd: S, plan: &Plan, level: &Level, span: Span) {
        self.coarse.reshape(span);
        let [west, south] = span.first;
        let [columns, rows] = &mut self.keys;
        level.axes[0].fill_keys(simd, self.coarse.stride, |x| west + x, columns);
        level.axes[1].fill_keys(simd, span.len(1), |y| south + y, rows);
        for (row, &row_key) in rows[..span.len(1)].iter().enumerate() {
            for (heights, x) in
                self.coarse.row_mut(row).chunks_exact_mut(LANES).zip((0..).step_by(LANES))
            {
                let starting = match plan.corners {
                    // Mirroring a single cell makes its corners alternate, and `west` is even.
                    Some(corners) => f32x16::from_fn(simd, |lane| {
                        corners[((south + row as i64) & 1) as usize][lane & 1]
                    }),
                    None => noise(load(simd, columns, x), row_key, level.amplitude),
                };
                starting.store_slice(heights);
            }
        }
    }
}

/// Finishes row `y` of the tile, which `heights` starts with, into its place in `out`.
#[inline(always)]
fn emit_row<S: Simd>(
    simd: S,
    plan: &Plan,
    heights: &[f32],
    tile: Span,
    y: i64,
    out: &mut [f32],
    stride: usize,
) {
    let out = &mut out[(tile.last[1] - y) as usize * stride..][..tile.len(0)];
    let (whole, rest) = out.as_chunks_mut::<LANES>();
    for (out, heights) in whole.iter_mut().zip(heights.as_chunks().0) {
        plan.finish(f32x16::load_array_ref(simd, heights)).store_array(out);
    }
    let last: f32x16<S> = plan.finish(load(simd, heights, whole.len() * LANES));
    rest.copy_from_slice(&last.as_slice()[..rest.len()]);
}
