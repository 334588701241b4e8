//! `ridgecast render`.

use crate::console::{note, warn, with_progress};
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::files::{check_spared, has_extension, is_recipe};
use crate::input::{self, Input};
use crate::picture::PictureFlags;
use crate::reading::InputFlags;
use crate::tree::TreeFlags;
use crate::world::WorldFlags;
use ridgecast::{HeightField, Vec3};
use ridgecast_io::{Frame, HeightMap};
use ridgecast_sight::internals::{suit_map, suit_world};
use ridgecast_sight::{Picture, Pixels, RenderOptions, Subject, View, render};
use std::path::PathBuf;

/// Draw a height map, a mesh, a scene, or a terrain made on the spot
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast render
  ridgecast render --landscape islands --seed 3 -o islands.png
  ridgecast render world.toml --view horizon -o far.png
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
        let frame = input.frame();
        if let Some(View::From { camera: position, look_at: target }) = &mut options.view {
            (*position, *target) =
                (frame.to_metres(*position), target.map(|target| frame.to_metres(target)));
        }
        if !matches!(input, Input::Mesh(_)) {
            self.tree.warn_if_given();
        }
        let (model, field);
        let subject = match input {
            Input::Mesh(mesh) => {
                model = self.tree.geometry(mesh, &self.input[0])?;
                Subject::Model(&*model)
            }
            Input::Map(map) => {
                field = self.field_of(map, &options)?;
                Subject::Ground(&field)
            }
            Input::Scene(ref file) => Subject::Scene(&file.scene),
            Input::Recipe(ref world) => {
                let is_sized = self.world.asks_for_a_size();
                suit_world(&mut options, &world.file, &world.terrain, world.window, is_sized)?;
                options.water = options.water.filter(|_| !self.picture.no_water);
                Subject::Terrain(&world.terrain, world.window)
            }
        };
        let picture = with_progress("rendering", |progress| render(subject, &options, progress))
            .map_err(|error| match self.input.first() {
                Some(path) if error == ridgecast_sight::Error::NothingToDraw => {
                    Failure::in_file(path, error)
                }
                _ if matches!(
                    error,
                    ridgecast_sight::Error::Engine(ridgecast::Error::Device { .. })
                ) =>
                {
                    Failure::other(error)
                }
                _ => Failure::wrong_call(error),
            })?;
        self.save(&picture, &frame)
    }

    fn open(&self) -> Result<Input, Failure> {
        match &self.input[..] {
            paths @ ([] | [_]) if paths.iter().all(|path| is_recipe(path)) => {
                let path = paths.first().map(PathBuf::as_path);
                let world = self.world.resolve(path, self.reading.cell_size, &self.reading.map)?;
                world.check_output(&self.output)?;
                Ok(Input::Recipe(Box::new(world)))
            }
            paths if self.world != WorldFlags::default() => Err(Failure::wrong_call(format!(
                "{} is not a recipe, so flags that shape a terrain, such as --seed or --size, do not apply; drop them",
                paths[0].display()
            ))),
            paths => {
                paths
                    .iter()
                    .try_for_each(|path| check_spared(path, "the height map", &self.output))?;
                Input::open(paths, &self.reading)
            }
        }
    }

    fn field_of(
        &self,
        mut map: HeightMap,
        options: &RenderOptions,
    ) -> Result<HeightField, Failure> {
        let path = &self.input[0];
        if let Some(cell_size) = suit_map(options, &mut map) {
            warn(format!(
                "{} has no cell size, and would be all cliffs at 1 m; drawing it as with --cell-size {cell_size}",
                path.display()
            ));
        }
        map.into_field().map_err(|error| Failure::in_file(path, error))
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
        // Enough to give the same view again, however small the subject.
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
