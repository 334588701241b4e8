//! `ridgecast convert`.

use crate::failure::Failure;
use crate::files::refuse_overwrite;
use crate::input::{self, Input};
use crate::reading::InputFlags;
use crate::writing::{OutputFlags, report, write};
use ridgecast_io::internals::is_mesh_file;
use ridgecast_io::{Heights, write_mesh, write_scene};
use ridgecast_sight::internals::input::FileKind;
use std::path::PathBuf;

/// Write a height map, a mesh, a scene or a course in another format, or for an engine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast convert N42E001.hgt.zip N42E002.hgt.zip -o pyrenees.tif
  ridgecast convert valley.tif --preset unity -o valley.raw
  ridgecast convert valley.tif --max-error 2 -o valley.glb
  ridgecast convert level.glb -o level.obj
  ridgecast convert yard.toml -o yard.xml")]
pub struct Convert {
    #[arg(required = true, help = input::HELP)]
    input: Vec<PathBuf>,
    /// Heights (.tif, .asc, .png, .r16, .raw, .r32, .exr, .npy), a mesh (.glb, .gltf, .obj, .ply, .stl), or a scene or course as MJCF (.xml) or glTF
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write a scene's instances in this environment [default: only the shared ones]
    #[arg(long, value_name = "N")]
    environment: Option<u32>,
    #[command(flatten)]
    writing: OutputFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Convert {
    pub fn run(self) -> Result<(), Failure> {
        let (first, kind) = (&self.input[0], FileKind::of(&self.input[0]));
        let options = match kind {
            FileKind::Scene => self.writing.refuse_for("a scene").map(|()| Default::default())?,
            _ if self.environment.is_some() => {
                return Err(Failure::wrong_call("--environment belongs to a scene; drop it"));
            }
            FileKind::Course => Default::default(),
            _ => self.writing.options(&self.output, false)?,
        };
        if is_mesh_file(first) && !is_mesh_file(&self.output) {
            return Err(Failure::wrong_call(format!(
                "{} is a mesh, which has no grid of heights; write .glb, .gltf, .obj, .ply or .stl",
                first.display()
            )));
        } else if is_mesh_file(first) {
            self.writing.refuse_for("a mesh file")?;
        }
        let input = Input::open(&self.input, &self.reading)?;
        refuse_overwrite([&self.output])?;
        match input {
            Input::Map(map) => {
                let heights =
                    Heights::of_map(&map).map_err(|error| Failure::in_file(first, error))?;
                write("writing", &self.output, &heights, &options)
            }
            Input::Recipe(world) => write("generating", &self.output, &world.heights()?, &options),
            Input::Mesh(mesh) => report(&write_mesh(&self.output, &mesh)?),
            Input::Scene(file) => {
                report(&write_scene(&self.output, &file.scene, self.environment)?)
            }
            Input::Course(course) => self.writing.write_course(&self.output, &course),
        }
    }
}
