//! Opens a GeoTIFF as a layer: chooses its bands, and applies its nodata value, scale and masks to
//! each window that is read.

use super::georeference::Georeference;
use super::layout::{Layout, Window};
use super::raster::Raster;
use super::samples::Kind;
use super::tags::Tags;
use crate::Progress;
use crate::elevation::affine::Affine;
use crate::elevation::auxiliary::Auxiliary;
use crate::elevation::layer::{Layer, Samples, chunk_at};
use crate::elevation::map::{HeightMap, allocate, flip};
use crate::elevation::nodata::nodata_test;
use crate::elevation::pixels::{Pixels, coloured};
use crate::elevation::{Reading, TileFile, checks};
use crate::error::{Fault, FileError};
use crate::links;
use crate::read_options::Encoding;
use crate::source::{Files, Input};
use ridgecast::Region;
use std::path::{Path, PathBuf};
use tiff::tags::Tag;

struct GeoTiff<'a> {
    file: TileFile<'a>,
    layout: Layout,
    /// Each with its own file, unless it is in this one.
    masks: Vec<(Layout, Option<PathBuf>)>,
    pixels: Pixels,
    bands: Vec<usize>,
    nodata: Option<f64>,
    scale: f64,
    offset: f64,
    /// As [`Affine::flips`].
    flips: [bool; 2],
}

pub(in crate::elevation) fn open<'a>(
    input: &Input<'_>,
    file: TileFile<'a>,
) -> Result<Layer<'a>, Fault> {
    let reading @ Reading { files, path, options, is_raw, .. } = file.reading(&|_| {});
    let (mut tags, mut warnings) = (Tags::open(input)?, Vec::new());
    let layout = Layout::read(&mut tags)?;
    let Georeference { affine, crs, height_unit, nodata, scale, offset } =
        Georeference::read(&mut tags, &mut warnings)?
            .overridden_by(Auxiliary::beside(files, path)?, &mut warnings);
    let (pixels, bands) = choose_bands(&mut tags, &layout, options.encoding, &mut warnings)?;
    let mut masks =
        Vec::from_iter(find_mask(&mut tags, layout.size, &mut warnings)?.zip(Some(None)));
    if let Some(beside) = files.beside(path, &links::appended(path, "msk")) {
        let mask = mask_file(files, &beside, layout.size);
        masks.push((mask.map_err(|fault| fault.within(beside.display()))?, Some(beside)));
    }
    if nodata.is_none() && layout.is_sparse() {
        warnings.push("it leaves tiles out and declares no nodata value, so they are 0, as in GDAL; if they are holes, pass --nodata 0".into());
    }

    let mut header = HeightMap { nodata, warnings, ..HeightMap::new(Vec::new(), layout.size) };
    (header.place.crs, header.place.height_unit) = (crs, height_unit);
    let mut affine = affine.filter(|affine| !affine.is_identity() && !is_raw);
    if affine.is_none() && !is_raw {
        affine = Affine::beside(files, path)?;
        affine.map_or(Ok(()), |_| reading.add_prj(&mut header))?;
    }
    affine.map_or(Ok(()), |affine| affine.place(&mut header))?;
    let flips = affine.map_or([false; 2], |affine| affine.flips());
    let (scale, offset) = if is_raw { (1.0, 0.0) } else { (scale, offset) };
    let path = file.shown.clone();
    let samples = GeoTiff { file, layout, masks, pixels, bands, nodata, scale, offset, flips };
    Ok(Layer { path, header, samples: Box::new(samples) })
}

impl GeoTiff<'_> {
    /// Counts a region from the file's first sample, or back from that.
    fn mirrored(&self, region: Region) -> Region {
        let is_reversed = [self.flips[0], !self.flips[1]];
        let origin = [0, 1].map(|axis| match is_reversed[axis] {
            true => (self.layout.size[axis] - region.size()[axis]) as i64 - region.origin()[axis],
            false => region.origin()[axis],
        });
        Region::new(origin, region.size())
    }

    fn window_of(&self, region: Region) -> Window {
        let first = self.mirrored(region).origin().map(|at| at as usize);
        [0, 1].map(|axis| first[axis]..first[axis] + region.size()[axis])
    }

    fn read_window(&self, window: &Window, progress: Progress<'_>) -> Result<Vec<f32>, Fault> {
        let Self { file: TileFile { files, path, options, .. }, layout, bands, .. } = self;
        let file = &files.open(path)?;
        layout.check_window(window, file.length())?;
        let mut heights = allocate(window[0].len() * window[1].len())?;
        let blank = if self.nodata.is_some() { f64::NAN } else { 0.0 };
        let combine =
            &|start, bands: &[Vec<f64>], heights: &mut [f32]| self.combine(start, bands, heights);
        Raster { file, layout, bands, blank, combine }.read_into(window, &mut heights, progress)?;
        for (layout, beside) in &self.masks {
            let mut cut = |file: &Input<'_>| {
                layout.check_window(window, file.length())?;
                Raster { file, layout, bands: &[0], blank: 0.0, combine: &cut_holes }.read_into(
                    window,
                    &mut heights,
                    &|_| {},
                )
            };
            match beside {
                None => cut(file)?,
                Some(path) => {
                    cut(&files.open(path)?).map_err(|fault| fault.within(path.display()))?
                }
            }
        }
        flip(&mut heights, window[0].len(), self.flips);
        checks::cut_nodata(&mut heights, options);
        Ok(heights)
    }

    /// Makes heights of the bands' values in a part of a row.
    fn combine(
        &self,
        [left, row]: [usize; 2],
        bands: &[Vec<f64>],
        heights: &mut [f32],
    ) -> Result<(), Fault> {
        let (is_float, given) = (self.layout.coding.kind == Kind::Float, self.file.options.nodata);
        let is_hole = nodata_test(self.nodata, is_float);
        // Adding -0 changes no value, where adding 0 would change -0.
        let (scale, offset) = (self.scale, if self.offset == 0.0 { -0.0 } else { self.offset });
        let scaled = move |value: f64| (value * scale + offset) as f32;
        if let [values] = bands {
            // The user may mean a stored value, or a height, which is tested once the window is read.
            let is_given = nodata_test(given.filter(|it| is_float || it.fract() == 0.0), is_float);
            match given {
                None => convert_band(values, heights, is_hole, scaled),
                Some(_) => convert_band(values, heights, |it| is_hole(it) | is_given(it), scaled),
            }
            return Ok(());
        }
        let colours = &bands[..if bands.len() < 3 { 1 } else { 3 }];
        for (index, height) in heights.iter_mut().enumerate() {
            let of_pixel = || self.pixels.height(|band| bands[band][index]);
            *height = match colours.iter().all(|values| is_hole(values[index])) {
                true => f32::NAN,
                false => scaled(of_pixel().ok_or_else(|| coloured(row, left + index))?),
            };
        }
        Ok(())
    }
}

impl Samples for GeoTiff<'_> {
    fn read(
        &self,
        region: Region,
        _: &mut Vec<String>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, FileError> {
        let heights = self.read_window(&self.window_of(region), progress);
        heights.map_err(|fault| fault.in_file(&self.file.shown))
    }

    fn block_at(&self, index: [i64; 2]) -> Region {
        /// A file may be one huge strip, which is then taken in parts.
        const MOST_SAMPLES: usize = 1 << 22;
        let Layout { size, chunk: [width, height], .. } = self.layout;
        let chunk = [width.min(MOST_SAMPLES), height.min(MOST_SAMPLES.div_ceil(width))];
        self.mirrored(chunk_at(self.mirrored(Region::new(index, [1, 1])).origin(), chunk, size))
    }

    fn is_stored(&self, region: Region) -> bool {
        let window = self.window_of(region);
        let mut layouts = self.masks.iter().map(|(mask, _)| mask).chain([&self.layout]);
        layouts.any(|layout| layout.stored_in(&window).next().is_some())
    }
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

fn mask_file(files: &Files<'_>, path: &Path, size: [usize; 2]) -> Result<Layout, Fault> {
    Some(Layout::read(&mut Tags::open(&files.open(path)?)?)?)
        .filter(|layout| layout.size == size)
        .ok_or_else(|| Fault::new("this mask has another size than the map; remove it"))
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
