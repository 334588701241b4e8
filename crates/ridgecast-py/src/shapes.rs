//! Convex shapes, and batches of them against a geometry.

use crate::failure::{Failure, Outcome};
use crate::handle::{Filter, Handle};
use crate::records::{Flag, NOWHERE, add_contacts, columns_of, own};
use crate::rows::{Argument, PoseRows};
use crate::table::{Plan, Table, gather, record, tabulate_each};
use crate::threads::run_detached;
use pyo3::prelude::*;
use ridgecast::internals::state::{Dimensions, dimensions};
use ridgecast::{Convex, Placed, Vec3};

#[pyfunction]
pub fn convex(py: Python<'_>, kind: String, numbers: Vec<f64>) -> Outcome<Handle> {
    let shape = run_detached(py, move || {
        Ok(match (&*kind, &numbers[..], numbers.as_chunks::<3>().0) {
            ("sphere", &[radius], _) => Convex::sphere(radius)?,
            ("capsule", &[radius, half_height], _) => Convex::capsule(radius, half_height)?,
            ("cylinder", &[radius, half_height], _) => Convex::cylinder(radius, half_height)?,
            ("cuboid", _, &[half_extents]) => Convex::cuboid(half_extents)?,
            ("triangle", _, &[a, b, c]) => Convex::triangle([a, b, c])?,
            ("hull", _, points) => hull_of_corners(Convex::hull(points)?)?,
            _ => return Err(Failure::value(format!("{kind} with {numbers:?} is not a shape"))),
        })
    })?;
    Ok(Handle::new(shape))
}

/// Rebuilds a hull from its own corners. A pickle holds only those, and must give the same
/// triangles in the same order.
fn hull_of_corners(hull: Convex) -> Outcome<Convex> {
    match dimensions(&hull) {
        Dimensions::Hull { corners, .. } => Ok(Convex::hull(corners)?),
        _ => Ok(hull),
    }
}

/// The arguments of [`convex`] that make this shape.
#[pyfunction]
pub fn convex_numbers(py: Python<'_>, handle: &Handle) -> Outcome<(&'static str, Vec<f64>)> {
    let flat = |points: &[Vec3]| points.iter().flat_map(|point| point.to_array()).collect();
    Ok(match dimensions(handle.body.snapshot(py).convex()?) {
        Dimensions::Capsule { radius, half_height: 0.0 } => ("sphere", vec![radius]),
        Dimensions::Capsule { radius, half_height } => ("capsule", vec![radius, half_height]),
        Dimensions::Cylinder { radius, half_height } => ("cylinder", vec![radius, half_height]),
        Dimensions::Cuboid { half_extents } => ("cuboid", flat(&[half_extents])),
        Dimensions::Triangle(corners) => ("triangle", flat(&corners)),
        Dimensions::Hull { corners, .. } => ("hull", flat(corners)),
    })
}

/// The batch's shape, the convex shape, its poses and its margin.
#[derive(FromPyObject)]
pub struct ShapeArguments<'py>(Vec<usize>, Bound<'py, Handle>, Argument<'py>, f64);

struct Shapes<'a> {
    convex: Convex,
    poses: PoseRows<'a>,
    margin: f64,
    world: &'a Handle,
}

impl<'a> Shapes<'a> {
    fn new(py: Python<'_>, arguments: &'a ShapeArguments<'_>, world: &'a Handle) -> Outcome<Self> {
        let ShapeArguments(batch, handle, poses, margin) = arguments;
        let convex = handle.get().body.snapshot(py).convex()?.clone();
        Ok(Self { convex, poses: poses.rows(batch)?, margin: *margin, world })
    }

    fn get(&self, index: usize) -> Outcome<Placed<'_>> {
        Ok(self
            .convex
            .at(self.world.to_metres(self.poses.pose(index)?)?)
            .with_margin(self.margin)?)
    }
}

#[pyfunction]
pub fn overlaps<'py>(
    py: Python<'py>,
    handle: &Handle,
    shapes: ShapeArguments<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, batch, shapes) =
        (handle.body.snapshot(py), &shapes.0, Shapes::new(py, &shapes, handle)?);
    tabulate_each(py, batch, Plan::of(32), |index| {
        let placed = shapes.get(index)?;
        Ok(Flag { value: filter.with(|options| body.geometry().overlaps_with(&placed, options)) })
    })
}

#[pyfunction]
pub fn contacts<'py>(
    py: Python<'py>,
    handle: &Handle,
    shapes: ShapeArguments<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, count) = (handle.body.snapshot(py), shapes.0.iter().product());
    let shapes = Shapes::new(py, &shapes, handle)?;
    gather(py, count, |index, manifolds, rows| {
        let placed = shapes.get(index)?;
        filter.with(|options| body.geometry().contacts_with(&placed, options, manifolds));
        add_contacts(index, manifolds, &handle.frame, rows);
        Ok(())
    })
}

record!(ImpactRow {
    fraction: f64,
    point: [f64; 3],
    normal: [f64; 3],
    instance: i32,
    cell: [i64; 2],
    triangle: i32,
});

/// Shapes go to `ends` if there are any, and otherwise by `motions` and `turns`.
#[pyfunction]
pub fn sweep<'py>(
    py: Python<'py>,
    handle: &Handle,
    shapes: ShapeArguments<'py>,
    motions: Argument<'py>,
    turns: Argument<'py>,
    ends: Option<Argument<'py>>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, batch, shapes) =
        (handle.body.snapshot(py), &shapes.0, Shapes::new(py, &shapes, handle)?);
    let (motions, turns) = (motions.rows::<3>(batch)?, turns.rows::<3>(batch)?);
    let ends = ends.as_ref().map(|ends| ends.rows(batch)).transpose()?;
    tabulate_each(py, batch, Plan::of(16), |index| {
        let sweep = match &ends {
            Some(ends) => shapes.get(index)?.moving_to(handle.to_metres(ends.pose(index)?)?)?,
            None => {
                let sweep = shapes.get(index)?.moving(motions.get(index));
                let sweep = sweep.map_err(|error| motions.error_at(index, error))?;
                sweep.turning(turns.get(index)).map_err(|error| turns.error_at(index, error))?
            }
        };
        let impact = filter.with(|options| body.geometry().sweep_with(&sweep, options));
        let (instance, cell, triangle) = columns_of(impact.map(|impact| impact.part));
        let fraction = impact.map_or(f64::INFINITY, |impact| impact.fraction);
        let point = impact.map_or(NOWHERE, |impact| own(&handle.frame, impact.point));
        let normal = impact.map_or(NOWHERE, |impact| impact.normal.into());
        Ok(ImpactRow { fraction, point, normal, instance, cell, triangle })
    })
}
