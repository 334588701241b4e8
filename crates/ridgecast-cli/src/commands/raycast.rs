//! `ridgecast raycast`.

use crate::console::with_progress;
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::files::refuse_overwrite;
use crate::input::{self, Input, Opened};
use crate::reading::InputFlags;
use crate::tables::{read_table, write_table};
use crate::tree::TreeFlags;
use ridgecast_io::RayTable;
use ridgecast_io::internals::{HitRows, check_table_name, write_hit_table};
use ridgecast_sight::internals::footprint::under_rays;
use ridgecast_sight::internals::raycast::terrain_for_rays;
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

/// Cast a table of rays, and print where they hit
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  printf 'x,y,z,dx,dy,dz\\n500,500,4000,0,0,-1\\n' | ridgecast raycast alps.png -"
)]
pub struct Raycast {
    #[arg(required = true, help = input::HELP)]
    input: Vec<PathBuf>,
    /// A table with the columns x,y,z,dx,dy,dz and optionally max; - is standard input
    rays: PathBuf,
    /// Print a row for every crossing, nearest first
    #[arg(long)]
    all: bool,
    /// With --all, add a column that says entering, leaving or touching
    #[arg(long, requires = "all")]
    mark_crossings: bool,
    /// Make a recipe's trees, rocks and other objects solid too
    #[arg(long)]
    scatter: bool,
    /// Write the table here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    tree: TreeFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Raycast {
    pub fn run(self) -> Result<(), Failure> {
        self.tree.options()?;
        if self.all {
            self.device.refuse_gpu("--all")?;
        }
        let device = self.device.open()?;
        let mut rays = Vec::new();
        read_table(&self.rays, &self.output, |reader, name| {
            let table = RayTable::from_reader(reader, name)?;
            rays = table.rays;
            Ok(table.warnings)
        })?;
        self.output.as_deref().map_or(Ok(()), check_table_name)?;
        let input =
            Opened::new(&self.input, &self.reading)?.read(|file| under_rays(file, &rays))?;
        refuse_overwrite(&self.output)?;
        let frame = input.frame();
        for (number, ray) in rays.iter_mut().enumerate() {
            *ray = frame
                .ray_to_metres(ray)
                .map_err(|error| Failure::in_file(&self.rays, format!("ray {number}: {error}")))?;
        }
        let geometry = match input {
            _ if self.scatter => Box::new(input.forest(&self.input[0])?),
            Input::Recipe(world) => {
                // On a GPU the tree flags are ignored without a warning.
                if !self.device.is_gpu() {
                    self.tree.warn_if_given();
                }
                terrain_for_rays(world.terrain, &rays, &device)
                    .map_err(|error| Failure::about(&self.input[0], error))?
            }
            input => input.into_geometry(&self.input[0], &frame, &self.tree, None)?,
        };
        device.load(&*geometry).map_err(|error| Failure::in_file(&self.input[0], error))?;
        let rows = match (self.all, self.mark_crossings) {
            (false, _) => HitRows::Nearest,
            (true, false) => HitRows::All,
            (true, true) => HitRows::AllMarked,
        };
        with_progress("casting", |progress| {
            // On a terminal, a progress bar would be drawn over the rows.
            let progress =
                if self.output.is_none() && stdout().is_terminal() { &|_| () } else { progress };
            write_table(self.output.as_ref(), |out| {
                write_hit_table(out, &*geometry, &rays, &frame, rows, &device, progress)
            })
        })
    }
}
