//! `ridgecast viewshed`.

use crate::console::with_progress;
use crate::failure::Failure;
use crate::reading::InputFlags;
use crate::sight::{EyeFlags, GROUND_HELP, GroundInput, check_raster_outputs, write_result};
use crate::tables::read_table;
use crate::values;
use ridgecast_io::internals::read_observer_table;
use ridgecast_sight::internals::visibility::{OBSERVERS_CAPTION, check_observer};
use ridgecast_sight::{Overlay, SightOptions, count_observers, least_visible_height, viewshed};
use std::path::PathBuf;

/// Map what an observer sees
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("who").required(true), after_help = "Examples:
  ridgecast viewshed N42E001.hgt --observer 1.52,42.51 -o seen.tif -o seen.png
  ridgecast viewshed world.toml --observer 0,0 --observer-height 30 --radius 8000 -o seen.png
  ridgecast viewshed valley.tif --observers turbines.csv --observer-height 150 --target-height 2 -o count.tif")]
pub struct Viewshed {
    #[arg(required = true, help = GROUND_HELP)]
    input: Vec<PathBuf>,
    /// Where the observer stands, in the input's own coordinates; writes 1 for visible and 0 for hidden
    #[arg(long, value_name = "X,Y", group = "who", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    observer: Option<[f64; 2]>,
    /// A table with the columns x,y and optionally height; writes how many of them see each cell
    #[arg(long, value_name = "FILE.csv", group = "who")]
    observers: Option<PathBuf>,
    /// Write the least target height at which each cell is visible, in metres
    #[arg(long, conflicts_with_all = ["observers", "target_height"])]
    least_visible_height: bool,
    /// A raster (.tif, .asc, .npy, .exr, .r32) or a picture (.png); it may be given several times
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    #[command(flatten)]
    eye: EyeFlags,
    /// The metres of a target above the ground
    #[arg(long, value_name = "M", default_value_t = SightOptions::default().target_height, value_parser = values::finite, allow_hyphen_values = true)]
    target_height: f64,
    /// The metres that an observer looks; a recipe needs it [default: the whole map]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    radius: Option<f64>,
    #[command(flatten)]
    reading: InputFlags,
}

impl Viewshed {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.eye.options(|options| {
            (options.target_height, options.radius) = (self.target_height, self.radius)
        })?;
        check_raster_outputs(&self.output)?;
        let source = GroundInput::open(&self.input, &self.reading, &self.output)?;
        self.eye.warn_if_flat(&source, &options);
        source.check_radius(self.radius)?;
        let (ground, about_input) =
            (source.ground()?, |error| Failure::about(&self.input[0], error));
        if let Some(observer) = self.observer.filter(|_| self.least_visible_height) {
            let heights = with_progress("looking", |progress| {
                least_visible_height(&ground, observer, &options, progress)
            });
            write_result(
                &self.output,
                &ground,
                Overlay::Values(&heights.map_err(about_input)?, "least height in m:"),
                &[observer],
            )
        } else if let Some(observer) = self.observer {
            let seen = with_progress("looking", |progress| {
                viewshed(&ground, observer, &options, progress)
            });
            write_result(
                &self.output,
                &ground,
                Overlay::Viewshed(&seen.map_err(about_input)?),
                &[observer],
            )
        } else {
            let (table, mut observers) = (self.observers.unwrap_or_default(), Vec::new());
            read_table(&table, &self.output, |reader, name| {
                read_observer_table(reader, name, |observer| {
                    observers.push(observer);
                    check_observer(&ground, observer.position, &options.for_pair(&[observer; 2]))
                        .map_err(|error| error.to_string())
                })
            })?;
            if observers.is_empty() {
                return Err(Failure::in_file(&table, "the table has no rows"));
            }
            let counts = with_progress("looking", |progress| {
                count_observers(&ground, &observers, &options, progress)
            });
            let marks: Vec<_> = observers.iter().map(|observer| observer.position).collect();
            write_result(
                &self.output,
                &ground,
                Overlay::Values(&counts.map_err(about_input)?, OBSERVERS_CAPTION),
                &marks,
            )
        }
    }
}
