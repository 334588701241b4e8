//! The endless surface that a recipe describes.

mod baking;
mod cache;
mod chunks;
mod darts;
mod deviation;
mod editing;
mod objects;
mod pages;
mod points;
mod rays;
mod reading;
mod recent_pages;
mod rivers;
mod shapes;
mod stepping;
mod surface;
mod tile_table;
mod water;

use crate::error::Error;
use crate::fractal::bounds::Bounds;
use crate::fractal::plan::Plan;
use crate::fractal::{Recipe, point, stencil, window};
use crate::height_field::{HeightField, checked_thickness};
use crate::limits::MAX_LATTICE_INDEX;
use crate::materials::Palette;
use crate::math::{Lattice, Region};
use crate::memory;
use crate::simd::{SimdPath, dispatch};
use crate::steps::Steps;
use cache::Cache;
pub use objects::Object;
pub(crate) use objects::Scatter;
use pages::Changes;
pub use rivers::{River, RiverPoint};
use std::fmt;
use std::sync::{Arc, OnceLock};
pub use surface::Surface;

/// A window of up to this many samples is read through the cache, as a query at one place is.
const MOST_SAMPLES_OF_A_QUERY: usize = 256;

/// One fixed, endless world, which answers every query of [`Geometry`](crate::Geometry) as a stored map
/// of the same place would. It generates only the ground that a query may touch, and keeps the tiles
/// that are asked for often. [`limits`](crate::limits) says how far queries look.
///
/// A map is a window onto it: windows made separately, in any order and on any machine, agree bit
/// for bit where they overlap.
///
/// ```
/// use ridgecast::{Geometry, Ray, Recipe, Region, Terrain};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let ray = Ray::new([1e9, 1e9, 5000.0], [1.0, 0.2, -3.0])?;
/// let field = terrain.bake(Region::new([100_000_000; 2], [257, 257]))?;
/// assert!(field.cast_ray(&ray).is_some_and(|hit| terrain.cast_ray(&ray) == Some(hit)));
/// # Ok::<(), ridgecast::Error>(())
/// ```
///
/// A clone is cheap. It shares the cache and the edits so far, so another thread can [`prefetch`](Self::prefetch)
/// for a terrain that a scene owns. Later edits change only the terrain that they are made on.
#[derive(Clone)]
pub struct Terrain {
    recipe: Arc<Recipe>,
    steps: Option<Arc<Steps>>,
    plan: Plan,
    bounds: Bounds,
    lattice: Lattice,
    cells_per_metre: f64,
    thickness: f64,
    changes: Arc<Changes>,
    /// Holds all ground, steps and edits included.
    height_range: [f64; 2],
    /// The recipe's own, once a surface has needed it, and whether the world has land.
    palette: Arc<OnceLock<(Palette, bool)>>,
    cache: Arc<Cache>,
    has_fast_points: bool,
    has_fast_rays: bool,
    path: SimdPath,
}

impl Terrain {
    /// The [cache limit](Self::with_cache_limit) of a new terrain: 256 MiB.
    pub const DEFAULT_CACHE_LIMIT: usize = 256 << 20;

    /// Validates the recipe. Nothing is generated yet.
    ///
    /// # Errors
    /// If a field of the recipe is outside its documented range.
    pub fn new(recipe: Recipe) -> Result<Self, Error> {
        let mut plan = Plan::new(&recipe)?;
        let for_levels = plan.share_cache_limit(Self::DEFAULT_CACHE_LIMIT);
        Lattice::new(recipe.position, [recipe.cell_size; 2]).validate()?;
        let cell_size = recipe.cell_size * f64::from(1 << recipe.level_of_detail)
            / f64::from(1 << recipe.detail());
        let (lattice, bounds) = (Lattice::new(recipe.position, [cell_size; 2]), Bounds::new(&plan));
        lattice.validate()?;
        let recipe = Arc::new(recipe);
        let steps = Steps::new(&recipe, lattice, bounds.whole, None)?.map(Arc::new);
        Ok(Self {
            has_fast_points: point::serves(&plan),
            has_fast_rays: stencil::serves(&plan),
            height_range: steps.as_ref().map_or(bounds.whole, |steps| steps.range),
            palette: Arc::default(),
            recipe,
            steps,
            plan,
            bounds,
            lattice,
            cells_per_metre: 1.0 / cell_size,
            thickness: f64::INFINITY,
            changes: Arc::new(Changes::new()),
            cache: Arc::new(Cache::new(Self::DEFAULT_CACHE_LIMIT - for_levels)),
            path: SimdPath::current()?,
        })
    }

    /// Makes the ground solid only to `metres` below its surface, as
    /// [`HeightField::with_thickness`] does.
    ///
    /// # Errors
    /// Unless the thickness is above zero.
    pub fn with_thickness(self, metres: f64) -> Result<Self, Error> {
        Ok(Self { thickness: checked_thickness(metres)?, ..self })
    }

    /// How far below its surface the ground is solid.
    pub fn thickness(&self) -> f64 {
        self.thickness
    }

    /// The recipe that this terrain was made from, with the steps that were added and the objects that were removed since.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Where the samples stand, with the level of detail taken into account.
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// Whether the last iteration's displacement is too small for f32 heights to hold. More
    /// roughness or a smaller feature size brings it back.
    pub fn loses_finest_detail(&self) -> bool {
        self.plan.loses_finest_detail()
    }

    /// The height at one lattice index, at a cost that grows with the number of levels only. It is NaN
    /// in a hole.
    ///
    /// # Errors
    /// If the index is off the lattice.
    pub fn sample(&self, index: [i64; 2]) -> Result<f32, Error> {
        let (region, mut height) = (Region::new(index, [1, 1]), [0.0]);
        region.check_within(self.max_index())?;
        if self.has_fast_points {
            height[0] = dispatch!(self.path, simd => point::height(simd, &self.plan, index));
            self.finish(region, &mut height);
        } else {
            reading::with_pyramid(|pyramid| self.read(pyramid, region, &mut height));
        }
        Ok(height[0])
    }

    /// The heights of a window, row-major with the north row first.
    ///
    /// # Errors
    /// If the region is empty or outside the [`limits`](crate::limits), or memory is refused.
    pub fn heights(&self, region: impl Into<Region>) -> Result<Vec<f32>, Error> {
        let region = region.into();
        let mut heights = memory::zeroed(self.sample_count(region)?)?;
        self.fill_heights(region, &mut heights)?;
        Ok(heights)
    }

    /// [`heights`](Self::heights) into a buffer of the caller's.
    ///
    /// # Errors
    /// As `heights`, or if the buffer's length is not width × height.
    pub fn fill_heights(
        &self,
        region: impl Into<Region>,
        heights: &mut [f32],
    ) -> Result<(), Error> {
        let region = region.into();
        let count = self.sample_count(region)?;
        if heights.len() != count {
            return Err(Error::invalid(
                "the buffer's length",
                heights.len(),
                format!("the window needs {count}"),
            ));
        }
        if count <= MOST_SAMPLES_OF_A_QUERY {
            reading::with_pyramid(|pyramid| self.read(pyramid, region, heights));
        } else {
            window::fill(&self.plan, self.path, region, heights);
            self.replay_in_bands(0, region, heights);
            self.changes.paste(region, heights);
        }
        Ok(())
    }

    /// Stores a window with its edits and its thickness. Fields baked from one terrain join without
    /// leaks.
    ///
    /// # Errors
    /// As [`heights`](Self::heights).
    pub fn bake(&self, region: impl Into<Region>) -> Result<HeightField, Error> {
        let region = region.into();
        HeightField::on_path(self.heights(region)?, region, self.lattice, self.path)?
            .with_thickness(self.thickness)
    }

    #[inline]
    pub(crate) fn max_index(&self) -> i64 {
        MAX_LATTICE_INDEX >> self.recipe.level_of_detail
    }

    /// The samples from index `first` to `last`, without those that are off the lattice.
    #[inline]
    fn clipped(&self, first: [i64; 2], last: [i64; 2]) -> Option<Region> {
        let most = self.max_index();
        Region::between(first.map(|at| at.max(-most)), last.map(|at| at.min(most)))
    }

    /// Whether the lattice has this square of `1 << shift` cells.
    #[inline]
    fn has_square(&self, index: [i64; 2], shift: u32) -> bool {
        let count = self.max_index() >> shift;
        index.iter().all(|at| (-count..count).contains(at))
    }

    pub(crate) fn sample_count(&self, region: Region) -> Result<usize, Error> {
        let count = region.sample_count()?;
        region.check_within(self.max_index())?;
        Ok(count)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Terrain").field("recipe", &*self.recipe).finish_non_exhaustive()
    }
}
