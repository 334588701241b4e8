//! The scalar values in the body of a PLY file, in binary or as text.

use super::header::Scalar;
use crate::error::Fault;
use crate::source::Input;
use crate::text::Words;
use crate::text::numbers::DecimalMark;
use std::io::{BufRead, BufReader, Read};

const ENDS_EARLY: &str = "the file ends here; it may be cut short";

pub(super) trait Values {
    fn next(&mut self, kind: Scalar) -> Result<f64, String>;

    /// Whether a record may end here. In text, that is only at the end of a line.
    fn is_between_records(&self) -> bool;

    /// Checks what follows the last record, and may return a warning.
    fn finish(&mut self) -> Result<Option<String>, Fault>;

    /// In text, the offset of the last value read.
    fn place(&self) -> Option<usize>;

    fn fault_at(&self, place: Option<usize>, cause: String) -> Fault;

    /// Makes a fault that points at the last value read.
    fn fault(&self, cause: String) -> Fault {
        self.fault_at(self.place(), cause)
    }
}

pub(super) struct BinaryValues<'a> {
    reader: BufReader<Input<'a>>,
    is_big_endian: bool,
}

impl<'a> BinaryValues<'a> {
    pub fn new(file: Input<'a>, is_big_endian: bool) -> Self {
        Self { reader: BufReader::with_capacity(1 << 18, file), is_big_endian }
    }

    /// The next value's bytes, in little-endian order.
    #[inline]
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], String> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes).map_err(|_| ENDS_EARLY)?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl Values for BinaryValues<'_> {
    #[inline(always)]
    fn next(&mut self, kind: Scalar) -> Result<f64, String> {
        Ok(match kind {
            Scalar::I8 => i8::from_le_bytes(self.bytes()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.bytes()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.bytes()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.bytes()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.bytes()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.bytes()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.bytes()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.bytes()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.bytes()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.bytes()?),
        })
    }

    fn is_between_records(&self) -> bool {
        true
    }

    fn finish(&mut self) -> Result<Option<String>, Fault> {
        let has_more = !self.reader.fill_buf()?.trim_ascii().is_empty();
        Ok(has_more
            .then(|| "skipped the bytes after the elements that its header counts".to_owned()))
    }

    fn place(&self) -> Option<usize> {
        None
    }

    fn fault_at(&self, _: Option<usize>, cause: String) -> Fault {
        Fault::new(cause)
    }
}

pub(super) struct TextValues<'a> {
    text: &'a str,
    words: Words<'a>,
    mark: DecimalMark,
    offset: usize,
}

impl<'a> TextValues<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        let words = Words::new(text, start);
        let has_commas = text[start..].contains(',');
        let mark =
            DecimalMark::infer(words.clone().take_while(|_| has_commas).map(|(_, word)| word), '.');
        Self { text, words, mark, offset: start }
    }

    fn word(&mut self) -> Option<&'a str> {
        loop {
            let word;
            (self.offset, word) = self.words.next()?;
            if !word.eq_ignore_ascii_case("comment") {
                return Some(word);
            }
            self.words.skip_line();
        }
    }
}

impl Values for TextValues<'_> {
    fn next(&mut self, _: Scalar) -> Result<f64, String> {
        let word = self.word().ok_or(ENDS_EARLY)?;
        self.mark.parse(word).map_err(|cause| format!("a value {cause}"))
    }

    fn is_between_records(&self) -> bool {
        self.words.is_at_line_end()
    }

    fn finish(&mut self) -> Result<Option<String>, Fault> {
        match self.word() {
            None => Ok(None),
            Some(_) => Err(self.fault("there are more values than the header counts".into())),
        }
    }

    fn place(&self) -> Option<usize> {
        Some(self.offset)
    }

    fn fault_at(&self, place: Option<usize>, cause: String) -> Fault {
        Fault::at(self.text, place.unwrap_or(self.offset), cause)
    }
}
