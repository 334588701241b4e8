//! Recipes that start from a height map.

use super::RecipeFile;
use crate::elevation::HeightMap;
use ridgecast::{Curve, Error, Guide, Landscape, Recipe, Region};
use std::path::PathBuf;

impl RecipeFile {
    /// The [guided](Recipe::guided) world of a height map that was read from `path`. It stands where the
    /// map stands, as far as the map says, and the map is its window. Cells are square, and take
    /// after the map's width.
    ///
    /// # Errors
    /// As [`Guide::new`] and [`Recipe::guided`].
    pub fn guided(
        map: HeightMap,
        path: impl Into<PathBuf>,
        refine: u32,
        seed: u64,
    ) -> Result<Self, Error> {
        let mut recipe = Recipe::guided(Guide::new(map.heights, map.size)?, refine, seed)?;
        recipe.cell_size =
            map.cell_size.map_or(recipe.cell_size, |[width, _]| width / recipe.feature_size as f64);
        recipe.position = map.south_west.unwrap_or_default();
        let size = map.size.map(|side| (side - 1).saturating_mul(1 << refine).saturating_add(1));
        let window = Some(Region::from(size)).filter(|window| window.sample_count().is_ok());
        Ok(Self { recipe, window, guide: Some(path.into()), ..Self::new(Landscape::Fractal, seed) })
    }

    /// The same with a landscape's roughness and erosion. Its curves are left out, since they would bend
    /// the guide's heights.
    #[must_use]
    pub fn shaped_like(mut self, landscape: Landscape) -> Self {
        let model = Recipe::of_landscape(landscape, 0);
        (self.recipe.roughness, self.recipe.erosion, self.recipe.curve) =
            (model.roughness, model.erosion, None);
        if let Some(erosion) = &mut self.recipe.erosion {
            (erosion.first_level, erosion.base_curve) =
                (2, Curve::new([[0.0, 0.0], [1.0, 1.0]], 1.0));
        }
        Self { landscape, ..self }
    }
}
