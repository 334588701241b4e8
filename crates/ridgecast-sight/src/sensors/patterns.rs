//! Sensors whose beams are listed one by one: the user's own, sectors, and real LiDARs.

use super::sensor::{BeamTable, Pattern, Sensor, checked_size};
use crate::error::{Error, check};
use ridgecast::{Ray, Vec3};
use std::sync::Arc;

/// The scans per second of every preset.
const PRESET_RATE: f64 = 10.0;
/// Turning by this many degrees again and again spreads directions most evenly.
const GOLDEN_ANGLE: f64 = 137.507_764_050_037_85;

impl Sensor {
    /// The names that [`preset`](Self::preset) takes.
    pub const PRESETS: &[&str] = &["vlp-16", "hdl-32e", "os1-64", "os0-128", "mid-360-like"];

    /// Any pattern of `[columns, rings]` beams, listed ring after ring in the sensor's frame. `delays` are the
    /// seconds from a scan's start to each beam's firing, or none if all fire at once.
    ///
    /// # Errors
    /// If a list has the wrong length, a delay is negative, or as [`lidar`](Self::lidar).
    pub fn beams(size: [usize; 2], beams: &[Ray], delays: &[f64]) -> Result<Self, Error> {
        let count = checked_size(size)?.iter().product();
        if beams.len() != count || ![0, count].contains(&delays.len()) {
            return Err(Error::InvalidOption(format!(
                "there are {} beams and {} firing times; a sensor of this size needs {count}",
                beams.len(),
                delays.len()
            )));
        }
        delays.iter().try_for_each(|&seconds| check("a firing time", seconds, 0.0..=1e6))?;
        let beams = beams.iter().map(|beam| [beam.origin(), beam.direction()]).collect();
        let table = BeamTable { beams, delays: delays.to_vec(), spins: false, precession: 0.0 };
        Ok(Self::new(Pattern::Table(Arc::new(table)), size))
    }

    /// A spinning LiDAR whose columns run from the first azimuth to the last, in degrees counter-clockwise from
    /// straight ahead. It spins clockwise if the last is the lower, so `[0.0, -360.0]` is a whole turn that way.
    ///
    /// # Errors
    /// If the sector is more than a whole turn, or as [`lidar`](Self::lidar).
    pub fn lidar_sector(
        elevations: &[f64],
        azimuth_step: f64,
        [first, last]: [f64; 2],
    ) -> Result<Self, Error> {
        let [whole_turn, rings] = Self::lidar(elevations, azimuth_step)?.size;
        check("the sector's first azimuth", first, -360.0..=360.0)?;
        check("the sector's last azimuth", last, first - 360.0..=first + 360.0)?;
        let columns = whole_turn.min(((last - first).abs() / azimuth_step + 1e-6) as usize + 1);
        let step = azimuth_step.copysign(last - first);
        let mut table = spinning([columns, rings], &|column, ring| {
            [first + column * step, elevations[ring], 0.0]
        });
        table.delays = (0..columns).map(|column| column as f64 * azimuth_step / 360.0).collect();
        Ok(Self::new(Pattern::Table(Arc::new(table)), [columns, rings]))
    }

    /// A real LiDAR at 10 Hz, with its nominal angles and range, and without noise. All spin clockwise:
    /// a Velodyne from straight ahead, and an Ouster from behind.
    ///
    /// | Name | Rings × columns | Elevations, from the first ring |
    /// |---|---|---|
    /// | `vlp-16` | 16 × 1800 | −15° to 15° |
    /// | `hdl-32e` | 32 × 2170 | −30.67° to 10.67° |
    /// | `os1-64` | 64 × 1024 | 22.5° to −22.5° |
    /// | `os0-128` | 128 × 1024 | 45° to −45° |
    /// | `mid-360-like` | 4 × 5000 | −7° to 52°; an approximation, whose pattern does not repeat |
    ///
    /// # Errors
    /// If the name is not among the [`PRESETS`](Self::PRESETS).
    pub fn preset(name: &str) -> Result<Self, Error> {
        let key = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let (size, range, table) = match key(name).as_str() {
            "vlp16" => ([1800, 16], [0.0, 100.0], velodyne([1800, 16], [-15.0, 15.0], 2.304e-6)),
            "hdl32e" => (
                [2170, 32],
                [0.0, 100.0],
                velodyne([2170, 32], [-92.0 / 3.0, 32.0 / 3.0], 1.152e-6),
            ),
            "os164" => ([1024, 64], [0.0, 120.0], ouster([1024, 64], 22.5)),
            "os0128" => ([1024, 128], [0.0, 50.0], ouster([1024, 128], 45.0)),
            "mid360like" => ([5000, 4], [0.1, 40.0], helix([5000, 4])),
            _ => {
                let known = Self::PRESETS.join(", ");
                return Err(Error::InvalidOption(format!(
                    "there is no preset {name:?}; use one of {known}"
                )));
            }
        };
        Self::new(Pattern::Table(Arc::new(table)), size).with_range(range)?.with_rate(PRESET_RATE)
    }
}

/// `beam` is given a column and a ring, and gives an azimuth, an elevation and a share of the scan's time.
fn spinning([columns, rings]: [usize; 2], beam: &dyn Fn(f64, usize) -> [f64; 3]) -> BeamTable {
    let all = (0..columns * rings).map(|index| beam((index % columns) as f64, index / columns));
    let (beams, delays) = all
        .map(|[azimuth, elevation, delay]| {
            let [(left, forward), (up, along)] =
                [azimuth, elevation].map(|degrees| libm::sincos(degrees.to_radians()));
            ([Vec3::ZERO, Vec3::new(forward * along, left * along, up)], delay)
        })
        .unzip();
    BeamTable { beams, delays, spins: true, precession: 0.0 }
}

fn spread([first, last]: [f64; 2], ring: usize, rings: usize) -> f64 {
    first + (last - first) * ring as f64 / (rings - 1) as f64
}

/// The lasers fire `seconds` apart while the head turns, in turn from the lower and the upper half.
fn velodyne(size @ [columns, rings]: [usize; 2], elevations: [f64; 2], seconds: f64) -> BeamTable {
    spinning(size, &|column, ring| {
        let order = ring % (rings / 2) * 2 + ring / (rings / 2);
        let turns = column / columns as f64 + order as f64 * seconds * PRESET_RATE;
        [-360.0 * turns, spread(elevations, ring, rings), turns]
    })
}

/// A column's beams fire at once, and stand above each other as in a destaggered image.
fn ouster(size @ [columns, rings]: [usize; 2], highest: f64) -> BeamTable {
    let mut table = spinning(size, &|column, ring| {
        let turns = column / columns as f64;
        [180.0 - 360.0 * turns, spread([highest, -highest], ring, rings), turns]
    });
    table.delays.truncate(columns);
    table
}

/// A few lines that spin fast, and nod up and down once in a scan.
fn helix(size @ [columns, rings]: [usize; 2]) -> BeamTable {
    const TURNS: f64 = 18.5;
    const ELEVATIONS: [f64; 2] = [-7.0, 52.0];
    const LINES_SPAN: f64 = 5.0;
    let mut table = spinning(size, &|column, ring| {
        let time = column / columns as f64;
        let nod = (1.0 - (2.0 * time - 1.0).abs()) * (ELEVATIONS[1] - ELEVATIONS[0] - LINES_SPAN);
        [-360.0 * TURNS * time, ELEVATIONS[0] + nod + spread([0.0, LINES_SPAN], ring, rings), time]
    });
    table.delays.truncate(columns);
    BeamTable { precession: GOLDEN_ANGLE, ..table }
}
