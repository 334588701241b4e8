//! The quantities of the surface that can be had as maps.

use super::point::SurfacePoint;
use crate::authoring::Material;
use crate::error::{Error, find_by_name};

/// One quantity of the [`Surface`](crate::Surface), with one or more numbers for each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SurfaceMap {
    /// The weight of each of the [materials](Material::ALL). They sum to 1.
    Materials,
    /// Unlit sRGB, from 0 to 1.
    Colour,
    /// Smooth unit normals: east, north and up.
    Normal,
    /// Degrees from the level.
    Slope,
    /// The square metres that drain through each sample. Only a continent has this map.
    Catchment,
    /// The height of the sea or river; NaN on dry land.
    Water,
    /// The water's metres per second, east and north.
    Flow,
}

impl SurfaceMap {
    /// Every map.
    pub const ALL: &[Self] = &[
        Self::Materials,
        Self::Colour,
        Self::Normal,
        Self::Slope,
        Self::Catchment,
        Self::Water,
        Self::Flow,
    ];

    /// The name used on the command line and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Materials => "materials",
            Self::Colour => "colour",
            Self::Normal => "normal",
            Self::Slope => "slope",
            Self::Catchment => "catchment",
            Self::Water => "water",
            Self::Flow => "flow",
        }
    }

    /// The numbers for each sample.
    pub fn channels(self) -> usize {
        match self {
            Self::Materials => Material::ALL.len(),
            Self::Colour | Self::Normal => 3,
            Self::Flow => 2,
            Self::Slope | Self::Catchment | Self::Water => 1,
        }
    }

    pub(crate) fn needs_rivers(self) -> bool {
        !matches!(self, Self::Normal | Self::Slope)
    }

    /// Copies this map's numbers from a point to `out`, which has room for its channels.
    pub(crate) fn pick(self, point: &SurfacePoint, out: &mut [f32]) {
        match self {
            Self::Materials => out.copy_from_slice(&point.weights),
            Self::Colour => out.copy_from_slice(&point.colour),
            Self::Normal => out.copy_from_slice(&point.normal),
            Self::Slope => out[0] = point.slope(),
            Self::Catchment => out[0] = point.water.catchment,
            Self::Water => out[0] = point.water.surface,
            Self::Flow => out.copy_from_slice(&point.water.flow),
        }
    }
}

impl std::str::FromStr for SurfaceMap {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.eq_ignore_ascii_case("color") {
            true => Ok(Self::Colour),
            false => find_by_name("the map", name, Self::ALL, Self::name),
        }
    }
}
