//! Pictures as PNG.

use crate::atomic::write_whole;
use crate::error::FileError;
use png::{BitDepth, ColorType, Compression, Encoder};
use std::io;
use std::path::Path;

/// The layout of a picture's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// One byte of grey.
    Grey8,
    /// Two bytes of grey, the high one first.
    Grey16,
    /// Red, green and blue bytes.
    Rgb8,
    /// Those, and a byte of alpha.
    Rgba8,
}

/// Writes `[width, height]` pixels, top row first.
///
/// # Errors
/// If the file cannot be written, or `pixels` does not match the size.
pub fn write_png(
    path: impl AsRef<Path>,
    size: [usize; 2],
    format: PixelFormat,
    pixels: &[u8],
) -> Result<(), FileError> {
    write_whole(path, |out| encode_png(out, size, format, pixels))
}

/// As [`write_png`], to a stream.
pub fn encode_png(
    out: &mut dyn io::Write,
    size: [usize; 2],
    format: PixelFormat,
    pixels: &[u8],
) -> io::Result<()> {
    let mut writer = encoder(out, size, format)?.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}

/// The nearest byte to a share from 0 to 1. NaN becomes 0.
pub(crate) fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

pub(crate) fn encoder<W: io::Write>(
    out: W,
    size: [usize; 2],
    format: PixelFormat,
) -> io::Result<Encoder<'static, W>> {
    let [Ok(width), Ok(height)] = size.map(i32::try_from) else {
        return Err(io::Error::other("a PNG's sides must be under 2^31; use .npy"));
    };
    let (colour, depth) = match format {
        PixelFormat::Grey8 => (ColorType::Grayscale, BitDepth::Eight),
        PixelFormat::Grey16 => (ColorType::Grayscale, BitDepth::Sixteen),
        PixelFormat::Rgba8 => (ColorType::Rgba, BitDepth::Eight),
        PixelFormat::Rgb8 => (ColorType::Rgb, BitDepth::Eight),
    };
    let mut encoder = Encoder::new(out, width.cast_unsigned(), height.cast_unsigned());
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(Compression::Fast);
    Ok(encoder)
}
