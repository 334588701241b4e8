//! Signed distances and turning sweeps, against every triangle and many moments.

use proptest::prelude::*;
use ridgecast::{
    Convex, ConvexPair, Geometry, HeightField, Instance, Landscape, Lattice, Mesh, Pose,
    QueryOptions, Recipe, Scene, Terrain, Vec3,
};
use testkit::ground::triangles_of;
use testkit::meshes::lumpy_ball;
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::solids::{Pieces, winding_number};
use testkit::{Random, seeded};

fn terrain(seed: u64) -> Terrain {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, seed);
    (recipe.feature_size, recipe.cell_size, recipe.relief) = (4, 1.0, 1.5);
    Terrain::new(recipe).unwrap()
}

fn floor() -> HeightField {
    HeightField::new(vec![0.0; 21 * 21], [21, 21], Lattice::new([-5.0; 2], [0.5; 2])).unwrap()
}

/// The terrain at twice its size and mirrored, with one point left where it was.
fn mirrored_about(terrain: &Terrain, point: Vec3) -> Scene {
    let (mut scene, pose) =
        (Scene::new().unwrap(), Pose::at([3.0 * point.x, -point.y, -point.z]).unwrap());
    let ground = scene.update(|scene| scene.add_geometry(terrain.clone())).unwrap();
    scene
        .update(|scene| {
            scene.insert(Instance::fixed(ground, pose).scaled_by_axis([-2.0, 2.0, 2.0]))
        })
        .unwrap();
    scene
}

fn check_signed(geometry: &dyn Geometry, point: Vec3, expected: f64) {
    let found = geometry.signed_distance(point).unwrap().unwrap();
    assert!((found.distance - expected).abs() < 1e-6, "{found:?} {expected}");
    assert!((found.point + found.gradient * found.distance - point).length() < 1e-9, "{found:?}");
    let on_surface = geometry.signed_distance(found.point).unwrap().unwrap();
    assert!(
        on_surface.distance.abs() < 1e-6 && (on_surface.gradient.length() - 1.0).abs() < 1e-12,
        "{on_surface:?}"
    );
}

fn pose_after(start: Pose, motion: Vec3, degrees: Vec3, fraction: f64) -> Pose {
    let half = (degrees.length() * fraction).to_radians() / 2.0;
    let axis = degrees.normalize() * half.sin();
    let turn = Pose::from_quaternion([axis.x, axis.y, axis.z, half.cos()], Vec3::ZERO).unwrap();
    (turn * start).with_translation(start.translation() + motion * fraction).unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn signed_distances_are_those_of_every_triangle(seed: u64) {
        let (mut random, terrain, dot) = (Random::new(seed), terrain(seed), Convex::sphere(0.0).unwrap());
        let to_sheet = |soup: &Soup, point: Vec3| Pieces::new(soup, Vec3::ZERO).distance(&dot.at(Pose::at(point).unwrap()));
        let field = terrain.bake([17, 17]).unwrap();
        let (vertices, triangles) = lumpy_ball(&mut random, 3);
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        let (middle, size) = mesh.bounds().map(|bounds| (bounds.centre(), bounds.size().length())).unwrap();
        for _ in 0..10 {
            let [x, y, rise] = [7.0..9.0, 7.0..9.0, -3.0..3.0].map(|span| random.real(span));
            let point = Vec3::new(x, y, field.height_at([x, y]).unwrap() + rise);
            let expected = to_sheet(&triangles_of(&field), point).copysign(rise);
            check_signed(&field, point, expected);
            check_signed(&terrain, point, expected);
            check_signed(&mirrored_about(&terrain, point), point, 2.0 * expected);

            let point = middle + random.direction() * (size * random.real(0.0..0.5));
            let sign = if winding_number(mesh.triangles(), point).abs() > 0.5 { -1.0 } else { 1.0 };
            check_signed(&mesh, point, sign * to_sheet(&Soup::numbered(mesh.triangles()), point));
        }
    }

    #[test]
    fn a_scene_gives_the_least_signed_distance_of_its_instances(seed: u64) {
        let (mut random, mut scene) = (Random::new(seed), Scene::new().unwrap());
        let half = Vec3::new(1.0, 0.7, 0.4);
        let shapes = [Convex::cuboid(half), Convex::capsule(0.5, 1.0), Convex::cylinder(0.8, 0.5)].map(Result::unwrap);
        let poses = [(); 3].map(|()| { let at = random.direction() * 0.5; random_pose(&mut random, at) });
        scene.update(|scene| {
            let ground = scene.add_geometry(floor())?;
            scene.insert(Instance::fixed(ground, Pose::IDENTITY).in_group(1))?;
            shapes.iter().zip(poses).try_for_each(|(shape, pose)| {
                let geometry = scene.add_geometry(shape.clone())?;
                scene.insert(Instance::fixed(geometry, pose)).map(drop)
            })
        }).unwrap();
        let of_box = |beyond: &[f64]| {
            let most = beyond.iter().copied().fold(f64::MIN, f64::max);
            beyond.iter().map(|each| each.max(0.0).powi(2)).sum::<f64>().sqrt() + most.min(0.0)
        };
        let points: Vec<_> = (0..100).map(|_| random.direction() * random.real(0.0..2.0)).collect();
        let (mut all, mut without_ground) = (Vec::new(), Vec::new());
        scene.signed_distances(&points, &mut all).unwrap();
        scene.signed_distances_with(&points, &QueryOptions::default().excluding_group(1), &mut without_ground).unwrap();
        for ((&point, all), without_ground) in points.iter().zip(all).zip(without_ground) {
            let [a, b, c] = poses.map(|pose| pose.inverse().transform_point(point));
            let least = of_box(&[a.x.abs() - half.x, a.y.abs() - half.y, a.z.abs() - half.z])
                .min((b - Vec3::Z * b.z.clamp(-1.0, 1.0)).length() - 0.5)
                .min(of_box(&[c.x.hypot(c.y) - 0.8, c.z.abs() - 0.5]));
            prop_assert!((without_ground.unwrap().distance - least).abs() < 1e-6, "{without_ground:?} {least}");
            prop_assert!((all.unwrap().distance - least.min(point.z)).abs() < 1e-6);
        }
    }

    #[test]
    fn a_turning_sweep_stops_at_its_first_touch(seed: u64) {
        let (mut random, terrain) = (Random::new(seed), terrain(seed));
        let field = terrain.bake([17, 17]).unwrap();
        let (vertices, triangles) = testkit::ground::indexed(&field);
        let (mesh, mut scene) = (Mesh::new(&vertices, &triangles).unwrap(), Scene::new().unwrap());
        let middle = Vec3::new(8.0, 8.0, field.height_at([8.0, 8.0]).unwrap());
        let (rock, rock_pose) = (Specimen::random(&mut random, 1.0).shape, random_pose(&mut random, middle));
        scene.update(|scene| {
            let [ground, rock] = [scene.add_geometry(field.clone())?, scene.add_geometry(rock)?];
            scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
            scene.insert(Instance::fixed(rock, rock_pose))
        }).unwrap();
        let mirrored = mirrored_about(&terrain, middle);
        for geometry in [&field as &dyn Geometry, &terrain, &mesh, &scene, &mirrored] {
            let shape = Specimen::random(&mut random, 1.0).shape;
            let at = middle + Vec3::Z * random.real(1.0..3.0);
            let (start, skin) = (random_pose(&mut random, at), random.pick(&[0.0, 0.05]));
            let (motion, degrees) = (random.direction() * random.real(0.0..2.0), random.direction() * random.real(1.0..900.0));
            let gap = |fraction: f64| {
                let pose = pose_after(start, motion, degrees, fraction);
                ridgecast::distance(geometry, &Pose::IDENTITY, &shape, &pose).unwrap().unwrap().distance
            };
            if gap(0.0) <= skin {
                continue;
            }
            let sweep = shape.at(start).with_margin(skin).unwrap().moving(motion).unwrap();
            let stop = geometry.sweep(&sweep.turning(degrees).unwrap()).map(|impact| impact.fraction);
            prop_assert!(stop.is_none_or(|stop| (gap(stop) - skin).abs() < 1e-6), "{stop:?} {shape:?}");
            prop_assert!((0..100).all(|moment| gap(stop.unwrap_or(1.0) * f64::from(moment) / 100.0) > 0.998 * skin));
        }
    }

    #[test]
    fn two_shapes_may_both_turn(seed: u64) {
        let mut random = Random::new(seed);
        let movers = [-1.0, 1.0].map(|side| {
            let start = random_pose(&mut random, Vec3::X * (4.0 * side));
            (Specimen::random(&mut random, 1.0).shape, start, Vec3::X * (-4.0 * side), random.direction() * 170.0)
        });
        let at = |fraction: f64| movers.each_ref().map(|(shape, start, motion, degrees)| shape.at(pose_after(*start, *motion, *degrees, fraction)));
        let gap = |fraction: f64| { let [first, second] = at(fraction); ConvexPair::default().distance(&first, &second).distance };
        let [first, second] = movers.each_ref().map(|(shape, start, motion, degrees)| {
            shape.at(*start).moving_to(pose_after(*start, *motion, *degrees, 1.0)).unwrap()
        });
        let stop = ConvexPair::default().impact(&first, &second).map(|impact| impact.fraction);
        prop_assert!(stop.is_none_or(|stop| gap(stop) < 1e-6));
        prop_assert!((0..200).all(|moment| gap(stop.unwrap_or(1.0) * f64::from(moment) / 200.0) > 0.0));
    }
}

#[test]
fn a_fast_blade_cannot_pass_through_a_wire() {
    let (blade, wire) =
        (Convex::cuboid([1.0, 1e-6, 1e-3]).unwrap(), Convex::capsule(1e-6, 1.0).unwrap());
    let spin = blade.at(Pose::at([0.0, -0.9, 0.0]).unwrap()).moving(Vec3::ZERO).unwrap();
    let impact = wire.sweep(&spin.turning([0.0, 0.0, 3600.0]).unwrap()).unwrap();
    assert!((impact.fraction * 3600.0 - 90.0).abs() < 1e-3 && impact.normal.x > 0.999);
    assert!(spin.turning([f64::NAN, 0.0, 0.0]).is_err());
}

#[test]
fn a_shape_at_rest_can_yaw_and_roll_but_not_tip_into_the_floor() {
    let (floor, body, wheel) =
        (floor(), Convex::cuboid([0.4, 0.25, 0.1]).unwrap(), Convex::cylinder(0.1, 0.05).unwrap());
    for (height, skin) in [(0.11, 0.01), (0.105, 0.01), (0.100_001, 0.0)] {
        let stop = |shape: &Convex, roll: f64, degrees: [f64; 3]| {
            let placed =
                shape.at(Pose::from_degrees([roll, 0.0, 0.0], [0.1, 0.2, height]).unwrap());
            let sweep = placed.with_margin(skin).unwrap().moving([2.0, 0.0, 0.0]).unwrap();
            floor.sweep(&sweep.turning(degrees).unwrap()).map(|impact| impact.fraction)
        };
        assert_eq!(
            (stop(&body, 0.0, [0.0, 0.0, 270.0]), stop(&wheel, 90.0, [0.0, 1100.0, 0.0])),
            (None, None)
        );
        assert!(stop(&body, 0.0, [0.0, 30.0, 0.0]).unwrap() < 1e-4);
    }
}

#[test]
fn on_a_surface_the_gradient_is_its_outward_normal() {
    let cube = Convex::cuboid([1.0; 3]).unwrap();
    let (vertices, mut triangles) = testkit::meshes::skin_of(&[[0, 0, 0]]);
    let gradient = |geometry: &dyn Geometry, point: [f64; 3]| {
        geometry.signed_distance(point.into()).unwrap().unwrap().gradient
    };
    assert_eq!(
        (gradient(&floor(), [0.0; 3]), gradient(&cube, [0.2, -1.0, 0.1])),
        (Vec3::Z, -Vec3::Y)
    );
    for _ in 0..2 {
        assert_eq!(gradient(&Mesh::new(&vertices, &triangles).unwrap(), [0.0, 0.3, 0.6]), -Vec3::X);
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    let message =
        cube.signed_distances(&[Vec3::ZERO, Vec3::X * f64::NAN], &mut Vec::new()).unwrap_err();
    assert!(message.to_string().contains("point 1"));
}
