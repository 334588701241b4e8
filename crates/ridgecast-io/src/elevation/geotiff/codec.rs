//! TIFF's compression schemes. Each is decoded as a stream, so that a large strip is never held
//! whole.

use super::lzw::Lzw;
use super::samples::{Coding, Kind};
use crate::error::Fault;
use std::io::{self, BufRead, Read};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstandard,
    Lzma,
}

impl Codec {
    pub const LERC: u64 = 34887;

    pub fn of(code: u64) -> Result<Self, Fault> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            34925 => return Ok(Self::Lzma),
            50000 | 34926 => return Ok(Self::Zstandard),
            2..=4 => "CCITT",
            6 | 7 => "JPEG",
            33003..=33005 | 34712 => "JPEG 2000",
            50001 | 34927 => "WebP",
            50002 | 52546 => "JPEG XL",
            _ => "unknown",
        };
        Err(Fault::new(format!(
            "its compression, {code} ({name}), is not supported; save it with Deflate, LZW, ZSTD, LZMA or LERC"
        )))
    }

    /// The most bytes that one stored byte can become.
    pub fn best_ratio(self) -> u64 {
        match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => 1032,
            Self::Lzw => 4096,
            Self::Lzma => 1 << 13,
            Self::Zstandard => 1 << 15,
        }
    }

    /// Whether the Predictor tag applies. libtiff ignores it for uncompressed and PackBits data.
    pub fn takes_a_predictor(self) -> bool {
        !matches!(self, Self::None | Self::PackBits)
    }

    pub fn unpack<'a>(self, stored: impl BufRead + 'a) -> Box<dyn Read + 'a> {
        const MOST_WINDOW_BYTES: u32 = 1 << 28;
        match self {
            Self::None => Box::new(stored),
            Self::PackBits => Box::new(PackBits { stored, run: Vec::new(), taken: 0 }),
            Self::Lzw => Box::new(Lzw::new(stored)),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            // No limit is needed, because the stream is decoded only as far as the rows are read.
            Self::Zstandard => {
                Box::new(zrip_decode::streaming::FrameDecoder::with_limit(stored, usize::MAX))
            }
            Self::Lzma => Box::new(lzma_rust2::XzReader::new_mem_limit(
                stored,
                false,
                MOST_WINDOW_BYTES >> 10,
            )),
        }
    }

    /// Whether reading on to the end verifies a checksum.
    pub fn has_checksum(self) -> bool {
        matches!(self, Self::Deflate | Self::Lzma)
    }
}

/// Unpacks a LERC chunk of `[width, height]` pixels to doubles, with NaN where it is masked.
pub(super) fn unpack_lerc(
    stored: &mut dyn Read,
    [width, height]: [usize; 2],
    coding: Coding,
) -> io::Result<Doubles> {
    let (mut blob, bands) = (Vec::new(), coding.bands);
    stored.take((width * height * bands * 9 + 4096) as u64).read_to_end(&mut blob)?;
    let info = lerc_reader::inspect_first(&blob).map_err(io::Error::other)?;
    let ([stored_width, stored_height], depth) =
        ([info.width, info.height].map(|side| side as usize), info.depth as usize);
    // An alpha band is stored as the mask.
    if stored_width != width
        || stored_height > height
        || depth == 0
        || !(depth..=depth + 1).contains(&bands)
    {
        return Err(io::Error::other("its LERC header gives another size"));
    }
    let decoded = lerc_reader::decode_first_to_f64(&blob).map_err(io::Error::other)?;
    let mut values = decoded.pixels;
    if coding.is_big_endian {
        values.iter_mut().for_each(|value| *value = with_bytes_swapped(*value, coding));
    }
    if depth < bands {
        values =
            values.chunks(depth).flat_map(|pixel| pixel.iter().copied().chain([255.0])).collect();
    }
    let masked = values.chunks_mut(bands).zip(decoded.mask.unwrap_or_default());
    masked.filter(|&(_, kept)| kept == 0).for_each(|(pixel, _)| pixel.fill(f64::NAN));
    Ok(Doubles(values))
}

/// libtiff puts samples into the file's byte order before it packs them, so in a big-endian file
/// LERC holds the numbers that the swapped bytes stand for.
fn with_bytes_swapped(value: f64, coding: Coding) -> f64 {
    match (coding.kind, coding.bits) {
        (Kind::Float, 32) => f32::from_bits((value as f32).to_bits().swap_bytes()).into(),
        (Kind::Float, 64) => f64::from_bits(value.to_bits().swap_bytes()),
        (Kind::Signed, 16) => (value as i16).swap_bytes().into(),
        (Kind::Signed, 32) => (value as i32).swap_bytes().into(),
        (Kind::Unsigned, 16) => (value as u16).swap_bytes().into(),
        (Kind::Unsigned, 32) => (value as u32).swap_bytes().into(),
        _ => value,
    }
}

/// Decoded LERC values, readable as bytes in this machine's order.
pub(super) struct Doubles(Vec<f64>);

impl AsRef<[u8]> for Doubles {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

struct PackBits<R> {
    stored: R,
    run: Vec<u8>,
    taken: usize,
}

impl<R: BufRead> Read for PackBits<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.run.len() {
            let mut byte = [0];
            self.stored.read_exact(&mut byte)?;
            self.run.clear();
            self.taken = 0;
            match usize::from(byte[0]) {
                128 => {}
                literals @ ..128 => {
                    self.run.resize(literals + 1, 0);
                    self.stored.read_exact(&mut self.run)?;
                }
                repeats => {
                    self.stored.read_exact(&mut byte)?;
                    self.run.resize(257 - repeats, byte[0]);
                }
            }
        }
        let count = (&self.run[self.taken..]).read(out)?;
        self.taken += count;
        Ok(count)
    }
}
