//! How the values of a GeoTIFF that is written are stored, and the tags that describe them.

use super::directory::Directory;
use super::tags::{GDAL_METADATA, GDAL_NODATA, PIXEL_SCALE, TIE_POINTS};
use crate::elevation::heights::{Heights, SampleType};
use crate::geo::Place;
use crate::geo::geo_keys::GeoKeys;
use std::io;
use tiff::tags::Tag;

#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub sample: SampleType,
    pub channels: usize,
    /// What stands for a hole.
    nodata: Option<f64>,
}

impl Storage {
    pub fn of(heights: &Heights<'_>) -> io::Result<Self> {
        let nodata = match (heights.sample_type(), heights.nodata()) {
            (SampleType::Unsigned(bytes), _) => Some(f64::from(u32::MAX >> (32 - 8 * bytes))),
            (SampleType::Float, Some(value)) => Some(value.into()),
            (SampleType::Float, None) => {
                heights.has_holes().map_err(io::Error::other)?.then_some(f64::NAN)
            }
        };
        Ok(Self { sample: heights.sample_type(), channels: heights.channels(), nodata })
    }

    pub fn sample_bytes(&self) -> usize {
        if let SampleType::Unsigned(bytes) = self.sample { bytes } else { 4 }
    }

    /// Appends the values as the file has them.
    pub fn encode(&self, values: &[f32], bytes: &mut Vec<u8>) {
        fn put<const N: usize>(values: &[f32], bytes: &mut [u8], encode: impl Fn(f32) -> [u8; N]) {
            let words = bytes.as_chunks_mut().0.iter_mut();
            words.zip(values).for_each(|(word, &value)| *word = encode(value));
        }
        let (start, hole) = (bytes.len(), self.nodata.unwrap_or(f64::NAN) as f32);
        bytes.resize(start + values.len() * self.sample_bytes(), 0);
        let (bytes, filled) = (&mut bytes[start..], |it: f32| if it.is_nan() { hole } else { it });
        match self.sample {
            SampleType::Float => put(values, bytes, |value| filled(value).to_le_bytes()),
            // Adding 2^23 leaves a small whole number in the lowest bits. Unlike a cast, that vectorises.
            SampleType::Unsigned(1) => {
                put(values, bytes, |value| [(filled(value) + 8_388_608.0).to_bits() as u8])
            }
            SampleType::Unsigned(2) => {
                put(values, bytes, |value| (filled(value) as u16).to_le_bytes())
            }
            SampleType::Unsigned(_) => {
                put(values, bytes, |value| (filled(value) as u32).to_le_bytes())
            }
        }
    }

    /// The tags of an image of this size, but for those of its chunks and its place.
    pub fn directory(&self, [width, height]: [usize; 2]) -> Directory {
        const BLACK_IS_ZERO: u16 = 1;
        const INTERLEAVED: u16 = 1;
        let format = if self.sample == SampleType::Float { 3 } else { 1 };
        let mut tags = Directory::default();
        tags.long(Tag::ImageWidth, width);
        tags.long(Tag::ImageLength, height);
        tags.shorts(Tag::BitsPerSample, &vec![8 * self.sample_bytes() as u16; self.channels]);
        tags.shorts(Tag::SampleFormat, &vec![format; self.channels]);
        tags.shorts(Tag::SamplesPerPixel, &[self.channels as u16]);
        tags.shorts(Tag::PhotometricInterpretation, &[BLACK_IS_ZERO]);
        tags.shorts(Tag::PlanarConfiguration, &[INTERLEAVED]);
        if self.channels > 1 {
            tags.shorts(Tag::ExtraSamples, &vec![0; self.channels - 1]);
        }
        if let Some(text) = self.nodata.map(|value| format!("{value:?}").to_lowercase()) {
            tags.text(Tag::from_u16_exhaustive(GDAL_NODATA), text.trim_end_matches(".0"));
        }
        tags
    }
}

/// Adds the tags that place a map of so many rows.
pub(super) fn add_place(tags: &mut Directory, place: &Place, rows: usize) {
    let tag = Tag::from_u16_exhaustive;
    if place.cell_size.or(place.south_west).is_some() {
        let ([dx, dy], [west, north]) = (place.lattice().cell_size(), place.corner(rows));
        tags.doubles(tag(PIXEL_SCALE), &[dx, dy, 0.0]);
        tags.doubles(tag(TIE_POINTS), &[0.0, 0.0, 0.0, west, north, 0.0]);
    }
    if let Some(crs) = &place.crs {
        let (codes, numbers, text) =
            crs.for_heights(place.height_unit).to_keys().for_writing().encode();
        tags.shorts(tag(GeoKeys::DIRECTORY_TAG), &codes);
        if !numbers.is_empty() {
            tags.doubles(tag(GeoKeys::NUMBERS_TAG), &numbers);
        }
        if !text.is_empty() {
            tags.text(tag(GeoKeys::TEXT_TAG), &text);
        }
    }
    if let Some(unit) = place.height_unit {
        let item = format!(
            "<Item name=\"UNITTYPE\" sample=\"0\" role=\"unittype\">{}</Item>",
            unit.long_name()
        );
        tags.text(tag(GDAL_METADATA), &format!("<GDALMetadata>{item}</GDALMetadata>"));
    }
}
