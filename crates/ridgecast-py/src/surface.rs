//! A terrain's materials, colours and other maps, and its rivers.

use crate::failure::{Failure, Outcome};
use crate::ground::{RegionParts, region_of};
use crate::handle::Handle;
use crate::rows::Argument;
use crate::threads::run;
use numpy::{PyArray1, PyReadwriteArray1, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;
use ridgecast::internals::materials::{check_map, pick};
use ridgecast::{Material, Region, RiverPoint, SurfaceMap};

#[pyfunction]
pub fn material_names() -> Vec<&'static str> {
    Material::ALL.iter().map(|material| material.name()).collect()
}

#[pyfunction]
pub fn map_channels(name: &str) -> Outcome<usize> {
    Ok(name.parse::<SurfaceMap>()?.channels())
}

/// `out` has one row for each row of the window, with the channels of each sample side by side.
#[pyfunction]
pub fn fill_map(
    py: Python<'_>,
    handle: &Handle,
    name: &str,
    origin: [i64; 2],
    mut out: PyReadwriteArray2<'_, f32>,
) -> Outcome<()> {
    /// About a tenth of a second's work, so that Ctrl-C is noticed soon.
    const SAMPLES_PER_STRIP: usize = 1 << 21;
    let (body, map) = (handle.body.snapshot(py), name.parse::<SurfaceMap>()?);
    let (rows, width) = (out.shape()[0], (out.shape()[1] / map.channels()).max(1));
    let (out, step) =
        (out.as_slice_mut().map_err(Failure::value)?, (SAMPLES_PER_STRIP / width).max(64));
    run(py, |interrupt| {
        let surface = body.terrain()?.surface()?;
        let strips = out.chunks_mut(step * width * map.channels());
        for (strip, top) in strips.zip((0..=rows).rev().step_by(step)) {
            interrupt.check();
            let height = step.min(top);
            let south = origin[1].saturating_add((top - height) as i64);
            surface.fill_map(map, Region::new([origin[0], south], [width, height]), strip)?;
        }
        Ok(())
    })
}

/// `out` gets the channels of each position side by side. It keeps its values where there is no
/// ground.
#[pyfunction]
pub fn fill_map_at(
    py: Python<'_>,
    handle: &Handle,
    name: &str,
    shape: Vec<usize>,
    positions: Argument<'_>,
    mut out: PyReadwriteArray1<'_, f32>,
) -> Outcome<()> {
    const POINTS_PER_TASK: usize = 256;
    const TASKS_BETWEEN_CHECKS: usize = 64;
    let (body, map) = (handle.body.snapshot(py), name.parse::<SurfaceMap>()?);
    let (positions, out) = (positions.rows(&shape)?, out.as_slice_mut().map_err(Failure::value)?);
    run(py, |interrupt| {
        let surface = body.terrain()?.surface()?;
        check_map(&surface, map)?;
        let per_task = POINTS_PER_TASK * map.channels();
        for (round, out) in out.chunks_mut(per_task * TASKS_BETWEEN_CHECKS).enumerate() {
            interrupt.check();
            out.par_chunks_mut(per_task).enumerate().try_for_each(|(task, out)| {
                let first = (round * TASKS_BETWEEN_CHECKS + task) * POINTS_PER_TASK;
                for (index, out) in (first..).zip(out.chunks_mut(map.channels())) {
                    surface.at(positions.finite(index)?).inspect(|point| pick(map, point, out));
                }
                Outcome::Ok(())
            })?;
        }
        Ok(())
    })
}

/// For each river, the x, y, z, width and catchment of one point after another.
#[pyfunction]
pub fn rivers<'py>(
    py: Python<'py>,
    handle: &Handle,
    window: RegionParts,
    least_catchment: f64,
) -> Outcome<Vec<Bound<'py, PyArray1<f64>>>> {
    let body = handle.body.snapshot(py);
    let rivers = crate::threads::run_detached(py, move || {
        Ok(body.terrain()?.rivers(region_of(window), least_catchment)?)
    })?;
    let row = |&RiverPoint { position, width, catchment, .. }: &RiverPoint| {
        [position.x, position.y, position.z, width.into(), catchment.into()]
    };
    Ok(rivers
        .iter()
        .map(|river| PyArray1::from_iter(py, river.points.iter().flat_map(row)))
        .collect())
}
