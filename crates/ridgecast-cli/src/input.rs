//! Opens a command's INPUT.

use crate::console::{warn, with_progress};
use crate::failure::Failure;
use crate::values;
use crate::world::{World, WorldFlags};
use clap::Args;
use ridgecast::HeightField;
use ridgecast_io::{HeightMap, ReadOptions, read_height_map};
use std::path::Path;

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct InputFlags {
    /// Metres between samples [default: the input's own, or 1 if it has none]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    pub cell_size: Option<f64>,
    /// A height that marks a hole
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
}

pub enum Input {
    Map(HeightMap),
    /// A recipe stands for its window.
    Recipe(Box<World>),
}

pub fn is_recipe(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl InputFlags {
    pub fn open(&self, path: &Path) -> Result<Input, Failure> {
        if is_recipe(path) {
            let world = WorldFlags::default().resolve(Some(path), self.cell_size)?;
            return Ok(Input::Recipe(Box::new(world)));
        }
        self.read_map(path).map(Input::Map)
    }

    pub fn read_map(&self, path: &Path) -> Result<HeightMap, Failure> {
        let mut options = ReadOptions::default();
        (options.cell_size, options.nodata) = (self.cell_size, self.nodata);
        let map = with_progress("reading", |progress| read_height_map(path, &options, progress))?;
        map.warnings.iter().for_each(|warning| warn(format!("{}: {warning}", path.display())));
        Ok(map)
    }
}

impl Input {
    pub fn into_field(self, path: &Path) -> Result<HeightField, Failure> {
        match self {
            Self::Map(map) => map.into_field(),
            Self::Recipe(world) => world.terrain.bake(world.window),
        }
        .map_err(|error| Failure::in_file(path, error))
    }
}
