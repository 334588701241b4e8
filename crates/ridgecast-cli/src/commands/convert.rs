//! `ridgecast convert`.

use crate::console::with_progress;
use crate::failure::Failure;
use crate::input::{Input, InputFlags};
use ridgecast_io::{write_height_map, write_window};
use std::path::PathBuf;

/// Write a height map in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ridgecast convert slope.asc -o slope.npy")]
pub struct Convert {
    /// A height map (.npy, .asc, .png) or a recipe (.toml)
    input: PathBuf,
    /// The new file: .npy, .asc or 16-bit .png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    reading: InputFlags,
}

impl Convert {
    pub fn run(self) -> Result<(), Failure> {
        let input = self.reading.open(&self.input)?;
        with_progress("writing", |progress| match &input {
            Input::Map(map) => Ok(write_height_map(&self.output, map, progress)?),
            Input::Recipe(world) => {
                world.check_output(&self.output)?;
                Ok(write_window(&self.output, &world.terrain, world.window, progress)?)
            }
            Input::Mesh(_) | Input::Scene(_) => Err(Failure::wrong_call(format!(
                "{} is a mesh or a scene, and only height maps and recipes can be converted",
                self.input.display()
            ))),
        })
    }
}
