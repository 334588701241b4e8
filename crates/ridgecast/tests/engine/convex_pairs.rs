//! Convex shapes against an oracle that uses neither GJK nor EPA.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Convex, ConvexPair, CrossingKind, Geometry, Placed, Pose, Ray, Vec3};
use testkit::shapes::{Specimen, random_pose};
use testkit::{Random, seeded};

fn placed(specimen: &Specimen) -> Placed<'_> {
    specimen.shape.at(specimen.pose)
}

/// Often on a grid, and often just touching.
fn random_pair(random: &mut Random) -> (f64, [Specimen; 2]) {
    let scale = random.pick(&[1e-4, 1.0, 1.0, 1e4]);
    let (spread, is_on_grid) = (random.pick(&[0.0, 0.5, 1.0, 1.5]), random.chance(0.4));
    let [first, mut second] = [(); 2].map(|()| {
        let place = (random.direction() * spread).to_array();
        let place = place.map(|at| scale * if is_on_grid { (2.0 * at).round() / 2.0 } else { at });
        let mut specimen = Specimen::random(random, scale);
        specimen.pose = random_pose(random, place.into());
        specimen
    });
    let wide = placed(&second).with_margin(10.0 * scale).unwrap();
    if random.chance(0.4)
        && let Some(manifold) = ConvexPair::default().contacts(&placed(&first), &wide)
    {
        let hair = scale * random.pick(&[0.0, 1e-14, -1e-14, 1e-10, -1e-10, 1e-6, -1e-6, -1e-3]);
        second = second.moved(manifold.normal * (manifold.deepest().depth + hair));
    }
    (scale, [first, second])
}

fn tolerance(scale: f64, pair: &[Specimen]) -> f64 {
    scale * if pair.iter().any(Specimen::is_cylinder) { 1e-4 } else { 1e-7 }
}

fn check_gap(seed: u64, pair: &mut ConvexPair) -> String {
    let (scale, specimens) = random_pair(&mut Random::new(seed));
    let ([first, second], slack) = (&specimens, tolerance(scale, &specimens));
    let (one, other, expected) = (placed(first), placed(second), first.signed_distance(second));
    // Deep in a cylinder, every way out is nearly as short as the best.
    let slack = if specimens.iter().any(Specimen::is_cylinder) {
        slack.max(-1e-3 * expected)
    } else {
        slack
    };
    let gap = pair.distance(&one, &other);
    let overlaps = pair.overlaps(&one, &other);
    let manifold = pair.contacts(&one, &other.with_margin(10.0 * scale).unwrap()).unwrap();
    let answers = format!("{gap:?} {overlaps} {manifold:?}");
    let check = |is_right: bool, what: &str| {
        assert!(is_right, "{what}: {one:?} {other:?} {expected} {answers}")
    };
    let hold = |points: [Vec3; 2], slack: f64| {
        specimens
            .iter()
            .zip(points)
            .all(|(own, point)| own.signed_distance(&Specimen::point(point)) <= slack)
    };

    let ours = -manifold.deepest().depth;
    check(ours >= expected - slack, "a wider slab exists");
    check((gap.distance - ours.max(0.0)).abs() <= slack, "distance and depth disagree");
    // Within rounding of a touch, the normal is good to fewer digits than the distance.
    check(
        (first.slab(second, manifold.normal) - ours).abs() <= 10.0 * slack,
        "the normal does not part them",
    );
    check(ours.abs() <= slack || overlaps == (ours < 0.0), "the overlap is wrong");
    check(hold(gap.points, 10.0 * slack), "a witness is outside");
    check(
        ((gap.points[0] - gap.points[1]).length() - gap.distance).abs() <= slack,
        "the witnesses are off",
    );
    check((manifold.normal.length() - 1.0).abs() < 1e-12, "the normal is not of length 1");
    // Triangles of a hull count as one face while their normals are up to 1e-5 apart.
    let tight = 10.0 * if manifold.contacts().len() > 1 { slack.max(2e-6 * scale) } else { slack };
    check(hold(manifold.deepest().points, tight), "the deepest contact is outside");
    // Two edges count as parallel while they are askew by up to 2% of the length that they share.
    let places = || manifold.contacts().iter().map(|contact| contact.points[1]);
    let lengths = places().flat_map(|one| places().map(move |other| (other - one).length()));
    let askew = match manifold.contacts().len() {
        2 | 3 => 0.02 * lengths.fold(0.0, f64::max),
        _ => 0.0,
    };
    for contact in manifold.contacts() {
        check(hold(contact.points, tight + askew), "a contact is outside");
    }
    answers
}

#[test]
fn level_edges_that_cross_at_a_small_angle_are_deepest_where_they_cross() {
    let rod = Convex::capsule(0.5, 10.0).unwrap();
    let askew = Pose::from_degrees([0.5, 0.0, 0.0], [0.9, 0.0, 0.0]).unwrap();
    let manifold = ConvexPair::default().contacts(&rod.at(Pose::IDENTITY), &rod.at(askew)).unwrap();
    assert_eq!(manifold.contacts().len(), 3);
    assert!((manifold.deepest().points[0] - Vec3::X * 0.5).length() < 1e-9, "{manifold:?}");
    for seed in [11996030213194458413, 4699288561677194878] {
        check_gap(seed, &mut ConvexPair::default());
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn gaps_match_the_oracle(seed: u64) {
        check_gap(seed, &mut ConvexPair::default());
    }

    #[test]
    fn sweeps_stop_at_the_first_touch(seed: u64) {
        let mut random = Random::new(seed);
        let (scale, specimens) = random_pair(&mut random);
        let ([first, second], slack) = (&specimens, tolerance(scale, &specimens));
        let any = random.direction();
        let motion = random.pick(&[any, any, Vec3::X, -Vec3::Z]) * scale * random.pick(&[3.0, 8.0, 1000.0]);
        let (second, drift) = (second.moved(motion * -0.6), random.direction() * scale);
        let sweeps = [placed(first).moving(drift).unwrap(), placed(&second).moving(motion + drift).unwrap()];
        let impact = ConvexPair::default().impact(&sweeps[0], &sweeps[1]);
        let at = |fraction: f64| second.moved(motion * fraction);
        match impact {
            Some(impact) if impact.fraction > 0.0 => {
                let slab = first.slab(&at(impact.fraction), impact.normal);
                prop_assert!(slab.abs() <= 100.0 * slack, "{slab} {sweeps:?} {impact:?}");
                prop_assert!(first.signed_distance(&at(impact.fraction)) <= slack, "{sweeps:?} {impact:?}");
                prop_assert!(impact.normal.dot(motion.normalize()) <= 1e-4, "{sweeps:?} {impact:?}");
            }
            Some(_) => prop_assert!(first.signed_distance(&second) <= slack),
            None => for fraction in [0.0, 0.5, 0.6, 0.7, 1.0] {
                let gap = ConvexPair::default().distance(&placed(first), &placed(&at(fraction)));
                prop_assert!(gap.distance > 0.0 || first.signed_distance(&at(fraction)) >= -100.0 * slack, "{sweeps:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_path_gives_the_same_bits(seed: u64) {
        let answer = |path: SimdPath| path.force(|| check_gap(seed, &mut ConvexPair::default()));
        let answers: Vec<_> = SimdPath::available().into_iter().map(answer).collect();
        prop_assert!(answers.iter().all(|other| *other == answers[0]));
    }

    #[test]
    fn a_start_from_another_pair_does_no_harm(seed: u64) {
        let mut pair = ConvexPair::default();
        for seed in [seed, !seed, !seed] {
            check_gap(seed, &mut pair);
        }
    }

    #[test]
    fn rays_enter_and_leave_at_the_surface(seed: u64) {
        let mut random = Random::new(seed);
        let scale = random.pick(&[1e-4, 1.0, 1e4]);
        let (specimen, mut crossings) = (Specimen::random(&mut random, scale), Vec::new());
        let depth = |point: Vec3| specimen.signed_distance(&Specimen::point(point)) / scale;
        let (target, any) = (random.direction() * scale * random.real(0.0..0.7), random.direction());
        let direction = random.pick(&[any, any, Vec3::Z, Vec3::X]);
        let ray = Ray::new(target - direction * scale * 5.0, direction).unwrap();
        specimen.shape.cast_ray_all(&ray, &mut crossings);
        prop_assert_eq!(crossings.first().map(|first| first.hit), specimen.shape.cast_ray(&ray));
        if depth(target).abs() > 1e-3 {
            prop_assert_eq!(specimen.shape.contains(target).unwrap(), depth(target) < 0.0);
        }
        if depth(target) < -1e-3 {
            let kinds: Vec<_> = crossings.iter().map(|crossing| crossing.kind()).collect();
            prop_assert_eq!(kinds, [CrossingKind::Entering, CrossingKind::Leaving]);
        }
        for hit in crossings.iter().map(|crossing| crossing.hit) {
            prop_assert!(depth(hit.point) < 1e-9);
            prop_assert!((specimen.reach(hit.normal) - hit.point.dot(hit.normal)).abs() < 1e-9 * scale);
            prop_assert!(!specimen.shape.cast_ray_any(&hit.spawn(hit.normal + random.direction() * 0.99).unwrap()));
        }
    }

    #[test]
    fn a_hull_reaches_as_far_as_its_points(seed: u64) {
        let mut random = Random::new(seed);
        let (grid, flatness) = (random.pick(&[2.0, 5.0, 1e9]), random.pick(&[1.0, 1.0, 0.0, 1e-13]));
        let pose = random_pose(&mut random, Vec3::ZERO);
        let points: Vec<Vec3> = (0..random.integer(1..=300))
            .map(|_| random.direction().to_array().map(|at| (at * grid).round() / grid))
            .map(|[x, y, z]| pose.transform_point([x, y, z * flatness]))
            .collect();
        let hull = Convex::hull(&points).unwrap();
        for &point in points.iter().take(30) {
            prop_assert!(hull.closest_point(point).unwrap().unwrap().distance < 1e-11);
        }
        let eye = random.direction() * 3.0;
        let nearest = hull.closest_point(eye).unwrap().unwrap();
        let toward = (eye - nearest.point).normalize();
        let reach = points.iter().map(|point| point.dot(toward)).fold(f64::MIN, f64::max);
        prop_assert!((reach - nearest.point.dot(toward)).abs() < 1e-7);
    }
}

/// Each kind comes up a few times in a million pairs at most, so the random test would miss it.
#[test]
fn rare_pairs_match_the_oracle() {
    for (what, seed) in [
        ("the first support point is zero", 17832554921757556686),
        ("near a cylinder's axis", 15481954459567748859),
        ("near a cylinder's axis", 9508846683866765900),
        ("an unfinished polytope", 3185498400878552394),
        ("an unfinished polytope", 10059672524466095031),
        ("a thin tetrahedron", 15322715051744618743),
        ("a segment along the normal", 4214190536577935306),
    ] {
        println!("{what}");
        check_gap(seed, &mut ConvexPair::default());
    }
}

#[test]
fn no_pose_far_from_the_origin_changes_a_gap() {
    let (cube, far) = (Convex::cuboid([1.0; 3]).unwrap(), Vec3::new(500_000.0, 4_262_496.0, 0.0));
    let gap = |origin: Vec3| {
        let turned = Pose::from_degrees([10.0, 20.0, 30.0], origin + Vec3::X * 3.0).unwrap();
        ConvexPair::default()
            .distance(&cube.at(Pose::at(origin).unwrap()), &cube.at(turned))
            .distance
    };
    assert_eq!(gap(far), gap(Vec3::ZERO));
}
