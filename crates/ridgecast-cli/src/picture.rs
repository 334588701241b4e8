//! The flags that say how a picture is drawn.

use crate::values;
use clap::ValueEnum;
use ridgecast::Landscape;
use ridgecast_sight::{Mode, RenderOptions, View};

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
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
    /// Place the camera, in the input's own coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    camera: Option<[f64; 3]>,
    /// Aim the camera [default: the middle of the map]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, requires = "camera", allow_hyphen_values = true)]
    look_at: Option<[f64; 3]>,
    /// Horizontal field of view in degrees
    #[arg(long, value_name = "DEG", value_parser = values::finite, default_value_t = RenderOptions::default().fov, allow_hyphen_values = true)]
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
    pub no_water: bool,
    /// Leave out the trees, rocks and other objects of a recipe
    #[arg(long)]
    no_scatter: bool,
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
    Ground,
}

impl PictureFlags {
    pub fn options(&self) -> RenderOptions {
        let mut options = RenderOptions::default();
        options.mode = match self.mode {
            ModeName::Colour => Mode::Colour,
            ModeName::Hillshade => Mode::Hillshade,
            ModeName::Depth => Mode::Depth,
            ModeName::Normal => Mode::Normal,
            ModeName::Cost => Mode::Cost,
        };
        let placed = self.camera.map(|position| View::From {
            camera: position.into(),
            look_at: self.look_at.map(Into::into),
        });
        options.view = placed.or(self.view.map(|view| match view {
            ViewName::Scenic => View::Scenic,
            ViewName::Horizon => View::Horizon,
            ViewName::Whole => View::Whole,
            ViewName::Top => View::Top,
            ViewName::Ground => View::Ground,
        }));
        (options.image_size, options.bearing, options.fov) =
            (self.image_size, self.bearing, self.fov);
        (options.sun, options.samples, options.palette) = (self.sun, self.samples, self.palette);
        (options.horizon, options.has_scatter) = (self.horizon, !self.no_scatter);
        (options.water, options.haze, options.max_cost) = (self.water, self.haze, self.max_cost);
        options
    }
}
