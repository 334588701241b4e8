//! Collisions on which other libraries have failed, each with its known answer.

use proptest::prelude::*;
use ridgecast::limits::MAX_MANIFOLDS;
use ridgecast::{
    Convex, ConvexPair, Geometry, HeightField, Landscape, Manifold, Mesh, Part, Placed, Pose,
    QueryOptions, Recipe, Terrain, Vec3, distance, intersects,
};
use std::sync::atomic::{AtomicUsize, Ordering};
use testkit::ground::{indexed, triangles_of};
use testkit::meshes::{skin_of, unshared};
use testkit::shapes::Specimen;
use testkit::solids::{Pieces, deepest};
use testkit::{Random, seeded};

fn at(shape: &Convex, place: impl Into<Vec3>) -> Placed<'_> {
    shape.at(Pose::at(place).unwrap())
}

fn field(side: usize, cell: f64, height: impl Fn(f64, f64) -> f64) -> HeightField {
    let sample = |index: usize| {
        height((index % side) as f64 * cell, (side - 1 - index / side) as f64 * cell)
    };
    HeightField::new((0..side * side).map(|index| sample(index) as f32).collect(), [side; 2], cell)
        .unwrap()
}

fn as_mesh(field: &HeightField) -> Mesh {
    let (vertices, triangles) = indexed(field);
    Mesh::new(&vertices, &triangles).unwrap()
}

fn rough(side: usize) -> HeightField {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 3);
    (recipe.cell_size, recipe.feature_size, recipe.relief, recipe.roughness) = (1.0, 32, 4.0, 0.6);
    Terrain::new(recipe).unwrap().bake([side; 2]).unwrap()
}

fn contacts(geometry: &dyn Geometry, shape: &Placed<'_>) -> Vec<Manifold> {
    let mut manifolds = Vec::new();
    geometry.contacts(shape, &mut manifolds);
    manifolds
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} should be {expected}");
}

#[test]
fn a_level_capsule_sweep_hits_a_hillside_as_on_the_mesh() {
    let (hill, capsule) = (
        field(33, 1.0, |x, y| 0.5 * x + 0.1 * (y * 0.9).sin()),
        Convex::capsule(0.4, 0.5).unwrap(),
    );
    let sweep = at(&capsule, [2.0, 16.0, 8.0]).moving([25.0, 0.0, 0.0]).unwrap();
    let (on_field, on_mesh) = (hill.sweep(&sweep).unwrap(), as_mesh(&hill).sweep(&sweep).unwrap());
    assert_near(on_field.fraction, on_mesh.fraction, 1e-12);
    assert_near((on_field.normal - on_mesh.normal).length(), 0.0, 1e-6);
}

#[test]
fn a_grazing_sweep_ends_at_the_first_touch() {
    let (ground, capsule) = (rough(129), Convex::capsule(0.4, 0.5).unwrap());
    let (pieces, top) =
        (Pieces::new(&triangles_of(&ground), Vec3::ZERO), ground.bounds().unwrap().max().z);
    for row in [20.3, 64.0, 99.9] {
        let (start, motion) = (Vec3::new(5.0, row, top + 1.0), Vec3::new(100.0, 3.0, -9.0));
        let fraction = ground.sweep(&at(&capsule, start).moving(motion).unwrap()).unwrap().fraction;
        assert_near(fraction, pieces.first_touch(at(&capsule, start), motion).unwrap(), 1e-9);
        let resting = at(&capsule, start + motion * fraction).with_margin(0.01).unwrap();
        assert!((-1e-9..=0.0).contains(&deepest(&contacts(&ground, &resting)).unwrap()));
    }
}

#[test]
fn fast_and_small_things_do_not_tunnel() {
    let (flat, pellet) = (field(5, 1.0, |_, _| 0.0), Convex::sphere(0.1).unwrap());
    let drop = at(&pellet, [2.0, 2.0, 10.0]).moving([0.0, 0.0, -100.0]).unwrap();
    for impact in [flat.sweep(&drop), as_mesh(&flat).sweep(&drop)].map(Option::unwrap) {
        assert_near(impact.fraction, 0.099, 1e-12);
        assert_eq!(impact.normal, Vec3::Z);
    }

    let ball = Convex::sphere(0.5).unwrap();
    let [left, right] = [-1.0, 1.0]
        .map(|side| at(&ball, Vec3::X * 5.0 * side).moving(Vec3::X * -10.0 * side).unwrap());
    let meeting = ConvexPair::default().impact(&left, &right).unwrap();
    assert_near(meeting.fraction, 0.45, 1e-12);
    assert_near(meeting.point.length(), 0.0, 1e-10);

    let onto_slab = at(&ball, [3.0, -7.0, 510.0]).moving([0.0, 0.0, -20.0]).unwrap();
    assert_near(
        Convex::cuboid([500.0; 3]).unwrap().sweep(&onto_slab).unwrap().fraction * 20.0,
        9.5,
        1e-9,
    );
}

#[test]
fn a_sweep_of_no_length_tells_whether_it_overlaps() {
    let (flat, cube) = (field(5, 1.0, |_, _| 0.0), Convex::cuboid([0.5; 3]).unwrap());
    let fraction = |geometry: &dyn Geometry, z: f64, skin: f64| {
        let sweep = at(&cube, [0.7, 0.7, z]).with_margin(skin).unwrap().moving(Vec3::ZERO).unwrap();
        geometry.sweep(&sweep).map(|impact| impact.fraction)
    };
    for geometry in [&flat as &dyn Geometry, &as_mesh(&flat), &cube] {
        assert_eq!([fraction(geometry, 0.3, 0.0), fraction(geometry, 0.3, 0.1)], [Some(0.0); 2]);
        assert_eq!(fraction(geometry, 1.5, 0.0), None);
    }
    assert_eq!(fraction(&flat, -50.0, 0.0), Some(0.0));
}

#[test]
fn a_resting_shape_with_a_skin_slides_the_whole_way() {
    for slope in [0.0, 0.3] {
        let (ramp, normal) =
            (field(33, 1.0, |x, _| slope * x), Vec3::new(-slope, 0.0, 1.0).normalize());
        let shapes = [
            (Convex::capsule(0.4, 0.5), 0.4 + 0.5 * normal.z),
            (Convex::cuboid([0.5; 3]), 0.5 * (normal.z - normal.x)),
        ];
        for ((shape, reach), gap) in
            shapes.iter().flat_map(|shape| [0.0, 0.004, 0.01].map(|gap| (shape, gap)))
        {
            let start = at(
                shape.as_ref().unwrap(),
                Vec3::new(3.0, 3.0, 3.0 * slope) + normal * (reach + gap),
            );
            let sweep = |motion: [f64; 3]| start.with_margin(0.01).unwrap().moving(motion).unwrap();
            for geometry in [&ramp as &dyn Geometry, &as_mesh(&ramp)] {
                assert_eq!(geometry.sweep(&sweep([20.0, 7.0, 20.0 * slope])), None);
                assert_near(geometry.sweep(&sweep([0.0, 0.0, -1.0])).unwrap().fraction, 0.0, 1e-6);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_flat_ramp_gives_its_face_normal_only(seed: u64) {
        let mut random = Random::new(seed);
        let (slope, scale) = (random.pick(&[0.0, 0.25, 0.3, 2.0]), random.pick(&[1e-4, 1.0, 1e4]));
        let (ramp, normal) = (field(17, scale, |x, _| slope * x), Vec3::new(-slope, 0.0, 1.0).normalize());
        let (vertices, triangles) = unshared(&triangles_of(&ramp).triangles);
        let size = scale * random.pick(&[0.1, 1.0, 2.0]);
        let mut specimen = Specimen::random(&mut random, size);
        let [x, y] = [(); 2].map(|()| scale * (8.0 + random.pick(&[0.0, 1e-3, 0.5, 1.0]) * random.real(-1.0..1.0)));
        specimen.pose = testkit::shapes::random_pose(&mut random, Vec3::new(x, y, 0.0));
        let depth = (specimen.reach(normal) + specimen.reach(-normal)) * random.pick(&[0.001, 0.02, 0.4]);
        prop_assume!(depth > 1e-5 * scale);
        let sunk = specimen.moved(Vec3::Z * ((specimen.reach(-normal) - depth) / normal.z));
        for (geometry, is_solid) in [(&ramp as &dyn Geometry, true), (&Mesh::new(&vertices, &triangles).unwrap(), false)] {
            let manifolds = contacts(geometry, &sunk.shape.at(sunk.pose));
            prop_assert_eq!(manifolds.len(), 1, "{:?} {:?}", sunk, manifolds);
            prop_assert!((manifolds[0].normal - normal).length() < 1e-5, "{sunk:?} {manifolds:?}");
            // A sheet touches only what passes through it, and the lowest point may be elsewhere.
            let error = depth - manifolds[0].deepest().depth;
            prop_assert!(error > -2e-5 * scale && (error < 2e-5 * scale || !is_solid), "{depth} {sunk:?} {manifolds:?}");
        }
    }
}

#[test]
fn the_brink_of_a_cliff_does_not_push_sideways() {
    let (vertices, triangles) = skin_of(&[[0, 0, -1], [1, 0, -1], [0, 1, -1], [1, 1, -1]]);
    let (block, table) = (Mesh::new(&vertices, &triangles).unwrap(), field(3, 1.0, |_, _| 0.0));
    let cliff = field(9, 0.5, |x, _| if x > 2.0 { -9.0 } else { 0.0 });
    let (cube, ball) = (Convex::cuboid([0.3; 3]).unwrap(), Convex::sphere(0.3).unwrap());
    for (shape, last, tilt) in [(&cube, 2.2, 0.0), (&cube, 2.2, -0.2), (&ball, 2.0, 0.0)] {
        for x in (0..=200).map(|step| last - f64::from(step) * 0.005) {
            for geometry in [&block as &dyn Geometry, &table, &cliff] {
                let manifolds = contacts(
                    geometry,
                    &shape.at(Pose::from_degrees([0.0, tilt, 0.0], [x, 0.9, 0.28]).unwrap()),
                );
                assert!(
                    !manifolds.is_empty() && manifolds.iter().all(|each| each.normal.z > 0.999),
                    "{x} {manifolds:?}"
                );
            }
        }
    }
}

#[test]
fn a_ridge_a_valley_and_a_rim_give_their_own_normals() {
    let ball = Convex::sphere(0.5).unwrap();
    let normals = |ground: &HeightField, place: [f64; 3]| -> Vec<Vec3> {
        contacts(ground, &at(&ball, place)).iter().map(|manifold| manifold.normal).collect()
    };
    let [ridge, valley] = [-1.0, 1.0].map(|side| field(9, 1.0, |x, _| side * (x - 4.0).abs()));
    assert_eq!(normals(&ridge, [4.0, 4.2, 0.45]), [Vec3::Z]);
    let sides = normals(&valley, [4.0, 4.2, 0.65]);
    assert!(sides.len() == 2 && (sides[0] + sides[1]).normalize() == Vec3::Z);
    assert_near((normals(&valley, [-0.4, 4.0, -3.0])[0] + Vec3::X).length(), 0.0, 1e-9);
}

#[test]
fn buried_shapes_are_pushed_up() {
    let (capsule, pea) = (Convex::capsule(0.4, 0.5).unwrap(), Convex::sphere(0.02).unwrap());
    let flat = field(3, 1.0, |_, _| 0.0);
    for (shape, z, depth) in [(&capsule, -5.0, 5.9), (&pea, -0.03, 0.05)] {
        for place in [[1.0, 1.0, z], [0.1, 0.7, z], [0.5, 0.5, z]] {
            let manifolds = contacts(&flat, &at(shape, place));
            assert!(
                flat.overlaps(&at(shape, place))
                    && manifolds.iter().all(|each| each.normal == Vec3::Z)
            );
            assert_near(deepest(&manifolds).unwrap(), depth, 1e-12);
        }
    }
    let (ground, mut random) = (rough(33), Random::new(5));
    for _ in 0..2000 {
        let [x, y] = [(); 2].map(|()| random.real(3.0..29.0));
        let specimen = Specimen::random(&mut random, 0.5);
        let place = Vec3::new(x, y, ground.height_at([x, y]).unwrap() - random.real(0.6..5.0));
        let manifolds =
            contacts(&ground, &specimen.shape.at(testkit::shapes::random_pose(&mut random, place)));
        assert!(
            !manifolds.is_empty() && manifolds.iter().all(|each| each.normal.z > 0.3),
            "{manifolds:?}"
        );
    }
}

#[test]
fn ground_with_a_thickness_has_a_cave_below() {
    let (roof, ball) =
        (field(5, 1.0, |_, _| 0.0).with_thickness(2.0).unwrap(), Convex::cuboid([0.5; 3]).unwrap());
    assert!(!roof.overlaps(&at(&ball, [2.0, 2.0, -3.0])));
    let manifolds = contacts(&roof, &at(&ball, [2.1, 2.4, -2.25]));
    assert_eq!(
        (manifolds.len(), manifolds[0].normal, manifolds[0].deepest().depth),
        (1, -Vec3::Z, 0.25)
    );
    let jump = at(&ball, [2.0, 2.0, -4.5]).moving([0.0, 0.0, 4.0]).unwrap();
    assert_near(roof.sweep(&jump).unwrap().fraction, 0.5, 1e-12);
}

#[test]
fn a_large_box_on_a_dense_field_keeps_the_deepest_contact() {
    let ground = field(101, 0.1, |x, y| 0.02 * (7.0 * x).sin() * (9.0 * y).cos() + 0.001 * x);
    let (slab, (vertices, _)) = (Convex::cuboid([4.0, 4.0, 1.0]).unwrap(), indexed(&ground));
    let below = vertices.iter().filter(|at| (at.x - 5.05).abs() < 4.0 && (at.y - 5.05).abs() < 4.0);
    let highest = below.map(|at| at.z).fold(f64::MIN, f64::max);
    for geometry in [&ground as &dyn Geometry, &as_mesh(&ground)] {
        let manifolds = contacts(geometry, &at(&slab, [5.05, 5.05, 1.01]));
        assert!(manifolds.len() <= MAX_MANIFOLDS);
        assert_near(deepest(&manifolds).unwrap(), highest - 0.01, 2e-4);
    }
}

#[test]
fn a_box_on_flat_ground_stands_on_its_corners() {
    let (flat, cube) = (field(17, 0.25, |_, _| 0.0), Convex::cuboid([0.5; 3]).unwrap());
    let manifolds =
        contacts(&flat, &cube.at(Pose::from_degrees([0.0, 0.0, 20.0], [2.0, 2.1, 0.49]).unwrap()));
    assert_eq!((manifolds.len(), manifolds[0].contacts().len()), (1, 4));
    for contact in manifolds[0].contacts() {
        assert_near((contact.points[1] - Vec3::new(2.0, 2.1, -0.01)).length(), 0.5f64.sqrt(), 1e-9);
    }
}

#[test]
fn cubes_face_to_face() {
    let cube = Convex::cuboid([1.0; 3]).unwrap();
    let corners: Vec<[f64; 3]> =
        (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })).collect();
    for shape in [&cube, &Convex::hull(&corners).unwrap()] {
        let manifolds = contacts(shape, &at(shape, [1.9999, 0.0, 0.0]));
        assert_eq!((manifolds[0].contacts().len(), manifolds[0].normal), (4, Vec3::X));
        manifolds[0]
            .contacts()
            .iter()
            .for_each(|contact| assert_near(contact.depth, 0.0001, 1e-12));

        let turn = Pose::from_degrees([17.0, 41.0, -73.0], Vec3::ZERO).unwrap();
        let (one, other) = (shape.at(turn), shape.at(turn * Pose::at([2.0, 0.0, 0.0]).unwrap()));
        assert_near(ConvexPair::default().distance(&one, &other).distance, 0.0, 1e-14);
        let manifold = ConvexPair::default().contacts(&one, &other).unwrap();
        assert!(
            manifold.contacts().len() == 4 && (manifold.normal - turn.axes()[0]).length() < 1e-9
        );
    }
}

#[test]
fn contact_ids_last_while_a_box_slides_and_rocks() {
    let (table, flat) = (Convex::cuboid([5.0, 5.0, 1.0]).unwrap(), field(2, 50.0, |_, _| 1.0));
    let shapes = [
        (Convex::cuboid([0.5; 3]), 0.0, 4),
        (Convex::cylinder(0.5, 0.5), 0.0, 4),
        (Convex::capsule(0.5, 1.0), 90.0, 2),
    ];
    for geometry in [&table as &dyn Geometry, &flat] {
        for (shape, roll, count) in &shapes {
            let ids = |frame: i32| {
                let time = f64::from(frame);
                let pose = Pose::from_degrees(
                    [roll + 0.05 + 0.01 * time.sin(), 0.0, 0.1 * time],
                    [3.5, 1.5 + 0.001 * time, 1.495],
                );
                let manifolds = contacts(geometry, &shape.as_ref().unwrap().at(pose.unwrap()));
                let mut ids: Vec<_> =
                    manifolds[0].contacts().iter().map(|contact| contact.id()).collect();
                ids.sort();
                ids.dedup();
                ids
            };
            assert!(
                ids(0).len() == *count && (1..50).all(|frame| ids(frame) == ids(0)),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn shapes_with_one_centre_have_a_unit_normal() {
    for (shape, depth) in [
        (Convex::cylinder(1.0, 3.0), 2.0),
        (Convex::cylinder(3.0, 1.0), 2.0),
        (Convex::sphere(1.0), 2.0),
        (Convex::capsule(0.5, 2.0), 1.0),
    ] {
        let shape = shape.unwrap();
        let manifolds = contacts(&shape, &at(&shape, Vec3::ZERO));
        assert_near(manifolds[0].normal.length(), 1.0, 1e-12);
        assert_near(manifolds[0].deepest().depth, depth, 1e-9);
    }
}

#[test]
fn meshes_a_millimetre_apart_do_not_intersect() {
    let (vertices, triangles) = skin_of(&[[0, 0, 0]]);
    let (cube, home) = (Mesh::new(&vertices, &triangles).unwrap(), Pose::IDENTITY);
    let [apart, touching] = [1.001, 1.0].map(|x| Pose::at([x, 0.25, 0.0]).unwrap());
    assert_eq!(
        [apart, touching].map(|pose| intersects(&cube, &home, &cube, &pose)),
        [Ok(false), Ok(true)]
    );
    assert_near(distance(&cube, &home, &cube, &apart).unwrap().unwrap().distance, 0.001, 1e-12);

    let outside = Vec3::new(-1.0, -1.0, 0.0);
    assert_eq!(
        [outside, Vec3::new(0.5, 0.5, 0.5), Vec3::X].map(|point| cube.contains(point).unwrap()),
        [false, true, true]
    );
    assert_near(cube.closest_point(outside).unwrap().unwrap().distance, 2f64.sqrt(), 1e-15);

    let (ground, deep) = (field(5, 1.0, |_, _| 0.0), Pose::at([1.0, 1.0, -900.0]).unwrap());
    assert_eq!(intersects(&ground, &home, &cube, &deep), Ok(true));
    assert_near(
        distance(&cube, &deep, &ground, &Pose::at([5.0, 0.0, 0.0]).unwrap())
            .unwrap()
            .unwrap()
            .distance,
        3.0,
        1e-12,
    );
}

#[test]
fn folded_and_doubled_triangles_intersect_their_neighbours() {
    let vertices = [
        [0.0, 0.0, 0.0],
        [2.0, 0.0, 0.0],
        [0.0, 2.0, 0.0],
        [0.5, 0.5, 0.0],
        [1.0, -1.0, 0.0],
        [0.5, 0.5, 1.0],
        [0.5, 0.5, -1.0],
    ];
    for (second, meets) in [
        ([0, 1, 3], true),
        ([1, 0, 4], false),
        ([2, 1, 0], true),
        ([0, 5, 6], true),
        ([0, 4, 5], false),
    ] {
        let mut pairs = Vec::new();
        Mesh::new(&vertices, &[[0, 1, 2], second]).unwrap().self_intersections(&mut pairs);
        assert_eq!(pairs.len(), usize::from(meets), "{second:?}");
    }
}

#[test]
fn the_closest_point_over_a_huge_flat_field_is_a_local_matter() {
    let (flat, asked) =
        (HeightField::new(vec![0.0; 2049 * 2049], [2049; 2], 1.0).unwrap(), AtomicUsize::new(0));
    let count = |_: Part| asked.fetch_add(1, Ordering::Relaxed) < usize::MAX;
    let closest = flat
        .closest_point_with(Vec3::new(1024.0, 700.3, 0.01), &QueryOptions::default().only(&count));
    assert_eq!(closest.unwrap().unwrap().point, Vec3::new(1024.0, 700.3, 0.0));
    assert!(asked.into_inner() <= 8);
    // Every two triangles that face each other are equally near.
    let ceiling = Pose::from_degrees([180.0, 0.0, 0.0], [0.0, 2048.0, 4.0]).unwrap();
    assert_eq!(distance(&flat, &Pose::IDENTITY, &flat, &ceiling).unwrap().unwrap().distance, 4.0);
}

#[test]
fn bad_values_are_named() {
    let (ball, nan) = (Convex::sphere(1.0).unwrap(), Vec3::new(f64::NAN, 0.0, 0.0));
    let faults = [
        (Convex::sphere(-1.0).err(), "the sphere's radius is -1.0"),
        (Convex::cuboid([1.0, -2.0, 1.0]).err(), "half extent along y is -2.0"),
        (Convex::capsule(1.0, f64::NAN).err(), "the capsule's half height is NaN"),
        (Convex::cylinder(f64::INFINITY, 1.0).err(), "the cylinder's radius is inf"),
        (Convex::triangle([Vec3::X, nan, Vec3::Y]).err(), "corner 1 of the triangle"),
        (Convex::hull(&[Vec3::X, Vec3::Y, nan]).err(), "point 2 of the hull"),
        (Convex::hull(&[Vec3::X; 0]).err(), "give at least one"),
        (at(&ball, Vec3::ZERO).with_margin(-0.1).err(), "the margin is -0.1"),
        (at(&ball, Vec3::ZERO).moving(nan).err(), "the motion is [NaN"),
        (ball.closest_point(nan).err(), "the point is [NaN"),
        (ball.contains(nan).err(), "the point is [NaN"),
        (field(2, 1.0, |_, _| 0.0).with_thickness(0.0).err(), "thickness is 0.0"),
    ];
    for (error, expected) in faults {
        assert!(
            error.as_ref().is_some_and(|error| error.to_string().contains(expected)),
            "{error:?}"
        );
    }
}
