//! One iteration of diamond-square, a row at a time (Fournier, Fussell and Carpenter, 1982).
//!
//! `point.rs` does the same sums for a single point, and must keep the same order.

use super::hash::{Indices, noise};
use super::patch::{LANES, Patch, Span, load, store_interleaved};
use super::plan::Level;
use super::recipe::Style;
use crate::memory::prefetch;
use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

/// Working memory for making the rows of one level from the level before.
#[derive(Default)]
pub(super) struct Subdivider {
    span: Span,
    /// Of the columns 0, 2, 4, ... of the span.
    even_keys: Vec<u32>,
    /// Of the columns -1, 1, 3, ...
    odd_keys: Vec<u32>,
    /// Of the rows -1, 0, 1, ...
    row_keys: Vec<u32>,
    /// Classic style: the centre of each coarse cell, under the index of its south-west corner.
    centres: Patch,
    /// Smooth style: the coarse columns, averaged to the current row.
    blended: Vec<f32>,
}

/// Room for one row.
pub(super) struct Row<'a> {
    /// The span's width, rounded up to two vectors.
    pub heights: &'a mut [f32],
    /// Where the heights will be copied next. Fetching that memory while they are worked out
    /// hides the wait for it.
    pub destination: *const f32,
}

impl<'a> Row<'a> {
    /// Each pair of vectors, with the index of its first coarse point.
    #[inline(always)]
    fn pairs(self) -> impl Iterator<Item = (&'a mut [f32], usize)> {
        self.heights.chunks_exact_mut(2 * LANES).enumerate().map(move |(pair, heights)| {
            prefetch(self.destination.wrapping_add(2 * pair * LANES));
            prefetch(self.destination.wrapping_add((2 * pair + 1) * LANES));
            (heights, pair * LANES)
        })
    }
}

impl Subdivider {
    /// `span` must start on an even column, and `coarse` must cover its parents.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        style: Style,
        level: &Level,
        coarse: &Patch,
        span: Span,
    ) {
        debug_assert!(span.first[0] % 2 == 0 && coarse.span.contains(span.parents()));
        self.span = span;
        let [west, south] = span.first;
        let pairs = span.len(0).next_multiple_of(2 * LANES) / 2;
        level.axes[0].fill_keys(simd, pairs, Indices::stepping(west, 2), &mut self.even_keys);
        level.axes[0].fill_keys(
            simd,
            pairs + 1,
            Indices::stepping(west - 1, 2),
            &mut self.odd_keys,
        );
        level.axes[1].fill_keys(
            simd,
            span.len(1) + 2,
            Indices::stepping(south - 1, 1),
            &mut self.row_keys,
        );
        match style {
            Style::Smooth => self.blended.resize(pairs + LANES, 0.0),
            Style::Classic => self.diamond_step(simd, level, coarse),
        }
    }

    /// Writes row `y` into `out`.
    #[inline(always)]
    pub fn make_row<S: Simd>(
        &mut self,
        simd: S,
        style: Style,
        level: &Level,
        coarse: &Patch,
        y: i64,
        out: Row<'_>,
    ) {
        match style {
            Style::Smooth => self.smooth_row(simd, level, coarse, y, out),
            Style::Classic => self.square_step(simd, level, coarse, y, out),
        }
    }

    #[inline(always)]
    fn row_key(&self, y: i64) -> u32 {
        self.row_keys[(y - self.span.first[1] + 1) as usize]
    }

    /// Each cell's centre is the mean of its corners, displaced.
    #[inline(always)]
    fn diamond_step<S: Simd>(&mut self, simd: S, level: &Level, coarse: &Patch) {
        let cells = Span {
            first: self.span.first.map(|index| (index - 1) >> 1),
            last: self.span.last.map(|index| index >> 1),
        };
        self.centres.reshape(cells);
        for (row, y) in (cells.first[1]..=cells.last[1]).enumerate() {
            let (south, north) =
                (coarse.tail(cells.first[0], y), coarse.tail(cells.first[0], y + 1));
            let row_key = self.row_key(2 * y + 1);
            let centres = self.centres.row_mut(row).chunks_exact_mut(LANES);
            for (x, centres) in (0..cells.len(0)).step_by(LANES).zip(centres) {
                let sum = pair_sum(simd, south, x) + pair_sum(simd, north, x);
                let displacement =
                    noise(load(simd, &self.odd_keys, x), row_key, level.diamond_amplitude);
                (sum * 0.25 + displacement).store_slice(centres);
            }
        }
    }

    /// Each edge's midpoint is the mean of its two corners and two centres, displaced.
    #[inline(always)]
    fn square_step<S: Simd>(&self, simd: S, level: &Level, coarse: &Patch, y: i64, out: Row<'_>) {
        let (west, row) = (self.span.first[0] >> 1, y >> 1);
        let row_key = self.row_key(y);
        let corners = coarse.tail(west, row);
        let (pairs, amplitude) = (out.pairs(), level.amplitude);
        if y & 1 == 0 {
            let (below, above) = (self.centres.tail(west, row - 1), self.centres.tail(west, row));
            for (out, x) in pairs {
                let centres =
                    load::<S, f32x16<S>>(simd, below, x) + load::<S, f32x16<S>>(simd, above, x);
                let displacement = noise(load(simd, &self.odd_keys, x + 1), row_key, amplitude);
                let midpoints = (pair_sum(simd, corners, x) + centres) * 0.25 + displacement;
                store_interleaved(load(simd, corners, x), midpoints, out);
            }
        } else {
            let (north, centres) = (coarse.tail(west, row + 1), self.centres.tail(west - 1, row));
            for (out, x) in pairs {
                let ends =
                    load::<S, f32x16<S>>(simd, corners, x) + load::<S, f32x16<S>>(simd, north, x);
                let displacement = noise(load(simd, &self.even_keys, x), row_key, amplitude);
                let midpoints = (ends + pair_sum(simd, centres, x)) * 0.25 + displacement;
                store_interleaved(midpoints, load(simd, centres, x + 1), out);
            }
        }
    }

    /// The diamond step, the square step and the smoothing of old points add up to Catmull-Clark
    /// subdivision, which on a grid is one rule applied along each axis in turn.
    #[inline(always)]
    fn smooth_row<S: Simd>(
        &mut self,
        simd: S,
        level: &Level,
        coarse: &Patch,
        y: i64,
        out: Row<'_>,
    ) {
        let (west, row) = ((self.span.first[0] >> 1) - 1, y >> 1);
        let [south, middle, north] = [row - 1, row, row + 1].map(|row| coarse.tail(west, row));
        let vectors = self
            .blended
            .as_chunks_mut::<LANES>()
            .0
            .iter_mut()
            .zip(middle.as_chunks().0)
            .zip(north.as_chunks().0);
        if y & 1 == 0 {
            for (((blended, middle), north), south) in vectors.zip(south.as_chunks().0) {
                let (middle, north) =
                    (f32x16::load_array_ref(simd, middle), f32x16::load_array_ref(simd, north));
                at_old_point(f32x16::load_array_ref(simd, south), middle, north)
                    .store_array(blended);
            }
        } else {
            for ((blended, middle), north) in vectors {
                between(f32x16::load_array_ref(simd, middle), f32x16::load_array_ref(simd, north))
                    .store_array(blended);
            }
        }
        let (row_key, amplitude) = (u32x16::splat(simd, self.row_key(y)), level.amplitude);
        for (out, x) in out.pairs() {
            let blended = &self.blended[x..][..LANES + 2];
            let (west, middle, east) =
                (load(simd, blended, 0), load(simd, blended, 1), load(simd, blended, 2));
            let even = at_old_point(west, middle, east)
                + noise(load(simd, &self.even_keys, x), row_key, amplitude);
            let odd = between(middle, east)
                + noise(load(simd, &self.odd_keys, x + 1), row_key, amplitude);
            store_interleaved(even, odd, out);
        }
    }
}

#[inline(always)]
fn at_old_point<S: Simd>(before: f32x16<S>, middle: f32x16<S>, after: f32x16<S>) -> f32x16<S> {
    ((before + after) + middle * 6.0) * 0.125
}

#[inline(always)]
fn between<S: Simd>(before: f32x16<S>, after: f32x16<S>) -> f32x16<S> {
    (before + after) * 0.5
}

#[inline(always)]
fn pair_sum<S: Simd>(simd: S, row: &[f32], x: usize) -> f32x16<S> {
    let row = &row[x..][..=LANES];
    load::<S, f32x16<S>>(simd, row, 0) + load::<S, f32x16<S>>(simd, row, 1)
}
