//! The flags that describe a generated world, and how they override a recipe.

use crate::console::warn;
use crate::failure::Failure;
use crate::files::read_map;
use crate::reading::MapFlags;
use crate::values;
use clap::Args;
use ridgecast::{Landscape, Recipe, Region, Style, Terrain, point_count};
use ridgecast_io::internals::thorn_warning;
use ridgecast_io::{GuideFile, Heights, RecipeFile, read_edits};
use std::path::{Path, PathBuf};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Terrain")]
pub struct WorldFlags {
    /// Any number from 0 to 2^64 - 1 [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    seed: Option<u64>,
    /// A named set of parameters; fractal means no shaping [default: alpine]
    #[arg(long, value_name = "NAME", value_parser = values::landscape(), ignore_case = true)]
    landscape: Option<Landscape>,
    /// Samples, as N or WxH [default: 1025]
    #[arg(long, value_name = "SIZE", value_parser = values::size, allow_hyphen_values = true)]
    size: Option<[usize; 2]>,
    /// The textbook size: (2^N + 1)² samples, with a feature size of 2^N
    #[arg(long, value_name = "N", conflicts_with_all = ["size", "feature_size"], allow_hyphen_values = true)]
    iterations: Option<u32>,
    /// Lattice index of the south-west sample [default: 0,0]
    #[arg(long, value_name = "X,Y", value_parser = values::index_pair, allow_hyphen_values = true)]
    origin: Option<[i64; 2]>,
    /// Cells between the coarsest points, a power of two; the relief scales along unless given
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    feature_size: Option<u64>,
    /// Displacement kept from one level to the next, 0 to 1; 2^-H for a Hurst exponent H
    #[arg(long, value_name = "R", value_parser = values::finite, allow_hyphen_values = true)]
    roughness: Option<f64>,
    /// Bound of the coarsest displacement in metres; 0 leaves pure averaging
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    relief: Option<f64>,
    /// Classic never moves a point once set, and shows the grid [default: smooth]
    #[arg(long, value_parser = values::style(), ignore_case = true)]
    style: Option<Style>,
    /// Starting heights; the defaults become --style classic --landscape fractal
    #[arg(long, value_name = "NW,NE,SW,SE", value_parser = values::numbers::<4>, requires = "iterations", allow_hyphen_values = true)]
    corners: Option<[f64; 4]>,
    /// A coarse height map that supplies the starting heights; the defaults become --style classic --landscape fractal
    #[arg(long, value_name = "FILE", requires = "refine", conflicts_with_all = ["iterations", "feature_size", "wrap"])]
    guide: Option<PathBuf>,
    /// Turn each cell of the guide into 2^N x 2^N
    #[arg(long, value_name = "N", requires = "guide", allow_hyphen_values = true)]
    refine: Option<u32>,
    /// Leave out the edits that the recipe names
    #[arg(long)]
    no_edits: bool,
    /// Make the map tile: its last row and column equal its first
    #[arg(long)]
    wrap: bool,
    /// Leave out the last N iterations, so that samples lie 2^N cells apart [default: 0]
    #[arg(long, value_name = "N", visible_alias = "lod", allow_hyphen_values = true)]
    level_of_detail: Option<u32>,
}

/// A validated recipe with the window to work on.
pub struct World {
    pub terrain: Terrain,
    pub window: Region,
    /// The recipe file that would rebuild this world.
    pub file: RecipeFile,
}

impl World {
    pub fn heights(&self) -> Result<Heights<'_>, Failure> {
        Ok(self.file.heights(&self.terrain, self.window)?)
    }
}

impl WorldFlags {
    pub fn asks_for_a_size(&self) -> bool {
        self.size.is_some() || self.iterations.is_some()
    }

    pub fn asks_for_a_place(&self) -> bool {
        self.origin.is_some()
    }

    /// The world that the recipe, if there is one, describes once the flags have overridden it.
    pub fn resolve(
        &self,
        recipe_path: Option<&Path>,
        cell_size: Option<f64>,
        guide_flags: &MapFlags,
    ) -> Result<World, Failure> {
        if guide_flags.are_given() && self.guide.is_none() {
            warn("flags that read a height map, such as --nodata, change nothing in a recipe");
        }
        let file =
            self.starting_point(recipe_path.map(RecipeFile::read).transpose()?, guide_flags)?;
        let (mut recipe, saved_window) = (file.recipe.clone(), self.window_of(&file));
        recipe.level_of_detail = self.level_of_detail.unwrap_or(recipe.level_of_detail);

        let mut size = self.size.unwrap_or(saved_window.size());
        let mut feature_size = self.feature_size;
        if let Some(iterations) = self.iterations {
            size = [point_count(iterations.saturating_sub(recipe.level_of_detail))?.isqrt()
                as usize; 2];
            feature_size = Some(point_count(iterations)?.isqrt() - 1);
        }
        let window = Region::new(self.origin.unwrap_or(saved_window.origin()), size);
        window.sample_count()?;

        let unwrapped_feature_size = recipe.feature_size;
        if self.wrap {
            recipe = recipe.wrapped(size)?;
        }
        if let Some(feature_size) = feature_size {
            recipe = recipe.scaled_to(feature_size);
        }
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        recipe.style = self.style.unwrap_or(recipe.style);
        recipe.cell_size = cell_size.unwrap_or(recipe.cell_size);
        recipe.relief = self.relief.unwrap_or(recipe.relief);
        recipe.roughness = self.roughness.unwrap_or(recipe.roughness);
        recipe.corners = self.corners.map(Into::into).or(recipe.corners);
        let (mut terrain, mut file) = (Terrain::new(recipe.clone())?, file);
        file.edits = file.edits.filter(|_| !self.no_edits);
        if let Some(path) = &file.edits {
            let hint = if recipe == file.recipe {
                ""
            } else {
                "; to change the terrain by flags, add --no-edits"
            };
            read_edits(path, &mut terrain)
                .map_err(|error| Failure::other(format!("{error}{hint}")))?;
        }
        (file.recipe, file.window) = (recipe, Some(window));

        let kept = terrain.recipe().feature_size;
        let shorter_side = size[0].min(size[1]) as u64;
        if self.wrap
            && feature_size.is_none()
            && 2 * kept <= unwrapped_feature_size.min(shorter_side)
        {
            let better = (shorter_side - 1).next_power_of_two() + 1;
            warn(format!(
                "to wrap at this size, the feature size drops from {unwrapped_feature_size} to {kept}; a size of 2^n + 1, such as {better}, keeps the large features"
            ));
        }
        thorn_warning(terrain.recipe()).filter(|_| self.style.is_none()).into_iter().for_each(warn);
        if terrain.loses_finest_detail() {
            warn(
                "the finest displacement is lost in 32-bit rounding; raise --roughness or lower --feature-size",
            );
        }
        Ok(World { terrain, window, file })
    }

    /// The default window. That of a guide covers the guide, so it has fewer samples at a coarser
    /// level of detail.
    fn window_of(&self, file: &RecipeFile) -> Region {
        let window = file.window.unwrap_or(RecipeFile::DEFAULT_WINDOW);
        match self.level_of_detail.filter(|_| self.guide.is_some()) {
            Some(level) => {
                window.size().map(|side| (side - 1).checked_shr(level).unwrap_or(0) + 1).into()
            }
            None => window,
        }
    }

    /// The recipe before the flags for single numbers are applied. `--landscape` replaces all those
    /// numbers of a saved recipe that a landscape sets.
    fn starting_point(
        &self,
        saved: Option<RecipeFile>,
        guide_flags: &MapFlags,
    ) -> Result<RecipeFile, Failure> {
        if let (Some(path), Some(refine)) = (&self.guide, self.refine) {
            let mut file = guided(path, refine, guide_flags)?;
            if let Some(saved) = saved {
                file = file.shaped_like(saved.landscape);
                (file.recipe.seed, file.edits) = (saved.recipe.seed, saved.edits);
            }
            return Ok(self.landscape.into_iter().fold(file, RecipeFile::shaped_like));
        }
        Ok(match (saved, self.landscape) {
            (Some(saved), None) => saved,
            (Some(saved), Some(landscape)) if saved.guide.is_some() => saved.shaped_like(landscape),
            (Some(mut file), Some(landscape)) => {
                let (saved, mut recipe) =
                    (&file.recipe, Recipe::of_landscape(landscape, file.recipe.seed));
                if saved.corners.is_some() || saved.period.is_some() {
                    recipe = recipe.scaled_to(saved.feature_size);
                }
                (recipe.style, recipe.cell_size, recipe.level_of_detail) =
                    (saved.style, saved.cell_size, saved.level_of_detail);
                (recipe.corners, recipe.period, recipe.position) =
                    (saved.corners, saved.period, saved.position);
                (file.recipe, file.landscape) = (recipe, landscape);
                file
            }
            (None, landscape) => {
                let is_textbook = self.corners.is_some();
                let usual = if is_textbook { Landscape::Fractal } else { Landscape::default() };
                let mut file = RecipeFile::new(landscape.unwrap_or(usual), 0);
                file.recipe.style = if is_textbook { Style::Classic } else { Style::default() };
                file
            }
        })
    }
}

fn guided(path: &Path, refine: u32, flags: &MapFlags) -> Result<RecipeFile, Failure> {
    point_count(refine)?;
    let map = read_map(&[path], &flags.options())?;
    let [width, depth] =
        [0, 1].map(|axis| map.place.lattice().cell_size()[axis] * map.frame().scale()[axis]);
    if (width / depth - 1.0).abs() > 1e-6 {
        warn(format!(
            "{}: its cells of {width:.2} by {depth:.2} m are taken as square",
            path.display()
        ));
    }
    let file = RecipeFile::guided(map, GuideFile::new(path, flags.options()), refine, 0)
        .map_err(|error| Failure::in_file(path, error))?;
    if file.window.is_none() {
        warn(
            "the refined guide is too large for one map, so the default window is its south-west corner",
        );
    }
    Ok(file)
}
