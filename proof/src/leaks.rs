//! Rays through vertices, edges and tile borders, each of which must be stopped there or sooner.

use crate::Failure;
use crate::seams::{self, Target};
use rayon::prelude::*;
use ridgecast::{Hit, Ray};
use testkit::Random;

const RAYS_PER_TASK: usize = 2000;

pub fn run(millions: usize) -> Result<(), Failure> {
    let mut leaks = 0;
    seams::for_each(&mut |target| leaks += count(&target, millions * 10_000 * target.percent))?;
    if leaks == 0 { Ok(()) } else { Err(format!("{leaks} rays leaked").into()) }
}

/// A ray may graze its target and go on. But one that has leaked hits nothing, or next meets a surface from the
/// side that it did not start on.
fn is_leak(ray: &Ray, to_seam: f64, hit: Option<&Hit>, starts_within: bool) -> bool {
    hit.is_none_or(|hit| {
        let is_from_behind = hit.normal.dot(ray.direction()) > 0.0;
        is_from_behind != starts_within && hit.distance > to_seam * (1.0 + 1e-6)
    })
}

/// Half of the rays are cast in batches, and half one by one.
fn count(target: &Target<'_>, rays: usize) -> usize {
    let &Target { ref name, geometry, aim, starts_within, .. } = target;
    let task = |seed: usize| {
        let mut random = Random::new(seed as u64);
        let (rays, seams): (Vec<_>, Vec<_>) = (0..RAYS_PER_TASK).map(|_| aim(&mut random)).unzip();
        let mut hits = Vec::new();
        match seed % 2 {
            0 => geometry.cast_rays(&rays, &mut hits),
            _ => hits.extend(rays.iter().map(|ray| geometry.cast_ray(ray))),
        }
        let leaks = (0..rays.len())
            .filter(|&at| is_leak(&rays[at], seams[at], hits[at].as_ref(), starts_within));
        leaks.inspect(|&at| eprintln!("{:?} gives {:?}", rays[at], hits[at])).count()
    };
    let leaks = (0..rays / RAYS_PER_TASK).into_par_iter().map(task).sum();
    println!("{leaks} of {rays} rays leak through {name}");
    leaks
}
