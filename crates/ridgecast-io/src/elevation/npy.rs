//! NumPy arrays: any real type, byte order and memory order in, float32 out.

use super::map::{HeightMap, allocate, checked_count};
use super::{Reading, Writing};
use crate::Progress;
use crate::atomic::Output;
use crate::error::Fault;
use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

pub(super) fn read(
    file: File,
    &Reading { progress, .. }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    let file_bytes = file.metadata()?.len();
    let mut reader = BufReader::with_capacity(1 << 18, file);
    let header = read_header(&mut reader)?;
    let (&[height, width] | &[height, width, 1] | &[1, height, width]) = header.shape() else {
        return Err(Fault::new(format!(
            "the array has the shape {:?}; a height map needs two dimensions",
            header.shape()
        )));
    };
    let (size, count) = checked_count([width, height])?;
    let unsupported = || {
        Fault::new(format!(
            "the array's type is {}; save it as float32, float64 or integers",
            header.dtype().descr()
        ))
    };
    let DType::Plain(element) = header.dtype() else { return Err(unsupported()) };
    let read_heights = match (element.type_char(), element.size_field()) {
        (TypeChar::Bool, 1) => convert::<bool>,
        (TypeChar::Float, 2) => convert::<half::f16>,
        (TypeChar::Float, 4) => convert::<f32>,
        (TypeChar::Float, 8) => convert::<f64>,
        (TypeChar::Int, 1) => convert::<i8>,
        (TypeChar::Int, 2) => convert::<i16>,
        (TypeChar::Int, 4) => convert::<i32>,
        (TypeChar::Int, 8) => convert::<i64>,
        (TypeChar::Uint, 1) => convert::<u8>,
        (TypeChar::Uint, 2) => convert::<u16>,
        (TypeChar::Uint, 4) => convert::<u32>,
        (TypeChar::Uint, 8) => convert::<u64>,
        _ => return Err(unsupported()),
    };
    let (needed, present) =
        (count as u64 * element.size_field(), file_bytes.saturating_sub(reader.stream_position()?));
    if present < needed {
        return Err(Fault::cut_short(format!(
            "{width}x{height} samples need {needed} bytes after the header, and there are {present}"
        )));
    }
    Ok(HeightMap::new(read_heights(NpyFile::with_header(header, reader), size, progress)?, size))
}

fn read_header(reader: &mut BufReader<File>) -> Result<NpyHeader, Fault> {
    /// A plain array's header has about 128 bytes and one pair each of braces and brackets. The
    /// parser would allocate whatever length a file claims, and backtracks on deep nesting.
    const LONGEST: usize = 4096;
    const MOST_BRACKETS: usize = 8;
    let damaged = |cause: &str| {
        Fault::new(format!("not a NumPy array of heights ({cause}); save it with numpy.save"))
    };
    let mut start = Vec::new();
    reader.by_ref().take(LONGEST as u64).read_to_end(&mut start)?;
    let text = match start.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        Some([_, _, a, b, c, d, rest @ ..]) => {
            rest.get(..u32::from_le_bytes([*a, *b, *c, *d]) as usize)
        }
        _ => return Err(damaged("it does not start like one")),
    };
    let text = text.ok_or_else(|| damaged("its header is cut short or too long"))?;
    // The parser also multiplies the shape out unchecked.
    let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS || digits > 20 {
        return Err(damaged(
            "its header describes a nested type, or far more than the limit of 2^31 samples",
        ));
    }
    reader.rewind()?;
    NpyHeader::from_reader(reader).map_err(|_| damaged("its header is malformed"))
}

trait Element: npyz::Deserialize {
    fn height(self) -> f32;
}

impl Element for bool {
    fn height(self) -> f32 {
        self.into()
    }
}

impl Element for half::f16 {
    fn height(self) -> f32 {
        self.into()
    }
}

macro_rules! elements {
    ($($number:ty),*) => {$(
        impl Element for $number {
            fn height(self) -> f32 {
                self as f32
            }
        }
    )*};
}
elements!(f32, f64, i8, i16, i32, i64, u8, u16, u32, u64);

fn convert<T: Element>(
    file: NpyFile<BufReader<File>>,
    [width, height]: [usize; 2],
    progress: Progress<'_>,
) -> Result<Vec<f32>, Fault> {
    let mut heights = allocate(width * height)?;
    let ([lines, per_line], [line_stride, stride]) = match file.order() {
        Order::C => ([height, width], [width, 1]),
        Order::Fortran => ([width, height], [1, width]),
    };
    let mut values = file.data::<T>()?;
    for line in 0..lines {
        for (height, value) in
            heights[line * line_stride..].iter_mut().step_by(stride).take(per_line).zip(&mut values)
        {
            *height = value?.height();
        }
        if line % lines.div_ceil(200) == 0 {
            progress(line as f64 / lines as f64);
        }
    }
    Ok(heights)
}

pub(super) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    let [width, height] = writing.heights.size().map(|side| side as u64);
    let options =
        npyz::WriteOptions::new_header_only().dtype(<f32 as npyz::AutoSerialize>::default_dtype());
    let out = options.shape(&[height, width]).writer(out).write_header_only()?;
    writing.for_each_row(|row| out.write_all(bytemuck::cast_slice(row)))
}
