//! The flags that describe a range sensor.

use crate::failure::Failure;
use crate::values;
use clap::ValueEnum;
use ridgecast_sight::Sensor;

#[derive(clap::Args)]
#[command(next_help_heading = "Sensor")]
pub struct SensorFlags {
    /// A spinning LiDAR, a level grid of probes that look down, or a depth camera
    #[arg(long, default_value = "lidar", ignore_case = true)]
    sensor: Kind,
    /// A LiDAR's rings, spread evenly between two elevations [default: 64, or one for each elevation]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=65536))]
    channels: Option<u32>,
    /// A LiDAR's elevations in degrees: the first and the last with --channels, or else all [default: 22.5,-22.5]
    #[arg(long, value_name = "DEG,...", value_delimiter = ',', value_parser = values::finite, allow_hyphen_values = true)]
    elevations: Vec<f64>,
    /// The degrees between a LiDAR's columns [default: 360/2048]
    #[arg(long, value_name = "DEG", value_parser = values::fraction, allow_hyphen_values = true)]
    azimuth_step: Option<f64>,
    /// The probes, forward by sideways [default: 17x11]
    #[arg(long, value_name = "NxM", value_parser = values::size, allow_hyphen_values = true)]
    grid: Option<[usize; 2]>,
    /// The metres between probes [default: 0.1]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    spacing: Option<f64>,
    /// A camera's pixels [default: 640x480]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    image_size: Option<[usize; 2]>,
    /// A camera's horizontal field of view in degrees [default: 90]
    #[arg(long, value_name = "DEG", value_parser = values::positive, allow_hyphen_values = true)]
    fov: Option<f64>,
    /// The greatest range in metres
    #[arg(long, value_name = "M", default_value_t = 100.0, value_parser = values::positive, allow_hyphen_values = true)]
    max_range: f64,
    /// A nearer hit gives no point
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = values::finite, allow_hyphen_values = true)]
    min_range: f64,
    /// The standard deviation of Gaussian noise on each range, in metres
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = values::finite, allow_hyphen_values = true)]
    noise: f64,
    /// Chooses the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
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
            Kind::Lidar => {
                Sensor::lidar(&self.rings()?, self.azimuth_step.unwrap_or(360.0 / 2048.0))
            }
            Kind::Probes => {
                Sensor::probes(self.grid.unwrap_or([17, 11]), self.spacing.unwrap_or(0.1))
            }
            Kind::DepthCamera => Sensor::depth_camera(
                self.image_size.unwrap_or([640, 480]),
                self.fov.unwrap_or(90.0),
            ),
        };
        let sensor = sensor?
            .with_range([self.min_range, self.max_range])?
            .with_noise(self.noise, self.seed)?;
        Ok(match self.rate {
            Some(hertz) => sensor.with_rate(hertz)?,
            None => sensor,
        })
    }

    fn rings(&self) -> Result<Vec<f64>, Failure> {
        let ([first, last], count) = match (&self.elevations[..], self.channels) {
            ([], count) => ([22.5, -22.5], count.unwrap_or(64)),
            (&[first, last], Some(count)) => ([first, last], count),
            (all, count) if count.is_none_or(|count| count as usize == all.len()) => {
                return Ok(all.to_vec());
            }
            _ => {
                return Err(Failure::wrong_call(
                    "with --channels, give two --elevations, or one for each channel",
                ));
            }
        };
        let share =
            |ring: u32| if count == 1 { 0.5 } else { f64::from(ring) / f64::from(count - 1) };
        Ok((0..count).map(|ring| first * (1.0 - share(ring)) + last * share(ring)).collect())
    }
}
