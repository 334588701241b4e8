//! Reads a GeoTIFF as a height map: chooses its bands, and applies its nodata value, scale and
//! masks.

use super::georeference::Georeference;
use super::layout::Layout;
use super::raster::Raster;
use super::samples::Kind;
use super::tags::Tags;
use crate::elevation::Reading;
use crate::elevation::auxiliary::Auxiliary;
use crate::elevation::map::{HeightMap, allocate};
use crate::elevation::nodata::nodata_test;
use crate::elevation::pixels::{Pixels, coloured};
use crate::error::Fault;
use crate::links;
use crate::read_options::Encoding;
use crate::source::{Files, Input};
use std::path::Path;
use tiff::tags::Tag;

pub(in crate::elevation) fn read(
    file: Input<'_>,
    &Reading { files, path, options, progress }: &Reading<'_>,
) -> Result<HeightMap, Fault> {
    let (mut tags, mut warnings) = (Tags::open(&file)?, Vec::new());
    let layout = Layout::read(&mut tags)?;
    let Georeference { affine, crs, height_unit, nodata, scale, offset } =
        Georeference::read(&mut tags, &mut warnings)?
            .overridden_by(Auxiliary::beside(files, path)?, &mut warnings);
    let (pixels, bands) = choose_bands(&mut tags, &layout, options.encoding, &mut warnings)?;
    let mask = find_mask(&mut tags, layout.size, &mut warnings)?;
    if nodata.is_none() && layout.is_sparse() {
        warnings.push("it leaves tiles out and declares no nodata value, so they are 0, as in GDAL; if they are holes, pass --nodata 0".into());
    }

    let is_float = layout.coding.kind == Kind::Float;
    let is_hole = nodata_test(nodata, is_float);
    // The user may mean a stored value, or a height, which is tested once the map is read.
    let is_given = nodata_test(options.nodata.filter(|it| is_float || it.fract() == 0.0), is_float);
    // Adding -0 changes no value, where adding 0 would change -0.
    let offset = if offset == 0.0 { -0.0 } else { offset };
    let scaled = move |value: f64| (value * scale + offset) as f32;
    let combine = |[left, row]: [usize; 2], bands: &[Vec<f64>], heights: &mut [f32]| {
        if let [values] = bands {
            match options.nodata {
                None => convert_band(values, heights, is_hole, scaled),
                Some(_) => convert_band(values, heights, |it| is_hole(it) | is_given(it), scaled),
            }
            return Ok(());
        }
        let colours = &bands[..if bands.len() < 3 { 1 } else { 3 }];
        for (index, height) in heights.iter_mut().enumerate() {
            *height = match colours.iter().all(|values| is_hole(values[index])) {
                true => f32::NAN,
                false => scaled(
                    pixels
                        .height(|band| bands[band][index])
                        .ok_or_else(|| coloured(row, left + index))?,
                ),
            };
        }
        Ok(())
    };
    let (file, heights) = (&file, allocate(layout.size[0] * layout.size[1])?);
    let mut map = HeightMap { nodata, warnings, ..HeightMap::new(heights, layout.size) };
    let blank = if nodata.is_some() { f64::NAN } else { 0.0 };
    Raster { file, layout: &layout, bands: &bands, blank, combine: &combine }
        .read_into(&mut map.heights, progress)?;
    if let Some(layout) = &mask {
        Raster { file, layout, bands: &[0], blank: 0.0, combine: &cut_holes }
            .read_into(&mut map.heights, &|_| {})?;
    }
    if let Some(beside) = files.beside(path, &links::appended(path, "msk")) {
        cut_by_mask_file(files, &beside, &mut map)
            .map_err(|fault| fault.within(beside.display()))?;
    }
    (map.place.crs, map.place.height_unit) = (crs, height_unit);
    affine.map_or(Ok(()), |affine| affine.place(&mut map))?;
    Ok(map)
}

/// Kept out of line so that the compiler knows that the two slices do not overlap, and vectorises
/// the loop.
#[inline(never)]
fn convert_band(
    values: &[f64],
    heights: &mut [f32],
    is_hole: impl Fn(f64) -> bool,
    scaled: impl Fn(f64) -> f32,
) {
    for (height, &value) in heights.iter_mut().zip(values) {
        *height = scaled(if is_hole(value) { f64::NAN } else { value });
    }
}

fn cut_by_mask_file(files: &Files<'_>, path: &Path, map: &mut HeightMap) -> Result<(), Fault> {
    let file = files.open(path)?;
    let layout = &Layout::read(&mut Tags::open(&file)?)?;
    if layout.size != map.size {
        return Err(Fault::new("this mask has another size than the map; remove it"));
    }
    Raster { file: &file, layout, bands: &[0], blank: 0.0, combine: &cut_holes }
        .read_into(&mut map.heights, &|_| {})
}

fn cut_holes(_: [usize; 2], mask: &[Vec<f64>], heights: &mut [f32]) -> Result<(), Fault> {
    heights
        .iter_mut()
        .zip(&mask[0])
        .filter(|(_, kept)| **kept == 0.0)
        .for_each(|(height, _)| *height = f32::NAN);
    Ok(())
}

/// Chooses the bands to read: the first, or the three of RGB, followed by the alpha band if there
/// is one.
fn choose_bands(
    tags: &mut Tags<'_>,
    layout: &Layout,
    encoding: Option<Encoding>,
    warnings: &mut Vec<String>,
) -> Result<(Pixels, Vec<usize>), Fault> {
    let is_rgb = match tags.integer(Tag::PhotometricInterpretation, 1)? {
        0 | 1 => layout.bands >= 3 && encoding.is_some(),
        2 => layout.bands >= 3,
        3 => {
            warnings.push("it has a palette; taking the numbers of its colours as heights".into());
            false
        }
        _ => {
            return Err(Fault::new(
                "it is a picture in CMYK, YCbCr or Lab colours; save it as grey or RGB",
            ));
        }
    };
    let mut bands = if is_rgb { vec![0, 1, 2] } else { vec![0] };
    let extras = tags.integers(Tag::ExtraSamples)?;
    let first_extra = layout.bands.saturating_sub(extras.len());
    let alpha =
        extras.iter().position(|&extra| extra == 1 || extra == 2).map(|index| first_extra + index);
    let alpha = alpha.filter(|band| (bands.len()..layout.bands).contains(band));
    bands.extend(alpha);
    if bands.len() < layout.bands {
        warnings.push(format!("it has {} bands; taking the heights from the first", layout.bands));
    }
    let white = if layout.coding.kind == Kind::Float {
        0.0
    } else {
        2f64.powi(layout.coding.bits.min(16) as i32) - 1.0
    };
    let pixels = Pixels::new(is_rgb, alpha.is_some(), white, encoding)?;
    warnings.extend(pixels.warning(encoding));
    Ok((pixels, bands))
}

/// Looks through the later directories for a mask, which says which samples are valid.
fn find_mask(
    tags: &mut Tags<'_>,
    size: [usize; 2],
    warnings: &mut Vec<String>,
) -> Result<Option<Layout>, Fault> {
    const WHOLE_IMAGE: u64 = 0;
    const MASK: u64 = 4;
    /// This is more than the number of overviews of the largest allowed map.
    const MOST_DIRECTORIES: usize = 64;
    for _ in 0..MOST_DIRECTORIES {
        if !tags.advance()? {
            break;
        }
        match tags.integer(Tag::NewSubfileType, WHOLE_IMAGE)? {
            MASK => return Ok(Some(Layout::read(tags)?).filter(|mask| mask.size == size)),
            kind if kind & 1 == 0 => {
                warnings.push("it holds several images; reading the first".into());
                break;
            }
            _ => {}
        }
    }
    Ok(None)
}
