//! The engine's errors, memory and choice of instruction set, for the crates that build on it.

pub use crate::math::{extend_rays, splitmix};
pub use crate::simd::SimdPath;

use crate::{Error, Instance, SceneGeometry};

/// An [`Error::InvalidValue`].
pub fn invalid_value(name: &str, value: impl std::fmt::Debug, remedy: impl Into<String>) -> Error {
    Error::invalid(name, value, remedy)
}

/// Checks an instance as inserting it would, so that a caller can check all before it changes anything.
pub fn check_instance(instance: &Instance, geometry: &SceneGeometry) -> Result<(), Error> {
    instance.validate(geometry)
}

/// A copy on huge pages where the system has them, on which scattered rays are faster.
pub fn copy_of_heights(heights: &[f32]) -> Result<Vec<f32>, Error> {
    crate::memory::collected(heights.iter().copied())
}

/// Asks the processor to fetch an item, which need not exist.
#[inline(always)]
pub fn prefetch_item<T>(items: &[T], index: usize) {
    crate::memory::prefetch(items.as_ptr().wrapping_add(index));
}

/// The arithmetic of regions, whose indices must be within the lattice's limits.
pub trait RegionMath: Sized {
    /// The samples from a first to a last index, unless there are none.
    fn spanning(first: [i64; 2], last: [i64; 2]) -> Option<Self>;
    /// The index of the north-east sample.
    fn end(&self) -> [i64; 2];
    /// The samples that both have.
    fn shared_with(&self, other: &Self) -> Option<Self>;
    /// The smallest region that holds both.
    fn joined_with(&self, other: &Self) -> Self;
    /// Whether it has this sample.
    fn holds(&self, index: [i64; 2]) -> bool;
    /// The same samples, counted from `origin`.
    fn counted_from(&self, origin: [i64; 2]) -> Self;
    /// With so many more samples on each side.
    fn widened(&self, samples: i64) -> Self;
    /// Where each row of `part`, which must lie inside, is stored. The north row comes first.
    fn rows_of(&self, part: &Self) -> impl Iterator<Item = std::ops::Range<usize>>;
    /// Copies the values that `source` shares with this region.
    fn copy_from(&self, values: &mut [f32], source: &Self, source_values: &[f32]);
}

impl RegionMath for crate::Region {
    fn spanning(first: [i64; 2], last: [i64; 2]) -> Option<Self> {
        Self::between(first, last)
    }

    #[inline]
    fn end(&self) -> [i64; 2] {
        self.last()
    }

    #[inline]
    fn shared_with(&self, other: &Self) -> Option<Self> {
        self.overlap(other)
    }

    fn joined_with(&self, other: &Self) -> Self {
        let first = [0, 1].map(|axis| self.origin()[axis].min(other.origin()[axis]));
        let last = [0, 1].map(|axis| self.last()[axis].max(other.last()[axis]));
        Self::between(first, last).unwrap_or(*self)
    }

    #[inline]
    fn holds(&self, index: [i64; 2]) -> bool {
        (0..2).all(|axis| ((index[axis] - self.origin()[axis]) as u64) < self.size()[axis] as u64)
    }

    fn counted_from(&self, origin: [i64; 2]) -> Self {
        Self::new([0, 1].map(|axis| self.origin()[axis] - origin[axis]), self.size())
    }

    fn widened(&self, samples: i64) -> Self {
        Self::new(
            self.origin().map(|at| at - samples),
            self.size().map(|side| side + 2 * samples as usize),
        )
    }

    fn rows_of(&self, part: &Self) -> impl Iterator<Item = std::ops::Range<usize>> {
        debug_assert!(self.contains(part));
        let (first, stride) = (self.offset([part.origin()[0], part.last()[1]]), self.size()[0]);
        let [width, height] = part.size();
        (0..height).map(move |row| first + row * stride..first + row * stride + width)
    }

    fn copy_from(&self, values: &mut [f32], source: &Self, source_values: &[f32]) {
        self.paste(values, source, source_values);
    }
}

/// So many zeroes, or an error if the memory is refused. The system supplies the pages only as they are written.
pub fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>, Error> {
    crate::memory::zeroed(count)
}
