//! Batches of poses.

use crate::failure::{Failure, Outcome};
use crate::rows::{Argument, Rows, row_of_pose};
use crate::table::{Plan, Table, record, tabulate_each};
use pyo3::prelude::*;
use ridgecast::{Error, Pose, Vec3};

const PLAN: Plan<'static> = Plan { is_brief: true, ..Plan::of(8192) };

record!(PoseRow { value: [f64; 12] });
record!(QuaternionRow { value: [f64; 4] });
record!(PointRow { value: [f64; 3] });

fn turned<'py, const WIDTH: usize>(
    py: Python<'py>,
    shape: &[usize],
    positions: Rows<'_, 3>,
    rotations: Rows<'_, WIDTH>,
    rotation: impl Fn([f64; WIDTH]) -> Result<Pose, Error> + Sync,
) -> Outcome<Table<'py>> {
    tabulate_each(py, shape, PLAN, |index| {
        let pose =
            rotation(rotations.get(index)).map_err(|error| rotations.error_at(index, error))?;
        let pose = pose.with_translation(positions.get(index));
        Ok(PoseRow { value: row_of_pose(&pose.map_err(|error| positions.error_at(index, error))?) })
    })
}

#[pyfunction]
pub fn poses<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    positions: Argument<'py>,
    form: &str,
    rotations: Argument<'py>,
) -> Outcome<Table<'py>> {
    let positions = positions.rows(&shape)?;
    match form {
        "degrees" => {
            turned(py, &shape, positions, rotations.rows(&shape)?, |degrees| match degrees {
                [0.0, 0.0, 0.0] => Ok(Pose::IDENTITY),
                _ => Pose::from_degrees(degrees, Vec3::ZERO),
            })
        }
        "quaternion" => turned::<4>(py, &shape, positions, rotations.rows(&shape)?, |quaternion| {
            Pose::from_quaternion(quaternion, Vec3::ZERO)
        }),
        "axes" => turned::<9>(py, &shape, positions, rotations.rows(&shape)?, |axes| {
            Pose::from_axes(bytemuck::cast::<_, [[f64; 3]; 3]>(axes), Vec3::ZERO)
        }),
        _ => Err(Failure::value(format!("{form} is not a form of rotation"))),
    }
}

#[pyfunction]
pub fn compose<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    outer: Argument<'py>,
    inner: Argument<'py>,
) -> Outcome<Table<'py>> {
    let (outer, inner) = (outer.rows(&shape)?, inner.rows(&shape)?);
    tabulate_each(py, &shape, PLAN, |index| {
        Ok(PoseRow { value: row_of_pose(&(outer.pose(index)? * inner.pose(index)?)) })
    })
}

#[pyfunction]
pub fn invert<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    poses: Argument<'py>,
) -> Outcome<Table<'py>> {
    let poses = poses.rows(&shape)?;
    tabulate_each(py, &shape, PLAN, |index| {
        Ok(PoseRow { value: row_of_pose(&poses.pose(index)?.inverse()) })
    })
}

#[pyfunction]
pub fn quaternions<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    poses: Argument<'py>,
) -> Outcome<Table<'py>> {
    let poses = poses.rows(&shape)?;
    tabulate_each(py, &shape, PLAN, |index| {
        Ok(QuaternionRow { value: poses.pose(index)?.quaternion() })
    })
}

#[pyfunction]
pub fn transform<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    poses: Argument<'py>,
    values: Argument<'py>,
    are_points: bool,
) -> Outcome<Table<'py>> {
    let (poses, values) = (poses.rows(&shape)?, values.rows::<3>(&shape)?);
    tabulate_each(py, &shape, PLAN, |index| {
        let (pose, value) = (poses.pose(index)?, values.finite(index)?);
        let moved =
            if are_points { pose.transform_point(value) } else { pose.transform_vector(value) };
        Ok(PointRow { value: moved.into() })
    })
}
