//! The formats of height maps. The extension, in any letter case, chooses one.

use super::affine::Affine;
use super::auxiliary::Auxiliary;
use super::map::HeightMap;
use super::notes::Notes;
use super::{Reading, Writing};
use crate::atomic::{FileSet, Output};
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::geo::Place;
use crate::links;
use crate::source::{DISK, Input};
use std::io;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    GeoTiff,
    Hgt,
    EsriAscii,
    Png,
    Raw16,
    Raw32,
    Mujoco,
    Exr,
    Npy,
}

type ReadWhole = fn(Input<'_>, &Reading<'_>) -> Result<HeightMap, Fault>;

/// A format's reader and writer.
struct Codec {
    /// A GeoTIFF has none, since it is read by windows.
    read: Option<ReadWhole>,
    write: Option<fn(&mut Output<'_>, &Writing<'_>) -> io::Result<()>>,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Fault> {
        Ok(match links::extension(path).as_str() {
            "tif" | "tiff" | "gtif" | "geotiff" => Self::GeoTiff,
            "hgt" => Self::Hgt,
            "asc" => Self::EsriAscii,
            "png" => Self::Png,
            "r16" | "raw" => Self::Raw16,
            "r32" => Self::Raw32,
            "bin" => Self::Mujoco,
            "exr" => Self::Exr,
            "npy" => Self::Npy,
            _ => {
                return Err(Fault::new(
                    "the name does not end like a height map's; use one of .tif, .hgt, .asc, .png, .r16, .raw, .r32, .exr, .npy, .vrt, .zip",
                ));
            }
        })
    }

    /// Fails if the format's Cargo feature is off.
    fn codec(self) -> Result<Codec, Fault> {
        macro_rules! codec {
            ($feature:literal, $module:ident: $read:ident, $write:ident) => {
                if_enabled!(
                    $feature,
                    Codec {
                        read: Some(super::$module::$read),
                        write: Some(super::$module::$write)
                    }
                )
            };
        }
        match self {
            Self::GeoTiff => {
                if_enabled!("geotiff", Codec { read: None, write: Some(super::geotiff::write) })
            }
            Self::Hgt => if_enabled!("grids", Codec { read: Some(super::hgt::read), write: None }),
            Self::EsriAscii => codec!("grids", esri_ascii: read, write),
            Self::Png => codec!("png", png_image: read, write),
            Self::Raw16 => codec!("raw", raw: read, write_levels),
            Self::Raw32 => codec!("raw", raw: read, write_floats),
            Self::Mujoco => codec!("raw", raw: read_mujoco, write_mujoco),
            Self::Exr => codec!("exr", open_exr: read, write),
            Self::Npy => codec!("raw", npy: read, write),
        }
    }

    pub fn require_feature(self) -> Result<(), Fault> {
        self.codec().map(drop)
    }

    /// Whether this is a format of survey data. An image that comes with such a file is only its preview.
    pub fn is_of_surveys(self) -> bool {
        matches!(self, Self::GeoTiff | Self::Hgt | Self::EsriAscii)
    }

    /// Whether it stores heights as 16-bit levels.
    pub fn is_quantised(self) -> bool {
        matches!(self, Self::Png | Self::Raw16)
    }

    /// Reads the file, and then the side files that supply its place and its coordinate system.
    pub(super) fn read(self, file: Input<'_>, reading: &Reading<'_>) -> Result<HeightMap, Fault> {
        let Reading { files, path, options, is_raw, .. } = *reading;
        let read = self.codec()?.read.expect("a GeoTIFF is opened as a layer");
        let mut map = read(file, reading)?;
        if is_raw {
            return Ok(map);
        }
        if self == Self::EsriAscii || self == Self::Png && map.place == Place::default() {
            Auxiliary::beside(files, path)?.apply(&mut map, options.nodata)?;
        }
        let has_world_file = self == Self::Png && map.place.south_west.is_none();
        let affine = if has_world_file { Affine::beside(files, path)? } else { None };
        affine.map_or(Ok(()), |affine| affine.place(&mut map))?;
        if self == Self::EsriAscii || affine.is_some() {
            reading.add_prj(&mut map)?;
        }
        Ok(map)
    }

    /// Warns if a side file left from an older map would change how the file written to `path` is
    /// read.
    pub fn stale_side_file(path: &Path) -> Option<String> {
        let mask = DISK.beside(path, &links::appended(path, "msk"));
        let stale = Auxiliary::overriding(path).or(mask)?;
        Some(format!(
            "{} belongs to an older file, and overrides the new one; remove it",
            stale.display()
        ))
    }

    /// Writes the file, and side files for what its format cannot hold. Returns a warning if
    /// something is lost.
    pub fn write(
        self,
        files: &mut FileSet,
        path: &Path,
        writing: &Writing<'_>,
    ) -> Result<Option<String>, FileError> {
        let only_read = || Fault::new("SRTM tiles are only read; write a .tif");
        let write = self.codec().and_then(|codec| codec.write.ok_or_else(only_read));
        let write = write.map_err(|fault| fault.in_file(path))?;
        files.add(path, |out| write(out, writing))?;
        let place = writing.heights.place();
        match (self, &place.crs) {
            (Self::Raw16 | Self::Raw32 | Self::Mujoco, _) => {
                files.add_text(
                    &path.with_extension(Notes::extension(path)),
                    &(Notes::text(writing) + "\n"),
                )?;
            }
            (Self::EsriAscii, Some(crs)) => {
                let beside = DISK.beside(path, "prj").unwrap_or(path.with_extension("prj"));
                files.add_text(&beside, &(crs.prj_wkt(place.height_unit) + "\n"))?;
            }
            (Self::EsriAscii, None) if let Some(stale) = DISK.beside(path, "prj") => {
                return Ok(Some(format!(
                    "the heights have no coordinate system, but will be read with {}; remove it",
                    stale.display()
                )));
            }
            (Self::Npy | Self::EsriAscii, crs)
                if crs.is_some() || place.metres_per_height() != 1.0 =>
            {
                return Ok(Some("this format keeps neither a coordinate system nor a unit of heights; a .tif does".into()));
            }
            _ => {}
        }
        Ok(Self::stale_side_file(path))
    }
}
