//! Contacts free what is sunk, and sweeps do not sink anything.

use proptest::prelude::*;
use ridgecast::{Convex, ConvexPair, Geometry, HeightField, Instance, Mesh, Pose, Scene, Vec3};
use testkit::ground::indexed;
use testkit::shapes::{Specimen, random_pose};
use testkit::solids::deepest;
use testkit::{Random, seeded};

/// 6 × 6 cells that are flat, stepped, rough or full of cliffs, some with holes or a thickness.
fn random_ground(random: &mut Random) -> HeightField {
    let (rise, is_stepped, holes) =
        (random.pick(&[0.0, 1.0, 1.0, 4.0]), random.chance(0.6), random.pick(&[0.0, 0.0, 0.08]));
    let height = |_| match random.real(0.0..1.0) {
        _ if random.chance(holes) => f32::NAN,
        share => (rise * if is_stepped { share.round() } else { share }) as f32,
    };
    let field = HeightField::new((0..49).map(height).collect(), [7, 7], 1.0).unwrap();
    field.with_thickness(random.pick(&[f64::INFINITY, f64::INFINITY, f64::INFINITY, 1.5])).unwrap()
}

/// Near the ground or its rim, and often on a grid.
fn random_place(random: &mut Random) -> Pose {
    let place = [random.real(-0.7..6.7), random.real(-0.7..6.7), random.real(-1.5..1.5)];
    let place = if random.chance(0.5) { place.map(|at| (4.0 * at).round() / 4.0) } else { place };
    if random.chance(0.4) { Pose::at(place).unwrap() } else { random_pose(random, place.into()) }
}

/// A shape of one kind, less `shrink` on every side.
fn solid(kind: i64, [a, b, c]: [f64; 3], shrink: f64) -> Convex {
    match kind {
        0 => Convex::sphere(a - shrink),
        1 => Convex::capsule(a - shrink, b),
        2 => Convex::cylinder(a - shrink, b - shrink),
        _ => Convex::cuboid([a - shrink, b - shrink, c - shrink]),
    }
    .unwrap()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn pushes_by_the_deepest_contact_free_any_shape(seed: u64) {
        let mut random = Random::new(seed);
        let (ground, start, mut manifolds) = (random_ground(&mut random), random_place(&mut random), Vec::new());
        let scale = random.pick(&[0.5, 1.0, 2.0]);
        let (shape, mut pose) = (Specimen::random(&mut random, scale).shape, start);
        let is_free = (0..40).any(|_| {
            ground.contacts(&shape.at(pose), &mut manifolds);
            let pushes = manifolds.iter().map(|manifold| (manifold.deepest().depth, manifold.normal));
            let Some((depth, normal)) = pushes.max_by(|one, other| one.0.total_cmp(&other.0)) else {
                return !ground.overlaps(&shape.at(pose));
            };
            pose = pose.with_translation(pose.translation() + normal * (depth + 1e-5)).unwrap();
            // In a shaft that is exactly as wide as the shape, that overshoot is all the depth left.
            depth < 2e-5
        });
        prop_assert!(is_free, "{seed} {shape:?} at {pose:?}: {manifolds:?}");
    }

    #[test]
    fn a_shape_that_overlaps_when_shrunk_is_at_least_that_deep(seed: u64) {
        let mut random = Random::new(seed);
        let (ground, pose, mut manifolds) = (random_ground(&mut random), random_place(&mut random), Vec::new());
        let (kind, sizes) = (random.integer(0..=4), [(); 3].map(|()| random.pick(&[0.25, 0.5, 0.7, 1.0])));
        let (vertices, triangles) = indexed(&ground);
        let vertices: Vec<_> = vertices.iter().map(|at| Vec3 { z: at.z.max(0.0), ..*at }).collect();
        for geometry in [&ground as &dyn Geometry, &Mesh::new(&vertices, &triangles).unwrap()] {
            geometry.contacts(&solid(kind, sizes, 0.0).at(pose), &mut manifolds);
            for shrink in [0.01, 0.05, 0.12, 0.24] {
                let is_deep_enough = deepest(&manifolds).is_some_and(|depth| depth >= shrink - 1e-5);
                prop_assert!(is_deep_enough || !geometry.overlaps(&solid(kind, sizes, shrink).at(pose)), "{seed} {shrink} {manifolds:?}");
            }
        }
    }
}

#[test]
fn a_box_at_a_rim_takes_the_shortest_way_out() {
    let (flat, mut manifolds) = (HeightField::new(vec![0.0; 16], [4, 4], 1.0).unwrap(), Vec::new());
    let plank = Convex::cuboid([0.25, 1.0, 0.5]).unwrap();
    flat.contacts(&plank.at(Pose::at([0.75, 3.25, -0.75]).unwrap()), &mut manifolds);
    assert!(manifolds.iter().all(|manifold| manifold.normal == Vec3::Y), "{manifolds:?}");
    assert!((deepest(&manifolds).unwrap() - 0.75).abs() < 1e-9);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_sweep_stops_without_overlap_however_far_it_comes_or_is(seed: u64) {
        let mut random = Random::new(seed);
        let (cell, far) = (random.pick(&[1.0, 1e3]), random.pick(&[0.0, 0.0, 4e6, 1e9]));
        let heights = (0..49).map(|_| random.real(0.0..cell) as f32).collect();
        let field = HeightField::new(heights, [7, 7], ridgecast::Lattice::new([far; 2], [cell; 2])).unwrap();
        let ((vertices, triangles), target) = (indexed(&field), Vec3::new(far + 3.1 * cell, far + 2.7 * cell, 0.0));
        let mut scene = Scene::new().unwrap();
        scene.update(|scene| {
            let block = scene.add_geometry(Convex::cuboid([cell; 3])?)?;
            scene.insert(Instance::fixed(block, Pose::from_degrees([10.0, 20.0, 30.0], target)?))
        }).unwrap();
        let shape = Specimen::random(&mut random, 0.5).shape;
        let way = (Vec3::Z * 4.0 + random.direction()) * cell * random.pick(&[1.0, 1e3]);
        let (start, motion) = (random_pose(&mut random, target + way), way * -1.1);
        for geometry in [&field as &dyn Geometry, &Mesh::new(&vertices, &triangles).unwrap(), &scene] {
            let fraction = geometry.sweep(&shape.at(start).moving(motion).unwrap()).unwrap().fraction;
            let stop = shape.at(start.with_translation(start.translation() + motion * fraction).unwrap());
            prop_assert!(!geometry.overlaps(&stop), "{seed} {stop:?}");
            prop_assert!(geometry.overlaps(&stop.with_margin(1e-7 + 1e-11 * way.length() + 2e-14 * far).unwrap()), "{seed} {stop:?}");
        }
    }
}

/// The depth of a point in a hull is its distance from the nearest face.
#[test]
fn large_hulls_keep_their_tolerance_near_the_centre() {
    let mut random = Random::new(3);
    for count in [100, 1000, 5000] {
        let points: Vec<_> = (0..count).map(|_| random.direction()).collect();
        let (hull, ball) = (Convex::hull(&points).unwrap(), Convex::sphere(0.1).unwrap());
        let ridgecast::internals::state::Dimensions::Hull { triangles, .. } =
            ridgecast::internals::state::dimensions(&hull)
        else {
            panic!("not a hull")
        };
        for offset in [0.0, 1e-3, 0.02, 0.1] {
            let centre = random.direction() * offset;
            let to_faces = triangles
                .iter()
                .map(|&[a, b, c]| (b - a).cross(c - a).normalize().dot(a - centre).abs());
            let expected = to_faces.fold(f64::MAX, f64::min) + 0.1;
            let manifold = ConvexPair::default()
                .contacts(&hull.at(Pose::IDENTITY), &ball.at(Pose::at(centre).unwrap()))
                .unwrap();
            assert!(
                (manifold.deepest().depth - expected).abs() < 1e-7,
                "{count} {offset} {expected} {manifold:?}"
            );
        }
    }
}
