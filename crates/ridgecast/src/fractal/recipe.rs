//! The numbers that define a world.

use super::geography::Continent;
use super::guide::{Guide, MAX_STARTING_HEIGHT};
use super::landscape::Landscape;
use super::shaping::{Curve, Erosion};
use crate::authoring::{ScatterRule, Step, check_rules, check_steps};
use crate::error::{Error, check_range, find_by_name};
use crate::limits::{MAX_ITERATIONS, MAX_LATTICE_INDEX};

/// The samples of a textbook map after `iterations` steps: (2^n + 1)².
///
/// ```
/// let counts = [0, 1, 2, 3].map(|n| ridgecast::point_count(n).unwrap());
/// assert_eq!(counts, [4, 9, 25, 81]);
/// ```
///
/// # Errors
/// Past [`MAX_ITERATIONS`].
pub fn point_count(iterations: u32) -> Result<u64, Error> {
    Ok((cells_after(iterations)? + 1).pow(2))
}

pub(super) fn cells_after(iterations: u32) -> Result<u64, Error> {
    if iterations > MAX_ITERATIONS {
        return Err(Error::invalid(
            "the number of iterations",
            iterations,
            format!("use 0 to {MAX_ITERATIONS}"),
        ));
    }
    Ok(1 << iterations)
}

/// How one level is averaged into the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// Old points are averaged too, and every point is displaced. Leaves no trace of the grid.
    #[default]
    Smooth,
    /// The algorithm of 1982: a point never moves once set, which leaves spikes and creases.
    Classic,
}

impl Style {
    /// Every style.
    pub const ALL: &[Self] = &[Self::Smooth, Self::Classic];

    /// The name used in recipe files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Smooth => "smooth",
            Self::Classic => "classic",
        }
    }
}

impl std::str::FromStr for Style {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        find_by_name("the style", name, Self::ALL, Self::name)
    }
}

/// The starting heights of a textbook map, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corners {
    /// At lattice index (0, feature size).
    pub north_west: f64,
    /// At (feature size, feature size).
    pub north_east: f64,
    /// At (0, 0).
    pub south_west: f64,
    /// At (feature size, 0).
    pub south_east: f64,
}

/// North-west, north-east, south-west, south-east: the order in which they are read on a map.
impl From<[f64; 4]> for Corners {
    fn from([north_west, north_east, south_west, south_east]: [f64; 4]) -> Self {
        Self { north_west, north_east, south_west, south_east }
    }
}

impl From<Corners> for [f64; 4] {
    fn from(corners: Corners) -> Self {
        [corners.north_west, corners.north_east, corners.south_west, corners.south_east]
    }
}

/// Everything that decides a world's heights. Start from [`Recipe::new`],
/// [`Recipe::of_landscape`], [`Recipe::textbook`] or [`Recipe::guided`], then change any field;
/// [`Terrain::new`](crate::Terrain::new) validates the result.
///
/// Recipes that differ only in their palette are equal, since they give the same ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// Any number. Neighbouring seeds give unrelated worlds.
    pub seed: u64,
    /// How levels are averaged.
    pub style: Style,
    /// Metres between samples. It only stretches the map: heights do not depend on it.
    pub cell_size: f64,
    /// Where lattice point (0, 0) stands, in metres. Heights do not depend on it either.
    pub position: [f64; 2],
    /// Cells between the coarsest points: a power of two up to 2^30.
    pub feature_size: u64,
    /// The bound of the coarsest displacement in metres: 1e-9 to 1e9. All other displacements
    /// and all shaping scale with it, so 0 leaves pure averaging.
    pub relief: f64,
    /// The share of displacement kept from one level to the next: 0 to 1. It is 2^-H for a Hurst
    /// exponent H, and larger values are more jagged.
    pub roughness: f64,
    /// Replaces the coarsest points, and is mirrored outside its square.
    pub corners: Option<Corners>,
    /// The same from a whole map. It excludes corners and a period.
    pub guide: Option<Guide>,
    /// Makes the world repeat after this many cells east and north: multiples of the feature size.
    pub period: Option<[u64; 2]>,
    /// Iterations left out at the fine end, up to log2 of the feature size. Each doubles the
    /// distance between samples, so index (i, j) stands where (2i, 2j) stood one level finer.
    pub level_of_detail: u32,
    /// Carves ridges and valleys into the finer levels.
    pub erosion: Option<Erosion>,
    /// Reshapes the finished heights into plains, coasts or cliffs.
    pub curve: Option<Curve>,
    /// Makes the world a continent, whose rivers reach the sea. It excludes erosion and a curve.
    pub continent: Option<Continent>,
    /// Whose materials and colours the [surface](crate::Terrain::surface) has. It starts as the recipe's own
    /// landscape, and heights do not depend on it.
    pub palette: Landscape,
    /// Roads and other changes, which are replayed in this order on the generated ground.
    pub steps: Vec<Step>,
    /// Where trees, rocks and other objects stand. Only a continent starts with any rules.
    pub scatter: Vec<ScatterRule>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        fn ground(recipe: &Recipe) -> impl PartialEq {
            let Recipe {
                seed,
                style,
                cell_size,
                position,
                feature_size,
                relief,
                roughness,
                corners,
                guide,
                period,
                level_of_detail,
                erosion,
                curve,
                continent,
                palette: _,
                steps,
                scatter,
            } = recipe;
            (
                (seed, style, cell_size, position, feature_size, relief, roughness),
                (corners, guide, period, level_of_detail, erosion, curve, continent),
                (steps, scatter),
            )
        }
        ground(self) == ground(other)
    }
}

impl Recipe {
    /// Sets the feature size, and scales the relief along so that slopes stay as steep. A continent's
    /// slopes do not depend on its feature size, so its relief stays.
    #[must_use]
    pub fn scaled_to(self, feature_size: u64) -> Self {
        if self.continent.is_some() {
            return Self { feature_size, ..self };
        }
        let relief = self.relief * (feature_size as f64 / self.feature_size as f64);
        Self { feature_size, relief, ..self }
    }

    /// Makes a map of `size` samples tile: its last row and column equal its first.
    ///
    /// If the feature size does not divide both periods, the recipe is
    /// [scaled](Self::scaled_to) to the largest power of two that does. Sizes of 2^n + 1 lose least.
    ///
    /// # Errors
    /// If a side has fewer than two samples.
    pub fn wrapped(self, size: [usize; 2]) -> Result<Self, Error> {
        if size[0] < 2 || size[1] < 2 {
            let size = format_args!("{}x{}", size[0], size[1]);
            return Err(Error::invalid(
                "the size",
                size,
                "a map that wraps needs two samples on each side",
            ));
        }
        let period = size.map(|samples| {
            (samples as u64 - 1).saturating_mul(1 << self.level_of_detail.min(MAX_ITERATIONS))
        });
        let detail = self.detail();
        if period.iter().any(|cells| cells.trailing_zeros() < detail) {
            let remedy =
                format!("to wrap at this detail, use a multiple of {}, plus one", 1 << detail);
            return Err(Error::invalid(
                "the size",
                format_args!("{}x{}", size[0], size[1]),
                remedy,
            ));
        }
        let period = period.map(|cells| cells >> detail);
        let feature_size = self.feature_size.min(1 << (period[0] | period[1]).trailing_zeros());
        Ok(Self { period: Some(period), ..self.scaled_to(feature_size) })
    }

    /// The iterations that a continent adds at the fine end.
    pub(crate) fn detail(&self) -> u32 {
        self.continent.map_or(0, |continent| continent.detail.min(Continent::MAX_DETAIL))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let feature_size = self.feature_size;
        if !feature_size.is_power_of_two() || feature_size > 1 << MAX_ITERATIONS {
            let remedy =
                format!("use a power of two up to 2^{MAX_ITERATIONS}, such as 256 or 1024");
            return Err(Error::invalid("the feature size", feature_size, remedy));
        }
        if self.relief != 0.0 && !(1e-9..=1e9).contains(&self.relief) {
            return Err(Error::invalid("the relief", self.relief, "use 0, or 1e-9 to 1e9 metres"));
        }
        check_range("the roughness", self.roughness, 0.0..=1.0)?;
        if self.level_of_detail > feature_size.ilog2() {
            let remedy =
                format!("a feature size of {feature_size} allows 0 to {}", feature_size.ilog2());
            return Err(Error::invalid("the level of detail", self.level_of_detail, remedy));
        }
        let corners = self.corners.map(<[f64; 4]>::from);
        for &height in corners.iter().flatten() {
            check_range("a corner's height", height, -MAX_STARTING_HEIGHT..=MAX_STARTING_HEIGHT)?;
        }
        if let Some(guide) = &self.guide
            && (corners.is_some() || self.period.is_some())
        {
            let [width, height] = guide.size();
            let remedy = "a world with a guide can neither have corners nor wrap";
            return Err(Error::invalid("the guide", format_args!("{width}x{height}"), remedy));
        }
        if let Some(period) = self.period {
            let fits = |cells: u64| {
                cells.is_multiple_of(feature_size)
                    && (1..=MAX_LATTICE_INDEX as u64).contains(&cells)
            };
            if !period.into_iter().all(fits) {
                let remedy = format!(
                    "to wrap, it must divide both periods, here {} and {} cells (the size less one; at most 2^40)",
                    period[0], period[1]
                );
                return Err(Error::invalid("the feature size", feature_size, remedy));
            }
            if let Some(heights) =
                corners.filter(|heights| heights.iter().any(|height| *height != heights[0]))
            {
                return Err(Error::invalid(
                    "the list of corners",
                    heights,
                    "a map that wraps needs four equal corners",
                ));
            }
        }
        if let Some(continent) = &self.continent {
            continent.validate()?;
            if self.erosion.is_some() || self.curve.is_some() {
                let shaping = if self.erosion.is_some() { "erosion" } else { "a curve" };
                let remedy = "it would dam the rivers, so leave it out";
                return Err(Error::invalid(
                    "the continent's shaping",
                    format_args!("{shaping}"),
                    remedy,
                ));
            }
        }
        check_steps(&self.steps)?;
        check_rules(&self.scatter)?;
        self.erosion.iter().try_for_each(Erosion::validate)?;
        self.curve.iter().try_for_each(Curve::validate)
    }
}
