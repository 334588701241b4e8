//! `ridgecast render`.

use crate::console::{note, warn, with_progress};
use crate::failure::Failure;
use crate::input::{InputFlags, is_recipe};
use crate::tree::TreeFlags;
use crate::values::{self, Device};
use crate::world::{World, WorldFlags, check_spared};
use clap::ValueEnum;
use ridgecast::{HeightField, Landscape, Vec3};
use ridgecast_io::{PixelFormat, Summary, is_mesh_file, is_scene_file, write_png};
use ridgecast_sight::{Mode, Picture, Pixels, RenderOptions, Subject, View, render};
use std::path::{Path, PathBuf};

/// Draw a height map, a mesh, a scene, or a terrain made on the spot
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ridgecast render
  ridgecast render --landscape islands --seed 3 -o islands.png
  ridgecast render world.toml --view horizon -o far.png
  ridgecast render slope.asc --mode hillshade -o shade.png
  ridgecast render level.obj --up y --mode cost -o cost.png
  ridgecast render --camera 0,0,2500 --look-at 4000,4000,900 --sun 260,12 -o dusk.png")]
pub struct Render {
    /// A height map (.npy, .asc, .png), a recipe or scene (.toml), or a mesh (.obj) [default: a new terrain]
    input: Option<PathBuf>,
    /// The picture, a .png file
    #[arg(short, long, value_name = "FILE", default_value = "ridgecast.png")]
    output: PathBuf,
    /// Where rays are traced
    #[arg(long, default_value = "cpu")]
    device: Device,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    tree: TreeFlags,
    #[command(flatten)]
    reading: InputFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
struct PictureFlags {
    /// Pixels, as WxH [default: 1280x720, or the map's shape from the top]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    image_size: Option<[usize; 2]>,
    /// What the pixels show
    #[arg(long, default_value = "colour", ignore_case = true)]
    mode: ModeName,
    /// How to frame [default: top for a hillshade, whole for a map or a given size, else scenic]
    #[arg(long, conflicts_with = "camera", ignore_case = true)]
    view: Option<ViewName>,
    /// Look along this bearing, in degrees clockwise from north
    #[arg(long, value_name = "DEG", value_parser = values::finite, conflicts_with = "camera", allow_hyphen_values = true)]
    bearing: Option<f64>,
    /// Place the camera
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    camera: Option<[f64; 3]>,
    /// Aim the camera [default: the middle of the map]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, requires = "camera", allow_hyphen_values = true)]
    look_at: Option<[f64; 3]>,
    /// Horizontal field of view in degrees
    #[arg(long, value_name = "DEG", value_parser = values::finite, default_value_t = RenderOptions::default().field_of_view, allow_hyphen_values = true)]
    fov: f64,
    /// The sun's bearing and elevation in degrees [default: from the side]
    #[arg(long, value_name = "BEARING,ELEVATION", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    sun: Option<[f64; 2]>,
    /// Camera rays per pixel
    #[arg(long, value_name = "N", default_value_t = RenderOptions::default().samples, allow_hyphen_values = true)]
    samples: u32,
    /// Colour the ground like this landscape
    #[arg(long, value_name = "NAME", value_parser = values::landscape(), ignore_case = true)]
    palette: Option<Landscape>,
    /// The water level in metres [default: 0 for a terrain, none for a height map]
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    water: Option<f64>,
    /// Leave the water out
    #[arg(long, conflicts_with = "water")]
    no_water: bool,
    /// How far a view from within an endless terrain reaches, in metres [default: 10,000 cells]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    horizon: Option<f64>,
    /// Thickness of the haze; 0 is clear air
    #[arg(long, value_name = "K", value_parser = values::finite, default_value_t = RenderOptions::default().haze, allow_hyphen_values = true)]
    haze: f64,
    /// The nodes plus triangles that --mode cost shows as white [default: to suit the picture]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    max_cost: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    #[value(alias = "color")]
    Colour,
    Hillshade,
    Depth,
    Normal,
    #[value(alias = "heat", alias = "heatmap")]
    Cost,
}

#[derive(Clone, Copy, ValueEnum)]
enum ViewName {
    Scenic,
    Horizon,
    Whole,
    Top,
}

impl PictureFlags {
    fn options(&self) -> RenderOptions {
        let mut options = RenderOptions::default();
        options.mode = match self.mode {
            ModeName::Colour => Mode::Colour,
            ModeName::Hillshade => Mode::Hillshade,
            ModeName::Depth => Mode::Depth,
            ModeName::Normal => Mode::Normal,
            ModeName::Cost => Mode::Cost,
        };
        let placed = self.camera.map(|position| View::From {
            position: position.into(),
            target: self.look_at.map(Into::into),
        });
        options.view = placed.or(self.view.map(|view| match view {
            ViewName::Scenic => View::Scenic,
            ViewName::Horizon => View::Horizon,
            ViewName::Whole => View::Whole,
            ViewName::Top => View::Top,
        }));
        (options.size, options.bearing, options.field_of_view) =
            (self.image_size, self.bearing, self.fov);
        (options.sun, options.samples, options.palette) = (self.sun, self.samples, self.palette);
        options.horizon = self.horizon;
        (options.water, options.haze, options.max_cost) = (self.water, self.haze, self.max_cost);
        options
    }
}

impl Render {
    pub fn run(self) -> Result<(), Failure> {
        let mut options = self.picture.options();
        options.validate().map_err(Failure::wrong_call)?;
        if !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Failure::wrong_call(format!(
                "the output is {}; pictures are PNG, so end its name in .png",
                self.output.display()
            )));
        }
        self.tree.options()?;
        let file = self.input.as_deref().filter(|path| !is_recipe(path));
        if let Some(path) = file
            && self.world != WorldFlags::default()
        {
            return Err(Failure::wrong_call(format!(
                "{} is not a recipe, so flags that shape a terrain, such as --seed or --size, do not apply; drop them",
                path.display()
            )));
        }
        let (model, scene, field, world);
        let subject = if let Some(path) = file.filter(|path| is_mesh_file(path)) {
            model = self.tree.geometry(self.reading.read_mesh(path)?, path)?;
            Subject::Model(&*model)
        } else if let Some(path) = file.filter(|path| is_scene_file(path)) {
            self.tree.warn_if_given();
            scene = self.reading.read_scene(path)?;
            Subject::Scene(&scene)
        } else {
            self.tree.warn_if_given();
            match file {
                Some(path) => {
                    field = self.read_field(path, &options)?;
                    Subject::Ground(&field)
                }
                None => {
                    world = self.world.resolve(self.input.as_deref(), self.reading.cell_size)?;
                    world.check_output(&self.output)?;
                    self.suit(&world, &mut options)?;
                    Subject::Terrain(&world.terrain, world.window)
                }
            }
        };
        let picture = with_progress("rendering", |progress| render(subject, &options, progress))
            .map_err(|error| match &self.input {
                Some(path) if error == ridgecast_sight::Error::NothingToDraw => {
                    Failure::in_file(path, error)
                }
                _ => Failure::wrong_call(error),
            })?;
        self.save(&picture)
    }

    fn read_field(&self, path: &Path, options: &RenderOptions) -> Result<HeightField, Failure> {
        check_spared(path, "the height map", &self.output)?;
        let mut map = self.reading.read_map(path)?;
        // Grey levels or metres on cells of 1 m would be drawn as a bed of needles. Depths and a
        // placed camera are in the map's own coordinates, and must stay so.
        let is_measured = options.mode == Mode::Depth
            || options.mode == Mode::Normal
            || self.picture.camera.is_some();
        if let Some(cell_size) = map.plausible_cell_size().filter(|_| !is_measured) {
            warn(format!(
                "{} has no cell size, and would be all cliffs at 1 m; drawing it as with --cell-size {cell_size}",
                path.display()
            ));
            map.cell_size = Some([cell_size; 2]);
        }
        map.into_field().map_err(|error| Failure::in_file(path, error))
    }

    fn suit(
        &self,
        World { terrain, window, file }: &World,
        options: &mut RenderOptions,
    ) -> Result<(), Failure> {
        options.palette = options.palette.or(Some(file.landscape));
        let recipe = &file.recipe;
        let is_a_map = self.world.asks_for_a_size()
            || recipe.corners.is_some()
            || recipe.guide.is_some()
            || recipe.period.is_some();
        if !is_a_map && options.mode != Mode::Hillshade {
            options.view = options.view.or(Some(View::Scenic));
        }
        // A map that lies wholly under water is shown dry.
        let has_land = !is_a_map
            || Summary::of_window(terrain, *window)
                .map_err(Failure::wrong_call)?
                .range
                .is_some_and(|[_, top]| top > 0.0);
        options.water = options.water.or((has_land && !self.picture.no_water).then_some(0.0));
        Ok(())
    }

    fn save(&self, picture: &Picture) -> Result<(), Failure> {
        let write = |format, bytes: &[u8]| write_png(&self.output, picture.size, format, bytes);
        match &picture.pixels {
            Pixels::Colour(pixels) => write(PixelFormat::Rgb8, pixels.as_flattened())?,
            Pixels::Cost { colours, max_cost } => {
                write(PixelFormat::Rgb8, colours.as_flattened())?;
                note(format!(
                    "black is no work, and white is {max_cost} or more nodes and triangles per ray"
                ));
            }
            Pixels::Grey(pixels) => write(PixelFormat::Grey8, pixels)?,
            Pixels::Depth { levels, range: [nearest, farthest] } => {
                write(
                    PixelFormat::Grey16,
                    &levels.iter().flat_map(|level| level.to_be_bytes()).collect::<Vec<u8>>(),
                )?;
                note(format!("65535 is {nearest} m away, 1 is {farthest} m away, and 0 is a miss"));
            }
        }
        // Enough to give the same view again, however small the subject.
        let decimals =
            (4.0 - (picture.target - picture.camera).length().log10()).clamp(2.0, 17.0) as usize;
        let [camera, target] = [picture.camera, picture.target]
            .map(|Vec3 { x, y, z }| format!("{x:.decimals$},{y:.decimals$},{z:.decimals$}"));
        note(format!(
            "wrote {}, seen from --camera {camera} --look-at {target}",
            self.output.display()
        ));
        Ok(())
    }
}
