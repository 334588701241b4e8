//! `ridgecast generate`.

use crate::console::{note, with_progress};
use crate::failure::Failure;
use crate::input::is_recipe;
use crate::values;
use crate::world::WorldFlags;
use std::path::PathBuf;

/// Write a window of an endless terrain, or its recipe
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast generate --seed 7 --size 2049 -o alps.png
  ridgecast generate --landscape islands --seed 3 -o world.toml
  ridgecast generate world.toml --origin -256,0 --size 257 -o tile.npy
  ridgecast generate --guide sketch.asc --refine 5 -o detailed.npy
  ridgecast generate --iterations 1 --corners 0,4,8,12 --relief 0 -o textbook.asc")]
pub struct Generate {
    /// A recipe (.toml) to start from; flags override it
    recipe: Option<PathBuf>,
    /// Heights (.npy, .asc, 16-bit .png), or the recipe (.toml)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Metres between samples; it stretches the map and leaves the heights [default: 10]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true, help_heading = "Terrain")]
    cell_size: Option<f64>,
    #[command(flatten)]
    world: WorldFlags,
}

impl Generate {
    pub fn run(self) -> Result<(), Failure> {
        let world = self.world.resolve(self.recipe.as_deref(), self.cell_size)?;
        world.check_output(&self.output)?;
        if is_recipe(&self.output) {
            world.file.write(&self.output)?;
        } else {
            with_progress("generating", |progress| {
                ridgecast_io::write_window(&self.output, &world.terrain, world.window, progress)
            })?;
        }
        let ([width, height], [cell_size, _]) =
            (world.window.size(), world.terrain.lattice().cell_size());
        note(format!(
            "wrote {}: {width}x{height} samples, {cell_size} m apart",
            self.output.display()
        ));
        Ok(())
    }
}
