//! `mesh.scatter.*`: a mesh whose triangles fly apart over 300 frames, kept up to date in three ways.

use super::rays::time_singly;
use crate::Failure;
use crate::report::{Report, Unit};
use crate::scenes::meshes::Model;
use crate::scenes::rays::RayKind;
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Geometry, Mesh, MeshOptions};
use std::path::Path;
use testkit::Random;
use testkit::meshes::Scatter;
use testkit::oracle::Soup;

const FRAMES: usize = 300;
const FRAMES_PER_SAMPLE: usize = 6;
const RAYS_PER_SAMPLE: usize = 4000;

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    if !report.wants_some("mesh.scatter") {
        return Ok(());
    }
    let model = Model::bunny_or_stand_in(data)?;
    let scatter = Scatter::new(model.stage()?.geometry.triangles(), FRAMES);
    let start = Mesh::new(&scatter.vertices(0), &scatter.indices())?;
    let (mut policy, mut refitted, mut fresh) = (start.clone(), start.clone(), start);
    let (mut updating, mut worst_rays, mut rebuilds) = ([0.0; 3], [[0.0, 1.0]; 2], 0);
    let mut random = Random::new(5);
    for frame in 1..=FRAMES {
        let vertices = &scatter.vertices(frame);
        updating[0] += cpu_seconds(|| {
            rebuilds += usize::from(policy.update(vertices).expect("valid vertices"))
        });
        updating[1] += cpu_seconds(|| refitted.refit(vertices).expect("valid vertices"));
        let indices = scatter.indices();
        updating[2] += cpu_seconds(|| fresh = Mesh::new(vertices, &indices).expect("a valid mesh"));
        // The policy is at its worst just before it rebuilds.
        if frame % FRAMES_PER_SAMPLE != 0
            && policy.bloat() < 0.97 * MeshOptions::default().max_bloat
        {
            continue;
        }
        let rays = &Scatter::rays(vertices, &mut random, RAYS_PER_SAMPLE);
        let soup = Soup::numbered(fresh.triangles());
        soup.check_nearest(&soup.hits(&rays[0]), fresh.cast_ray(&rays[0]).as_ref())?;
        // A tree that is only refitted gets so slow that a few rays must do.
        let few = &rays[..RAYS_PER_SAMPLE / 40];
        assert!(few.iter().all(|ray| {
            [&policy, &refitted].iter().all(|mesh| mesh.cast_ray(ray) == fresh.cast_ray(ray))
        }));
        let entrants = [(&policy, &rays[..]), (&refitted, few), (&fresh, rays)];
        let microseconds = race(&mut entrants.map(|(mesh, rays)| {
            Box::new(move || time_singly(mesh, rays, RayKind::Diffuse) * 1e6 / rays.len() as f64)
                as Contestant<'_>
        }));
        for (worst, &own) in worst_rays.iter_mut().zip(&microseconds) {
            if own / microseconds[2] > worst[0] / worst[1] {
                *worst = [own, microseconds[2]];
            }
        }
    }
    eprintln!("  the policy rebuilt {rebuilds} times in {FRAMES} frames");
    let per_frame = updating.map(|seconds| seconds * 1e3 / FRAMES as f64);
    for (way, name) in ["policy", "refit"].into_iter().enumerate() {
        for (what, unit, [ours, peer]) in [
            ("update", "ms/frame", [per_frame[way], per_frame[2]]),
            ("rays", "µs/ray", worst_rays[way]),
        ] {
            let id = format!("mesh.scatter.{name}.{what}");
            if report.wants(&id) {
                report.record(
                    &id,
                    model.name,
                    Unit::Cost(unit),
                    ours,
                    ("ourselves, rebuilt every frame", peer),
                );
            }
        }
    }
    Ok(())
}
