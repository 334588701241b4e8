//! `ridgecast viewshed`.

use crate::console::{note, with_progress};
use crate::failure::Failure;
use crate::files::has_extension;
use crate::reading::InputFlags;
use crate::sight::{CoverFlags, EyeFlags, GROUND_HELP, GroundInput, RasterFlags, TargetFlags};
use crate::sites::{TableFlags, write_results};
use crate::values;
use ridgecast_io::internals::ResultTable;
use ridgecast_io::{Heights, SiteTable};
use ridgecast_sight::internals::study::{combination_table, observer_table, plot_sheet};
use ridgecast_sight::internals::visibility::{
    Sheet, check_observer, count_sheet, least_height_sheet, tally_sheet, viewshed_sheet,
};
use ridgecast_sight::{Ground, SightOptions, Viewsheds};
use std::path::{Path, PathBuf};

/// Map what an observer sees
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("who").required(true),
    group = clap::ArgGroup::new("of_table").multiple(true).conflicts_with("observer").args(["summary", "best", "which", "integers", "height_column", "skip_bad_rows"]),
    after_help = "Examples:
  ridgecast viewshed N42E001.hgt --observer 1.52,42.51 -o seen.tif -o seen.png
  ridgecast viewshed world.toml --observer 0,0 --observer-height 30 --radius 8000 -o seen.png
  ridgecast viewshed tiles --observers turbines.csv --height-column 'Tip height' --target-height 2 --radius 30000 --crop -o count.tif --summary areas.csv"
)]
pub struct Viewshed {
    #[arg(required = true, help = GROUND_HELP)]
    input: Vec<PathBuf>,
    /// Where the observer stands, in the input's own coordinates or as in 46.5N,7.2E; writes 1 for visible and 0 for hidden
    #[arg(long, value_name = "X,Y", group = "who", allow_hyphen_values = true)]
    observer: Option<String>,
    /// Sites as CSV or GeoJSON: the columns x,y or lon,lat, and optionally height; writes how many of them see each cell
    #[arg(long, value_name = "FILE.csv", group = "who")]
    observers: Option<PathBuf>,
    /// Write the least target height at which each cell is visible, in metres
    #[arg(long, conflicts_with_all = ["observers", "target_height", "target_above_sea", "vertical_limits"])]
    least_visible_height: bool,
    /// A raster (.tif, .asc, .npy, .exr, .r32) or a picture (.png); it may be given several times
    #[arg(short, long, value_name = "FILE", required_unless_present_any = ["summary", "best", "which"])]
    output: Vec<PathBuf>,
    /// Write only the square around the radius, and not the map's whole grid
    #[arg(long)]
    crop: bool,
    #[command(flatten)]
    raster: RasterFlags,
    /// Write counts to a .tif as integers, as --cog does too
    #[arg(long)]
    integers: bool,
    /// Write a row for each of the observers, with the area that it sees, as CSV or GeoJSON
    #[arg(long, value_name = "TABLE")]
    summary: Option<PathBuf>,
    /// Rank the N observers that together see the most, in the summary or else on standard output
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    best: Option<u32>,
    /// Write a raster that numbers the combinations of observers that see a cell, and list them beside it in FILE.csv
    #[arg(long, value_name = "FILE")]
    which: Option<PathBuf>,
    #[command(flatten)]
    eye: EyeFlags,
    #[command(flatten)]
    target: TargetFlags,
    /// The metres that an observer looks; a recipe needs it [default: the whole map]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    radius: Option<f64>,
    /// Look only between these bearings: degrees clockwise from the map's north
    #[arg(long, value_name = "START,END", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    sector: Option<[f64; 2]>,
    /// Look only between these degrees above the horizontal
    #[arg(long, value_name = "LOWER,UPPER", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    vertical_limits: Option<[f64; 2]>,
    #[command(flatten)]
    cover: CoverFlags,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Viewshed {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.eye.options(|options| {
            self.target.apply(options);
            (options.radius, options.is_cropped) = (self.radius, self.crop);
            (options.sector, options.vertical_limits) = (self.sector, self.vertical_limits);
        })?;
        let outputs = self.checked_outputs()?;
        let source = GroundInput::open(&self.input, &self.reading, &self.cover, &outputs)?;
        let ground = source.ground()?;
        self.eye.warn_if_flat(&source, &ground, &options);
        if let Some(text) = &self.observer {
            source.check_radius(self.radius.is_some())?;
            let observer = self.table.sites.position("--observer", text, source.crs())?;
            let look = if self.least_visible_height { least_height_sheet } else { viewshed_sheet };
            let sheet = source.finish(with_progress("looking", |progress| {
                look(&ground, observer, &options, progress)
            }))?;
            return self.write(&source, &sheet, &[observer]);
        }
        let (path, columns) =
            (self.observers.clone().unwrap_or_default(), [self.table.height_column.clone(), None]);
        let table: SiteTable<1> =
            self.table.read(&path, (source.crs(), columns), &outputs, &mut |[site]| {
                check_observer(&ground, site, &options).map_err(|error| error.to_string())
            })?;
        if table.sites.is_empty() {
            return Err(Failure::in_file(&path, "the table has no rows"));
        }
        source
            .check_radius(table.sites.iter().all(|[site]| site.radius.or(self.radius).is_some()))?;
        self.study(&source, &ground, &table, &options)
    }

    fn checked_outputs(&self) -> Result<Vec<PathBuf>, Failure> {
        self.raster.check(self.output.iter().chain(&self.which))?;
        if self.which.as_ref().is_some_and(|path| has_extension(path, "png")) {
            return Err(Failure::wrong_call(
                "--which writes numbers, and no picture; end its name in .tif",
            ));
        }
        self.summary.as_deref().map_or(Ok(()), ResultTable::check_name)?;
        let legend = self.which.as_deref().map(legend_of);
        Ok(self
            .output
            .iter()
            .chain(&self.which)
            .chain(&self.summary)
            .cloned()
            .chain(legend)
            .collect())
    }

    fn study(
        &self,
        source: &GroundInput,
        ground: &Ground<'_>,
        table: &SiteTable<1>,
        options: &SightOptions,
    ) -> Result<(), Failure> {
        let observers = table.sites.as_flattened();
        let marks: Vec<_> = observers.iter().map(|observer| observer.position).collect();
        let has_summary = self.summary.is_some() || self.best.is_some();
        if !has_summary && self.which.is_none() {
            let counts = with_progress("looking", |progress| {
                tally_sheet(ground, observers, options, None, progress)
            });
            return self.write(source, &source.finish(counts)?, &marks);
        }
        let seen = source.finish(with_progress("looking", |progress| {
            Viewsheds::new(ground, observers, options, progress)
        }))?;
        if let Some(path) = &self.which {
            let (numbers, lists) = source.finish(seen.combinations())?;
            self.raster.write(
                std::slice::from_ref(path),
                &Heights::of_counts(&numbers)?,
                &|| unreachable!("it is no picture"),
            )?;
            combination_table(table, &lists).save(&legend_of(path))?;
            note(format!("wrote {}: {} combinations", legend_of(path).display(), lists.len() - 1));
        }
        self.write(source, &count_sheet(&seen), &marks)?;
        if has_summary {
            write_results(
                self.summary.as_ref(),
                &observer_table(ground, table, &seen, self.best.map(|count| count as usize)),
            )?;
        }
        Ok(())
    }

    fn write(
        &self,
        source: &GroundInput,
        sheet: &Sheet<'_>,
        marks: &[[f64; 2]],
    ) -> Result<(), Failure> {
        let values = sheet.heights(self.integers || self.raster.cog);
        self.raster.write(&self.output, &values, &|| source.finish(plot_sheet(sheet, marks)))?;
        source.finish(Ok(()))
    }
}

fn legend_of(raster: &Path) -> PathBuf {
    raster.with_added_extension("csv")
}
