//! Courses, which Python holds by their mesh.

use crate::failure::{Failure, Outcome};
use crate::files::{Report, Writing, report};
use crate::handle::Handle;
use crate::rows::Argument;
use crate::table::{Plan, Table, record, tabulate, tabulate_each};
use crate::threads::{run, run_detached};
use pyo3::prelude::*;
use ridgecast::{Course, Vec3};
use ridgecast_io::internals::{course_of_keys, keys_of_course};
use std::path::PathBuf;

fn course_of(py: Python<'_>, handle: &Handle) -> Outcome<Course> {
    handle
        .body
        .snapshot(py)
        .mesh()?
        .course()
        .cloned()
        .ok_or_else(|| Failure::wrong_type("a Course"))
}

/// `keys` is JSON with the keys of a course file.
#[pyfunction]
pub fn course(py: Python<'_>, keys: String) -> Outcome<Handle> {
    run_detached(py, move || {
        Ok(Handle::new(course_of_keys(&keys).map_err(Failure::value)?.to_mesh()?))
    })
}

#[pyfunction]
pub fn read_course(py: Python<'_>, path: PathBuf) -> Outcome<Handle> {
    run_detached(py, move || Ok(Handle::new(ridgecast_io::read_course(path)?.to_mesh()?)))
}

#[pyfunction]
pub fn write_course(
    py: Python<'_>,
    path: PathBuf,
    handle: &Handle,
    writing: Writing,
) -> Outcome<Report> {
    let (course, options) = (course_of(py, handle)?, writing.options()?);
    run(py, |interrupt| {
        Ok(report(ridgecast_io::write_course(path, &course, &options, &interrupt.progress())?))
    })
}

#[pyfunction]
pub fn course_keys(py: Python<'_>, handle: &Handle) -> Outcome<String> {
    Ok(keys_of_course(&course_of(py, handle)?))
}

/// A tile's kind, difficulty and spawn point.
type TileParts = (&'static str, f64, [f64; 3]);

/// Level after level.
#[pyfunction]
pub fn course_tiles(py: Python<'_>, handle: &Handle) -> Outcome<Vec<Vec<TileParts>>> {
    let course = course_of(py, handle)?;
    let [levels, lanes] = course.size();
    let tiles = |level| {
        (0..lanes)
            .filter_map(|lane| course.tile([level, lane]))
            .map(|tile| (tile.kind.name(), tile.difficulty, tile.spawn_point.into()))
            .collect()
    };
    Ok((0..levels).map(tiles).collect())
}

#[pyfunction]
pub fn course_field(py: Python<'_>, handle: &Handle) -> Outcome<Handle> {
    let course = course_of(py, handle)?;
    run(py, |_| Ok(Handle::new(course.to_field()?)))
}

record!(HeightRow { value: f64 });

#[pyfunction]
pub fn course_heights<'py>(
    py: Python<'py>,
    handle: &Handle,
    shape: Vec<usize>,
    positions: Argument<'py>,
) -> Outcome<Table<'py>> {
    let (course, positions) = (course_of(py, handle)?, positions.rows::<2>(&shape)?);
    tabulate_each(py, &shape, Plan { is_brief: true, ..Plan::of(8192) }, |index| {
        Ok(HeightRow { value: course.height_at(positions.finite(index)?).unwrap_or(f64::NAN) })
    })
}

record!(PatchRow { value: [f64; 3] });

/// `count` points for each tile. Where it has fewer they repeat, and where it has none they are NaN.
#[pyfunction]
pub fn flat_patches<'py>(
    py: Python<'py>,
    handle: &Handle,
    count: usize,
    radius: f64,
    max_rise: f64,
    seed: u64,
) -> Outcome<Table<'py>> {
    let course = course_of(py, handle)?;
    let [levels, lanes] = course.size();
    tabulate(py, &[levels, lanes, count], Plan::of(count), |range, (), rows| {
        let tile = range.start / count;
        let found =
            course.flat_patches([tile / lanes, tile % lanes], count, radius, max_rise, seed)?;
        let patches =
            found.into_iter().map(Vec3::to_array).cycle().chain(std::iter::repeat([f64::NAN; 3]));
        rows.extend(patches.take(count).map(|value| PatchRow { value }));
        Ok(())
    })
}
