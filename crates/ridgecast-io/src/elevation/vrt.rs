//! GDAL's virtual rasters (VRT), as far as they are mosaics of local files on one grid. A file that one names is
//! opened only when its heights are needed.

use super::auxiliary::{Auxiliary, number, rescale};
use super::layer::{Layer, Samples, square_at};
use super::map::{HeightMap, checked_sides};
use super::mosaic::TOLERATED_SHIFT;
use super::patchwork::{Patch, Patchwork};
use super::xml::Element;
use super::{TileFile, checks, tile};
use crate::Progress;
use crate::error::{Fault, FileError, quoted};
use crate::links;
use crate::read_options::ReadOptions;
use crate::source::record_input;
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) fn is_vrt(path: &Path) -> bool {
    links::extension(path) == "vrt"
}

pub(super) fn open(file: TileFile<'_>) -> Result<Layer<'_>, FileError> {
    let open = || Document { text: &file.files.read_text(&file.path)?, file: &file }.layer();
    open().map_err(|fault| fault.in_file(&file.shown))
}

struct Document<'a, 'f> {
    text: &'a str,
    file: &'a TileFile<'f>,
}

impl<'f> Document<'_, 'f> {
    fn layer(&self) -> Result<Layer<'f>, Fault> {
        let (document, TileFile { shown, options, is_raw, .. }) =
            (Element::parse(self.text)?, self.file);
        let dataset = document
            .child("vrtdataset")
            .ok_or_else(|| Fault::new("it is no VRT: it has no VRTDataset"))?;
        let bands: Vec<_> =
            dataset.children.iter().filter(|it| it.name == "vrtrasterband").collect();
        self.check_kind(dataset)?;
        let &band = bands.first().ok_or_else(|| self.fault(dataset, "it has no VRTRasterBand"))?;
        self.check_kind(band)?;
        let side = |name| self.number(dataset, name).map(|side| side as u64);
        let size = checked_sides([side("rasterXSize")?, side("rasterYSize")?])?;

        let Auxiliary { affine, crs, height_unit, nodata, scale, offset, warnings } =
            Auxiliary::of_dataset(dataset, Some(band))?;
        let mut header = HeightMap { nodata, warnings, ..HeightMap::new(Vec::new(), size) };
        header.place.height_unit = height_unit;
        header.place.crs = crs;
        if affine.is_some_and(|affine| affine.flips() != [false; 2]) {
            return Err(Fault::new(
                "its first row is not the northern one, or its first column not the western; turn it north up first, as gdalwarp does",
            ));
        }
        affine.map_or(Ok(()), |affine| affine.place(&mut header))?;
        if bands.len() > 1 {
            header
                .warnings
                .push(format!("it has {} bands; taking the heights from the first", bands.len()));
        }
        checks::correct(&mut header, options)?;

        let scaling =
            if *is_raw { [1.0, 0.0] } else { [scale.unwrap_or(1.0), offset.unwrap_or(0.0)] };
        let values = Values { nodata, scaling, options: options.clone() };
        // In a VRT the last source wins.
        let sources = band.children.iter().rev().filter(|it| it.name.ends_with("source"));
        let patches =
            sources.map(|source| self.patch(source, size, &values)).collect::<Result<_, _>>()?;
        let samples = Box::new(Patchwork { path: shown.clone(), size, patches, is_layered: true });
        Ok(Layer { path: shown.clone(), header, samples })
    }

    fn fault(&self, element: &Element, cause: impl std::fmt::Display) -> Fault {
        Fault::at(self.text, element.offset, cause)
    }

    fn refusal(&self, element: &Element, what: &str) -> Fault {
        self.fault(element, format!(
            "it asks for {what}, and only mosaics of local files on one grid are read; make a GeoTIFF of it, as gdal_translate does"
        ))
    }

    fn check_kind(&self, element: &Element) -> Result<(), Fault> {
        let function = element.child("pixelfunctiontype").map(Element::text);
        let what = match (element.attribute("subclass"), function) {
            (_, Some(name)) => format!("the pixel function {}", quoted(name)),
            (None | Some("VRTSourcedRasterBand"), _) => return Ok(()),
            (Some(kind), _) if kind.contains("Warped") => format!("warping ({})", quoted(kind)),
            (Some(kind), _) if kind.contains("Derived") => {
                format!("a pixel function ({})", quoted(kind))
            }
            (Some(kind), _) => quoted(kind),
        };
        Err(self.refusal(element, &what))
    }

    fn number(&self, element: &Element, attribute: &str) -> Result<f64, Fault> {
        let text = element.attribute(&attribute.to_ascii_lowercase());
        let text = text.ok_or_else(|| self.fault(element, format!("{attribute} is missing")))?;
        number(attribute, text).map_err(|fault| self.fault(element, fault.into_cause()))
    }

    /// The first column and row of a rectangle, and its width and height.
    fn rectangle(&self, element: &Element) -> Result<[i64; 4], Fault> {
        let mut whole = [0; 4];
        for (whole, name) in whole.iter_mut().zip(["xOff", "yOff", "xSize", "ySize"]) {
            let given = self.number(element, name)?;
            if (given - given.round()).abs() > TOLERATED_SHIFT {
                return Err(self.refusal(element, &format!("resampling ({name} is {given})")));
            } else if given.abs() > 1e12 || name.ends_with("Size") && given < 0.5 {
                return Err(
                    self.fault(element, format!("{name} is {given}, which is out of range"))
                );
            }
            *whole = given.round() as i64;
        }
        Ok(whole)
    }

    fn patch(
        &self,
        source: &Element,
        size: [usize; 2],
        values: &Values,
    ) -> Result<Patch<'f>, Fault> {
        let file = self.file_of(source)?;
        let functions = [
            ("lut", "a lookup table"),
            ("exponent", "an exponent"),
            ("kernel", "a filter"),
            ("colortablecomponent", "a colour table"),
        ];
        if let Some((_, what)) =
            functions.into_iter().find(|(name, _)| source.child(name).is_some())
        {
            return Err(self.refusal(source, &format!("a pixel function ({what})")));
        } else if let Some(band) = source.child("sourceband").filter(|band| band.text() != "1") {
            return Err(self.refusal(band, &format!("band {} of a file", quoted(band.text()))));
        }
        // Without rectangles, a source fills the whole map.
        let rectangle = |name| {
            source
                .child(name)
                .map_or(Ok([0, 0, size[0] as i64, size[1] as i64]), |it| self.rectangle(it))
        };
        let (from, [left, top, width, height]) = (rectangle("srcrect")?, rectangle("dstrect")?);
        if from[2..] != [width, height] {
            return Err(self.refusal(
                source,
                &format!("resampling ({}x{} samples to {width}x{height})", from[2], from[3]),
            ));
        }
        let value = |name: &str| {
            let parse = |it: &Element| {
                number(name, it.text()).map_err(|fault| self.fault(it, fault.into_cause()))
            };
            source.child(name).map(parse).transpose()
        };
        let scaling = [value("scaleratio")?.unwrap_or(1.0), value("scaleoffset")?.unwrap_or(0.0)];
        let region =
            Region::new([left, size[1] as i64 - top - height], [width as usize, height as usize]);
        let (path, band) = (file.shown.clone(), values.clone());
        let samples = Source {
            named_by: self.file.shown.clone(),
            file,
            layer: OnceLock::new(),
            start: [from[0], from[1]],
            size: region.size(),
            nodata: value("nodata")?,
            scaling,
            band,
        };
        Ok(Patch { path, region, samples: Box::new(samples) })
    }

    fn file_of(&self, source: &Element) -> Result<TileFile<'f>, Fault> {
        let element = source
            .child("sourcefilename")
            .ok_or_else(|| self.fault(source, "a source has no SourceFilename"))?;
        let name = element.text();
        if name.starts_with("/vsi") || name.contains("://") {
            return Err(self.refusal(element, &format!("a URL or a virtual path ({name:?})")));
        } else if is_vrt(Path::new(name)) && self.file.is_raw {
            return Err(self.refusal(element, &format!("a third level of VRTs ({name:?})")));
        }
        let is_relative = element.attribute("relativetovrt") == Some("1");
        let path = links::follow(
            if is_relative { links::folder_of(&self.file.path) } else { Path::new("") },
            name,
        );
        if self.file.files.is_disk() {
            record_input(&path, "the input");
        }
        let ReadOptions { encoding, raw_size, big_endian, .. } = *self.file.options;
        let options =
            Arc::new(ReadOptions { encoding, raw_size, big_endian, ..ReadOptions::default() });
        Ok(TileFile {
            files: self.file.files.clone(),
            shown: path.clone(),
            path,
            options,
            is_raw: true,
        })
    }
}

/// What the band says of the values of all its sources.
#[derive(Clone)]
struct Values {
    nodata: Option<f64>,
    scaling: [f64; 2],
    options: Arc<ReadOptions>,
}

/// A rectangle of a file.
struct Source<'a> {
    named_by: PathBuf,
    file: TileFile<'a>,
    layer: OnceLock<Layer<'a>>,
    /// The rectangle's first column and row in the file, and its size.
    start: [i64; 2],
    size: [usize; 2],
    nodata: Option<f64>,
    scaling: [f64; 2],
    band: Values,
}

impl<'a> Source<'a> {
    /// The file, and the index in it of the rectangle's south-west sample.
    fn opened(&self) -> Result<(&Layer<'a>, [i64; 2]), FileError> {
        let file = &self.file;
        let layer = match self.layer.get() {
            Some(layer) => layer,
            None if !file.files.is_file(&file.path) => {
                let cause =
                    format!("{} names this file, and it is missing", self.named_by.display());
                return Err(Fault::missing(cause).in_file(&file.shown));
            }
            None => {
                let layer = if is_vrt(&file.path) {
                    open(file.clone())
                } else {
                    tile::open(file.clone(), true, &|_| {})
                }?;
                self.layer.get_or_init(|| layer)
            }
        };
        Ok((
            layer,
            [self.start[0], layer.header.size[1] as i64 - self.start[1] - self.size[1] as i64],
        ))
    }
}

impl Samples for Source<'_> {
    fn read(
        &self,
        region: Region,
        warnings: &mut Vec<String>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, FileError> {
        let (layer, origin) = self.opened()?;
        let (own, [width, height]) = (region.counted_from(origin.map(|at| -at)), layer.header.size);
        if own.shared_with(&layer.header.size.into()) != Some(own) {
            let cause = format!(
                "{} expects more than its {width}x{height} samples; build the VRT again",
                self.named_by.display()
            );
            return Err(Fault::new(cause).in_file(&layer.path));
        }
        let mut heights = layer.samples.read(own, warnings, progress)?;
        let Values { nodata, scaling, options } = &self.band;
        rescale(&mut heights, [self.nodata, None], self.scaling);
        rescale(&mut heights, [*nodata, options.nodata], *scaling);
        checks::cut_nodata(&mut heights, options);
        Ok(heights)
    }

    fn block_at(&self, index: [i64; 2]) -> Region {
        let of_file = || {
            let (layer, origin) = self.opened().ok()?;
            let own = [0, 1].map(|axis| index[axis] + origin[axis]);
            let block =
                Region::from(layer.header.size).holds(own).then(|| layer.samples.block_at(own))?;
            block.counted_from(origin).shared_with(&self.size.into())
        };
        // Where the file is at fault, reading any block will say so.
        of_file().unwrap_or_else(|| square_at(index, self.size))
    }
}
