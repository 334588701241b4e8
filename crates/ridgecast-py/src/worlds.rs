//! Steps, scattered objects and forests.

use crate::failure::{Failure, Outcome};
use crate::files::{Report, report};
use crate::ground::{EditParts, RegionParts, edit_of, region_of};
use crate::handle::{Body, Handle};
use crate::rows::Argument;
use crate::table::{Plan, Table, record, tabulate_each};
use crate::threads::{run, run_detached};
use pyo3::prelude::*;
use ridgecast::{Forest, Object, ObjectId};
use ridgecast_io::internals::{check_object_file, keys_of_steps, steps_of_keys};
use ridgecast_io::{Frame, RecipeFile};
use std::path::PathBuf;

#[pyfunction]
pub fn step_of_edit(parts: EditParts<'_>) -> Outcome<String> {
    keys_of_steps(&[edit_of(parts, &Frame::METRES)?.into()]).map_err(Failure::value)
}

#[pyfunction]
pub fn steps_to_text(py: Python<'_>, keys: &str) -> Outcome<String> {
    run(py, |_| Ok(ridgecast_io::steps_to_text(&steps_of_keys(keys).map_err(Failure::value)?)?))
}

#[pyfunction]
pub fn steps_from_text(py: Python<'_>, text: &str) -> Outcome<String> {
    run(py, |_| keys_of_steps(&ridgecast_io::steps_from_text(text)?).map_err(Failure::value))
}

#[pyfunction]
pub fn add_steps_to_file(py: Python<'_>, path: PathBuf, keys: &str) -> Outcome<()> {
    run(py, |_| Ok(RecipeFile::add_steps(path, &steps_of_keys(keys).map_err(Failure::value)?)?))
}

/// `keys` is a list of one step. In a scene, `member` is the index of the geometry.
#[pyfunction]
pub fn add_step(
    py: Python<'_>,
    handle: &Handle,
    member: usize,
    keys: &str,
) -> Outcome<Option<RegionParts>> {
    let changed = handle.body.change(py, |body| {
        let step = steps_of_keys(keys).map_err(Failure::value)?.pop();
        let step = step.ok_or_else(|| Failure::wrong_type("a step"))?;
        body.change_member(member, |ground| Ok(ground.add_step(step)?))
    })?;
    Ok(changed.map(|region| (region.origin(), region.size())))
}

/// A copy of a terrain, as a forest or as the ground alone.
#[pyfunction]
pub fn with_objects(py: Python<'_>, handle: &Handle, has_objects: bool) -> Outcome<Handle> {
    let (terrain, recipe) = (handle.body.snapshot(py).terrain()?.clone(), handle.recipe.clone());
    let bases =
        handle.merge_bases.lock().unwrap_or_else(std::sync::PoisonError::into_inner).clone();
    let copy = run(py, |_| {
        Ok(if has_objects { Handle::new(Forest::new(terrain)?) } else { Handle::new(terrain) })
    })?;
    Ok(Handle { recipe, merge_bases: bases.into(), ..copy })
}

#[pyfunction]
pub fn object_kinds(py: Python<'_>, handle: &Handle) -> Outcome<Vec<String>> {
    Ok(handle
        .body
        .snapshot(py)
        .terrain()?
        .recipe()
        .scatter
        .iter()
        .map(|rule| rule.kind.clone())
        .collect())
}

record!(ObjectRow { id: [i64; 3], position: [f64; 3], yaw: f64, scale: f64 });
record!(IdRow { id: [i64; 3] });

/// The rule and the cell. Without an object, the rule is −1.
pub fn numbers_of(id: Option<ObjectId>) -> [i64; 3] {
    id.map_or([-1, 0, 0], |id| [id.rule() as i64, id.cell()[0], id.cell()[1]])
}

fn listed(py: Python<'_>, body: std::sync::Arc<Body>, window: RegionParts) -> Outcome<Vec<Object>> {
    run_detached(py, move || Ok(body.terrain()?.objects(region_of(window))?))
}

#[pyfunction]
pub fn objects<'py>(py: Python<'py>, handle: &Handle, window: RegionParts) -> Outcome<Table<'py>> {
    let objects = listed(py, handle.body.snapshot(py), window)?;
    tabulate_each(py, &[objects.len()], Plan { is_brief: true, ..Plan::of(1 << 16) }, |index| {
        let Object { id, position, yaw, scale, .. } = objects[index];
        Ok(ObjectRow { id: numbers_of(Some(id)), position: position.into(), yaw, scale })
    })
}

#[pyfunction]
pub fn write_objects(
    py: Python<'_>,
    path: PathBuf,
    handle: &Handle,
    window: RegionParts,
) -> Outcome<Report> {
    check_object_file(&path)?;
    let body = handle.body.snapshot(py);
    let objects = listed(py, body.clone(), window)?;
    run(py, |_| {
        Ok(report(ridgecast_io::write_objects(path, &body.terrain()?.recipe().scatter, &objects)?))
    })
}

/// The object whose surface is nearest to each point, unless the ground is nearer.
#[pyfunction]
pub fn objects_at<'py>(
    py: Python<'py>,
    handle: &Handle,
    shape: Vec<usize>,
    points: Argument<'py>,
) -> Outcome<Table<'py>> {
    let (body, points) = (handle.body.snapshot(py), points.rows::<3>(&shape)?);
    tabulate_each(py, &shape, Plan::of(64), |index| {
        let point = points.get(index);
        // A ray that missed has NaN for its point.
        let is_a_miss = point.iter().any(|along| along.is_nan());
        let nearest =
            if is_a_miss { None } else { body.geometry().signed_distance(point.into())? };
        Ok(IdRow { id: numbers_of(nearest.and_then(|nearest| nearest.part.object())) })
    })
}

/// Gives the number of objects that were there. A rule of −1 names none.
#[pyfunction]
pub fn remove_objects(
    py: Python<'_>,
    handle: &Handle,
    member: usize,
    ids: Vec<[i64; 3]>,
) -> Outcome<usize> {
    let ids = ids
        .into_iter()
        .filter(|&[rule, ..]| rule != -1)
        .map(|[rule, x, y]| ObjectId::new(rule as usize, [x, y]));
    let ids = ids.collect::<Result<Vec<_>, _>>()?;
    handle.body.change(py, |body| {
        body.change_member(member, |ground| {
            ids.iter().try_fold(0, |count, &id| {
                Ok(count + usize::from(ground.remove_object(id)?.is_some()))
            })
        })
    })
}
