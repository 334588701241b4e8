//! Recipes that start from a height map.

use super::file::{GuideFile, RecipeFile};
use crate::elevation::{HeightMap, Heights};
use crate::geo::HeightUnit;
use ridgecast::{Curve, Error, Guide, Landscape, Lattice, Recipe, Region, Style, Terrain};

impl RecipeFile {
    /// The [guided](Recipe::guided) world of a height map that was read from `file`. Its window
    /// covers the map. It keeps the map's position if that is in metres, and starts at zero
    /// otherwise. Its cells are square, with the map's east-west spacing divided by 2^`refine`.
    ///
    /// # Errors
    /// As [`Guide::new`] and [`Recipe::guided`].
    pub fn guided(
        map: HeightMap,
        mut file: GuideFile,
        refine: u32,
        seed: u64,
    ) -> Result<Self, Error> {
        let (own_place, frame) = (map.place.clone(), map.frame());
        let map = map.into_metres(&frame);
        let mut recipe = Recipe::guided(Guide::new(map.heights, map.size)?, refine, seed)?;
        recipe.cell_size = map
            .place
            .cell_size
            .map_or(recipe.cell_size, |[width, _]| width / recipe.feature_size as f64);
        recipe.position =
            map.place.south_west.filter(|_| frame.scale()[..2] == [1.0; 2]).unwrap_or_default();
        file.survey =
            own_place.crs.is_some().then_some((own_place, recipe.cell_size, recipe.position));
        let size = map.size.map(|side| (side - 1).saturating_mul(1 << refine).saturating_add(1));
        let window = Some(Region::from(size)).filter(|window| window.sample_count().is_ok());
        Ok(Self { recipe, window, guide: Some(file), ..Self::new(Landscape::Fractal, seed) })
    }

    /// A window of this recipe's `terrain`. It has the guide's grid and coordinate system, unless the
    /// recipe was moved or stretched since.
    ///
    /// # Errors
    /// As [`Heights::of_window`].
    pub fn heights<'a>(&self, terrain: &'a Terrain, window: Region) -> Result<Heights<'a>, Error> {
        let (heights, recipe) = (Heights::of_window(terrain, window)?, terrain.recipe());
        let survey = self.guide.as_ref().and_then(|guide| guide.survey.as_ref());
        let Some((own, ..)) = survey.filter(|(_, cell, position)| {
            (*cell, *position) == (recipe.cell_size, recipe.position)
        }) else {
            return Ok(heights);
        };
        let share =
            terrain.lattice().cell_size()[0] / recipe.cell_size / recipe.feature_size as f64;
        let refined = Lattice::new(
            own.lattice().origin(),
            own.lattice().cell_size().map(|cell| cell * share),
        );
        let mut place =
            own.on(Lattice::new(refined.position(window.origin()), refined.cell_size()));
        place.height_unit = place.height_unit.map(|_| HeightUnit::Metre);
        Ok(heights.placed(place))
    }

    /// The same recipe with a landscape's roughness and erosion. Its curves are left out, since they would bend
    /// the guide's heights. The style stays as it is; with erosion, set it to [`Style::Smooth`], or each of the
    /// guide's samples is left standing as a thorn.
    ///
    /// A continent takes the guide as its sketch, and is laid out at the recipe's cell size. If that is under a
    /// metre, it is a miniature of the continent with cells of 10 m.
    #[must_use]
    pub fn shaped_like(mut self, landscape: Landscape) -> Self {
        let model = Recipe::of_landscape(landscape, 0);
        let recipe = &mut self.recipe;
        if recipe.scatter == Recipe::of_landscape(self.landscape, 0).scatter {
            recipe.scatter = model.scatter;
        }
        recipe.palette = landscape;
        if let Some(mut continent) = model.continent {
            if recipe.cell_size >= 1.0 {
                continent.scale = recipe.cell_size.min(1e4);
            }
            recipe.relief = (model.relief * (recipe.cell_size / continent.scale)).clamp(1e-9, 1e9);
            recipe.continent = Some(continent);
        } else if recipe.continent.take().is_some() {
            let own = recipe.guide.clone().and_then(|guide| Recipe::guided(guide, 0, 0).ok());
            recipe.relief = own.map_or(model.relief, |own| own.relief);
        }
        (self.recipe.roughness, self.recipe.erosion, self.recipe.curve) =
            (model.roughness, model.erosion, None);
        if let Some(erosion) = &mut self.recipe.erosion {
            (erosion.first_level, erosion.base_curve) =
                (2, Curve::new([[0.0, 0.0], [1.0, 1.0]], 1.0));
        }
        Self { landscape, ..self }
    }
}

/// Gives a recipe the steps of an earlier one, and its scatter rules unless those were only its landscape's.
pub fn carry_over(earlier: RecipeFile, file: &mut RecipeFile) {
    if earlier.recipe.scatter != Recipe::of_landscape(earlier.landscape, 0).scatter {
        file.recipe.scatter = earlier.recipe.scatter;
    }
    (file.recipe.steps, file.assets) = (earlier.recipe.steps, earlier.assets);
}

/// The window that covers the same ground of a sketch as `window` did at a continent's detail of `before`, or
/// `None` if that is too large for one map. Without a guide, windows count samples and stay as they are.
pub fn window_at_detail(window: Region, before: u32, recipe: &Recipe) -> Option<Region> {
    let detail = recipe.continent.map_or(0, |continent| continent.detail);
    if recipe.guide.is_none() || detail == before {
        return Some(window);
    }
    window.sample_count().ok()?;
    // Terrain::new reports a detail that is out of range.
    let scaled = |cells: i64| cells << detail.min(16) >> before;
    let size = window.size().map(|side| scaled(side as i64 - 1) as usize + 1);
    Some(Region::new(window.origin().map(scaled), size))
        .filter(|window| window.sample_count().is_ok())
}

/// A warning for a guide that is eroded in the classic style. That style never moves the guide's
/// samples, while erosion carries off the ground between them.
pub fn thorn_warning(recipe: &Recipe) -> Option<&'static str> {
    (recipe.guide.is_some() && recipe.erosion.is_some() && recipe.style == Style::Classic).then_some(
        "erosion in the classic style leaves the guide's samples standing as thorns; set the style to smooth, as with --style smooth",
    )
}
