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
    pub fn of_point(point: [i64; 2]) -> Self {
        Self { first: point, last: point }
    }

    pub fn len(self, axis: usize) -> usize {
        (self.last[axis] - self.first[axis] + 1) as usize
    }

    pub fn contains(self, other: Self) -> bool {
        (0..2).all(|axis| {
            self.first[axis] <= other.first[axis] && other.last[axis] <= self.last[axis]
        })
    }

    #[inline]
    pub fn holds(self, [x, y]: [i64; 2]) -> bool {
        (self.first[0] <= x) & (x <= self.last[0]) & (self.first[1] <= y) & (y <= self.last[1])
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let first = [0, 1].map(|axis| self.first[axis].max(other.first[axis]));
        let last = [0, 1].map(|axis| self.last[axis].min(other.last[axis]));
        (first[0] <= last[0] && first[1] <= last[1]).then_some(Self { first, last })
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            first: [0, 1].map(|axis| self.first[axis].min(other.first[axis])),
            last: [0, 1].map(|axis| self.last[axis].max(other.last[axis])),
        }
    }

    /// Row by row from the south.
    pub fn points(self) -> impl Iterator<Item = [i64; 2]> {
        let Self { first: [west, south], last: [east, north] } = self;
        (south..north + 1).flat_map(move |y| (west..east + 1).map(move |x| [x, y]))
    }

    /// The indices of the squares of `1 << shift` points that hold these points.
    pub fn squares(self, shift: u32) -> Self {
        Self { first: self.first.map(|at| at >> shift), last: self.last.map(|at| at >> shift) }
    }

    /// The points of the squares that have these indices.
    pub fn of_squares(self, shift: u32) -> Self {
        Self {
            first: self.first.map(|at| at << shift),
            last: self.last.map(|at| ((at + 1) << shift) - 1),
        }
    }

    /// Cuts the span into equal blocks of about `side` points each way.
    pub fn blocks(self, side: usize) -> impl Iterator<Item = Self> {
        let counts = [0, 1].map(|axis| ((self.len(axis) + side / 2) / side).max(1) as i64);
        let edge = move |axis: usize, number: i64| {
            self.first[axis] + self.len(axis) as i64 * number / counts[axis]
        };
        Self { first: [0; 2], last: counts.map(|count| count - 1) }.points().map(move |[x, y]| {
            Self { first: [edge(0, x), edge(1, y)], last: [edge(0, x + 1) - 1, edge(1, y + 1) - 1] }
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

    /// Where a point of the span is stored.
    #[inline]
    pub fn index(&self, [x, y]: [i64; 2]) -> usize {
        (y - self.span.first[1]) as usize * self.stride + (x - self.span.first[0]) as usize
    }

    /// Where the point some steps east and north of another is stored.
    #[inline]
    pub fn beside(&self, index: usize, [east, north]: [i64; 2]) -> usize {
        (index as i64 + north * self.stride as i64 + east) as usize
    }

    /// All rows, with the stale values between them.
    #[inline]
    pub fn all(&self) -> &[f32] {
        &self.values[..self.stride * self.span.len(1)]
    }

    #[inline]
    pub fn all_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.stride * self.span.len(1)]
    }

    /// Copies the points of `part` that this patch has from `source`, which holds them.
    pub fn paste(&mut self, source: &Self, part: Span) {
        let Some(shared) = part.overlap(self.span) else { return };
        for y in shared.first[1]..shared.last[1] + 1 {
            let (index, count) = (self.index([shared.first[0], y]), shared.len(0));
            self.values[index..][..count]
                .copy_from_slice(&source.tail(shared.first[0], y)[..count]);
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
    pub fn around<S: Simd>(&self, simd: S, index: usize) -> Around<f32x16<S>> {
        self.band(index, LANES).around(simd, 0)
    }

    /// So many points from `index` on, with those around them.
    #[inline(always)]
    pub fn band(&self, index: usize, count: usize) -> Band<'_> {
        let row = |start: usize| &self.values[start - 1..][..count + 2];
        Band {
            south: row(index - self.stride),
            middle: row(index),
            north: row(index + self.stride),
        }
    }

    /// The rows that are at least `ring` from the border, each with the index of its first such point. Also how many
    /// points to take from there, to fill whole registers.
    ///
    /// A kernel that cuts its slices for a row, all of this length, checks one bound for each register. One that has
    /// many live values works a register at a time, because sixteen lanes of each would not fit narrow registers.
    #[inline(always)]
    pub fn inner_runs<S: Simd>(
        &self,
        ring: usize,
    ) -> (impl Iterator<Item = [usize; 2]> + use<S>, usize) {
        let (rows, stride) = (self.inner(ring).0, self.stride);
        let count = (self.span.len(0) - 2 * ring).next_multiple_of(S::f32s::LEN);
        (rows.map(move |row| [row, row * stride + ring]), count)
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
        store(values, &mut self.values, index);
    }
}

/// Parts of three rows, with one more point at each end.
pub(super) struct Band<'a> {
    south: &'a [f32],
    middle: &'a [f32],
    north: &'a [f32],
}

impl Band<'_> {
    #[inline(always)]
    pub fn around<S: Simd, V: SimdBase<S, Element = f32>>(&self, simd: S, at: usize) -> Around<V> {
        let (south, middle, north) = (
            &self.south[at..][..V::LEN + 2],
            &self.middle[at..][..V::LEN + 2],
            &self.north[at..][..V::LEN + 2],
        );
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
}

/// Where each register starts among so many points.
#[inline(always)]
pub(super) fn registers<S: Simd>(count: usize) -> impl Iterator<Item = usize> {
    (0..count / S::f32s::LEN).map(|register| register * S::f32s::LEN)
}

pub(super) struct Around<V> {
    pub centre: V,
    /// West, east, south, north.
    pub sides: [V; 4],
    /// South-west, south-east, north-west, north-east.
    pub corners: [V; 4],
}

impl<V: Copy> Around<V> {
    /// One of the sides, or from 4 on one of the corners.
    #[inline(always)]
    pub fn towards(&self, way: usize) -> V {
        if way < 4 { self.sides[way] } else { self.corners[way - 4] }
    }
}

/// Writes sixteen pairs of points.
#[inline(always)]
pub(super) fn store_interleaved<S: Simd>(even: f32x16<S>, odd: f32x16<S>, out: &mut [f32]) {
    let (first, second) = even.interleave(odd);
    first.store_slice(&mut out[..LANES]);
    second.store_slice(&mut out[LANES..]);
}

#[inline(always)]
pub(super) fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], index: usize) -> V {
    V::from_slice(simd, &values[index..][..V::LEN])
}

#[inline(always)]
pub(super) fn store<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element], index: usize) {
    vector.store_slice(&mut values[index..][..V::LEN]);
}
