//! Each volume's fit and tests lose nothing, at any scale and place.

use proptest::prelude::*;
use ridgecast::{Aabb, Dop14, Dop18, Dop26, Obb, Primitive, Ray, Sphere, Vec3, Volume};
use testkit::{Random, seeded};

/// A point, a segment, a flat or a solid cloud around `centre`.
fn cloud(random: &mut Random, centre: Vec3, scale: f64) -> Vec<Vec3> {
    let world = [Vec3::X, Vec3::Y, Vec3::Z];
    let axes = if random.chance(0.3) { world } else { world.map(|_| random.direction()) };
    let axes = axes.map(|axis| axis * (scale * random.pick(&[0.0, 1e-9, 0.1, 1.0, 1.0])));
    let count = random.pick(&[1, 2, 3, 20]);
    (0..count)
        .map(|_| axes.iter().fold(centre, |sum, &axis| sum + axis * random.real(-1.0..1.0)))
        .collect()
}

fn check<V: Volume>(seed: u64) {
    let mut random = Random::new(seed);
    let scale = random.pick(&[1e-4, 1.0, 1e4]);
    let centre = random.direction() * (scale * random.pick(&[0.0, 5.0, 4e6]));
    let points = cloud(&mut random, centre, scale);
    let volume = V::around(&points).unwrap();
    for &point in &points {
        assert_eq!(volume.distance_to(point), 0.0);
        let mut touching = cloud(&mut random, point + (point - centre), scale);
        touching.push(point);
        let other = V::around(&touching).unwrap();
        assert!(volume.overlaps(&other) && other.overlaps(&volume), "{volume:?} {other:?}");

        // Along an axis the ray meets the point exactly; from nearby, the direction is exact.
        let run_up =
            random.pick(&[Vec3::X, -Vec3::Y, Vec3::Z]) * (scale * random.pick(&[0.0, 1.0, 1e7]));
        let nearby = random.direction()
            * (0.4 * point.to_array().iter().fold(f64::MAX, |least, value| least.min(value.abs())));
        for origin in [point + run_up, point + nearby] {
            let ray = Ray::between(origin, point)
                .or_else(|_| Ray::new(origin, random.direction()))
                .unwrap();
            let entry =
                volume.ray_entry(&ray).unwrap_or_else(|| panic!("{ray:?} misses {volume:?}"));
            assert!(
                entry <= (point - origin).length()
                    && volume.distance_to(origin) <= (point - origin).length()
            );
        }
    }

    let away = random.direction();
    let outside = centre + away * (30.0 * scale);
    assert!(volume.distance_to(outside) > 20.0 * scale);
    assert!(!volume.overlaps(&V::around(&cloud(&mut random, outside, scale)).unwrap()));
    assert_eq!(volume.ray_entry(&Ray::new(outside, away).unwrap()), None);
    assert_eq!(volume.ray_entry(&Ray::new(outside, away.cross(random.direction())).unwrap()), None);
    assert_eq!(volume.ray_entry(&Ray::between(outside, (outside + centre) * 0.5).unwrap()), None);
}

/// Two convex bodies meet just when an edge of one meets the other.
fn has_an_edge_in(one: &Obb, other: &Obb) -> bool {
    let corners: Vec<Vec3> = one.points().collect();
    let mut edges = (0..8).flat_map(|corner| [1, 2, 4].map(|bit| [corner, corner ^ bit]));
    edges.any(|[start, end]| {
        other.ray_entry(&Ray::between(corners[start], corners[end]).unwrap()).is_some()
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn fits_and_tests_are_conservative(seed: u64) {
        for check in [check::<Aabb>, check::<Sphere>, check::<Obb>, check::<Dop14>, check::<Dop18>, check::<Dop26>] {
            check(seed);
        }
    }

    #[test]
    fn separating_axes_are_exact_also_with_parallel_edges(seed: u64) {
        let mut random = Random::new(seed);
        let (shared, twist) = (random.direction(), random.pick(&[0.0, 1e-15, 1e-9, 9.0, 9.0]));
        let [one, other] = [(); 2].map(|()| {
            let axes = [shared + random.direction() * twist, random.direction()];
            Obb::new(random.direction(), axes, [(); 3].map(|()| random.real(0.01..1.0))).unwrap()
        });
        prop_assert_eq!(one.overlaps(&other), has_an_edge_in(&one, &other) || has_an_edge_in(&other, &one));
    }
}

#[test]
fn areas_are_those_of_the_shapes() {
    let cube = Aabb::new([5.0; 3], [7.0; 3]).unwrap();
    let octahedron = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z];
    let ball = Sphere::new([1.0, 2.0, 3.0], 1.0).unwrap();
    let root = f64::sqrt;
    for (area, expected) in [
        (Dop26::around(&cube).unwrap().area(), 24.0),
        (Obb::around(&cube).unwrap().area(), 24.0),
        (Sphere::around(&cube).unwrap().area(), 12.0 * std::f64::consts::PI),
        (Dop14::around(&octahedron).unwrap().area(), 4.0 * root(3.0)),
        (Dop18::around(&octahedron).unwrap().area(), 6.0 * root(2.0)),
        (Aabb::around(&ball).unwrap().area(), 24.0),
    ] {
        assert!((area - expected).abs() < 1e-9, "{area} should be {expected}");
    }
    let around_ball = [
        Dop14::around(&ball).unwrap().area(),
        Dop18::around(&ball).unwrap().area(),
        Dop26::around(&ball).unwrap().area(),
        ball.area(),
    ];
    assert!(around_ball.is_sorted_by(|a, b| a > b), "{around_ball:?}");
}

#[test]
fn an_oriented_box_lies_along_a_slanting_plank() {
    let plank =
        Obb::new([9.0, 8.0, 7.0], [[1.0, 2.0, 3.0], [0.0, 1.0, 0.0]], [10.0, 1.0, 0.1]).unwrap();
    assert!(Obb::around(&plank).unwrap().area() < 1.3 * plank.area());
    assert!(Aabb::around(&plank).unwrap().area() > 5.0 * plank.area());
}

#[test]
fn a_ray_in_a_shared_face_enters_both_boxes_and_a_flat_one() {
    let boxes = [
        Aabb::new([0.0, -1.0, 1.0], [1.0, 0.0, 1.0]).unwrap(),
        Aabb::new([0.0, 0.0, 1.0], [1.0, 1.0, 2.0]).unwrap(),
    ];
    for (zero, bounds) in
        [0.0, -0.0].into_iter().flat_map(|zero| boxes.map(|bounds| (zero, bounds)))
    {
        let ray = Ray::new(Vec3::ZERO, [zero, zero, 1.0]).unwrap();
        let (oriented, cut) = (Obb::around(&bounds).unwrap(), Dop26::around(&bounds).unwrap());
        for entry in [bounds.ray_entry(&ray), oriented.ray_entry(&ray), cut.ray_entry(&ray)] {
            assert!((1.0 - 1e-12..=1.0).contains(&entry.unwrap()));
        }
    }
}

#[test]
fn bad_volumes_name_the_value() {
    let axes = [Vec3::X, Vec3::Y];
    for (error, expected) in [
        (Aabb::new([0.0, f64::NAN, 0.0], [1.0; 3]).unwrap_err(), "lowest corner is [0.0, NaN"),
        (Aabb::new([0.0; 3], [f64::INFINITY; 3]).unwrap_err(), "highest corner is [inf"),
        (Aabb::new([0.0, 2.0, 0.0], [1.0; 3]).unwrap_err(), "at or below the highest"),
        (Sphere::new(Vec3::ZERO, -1.0).unwrap_err(), "radius is -1.0"),
        (Obb::new(Vec3::ZERO, axes, [1.0, f64::NAN, 1.0]).unwrap_err(), "half extent 1 is NaN"),
        (Obb::new(Vec3::ZERO, [Vec3::X, -Vec3::X], [1.0; 3]).unwrap_err(), "not parallel"),
        (Dop14::around(&Vec::<Vec3>::new()).unwrap_err(), "number of points"),
    ] {
        assert!(error.to_string().contains(expected), "{error}");
    }
}
