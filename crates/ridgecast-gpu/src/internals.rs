//! For Ridgecast's own front ends, tests and benchmarks. It may change in any release.

pub use crate::rig::{
    Caster, DeviceAddress, Element, Input, Launch, Output, Outputs, PoseForm, Poses, RayArrays,
    Sight, StepArrays, compile_for_cuda, find_nvrtc_in,
};

use crate::context::Context;
use crate::lane::{Job, Lane};
use crate::rig::Accelerator;
use crate::shader::Question;
use crate::tracer::{Gpu, Tracer};
use bytemuck::{cast_slice, cast_slice_mut};
use ridgecast::internals::backend::{Kind, Masks, device_error, device_of};
use ridgecast::{Device, Error, Geometry, Ray};
use ridgecast_sight::RigOptions;
use std::sync::Arc;
use std::time::Instant;

/// A device of its own with tighter limits, and a function that makes it lost.
pub fn open_limited(binding_bytes: u64, bindings: usize) -> Result<(Device, impl Fn()), Error> {
    let gpu = Gpu::new(Context::open(binding_bytes, bindings)?);
    let device = gpu.context.device.clone();
    Ok((device_of(Arc::new(Tracer::new(gpu))), move || device.destroy()))
}

/// The same for rigs.
pub fn accelerator_limited(
    binding_bytes: u64,
    bindings: usize,
) -> Result<(Accelerator, impl Fn()), Error> {
    let context = Arc::new(Context::open(binding_bytes, bindings)?);
    let device = context.device.clone();
    Ok((Accelerator::on_context(context), move || device.destroy()))
}

/// What rays see: the layers, the excluded group and the environment.
pub type View = (u64, Option<u32>, Option<u32>);

/// All of a geometry.
pub const WHOLE_VIEW: View = (u64::MAX, None, None);

/// The distances that a rig's kernels give for these rays.
pub fn kernel_distances(
    accelerator: &Accelerator,
    geometry: &dyn Geometry,
    rays: &[Ray],
    (layers, group, environment): View,
) -> Result<Vec<f32>, Error> {
    let sight = Sight { layers, ..Sight::of(&RigOptions::default(), &[]) };
    let [origins, directions] = [Ray::origin, Ray::direction]
        .map(|part| rays.iter().map(|ray| part(ray).to_array()).collect::<Vec<_>>());
    let limits: Vec<_> = rays.iter().map(Ray::max_distance).collect();
    let environments = vec![environment.map_or(-1, i64::from); rays.len()];
    let arrays = RayArrays {
        shape: [rays.len(), 1],
        origins: Input::Host(cast_slice(&origins), Element::F64),
        directions: Input::Host(cast_slice(&directions), Element::F64),
        max_distances: Some(Input::Host(cast_slice(&limits), Element::F64)),
        max_distance: 0.0,
        environments: Some(Input::Host(cast_slice(&environments), Element::I64)),
    };
    let (mut distances, mut outputs) = (vec![0.0; rays.len()], Outputs::default());
    outputs[0] = Some(Output::Host(cast_slice_mut(&mut distances)));
    let launch = Launch { instance_poses: None, outputs, stream: 0 };
    Caster::new(accelerator, sight, group, f32::INFINITY)?.cast(geometry, arrays, launch)?;
    Ok(distances)
}

/// The seconds that the nearest-hit shader takes for rays that are on the device already. At most 2^21 rays.
pub fn shader_seconds(geometry: &dyn Geometry, rays: &[Ray]) -> Result<f64, Error> {
    /// So that a fast device is not timed by the trip there and back.
    const LEAST_SECONDS: f64 = 0.05;
    let gpu = crate::shared_gpu()?;
    let (context, resident) =
        (&*gpu.context, Tracer::new(gpu.clone()).resident(Kind::of(geometry))?);
    let frame = resident.frame().ok_or_else(|| device_error("the geometry has no surface"))?;
    let (lane, packed) = (Lane::new(context, rays.len())?, rays.iter().map(|ray| frame.pack(ray)));
    let job = Job::new(&resident, rays.len(), Masks::NONE);
    context.guarded(|| {
        let dispatch = || lane.dispatch(context, &resident, Question::Nearest, &job);
        lane.send(context, &packed.collect::<Vec<_>>());
        context.wait(dispatch())?;
        let mut rounds = 1;
        loop {
            let start = Instant::now();
            context.wait((1..rounds).fold(dispatch(), |_, _| dispatch()))?;
            match start.elapsed().as_secs_f64() {
                seconds if seconds >= LEAST_SECONDS => return Ok(seconds / f64::from(rounds)),
                _ => rounds *= 4,
            }
        }
    })
}
