//! A rectangle of lattice points.

use crate::error::Error;
use crate::limits::{MAX_LATTICE_INDEX, MAX_SAMPLES};

/// A rectangle of samples on the endless lattice.
///
/// A `[width, height]` array converts into the region of that size at index (0, 0).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    origin: [i64; 2],
    /// The lattice is wider than a 32-bit `usize` can count.
    size: [u64; 2],
}

impl Region {
    /// The region of `size` (width, height) samples whose south-west sample has the lattice
    /// index `origin`. Neighbouring tiles share a row or column of samples.
    pub const fn new(origin: [i64; 2], size: [usize; 2]) -> Self {
        Self { origin, size: [size[0] as u64, size[1] as u64] }
    }

    /// The lattice index of the south-west sample.
    pub const fn origin(&self) -> [i64; 2] {
        self.origin
    }

    /// Width and height, in samples.
    #[inline]
    pub const fn size(&self) -> [usize; 2] {
        const fn saturated(side: u64) -> usize {
            if side > usize::MAX as u64 { usize::MAX } else { side as usize }
        }
        [saturated(self.size[0]), saturated(self.size[1])]
    }

    /// Width times height.
    ///
    /// # Errors
    /// If the region is empty, holds more than [`MAX_SAMPLES`], or reaches past
    /// [`MAX_LATTICE_INDEX`].
    pub fn sample_count(&self) -> Result<usize, Error> {
        let [width, height] = self.size;
        let bad_size =
            |remedy| Error::invalid("the size", format_args!("{width}x{height}"), remedy);
        if width == 0 || height == 0 {
            return Err(bad_size("use at least one sample on each side".to_owned()));
        }
        let count = width.checked_mul(height).filter(|&count| count <= MAX_SAMPLES);
        let count = count.ok_or_else(|| {
            bad_size(format!(
                "the limit is {MAX_SAMPLES} (2^31) samples, so work in several windows"
            ))
        })?;
        self.check_within(MAX_LATTICE_INDEX)?;
        Ok(count as usize)
    }

    /// [`sample_count`](Self::sample_count), and that so many heights were given.
    pub(crate) fn check_len(&self, len: usize) -> Result<(), Error> {
        let (count, [width, height]) = (self.sample_count()?, self.size);
        if len == count {
            return Ok(());
        }
        let remedy = format!("a map of {width}x{height} needs {count}");
        Err(Error::invalid("the number of heights", len, remedy))
    }

    /// From the south-west sample to the north-east one, if that is any.
    #[inline]
    pub(crate) fn between(first: [i64; 2], last: [i64; 2]) -> Option<Self> {
        (first[0] <= last[0] && first[1] <= last[1]).then(|| Self::from_corners(first, last))
    }

    /// The same for corners that are in order.
    #[inline]
    pub(crate) fn from_corners(first: [i64; 2], last: [i64; 2]) -> Self {
        Self { origin: first, size: [0, 1].map(|axis| (last[axis] - first[axis] + 1) as u64) }
    }

    /// The base-2 logarithm of its longer side, rounded down.
    pub(crate) fn magnitude(&self) -> u32 {
        self.size[0].max(self.size[1]).max(1).ilog2()
    }

    /// The samples of a square of `1 << shift` cells, by its index among such squares.
    #[inline]
    pub(crate) fn square([x, y]: [i64; 2], shift: u32) -> Self {
        Self { origin: [x << shift, y << shift], size: [(1 << shift) + 1; 2] }
    }

    /// The indices of the squares of `1 << shift` cells that have a sample in the region.
    pub(crate) fn squares(&self, shift: u32) -> Self {
        let (first, last) =
            (self.origin.map(|at| (at - 1) >> shift), self.last().map(|at| at >> shift));
        Self::from_corners(first, last)
    }

    /// The lattice index of the north-east sample.
    #[inline]
    pub(crate) fn last(&self) -> [i64; 2] {
        [self.origin[0] + self.size[0] as i64 - 1, self.origin[1] + self.size[1] as i64 - 1]
    }

    #[inline]
    pub(crate) fn overlap(&self, other: &Self) -> Option<Self> {
        let (own, others) = (self.last(), other.last());
        let first = [self.origin[0].max(other.origin[0]), self.origin[1].max(other.origin[1])];
        Self::between(first, [own[0].min(others[0]), own[1].min(others[1])])
    }

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.overlap(other) == Some(*other)
    }

    /// In the order of storage: row by row from the north.
    pub(crate) fn indices(&self) -> impl Iterator<Item = [i64; 2]> + use<> {
        let ([west, south], [east, north]) = (self.origin, self.last());
        (south..north + 1).rev().flat_map(move |y| (west..east + 1).map(move |x| [x, y]))
    }

    /// Where a lattice point of the region is stored.
    #[inline]
    pub(crate) fn offset(&self, [x, y]: [i64; 2]) -> usize {
        (self.last()[1] - y) as usize * self.size[0] as usize + (x - self.origin[0]) as usize
    }

    /// Copies the heights that another region shares with this one.
    #[inline]
    pub(crate) fn paste(&self, heights: &mut [f32], source: &Self, source_heights: &[f32]) {
        let Some(shared) = self.overlap(source) else { return };
        let ([west, south], [width, height]) = (shared.origin, shared.size());
        for y in south..south + height as i64 {
            heights[self.offset([west, y])..][..width]
                .copy_from_slice(&source_heights[source.offset([west, y])..][..width]);
        }
    }

    /// The smallest region that holds every sample at which two maps of this one differ.
    pub(crate) fn of_differences(&self, one: &[f32], other: &[f32]) -> Option<Self> {
        let (mut first, mut last) = (self.last().map(|at| at + 1), self.origin.map(|at| at - 1));
        for ([x, y], (one, other)) in self.indices().zip(one.iter().zip(other)) {
            if one != other && !(one.is_nan() && other.is_nan()) {
                (first, last) =
                    ([first[0].min(x), first[1].min(y)], [last[0].max(x), last[1].max(y)]);
            }
        }
        Self::between(first, last)
    }

    /// The size must already be known to fit the limit.
    pub(crate) fn check_within(&self, max_index: i64) -> Result<(), Error> {
        let fits = |axis: usize| {
            (-max_index..=max_index - (self.size[axis] as i64 - 1)).contains(&self.origin[axis])
        };
        if fits(0) && fits(1) {
            return Ok(());
        }
        let remedy =
            format!("keep every sample within ±{max_index} (2^{}) of zero", max_index.ilog2());
        Err(Error::invalid("the window's origin", self.origin, remedy))
    }
}

impl From<[usize; 2]> for Region {
    fn from(size: [usize; 2]) -> Self {
        Self::new([0, 0], size)
    }
}
