//! `ridgecast render`.

use crate::console::{note, warn, with_progress};
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::files::{has_extension, refuse_overwrite};
use crate::input::{self, Input};
use crate::picture::PictureFlags;
use crate::reading::InputFlags;
use crate::tree::TreeFlags;
use crate::world::{World, WorldFlags};
use ridgecast::Vec3;
use ridgecast_io::{Frame, HeightMap};
use ridgecast_sight::internals::input::{FileKind, GeometryRef};
use ridgecast_sight::internals::render::{RenderJob, WorldView};
use ridgecast_sight::{Error, Picture, Pixels, RenderOptions};
use std::path::PathBuf;

/// Draw a height map, a mesh, a scene, or a terrain made on the spot
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast render
  ridgecast render --landscape islands --seed 3 -o islands.png
  ridgecast render world.toml --view horizon -o far.png
  ridgecast render --landscape continent --view ground -o woods.png
  ridgecast render valley.tif --mode hillshade -o shade.png
  ridgecast render level.obj --up y --mode cost -o cost.png
  ridgecast render --camera 0,0,2500 --look-at 4000,4000,900 --sun 260,12 -o dusk.png")]
pub struct Render {
    #[arg(help = format!("{} [default: a new terrain]", input::HELP))]
    input: Vec<PathBuf>,
    /// The picture, a .png file
    #[arg(short, long, value_name = "FILE", default_value = "ridgecast.png")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    tree: TreeFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Render {
    pub fn run(self) -> Result<(), Failure> {
        let mut options = self.picture.options();
        options.device = self.device.open()?;
        options.validate().map_err(Failure::wrong_call)?;
        if !has_extension(&self.output, "png") {
            return Err(Failure::wrong_call(format!(
                "the output is {}; pictures are PNG, so end its name in .png",
                self.output.display()
            )));
        }
        self.tree.options()?;
        let input = self.open()?;
        refuse_overwrite([&self.output])?;
        let frame = input.frame();
        if !matches!(input, Input::Mesh(_)) {
            self.tree.warn_if_given();
        }
        let model;
        let job = match input {
            Input::Mesh(mesh) => {
                model = self.tree.geometry(mesh, &self.input[0])?;
                RenderJob::of_geometry(GeometryRef::Model(&*model), &frame, options)?
            }
            Input::Course(course) => {
                model = Box::new(course.to_mesh()?);
                RenderJob::of_geometry(GeometryRef::Model(&*model), &frame, options)?
            }
            Input::Map(map) => self.job_of_map(map, options)?,
            Input::Scene(ref file) => {
                RenderJob::of_geometry(GeometryRef::Scene(&file.scene), &frame, options)?
            }
            Input::Recipe(ref world) => {
                let World { file, terrain, window } = &**world;
                let (is_sized, is_dry) = (self.world.asks_for_a_size(), self.picture.no_water);
                let view = WorldView { file, terrain, window: *window, is_sized, is_dry };
                RenderJob::of_world(view, options)?
            }
        };
        let picture =
            with_progress("rendering", |progress| job.run(progress)).map_err(|error| {
                match (&error, self.input.first()) {
                    (Error::NothingToDraw, Some(path)) => Failure::in_file(path, error),
                    (Error::Engine(ridgecast::Error::Device { .. }), _) => Failure::other(error),
                    _ => Failure::wrong_call(error),
                }
            })?;
        self.save(&picture, &frame)
    }

    fn open(&self) -> Result<Input, Failure> {
        match &self.input[..] {
            paths @ ([] | [_])
                if paths.iter().all(|path| FileKind::of(path) == FileKind::Recipe) =>
            {
                let path = paths.first().map(PathBuf::as_path);
                let world = self.world.resolve(path, self.reading.cell_size, &self.reading.map)?;
                Ok(Input::Recipe(Box::new(world)))
            }
            paths if self.world != WorldFlags::default() => Err(Failure::wrong_call(format!(
                "{} is not a recipe, so flags that shape a terrain, such as --seed or --size, do not apply; drop them",
                paths[0].display()
            ))),
            paths => Input::open(paths, &self.reading),
        }
    }

    fn job_of_map(&self, map: HeightMap, options: RenderOptions) -> Result<RenderJob<'_>, Failure> {
        let path = &self.input[0];
        let on_widened = |cell_size| {
            warn(format!(
                "{} has no cell size, and would be all cliffs at 1 m; drawing it as with --cell-size {cell_size}",
                path.display()
            ))
        };
        RenderJob::of_map(map, options, &on_widened).map_err(|error| match error {
            Error::Engine(_) => Failure::in_file(path, error),
            _ => error.into(),
        })
    }

    fn save(&self, picture: &Picture, frame: &Frame) -> Result<(), Failure> {
        picture.write(&self.output)?;
        match picture.pixels {
            Pixels::Cost { max_cost, .. } => note(format!(
                "black is no work, and white is {max_cost} or more nodes and triangles per ray"
            )),
            Pixels::Depth { range: [nearest, farthest], .. } => {
                note(format!("65535 is {nearest} m away, 1 is {farthest} m away, and 0 is a miss"))
            }
            _ => {}
        }
        // Print enough decimals to give the same view again, however small the subject is.
        let distance = (picture.look_at - picture.camera).length();
        let [dx, dy, dz] = frame
            .scale()
            .map(|metres| (4.0 - (distance / metres).log10()).clamp(2.0, 17.0) as usize);
        let [camera, target] = [picture.camera, picture.look_at]
            .map(|point| frame.to_own(point))
            .map(|Vec3 { x, y, z }| format!("{x:.dx$},{y:.dy$},{z:.dz$}"));
        note(format!(
            "wrote {}, seen from --camera {camera} --look-at {target}",
            self.output.display()
        ));
        Ok(())
    }
}
