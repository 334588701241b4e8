//! The formats of height maps. The extension, in any letter case, chooses one.

use super::affine::Affine;
use super::auxiliary::Auxiliary;
use super::map::HeightMap;
use super::notes::Notes;
use super::{Reading, Writing, esri_ascii, geotiff, hgt, npy, open_exr, png_image, raw};
use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::geo::{Place, prj};
use crate::links;
use std::fs::File;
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
                    "the name does not end like a height map's; use one of .tif, .hgt, .asc, .png, .r16, .raw, .r32, .exr, .npy, .zip",
                ));
            }
        })
    }

    pub fn is_of_surveys(self) -> bool {
        matches!(self, Self::GeoTiff | Self::Hgt | Self::EsriAscii)
    }

    pub fn is_quantised(self) -> bool {
        matches!(self, Self::Png | Self::Raw16)
    }

    /// Reads the file, and those beside it that tell what it does not.
    pub(super) fn read(self, file: File, reading: &Reading<'_>) -> Result<HeightMap, Fault> {
        let read = match self {
            Self::GeoTiff => geotiff::read,
            Self::Hgt => hgt::read,
            Self::EsriAscii => esri_ascii::read,
            Self::Png => png_image::read,
            Self::Raw16 | Self::Raw32 => raw::read,
            Self::Mujoco => raw::read_mujoco,
            Self::Exr => open_exr::read,
            Self::Npy => npy::read,
        };
        let mut map = read(file, reading)?;
        if self == Self::EsriAscii || self == Self::Png && map.place == Place::default() {
            Auxiliary::beside(reading.path)?.apply(&mut map)?;
        }
        let has_world_file =
            matches!(self, Self::GeoTiff | Self::Png) && map.place.south_west.is_none();
        let affine = if has_world_file { Affine::beside(reading.path)? } else { None };
        affine.map_or(Ok(()), |affine| affine.place(&mut map))?;
        if (self == Self::EsriAscii || affine.is_some())
            && map.place.crs.is_none()
            && reading.options.crs.is_none()
        {
            prj::read_beside(reading.path, &mut map.place)?;
        }
        Ok(map)
    }

    /// A warning about a file that would change what is written to `path`.
    pub fn stale_side_file(path: &Path) -> Option<String> {
        let mask = links::beside(path, &links::appended(path, "msk"));
        let stale = Auxiliary::overriding(path).or(mask)?;
        Some(format!(
            "{} belongs to an older file, and overrides the new one; remove it",
            stale.display()
        ))
    }

    /// Writes the file, and those beside it that tell what it cannot. Returns a warning about what is lost.
    pub fn write(
        self,
        files: &mut FileSet,
        path: &Path,
        writing: &Writing<'_>,
    ) -> Result<Option<String>, FileError> {
        let write = match self {
            Self::GeoTiff => geotiff::write,
            Self::Hgt => {
                return Err(Fault::new("SRTM tiles are only read; write a .tif").in_file(path));
            }
            Self::EsriAscii => esri_ascii::write,
            Self::Png => png_image::write,
            Self::Raw16 => raw::write_levels,
            Self::Raw32 => raw::write_floats,
            Self::Mujoco => raw::write_mujoco,
            Self::Exr => open_exr::write,
            Self::Npy => npy::write,
        };
        files.add(path, |out| write(out, writing))?;
        let place = writing.heights.place();
        match (self, &place.crs) {
            (Self::Raw16 | Self::Raw32 | Self::Mujoco, _) => {
                files.add_text(
                    &path.with_extension(raw::notes_extension(path)),
                    &(Notes::text(writing) + "\n"),
                )?;
            }
            (Self::EsriAscii, Some(crs)) => {
                let beside = links::beside(path, "prj").unwrap_or(path.with_extension("prj"));
                files.add_text(
                    &beside,
                    &prj::text(crs, place.height_unit.filter(|unit| unit.metres() != 1.0)),
                )?;
            }
            (Self::EsriAscii, None) if let Some(stale) = links::beside(path, "prj") => {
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
