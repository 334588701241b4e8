//! The flags that describe a generated world, and how they override a recipe.

use crate::console::warn;
use crate::failure::Failure;
use crate::files::read_map;
use crate::reading::MapFlags;
use crate::values;
use clap::Args;
use ridgecast::{Continent, Landscape, Recipe, Region, Style, Terrain, point_count};
use ridgecast_io::internals::{carry_over, steepness_warning, thorn_warning, window_at_detail};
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
    /// Cells between the coarsest points, a power of two; the relief scales along unless given. For a continent, the size of land masses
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
    /// A coarse height map that supplies the starting heights; the defaults become --style classic --landscape fractal. For a continent it is a sketch: sea at or below 0, and the higher the more mountainous
    #[arg(long, value_name = "FILE", conflicts_with_all = ["iterations", "feature_size", "wrap"])]
    guide: Option<PathBuf>,
    /// Turn each cell of the guide into 2^N x 2^N; needed unless it is a continent's sketch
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
    #[command(flatten)]
    continent: ContinentFlags,
}

#[derive(Args, Default, PartialEq)]
struct ContinentFlags {
    /// Roughly the share of a continent's world that is sea, 0 to 1 [default: 0.35]
    #[arg(long, value_name = "SHARE", value_parser = values::finite, allow_hyphen_values = true)]
    sea_share: Option<f64>,
    /// How mountainous a continent is, 0 to 1 [default: 0.5]
    #[arg(long, value_name = "SHARE", value_parser = values::finite, allow_hyphen_values = true)]
    mountains: Option<f64>,
    /// A continent's rainfall, 0 to 16; more gives more and wider rivers [default: 1]
    #[arg(long, value_name = "W", value_parser = values::finite, allow_hyphen_values = true)]
    wetness: Option<f64>,
    /// Add N iterations to a continent, 0 to 3; at 3 the same world has cells of 1.25 m [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    detail: Option<u32>,
}

impl ContinentFlags {
    fn apply(&self, continent: Option<&mut Continent>) -> Result<(), Failure> {
        match continent {
            Some(continent) => {
                continent.sea_share = self.sea_share.unwrap_or(continent.sea_share);
                continent.mountains = self.mountains.unwrap_or(continent.mountains);
                continent.wetness = self.wetness.unwrap_or(continent.wetness);
                continent.detail = self.detail.unwrap_or(continent.detail);
            }
            None if *self == Self::default() => {}
            None => {
                return Err(Failure::wrong_call(
                    "--sea-share, --mountains, --wetness and --detail shape a continent; add --landscape continent",
                ));
            }
        }
        Ok(())
    }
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

    /// The seed, which is the only one of these flags that a course takes.
    pub fn seed_of_course(&self) -> Result<Option<u64>, Failure> {
        match *self == (Self { seed: self.seed, ..Self::default() }) {
            true => Ok(self.seed),
            false => Err(Failure::wrong_call(
                "of the flags that shape a terrain, a course takes only --seed and --cell-size; for roughness on its tiles, use --bumps",
            )),
        }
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
        self.continent.apply(recipe.continent.as_mut())?;
        let saved_detail = file.recipe.continent.map_or(0, |continent| continent.detail);
        let saved_window = window_at_detail(saved_window, saved_detail, &recipe)
            .unwrap_or(RecipeFile::DEFAULT_WINDOW);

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
                "; to change the terrain by flags, add --no-edits; edits made with --as-steps survive such changes"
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
        steepness_warning(&file).filter(|_| self.relief.is_none()).into_iter().for_each(warn);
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
        if let Some(path) = &self.guide {
            let landscape = self.landscape.or(saved.as_ref().map(|saved| saved.landscape));
            if self.refine.is_none() && landscape != Some(Landscape::Continent) {
                return Err(Failure::wrong_call(
                    "--guide needs --refine <N>, which turns each of its cells into 2^N x 2^N",
                ));
            }
            let mut file = guided(path, self.refine, guide_flags)?;
            if let Some(saved) = saved {
                file = file.shaped_like(saved.landscape);
                (file.recipe.seed, file.edits) = (saved.recipe.seed, saved.edits.clone());
                carry_over(saved, &mut file);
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
                let earlier = file.clone();
                (file.recipe, file.landscape) = (recipe, landscape);
                carry_over(earlier, &mut file);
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

fn guided(path: &Path, refine: Option<u32>, flags: &MapFlags) -> Result<RecipeFile, Failure> {
    /// Without `--refine`, a sketch becomes at least this many cells wide.
    const SKETCH_CELLS: usize = 2048;
    refine.map(point_count).transpose()?;
    let map = read_map(&[path], &flags.options())?;
    let cells = map.size[0].max(map.size[1]).max(2) - 1;
    let refine = refine.unwrap_or(SKETCH_CELLS.div_ceil(cells).next_power_of_two().ilog2());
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
