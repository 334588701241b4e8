//! Meshes of long, thin triangles, as CAD and architecture have them.

use crate::Random;
use crate::meshes::{Indexed, lumpy_ball};
use crate::shapes::random_pose;
use ridgecast::{Pose, Vec3};
use std::f64::consts::TAU;

/// `side`² open pipes of radius 0.1 along z, from -50 to 50. They stand 0.5 apart, the first at zero.
pub fn pipes(side: u32, segments: u32) -> Indexed {
    let mut mesh = Indexed::default();
    for index in 0..side * side {
        let foot = Vec3::new(f64::from(index / side) * 0.5, f64::from(index % side) * 0.5, -50.0);
        add(&mut mesh, tube([0.1; 2], 100.0, 0.0, segments), &Pose::at(foot).expect("a place"));
    }
    mesh
}

/// `side`² copies of a ball, each stretched to a length of about 100, in a slanted bundle. With each one's pose and scale.
pub fn needles(ball: &Indexed, side: u32, place: Vec3) -> (Indexed, Vec<(Pose, Vec3)>) {
    let (slant, scale) = ([35.0, 35.0, 20.0], Vec3::new(0.1, 0.1, 50.0));
    let turned = |place| Pose::from_degrees(slant, place).expect("a place");
    let stretched =
        ball.0.iter().map(|at| Vec3::new(at.x * scale.x, at.y * scale.y, at.z * scale.z));
    let needle: Indexed = (stretched.collect(), ball.1.clone());
    let (mut mesh, mut copies) = (Indexed::default(), Vec::new());
    for index in 0..side * side {
        let foot = [f64::from(index / side) * 0.5, f64::from(index % side) * 0.5, 0.0];
        let pose = turned(turned(place).transform_point(foot));
        add(&mut mesh, needle.clone(), &pose);
        copies.push((pose, scale));
    }
    (mesh, copies)
}

/// The same triangles at a pose.
pub fn placed(mesh: Indexed, pose: &Pose) -> Indexed {
    (mesh.0.iter().map(|&vertex| pose.transform_point(vertex)).collect(), mesh.1)
}

/// A ring at zero, joined to one above it that is turned by `twist` radians.
pub fn tube(radii: [f64; 2], height: f64, twist: f64, segments: u32) -> Indexed {
    let ring = |radius: f64, z: f64, start: f64| {
        let angles = (0..segments).map(move |at| start + TAU * f64::from(at) / f64::from(segments));
        angles.map(move |angle| Vec3::new(radius * angle.cos(), radius * angle.sin(), z))
    };
    let strips = (0..segments).flat_map(|at| {
        let next = (at + 1) % segments;
        [[at, next, next + segments], [at, next + segments, at + segments]]
    });
    (ring(radii[0], 0.0, 0.0).chain(ring(radii[1], height, twist)).collect(), strips.collect())
}

/// A few parts that cross at random slants, at a random scale and place: bundles of pipes, cones, fans
/// and twisted towers, and sometimes an ordinary ball among them.
pub fn random_slivers(seed: u64) -> Indexed {
    let (mut random, mut mesh) = (Random::new(seed), Indexed::default());
    for _ in 0..random.integer(1..=3) {
        let part = match random.integer(0..=3) {
            0 => tube([30.0, 0.0], random.pick(&[0.0, 60.0]), 0.0, 400),
            1 => tube([3.0, 3.0], 80.0, 2.0, 150),
            _ => pipes(random.pick(&[1, 2, 4]), 12),
        };
        let place = random.direction() * random.pick(&[0.0, 1.0, 70.0]);
        add(&mut mesh, part, &random_pose(&mut random, place));
    }
    if random.chance(0.5) {
        add(&mut mesh, lumpy_ball(&mut random, 4), &Pose::IDENTITY);
    }
    let scale: f64 = random.pick(&[1e-4, 1.0, 1e4]);
    let place = Vec3::from(random.pick(&[[0.0; 3], [500_000.3, 4_262_496.0, 900.0]]));
    mesh.0.iter_mut().for_each(|vertex| *vertex = *vertex * scale + place * scale.min(1.0));
    mesh
}

fn add(whole: &mut Indexed, part: Indexed, pose: &Pose) {
    let ((vertices, triangles), first) = (placed(part, pose), whole.0.len() as u32);
    whole.0.extend(vertices);
    whole.1.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
}
