//! What `los`, `viewshed` and `shade` share: their flags, their input and their outputs.

use crate::console::{note, warn};
use crate::failure::Failure;
use crate::files::{has_extension, refuse_overwrite};
use crate::input::Input;
use crate::reading::InputFlags;
use crate::values;
use crate::world::World;
use crate::writing::{report, write};
use ridgecast_io::internals::is_mesh_file;
use ridgecast_io::{HeightMap, Heights, WriteOptions, write_mask};
use ridgecast_sight::internals::visibility::flat_earth_warning;
use ridgecast_sight::{Ground, Overlay, Plot, SightOptions, plot_overlay};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub const GROUND_HELP: &str =
    "A height map, its adjacent tiles or their folder, or a recipe (.toml)";

#[derive(clap::Args)]
#[command(next_help_heading = "Sight")]
pub struct EyeFlags {
    /// The metres of the eye above the ground
    #[arg(long, value_name = "M", default_value_t = SightOptions::default().observer_height, value_parser = values::finite, allow_hyphen_values = true)]
    observer_height: f64,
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
        options.refraction = self.refraction.unwrap_or(options.refraction);
        options.has_air = self.refraction.is_some();
        complete(&mut options);
        options.validate()?;
        Ok(options)
    }

    /// Warns if the Earth is flat against what the user may expect.
    pub fn warn_if_flat(&self, source: &GroundInput, options: &SightOptions) {
        if let GroundInput::Map(map) = source {
            flat_earth_warning(map, options).into_iter().for_each(warn);
        }
        let has_crs = matches!(source, GroundInput::Map(map) if map.place.crs.is_some());
        if self.refraction.is_some() && (self.flat || !has_crs) {
            warn(
                "the Earth is flat with --flat or without a coordinate system, so --refraction changes nothing",
            );
        }
    }
}

/// An input that has one height at each position.
pub enum GroundInput {
    Map(HeightMap),
    World(Box<World>),
}

impl GroundInput {
    /// Opens the input, and refuses any of `outputs` that would overwrite it.
    pub fn open<'a>(
        paths: &[PathBuf],
        flags: &InputFlags,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self, Failure> {
        let input = Input::open(paths, flags)?;
        refuse_overwrite(outputs)?;
        match input {
            Input::Map(map) => Ok(Self::Map(map)),
            Input::Recipe(world) => Ok(Self::World(world)),
            Input::Course(course) => Ok(Self::Map(HeightMap::of_field(&course.height_field()?))),
            Input::Mesh(_) | Input::Scene(_) => Err(Failure::wrong_call(format!(
                "{} is not ground; give a height map or a recipe, or use raycast or scan",
                paths[0].display()
            ))),
        }
    }

    pub fn check_radius(&self, radius: Option<f64>) -> Result<(), Failure> {
        match (self, radius) {
            (Self::World(_), None) => Err(Failure::wrong_call(
                "a recipe's terrain is endless; say how far to look with --radius M",
            )),
            _ => Ok(()),
        }
    }

    pub fn ground(&self) -> Result<Ground<'_>, Failure> {
        match self {
            Self::Map(map) => Ok(Ground::of_map(map)?),
            Self::World(world) => Ok(Ground::of_terrain(&world.terrain)),
        }
    }

    /// The stored map, or a recipe's window.
    pub fn map(&self) -> Result<Cow<'_, HeightMap>, Failure> {
        match self {
            Self::Map(map) => Ok(Cow::Borrowed(map)),
            Self::World(world) => Ok(Cow::Owned(world.heights()?.to_map()?)),
        }
    }
}

pub fn check_raster_outputs(paths: &[PathBuf]) -> Result<(), Failure> {
    let is_refused =
        |path: &&PathBuf| is_mesh_file(path) || WriteOptions::default().validate(path).is_err();
    paths.iter().find(is_refused).map_or(Ok(()), |path| {
        Err(Failure::wrong_call(format!(
            "{}: end the name in .tif, .asc, .npy, .exr or .r32 for a raster, or in .png for a picture",
            path.display()
        )))
    })
}

/// Writes a result to each path: to a PNG as a picture over the hillshade, and otherwise as values.
pub fn write_result(
    paths: &[PathBuf],
    ground: &Ground<'_>,
    result: Overlay<'_>,
    marks: &[[f64; 2]],
) -> Result<(), Failure> {
    paths.iter().try_for_each(|path| match result {
        Overlay::Viewshed(mask) | Overlay::Sunlight(mask) if !has_extension(path, "png") => {
            report(&write_mask(path, mask)?)
        }
        Overlay::Values(map, _) if !has_extension(path, "png") => {
            write("writing", path, &Heights::of_map(map)?, &WriteOptions::default())
        }
        _ => write_plot(path, &plot_overlay(ground, result, marks)?),
    })
}

pub fn write_plot(path: &Path, plot: &Plot) -> Result<(), Failure> {
    plot.write(path)?;
    note(format!("wrote {}: {}x{} pixels", path.display(), plot.size[0], plot.size[1]));
    Ok(())
}
