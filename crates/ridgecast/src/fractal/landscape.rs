//! Named recipes. A released landscape never changes: a new look gets a new name.

use super::recipe::{Corners, Recipe, Style, cells_after, find_by_name};
use super::shaping::{Curve, Erosion};
use crate::error::Error;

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
}

impl Landscape {
    /// Every landscape.
    pub const ALL: &[Self] = &[Self::Alpine, Self::Fractal, Self::Hills, Self::Islands, Self::Mesa];

    /// The name used in recipe files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Alpine => "alpine",
            Self::Fractal => "fractal",
            Self::Hills => "hills",
            Self::Islands => "islands",
            Self::Mesa => "mesa",
        }
    }
}

impl std::str::FromStr for Landscape {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_by_name("the landscape", name, Self::ALL, Self::name)
    }
}

impl Recipe {
    /// The [alpine](Landscape::Alpine) world of this seed.
    pub fn new(seed: u64) -> Self {
        Self::of_landscape(Landscape::Alpine, seed)
    }

    /// The algorithm as textbooks give it: classic and unshaped, from four corners. The map is
    /// the region of 2^`iterations` + 1 samples on each side at index (0, 0).
    ///
    /// ```
    /// use ridgecast::{Recipe, Terrain};
    ///
    /// let mut recipe = Recipe::textbook([0.0, 4.0, 8.0, 12.0], 1, 0)?;
    /// recipe.relief = 0.0;
    /// let heights = Terrain::new(recipe)?.heights([3, 3])?;
    /// assert_eq!(heights, [0.0, 4.0, 4.0, 5.0, 6.0, 7.0, 8.0, 8.0, 12.0]);
    /// # Ok::<(), ridgecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// Past [`MAX_ITERATIONS`](crate::limits::MAX_ITERATIONS).
    pub fn textbook(
        corners: impl Into<Corners>,
        iterations: u32,
        seed: u64,
    ) -> Result<Self, Error> {
        let plain =
            Self::of_landscape(Landscape::Fractal, seed).scaled_to(cells_after(iterations)?);
        Ok(Self { style: Style::Classic, corners: Some(corners.into()), ..plain })
    }

    /// The world of this landscape and seed.
    pub fn of_landscape(landscape: Landscape, seed: u64) -> Self {
        let plain = Self {
            seed,
            style: Style::Smooth,
            cell_size: 10.0,
            feature_size: 256,
            relief: 600.0,
            roughness: 0.5,
            corners: None,
            period: None,
            level_of_detail: 0,
            erosion: None,
            curve: None,
        };
        match landscape {
            Landscape::Fractal => plain,
            _ => Self {
                feature_size: 1024,
                relief: 2400.0,
                roughness: 0.43,
                erosion: Some(Erosion::default()),
                curve: Some(Curve::new([[0.0, 0.0], [1.0, 1.0]], 0.02)),
                ..plain
            },
        }
    }
}

/// The erosion of the alpine landscape.
impl Default for Erosion {
    fn default() -> Self {
        Self {
            first_level: 3,
            fold: true,
            gullies: 1.0,
            noise: 0.2,
            crags: 0.0,
            rate: 0.7,
            lowland_slope: 4.7,
            highland_slope: 4.7,
            first_share: 0.2,
        }
    }
}
