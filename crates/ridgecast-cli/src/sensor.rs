//! The flags that describe a range sensor.

use crate::failure::Failure;
use crate::values;
use clap::builder::PossibleValuesParser;
use ridgecast_sight::Sensor;
use ridgecast_sight::internals::defaults;
use ridgecast_sight::internals::scan::{SensorSettings, even_elevations};

const LIDAR: &str = "lidar";
const PROBES: &str = "probes";
const CAMERA: &str = "depth-camera";

#[derive(clap::Args)]
#[command(next_help_heading = "Sensor")]
pub struct SensorFlags {
    /// A spinning LiDAR, a level grid of probes that look down, a depth camera, or a real LiDAR at 10 Hz
    #[arg(long, default_value = LIDAR, value_parser = PossibleValuesParser::new([&[LIDAR, PROBES, CAMERA], Sensor::PRESETS].concat()), ignore_case = true)]
    sensor: String,
    #[arg(help = format!("A LiDAR's rings, spread evenly between two elevations [default: {}, or one for each elevation]", defaults::LIDAR_CHANNELS))]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=65536))]
    channels: Option<u32>,
    #[arg(help = format!("A LiDAR's elevations in degrees: the first and the last with --channels, or else all [default: {},{}]", defaults::LIDAR_ELEVATIONS[0], defaults::LIDAR_ELEVATIONS[1]))]
    #[arg(long, value_name = "DEG,...", value_delimiter = ',', value_parser = values::finite, allow_hyphen_values = true)]
    elevations: Vec<f64>,
    #[arg(help = format!("The degrees between a LiDAR's columns [default: 360/{}]", defaults::LIDAR_COLUMNS))]
    #[arg(long, value_name = "DEG", value_parser = values::fraction, allow_hyphen_values = true)]
    azimuth_step: Option<f64>,
    /// A LiDAR's first and last azimuth, counter-clockwise from ahead; it spins clockwise if the last is lower, as in 0,-360
    #[arg(long, value_name = "START,END", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    sector: Option<[f64; 2]>,
    #[arg(help = format!("The probes, forward by sideways [default: {}x{}]", defaults::PROBE_GRID[0], defaults::PROBE_GRID[1]))]
    #[arg(long, value_name = "NxM", value_parser = values::size, allow_hyphen_values = true)]
    grid: Option<[usize; 2]>,
    #[arg(help = format!("The metres between probes [default: {}]", defaults::PROBE_SPACING))]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    spacing: Option<f64>,
    #[arg(help = format!("A camera's pixels [default: {}x{}]", defaults::CAMERA_SIZE[0], defaults::CAMERA_SIZE[1]))]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    image_size: Option<[usize; 2]>,
    #[arg(help = format!("A camera's horizontal field of view in degrees [default: {}]", defaults::CAMERA_FOV))]
    #[arg(long, value_name = "DEG", value_parser = values::positive, allow_hyphen_values = true)]
    fov: Option<f64>,
    /// A camera's focal lengths and principal point in pixels, as in OpenCV
    #[arg(long, value_name = "FX,FY,CX,CY", conflicts_with = "fov", value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    intrinsics: Option<[f64; 4]>,
    /// A camera's range is depth along its axis, between a near and a far plane
    #[arg(long)]
    planar: bool,
    #[arg(help = format!("The greatest range in metres [default: {}, or a real LiDAR's own]", defaults::RANGE[1]))]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    max_range: Option<f64>,
    #[arg(help = format!("A nearer hit gives no point [default: {}, or a real LiDAR's own]", defaults::RANGE[0]))]
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    min_range: Option<f64>,
    /// The share of points that are lost at random
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = values::finite, allow_hyphen_values = true)]
    dropout: f64,
    /// The standard deviation of Gaussian noise on each range, in metres
    #[arg(long, value_name = "M", default_value_t = defaults::NOISE, value_parser = values::finite, allow_hyphen_values = true)]
    noise: f64,
    /// Chooses the noise and the dropout
    #[arg(long, value_name = "N", default_value_t = defaults::SEED)]
    seed: u64,
    /// Scans a second, between the poses; a LiDAR then moves as it spins [default: one instant scan a pose]
    #[arg(long, value_name = "HZ", value_parser = values::positive, allow_hyphen_values = true)]
    rate: Option<f64>,
}

impl SensorFlags {
    pub fn sensor(&self) -> Result<Sensor, Failure> {
        let (kind, has_rings) =
            (self.sensor.to_lowercase(), self.channels.is_some() || !self.elevations.is_empty());
        let given = [
            (
                LIDAR,
                "--sector, --channels, --elevations and --azimuth-step",
                has_rings || self.azimuth_step.is_some() || self.sector.is_some(),
            ),
            (PROBES, "--grid and --spacing", self.grid.is_some() || self.spacing.is_some()),
            (
                CAMERA,
                "--intrinsics, --planar, --image-size and --fov",
                self.image_size.is_some()
                    || self.fov.is_some()
                    || self.intrinsics.is_some()
                    || self.planar,
            ),
        ];
        if let Some((owner, flags, _)) =
            given.into_iter().find(|&(owner, _, is_given)| is_given && owner != kind)
        {
            return Err(Failure::wrong_call(format!("{flags} belong to --sensor {owner}")));
        }
        let step = self.azimuth_step.unwrap_or(defaults::LIDAR_AZIMUTH_STEP);
        let image_size = self.image_size.unwrap_or(defaults::CAMERA_SIZE);
        let sensor = match (kind.as_str(), self.sector, self.intrinsics) {
            (LIDAR, None, _) => Sensor::lidar(&self.elevations()?, step),
            (LIDAR, Some(sector), _) => Sensor::lidar_sector(&self.elevations()?, step, sector),
            (PROBES, ..) => Sensor::probes(
                self.grid.unwrap_or(defaults::PROBE_GRID),
                self.spacing.unwrap_or(defaults::PROBE_SPACING),
            ),
            (CAMERA, _, None) => {
                Sensor::depth_camera(image_size, self.fov.unwrap_or(defaults::CAMERA_FOV))
            }
            (CAMERA, _, Some(intrinsics)) => {
                Sensor::depth_camera_with_intrinsics(image_size, intrinsics)
            }
            (name, ..) => Sensor::preset(name),
        }?;
        let Self { min_range, max_range, noise, seed, rate, dropout, planar: is_planar, .. } =
            *self;
        let range = [
            min_range.unwrap_or(sensor.range_limits()[0]),
            max_range.unwrap_or(sensor.range_limits()[1]),
        ];
        Ok(SensorSettings { range, noise, seed, rate, dropout, is_planar }.apply(sensor)?)
    }

    fn elevations(&self) -> Result<Vec<f64>, Failure> {
        match (&self.elevations[..], self.channels) {
            ([], count) => {
                let count = count.unwrap_or(defaults::LIDAR_CHANNELS);
                Ok(even_elevations(defaults::LIDAR_ELEVATIONS, count))
            }
            (&[first, last], Some(count)) => Ok(even_elevations([first, last], count)),
            (all, count) if count.is_none_or(|count| count as usize == all.len()) => {
                Ok(all.to_vec())
            }
            _ => Err(Failure::wrong_call(
                "with --channels, give two --elevations, or one for each channel",
            )),
        }
    }
}
