//! `mesh.slivers.*`: a bundle of long pipes that lies at a slant.

use super::rays::time_singly;
use crate::Failure;
use crate::embree::{self, Embree, pack};
use crate::report::{Report, Unit};
use crate::scenes::meshes::narrow;
use crate::scenes::rays::{Camera, RayKind, Stage};
use crate::timing::{Contestant, cpu_seconds, race};
use ridgecast::{Convex, Geometry, Mesh, Pose, Ray, Vec3, distance};
use testkit::Random;
use testkit::oracle::Soup;
use testkit::slivers::{pipes, placed};

const SIDE: u32 = 32;
const SEGMENTS: u32 = 32;
const RAYS: usize = 2000;

/// How many answers of each query are checked.
const CHECKED: usize = 50;

/// The pipes at one pose, with the places and directions of the queries turned alike.
struct Pipes {
    stage: Stage<Mesh>,
    pose: Pose,
    rays: Vec<Ray>,
}

/// One query from the start of a ray, which gives metres.
type Query<'a> = dyn Fn(&Mesh, &Pose, &Ray) -> Option<f64> + 'a;

impl Pipes {
    fn new(degrees: [f64; 3]) -> Result<Self, Failure> {
        let (pose, mut random) = (Pose::from_degrees(degrees, Vec3::ZERO)?, Random::new(0));
        let (vertices, triangles) = placed(pipes(SIDE, SEGMENTS), &pose);
        let (mesh, width) = (Mesh::new(&vertices, &triangles)?, f64::from(SIDE) / 2.0);
        let rays = (0..RAYS).map(|_| {
            let place =
                [random.real(0.0..width), random.real(0.0..width), random.real(-50.0..50.0)];
            let direction = pose.transform_vector(random.direction());
            Ray::new(narrow(pose.transform_point(place)), narrow(direction))
        });
        let (soup, camera) =
            (Soup::numbered(mesh.triangles()), Camera { eye: Vec3::X, target: Vec3::ZERO });
        let stage = Stage { name: "pipes", geometry: mesh, soup, camera, lift: 1e-3 };
        Ok(Self { stage, pose, rays: rays.collect::<Result<_, _>>()? })
    }

    fn time(&self, query: &Query<'_>, count: usize) -> f64 {
        let ask = |ray| query(&self.stage.geometry, &self.pose, ray);
        cpu_seconds(|| self.rays[..count].iter().filter_map(ask).sum::<f64>())
    }

    /// Brute force would take hours for two meshes. The answers differ by the rounding of the vertices.
    fn check_against(&self, other: &Self, name: &str, query: &Query<'_>) -> Result<(), Failure> {
        for index in 0..CHECKED {
            let [ours, expected] = [self, other]
                .map(|pipes| query(&pipes.stage.geometry, &pipes.pose, &pipes.rays[index]));
            if (ours.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() > 1e-3 {
                return Err(format!("{name} {index}: {ours:?} should be {expected:?}").into());
            }
        }
        Ok(())
    }
}

pub fn run(report: &mut Report, embree: Option<&Embree>) -> Result<(), Failure> {
    if !report.wants_some("mesh.slivers") {
        return Ok(());
    }
    let (upright, turned) = (Pipes::new([0.0; 3])?, Pipes::new([35.0, 35.0, 20.0])?);
    turned.stage.check_sample(&turned.rays);
    if let Some(embree) = embree.filter(|_| report.wants("mesh.slivers.rays")) {
        against_embree(report, embree, &turned);
    }
    if report.wants("mesh.slivers.turned") {
        against_upright(report, [&turned, &upright])?;
    }
    Ok(())
}

fn against_embree(report: &mut Report, embree: &Embree, Pipes { stage, rays, .. }: &Pipes) {
    let vertices: Vec<_> = stage.geometry.vertices().map(narrow).collect();
    let peer = embree.triangles(&vertices, stage.geometry.indices(), embree::Quality::High);
    let (peer, packed) = (peer.robust().build(), pack::<1>(rays));
    let distances = || packed.iter().map(|ray| peer.intersect(ray, false)[0]);
    let seconds = race(&mut [
        Box::new(|| time_singly(&stage.geometry, rays, RayKind::Diffuse)),
        Box::new(|| cpu_seconds(|| distances().sum::<f32>())),
    ]);
    stage.compare(rays, RayKind::Diffuse, &peer.0.name, distances());
    let [ours, theirs] = [0, 1].map(|side| seconds[side] * 1e6 / rays.len() as f64);
    report.record("mesh.slivers.rays", stage.name, Unit::Cost("µs"), ours, (&peer.0.name, theirs));
}

fn against_upright(report: &mut Report, both: [&Pipes; 2]) -> Result<(), Failure> {
    let (ball, (vertices, triangles)) = (Convex::sphere(0.05)?, pipes(2, SEGMENTS));
    let few_pipes = Mesh::new(&vertices, &triangles)?;
    let sweep = |mesh: &Mesh, _: &Pose, ray: &Ray| {
        let sweep = ball.at(Pose::at(ray.origin()).ok()?).moving(ray.direction() * 2.0).ok()?;
        mesh.sweep(&sweep).map(|impact| impact.fraction * 2.0)
    };
    // Four more pipes pass the bundle's side at some slant, without touching it. They are not quite
    // parallel to it, or the upright pipes would tie exactly and be spared all but the first.
    let gap = |mesh: &Mesh, pose: &Pose, ray: &Ray| {
        let Vec3 { x, y, z } = pose.inverse().transform_point(ray.origin());
        let beside = Pose::from_degrees([x * 11.0, 0.0, 2.0], [-1.5 - y / 8.0, y, z / 2.0]).ok()?;
        Some(distance(mesh, &Pose::IDENTITY, &few_pipes, &(*pose * beside)).ok()??.distance)
    };
    let queries: [(&str, usize, &Query<'_>); 4] = [
        ("rays", RAYS, &|mesh, _, ray| Some(mesh.cast_ray(ray)?.distance)),
        ("closest points", RAYS, &|mesh, _, ray| {
            Some(mesh.closest_point(ray.origin()).ok()??.distance)
        }),
        ("sweeps", RAYS, &sweep),
        ("distance", RAYS / 40, &gap),
    ];
    let mut record = |name: &str, count: usize, time: &dyn Fn(&Pipes) -> f64| {
        let seconds = race(&mut both.map(|pipes| Box::new(move || time(pipes)) as Contestant<'_>));
        let [turned, upright] = [0, 1].map(|side| seconds[side] * 1e6 / count as f64);
        let peer = ("the upright pipes", upright);
        report.record("mesh.slivers.turned", name, Unit::Cost("µs"), turned, peer);
    };
    record("ray batches", RAYS, &|Pipes { stage, rays, .. }| {
        let mut hits = vec![None; RAYS];
        cpu_seconds(|| stage.geometry.cast_rays(rays, &mut hits))
    });
    for (name, count, query) in queries {
        both[0].check_against(both[1], name, query)?;
        record(name, count, &|pipes| pipes.time(query, count));
    }
    Ok(())
}
