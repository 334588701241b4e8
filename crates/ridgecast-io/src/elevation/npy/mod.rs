//! NumPy `.npy` arrays. Any real type, byte order and memory order is read, and float32 is written.

mod header;

use super::map::{HeightMap, allocate, checked_count};
use super::{Reading, Writing};
use crate::atomic::Output;
use crate::error::Fault;
use crate::source::Input;
use header::Header;
use std::io::{self, Read, Seek, SeekFrom, Write};

const ELEMENTS_PER_BATCH: usize = 1 << 16;

pub(super) fn read(mut file: Input<'_>, reading: &Reading<'_>) -> Result<HeightMap, Fault> {
    let Header { description, is_column_major, shape, end } = Header::read(&mut file)?;
    let (&[height, width] | &[height, width, 1] | &[1, height, width]) = &shape[..] else {
        return Err(Fault::new(format!(
            "the array has the shape {shape:?}; a height map needs two dimensions"
        )));
    };
    let (size, count) = checked_count([width, height])?;
    let element = Element::described_by(&description).ok_or_else(|| {
        Fault::new(format!(
            "the array's type is {description}; save it as float32, float64 or integers"
        ))
    })?;
    let (needed, present) =
        (count as u64 * element.bytes as u64, file.length().saturating_sub(end));
    if present < needed {
        return Err(Fault::cut_short(format!(
            "{width}x{height} samples need {needed} bytes after the header, and there are {present}"
        )));
    }

    file.seek(SeekFrom::Start(end))?;
    let mut heights = allocate::<f32>(count)?;
    let (mut bytes, mut values) = (Vec::new(), Vec::new());
    let (mut row, mut column) = (0, 0);
    for first in (0..count).step_by(ELEMENTS_PER_BATCH) {
        let batch = ELEMENTS_PER_BATCH.min(count - first);
        bytes.resize(batch * element.bytes, 0);
        file.read_exact(&mut bytes)?;
        if is_column_major {
            values.resize(batch, 0.0);
            element.convert(&bytes, &mut values)?;
            for &value in &values {
                heights[row * size[0] + column] = value;
                (row, column) = if row + 1 < size[1] { (row + 1, column) } else { (0, column + 1) };
            }
        } else {
            element.convert(&bytes, &mut heights[first..][..batch])?;
        }
        (reading.progress)(first as f64 / count as f64);
    }
    Ok(HeightMap::new(heights, size))
}

/// Converts elements to heights. The flag says whether they are big-endian.
type Decode = fn(&[u8], bool, &mut [f32]);

struct Element {
    bytes: usize,
    is_big_endian: bool,
    is_boolean: bool,
    decode: Decode,
}

impl Element {
    /// `None` unless the type is a real number or a boolean.
    fn described_by(description: &str) -> Option<Self> {
        macro_rules! decoder {
            ($number:ty, $to_height:expr) => {
                (size_of::<$number>(), |bytes, is_big_endian, heights| {
                    for (height, &word) in heights.iter_mut().zip(bytes.as_chunks().0) {
                        *height = $to_height(match is_big_endian {
                            true => <$number>::from_be_bytes(word),
                            false => <$number>::from_le_bytes(word),
                        });
                    }
                })
            };
            ($number:ty) => {
                decoder!($number, |number| number as f32)
            };
        }
        let (order, code) = description.trim_matches('\'').split_at_checked(1)?;
        let (bytes, decode): (usize, Decode) = match code {
            "f2" => decoder!(half::f16, f32::from),
            "f4" => decoder!(f32, f32::from),
            "f8" => decoder!(f64),
            "i1" => decoder!(i8),
            "i2" => decoder!(i16),
            "i4" => decoder!(i32),
            "i8" => decoder!(i64),
            "u1" | "b1" => decoder!(u8),
            "u2" => decoder!(u16),
            "u4" => decoder!(u32),
            "u8" => decoder!(u64),
            _ => return None,
        };
        // A bar says that there is no byte order, which is true only of single bytes.
        let element = Self { bytes, is_big_endian: order == ">", is_boolean: code == "b1", decode };
        (order != "|" || bytes == 1).then_some(element)
    }

    fn convert(&self, bytes: &[u8], heights: &mut [f32]) -> Result<(), Fault> {
        debug_assert_eq!(bytes.len(), heights.len() * self.bytes);
        if self.is_boolean
            && let Some(byte) = bytes.iter().find(|&&byte| byte > 1)
        {
            return Err(Fault::new(format!("invalid value for bool: {byte}")));
        }
        (self.decode)(bytes, self.is_big_endian, heights);
        Ok(())
    }
}

pub(super) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    out.write_all(&Header::for_floats(writing.heights.size(), writing.heights.channels()))?;
    writing.for_each_row(|row| out.write_all(bytemuck::cast_slice(row)))
}
