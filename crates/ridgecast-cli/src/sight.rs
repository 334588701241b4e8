//! What `los`, `viewshed` and `shade` share: their flags, their input and their outputs.

use crate::console::{note, warn};
use crate::failure::Failure;
use crate::files::{has_extension, refuse_overwrite};
use crate::input::{Input, Opened};
use crate::map_input::MapInput;
use crate::reading::InputFlags;
use crate::values;
use crate::world::World;
use crate::writing::write;
use ridgecast_io::internals::is_mesh_file;
use ridgecast_io::{Crs, HeightMap, Heights, ReadOptions, WriteOptions};
use ridgecast_sight::internals::visibility::{flat_earth_warning, set_refraction};
use ridgecast_sight::{Ground, Plot, SightOptions};
use std::path::{Path, PathBuf};

pub const GROUND_HELP: &str =
    "A height map, its adjacent tiles, their folder or their .vrt, or a recipe (.toml)";

#[derive(clap::Args)]
#[command(next_help_heading = "Sight")]
pub struct EyeFlags {
    /// The metres of the eye above the ground
    #[arg(long, value_name = "M", default_value_t = SightOptions::default().observer_height, value_parser = values::finite, allow_hyphen_values = true)]
    observer_height: f64,
    /// Count the heights of observers from sea level, and not from the ground
    #[arg(long)]
    observer_above_sea: bool,
    /// The share of the Earth's curvature that the air cancels; radio planners take 0.25 [default: 1/7, or 0 on another body]
    #[arg(long, value_name = "K", value_parser = values::fraction, allow_hyphen_values = true)]
    refraction: Option<f64>,
    /// Take the Earth as flat, as it is for an input without a coordinate system
    #[arg(long)]
    flat: bool,
}

impl EyeFlags {
    /// The checked options. `complete` adds those that come from the command's own flags.
    pub fn options(
        &self,
        complete: impl FnOnce(&mut SightOptions),
    ) -> Result<SightOptions, Failure> {
        let mut options = SightOptions::default();
        (options.observer_height, options.is_flat) = (self.observer_height, self.flat);
        options.is_observer_above_sea = self.observer_above_sea;
        set_refraction(&mut options, self.refraction);
        complete(&mut options);
        options.validate()?;
        Ok(options)
    }

    /// Warns if the Earth is flat against what the user may expect.
    pub fn warn_if_flat(&self, source: &GroundInput, ground: &Ground<'_>, options: &SightOptions) {
        flat_earth_warning(ground, options).into_iter().for_each(warn);
        let has_crs = source.crs().is_some();
        if self.refraction.is_some() && (self.flat || !has_crs) {
            warn(
                "the Earth is flat with --flat or without a coordinate system, so --refraction changes nothing",
            );
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sight")]
pub struct TargetFlags {
    /// The metres of a target above the ground
    #[arg(long, value_name = "M", default_value_t = SightOptions::default().target_height, value_parser = values::finite, allow_hyphen_values = true)]
    target_height: f64,
    /// Count the heights of targets from sea level, and not from the ground
    #[arg(long)]
    target_above_sea: bool,
}

impl TargetFlags {
    pub fn apply(&self, options: &mut SightOptions) {
        (options.target_height, options.is_target_above_sea) =
            (self.target_height, self.target_above_sea);
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sight")]
pub struct CoverFlags {
    /// Put water at these metres over holes, over lower ground and around the map
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    pub sea_level: Option<f64>,
    /// A surface model on the same grid, whose forests and buildings block sight; observers and targets still stand on the ground
    #[arg(long, value_name = "MAP", group = "screen_map")]
    screens: Option<PathBuf>,
    /// The same as heights above the ground, as in a canopy height model
    #[arg(long, value_name = "MAP", group = "screen_map")]
    screen_heights: Option<PathBuf>,
}

impl CoverFlags {
    pub fn screen_map(&self) -> Option<&PathBuf> {
        self.screens.as_ref().or(self.screen_heights.as_ref())
    }
}

/// An input that has one height at each position, and what lies on it.
pub struct GroundInput {
    path: PathBuf,
    heights: HeightInput,
    sea_level: Option<f64>,
    /// With their path, and whether they count from the ground.
    screens: Option<(MapInput, PathBuf, bool)>,
}

enum HeightInput {
    File(MapInput),
    Map(HeightMap),
    World(Box<World>),
}

impl GroundInput {
    /// Opens the input, and refuses any of `outputs` that would overwrite it.
    pub fn open<'a>(
        paths: &[PathBuf],
        flags: &InputFlags,
        cover: &CoverFlags,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self, Failure> {
        let (input, path) = (Opened::new(paths, flags)?, paths[0].clone());
        // The other flags of reading describe the ground's own file.
        let mut options = ReadOptions::default();
        options.cell_size = flags.cell_size;
        let screens = cover.screen_map().map(|path| {
            MapInput::open(&[path], &options)
                .map(|map| (map, path.clone(), cover.screens.is_none()))
        });
        let screens = screens.transpose()?;
        refuse_overwrite(outputs)?;
        let heights = match input {
            Opened::Map(map) => HeightInput::File(map),
            Opened::Other(Input::Recipe(world)) => HeightInput::World(world),
            Opened::Other(Input::Course(course)) => {
                HeightInput::Map(HeightMap::of_field(&course.to_field()?))
            }
            Opened::Other(_) => {
                return Err(Failure::wrong_call(format!(
                    "{} is not ground; give a height map or a recipe, or use raycast or scan",
                    path.display()
                )));
            }
        };
        Ok(Self { path, heights, sea_level: cover.sea_level, screens })
    }

    pub fn crs(&self) -> Option<&Crs> {
        if let HeightInput::File(map) = &self.heights {
            map.file.place().crs.as_ref()
        } else {
            None
        }
    }

    pub fn check_radius(&self, has_radius: bool) -> Result<(), Failure> {
        match (&self.heights, has_radius) {
            (HeightInput::World(_), false) => Err(Failure::wrong_call(
                "a recipe's terrain is endless; say how far to look with --radius M",
            )),
            _ => Ok(()),
        }
    }

    pub fn ground(&self) -> Result<Ground<'_>, Failure> {
        let mut ground = match &self.heights {
            HeightInput::File(map) => Ground::of_file(&map.file),
            HeightInput::Map(map) => Ground::of_map(map)?,
            HeightInput::World(world) => Ground::of_terrain(&world.terrain),
        };
        if let Some(metres) = self.sea_level {
            ground = ground.with_sea_level(metres)?;
        }
        let Some((map, path, are_heights)) = &self.screens else { return Ok(ground) };
        let screens = Ground::of_file(&map.file);
        let screened = if *are_heights {
            ground.with_screen_heights(screens)
        } else {
            ground.with_screens(screens)
        };
        screened.map_err(|error| Failure::about(path, error))
    }

    /// Passes on a job's result, after the warnings about what it has read.
    pub fn finish<T>(&self, result: Result<T, ridgecast_sight::Error>) -> Result<T, Failure> {
        if let HeightInput::File(map) = &self.heights {
            map.report();
        }
        self.screens.iter().for_each(|(map, ..)| map.report());
        result.map_err(|error| Failure::about(&self.path, error))
    }

    /// All of a map, or a recipe's window.
    pub fn into_map(self) -> Result<HeightMap, Failure> {
        match self.heights {
            HeightInput::File(map) => map.read(),
            HeightInput::Map(map) => Ok(map),
            HeightInput::World(world) => Ok(world.heights()?.to_map()?),
        }
    }
}

#[derive(clap::Args)]
pub struct RasterFlags {
    /// Write each .tif as a Cloud Optimized GeoTIFF: in compressed tiles, with overviews
    #[arg(long)]
    pub cog: bool,
}

impl RasterFlags {
    pub fn check<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
        let mut has_tiff = false;
        for path in paths {
            if !is_raster(path) {
                return Err(Failure::wrong_call(format!(
                    "{}: end the name in .tif, .asc, .npy, .exr or .r32 for a raster, or in .png for a picture",
                    path.display()
                )));
            }
            has_tiff |= self.options(path).is_cog;
        }
        match self.cog && !has_tiff {
            true => Err(Failure::wrong_call("--cog belongs to a .tif file; drop it")),
            false => Ok(()),
        }
    }

    fn options(&self, path: &Path) -> WriteOptions {
        let mut options = WriteOptions::default();
        options.is_cog = self.cog;
        options.is_cog &= options.validate(path).is_ok();
        options
    }

    /// Writes a result to each path: to a PNG as a picture over the hillshade, and otherwise as values.
    pub fn write(
        &self,
        paths: &[PathBuf],
        values: &Heights<'_>,
        plot: &dyn Fn() -> Result<Plot, Failure>,
    ) -> Result<(), Failure> {
        paths.iter().try_for_each(|path| match has_extension(path, "png") {
            true => write_plot(path, &plot()?),
            false => write("writing", path, values, &self.options(path)),
        })
    }
}

pub fn is_raster(path: &Path) -> bool {
    !is_mesh_file(path) && WriteOptions::default().validate(path).is_ok()
}

pub fn write_plot(path: &Path, plot: &Plot) -> Result<(), Failure> {
    plot.write(path)?;
    note(format!("wrote {}: {}x{} pixels", path.display(), plot.size[0], plot.size[1]));
    Ok(())
}
