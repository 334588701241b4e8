//! TIFF tags, read from one image file directory (IFD) at a time.

use crate::error::Fault;
use crate::source::Input;
use std::io::BufReader;
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::{ByteOrder, Tag};

pub(super) const PIXEL_SCALE: u16 = 33550;
pub(super) const TIE_POINTS: u16 = 33922;
pub(super) const TRANSFORMATION: u16 = 34264;
pub(super) const GDAL_METADATA: u16 = 42112;
pub(super) const GDAL_NODATA: u16 = 42113;

pub(super) struct Tags<'a> {
    decoder: Decoder<BufReader<Input<'a>>>,
    pub file_bytes: u64,
}

fn fault(error: TiffError) -> Fault {
    match error {
        TiffError::UnsupportedError(what) => Fault::new(format!(
            "the TIFF uses what is not supported ({what}); save it again, as gdal_translate does"
        )),
        TiffError::LimitsExceeded => {
            Fault::damaged("TIFF", "a tag has more values than any map needs")
        }
        other => Fault::damaged("TIFF", other),
    }
}

impl<'a> Tags<'a> {
    pub fn open(file: &Input<'a>) -> Result<Self, Fault> {
        Ok(Self {
            decoder: Decoder::new(BufReader::new(file.clone())).map_err(fault)?,
            file_bytes: file.length(),
        })
    }

    /// Moves on to the next directory, if there is one.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        let has_more = self.decoder.more_images();
        if has_more {
            self.decoder.next_image().map_err(fault)?;
        }
        Ok(has_more)
    }

    pub fn is_big_endian(&self) -> bool {
        self.decoder.byte_order() == ByteOrder::BigEndian
    }

    /// A missing tag gives an empty result, here and in the methods below.
    pub fn integers(&mut self, tag: Tag) -> Result<Vec<u64>, Fault> {
        Ok(self.decoder.find_tag_unsigned_vec(tag).map_err(fault)?.unwrap_or_default())
    }

    pub fn integer(&mut self, tag: Tag, default: u64) -> Result<u64, Fault> {
        Ok(self.integers(tag)?.first().copied().unwrap_or(default))
    }

    pub fn numbers(&mut self, tag: u16) -> Result<Vec<f64>, Fault> {
        let values = match self.decoder.find_tag(Tag::from_u16_exhaustive(tag)).map_err(fault)? {
            Some(Value::List(values)) => values,
            other => other.into_iter().collect(),
        };
        let number = |value| match value {
            Value::Float(single) => Ok(single.into()),
            Value::Double(double) => Ok(double),
            whole => whole.into_u32().map(f64::from).map_err(fault),
        };
        values.into_iter().map(number).collect()
    }

    /// A text tag's raw bytes. Real files have text that is not ASCII, whatever the standard says.
    pub fn bytes(&mut self, tag: u16) -> Result<Vec<u8>, Fault> {
        let (tag, mut directory) = (Tag::from_u16_exhaustive(tag), self.decoder.image_ifd());
        let count = directory.find_entry(tag).map_or(0, |entry| entry.count());
        if count > self.file_bytes {
            return Err(Fault::cut_short(format!("tag {} promises {count} bytes", tag.to_u16())));
        }
        let mut bytes = vec![0; count as usize];
        directory.find_tag_bytes(tag, &mut bytes, 0).map_err(fault)?;
        Ok(bytes)
    }

    pub fn text(&mut self, tag: u16) -> Result<String, Fault> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).trim_end_matches('\0').trim().to_owned())
    }
}
