//! The rays of `leaks` through a rig's kernels, which decide hits on the device.

use crate::Failure;
use crate::seams::{self, Target};
use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use ridgecast::Ray;
use ridgecast::internals::backend::Kind;
use ridgecast_gpu::Accelerator;
use ridgecast_gpu::internals::{Caster, Element, Input, Launch, Output, Outputs, RayArrays, Sight};
use ridgecast_sight::RigOptions;
use testkit::Random;

pub fn run(millions: usize) -> Result<(), Failure> {
    let (mut accelerators, mut leaks) = (vec![("wgpu", Accelerator::gpu()?)], 0);
    if std::env::var_os("RIDGECAST_TEST_CARD").is_some() {
        accelerators.push(("CUDA", Accelerator::cuda(0)?));
    }
    seams::for_each(&mut |target| {
        if let Kind::Field(_) | Kind::Mesh(_) | Kind::Scene(_) = Kind::of(target.geometry) {
            let seeds = (0..(millions * 10_000 * target.percent) as u64).into_par_iter();
            let rays: Vec<_> = seeds.map(|seed| (target.aim)(&mut Random::new(seed))).collect();
            for (name, accelerator) in &accelerators {
                let pairs = rays.par_iter().zip(distances(accelerator, &target, &rays));
                let count =
                    pairs.filter(|&(aimed, own)| is_leak(&target, aimed, own.into())).count();
                let (all, device) = (rays.len(), accelerator.name());
                println!(
                    "{count} of {all} rays leak through {}, by {name} on {device}",
                    target.name
                );
                leaks += count;
            }
        }
    })?;
    if leaks == 0 { Ok(()) } else { Err(format!("{leaks} rays leaked").into()) }
}

fn distances(accelerator: &Accelerator, target: &Target<'_>, rays: &[(Ray, f64)]) -> Vec<f32> {
    let [origins, directions] = [Ray::origin, Ray::direction]
        .map(|part| rays.iter().map(|(ray, _)| part(ray).to_array()).collect::<Vec<_>>());
    let arrays = RayArrays {
        shape: [rays.len(), 1],
        origins: Input::Host(cast_slice(&origins), Element::F64),
        directions: Input::Host(cast_slice(&directions), Element::F64),
        max_distances: None,
        max_distance: f64::INFINITY,
        environments: None,
    };
    let (mut distances, mut outputs) = (vec![0.0; rays.len()], Outputs::default());
    outputs[0] = Some(Output::Host(cast_slice_mut(&mut distances)));
    let launch = Launch { instance_poses: None, outputs, stream: 0 };
    Caster::new(accelerator, Sight::of(&RigOptions::default(), &[]), None, f32::INFINITY)
        .and_then(|mut caster| caster.cast(target.geometry, arrays, launch))
        .expect("the device works");
    distances
}

/// A ray that has leaked hits nothing, or has run on the wrong side of the surface, farther from it than the
/// kernels' tolerance allows.
fn is_leak(target: &Target<'_>, (ray, to_seam): &(Ray, f64), distance: f64) -> bool {
    let size = target.geometry.bounds().map_or(0.0, |own| own.size().length().min(200.0));
    let tolerance = 5.0 * (2e-6 * (to_seam + size) + 1e-13 * ray.origin().length());
    let has_crossed = || {
        let middle = ray.point_at((to_seam + distance) / 2.0);
        let nearest = target.geometry.closest_point(middle).ok().flatten();
        nearest.is_some_and(|own| own.distance > tolerance)
            && target.geometry.contains(middle) != Ok(target.starts_within)
    };
    let is_leak = !distance.is_finite() || (distance > to_seam + tolerance && has_crossed());
    if is_leak {
        eprintln!("{ray:?} gives {distance}, and its seam is at {to_seam}");
    }
    is_leak
}
