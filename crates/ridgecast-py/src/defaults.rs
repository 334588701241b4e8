//! The libraries' defaults, for the Python classes.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ridgecast::{CourseSettings, MeshOptions, Quality};
use ridgecast_sight::SightOptions;
use ridgecast_sight::internals::defaults as sensor;
use ridgecast_sight::internals::visibility::even_bearings;

/// Each default, by the name of its keyword. Signatures spell most of them out, so that `help` shows
/// them, and a test holds those equal to these.
#[pyfunction]
pub fn defaults(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let (values, sight) = (PyDict::new(py), SightOptions::default());
    for (name, value) in [
        ("azimuth_step", sensor::LIDAR_AZIMUTH_STEP),
        ("spacing", sensor::PROBE_SPACING),
        ("fov", sensor::CAMERA_FOV),
        ("min_range", sensor::RANGE[0]),
        ("max_range", sensor::RANGE[1]),
        ("noise", sensor::NOISE),
        ("step", sensor::SUN_STEP_MINUTES),
        ("observer_height", sight.observer_height),
        ("target_height", sight.target_height),
        ("max_bloat", MeshOptions::from(Quality::High).max_bloat),
    ] {
        values.set_item(name, value)?;
    }
    values.set_item("channels", sensor::LIDAR_CHANNELS)?;
    values.set_item("elevation_range", sensor::LIDAR_ELEVATIONS)?;
    values.set_item(
        "lanes",
        CourseSettings::default().lanes.iter().map(|lane| lane.kind.name()).collect::<Vec<_>>(),
    )?;
    values.set_item("grid", sensor::PROBE_GRID)?;
    values.set_item("image_size", sensor::CAMERA_SIZE)?;
    values.set_item("seed", sensor::SEED)?;
    values.set_item("bearings", even_bearings(sensor::HORIZON_BEARINGS))?;
    Ok(values)
}
