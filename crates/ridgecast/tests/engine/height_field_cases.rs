//! Inputs on which height-field libraries are known to fail, each with its right answer.

use ridgecast::{CrossingKind, Geometry, HeightField, Lattice, Ray, Recipe, Region, Terrain, Vec3};
use testkit::Random;
use testkit::conformance::{agreed_answers, check_rays};
use testkit::ground::triangles_of;

fn field_of(
    size: [usize; 2],
    lattice: impl Into<Lattice>,
    height: impl Fn(f32, f32) -> f32,
) -> HeightField {
    let samples = (0..size[1]).rev().flat_map(|y| (0..size[0]).map(move |x| (x, y)));
    let heights = samples.map(|(x, y)| height(x as f32, y as f32)).collect();
    HeightField::new(heights, size, lattice).unwrap()
}

fn ray(origin: [f64; 3], direction: [f64; 3]) -> Ray {
    Ray::new(origin, direction).unwrap()
}

#[test]
fn vertical_rays_on_lines_vertices_and_the_border_hit_after_few_leaves() {
    let field = Terrain::new(Recipe::new(1)).unwrap().bake([257, 257]).unwrap();
    let places = [0.0, 5.0, 40.0, 160.0, 640.0, 1283.0, 2560.0];
    for (x, y) in places.into_iter().flat_map(|x| places.map(|y| (x, y))) {
        let down = ray([x, y, 9000.0], [0.0, 0.0, -1.0]);
        assert_eq!(field.cast_ray(&down).unwrap().point.z, field.height_at([x, y]).unwrap());
        assert!(field.visits(&down).nodes <= 4, "at {x}, {y}");
    }
}

#[test]
fn a_ray_in_the_face_of_two_boxes_enters_both() {
    // Only one side of the line x = 16 has triangles, and it is a border on every level.
    for is_west_kept in [true, false] {
        let is_kept = |x: f32| x == 16.0 || (x < 16.0) == is_west_kept;
        let build = || field_of([33, 33], 1.0, |x, y| if is_kept(x) { y } else { f32::NAN });
        let answers = agreed_answers(build, &[ray([16.0, -1.0, 20.5], [0.0, 1.0, 0.0])]);
        assert_eq!(answers.nearest[0].unwrap().distance, 21.5);
    }
}

#[test]
fn a_flat_field_of_no_thickness_is_hit_from_below() {
    let up = ray([0.0; 3], [0.0, 0.0, 1.0]);
    let answers = agreed_answers(|| field_of([9, 9], 1.0, |_, _| 1.0), &[up]);
    assert_eq!(answers.nearest[0].unwrap().distance, 1.0);
    assert_eq!(answers.all[0][0].kind(), CrossingKind::Leaving);
}

#[test]
fn a_shared_edge_or_vertex_is_one_crossing() {
    let targets = [[4.0, 4.0], [4.5, 4.5], [4.0, 2.5], [1.5, 4.0]];
    let rays = targets.map(|[x, y]| ray([x - 1.0, y + 2.0, 4.0], [1.0, -2.0, -4.0]));
    for crossings in agreed_answers(|| field_of([9, 9], 1.0, |_, _| 0.0), &rays).all {
        assert_eq!(crossings.len(), 1);
        assert_eq!(crossings[0].kind(), CrossingKind::Entering);
    }
}

#[test]
fn sun_rays_are_not_blocked_by_their_own_surface() {
    // No slope reaches the sun's, so every point is lit.
    for (cell, northing) in [(1e-4, 0.0), (1.0, 4_262_496.0), (1e4, 0.0)] {
        let lattice = Lattice::new([0.0, northing], [cell; 2]);
        let field = field_of([65, 65], lattice, |x, y| {
            cell as f32 * (3000.0 + 0.2 * (x * 0.9).sin() * (y * 0.7).cos())
        });
        let mut random = Random::new(4);
        for _ in 0..5000 {
            let [x, y] = [(); 2].map(|()| {
                let anywhere = random.real(1.0..63.0);
                cell * random.pick(&[anywhere, anywhere.round()])
            });
            let seen = field.cast_ray(&ray([x, northing + y, 4000.0 * cell], [0.0, 0.0, -1.0]));
            assert!(!field.cast_ray_any(&seen.unwrap().spawn([0.8, -0.6, 0.3]).unwrap()));
        }
    }
}

#[test]
fn a_ray_that_grazes_past_a_sliver_misses() {
    let build = || field_of([2, 2], Lattice::new([0.0; 2], [100.0, 1e-4]), |_, _| 0.0);
    let dip = 0.5f64.to_radians().tan();
    let rays = [-1e-9, 1e-4 + 1e-9, 5e-5].map(|y| ray([0.0, y, 30.0 * dip], [1.0, 0.0, -dip]));
    let answers = agreed_answers(build, &rays);
    assert_eq!(answers.any, [false, false, true]);
    assert!((answers.nearest[2].unwrap().point.x - 30.0).abs() < 1e-9);
}

#[test]
fn hits_at_a_northing_of_thousands_of_kilometres_are_those_at_zero() {
    let shift = Vec3::new(500_000.0, 4_262_496.0, 0.0);
    let [near, far] = [Vec3::ZERO, shift].map(|corner| {
        field_of([65, 65], Lattice::new([corner.x, corner.y], [0.1; 2]), |x, y| {
            0.1 * (x * 0.4).sin() * (y * 0.3).cos()
        })
    });
    let mut random = Random::new(5);
    for _ in 0..2000 {
        let origin = Vec3::new(random.real(2.0..4.0), random.real(2.0..4.0), 1.0);
        let direction = random.direction() - Vec3::Z * 2.0;
        let expected = near.cast_ray(&Ray::new(origin, direction).unwrap()).unwrap();
        let hit = far.cast_ray(&Ray::new(origin + shift, direction).unwrap()).unwrap();
        assert!((hit.point - shift - expected.point).length() < 1e-7);
    }
}

#[test]
fn a_3_by_5_ramp_is_a_plane_with_north_first() {
    let heights = vec![40., 41., 42., 30., 31., 32., 20., 21., 22., 10., 11., 12., 0., 1., 2.];
    let field = HeightField::new(heights, [3, 5], 1.0).unwrap();
    for [x, y] in [[0.0, 0.0], [2.0, 4.0], [0.25, 3.5], [1.75, 0.125]] {
        assert_eq!(field.height_at([x, y]), Some(x + 10.0 * y));
        let normal = field.normal_at([x, y]).unwrap();
        assert!((normal - Vec3::new(-1.0, -10.0, 1.0).normalize()).length() < 1e-15);
    }
    assert_eq!(field.height_at([4.0, 2.0]), None);
}

#[test]
fn fields_without_triangles_are_never_hit() {
    let down = [ray([0.0, 0.0, 5.0], [0.0, 0.0, -1.0])];
    for (size, height) in [([1, 1], 0.0), ([1, 70], 0.0), ([70, 1], 0.0), ([20, 20], f32::NAN)] {
        let build = || field_of(size, 1.0, |_, _| height);
        assert_eq!(agreed_answers(build, &down).any, [false]);
        assert_eq!(build().height_at([0.0, 0.0]), None);
    }
}

#[test]
fn long_thin_fields_conform() {
    for size in [[17_000, 2], [2, 17_000]] {
        let build = || field_of(size, 1.0, |x, y| ((x + y) * 0.37).sin());
        check_rays(build, &triangles_of(&build()), 6);
    }
}

#[test]
fn a_field_of_256_samples_a_side_takes_at_most_4_8_bytes_per_sample() {
    for size in [[256, 256], [258, 258], [274, 258], [258, 1026], [1025, 1025]] {
        let bytes = field_of(size, 1.0, |x, _| x).bytes();
        assert!(bytes as f64 <= 4.8 * (size[0] * size[1]) as f64, "{size:?}: {bytes}");
    }
}

#[test]
fn bad_fields_name_the_value() {
    let refusal = |heights: &[f32], region: Region, lattice: Lattice| {
        HeightField::new(heights.to_vec(), region, lattice).unwrap_err().to_string()
    };
    let (square, metres) = (Region::from([2, 2]), Lattice::from(1.0));
    let refusals = [
        (refusal(&[0.0, 0.0, f32::INFINITY, 0.0], square, metres), "row 1, column 0 is inf"),
        (refusal(&[0.0; 3], square, metres), "2x2 needs 4"),
        (refusal(&[], [0, 5].into(), metres), "the size is 0x5"),
        (refusal(&[], [usize::MAX, 2].into(), metres), "2^31"),
        (refusal(&[0.0; 4], Region::new([i64::MAX, 0], [2, 2]), metres), "2^40"),
        (refusal(&[0.0; 4], square, f64::NAN.into()), "the cell size is NaN"),
        (refusal(&[0.0; 4], square, Lattice::new([f64::INFINITY, 0.0], [1.0; 2])), "[inf, 0.0]"),
    ];
    for (message, expected) in refusals {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_ray_that_creeps_across_a_node_border_finds_the_nearer_of_two_walls() {
    let build = || field_of([33, 33], 1.0, |x, _| if x == 3.0 || x == 12.0 { 2.0 } else { 0.0 });
    let drifts = [1e-3, 1e-5, 1e-6, -1e-3, -1e-5, -1e-6];
    let rays = drifts.map(|drift| ray([0.0, 16.0 - 8.0 * drift, 1.0], [1.0, drift, 0.0]));
    for hit in agreed_answers(build, &rays).nearest {
        assert!((hit.unwrap().point.x - 2.5).abs() < 1e-9);
    }
}
