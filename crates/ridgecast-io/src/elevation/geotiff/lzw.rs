//! LZW decompression, in TIFF's variant.
//!
//! The usual decoder stores each code as a prefix and a byte, and follows that chain to spell it.
//! This is slow on the short strings that floating-point heights give. Here a code is a span of the
//! output so far, so decoding it is one copy. That is why this file exists: a 4097² LZW GeoTIFF was
//! read at 1.04 times GDAL's speed with it, and at 0.54 times with the `weezl` crate.

use std::io::{self, Read};

const CLEAR: usize = 256;
const END: usize = 257;
/// The table's size. Some writers clear it late, and libtiff allows them 1024 codes past the limit.
const MOST_CODES: usize = 4096 + 1024;
const BYTES_PER_TABLE: usize = MOST_CODES * 12 / 8 + 4;
/// A string up to this long is copied as exactly this many bytes, which is one vector move.
const STRIDE: usize = 16;

pub(super) struct Lzw<R> {
    stored: R,
    /// The compressed bytes read so far, and four bytes of padding so that any code can be loaded
    /// as one word.
    packed: Vec<u8>,
    bit: usize,
    /// The start and the length of each code's string in `unpacked`.
    spans: Box<[[u32; 2]; MOST_CODES]>,
    /// The 256 one-byte strings, followed by the output since the table was last cleared.
    unpacked: Vec<u8>,
    unread: std::ops::Range<usize>,
    has_ended: bool,
}

impl<R: Read> Lzw<R> {
    pub fn new(stored: R) -> Self {
        Self {
            stored,
            packed: vec![0; 4],
            bit: 0,
            spans: Box::new(std::array::from_fn(|code| [code as u32, u32::from(code < CLEAR)])),
            unpacked: (0..=u8::MAX).collect(),
            unread: 0..0,
            has_ended: false,
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        if self.packed.len() - self.bit / 8 < BYTES_PER_TABLE + 4 {
            self.packed.truncate(self.packed.len() - 4);
            self.packed.drain(..self.bit / 8);
            self.bit %= 8;
            self.stored.by_ref().take(4 * BYTES_PER_TABLE as u64).read_to_end(&mut self.packed)?;
            self.packed.extend([0; 4]);
        }
        Ok(())
    }

    /// Decodes up to the next clear code. An invalid code ends the stream, which is an error only
    /// if the caller needs more bytes.
    fn unpack_one_table(&mut self) {
        let (mut next, mut end) = (END + 1, CLEAR);
        let stop = self
            .unpack_codes::<9>(&mut next, 512, &mut end)
            .or_else(|| self.unpack_codes::<10>(&mut next, 1024, &mut end))
            .or_else(|| self.unpack_codes::<11>(&mut next, 2048, &mut end))
            .or_else(|| self.unpack_codes::<12>(&mut next, MOST_CODES, &mut end));
        (self.unread, self.has_ended) = (CLEAR..end, stop != Some(CLEAR));
    }

    /// Decodes codes of `BITS` bits until `next`, the next free table entry, reaches `wider`, where
    /// codes grow by a bit. Returns the clear, end or invalid code that stopped it sooner, if any.
    ///
    /// Each code defines entry `next` as its own output plus the following byte, which the
    /// following code writes. `end` is the length of the output.
    fn unpack_codes<const BITS: usize>(
        &mut self,
        next: &mut usize,
        wider: usize,
        end: &mut usize,
    ) -> Option<usize> {
        debug_assert!(*next <= wider && wider <= MOST_CODES);
        debug_assert!(self.bit <= (self.packed.len() - 4) * 8, "the padding is never consumed");
        let (packed, spans, mut unpacked) =
            (&self.packed[..], &mut *self.spans, &mut self.unpacked[..]);
        let last = wider.min(*next + ((packed.len() - 4) * 8 - self.bit) / BITS);
        let (mut bit, mut filled, mut stop) = (self.bit, *end, (last < wider).then_some(END));
        for next in *next..last {
            let word =
                u32::from_be_bytes(packed[bit / 8..bit / 8 + 4].try_into().unwrap_or_default());
            let code = (word << (bit % 8) >> (32 - BITS)) as usize;
            bit += BITS;
            let [start, length] = spans[code].map(|number| number as usize);
            let is_plain = code + 1 < next && (1..=STRIDE).contains(&length);
            if is_plain && filled + STRIDE <= unpacked.len() {
                unpacked.copy_within(start..start + STRIDE, filled);
            } else if code == CLEAR || code == END || code >= next {
                stop = Some(code);
                break;
            } else {
                copy_any(&mut self.unpacked, start, length, filled);
                unpacked = &mut self.unpacked;
            }
            spans[next] = [filled as u32, length as u32 + 1];
            filled += length;
        }
        (self.bit, *next, *end) = (bit, last, filled);
        stop
    }
}

/// Copies a string of any length to `end`. The newest code's string ends with the first byte that
/// this copy writes, so that byte is written first.
#[inline(never)]
fn copy_any(unpacked: &mut Vec<u8>, start: usize, length: usize, end: usize) {
    debug_assert!(start < end && start + length <= end + 1);
    if unpacked.len() < end + length + STRIDE {
        unpacked.resize(2 * (end + length + STRIDE), 0);
    }
    unpacked[end] = unpacked[start];
    unpacked.copy_within(start..start + length, end);
}

impl<R: Read> Read for Lzw<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && !self.has_ended {
            self.refill()?;
            self.unpack_one_table();
        }
        let count = (&self.unpacked[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use testkit::Random;

    #[test]
    fn unpacks_what_another_library_packs() {
        let mut random = Random::new(1);
        for _ in 0..60 {
            let (length, kinds) = (random.pick(&[0, 1, 700, 90_000]), random.pick(&[0, 1, 9, 255]));
            let bytes: Vec<_> = (0..length).map(|_| random.integer(0..=kinds) as u8).collect();
            let mut packer = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
            let (packed, mut unpacked) = (packer.encode(&bytes).unwrap(), Vec::new());
            Lzw::new(&packed[..]).read_to_end(&mut unpacked).unwrap();
            assert!(unpacked == bytes, "{length} bytes of {kinds} kinds");
        }
    }
}
