//! Every volume with every builder, against brute force.

use proptest::prelude::*;
use ridgecast::limits::MAX_TREE_DEPTH;
use ridgecast::{
    Aabb, Builder, Bvh, BvhOptions, Dop14, Dop18, Dop26, Obb, Ray, Sphere, Vec3, Volume,
};
use testkit::meshes::{hostile_triangles, lumpy_ball};
use testkit::{Random, seeded};

const BUILDERS: [Builder; 4] =
    [Builder::Sah, Builder::Median, Builder::BottomUp, Builder::Insertion];

fn balls(random: &mut Random, count: usize, centre: Vec3, scale: f64) -> Vec<Sphere> {
    let ball = |_| {
        let radius = scale * random.pick(&[0.0, 0.02, 0.1, 0.5]);
        Sphere::new(centre + random.direction() * (scale * random.real(0.0..3.0)), radius).unwrap()
    };
    (0..count).map(ball).collect()
}

fn ball_triangles(side: i32) -> Vec<[Vec3; 3]> {
    let (vertices, triangles) = lumpy_ball(&mut Random::new(1), side);
    triangles
        .iter()
        .map(|corners| corners.map(|corner| vertices[corner as usize].normalize()))
        .collect()
}

fn hit_distance(ball: &Sphere, ray: &Ray) -> Option<f64> {
    let to_centre = ball.centre() - ray.origin();
    let half_chord =
        (ball.radius().powi(2) - to_centre.cross(ray.direction()).length().powi(2)).sqrt();
    Some(to_centre.dot(ray.direction()) - half_chord)
        .filter(|&distance| distance >= 0.0 && distance <= ray.max_distance())
}

fn least(distances: impl Iterator<Item = Option<f64>>) -> Option<(usize, f64)> {
    distances
        .enumerate()
        .filter_map(|(index, distance)| Some((index, distance?)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
}

fn check_queries<V: Volume>(
    tree: &Bvh<V>,
    items: &[Sphere],
    probes: &[Sphere],
    random: &mut Random,
) {
    tree.validate(items).unwrap();
    for probe in probes {
        let limit = random.pick(&[f64::INFINITY, probe.radius() * 5.0]);
        let ray =
            Ray::new(probe.centre(), random.direction()).unwrap().with_max_distance(limit).unwrap();
        let hit = |index: usize| hit_distance(&items[index], &ray);
        let expected = least((0..items.len()).map(hit));
        let mut calls = 0;
        let answer = tree.cast_ray(&ray, |index| {
            calls += 1;
            hit(index)
        });
        assert_eq!((answer.found, answer.visits.primitives), (expected, calls));
        assert_eq!(
            tree.cast_ray_any(&ray, |index| hit(index).is_some()).found.is_some(),
            expected.is_some()
        );

        let [mut on_ray, mut near] = [vec![0; items.len()], vec![0; items.len()]];
        tree.for_each_on_ray(&ray, |index| on_ray[index] += 1);
        tree.for_each_overlap(&V::around(probe).unwrap(), |index| near[index] += 1);
        for (index, item) in items.iter().enumerate() {
            assert!((u8::from(hit(index).is_some())..=1).contains(&on_ray[index]));
            assert!((u8::from(item.overlaps(probe))..=1).contains(&near[index]));
        }

        let gap = |index: usize| {
            Some(
                ((items[index].centre() - probe.centre()).length() - items[index].radius())
                    .max(0.0),
            )
        };
        let expected = least((0..items.len()).map(gap)).filter(|&(_, distance)| distance <= limit);
        assert_eq!(tree.nearest(probe.centre(), limit, gap).unwrap().found, expected);
    }
}

fn check<V: Volume>(seed: u64, builder: Builder) {
    let mut random = Random::new(seed);
    let (scale, count) = (random.pick(&[1e-4, 1.0, 1e4]), random.pick(&[0, 1, 2, 30, 400]));
    let centre = Vec3::Y * (scale * random.pick(&[0.0, 4e6]));
    let mut options = BvhOptions::from(builder);
    (options.max_leaf_size, options.traversal_cost) =
        (random.pick(&[1, 4, 64]), random.pick(&[1e-6, 1.0, 9.0]));
    let [items, moved, probes] =
        [count, count, 20].map(|count| balls(&mut random, count, centre, scale));
    let mut tree = Bvh::<V>::with_options(&items, options).unwrap();
    check_queries(&tree, &items, &probes, &mut random);
    tree.refit(&moved).unwrap();
    check_queries(&tree, &moved, &probes, &mut random);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn queries_equal_brute_force_before_and_after_a_refit(seed: u64) {
        for check in [check::<Aabb>, check::<Sphere>, check::<Obb>, check::<Dop14>, check::<Dop18>, check::<Dop26>] {
            BUILDERS.into_iter().for_each(|builder| check(seed, builder));
        }
    }
}

#[test]
fn queries_visit_a_small_part_of_the_tree() {
    let mut random = Random::new(2);
    let points: Vec<Vec3> =
        (0..20_000).map(|_| random.direction() * random.real(0.0..1.0)).collect();
    for builder in BUILDERS {
        let tree = Bvh::<Aabb>::with_options(&points, builder).unwrap();
        let query = points[7] * 1.01;
        let nearest = tree
            .nearest(query, f64::INFINITY, |index| Some((points[index] - query).length()))
            .unwrap()
            .visits;
        let overlap = tree.for_each_overlap(&Aabb::around(&points[7]).unwrap(), |_| {});
        assert!(
            [nearest, overlap]
                .iter()
                .all(|visits| (5..200).contains(&visits.nodes) && visits.primitives < 100),
            "{builder:?}"
        );
    }
}

#[test]
fn hostile_input_gives_a_valid_tree_of_bounded_depth() {
    for (name, triangles) in hostile_triangles(100_000) {
        for builder in BUILDERS {
            let tree = Bvh::<Aabb>::with_options(&triangles, builder).unwrap();
            tree.validate(&triangles)
                .unwrap_or_else(|error| panic!("{name}, {builder:?}: {error}"));
            let statistics = tree.statistics();
            assert!(
                statistics.depth <= MAX_TREE_DEPTH && statistics.sah_cost.is_finite(),
                "{name}, {builder:?}"
            );
        }
    }
    for (_, triangles) in hostile_triangles(500) {
        Bvh::<Obb>::new(&triangles).unwrap().validate(&triangles).unwrap();
        Bvh::<Sphere>::new(&triangles).unwrap().validate(&triangles).unwrap();
        assert!(Bvh::<Dop26>::new(&triangles).unwrap().statistics().sah_cost.is_finite());
    }
}

#[test]
fn the_tree_is_the_same_on_any_number_of_threads_and_simd_path() {
    let items = balls(&mut Random::new(3), 70_000, Vec3::ZERO, 1.0);
    for builder in [Builder::Sah, Builder::Median, Builder::BottomUp] {
        let build = || Bvh::<Aabb>::with_options(&items, builder).unwrap();
        let expected = build();
        for (threads, path) in [1, 3]
            .into_iter()
            .zip(ridgecast::internals::testing::SimdPath::available().into_iter().cycle())
        {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| path.force(build)) == expected, "{builder:?} on {threads}");
        }
    }
}

#[test]
fn costs_steer_the_heuristic_and_it_beats_the_median() {
    let mut triangles = ball_triangles(12);
    triangles.push([Vec3::X * 9.0, Vec3::Y * 9.0, Vec3::Z * 9.0]);
    let statistics = |builder: Builder, traversal_cost| {
        let mut options = BvhOptions::from(builder);
        (options.traversal_cost, options.max_leaf_size) = (traversal_cost, 16);
        Bvh::<Aabb>::with_options(&triangles, options).unwrap().statistics()
    };
    for builder in [Builder::Sah, Builder::BottomUp, Builder::Insertion] {
        assert!(
            statistics(builder, 8.0).leaves * 2 < statistics(builder, 0.1).leaves,
            "{builder:?}"
        );
        assert!(
            statistics(builder, 1.0).sah_cost < statistics(Builder::Median, 1.0).sah_cost,
            "{builder:?}"
        );
    }
}

#[test]
fn the_cost_of_two_far_cubes_is_as_worked_out_by_hand() {
    let cubes = [0.0, 9.0].map(|x| Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]).unwrap());
    let statistics = Bvh::<Aabb>::new(&cubes).unwrap().statistics();
    assert_eq!((statistics.nodes, statistics.leaves, statistics.depth), (3, 2, 1));
    assert!((statistics.sah_cost - (1.0 + 2.0 * 6.0 / 42.0)).abs() < 1e-12);
}

#[test]
fn an_update_rebuilds_only_once_the_tree_has_bloated() {
    fn check<V: Volume>() {
        let mut triangles = ball_triangles(8);
        let mut tree = Bvh::<V>::new(&triangles).unwrap();
        triangles
            .iter_mut()
            .for_each(|corners| *corners = corners.map(|corner| corner * 50.0 + Vec3::X * 700.0));
        assert_eq!(tree.update(&triangles), Ok(false));
        assert!((tree.bloat() - 1.0).abs() < 1e-3, "{}", tree.bloat());
        triangles.rotate_left(1);
        triangles[..500].reverse();
        assert!(tree.validate(&triangles).unwrap_err().to_string().contains("refit"));
        tree.refit(&triangles).unwrap();
        assert!(tree.bloat() > 1.3);
        assert_eq!((tree.update(&triangles), tree.bloat()), (Ok(true), 1.0));
        assert!(tree == Bvh::new(&triangles).unwrap());
    }
    [check::<Aabb>, check::<Sphere>, check::<Obb>, check::<Dop14>, check::<Dop18>, check::<Dop26>]
        .iter()
        .for_each(|check| check());
}

#[test]
fn bad_input_names_the_element_and_changes_nothing() {
    let mut segments = vec![[Vec3::ZERO, Vec3::X]; 3];
    let mut tree = Bvh::<Obb>::new(&segments).unwrap();
    let before = tree.clone();
    segments[2][1].y = f64::INFINITY;
    let mut options = BvhOptions::default();
    options.intersection_cost = 0.0;
    for (error, expected) in [
        (Bvh::<Sphere>::new(&segments).unwrap_err(), "point 1 of primitive 2 is [1.0, inf"),
        (tree.refit(&segments).unwrap_err(), "point 1 of primitive 2"),
        (tree.update(&segments[..2]).unwrap_err(), "built over 3"),
        (Bvh::<Aabb>::with_options(&segments, options).unwrap_err(), "intersection cost is 0.0"),
        (tree.nearest([f64::NAN; 3], 1.0, |_| None).unwrap_err(), "the point is [NaN"),
        (tree.nearest(Vec3::ZERO, -1.0, |_| None).unwrap_err(), "distance is -1.0"),
    ] {
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(tree == before);
}
