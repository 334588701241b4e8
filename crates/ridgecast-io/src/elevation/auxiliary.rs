//! GDAL's `.aux.xml` side file (PAM). GDAL and ArcGIS keep in it what a raster's own format cannot
//! hold, or what was changed later. It overrides the raster.

use super::affine::Affine;
use super::checks::stated_unit;
use super::map::HeightMap;
use super::nodata::nodata_test;
use super::xml::Element;
use crate::error::{Fault, quoted};
use crate::geo::{Crs, HeightUnit};
use crate::links;
use crate::source::{DISK, Files};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Auxiliary {
    pub affine: Option<Affine>,
    pub crs: Option<Crs>,
    pub height_unit: Option<HeightUnit>,
    pub nodata: Option<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub warnings: Vec<String>,
}

impl Auxiliary {
    pub fn beside(files: &Files<'_>, raster: &Path) -> Result<Self, Fault> {
        match files.read_beside(raster, &links::appended(raster, "aux.xml"))? {
            Some((path, text)) if text.trim().is_empty() => {
                let name = path.file_name().unwrap_or_default().display();
                let warning = format!("{name} is empty; any place or scale in it is lost");
                Ok(Self { warnings: vec![warning], ..Self::default() })
            }
            Some((path, text)) => Self::parse(&text).map_err(|fault| fault.within(path.display())),
            None => Ok(Self::default()),
        }
    }

    /// The path of the side file on the disk, if it would change how `raster` is read. Many hold
    /// only statistics.
    pub fn overriding(raster: &Path) -> Option<PathBuf> {
        let Self { affine, crs, height_unit, nodata, scale, offset, .. } =
            Self::beside(&DISK, raster).ok()?;
        let overrides = affine.is_some() || crs.is_some() || height_unit.is_some();
        DISK.beside(raster, &links::appended(raster, "aux.xml"))
            .filter(|_| overrides || nodata.or(scale).or(offset).is_some())
    }

    fn parse(xml: &str) -> Result<Self, Fault> {
        let document = Element::parse(xml)?;
        document.children.first().map_or(Ok(Self::default()), |dataset| {
            let is_first = |band: &&Element| {
                band.name == "pamrasterband" && band.attribute("band") == Some("1")
            };
            Self::of_dataset(dataset, dataset.children.iter().find(is_first))
        })
    }

    /// What a dataset's element and its band's say. A VRT has the same ones.
    pub fn of_dataset(dataset: &Element, band: Option<&Element>) -> Result<Self, Fault> {
        let of_dataset = ["srs", "geotransform"].map(|name| dataset.child(name));
        let of_band = ["nodatavalue", "scale", "offset", "unittype"].map(|name| band?.child(name));
        let mut own = Self::default();
        for element in of_dataset.into_iter().chain(of_band).flatten() {
            own.set(&element.name, element.text())?;
        }
        Ok(own)
    }

    fn set(&mut self, name: &str, text: &str) -> Result<(), Fault> {
        match name {
            _ if text.is_empty() => {}
            "srs" => self.crs = Some(text.parse()?),
            "unittype" => self.height_unit = stated_unit(text, &mut self.warnings),
            "nodatavalue" => self.nodata = Some(number("nodata value", text)?),
            "scale" => self.scale = Some(number(name, text)?),
            "offset" => self.offset = Some(number(name, text)?),
            _ => {
                let numbers = text.split(',').map(|each| number(name, each.trim()));
                let [x, a, b, y, d, e] = numbers.collect::<Result<Vec<_>, _>>()?[..] else {
                    return Err(Fault::new("its geotransform needs six numbers"));
                };
                self.affine = Some(Affine { corner: [x, y], per_column: [a, d], per_row: [b, e] });
            }
        }
        Ok(())
    }

    /// Applies the side file to a map whose format has no scale or offset of its own. A map that
    /// already has a position keeps it. `given` is the user's nodata value, which counts before
    /// the scale too.
    pub fn apply(self, map: &mut HeightMap, given: Option<f64>) -> Result<(), Fault> {
        let (scale, offset) = (self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0));
        if self.nodata.or(self.scale).or(self.offset).is_some() {
            rescale(&mut map.heights, [self.nodata, given], [scale, offset]);
        }
        map.warnings.extend(self.warnings);
        map.nodata = self.nodata.or(map.nodata);
        (map.place.crs, map.place.height_unit) = (self.crs, self.height_unit);
        self.affine
            .filter(|_| map.place.south_west.is_none())
            .map_or(Ok(()), |affine| affine.place(map))
    }
}

/// Makes holes of the values that match either nodata value, and scales and offsets the rest.
pub(super) fn rescale(heights: &mut [f32], nodata: [Option<f64>; 2], [scale, offset]: [f64; 2]) {
    let [is_one, is_other] = nodata.map(|nodata| nodata_test(nodata, true));
    // Adding -0 changes no value, where adding 0 would change -0.
    let offset = if offset == 0.0 { -0.0 } else { offset };
    for height in heights {
        let value = f64::from(*height);
        *height = if is_one(value) | is_other(value) {
            f32::NAN
        } else {
            (value * scale + offset) as f32
        };
    }
}

/// Parses a number in GDAL's metadata. Only a nodata value may be NaN or infinite.
pub(super) fn number(name: &str, text: &str) -> Result<f64, Fault> {
    // Windows programs spell NaN and infinity in ways of their own.
    let plain = text.to_ascii_lowercase().replace(',', ".").replace("1.#inf", "inf");
    let plain = if plain.contains("nan") || plain.contains("#ind") { "nan" } else { &plain };
    let is_allowed = |value: &f64| value.is_finite() || name.starts_with("nodata");
    plain
        .parse()
        .ok()
        .filter(is_allowed)
        .ok_or_else(|| Fault::new(format!("its {name} is {}, which is not a number", quoted(text))))
}
