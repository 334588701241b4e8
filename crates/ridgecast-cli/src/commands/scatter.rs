//! `ridgecast scatter`.

use crate::console::{note, warn};
use crate::failure::Failure;
use crate::files::refuse_overwrite;
use crate::reading::MapFlags;
use crate::tables::write_table;
use crate::values;
use crate::world::WorldFlags;
use ridgecast_io::internals::{check_object_file, write_object_table};
use ridgecast_io::write_objects;
use ridgecast_sight::internals::input::FileKind;
use std::path::PathBuf;

/// List the trees, rocks and other objects that a recipe places in a window
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast scatter world.toml --origin 256,0 --size 257 -o objects.csv
  ridgecast scatter --landscape continent --seed 3 --size 129 -o trees.glb")]
pub struct Scatter {
    /// A recipe (.toml) to start from; flags override it
    recipe: Option<PathBuf>,
    /// A table of kind,x,y,z,yaw,scale (.csv), or the objects as instances (.glb, .gltf) [default: the table, on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Metres between samples; it stretches the map and leaves the heights [default: 10]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true, help_heading = "Terrain")]
    cell_size: Option<f64>,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    guide_flags: MapFlags,
}

impl Scatter {
    pub fn run(self) -> Result<(), Failure> {
        self.output.iter().try_for_each(|path| check_object_file(path))?;
        if let Some(path) =
            self.recipe.as_ref().filter(|path| FileKind::of(path) != FileKind::Recipe)
        {
            return Err(Failure::wrong_call(format!(
                "{} is not a recipe; make one with generate --landscape continent -o world.toml",
                path.display()
            )));
        }
        let world =
            self.world.resolve(self.recipe.as_deref(), self.cell_size, &self.guide_flags)?;
        refuse_overwrite(&self.output)?;
        let (rules, objects) =
            (&world.terrain.recipe().scatter, world.terrain.objects(world.window)?);
        if rules.is_empty() {
            warn(
                "the recipe has no [[scatter]] rule, so nothing is placed; the landscape continent comes with some",
            );
        }
        let Some(path) = &self.output else {
            return write_table(None, |out| write_object_table(out, rules, &objects));
        };
        write_objects(path, rules, &objects)?.warnings.iter().for_each(warn);
        note(format!("wrote {}: {} objects", path.display(), objects.len()));
        Ok(())
    }
}
