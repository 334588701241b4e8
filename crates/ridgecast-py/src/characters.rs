//! The character controller.

use crate::failure::{Failure, Outcome};
use crate::forks::ForkGuard;
use crate::handle::{Filter, Handle};
use crate::records::own;
use crate::rows::{Argument, row_of_pose};
use crate::threads::run_to_completion;
use crate::worlds::numbers_of;
use pyo3::prelude::*;
use ridgecast::{CharacterOptions, Geometry, Part, Pose, QueryOptions, Vec3};
use std::sync::Mutex;

/// The keywords of `Character`. `None` leaves the default for its shape.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    up: Option<[f64; 3]>,
    skin: Option<f64>,
    max_slope: Option<f64>,
    step_height: Option<f64>,
    snap_distance: Option<f64>,
    rides_platforms: bool,
}

/// A point, a normal or a motion, the instance, and the object.
type Touch = ([f64; 3], [f64; 3], Option<usize>, [i64; 3]);

#[derive(IntoPyObject)]
pub struct Moved {
    pose: [f64; 12],
    ground: Option<Touch>,
    wall: Option<[f64; 3]>,
    hit_ceiling: bool,
    is_crushed: bool,
    pushed: Option<Touch>,
    carried: [f64; 3],
    turned: f64,
}

#[pyclass(frozen, module = "ridgecast._native")]
pub struct Character(Mutex<ridgecast::Character>);

impl Character {
    /// Calls `work` with a pose in metres.
    fn in_world<T: Send>(
        &self,
        py: Python<'_>,
        (world, pose, filter): (&Handle, Argument<'_>, Filter),
        work: impl FnOnce(
            &mut ridgecast::Character,
            &dyn Geometry,
            Pose,
            &QueryOptions<'_>,
        ) -> Result<T, ridgecast::Error>
        + Send,
    ) -> Outcome<T> {
        let (body, pose) = (world.body.snapshot(py), world.to_metres(pose.rows(&[])?.pose(0)?)?);
        let character = &mut *self
            .0
            .try_lock()
            .map_err(|_| Failure::device("the character is in use on another thread"))?;
        run_to_completion(py, &ForkGuard::take(py), || {
            Ok(filter.with(|query| work(character, body.geometry(), pose, query))?)
        })
    }
}

fn row_in(world: &Handle, pose: Pose) -> [f64; 12] {
    let mut row = row_of_pose(&pose);
    row[9..].copy_from_slice(&own(&world.frame, pose.translation()));
    row
}

#[pymethods]
impl Character {
    #[new]
    fn new(py: Python<'_>, shape: &Handle, settings: Settings) -> Outcome<Self> {
        let shape = shape.body.snapshot(py).convex()?.clone();
        let mut options = CharacterOptions::for_shape(&shape);
        (options.up, options.rides_platforms) =
            (settings.up.map_or(options.up, Vec3::from), settings.rides_platforms);
        options.skin = settings.skin.unwrap_or(options.skin);
        options.max_slope = settings.max_slope.unwrap_or(options.max_slope);
        options.step_height = settings.step_height.unwrap_or(options.step_height);
        options.snap_distance = settings.snap_distance.unwrap_or(options.snap_distance);
        Ok(Self(Mutex::new(ridgecast::Character::with_options(shape, options)?)))
    }

    fn move_and_slide(
        &self,
        py: Python<'_>,
        world: &Handle,
        pose: Argument<'_>,
        motion: [f64; 3],
        filter: Filter,
    ) -> Outcome<Moved> {
        let moved = self.in_world(py, (world, pose, filter), |character, world, pose, query| {
            character.move_and_slide_with(world, pose, motion, query)
        })?;
        let touch = |point: Vec3, vector: Vec3, part: Part| {
            (
                own(&world.frame, point),
                vector.to_array(),
                part.instance().map(|id| id.index()),
                numbers_of(part.object()),
            )
        };
        Ok(Moved {
            pose: row_in(world, moved.pose),
            ground: moved.ground.map(|ground| touch(ground.point, ground.normal, ground.part)),
            wall: moved.wall.map(Vec3::to_array),
            hit_ceiling: moved.hit_ceiling,
            is_crushed: moved.is_crushed,
            pushed: moved.pushed.map(|push| touch(push.point, push.motion, push.part)),
            carried: moved.carried.to_array(),
            turned: moved.turned,
        })
    }

    fn change_shape(
        &self,
        py: Python<'_>,
        world: &Handle,
        pose: Argument<'_>,
        shape: &Handle,
        filter: Filter,
    ) -> Outcome<Option<[f64; 12]>> {
        let shape = shape.body.snapshot(py).convex()?.clone();
        let changed =
            self.in_world(py, (world, pose, filter), |character, world, pose, query| {
                character.change_shape_with(world, pose, shape, query)
            })?;
        Ok(changed.map(|pose| row_in(world, pose)))
    }
}
