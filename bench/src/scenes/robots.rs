//! Legged robots among rocks, and the rays of their sensors.

use super::rays::ray;
use crate::Failure;
use ridgecast::{Convex, HeightField, Instance, Mesh, Pose, Ray, Scene, Vec3};
use testkit::Random;
use testkit::meshes::lumpy_ball;

/// A trunk, and four legs of three links each.
pub const LINKS: usize = 13;
pub const LINK_HALF_EXTENTS: [f64; 3] = [0.04, 0.04, 0.09];
pub const PIXELS: usize = 64 * 48;

/// The robots and rocks stand in the middle 256 m of the generated field.
const AREA: std::ops::Range<f64> = 384.0..640.0;

/// The pose of a robot whose feet are about on the ground.
pub fn standing(field: &HeightField, [x, y]: [f64; 2], heading: f64) -> Pose {
    let floor = field.height_at([x, y]).expect("the robot is on the field");
    Pose::from_degrees([0.0, 0.0, heading], [x, y, floor + 0.5]).expect("a valid pose")
}

/// The pose and scale of each link, with the legs swung by `phase`.
pub fn links(robot: Pose, phase: f64) -> [(Pose, [f64; 3]); LINKS] {
    std::array::from_fn(|link| {
        if link == LINKS - 1 {
            return (robot, [8.0, 3.0, 0.7]);
        }
        let (leg, joint) = (link / 3, (link % 3) as f64);
        let hip =
            [0.3 - 0.6 * (leg / 2) as f64, 0.17 - 0.34 * (leg % 2) as f64, -0.08 - 0.17 * joint];
        let swing = 25.0 * (phase + leg as f64 + 2.0 * joint).sin();
        (robot * Pose::from_degrees([0.0, swing, 0.0], hip).expect("a valid pose"), [1.0; 3])
    })
}

/// The field with 2,000 scaled rocks and 50,000 moving links, and each robot's pose.
pub fn crowded_field(field: &HeightField) -> Result<(Scene, Vec<Pose>), Failure> {
    let (mut scene, mut random) = (Scene::new()?, Random::new(3));
    let (vertices, triangles) = lumpy_ball(&mut random, 4);
    let reach = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max);
    let mut any_spot =
        || standing(field, [random.real(AREA), random.real(AREA)], random.real(0.0..360.0));
    let robots: Vec<_> = (0..50_000usize.div_ceil(LINKS)).map(|_| any_spot()).collect();
    let rocks: Vec<_> = (0..2000).map(|_| any_spot()).collect();
    let ids: Vec<_> = scene.update(|scene| {
        let ground = scene.add_geometry(field.clone())?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        let rock = scene.add_geometry(Mesh::new(&vertices, &triangles)?)?;
        for spot in rocks {
            let pose = spot.with_translation(spot.translation() - Vec3::Z * 0.4)?;
            scene.insert(
                Instance::fixed(rock, pose)
                    .scaled_by_axis([(); 3].map(|()| random.real(0.3..1.2) / reach)),
            )?;
        }
        let link = scene.add_geometry(Convex::cuboid(LINK_HALF_EXTENTS)?)?;
        let all = robots.iter().flat_map(|&robot| links(robot, 0.0)).take(50_000);
        all.map(|(pose, scale)| scene.insert(Instance::moving(link, pose).scaled_by_axis(scale)))
            .collect()
    })?;
    // The tree that is timed is one that has followed its boxes for a while.
    for step in 1..=10 {
        let moved = robots.iter().flat_map(|&robot| links(robot, 0.1 * f64::from(step)));
        scene.update(|scene| {
            ids.iter().zip(moved).try_for_each(|(&id, (pose, _))| scene.set_pose(id, pose))
        })?;
    }
    Ok((scene, robots))
}

/// A 64 × 48 camera on each robot's nose, 87° wide and tilted 20° down, in blocks of 4 × 4 pixels.
pub fn camera_rays(robots: &[Pose]) -> Vec<Ray> {
    let mount = Pose::from_degrees([0.0, 20.0, 0.0], [0.4, 0.0, 0.1]).expect("a valid pose");
    let pixel = 43.5f64.to_radians().tan() / 32.0;
    let of_camera = |camera: Pose| {
        (0..PIXELS).map(move |index| {
            let (column, row) = (index / 16 % 16 * 4 + index % 4, index / 256 * 4 + index / 4 % 4);
            let direction = [1.0, (31.5 - column as f64) * pixel, (23.5 - row as f64) * pixel];
            ray(camera.translation(), camera.transform_vector(direction))
        })
    };
    robots.iter().flat_map(|&robot| of_camera(robot * mount)).collect()
}

/// 17 × 11 probes, 10 cm apart, that look down on a robot.
pub fn probe_rays(robot: Pose) -> impl Iterator<Item = Ray> {
    let place =
        |index: i32| [f64::from(index % 17 - 8) * 0.1, f64::from(index / 17 - 5) * 0.1, 5.0];
    (0..187).map(move |index| ray(robot.transform_point(place(index)), -Vec3::Z))
}
