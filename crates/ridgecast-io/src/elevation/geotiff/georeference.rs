//! GeoTIFF georeferencing: a raster's position and coordinate system, and the nodata value, scale
//! and unit of its samples.

use super::tags::{GDAL_METADATA, GDAL_NODATA, PIXEL_SCALE, TIE_POINTS, TRANSFORMATION, Tags};
use crate::elevation::affine::Affine;
use crate::elevation::auxiliary::{Auxiliary, number};
use crate::elevation::checks::stated_unit;
use crate::error::Fault;
use crate::geo::geo_keys::GeoKeys;
use crate::geo::{Crs, HeightUnit};
use quick_xml::events::Event;
use tiff::tags::Tag;

pub(super) struct Georeference {
    pub affine: Option<Affine>,
    pub crs: Option<Crs>,
    pub height_unit: Option<HeightUnit>,
    pub nodata: Option<f64>,
    /// A height is `scale` times its stored value, plus `offset`.
    pub scale: f64,
    pub offset: f64,
}

impl Georeference {
    pub fn read(tags: &mut Tags<'_>, warnings: &mut Vec<String>) -> Result<Self, Fault> {
        let directory: Vec<_> =
            tags.numbers(GeoKeys::DIRECTORY_TAG)?.iter().map(|&code| code as u16).collect();
        let keys = GeoKeys::decode(
            &directory,
            &tags.numbers(GeoKeys::NUMBERS_TAG)?,
            &tags.bytes(GeoKeys::TEXT_TAG)?,
        );
        if keys.is_none() && !directory.is_empty() {
            warnings
                .push("its GeoTIFF keys are damaged, so its coordinate system is not known".into());
        }
        let keys = keys.unwrap_or_default();
        let (scale, ties) = (tags.numbers(PIXEL_SCALE)?, tags.numbers(TIE_POINTS)?);
        let affine = match (&scale[..], &ties[..], &tags.numbers(TRANSFORMATION)?[..]) {
            // Like GDAL, take a negative scale for a writer's mistake, and not for south up.
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 && dy != 0.0 => {
                Some(Affine {
                    corner: [x - column * dx, y + row * dy.abs()],
                    per_column: [dx, 0.0],
                    per_row: [0.0, -dy.abs()],
                })
            }
            (.., &[a, b, _, x, d, e, _, y, ..]) => {
                Some(Affine { corner: [x, y], per_column: [a, d], per_row: [b, e] })
            }
            _ => None,
        };
        if affine.is_none() && !ties.is_empty() {
            warnings.push("it is placed only by control points, which are not used; put it on a grid, as gdalwarp does".into());
        } else if scale.get(1).is_some_and(|&dy| dy < 0.0) {
            warnings.push("its pixel scale is negative; taking the first row as the northern one, as GDAL does".into());
        }
        let nodata = Some(tags.text(GDAL_NODATA)?).filter(|text| !text.is_empty());
        let mut own = Self {
            affine: affine
                .map(|affine| if keys.is_pixel_point() { affine.uncentred() } else { affine }),
            crs: Crs::from_keys(&keys, warnings),
            height_unit: keys.vertical_unit().and_then(HeightUnit::of_length),
            nodata: nodata.map(|text| number("nodata value", &text)).transpose()?,
            scale: 1.0,
            offset: 0.0,
        };
        own.read_metadata(&tags.text(GDAL_METADATA)?, warnings)?;
        // Many writers leave a stray third scale. GDAL applies it, and the third coordinate of the
        // tie point, only to a single band in a compound system.
        if let (&[_, _, scale, ..], &[_, _, stored, _, _, height, ..]) = (&scale[..], &ties[..])
            && scale != 0.0
            && own.crs.is_some()
            && tags.integer(Tag::SamplesPerPixel, 1)? == 1
            && keys.is_compound_in_gdal()
        {
            (own.scale, own.offset) = (scale, height - stored * scale);
        }
        Ok(own)
    }

    pub fn overridden_by(self, other: Auxiliary, warnings: &mut Vec<String>) -> Self {
        warnings.extend(other.warnings);
        Self {
            affine: other.affine.or(self.affine),
            height_unit: other
                .height_unit
                .or(other.crs.as_ref().and_then(Crs::height_unit))
                .or(self.height_unit),
            crs: other.crs.or(self.crs),
            nodata: other.nodata.or(self.nodata),
            scale: other.scale.unwrap_or(self.scale),
            offset: other.offset.unwrap_or(self.offset),
        }
    }

    /// Reads the first band's scale, offset and unit from the XML in GDAL's metadata tag.
    fn read_metadata(&mut self, xml: &str, warnings: &mut Vec<String>) -> Result<(), Fault> {
        let (mut reader, mut role) = (quick_xml::Reader::from_str(xml), String::new());
        let damaged = |error| Fault::damaged("TIFF", format!("its metadata: {error}"));
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Eof => return Ok(()),
                Event::Start(item) => {
                    let value =
                        |name: &str| Some(item.try_get_attribute(name).ok()??.value.to_lowercase());
                    // xarray and netCDF leave the unit in a plain item, of the band or of the file.
                    let band = value("sample");
                    let plain = || value("name").filter(|name| name == "units");
                    role = value("role")
                        .filter(|_| band.is_some())
                        .or_else(plain)
                        .filter(|_| band.is_none_or(|band| band == "0"))
                        .unwrap_or_default();
                }
                Event::Text(text) => match (role.as_str(), text.xml10_content().trim()) {
                    ("scale", text) => self.scale = number("scale", text)?,
                    ("offset", text) => self.offset = number("offset", text)?,
                    ("unittype", name) => {
                        self.height_unit = stated_unit(name, warnings).or(self.height_unit);
                    }
                    ("units", name) => self.height_unit = self.height_unit.or(name.parse().ok()),
                    _ => {}
                },
                _ => role.clear(),
            }
        }
    }
}
