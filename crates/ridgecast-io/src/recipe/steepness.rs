//! The warning for a landscape that small cells have turned into needles.

use super::file::RecipeFile;
use ridgecast::Recipe;

/// Slopes this many times as steep as their landscape's own are walls.
const MOST_STEEPENING: f64 = 20.0;

/// The cell size stretches a map and leaves its heights, which surprises those who want ground at a robot's
/// scale. A guide or corners bring heights of their own, so they get no warning.
pub fn steepness_warning(file: &RecipeFile) -> Option<String> {
    let (own, usual) = (&file.recipe, Recipe::of_landscape(file.landscape, 0));
    let usual = usual.scaled_to(own.feature_size);
    let steepening = (own.relief / own.cell_size) / (usual.relief / usual.cell_size);
    let is_from_small_cells =
        own.cell_size < usual.cell_size && own.guide.is_none() && own.corners.is_none();
    (is_from_small_cells && steepening >= MOST_STEEPENING).then(|| {
        let relief: f64 = format!("{:.2e}", own.relief / steepening).parse().unwrap_or_default();
        format!(
            "cells of {} m make this landscape {steepening:.0} times as steep as it is meant to be, since the cell size does not change heights; set the relief to {relief}, as with --relief {relief}, or use a course for robots",
            own.cell_size
        )
    })
}
