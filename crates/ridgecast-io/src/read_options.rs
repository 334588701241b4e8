//! Options for reading: what a file does not say, or says wrongly.

use crate::error::{UnknownName, stored_by_name};
use crate::geo::{Crs, HeightUnit};
use ridgecast::UpAxis;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// Supplies what a file does not say, or overrides what it does. A reader ignores the options that
/// do not apply to its format.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Replaces a height map's cell size, in metres. The south-west sample stays where it is. A
    /// coordinate system that is not in metres is dropped.
    pub cell_size: Option<f64>,
    /// A height that marks a hole, besides any that the file declares. It matches both before and
    /// after a GeoTIFF's or an `.aux.xml`'s scale and offset.
    pub nodata: Option<f64>,
    /// How the colours of an image stand for heights.
    pub encoding: Option<Encoding>,
    /// The width and height of a raw file.
    pub raw_size: Option<[usize; 2]>,
    /// Whether a raw file has the high byte first.
    pub big_endian: bool,
    /// Replaces a height map's coordinate system. No position changes. If it has no vertical
    /// system, the file's own stays.
    pub crs: Option<Crs>,
    /// Replaces the unit of a height map's heights. No value changes.
    pub height_unit: Option<HeightUnit>,
    /// A mesh file's up axis; by default y for glTF and z otherwise. With y, the file's (x, y, z)
    /// becomes (x, −z, y).
    pub up: Option<UpAxis>,
    /// Reads only the samples of a height map within `[west, south, east, north]`, in its own coordinates.
    pub window: Option<[f64; 4]>,
}

/// How map services pack a height into the red, green and blue of a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum Encoding {
    /// `terrain-rgb`: −10000 + 0.1·(65536 R + 256 G + B) metres.
    TerrainRgb,
    /// `terrarium`: 256 R + G + B/256 − 32768 metres.
    Terrarium,
}

impl Encoding {
    const ALL: [Self; 2] = [Self::TerrainRgb, Self::Terrarium];

    /// Its name, which `parse` accepts.
    pub fn name(self) -> &'static str {
        match self {
            Self::TerrainRgb => "terrain-rgb",
            Self::Terrarium => "terrarium",
        }
    }

    pub(crate) fn height(self, [red, green, blue]: [f64; 3]) -> f64 {
        let packed = 65536.0 * red + 256.0 * green + blue;
        match self {
            Self::TerrainRgb => (packed - 100_000.0) / 10.0,
            Self::Terrarium => packed / 256.0 - 32768.0,
        }
    }
}

impl FromStr for Encoding {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let known =
            Self::ALL.into_iter().find(|each| each.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| UnknownName::new(text, "an encoding", Self::ALL.map(Self::name)))
    }
}

stored_by_name!(Encoding);
