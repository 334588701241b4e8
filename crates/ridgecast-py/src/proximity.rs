//! Proximity queries in batches: closest points, signed distances, containment, and distance or intersection between
//! two geometries.

use crate::failure::{Failure, Outcome};
use crate::handle::{Body, Filter, Handle};
use crate::records::{Flag, NOWHERE, PartPair, columns_of, own};
use crate::rows::{Argument, PoseRows};
use crate::table::{Plan, Table, gather, record, tabulate_each};
use pyo3::prelude::*;
use ridgecast::{Error, Geometry, Pose};
use ridgecast_io::Frame;
use std::sync::Arc;

record!(ClosestRow {
    distance: f64,
    point: [f64; 3],
    instance: i32,
    cell: [i64; 2],
    triangle: i32
});

#[pyfunction]
pub fn closest_points<'py>(
    py: Python<'py>,
    handle: &Handle,
    shape: Vec<usize>,
    points: Argument<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, points) = (handle.body.snapshot(py), points.rows::<3>(&shape)?);
    tabulate_each(py, &shape, Plan::of(32), |index| {
        let point = handle.frame.to_metres(points.get(index));
        let found = filter.with(|options| body.geometry().closest_point_with(point, options));
        let found = found.map_err(|error| points.error_at(index, error))?;
        let (instance, cell, triangle) = columns_of(found.map(|found| found.part));
        let distance = found.map_or(f64::INFINITY, |found| found.distance);
        let point = found.map_or(NOWHERE, |found| own(&handle.frame, found.point));
        Ok(ClosestRow { distance, point, instance, cell, triangle })
    })
}

record!(SignedRow {
    distance: f64,
    gradient: [f64; 3],
    point: [f64; 3],
    instance: i32,
    cell: [i64; 2],
    triangle: i32
});

#[pyfunction]
pub fn signed_distances<'py>(
    py: Python<'py>,
    handle: &Handle,
    shape: Vec<usize>,
    points: Argument<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, points) = (handle.body.snapshot(py), points.rows::<3>(&shape)?);
    tabulate_each(py, &shape, Plan::of(32), |index| {
        let point = handle.frame.to_metres(points.get(index));
        let found = filter.with(|options| body.geometry().signed_distance_with(point, options));
        let found = found.map_err(|error| points.error_at(index, error))?;
        let (instance, cell, triangle) = columns_of(found.map(|found| found.part));
        let (distance, gradient, point) = found
            .map_or((f64::INFINITY, NOWHERE, NOWHERE), |found| {
                (found.distance, found.gradient.into(), own(&handle.frame, found.point))
            });
        Ok(SignedRow { distance, gradient, point, instance, cell, triangle })
    })
}

#[pyfunction]
pub fn contains<'py>(
    py: Python<'py>,
    handle: &Handle,
    shape: Vec<usize>,
    points: Argument<'py>,
    filter: Filter,
) -> Outcome<Table<'py>> {
    let (body, points) = (handle.body.snapshot(py), points.rows::<3>(&shape)?);
    tabulate_each(py, &shape, Plan::of(64), |index| {
        let point = handle.frame.to_metres(points.get(index));
        let value = filter.with(|options| body.geometry().contains_with(point, options));
        Ok(Flag { value: value.map_err(|error| points.error_at(index, error))? })
    })
}

/// The batch's shape, and two geometries, each with its poses.
#[derive(FromPyObject)]
pub struct PairArguments<'py>(Vec<usize>, [(Bound<'py, Handle>, Argument<'py>); 2]);

struct Pairs<'a> {
    bodies: [Arc<Body>; 2],
    poses: [PoseRows<'a>; 2],
    frame: Frame,
}

impl<'a> Pairs<'a> {
    fn new(
        py: Python<'_>,
        PairArguments(shape, [first, second]): &'a PairArguments<'_>,
    ) -> Outcome<Self> {
        let handles = [first.0.get(), second.0.get()];
        let frame = match handles.map(|handle| handle.frame) {
            [Frame::METRES, other] | [other, Frame::METRES] => other,
            [one, other] if one == other => one,
            _ => {
                return Err(Failure::value(
                    "first and second are not in metres; join them in a scene file",
                ));
            }
        };
        let poses = [first.1.rows(shape)?, second.1.rows(shape)?];
        Ok(Self { bodies: handles.map(|handle| handle.body.snapshot(py)), poses, frame })
    }

    fn ask<T>(
        &self,
        index: usize,
        query: impl FnOnce(&dyn Geometry, &Pose, &dyn Geometry, &Pose) -> Result<T, Error>,
    ) -> Outcome<T> {
        let pose = |side: usize| -> Outcome<Pose> {
            let pose = self.poses[side].pose(index)?;
            Ok(pose.with_translation(self.frame.to_metres(pose.translation()))?)
        };
        Ok(query(self.bodies[0].geometry(), &pose(0)?, self.bodies[1].geometry(), &pose(1)?)?)
    }
}

#[pyfunction]
pub fn intersects<'py>(py: Python<'py>, pairs: PairArguments<'py>) -> Outcome<Table<'py>> {
    let (shape, pairs) = (&pairs.0, Pairs::new(py, &pairs)?);
    tabulate_each(py, shape, Plan::of(4), |index| {
        Ok(Flag { value: pairs.ask(index, ridgecast::intersects)? })
    })
}

record!(SeparationRow {
    distance: f64,
    points: [[f64; 3]; 2],
    instance: [i32; 2],
    cell: [[i64; 2]; 2],
    triangle: [i32; 2],
});

#[pyfunction]
pub fn distance<'py>(py: Python<'py>, pairs: PairArguments<'py>) -> Outcome<Table<'py>> {
    let (shape, pairs) = (&pairs.0, Pairs::new(py, &pairs)?);
    tabulate_each(py, shape, Plan::of(4), |index| {
        let found = pairs.ask(index, ridgecast::distance)?;
        let PartPair { instance, cell, triangle } =
            PartPair::of(found.map_or([None; 2], |found| found.parts.map(Some)));
        let points =
            found.map_or([NOWHERE; 2], |found| found.points.map(|at| own(&pairs.frame, at)));
        let distance = found.map_or(f64::INFINITY, |found| found.distance);
        Ok(SeparationRow { distance, points, instance, cell, triangle })
    })
}

record!(MeetingRow { query: i64, instance: [i32; 2], cell: [[i64; 2]; 2], triangle: [i32; 2] });

#[pyfunction]
pub fn intersecting_triangles<'py>(
    py: Python<'py>,
    pairs: PairArguments<'py>,
) -> Outcome<Table<'py>> {
    let (count, pairs) = (pairs.0.iter().product(), Pairs::new(py, &pairs)?);
    gather(py, count, |index, parts: &mut Vec<_>, rows| {
        pairs.ask(index, |first, first_pose, second, second_pose| {
            ridgecast::intersecting_triangles(first, first_pose, second, second_pose, parts)
        })?;
        rows.extend(parts.iter().map(|parts| {
            let PartPair { instance, cell, triangle } = PartPair::of(parts.map(Some));
            MeetingRow { query: index as i64, instance, cell, triangle }
        }));
        Ok(())
    })
}
