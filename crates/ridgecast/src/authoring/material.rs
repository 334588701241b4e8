//! The materials of the ground.

use crate::error::{Error, find_by_name};

/// What the ground is made of. `material as usize` is its channel in a [map](crate::SurfaceMap::Materials).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Material {
    /// Bare cliffs and crags.
    Rock,
    /// Loose stones under them.
    Scree,
    /// Snow and ice.
    Snow,
    /// Trees.
    Forest,
    /// Meadow, pasture and scrub.
    Grass,
    /// Beaches, the sea floor and desert.
    Sand,
    /// Gravel under and beside rivers and lakes.
    RiverBed,
}

impl Material {
    /// Every material, in the order of a map's channels. A later release may add more at the end.
    pub const ALL: &[Self] = &[
        Self::Rock,
        Self::Scree,
        Self::Snow,
        Self::Forest,
        Self::Grass,
        Self::Sand,
        Self::RiverBed,
    ];

    /// The name used in the names of files and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rock => "rock",
            Self::Scree => "scree",
            Self::Snow => "snow",
            Self::Forest => "forest",
            Self::Grass => "grass",
            Self::Sand => "sand",
            Self::RiverBed => "river_bed",
        }
    }
}

impl std::str::FromStr for Material {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_by_name("the material", name, Self::ALL, Self::name)
    }
}
