//! The settings of a continent.

use crate::error::{Error, check_range};

/// Seas, plains and ranges on which all rain runs to the sea, which stands at height zero.
///
/// With these settings in a [`Recipe`](crate::Recipe), its feature size is the size of land masses, its
/// relief scales all heights, and its roughness sets how rugged rock is. Its style has no effect. A guide
/// is a sketch, with open sea beyond it: sea at or below zero, and the higher the more mountainous.
///
/// ```
/// use ridgecast::{Continent, Landscape, Recipe, Terrain};
///
/// let mut continent = Continent::default();
/// continent.detail = 3;
/// let mut recipe = Recipe::of_landscape(Landscape::Continent, 7);
/// recipe.continent = Some(continent);
/// assert_eq!(Terrain::new(recipe)?.lattice().cell_size(), [1.25; 2]);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Continent {
    /// Roughly the share of the world that is sea, 0 to 1. Even at 0, each square of one feature size has
    /// a little, and even at 1 there is land at the origin. A sketch overrides it.
    pub sea_share: f64,
    /// How mountainous the land is: 0 is all plains, and 1 nearly all ranges.
    pub mountains: f64,
    /// Rainfall, 0 to 16, where 1 is temperate. More gives wider rivers that begin higher up, and 0 dry valleys.
    pub wetness: f64,
    /// Iterations added at the fine end, 0 to 3. Each halves the distance between the samples of the same world.
    /// The cell size, the feature size and the period still count the cells of detail 0.
    pub detail: u32,
    /// The metres that a cell stands for when slopes and valleys are laid out, 0.01 to 10,000. Ground has
    /// natural proportions where this equals the cell size.
    pub scale: f64,
}

impl Default for Continent {
    fn default() -> Self {
        Self { sea_share: 0.35, mountains: 0.5, wetness: 1.0, detail: 0, scale: 10.0 }
    }
}

impl Continent {
    /// The relief at which slopes are as they are laid out.
    pub(crate) const RELIEF: f64 = 2400.0;
    /// Finer samples than these would fall by less than one `f32` step along a slow river.
    pub(crate) const MAX_DETAIL: u32 = 3;

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_range("the continent's sea share", self.sea_share, 0.0..=1.0)?;
        check_range("the continent's mountains", self.mountains, 0.0..=1.0)?;
        check_range("the continent's wetness", self.wetness, 0.0..=16.0)?;
        check_range("the continent's detail", self.detail, 0..=Self::MAX_DETAIL)?;
        check_range("the continent's scale", self.scale, 0.01..=1e4)
    }
}
