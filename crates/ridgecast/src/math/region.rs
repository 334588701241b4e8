//! A rectangle of lattice points.

use crate::error::Error;
use crate::limits::{MAX_LATTICE_INDEX, MAX_SAMPLES};

/// A rectangle of samples on the endless lattice.
///
/// A `[width, height]` array converts into the region of that size at index (0, 0).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    origin: [i64; 2],
    size: [usize; 2],
}

impl Region {
    /// The region of `size` (width, height) samples whose south-west sample has the lattice
    /// index `origin`. Neighbouring tiles share a row or column of samples.
    pub const fn new(origin: [i64; 2], size: [usize; 2]) -> Self {
        Self { origin, size }
    }

    /// The lattice index of the south-west sample.
    pub const fn origin(&self) -> [i64; 2] {
        self.origin
    }

    /// Width and height, in samples.
    pub const fn size(&self) -> [usize; 2] {
        self.size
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
        let count = width.checked_mul(height).filter(|&count| count as u64 <= MAX_SAMPLES);
        let count = count.ok_or_else(|| {
            bad_size(format!(
                "the limit is {MAX_SAMPLES} (2^31) samples, so work in several windows"
            ))
        })?;
        self.check_within(MAX_LATTICE_INDEX)?;
        Ok(count)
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
