//! `ridgecast los`.

use crate::console::with_progress;
use crate::failure::Failure;
use crate::files::has_extension;
use crate::reading::InputFlags;
use crate::sight::{EyeFlags, GROUND_HELP, GroundInput, write_plot};
use crate::sight_line_tables::{write_geojson, write_rows};
use crate::tables::{read_table, write_table};
use crate::values;
use ridgecast_io::internals::{check_table_name, read_pair_table, write_whole};
use ridgecast_sight::internals::visibility::check_sight_line;
use ridgecast_sight::{SightOptions, plot_profile, sight_lines};
use std::path::PathBuf;

/// Tell for pairs of points whether they see each other
#[derive(clap::Args)]
#[command(after_help = "Examples:
  printf 'x1,y1,x2,y2\\n1.52,42.51,1.73,42.54\\n' | ridgecast los N42E001.hgt -
  ridgecast los valley.tif link.csv --observer-height 30 --target-height 10 --frequency 5.8GHz --plot link.png")]
pub struct Los {
    #[arg(required = true, help = GROUND_HELP)]
    input: Vec<PathBuf>,
    /// A table with the columns x1,y1,x2,y2 and optionally the heights h1,h2; - is standard input
    pairs: PathBuf,
    /// Write the table here instead of to standard output; a .geojson gets lines that a GIS can show
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the profile of a table's only pair
    #[arg(long, value_name = "FILE.png")]
    plot: Option<PathBuf>,
    /// Add the column fresnel: the share of the first Fresnel zone that is clear, as for 900MHz or 5.8GHz
    #[arg(long, value_name = "F", value_parser = values::frequency, allow_hyphen_values = true)]
    frequency: Option<f64>,
    #[command(flatten)]
    eye: EyeFlags,
    /// The metres of a target above the ground
    #[arg(long, value_name = "M", default_value_t = SightOptions::default().target_height, value_parser = values::finite, allow_hyphen_values = true)]
    target_height: f64,
    #[command(flatten)]
    reading: InputFlags,
}

impl Los {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.eye.options(|options| {
            (options.target_height, options.frequency) = (self.target_height, self.frequency)
        })?;
        if let Some(path) = self.plot.as_ref().filter(|path| !has_extension(path, "png")) {
            return Err(Failure::wrong_call(format!(
                "{}: a profile is a picture; end its name in .png",
                path.display()
            )));
        }
        let geojson = self.output.as_ref().filter(|path| has_extension(path, "geojson"));
        self.output.as_deref().filter(|_| geojson.is_none()).map_or(Ok(()), check_table_name)?;
        let outputs = self.output.iter().chain(&self.plot);
        let source = GroundInput::open(&self.input, &self.reading, outputs.clone())?;
        self.eye.warn_if_flat(&source, &options);
        let (ground, mut pairs) = (source.ground()?, Vec::new());
        read_table(&self.pairs, outputs, |reader, name| {
            read_pair_table(reader, name, |pair @ [from, to]| {
                pairs.push(pair);
                check_sight_line(&ground, from.position, to.position, &options.for_pair(&pair))
                    .map_err(|error| error.to_string())
            })
        })?;
        match (&self.plot, &pairs[..]) {
            (Some(path), [pair @ [from, to]]) => write_plot(
                path,
                &plot_profile(&ground, from.position, to.position, &options.for_pair(pair))?,
            )?,
            (Some(_), _) => {
                return Err(Failure::wrong_call(format!(
                    "--plot draws one pair, and the table has {}",
                    pairs.len()
                )));
            }
            (None, _) => {}
        }
        let lines =
            with_progress("looking", |progress| sight_lines(&ground, &pairs, &options, progress))?;
        let crs = if let GroundInput::Map(map) = &source { map.place.crs.as_ref() } else { None };
        match geojson {
            Some(path) => Ok(write_whole(path, |out| write_geojson(out, &pairs, &lines, crs))?),
            None => write_table(self.output.as_ref(), |out| {
                write_rows(out, &lines, self.frequency.is_some())
            }),
        }
    }
}
