//! The rays of `leaks` through a rig's kernels, which decide hits on the device.

use crate::Failure;
use crate::seams::{self, Target};
use rayon::prelude::*;
use ridgecast::Ray;
use ridgecast::internals::backend::Kind;
use ridgecast_gpu::Accelerator;
use ridgecast_gpu::internals::{WHOLE_VIEW, kernel_distances};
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
            let bare: Vec<_> = rays.iter().map(|(ray, _)| *ray).collect();
            for (name, accelerator) in &accelerators {
                let distances = kernel_distances(accelerator, target.geometry, &bare, WHOLE_VIEW);
                let pairs = rays.par_iter().zip(distances.expect("the device works"));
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
