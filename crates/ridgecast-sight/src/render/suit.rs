//! The defaults that every front end gives a picture of a recipe or of a map.

use super::options::{Mode, RenderOptions, View};
use crate::error::Error;
use ridgecast::{Region, Terrain};
use ridgecast_io::{HeightMap, RecipeFile};

/// Fills in the palette, the view and the water. `is_sized` says whether the user gave the window's size.
pub fn suit_world(
    options: &mut RenderOptions,
    file: &RecipeFile,
    terrain: &Terrain,
    window: Region,
    is_sized: bool,
) -> Result<(), Error> {
    options.palette = options.palette.or(Some(file.landscape));
    let recipe = &file.recipe;
    let is_a_map =
        is_sized || recipe.corners.is_some() || recipe.guide.is_some() || recipe.period.is_some();
    if !is_a_map && options.mode != Mode::Hillshade {
        options.view = options.view.or(Some(View::Scenic));
    }
    // A map that lies wholly under water is shown dry.
    let has_land = !is_a_map
        || file.heights(terrain, window)?.summary()?.range.is_some_and(|[_, top]| top > 0.0);
    options.water = options.water.or(has_land.then_some(0.0));
    Ok(())
}

/// Grey levels or metres on cells of 1 m would be drawn as a bed of needles. Gives such a map a wider cell,
/// and says which.
pub fn suit_map(options: &RenderOptions, map: &mut HeightMap) -> Option<f64> {
    // Depths and a placed camera are in the map's own coordinates, and must stay so.
    let is_measured = matches!(options.mode, Mode::Depth | Mode::Normal)
        || matches!(options.view, Some(View::From { .. }));
    let cell_size = map.plausible_cell_size().filter(|_| !is_measured)?;
    map.place.cell_size = Some([cell_size; 2]);
    Some(cell_size)
}
