//! Python's description of a sensor.

use crate::failure::{Failure, Outcome};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use ridgecast::Ray;
use ridgecast_sight::Sensor;
use ridgecast_sight::internals::scan::SensorSettings;

/// The attributes of Python's `Sensor`.
#[derive(FromPyObject)]
pub struct SensorParts {
    kind: String,
    elevations: Vec<f64>,
    grid: [usize; 2],
    step: f64,
    min_range: f64,
    max_range: f64,
    noise: f64,
    seed: u64,
    rate: Option<f64>,
    dropout: f64,
    planar: bool,
    sector: Option<[f64; 2]>,
    intrinsics: Option<[f64; 4]>,
    /// Seven doubles for each beam: its origin, its direction and its firing time.
    #[pyo3(attribute("_beams"))]
    beams: PyBackedBytes,
}

impl SensorParts {
    pub fn sensor(&self) -> Outcome<Sensor> {
        let sensor = match (&*self.kind, self.sector, self.intrinsics) {
            ("lidar", None, None) => Sensor::lidar(&self.elevations, self.step)?,
            ("lidar", Some(sector), None) => {
                Sensor::lidar_sector(&self.elevations, self.step, sector)?
            }
            ("depth_camera", None, Some(intrinsics)) => {
                Sensor::depth_camera_with_intrinsics(self.grid, intrinsics)?
            }
            (_, Some(_), _) | (_, _, Some(_)) => {
                return Err(Failure::value(
                    "sector belongs to Sensor.lidar, and intrinsics to Sensor.depth_camera",
                ));
            }
            ("probes", ..) => Sensor::probes(self.grid, self.step)?,
            ("depth_camera", ..) => Sensor::depth_camera(self.grid, self.step)?,
            ("beams", ..) => self.listed()?,
            (name, ..) => Sensor::preset(name)?,
        };
        let Self { min_range, max_range, noise, seed, rate, dropout, planar: is_planar, .. } =
            *self;
        Ok(SensorSettings { range: [min_range, max_range], noise, seed, rate, dropout, is_planar }
            .apply(sensor)?)
    }

    fn listed(&self) -> Outcome<Sensor> {
        let numbers: Vec<_> =
            self.beams.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        let (rows, mut beams) = (numbers.as_chunks::<7>().0, Vec::new());
        for (index, &[x, y, z, dx, dy, dz, _]) in rows.iter().enumerate() {
            beams.push(
                Ray::new([x, y, z], [dx, dy, dz])
                    .map_err(|error| Failure::value(format!("beam {index}: {error}")))?,
            );
        }
        let delays: Vec<_> = rows.iter().map(|row| row[6]).collect();
        Ok(Sensor::beams(
            self.grid,
            &beams,
            if delays.iter().all(|&delay| delay == 0.0) { &[] } else { &delays },
        )?)
    }
}

#[pyfunction]
pub fn sensor_size(sensor: SensorParts) -> Outcome<[usize; 2]> {
    Ok(sensor.sensor()?.size())
}

/// A preset's least and greatest range, and its rate.
#[pyfunction]
pub fn preset_settings(name: &str) -> Outcome<([f64; 2], Option<f64>)> {
    let sensor = Sensor::preset(name)?;
    Ok((sensor.range_limits(), sensor.rate()))
}
