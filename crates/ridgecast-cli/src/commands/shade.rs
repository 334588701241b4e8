//! `ridgecast shade`.

use crate::console::{note, with_progress};
use crate::device::DeviceFlag;
use crate::failure::Failure;
use crate::reading::InputFlags;
use crate::sight::{CoverFlags, EyeFlags, GROUND_HELP, GroundInput, RasterFlags, is_raster};
use crate::sites::SiteFlags;
use crate::tables::{end_row, write_table};
use crate::values;
use ridgecast_io::{HeightMap, Heights, parse_date, parse_time};
use ridgecast_sight::internals::defaults;
use ridgecast_sight::internals::visibility::{
    SKY_VIEW_CAPTION, SUN_HOURS_CAPTION, even_bearings, flood, locality, true_bearing,
};
use ridgecast_sight::{
    Ground, Locality, Overlay, SightOptions, Sun, horizon, plot_overlay, sky_view,
    sun_hours_between, sunlit,
};
use std::path::PathBuf;
use std::time::SystemTime;

/// Map shadows, hours of sun or the open sky, or list a point's horizon
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("job").required(true), after_help = "Examples:
  ridgecast shade valley.tif --time '2026-12-21 15:30 Europe/Zurich' -o shadows.png
  ridgecast shade valley.tif --sun-hours 2026-01-01 --until 2026-12-31 -o hours.tif
  ridgecast shade valley.tif --sky-view -o sky.tif
  ridgecast shade N42E001.hgt --horizon 1.52,42.51")]
pub struct Shade {
    #[arg(required = true, help = GROUND_HELP)]
    input: Vec<PathBuf>,
    /// Write 1 for sun and 0 for shade, with the sun at these degrees; the bearing counts from the map's north
    #[arg(long, value_name = "BEARING,ELEVATION", group = "job", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    sun: Option<[f64; 2]>,
    /// The same at a date and time with its zone, as in '2026-06-21 14:30 +02:00'
    #[arg(long, value_name = "TIME", group = "job", value_parser = parse_time)]
    time: Option<SystemTime>,
    /// Write the hours of sun on a date
    #[arg(long, value_name = "DATE", group = "job", value_parser = parse_date)]
    sun_hours: Option<SystemTime>,
    /// Sum the hours of sun from that date to this one, both included
    #[arg(long, value_name = "DATE", requires = "sun_hours", conflicts_with_all = ["sun", "time", "sky_view", "horizon"], value_parser = parse_date)]
    until: Option<SystemTime>,
    /// Write the sky-view factor, from 0 to 1
    #[arg(long, group = "job")]
    sky_view: bool,
    /// Print the horizon around a point, as a table
    #[arg(long, value_name = "X,Y", group = "job", allow_hyphen_values = true)]
    horizon: Option<String>,
    /// A raster (.tif, .asc, .npy, .exr, .r32) or a picture (.png); it may be given several times
    #[arg(short, long, value_name = "FILE", required_unless_present = "horizon")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    raster: RasterFlags,
    /// Where on the Earth the map lies, in degrees [default: its centre]
    #[arg(long, value_name = "LON,LAT", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    location: Option<[f64; 2]>,
    /// The minutes between the shadows that --sun-hours casts
    #[arg(long, value_name = "MINUTES", default_value_t = defaults::SUN_STEP_MINUTES, value_parser = values::positive, allow_hyphen_values = true)]
    step: f64,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    eye: EyeFlags,
    /// The directions in which --horizon looks
    #[arg(long, value_name = "N", default_value_t = defaults::HORIZON_BEARINGS, value_parser = clap::value_parser!(u32).range(1..=360_000))]
    bearings: u32,
    /// The metres that --horizon looks; a recipe needs it [default: the whole map]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    radius: Option<f64>,
    #[command(flatten)]
    cover: CoverFlags,
    #[command(flatten)]
    sites: SiteFlags,
    #[command(flatten)]
    reading: InputFlags,
}

impl Shade {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.eye.options(|options| options.radius = self.radius)?;
        if let Some(observer) = &self.horizon {
            self.device.refuse_gpu("--horizon")?;
            return self.list_horizon(observer, &options);
        } else if options != SightOptions::default() || self.cover.screen_map().is_some() {
            return Err(Failure::wrong_call(
                "flags of sight, such as --observer-height, --radius and --screens, belong to --horizon; drop them",
            ));
        }
        self.raster.check(&self.output)?;
        let device = self.device.open()?;
        let mut map =
            GroundInput::open(&self.input, &self.reading, &self.cover, &self.output)?.into_map()?;
        self.cover.sea_level.map_or(Ok(()), |metres| flood(&mut map, metres))?;
        let write = |values: Heights<'_>, overlay: Overlay<'_>| {
            self.raster.write(&self.output, &values, &|| {
                Ok(plot_overlay(&Ground::of_map(&map)?, overlay, &[])?)
            })
        };
        if self.sky_view {
            let shares = with_progress("looking", |progress| sky_view(&map, &device, progress))?;
            return write(Heights::of_map(&shares)?, Overlay::Values(&shares, SKY_VIEW_CAPTION));
        } else if let Some(first) = self.sun_hours {
            let (locality, dates) = (self.locality(&map)?, [first, self.until.unwrap_or(first)]);
            let hours = with_progress("casting", |progress| {
                sun_hours_between(&map, &locality, dates, self.step, &device, progress)
            })?;
            return write(Heights::of_map(&hours)?, Overlay::Values(&hours, SUN_HOURS_CAPTION));
        }
        let [bearing, elevation] = self.sun.unwrap_or_default();
        let mut sun = Sun { bearing, elevation };
        if let Some(time) = self.time {
            sun = self.locality(&map)?.sun_at(time)?;
            let night = if sun.elevation <= 0.0 { ", below the horizon" } else { "" };
            note(format!("the sun stands at --sun {:.3},{:.3}{night}", sun.bearing, sun.elevation));
        }
        let lit = with_progress("casting", |progress| sunlit(&map, sun, &device, progress))?;
        write(Heights::of_mask(&lit)?, Overlay::Sunlight(&lit))
    }

    fn locality(&self, map: &HeightMap) -> Result<Locality, Failure> {
        locality(self.location, Some(map))?.ok_or_else(|| {
            Failure::wrong_call(format!(
                "{} does not say where on the Earth it lies; pass --location LON,LAT",
                self.input[0].display()
            ))
        })
    }

    fn list_horizon(&self, observer: &str, options: &SightOptions) -> Result<(), Failure> {
        if self.output.len() > 1
            || self.output.iter().any(|path| is_raster(path))
            || self.raster.cog
        {
            return Err(Failure::wrong_call(
                "a horizon is one table; write it to a .csv, or drop -o",
            ));
        }
        let source = GroundInput::open(&self.input, &self.reading, &self.cover, &self.output)?;
        let (ground, observer) =
            (source.ground()?, self.sites.position("--horizon", observer, source.crs())?);
        self.eye.warn_if_flat(&source, &ground, options);
        source.check_radius(self.radius.is_some())?;
        let bearings = even_bearings(self.bearings);
        let points = source.finish(horizon(&ground, observer, &bearings, options))?;
        write_table(self.output.first(), |out| {
            writeln!(out, "bearing,elevation,distance,x,y,z,true_bearing")?;
            bearings.iter().zip(points).try_for_each(|(&bearing, top)| {
                let cells = top.map_or([None; 5], |top| {
                    [top.elevation, top.distance, top.point.x, top.point.y, top.point.z].map(Some)
                });
                write!(out, "{bearing}")?;
                end_row(out, cells.into_iter().chain([true_bearing(&ground, observer, bearing)]))
            })
        })
    }
}
