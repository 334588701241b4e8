//! Writes a GeoTIFF: heights as float32 strips while the rows arrive, or a mask as bytes.

use super::tags::{GDAL_METADATA, GDAL_NODATA, PIXEL_SCALE, TIE_POINTS};
use crate::atomic::Output;
use crate::elevation::Writing;
use crate::geo::Place;
use crate::geo::geo_keys::GeoKeys;
use std::io;
use tiff::encoder::colortype::{Gray8, Gray32Float};
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::{ExtraSamples, Tag};
use tiff::{TiffError, TiffResult};

const SAMPLES_PER_STRIP: usize = 1 << 16;

/// Leaves room for the directory within the 4 GiB that a classic TIFF can address.
const MOST_CLASSIC_SAMPLES: usize = (1 << 30) - (1 << 20);

pub(in crate::elevation) fn write(out: &mut Output<'_>, writing: &Writing<'_>) -> io::Result<()> {
    let [width, height] = writing.heights.size();
    let written = match width * height * writing.heights.channels() <= MOST_CLASSIC_SAMPLES {
        true => write_as::<TiffKindStandard>(out, writing),
        false => write_as::<TiffKindBig>(out, writing),
    };
    written.map_err(as_io_error)
}

/// Writes a mask with 255 for unknown. At one byte a sample, even the largest map fits a classic
/// TIFF.
pub(crate) fn write_byte_tiff(
    out: &mut Output<'_>,
    cells: &[Option<bool>],
    [width, height]: [usize; 2],
    place: &Place,
) -> io::Result<()> {
    debug_assert_eq!(cells.len(), width * height);
    let mut write = || {
        let (mut encoder, rows) =
            (TiffEncoder::new(&mut *out)?, SAMPLES_PER_STRIP.div_ceil(width).min(height));
        let mut image = encoder.new_image::<Gray8>(width as u32, height as u32)?;
        image.rows_per_strip(rows as u32)?;
        write_tags(image.encoder(), place, height, Some(u8::MAX.into()))?;
        for strip in cells.chunks(rows * width) {
            image.write_strip(
                &strip.iter().map(|cell| cell.map_or(u8::MAX, u8::from)).collect::<Vec<_>>(),
            )?;
        }
        image.finish()
    };
    write().map_err(as_io_error)
}

fn as_io_error(error: TiffError) -> io::Error {
    match error {
        TiffError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

fn write_as<K: TiffKind>(out: &mut Output<'_>, writing: &Writing<'_>) -> TiffResult<()> {
    let (heights, [width, height]) = (writing.heights, writing.heights.size());
    let has_holes = || heights.has_holes().map_err(io::Error::other);
    let nodata =
        if heights.nodata().is_none() && has_holes()? { Some(f32::NAN) } else { heights.nodata() };
    let mut encoder = TiffEncoder::<_, K>::new_generic(out)?;
    let mut image = encoder.new_image::<Gray32Float>(width as u32, height as u32)?;
    if heights.channels() > 1 {
        image.extra_samples(&vec![ExtraSamples::Unspecified; heights.channels() - 1])?;
    }
    image.rows_per_strip(SAMPLES_PER_STRIP.div_ceil(width).min(height) as u32)?;
    write_tags(image.encoder(), heights.place(), height, nodata)?;
    let mut strip = Vec::new();
    writing.for_each_row(|row| {
        strip.extend(
            row.iter()
                .map(|&height| if height.is_nan() { nodata.unwrap_or(height) } else { height }),
        );
        if strip.len() as u64 == image.next_strip_sample_count() {
            image.write_strip(&strip).map_err(io::Error::other)?;
            strip.clear();
        }
        Ok(())
    })?;
    image.finish()
}

fn write_tags<K: TiffKind>(
    directory: &mut DirectoryEncoder<'_, &mut Output<'_>, K>,
    place: &Place,
    rows: usize,
    nodata: Option<f32>,
) -> TiffResult<()> {
    let tag = Tag::from_u16_exhaustive;
    if place.cell_size.or(place.south_west).is_some() {
        let ([dx, dy], [west, north]) = (place.lattice().cell_size(), place.corner(rows));
        directory.write_tag(tag(PIXEL_SCALE), &[dx, dy, 0.0][..])?;
        directory.write_tag(tag(TIE_POINTS), &[0.0, 0.0, 0.0, west, north, 0.0][..])?;
    }
    if let Some(crs) = &place.crs {
        let (codes, numbers, text) =
            crs.for_heights(place.height_unit).to_keys().for_writing().encode();
        directory.write_tag(tag(GeoKeys::DIRECTORY_TAG), &codes[..])?;
        if !numbers.is_empty() {
            directory.write_tag(tag(GeoKeys::NUMBERS_TAG), &numbers[..])?;
        }
        if !text.is_empty() {
            directory.write_tag(tag(GeoKeys::TEXT_TAG), &text[..])?;
        }
    }
    if let Some(unit) = place.height_unit {
        let item = format!(
            "<Item name=\"UNITTYPE\" sample=\"0\" role=\"unittype\">{}</Item>",
            unit.long_name()
        );
        directory
            .write_tag(tag(GDAL_METADATA), &format!("<GDALMetadata>{item}</GDALMetadata>")[..])?;
    }
    let text = nodata.map(|value| format!("{:?}", f64::from(value)).to_lowercase());
    text.map_or(Ok(()), |text| directory.write_tag(tag(GDAL_NODATA), text.trim_end_matches(".0")))
}
