//! Rigs, which read the caller's poses and write the caller's arrays in place.

use crate::failure::{Failure, Outcome};
use crate::handle::Handle;
use crate::rows::{Argument, PoseRows, Rows};
use crate::sensors::SensorParts;
use crate::threads::run;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use ridgecast::internals::state::restored_pose;
use ridgecast::internals::support::invalid_value;
use ridgecast::{Error, Pose, Vec3};
use ridgecast_sight::{Follow, Readings, RigOptions, RigStep};

#[derive(FromPyObject)]
pub struct Rigging<'py> {
    mounts: (usize, Argument<'py>),
    follow: Option<String>,
    environments: Vec<Option<u32>>,
    excluded_groups: Vec<Option<u32>>,
    excluded_instances: Vec<usize>,
    layers: u64,
    miss: f32,
    sensor_frame: bool,
    labels: Vec<u16>,
}

impl Rigging<'_> {
    pub fn options(self) -> Outcome<RigOptions> {
        let (mut options, shape) = (RigOptions::default(), [self.mounts.0]);
        let mounts: PoseRows<'_> = self.mounts.1.rows(&shape)?;
        options.mounts = (0..shape[0]).map(|index| mounts.pose(index)).collect::<Outcome<_>>()?;
        options.follow = match self.follow.as_deref() {
            None => None,
            Some("fully") => Some(Follow::Fully),
            Some("heading") => Some(Follow::Heading),
            Some("position") => Some(Follow::Position),
            Some(other) => {
                return Err(Failure::value(format!(
                    "follow is {other:?}; use \"fully\", \"heading\" or \"position\""
                )));
            }
        };
        (options.environments, options.excluded_groups) = (self.environments, self.excluded_groups);
        (options.excluded_instances, options.layers) = (self.excluded_instances, self.layers);
        (options.miss, options.in_sensor_frame, options.labels) =
            (self.miss, self.sensor_frame, self.labels);
        Ok(options)
    }
}

#[pyclass(module = "ridgecast._native")]
pub struct Rig {
    rig: ridgecast_sight::Rig,
    geometry: Py<Handle>,
    /// The poses at the start and at the end of a step, and the robots that scan in it.
    poses: [Vec<Pose>; 2],
    only: Vec<usize>,
}

/// One pose for each robot, in the form that this names.
#[derive(FromPyObject)]
pub struct Poses<'py>(String, Argument<'py>);

enum PoseForm<'a> {
    Position(Rows<'a, 3>),
    /// A position and a quaternion, and whether its scalar comes first.
    Quaternion(Rows<'a, 7>, bool),
    Matrix(Rows<'a, 16>),
    Own(PoseRows<'a>),
}

impl Poses<'_> {
    fn rows<'a>(&'a self, shape: &'a [usize]) -> Outcome<PoseForm<'a>> {
        Ok(match &*self.0 {
            "position" => PoseForm::Position(self.1.rows(shape)?),
            "matrix" => PoseForm::Matrix(self.1.rows(shape)?),
            "pose" => PoseForm::Own(self.1.rows(shape)?),
            order => PoseForm::Quaternion(self.1.rows(shape)?, order == "wxyz"),
        })
    }
}

impl PoseForm<'_> {
    fn pose(&self, index: usize) -> Result<Pose, Error> {
        match self {
            Self::Position(rows) => Pose::at(rows.get(index)),
            Self::Quaternion(rows, is_scalar_first) => {
                let [x, y, z, a, b, c, d] = rows.get(index);
                Pose::from_quaternion(
                    if *is_scalar_first { [b, c, d, a] } else { [a, b, c, d] },
                    [x, y, z],
                )
            }
            Self::Matrix(rows) => {
                let matrix @ [.., last]: [[f64; 4]; 4] = bytemuck::cast(rows.get(index));
                if !last
                    .iter()
                    .zip([0.0, 0.0, 0.0, 1.0])
                    .all(|(own, usual)| (own - usual).abs() <= 1e-6)
                {
                    return Err(invalid_value(
                        "the matrix's last row",
                        last,
                        "it must be 0, 0, 0, 1; is it transposed?",
                    ));
                }
                let [x, y, z, position] =
                    [0, 1, 2, 3].map(|column| [0, 1, 2].map(|row| matrix[row][column]));
                Pose::from_axes([x, y, z], position)
            }
            Self::Own(rows) => {
                let [x, y, z, position] =
                    bytemuck::cast::<_, [[f64; 3]; 4]>(rows.get(index)).map(Vec3::from);
                restored_pose([x, y, z], position)
            }
        }
    }
}

pub type Flat<'py, T> = Option<Bound<'py, PyArray1<T>>>;

/// Flat views of the arrays of ranges, points, normals and incidences, and of instances and labels.
#[derive(FromPyObject)]
pub struct Arrays<'py>([Flat<'py, f32>; 4], [Flat<'py, i32>; 2]);

pub fn borrowed<'py, T: Element>(
    array: &Flat<'py, T>,
) -> Outcome<Option<PyReadwriteArray1<'py, T>>> {
    let borrow = array.as_ref().map(|array| array.try_readwrite()).transpose();
    borrow.map_err(|_| {
        Failure::value("an array of out overlaps another, or the poses; give each its own memory")
    })
}

pub fn slice_of<'a, T: Element>(
    array: &'a mut Option<PyReadwriteArray1<'_, T>>,
) -> Outcome<&'a mut [T]> {
    array.as_mut().map_or(Ok(&mut []), |array| array.as_slice_mut().map_err(Failure::value))
}

#[pymethods]
impl Rig {
    #[new]
    fn new(
        geometry: Py<Handle>,
        sensor: SensorParts,
        count: usize,
        rigging: Rigging<'_>,
    ) -> Outcome<Self> {
        let rig = ridgecast_sight::Rig::new(sensor.sensor()?, count, rigging.options()?)?;
        Ok(Self {
            rig,
            geometry,
            poses: [(); 2].map(|()| vec![Pose::IDENTITY; count]),
            only: Vec::new(),
        })
    }

    fn scan_counts(&self) -> Vec<u64> {
        self.rig.scan_counts().to_vec()
    }

    fn set_scan_counts(&mut self, counts: Vec<u64>) -> Outcome<()> {
        Ok(self.rig.set_scan_counts(&counts)?)
    }

    fn scan(
        &mut self,
        py: Python<'_>,
        poses: Poses<'_>,
        end_poses: Option<Poses<'_>>,
        only: Option<PyReadonlyArray1<'_, i64>>,
        arrays: Arrays<'_>,
    ) -> Outcome<()> {
        let (handle, shape) = (self.geometry.get(), [self.rig.count()]);
        let forms = [
            Some(poses.rows(&shape)?),
            end_poses.as_ref().map(|poses| poses.rows(&shape)).transpose()?,
        ];
        self.only.clear();
        match &only {
            Some(only) => self.only.extend(only.as_array().iter().map(|&robot| robot as usize)),
            None => self.only.extend(0..shape[0]),
        }
        let ([range, point, normal, incidence], [instance, label]) =
            (arrays.0.each_ref().map(borrowed), arrays.1.each_ref().map(borrowed));
        let mut arrays = (range?, point?, normal?, incidence?, instance?, label?);
        let mut readings = Readings::of_ranges(slice_of(&mut arrays.0)?);
        (readings.point, readings.normal) = (
            slice_of(&mut arrays.1)?.as_chunks_mut().0,
            slice_of(&mut arrays.2)?.as_chunks_mut().0,
        );
        (readings.incidence, readings.instance, readings.label) =
            (slice_of(&mut arrays.3)?, slice_of(&mut arrays.4)?, slice_of(&mut arrays.5)?);

        let (body, rig, [start, end], only) =
            (handle.body.snapshot(py), &mut self.rig, &mut self.poses, &self.only);
        run(py, |_| {
            for (form, poses) in forms.iter().flatten().zip([&mut *start, &mut *end]) {
                // The rig itself reports a robot that it does not have.
                for &robot in only.iter().filter(|&&robot| robot < shape[0]) {
                    let pose = form.pose(robot).and_then(|pose| {
                        pose.with_translation(handle.frame.to_metres(pose.translation()))
                    });
                    poses[robot] = pose
                        .map_err(|error| Failure::value(format!("environment {robot}: {error}")))?;
                }
            }
            let mut step = RigStep::from(&start[..]);
            (step.only, step.end_poses) = (Some(&only[..]), forms[1].as_ref().map(|_| &end[..]));
            Ok(rig.scan(body.geometry_ref(), step, readings)?)
        })
    }
}
