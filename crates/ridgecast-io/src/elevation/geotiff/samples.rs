//! TIFF's sample formats and predictors: converts a row of decompressed bytes to numbers.

use crate::error::Fault;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Predictor {
    None,
    /// Each sample is the difference from the one before.
    Horizontal,
    /// The row is split into byte planes, most significant first, and each byte is then
    /// differenced.
    FloatingPoint,
}

/// How the samples of a row are stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    pub kind: Kind,
    pub bits: usize,
    /// The bands that are interleaved in each pixel. It is 1 if each band has a plane of its own.
    pub bands: usize,
    pub predictor: Predictor,
    pub is_big_endian: bool,
}

impl Coding {
    pub fn check(&self) -> Result<(), Fault> {
        let is_plain = self.predictor == Predictor::None;
        match (self.kind, self.bits) {
            (_, 16 | 32 | 64) | (Kind::Unsigned | Kind::Signed, 8) => Ok(()),
            (Kind::Unsigned, 1..32) if is_plain && self.bits != 24 => Ok(()),
            (kind, bits) => Err(Fault::new(format!(
                "its samples are {} numbers of {bits} bits, which are not supported; save it as Float32",
                format!("{kind:?}").to_lowercase()
            ))),
        }
    }

    pub fn row_bytes(&self, width: usize) -> u64 {
        (width as u64 * self.bands as u64 * self.bits as u64).div_ceil(8)
    }

    /// Undoes the predictor and the byte order.
    pub fn restore(&self, row: &mut [u8], scratch: &mut Vec<u8>) {
        match self.bits {
            8 => self.restore_words::<1>(row, scratch),
            16 => self.restore_words::<2>(row, scratch),
            32 => self.restore_words::<4>(row, scratch),
            64 => self.restore_words::<8>(row, scratch),
            _ => {}
        }
    }

    /// [`restore`](Self::restore) for samples of `BYTES` bytes, which it leaves little-endian.
    fn restore_words<const BYTES: usize>(&self, row: &mut [u8], scratch: &mut Vec<u8>) {
        if self.predictor == Predictor::FloatingPoint {
            accumulate::<1>(row.as_chunks_mut().0, self.bands);
            scratch.clear();
            scratch.extend_from_slice(row);
            let words = row.as_chunks_mut::<BYTES>().0;
            let count = words.len();
            let planes: [&[u8]; BYTES] =
                std::array::from_fn(|byte| &scratch[(BYTES - 1 - byte) * count..][..count]);
            for (index, word) in words.iter_mut().enumerate() {
                *word = std::array::from_fn(|byte| planes[byte][index]);
            }
            return;
        }
        let words = row.as_chunks_mut::<BYTES>().0;
        if self.is_big_endian {
            words.iter_mut().for_each(|word| word.reverse());
        }
        if self.predictor == Predictor::Horizontal {
            accumulate(words, self.bands);
        }
    }

    /// Converts one band of a restored row to numbers, from the pixel `start` on until `values` is full.
    pub fn extract(&self, row: &[u8], start: usize, band: usize, values: &mut [f64]) {
        debug_assert!(
            band < self.bands && self.row_bytes(start + values.len()) <= row.len() as u64
        );
        let first = start * self.bands + band;
        macro_rules! each {
            ($number:ty) => {
                self.convert(row, first, values, |word| <$number>::from_le_bytes(word) as f64)
            };
        }
        match (self.kind, self.bits) {
            (Kind::Float, 16) => {
                self.convert(row, first, values, |word| half::f16::from_le_bytes(word).into())
            }
            (Kind::Float, 32) => each!(f32),
            (Kind::Float, _) => self.convert(row, first, values, f64::from_le_bytes),
            (Kind::Signed, 8) => each!(i8),
            (Kind::Signed, 16) => each!(i16),
            (Kind::Signed, 32) => each!(i32),
            (Kind::Signed, _) => each!(i64),
            (Kind::Unsigned, 8) => each!(u8),
            (Kind::Unsigned, 16) => each!(u16),
            (Kind::Unsigned, 32) => each!(u32),
            (Kind::Unsigned, 64) => each!(u64),
            (Kind::Unsigned, bits) => {
                for (index, value) in values.iter_mut().enumerate() {
                    let first = (first + index * self.bands) * bits;
                    let bit = |place: usize| u32::from(row[place / 8] >> (7 - place % 8) & 1);
                    *value =
                        (first..first + bits).fold(0, |sum, place| sum << 1 | bit(place)).into();
                }
            }
        }
    }

    fn convert<const BYTES: usize>(
        &self,
        row: &[u8],
        first: usize,
        values: &mut [f64],
        decode: impl Fn([u8; BYTES]) -> f64,
    ) {
        let words = &row.as_chunks().0[first..];
        match self.bands {
            // A single band has its own loop, because the compiler can vectorise that.
            1 => values.iter_mut().zip(words).for_each(|(value, &word)| *value = decode(word)),
            bands => values
                .iter_mut()
                .zip(words.iter().step_by(bands))
                .for_each(|(value, &word)| *value = decode(word)),
        }
    }
}

/// Undoes differencing: replaces each little-endian word by the wrapping prefix sum of its band.
fn accumulate<const BYTES: usize>(words: &mut [[u8; BYTES]], bands: usize) {
    let add = |sum: u64, word: &mut [u8; BYTES]| {
        let mut wide = [0; 8];
        wide[..BYTES].copy_from_slice(word);
        let sum = sum.wrapping_add(u64::from_le_bytes(wide));
        word.copy_from_slice(&sum.to_le_bytes()[..BYTES]);
        sum
    };
    match bands {
        1 => _ = words.iter_mut().fold(0, add),
        _ => (0..bands).for_each(|band| _ = words[band..].iter_mut().step_by(bands).fold(0, add)),
    }
}
