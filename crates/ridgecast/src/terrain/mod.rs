//! The endless surface that a recipe describes.

use crate::error::Error;
use crate::fractal::plan::Plan;
use crate::fractal::{Recipe, point, window};
use crate::height_field::HeightField;
use crate::limits::MAX_LATTICE_INDEX;
use crate::math::{Lattice, Region};
use crate::memory;
use crate::simd::{SimdPath, dispatch};

/// One fixed, endless world. A map is a window onto it: windows made separately, in any order
/// and on any machine, agree bit for bit where they overlap.
///
/// ```
/// use ridgecast::{Recipe, Region, Terrain};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let heights = terrain.heights(Region::new([-5, 9], [200, 100]))?;
/// // The north row comes first, so the south-west sample starts the last row.
/// assert_eq!(heights[99 * 200], terrain.sample([-5, 9])?);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Terrain {
    recipe: Recipe,
    plan: Plan,
    lattice: Lattice,
    has_fast_points: bool,
    path: SimdPath,
}

impl Terrain {
    /// Validates the recipe. Nothing is generated yet.
    ///
    /// # Errors
    /// If a field of the recipe is outside its documented range.
    pub fn new(recipe: Recipe) -> Result<Self, Error> {
        let plan = Plan::new(&recipe)?;
        Lattice::from(recipe.cell_size).validate()?;
        let lattice = Lattice::from(recipe.cell_size * f64::from(1 << recipe.level_of_detail));
        lattice.validate()?;
        Ok(Self {
            has_fast_points: point::serves(&plan),
            recipe,
            plan,
            lattice,
            path: SimdPath::current()?,
        })
    }

    /// The recipe that this terrain was made from.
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

    /// The height at one lattice index, at a cost that grows with the number of levels only.
    ///
    /// # Errors
    /// If the index is off the lattice.
    pub fn sample(&self, index: [i64; 2]) -> Result<f32, Error> {
        let region = Region::new(index, [1, 1]);
        region.check_within(self.max_index())?;
        if self.has_fast_points {
            return Ok(dispatch!(self.path, simd => point::height(simd, &self.plan, index)));
        }
        let mut height = [0.0];
        window::fill(&self.plan, self.path, region, &mut height);
        Ok(height[0])
    }

    /// The heights of a window, row-major with the north row first.
    ///
    /// # Errors
    /// If the region is empty or outside the [`limits`](crate::limits), or memory is refused.
    pub fn heights(&self, region: impl Into<Region>) -> Result<Vec<f32>, Error> {
        let region = region.into();
        let mut heights = memory::zeroed(self.sample_count(region)?)?;
        window::fill(&self.plan, self.path, region, &mut heights);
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
        window::fill(&self.plan, self.path, region, heights);
        Ok(())
    }

    /// Stores a window, ready for rays. Fields baked from one terrain join without leaks.
    ///
    /// # Errors
    /// As [`heights`](Self::heights).
    pub fn bake(&self, region: impl Into<Region>) -> Result<HeightField, Error> {
        let region = region.into();
        HeightField::new(self.heights(region)?, region, self.lattice)
    }

    fn max_index(&self) -> i64 {
        MAX_LATTICE_INDEX >> self.recipe.level_of_detail
    }

    fn sample_count(&self, region: Region) -> Result<usize, Error> {
        let count = region.sample_count()?;
        region.check_within(self.max_index())?;
        Ok(count)
    }
}
