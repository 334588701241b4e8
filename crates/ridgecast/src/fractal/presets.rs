//! The recipe of each landscape. A released landscape never changes: a new look gets a new name.

use super::geography::Continent;
use super::guide::Guide;
use super::landscape::Landscape;
use super::recipe::{Corners, Recipe, Style, cells_after};
use super::shaping::{Curve, Erosion};
use crate::authoring::ScatterRule;
use crate::error::Error;

impl Recipe {
    /// A world that keeps the guide's heights exactly, and turns each of its cells into 2^`refine`
    /// × 2^`refine`. It is classic and unshaped. The relief continues the guide's own roughness,
    /// so a level guide stays level until you set one.
    ///
    /// ```
    /// use ridgecast::{Guide, Recipe, Terrain};
    ///
    /// let guide = Guide::new(vec![0.0, 80.0, 20.0, 10.0, 50.0, 0.0], [3, 2])?;
    /// let terrain = Terrain::new(Recipe::guided(guide, 4, 7)?)?;
    /// assert_eq!(terrain.sample([16, 16])?, 80.0);
    /// # Ok::<(), ridgecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// Past [`MAX_ITERATIONS`](crate::limits::MAX_ITERATIONS).
    pub fn guided(guide: Guide, refine: u32, seed: u64) -> Result<Self, Error> {
        let relief = guide.relief().min(1e9);
        Ok(Self {
            style: Style::Classic,
            feature_size: cells_after(refine)?,
            relief: if relief < 1e-9 { 0.0 } else { relief },
            guide: Some(guide),
            ..Self::of_landscape(Landscape::Fractal, seed)
        })
    }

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
            relief: 900.0,
            roughness: 0.48,
            corners: None,
            guide: None,
            position: [0.0; 2],
            period: None,
            level_of_detail: 0,
            erosion: None,
            curve: None,
            continent: None,
            palette: landscape,
            steps: Vec::new(),
            scatter: Vec::new(),
        };
        match landscape {
            Landscape::Fractal => plain,
            Landscape::Alpine => alpine(plain),
            Landscape::Hills => hills(plain),
            Landscape::Islands => islands(plain),
            Landscape::Mesa => mesa(plain),
            Landscape::Continent => Self {
                feature_size: 8192,
                relief: Continent::RELIEF,
                roughness: 0.5,
                continent: Some(Continent::default()),
                scatter: ScatterRule::of_continent(),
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
            base_curve: Curve::new([[-1.0, 1.0], [-0.03, -0.03], [0.03, -0.03], [1.0, 1.0]], 0.02),
            gullies: 1.15,
            noise: 0.15,
            crags: 1.3,
            rate: 0.7,
            lowland_slope: 2.6,
            highland_slope: 4.6,
            highland_height: 0.5,
            first_share: 0.45,
        }
    }
}

/// The curve silts the lowest ground up into meadows and lakes.
fn alpine(plain: Recipe) -> Recipe {
    Recipe {
        feature_size: 1024,
        relief: 2400.0,
        roughness: 0.45,
        erosion: Some(Erosion::default()),
        curve: Some(Curve::new([[-0.1, -0.075], [0.16, 0.004], [1.0, 1.0]], 0.04)),
        ..plain
    }
}

/// The curve falls, and so turns eroded ground upside down: its net of ridges becomes a net of
/// valleys, and its basins become round hills.
fn hills(plain: Recipe) -> Recipe {
    Recipe {
        feature_size: 512,
        relief: 700.0,
        roughness: 0.39,
        erosion: Some(Erosion {
            base_curve: Curve::new([[-1.0, -0.5], [0.0, 0.12], [1.0, -0.5]], 0.1),
            gullies: 1.5,
            noise: 0.4,
            crags: 0.0,
            lowland_slope: 3.6,
            highland_slope: 3.6,
            first_share: 0.5,
            ..Erosion::default()
        }),
        curve: Some(Curve::new([[-1.0, 0.9], [-0.1, 0.5], [0.38, 0.015], [1.0, -0.06]], 0.08)),
        ..plain
    }
}

/// The base curve cuts straits along the zero contours; the last curve flattens shelf and beach.
fn islands(plain: Recipe) -> Recipe {
    Recipe {
        relief: 1000.0,
        roughness: 0.45,
        erosion: Some(Erosion {
            base_curve: Curve::new(
                [[-1.0, 0.6], [-0.3, 0.16], [0.0, -0.4], [0.3, 0.16], [1.0, 0.6]],
                0.05,
            ),
            gullies: 1.3,
            noise: 0.2,
            crags: 1.0,
            lowland_slope: 1.4,
            highland_slope: 2.5,
            highland_height: 0.35,
            first_share: 0.6,
            ..Erosion::default()
        }),
        curve: Some(Curve::new(
            [[-1.0, -0.4], [-0.12, -0.025], [0.01, 0.006], [0.15, 0.1], [1.0, 0.95]],
            0.03,
        )),
        ..plain
    }
}

/// The curve is two storeys of apron, cliff and table.
fn mesa(plain: Recipe) -> Recipe {
    let storeys = [
        [-1.0, 0.02],
        [-0.12, 0.09],
        [0.02, 0.15],
        [0.11, 0.27],
        [0.145, 0.5],
        [0.34, 0.53],
        [0.43, 0.63],
        [0.46, 0.82],
        [1.0, 0.85],
    ];
    Recipe {
        relief: 500.0,
        roughness: 0.47,
        erosion: Some(Erosion {
            base_curve: Curve::new(
                [[-1.0, 0.9], [-0.3, 0.2], [0.0, -0.3], [0.3, 0.2], [1.0, 0.9]],
                0.05,
            ),
            gullies: 1.5,
            noise: 0.3,
            crags: 0.3,
            lowland_slope: 1.3,
            highland_slope: 1.3,
            highland_height: 0.35,
            first_share: 0.5,
            ..Erosion::default()
        }),
        curve: Some(Curve::new(storeys, 0.008)),
        ..plain
    }
}
