//! `ridgecast generate`.

use crate::console::{note, warn};
use crate::course::CourseFlags;
use crate::failure::Failure;
use crate::files::{has_extension, refuse_overwrite};
use crate::reading::MapFlags;
use crate::values;
use crate::world::WorldFlags;
use crate::writing::{OutputFlags, write};
use ridgecast_io::internals::{is_course_file, is_same_file, is_scene_file, save_recipe};
use ridgecast_io::read_course;
use std::path::PathBuf;

/// Write a window of an endless terrain or its recipe, or a course for robots
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast generate --seed 7 --size 2049 -o alps.png
  ridgecast generate --landscape islands --seed 3 -o world.toml
  ridgecast generate world.toml --origin -256,0 --size 257 -o tile.npy
  ridgecast generate --seed 7 --preset unreal --textures -o alps.png
  ridgecast generate --seed 7 --map materials -o materials.npy
  ridgecast generate --landscape continent -o rivers.geojson
  ridgecast generate --guide sketch.asc --refine 5 -o detailed.npy
  ridgecast generate --course rough,stairs,gaps --levels 5 -o course.xml
  ridgecast generate --iterations 1 --corners 0,4,8,12 --relief 0 -o textbook.asc")]
pub struct Generate {
    /// A recipe or a course (.toml) to start from; flags override it
    recipe: Option<PathBuf>,
    /// Heights (.tif, .asc, .png, .r16, .raw, .r32, .exr, .npy), a mesh (.glb, .gltf, .obj, .ply, .stl), a continent's rivers (.geojson), a course for MuJoCo (.xml), or the recipe or course (.toml)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Metres between samples; it stretches the map and leaves the heights [default: 10, and 0.1 for a course]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true, help_heading = "Terrain")]
    cell_size: Option<f64>,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    course: CourseFlags,
    #[command(flatten)]
    writing: OutputFlags,
    #[command(flatten)]
    guide_flags: MapFlags,
}

impl Generate {
    pub fn run(self) -> Result<(), Failure> {
        if self.course.are_given() || self.recipe.iter().any(is_course_file) {
            return self.write_course();
        }
        let options = match has_extension(&self.output, "toml") {
            true => self.writing.refuse_for("a recipe").map(|()| None)?,
            false => Some(self.writing.options(&self.output, self.world.asks_for_a_place())?),
        };
        let world =
            self.world.resolve(self.recipe.as_deref(), self.cell_size, &self.guide_flags)?;
        // Saving a recipe onto itself is how flags change it.
        let is_update = options.is_none()
            && self.recipe.iter().any(|recipe| is_same_file(recipe, &self.output));
        refuse_overwrite((!is_update).then_some(&self.output))?;
        if let Some(options) = options {
            return write("generating", &self.output, &world.heights()?, &options);
        } else if is_scene_file(&self.output) {
            return Err(Failure::wrong_call(format!(
                "the output would replace the scene {}; give another name with -o",
                self.output.display()
            )));
        }
        if is_course_file(&self.output) {
            return Err(Failure::wrong_call(format!(
                "the output would replace the course {}; give another name with -o",
                self.output.display()
            )));
        }
        for warning in save_recipe(&self.output, &world.file)?.warnings {
            warn(format!("{}: {warning}", self.output.display()));
        }
        let ([width, height], [cell_size, _]) =
            (world.window.size(), world.terrain.lattice().cell_size());
        note(format!(
            "wrote {}: {width}x{height} samples, {cell_size} m apart",
            self.output.display()
        ));
        Ok(())
    }

    fn write_course(&self) -> Result<(), Failure> {
        let seed = self.world.seed_of_course()?;
        if let Some(path) =
            self.recipe.as_ref().filter(|path| path.exists() && !is_course_file(path))
        {
            return Err(Failure::wrong_call(format!(
                "{} is not a course, so flags such as --course do not apply; drop them",
                path.display()
            )));
        }
        let course = self.course.resolve(
            self.recipe.as_ref().map(read_course).transpose()?,
            seed,
            self.cell_size,
        )?;
        self.writing.write_course(&self.output, &course)
    }
}
