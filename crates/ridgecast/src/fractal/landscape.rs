//! The names of the landscapes. `presets.rs` has their recipes.

use crate::error::{Error, find_by_name};

/// A named set of recipe parameters. In each, water stands at height zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Landscape {
    /// High, sharp ranges with branching valleys and a few lakes.
    #[default]
    Alpine,
    /// Plain diamond-square, without shaping.
    Fractal,
    /// Low, rounded country that is easy to walk and drive on.
    Hills,
    /// Steep islands with bays, beaches and shallows.
    Islands,
    /// Tablelands and buttes above a desert floor.
    Mesa,
    /// Seas, plains and ranges, with rivers that reach the sea.
    Continent,
}

impl Landscape {
    /// Every landscape.
    pub const ALL: &[Self] =
        &[Self::Alpine, Self::Fractal, Self::Hills, Self::Islands, Self::Mesa, Self::Continent];

    /// The name used in recipe files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Alpine => "alpine",
            Self::Fractal => "fractal",
            Self::Hills => "hills",
            Self::Islands => "islands",
            Self::Mesa => "mesa",
            Self::Continent => "continent",
        }
    }
}

impl std::str::FromStr for Landscape {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_by_name("the landscape", name, Self::ALL, Self::name)
    }
}
