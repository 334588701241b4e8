//! The flags that describe a range sensor.

use crate::failure::Failure;
use crate::values;
use clap::ValueEnum;
use ridgecast_sight::Sensor;
use ridgecast_sight::internals::defaults;
use ridgecast_sight::internals::scan::{SensorSettings, even_elevations};

#[derive(clap::Args)]
#[command(next_help_heading = "Sensor")]
pub struct SensorFlags {
    /// A spinning LiDAR, a level grid of probes that look down, or a depth camera
    #[arg(long, default_value = "lidar", ignore_case = true)]
    sensor: Kind,
    #[arg(help = format!("A LiDAR's rings, spread evenly between two elevations [default: {}, or one for each elevation]", defaults::LIDAR_CHANNELS))]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=65536))]
    channels: Option<u32>,
    #[arg(help = format!("A LiDAR's elevations in degrees: the first and the last with --channels, or else all [default: {},{}]", defaults::LIDAR_ELEVATIONS[0], defaults::LIDAR_ELEVATIONS[1]))]
    #[arg(long, value_name = "DEG,...", value_delimiter = ',', value_parser = values::finite, allow_hyphen_values = true)]
    elevations: Vec<f64>,
    #[arg(help = format!("The degrees between a LiDAR's columns [default: 360/{}]", defaults::LIDAR_COLUMNS))]
    #[arg(long, value_name = "DEG", value_parser = values::fraction, allow_hyphen_values = true)]
    azimuth_step: Option<f64>,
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
    /// The greatest range in metres
    #[arg(long, value_name = "M", default_value_t = defaults::RANGE[1], value_parser = values::positive, allow_hyphen_values = true)]
    max_range: f64,
    /// A nearer hit gives no point
    #[arg(long, value_name = "M", default_value_t = defaults::RANGE[0], value_parser = values::finite, allow_hyphen_values = true)]
    min_range: f64,
    /// The standard deviation of Gaussian noise on each range, in metres
    #[arg(long, value_name = "M", default_value_t = defaults::NOISE, value_parser = values::finite, allow_hyphen_values = true)]
    noise: f64,
    /// Chooses the noise
    #[arg(long, value_name = "N", default_value_t = defaults::SEED)]
    seed: u64,
    /// Scans a second, between the poses; a LiDAR then moves as it spins [default: one instant scan a pose]
    #[arg(long, value_name = "HZ", value_parser = values::positive, allow_hyphen_values = true)]
    rate: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Lidar,
    Probes,
    DepthCamera,
}

impl SensorFlags {
    pub fn sensor(&self) -> Result<Sensor, Failure> {
        let given = [
            (
                Kind::Lidar,
                "--channels, --elevations and --azimuth-step belong to --sensor lidar",
                self.channels.is_some()
                    || !self.elevations.is_empty()
                    || self.azimuth_step.is_some(),
            ),
            (
                Kind::Probes,
                "--grid and --spacing belong to --sensor probes",
                self.grid.is_some() || self.spacing.is_some(),
            ),
            (
                Kind::DepthCamera,
                "--image-size and --fov belong to --sensor depth-camera",
                self.image_size.is_some() || self.fov.is_some(),
            ),
        ];
        if let Some((_, cause, _)) =
            given.iter().find(|&&(kind, _, is_given)| is_given && kind != self.sensor)
        {
            return Err(Failure::wrong_call(cause));
        }
        let sensor = match self.sensor {
            Kind::Lidar => Sensor::lidar(
                &self.elevations()?,
                self.azimuth_step.unwrap_or(defaults::LIDAR_AZIMUTH_STEP),
            ),
            Kind::Probes => Sensor::probes(
                self.grid.unwrap_or(defaults::PROBE_GRID),
                self.spacing.unwrap_or(defaults::PROBE_SPACING),
            ),
            Kind::DepthCamera => Sensor::depth_camera(
                self.image_size.unwrap_or(defaults::CAMERA_SIZE),
                self.fov.unwrap_or(defaults::CAMERA_FOV),
            ),
        };
        let Self { min_range, max_range, noise, seed, rate, .. } = *self;
        Ok(SensorSettings { range: [min_range, max_range], noise, seed, rate }.apply(sensor?)?)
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
