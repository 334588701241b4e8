//! Plain batches of rays, from the caller's arrays to the caller's arrays.

use super::accelerator::Accelerator;
use super::arrays::{Argument, Input, Launch};
use super::job::{FAR, Job, optional};
use super::runner::{Batch, Runner};
use super::source::Kernel;
use super::stage::Sight;
use crate::heap::Quad;
use ridgecast::{Error, Geometry};

/// One batch of rays.
pub struct RayArrays<'a> {
    /// The rows, and the rays in each.
    pub shape: [usize; 2],
    /// Three reals for each ray.
    pub origins: Input<'a>,
    /// The same, of any length but zero.
    pub directions: Input<'a>,
    /// A real for each ray, in the place of `max_distance`.
    pub max_distances: Option<Input<'a>>,
    /// The limit of all rays.
    pub max_distance: f64,
    /// An integer for each ray. Without them, and for a negative one, a ray sees all environments.
    pub environments: Option<Input<'a>>,
}

/// Casts rays as a [`Rig`](crate::Rig) casts its beams.
pub struct Caster {
    runner: Runner,
    job: Job,
}

impl Caster {
    /// Its rays look through `excluded_group`, and a miss reads `miss`.
    pub fn new(
        accelerator: &Accelerator,
        sight: Sight,
        excluded_group: Option<u32>,
        miss: f32,
    ) -> Result<Self, Error> {
        let job = Job { excluded: optional(excluded_group), miss, ..Job::default() };
        Ok(Self { runner: Runner::new(accelerator, sight, &[Quad::default()])?, job })
    }

    /// Whether the device has the geometry as it is now.
    pub fn is_current(&self, geometry: &dyn Geometry) -> bool {
        self.runner.is_current(geometry)
    }

    /// Uploads what has changed. Gives whether the CUDA graphs captured so far must be captured again.
    pub fn update(&mut self, geometry: &dyn Geometry) -> Result<bool, Error> {
        self.runner.update(geometry)
    }

    /// A ray that is not finite, or has no direction, misses.
    pub fn cast(
        &mut self,
        geometry: &dyn Geometry,
        rays: RayArrays<'_>,
        mut launch: Launch<'_>,
    ) -> Result<(), Error> {
        let inputs = [
            Some(Argument::new("origins", rays.origins, 3)),
            Some(Argument::new("directions", rays.directions, 3)),
            rays.max_distances.map(|limits| Argument::new("max_distance", limits, 1)),
            rays.environments.map(|numbers| Argument::new("environment", numbers, 1)),
        ];
        self.runner.check(rays.shape, &inputs, &launch.outputs)?;
        let mut job = Job { farthest: rays.max_distance.min(FAR) as f32, ..self.job };
        self.runner.begin(geometry, &launch, &mut job)?;
        let batch =
            Batch { shape: rays.shape, inputs, outputs: &mut launch.outputs, written: None };
        self.runner.run(Kernel::Rays, job, batch, launch.stream)
    }
}
