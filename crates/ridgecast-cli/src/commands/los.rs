//! `ridgecast los`.

use crate::console::with_progress;
use crate::failure::Failure;
use crate::files::has_extension;
use crate::reading::InputFlags;
use crate::sight::{CoverFlags, EyeFlags, GROUND_HELP, GroundInput, TargetFlags, write_plot};
use crate::sites::{TableFlags, write_results};
use crate::values;
use ridgecast_io::internals::ResultTable;
use ridgecast_io::{Observer, SiteTable};
use ridgecast_sight::internals::study::{Links, pairs_of, profile_table};
use ridgecast_sight::internals::visibility::{check_observer, check_sight_line, check_target};
use ridgecast_sight::{Ground, SightOptions, path_profile, plot_profile, sight_lines};
use std::path::PathBuf;

/// Tell for pairs of points whether they see each other
#[derive(clap::Args)]
#[command(after_help = "Examples:
  printf 'x1,y1,x2,y2\\n1.52,42.51,1.73,42.54\\n' | ridgecast los N42E001.hgt -
  ridgecast los valley.tif link.csv --observer-height 30 --target-height 10 --frequency 5.8GHz --plot link.png
  ridgecast los tiles turbines.csv --height-column 'Tip height' --targets homes.geojson --target-height 2")]
pub struct Los {
    #[arg(required = true, help = GROUND_HELP)]
    input: Vec<PathBuf>,
    /// Links as CSV or GeoJSON: the columns x1,y1,x2,y2 or lon1,lat1,lon2,lat2, and optionally h1,h2 and frequency; - is standard input
    pairs: PathBuf,
    /// Take the table as sites, and look from each of them to each site of this one
    #[arg(long, value_name = "TABLE")]
    targets: Option<PathBuf>,
    /// Take the table as sites, and look between all pairs of them
    #[arg(long, conflicts_with_all = ["targets", "target_height", "target_above_sea", "target_height_column"])]
    all_pairs: bool,
    /// Write the table here instead of to standard output; a .geojson gets lines that a GIS can show
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the profile of a table's only pair
    #[arg(long, value_name = "FILE.png")]
    plot: Option<PathBuf>,
    /// Write that profile as a table of distance,x,y,z
    #[arg(long, value_name = "FILE.csv")]
    profile: Option<PathBuf>,
    /// Add the column fresnel: the share of the first Fresnel zone that is clear, as for 900MHz or 5.8GHz
    #[arg(long, value_name = "F", value_parser = values::frequency, allow_hyphen_values = true)]
    frequency: Option<f64>,
    #[command(flatten)]
    eye: EyeFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    cover: CoverFlags,
    #[command(flatten)]
    table: TableFlags,
    /// The column with the targets' heights [default: height, or h2 for links]
    #[arg(long, value_name = "NAME", help_heading = "Sites")]
    target_height_column: Option<String>,
    #[command(flatten)]
    reading: InputFlags,
}

impl Los {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.eye.options(|options| {
            self.target.apply(options);
            options.frequency = self.frequency;
            if self.all_pairs {
                (options.target_height, options.is_target_above_sea) =
                    (options.observer_height, options.is_observer_above_sea);
            }
        })?;
        if let Some(path) = self.plot.as_ref().filter(|path| !has_extension(path, "png")) {
            return Err(Failure::wrong_call(format!(
                "{}: a profile is a picture; end its name in .png",
                path.display()
            )));
        }
        self.output
            .iter()
            .chain(&self.profile)
            .try_for_each(|path| ResultTable::check_name(path))?;
        let source = GroundInput::open(&self.input, &self.reading, &self.cover, self.outputs())?;
        let ground = source.ground()?;
        self.eye.warn_if_flat(&source, &ground, &options);
        let columns = [self.table.height_column.clone(), self.target_height_column.clone()];
        let in_words =
            |result: Result<(), ridgecast_sight::Error>| result.map_err(|error| error.to_string());

        if !self.all_pairs && self.targets.is_none() {
            let links = self.table.read(
                &self.pairs,
                (source.crs(), columns),
                self.outputs(),
                &mut |pair @ [from, to]| {
                    in_words(check_sight_line(
                        &ground,
                        from.position,
                        to.position,
                        &options.for_pair(pair),
                    ))
                },
            )?;
            return self.look(&source, &ground, Links::Listed(&links), &options);
        }
        let [of_observers, of_targets] = columns.map(|column| (source.crs(), [column, None]));
        let observers: SiteTable<1> =
            self.table.read(&self.pairs, of_observers, self.outputs(), &mut |[site]| {
                in_words(check_observer(&ground, site, &options))
            })?;
        let targets = self.targets.as_ref().map(|path| {
            self.table.read(path, of_targets, self.outputs(), &mut |[site]| {
                in_words(check_target(&ground, site, &options))
            })
        });
        let targets = targets.transpose()?;
        let pairs = pairs_of(&observers, targets.as_ref())
            .map_err(|error| Failure::in_file(&self.pairs, error))?;
        self.look(
            &source,
            &ground,
            Links::Between([&observers, targets.as_ref().unwrap_or(&observers)], &pairs),
            &options,
        )
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.output, &self.plot, &self.profile].into_iter().flatten()
    }

    fn look(
        &self,
        source: &GroundInput,
        ground: &Ground<'_>,
        links: Links<'_>,
        options: &SightOptions,
    ) -> Result<(), Failure> {
        let ends = links.ends();
        if self.plot.is_some() || self.profile.is_some() {
            self.write_profile(source, ground, &ends, options)?;
        }
        let lines = source.finish(with_progress("looking", |progress| {
            sight_lines(ground, &ends, options, progress)
        }))?;
        let is_geojson = self.output.as_ref().is_some_and(|path| has_extension(path, "geojson"));
        write_results(
            self.output.as_ref(),
            &links.table(ground, &ends, &lines, [self.frequency.is_some(), is_geojson]),
        )
    }

    fn write_profile(
        &self,
        source: &GroundInput,
        ground: &Ground<'_>,
        ends: &[[Observer; 2]],
        options: &SightOptions,
    ) -> Result<(), Failure> {
        let [pair @ [from, to]] = ends else {
            let flag = if self.plot.is_some() { "--plot draws" } else { "--profile lists" };
            return Err(Failure::wrong_call(format!(
                "{flag} one pair, and the table has {}",
                ends.len()
            )));
        };
        let options = &options.for_pair(pair);
        if let Some(path) = &self.plot {
            write_plot(
                path,
                &source.finish(plot_profile(ground, from.position, to.position, options))?,
            )?;
        }
        if let Some(path) = &self.profile {
            profile_table(
                ground,
                &source.finish(path_profile(ground, from.position, to.position, options))?,
            )
            .save(path)?;
        }
        Ok(())
    }
}
