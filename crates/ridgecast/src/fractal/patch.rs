//! A rectangle of one level's points, laid out for whole vectors.

use fearless_simd::{Simd, SimdBase, f32x16};

pub(super) const LANES: usize = 16;

/// Lattice indices on one level, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub first: [i64; 2],
    pub last: [i64; 2],
}

impl Span {
    pub fn len(self, axis: usize) -> usize {
        (self.last[axis] - self.first[axis] + 1) as usize
    }

    pub fn contains(self, other: Self) -> bool {
        (0..2).all(|axis| {
            self.first[axis] <= other.first[axis] && other.last[axis] <= self.last[axis]
        })
    }

    pub fn grown(self, ring: i64) -> Self {
        Self {
            first: self.first.map(|index| index - ring),
            last: self.last.map(|index| index + ring),
        }
    }

    /// Adds `ring` points on every side, then moves the west edge to an even column, since
    /// subdivision makes columns in pairs.
    pub fn widened(self, ring: i64) -> Self {
        let Self { first: [x, y], last } = self.grown(ring);
        Self { first: [x & !1, y], last }
    }

    /// The points of the coarser level that these are averaged from.
    pub fn parents(self) -> Self {
        Self {
            first: self.first.map(|index| (index >> 1) - 1),
            last: self.last.map(|index| (index >> 1) + 1),
        }
    }
}

/// Rows run south to north. Kernels work in whole vectors, so they read and write past a row's
/// last point; what stands there is stale, and never reaches a point that counts.
#[derive(Default)]
pub(super) struct Patch {
    pub span: Span,
    pub stride: usize,
    pub values: Vec<f32>,
}

impl Patch {
    /// Leaves the contents stale.
    pub fn reshape(&mut self, span: Span) {
        self.span = span;
        self.stride = span.len(0).next_multiple_of(2 * LANES);
        let needed = self.stride * span.len(1) + 4 * LANES;
        if self.values.len() < needed {
            self.values.resize(needed, 0.0);
        }
    }

    /// Everything from the point (x, y) onward.
    #[inline(always)]
    pub fn tail(&self, x: i64, y: i64) -> &[f32] {
        &self.values
            [(y - self.span.first[1]) as usize * self.stride + (x - self.span.first[0]) as usize..]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.stride..][..self.stride]
    }

    /// The sixteen points from `index` on, with those around each.
    #[inline(always)]
    pub fn around<S: Simd>(&self, simd: S, index: usize) -> Around<S> {
        let south = &self.values[index - self.stride - 1..][..LANES + 2];
        let middle = &self.values[index - 1..][..LANES + 2];
        let north = &self.values[index + self.stride - 1..][..LANES + 2];
        Around {
            centre: load(simd, middle, 1),
            sides: [
                load(simd, middle, 0),
                load(simd, middle, 2),
                load(simd, south, 1),
                load(simd, north, 1),
            ],
            corners: [
                load(simd, south, 0),
                load(simd, south, 2),
                load(simd, north, 0),
                load(simd, north, 2),
            ],
        }
    }

    /// The rows, and the first column of each vector, that cover all points at least `ring`
    /// from the border.
    #[inline(always)]
    pub fn inner(
        &self,
        ring: usize,
    ) -> (std::ops::Range<usize>, std::iter::StepBy<std::ops::Range<usize>>) {
        (ring..self.span.len(1) - ring, (ring..self.span.len(0) - ring).step_by(LANES))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, index: usize, values: f32x16<S>) {
        values.store_slice(&mut self.values[index..][..LANES]);
    }
}

pub(super) struct Around<S: Simd> {
    pub centre: f32x16<S>,
    /// West, east, south, north.
    pub sides: [f32x16<S>; 4],
    /// South-west, south-east, north-west, north-east.
    pub corners: [f32x16<S>; 4],
}

#[inline(always)]
pub(super) fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], index: usize) -> V {
    V::from_slice(simd, &values[index..][..V::LEN])
}
