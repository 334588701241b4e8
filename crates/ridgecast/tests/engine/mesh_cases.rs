//! Inputs on which mesh libraries are known to fail, each with its right answer.

use ridgecast::{CrossingKind, Geometry, Mesh, MeshOptions, Quality, Ray, Vec3};
use testkit::Random;
use testkit::conformance::agreed_answers;
use testkit::meshes::{Scatter, hostile_triangles, lumpy_ball, skin_of, unshared};

fn ray(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Ray {
    Ray::new(origin, direction).unwrap()
}

fn mesh_of(triangles: &[[[f64; 3]; 3]]) -> Mesh {
    let (vertices, indices) =
        unshared(&triangles.iter().map(|corners| corners.map(Vec3::from)).collect::<Vec<_>>());
    Mesh::new(&vertices, &indices).unwrap()
}

fn cube() -> Mesh {
    let (vertices, triangles) = skin_of(&[[0; 3]]);
    Mesh::new(&vertices, &triangles).unwrap()
}

#[test]
fn a_box_of_no_thickness_is_hit() {
    let roof = mesh_of(&[[[-1.0, -1.0, 1.0], [2.0, -1.0, 1.0], [-1.0, 2.0, 1.0]]]);
    let hit = roof.cast_ray(&ray(Vec3::ZERO, Vec3::Z)).unwrap();
    assert_eq!((hit.distance, hit.point.z, hit.normal), (1.0, 1.0, Vec3::Z));
}

#[test]
fn a_ray_in_the_face_of_two_boxes_enters_both() {
    let wall = |index: i32| {
        let (x, side) = (f64::from(index), f64::from(index % 2 * 2 - 1));
        [[x, 0.0, -1.0], [x, 0.0, 1.0], [x, side * 500.0, 0.0]]
    };
    let build = || mesh_of(&(0..40).map(wall).collect::<Vec<_>>());
    let rays = [0.0, -0.0].map(|zero| ray([-1.0, 0.0, 0.0], [1.0, zero, zero]));
    assert!(agreed_answers(build, &rays).all.iter().all(|crossings| crossings.len() == 40));
}

#[test]
fn rays_from_a_cubes_centre_leave_once_through_each_corner_and_edge() {
    let directions = (0..27)
        .filter(|&index| index != 13)
        .map(|index| [index % 3, index / 3 % 3, index / 9].map(|step| f64::from(step - 1)));
    let rays: Vec<_> = directions.map(|direction| ray([0.5; 3], direction)).collect();
    let answers = agreed_answers(cube, &rays);
    assert!(answers.any.iter().all(|&any| any));
    assert!(answers.all.iter().all(|all| all.len() == 1 && all[0].kind() == CrossingKind::Leaving));
}

#[test]
fn a_ray_that_grazes_a_corner_only_touches() {
    let answers = agreed_answers(
        cube,
        &[ray([2.0, 0.0, 1.0], [-1.0, 1.0, 0.0]), ray([0.0, 2.0, 0.0], [1.0, -1.0, 1.0])],
    );
    assert!(
        answers.all.iter().all(|all| all.len() == 1 && all[0].kind() == CrossingKind::Touching)
    );
}

#[test]
fn two_meshes_that_share_an_edge_are_crossed_once_between_them() {
    let halves =
        [-1.0, 1.0].map(|side| mesh_of(&[[[0.0, side, 0.0], [0.0, -side, 0.0], [side, 0.0, 0.3]]]));
    let mut all = Vec::new();
    let kinds = halves.map(|half| {
        half.cast_ray_all(&ray([0.0, 0.25, 2.0], -Vec3::Z), &mut all);
        all[0].kind()
    });
    assert!(kinds.contains(&CrossingKind::Entering) && kinds.contains(&CrossingKind::Touching));
}

#[test]
fn a_ray_that_grazes_past_a_sliver_misses() {
    let sliver = mesh_of(&[[[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [5.0, 1e-6, 0.0]]]);
    let (sine, cosine) = 0.5f64.to_radians().sin_cos();
    for (x, is_hit) in [(5.0, true), (10.001, false), (40.0, false), (-0.001, false)] {
        let direction = Vec3::new(cosine, 0.0, -sine);
        assert_eq!(
            sliver.cast_ray_any(&ray(Vec3::new(x, 5e-7, 0.0) - direction * 20.0, direction)),
            is_hit
        );
    }
}

#[test]
fn sun_rays_from_lit_points_are_not_blocked_by_a_convex_surface() {
    let mut random = Random::new(2);
    let (vertices, triangles) = skin_of(&[[0; 3]]);
    for (scale, place) in [(1e-4, 0.0), (1.0, 4_262_496.0), (1e4, 0.0)] {
        let slant = |v: &Vec3| {
            Vec3::new(v.x + 0.3 * v.y, v.y + 0.2 * v.z, v.z + 0.1 * v.x) * scale + Vec3::Y * place
        };
        let mesh = Mesh::new(&vertices.iter().map(slant).collect::<Vec<_>>(), &triangles).unwrap();
        let centre = mesh.bounds().unwrap().centre();
        for _ in 0..500 {
            let (back, sun) = (random.direction(), random.direction());
            let hit = mesh.cast_ray(&ray(centre + back * (9.0 * scale), -back)).unwrap();
            // The two halves of a face are one plane only up to the rounding of its corners.
            assert!(hit.normal.dot(sun) < 1e-5 || !mesh.cast_ray_any(&hit.spawn(sun).unwrap()));
        }
    }
}

#[test]
fn a_building_far_north_is_hit_within_a_millimetre_despite_a_stray_vertex() {
    let corner = Vec3::new(500_123.456, 4_262_496.789, 1234.567);
    let (mut vertices, triangles) = skin_of(&[[0; 3]]);
    vertices.iter_mut().for_each(|vertex| *vertex = corner + *vertex * 37.3);
    vertices.push(Vec3::ZERO);
    let mesh = Mesh::new(&vertices, &triangles).unwrap();
    let hit = mesh.cast_ray(&ray(corner + Vec3::new(5.0, -100.0, 7.0), Vec3::Y)).unwrap();
    assert!((hit.distance - 100.0).abs() < 1e-5, "{hit:?}");
}

#[test]
fn vertices_that_fit_f32_stay_exact() {
    let mut random = Random::new(3);
    for place in [0.0, 3.0, 4e6] {
        let mut vertex =
            |_| (random.direction() + Vec3::X * place).to_array().map(|value| value as f32);
        let vertices = [0, 1, 2].map(&mut vertex);
        assert!(
            Mesh::new(&vertices, &[[0, 1, 2]]).unwrap().vertices().eq(vertices.map(Vec3::from))
        );
    }
}

#[test]
fn no_triangles_is_a_mesh_that_nothing_hits() {
    let build = || Mesh::new(&[Vec3::X], &[]).unwrap();
    assert_eq!(build().bounds(), None);
    let rays = [ray(Vec3::ZERO, Vec3::X); 20];
    assert_eq!(agreed_answers(build, &rays).any, [false; 20]);
    assert_eq!(build().update(&[Vec3::Y]), Ok(false));
}

#[test]
fn hostile_meshes_build_and_answer() {
    for (name, triangles) in hostile_triangles(100_000) {
        let (vertices, indices) = unshared(&triangles);
        let [a, b, c] = triangles[77_777];
        let down = ray((a + b + c) / 3.0 + Vec3::Z, -Vec3::Z);
        for quality in [Quality::High, Quality::Fast] {
            let mesh = Mesh::with_options(&vertices, &indices, quality).unwrap();
            assert_eq!(mesh.cast_ray_any(&down), (b - a).cross(c - a) != Vec3::ZERO, "{name}");
            assert_eq!(mesh.cast_ray(&down).is_some(), mesh.cast_ray_any(&down), "{name}");
            assert!(mesh.bytes() < 130 * triangles.len(), "{name}: {}", mesh.bytes());
        }
    }
}

#[test]
fn a_batch_copes_with_rays_that_enter_every_box() {
    let mut random = Random::new(7);
    let needle = |_| {
        let (tip, shift) = (random.direction() * 9.0, random.direction());
        [shift + tip, shift - tip, shift - tip + random.direction() * 0.001]
    };
    let (vertices, indices) = unshared(&(0..200_000).map(needle).collect::<Vec<_>>());
    let mesh = Mesh::new(&vertices, &indices).unwrap();
    let rays: Vec<_> = (0..70)
        .map(|_| ray(random.direction(), random.direction()).with_max_distance(0.3).unwrap())
        .collect();
    let (mut hits, mut blocked) = (Vec::new(), Vec::new());
    mesh.cast_rays(&rays, &mut hits);
    mesh.cast_rays_any(&rays, &mut blocked);
    assert!(rays.iter().map(|ray| mesh.cast_ray(ray)).eq(hits.iter().copied()));
    assert!(hits.iter().map(Option::is_some).eq(blocked) && hits.iter().any(Option::is_some));
}

#[test]
fn bad_input_names_the_element_and_changes_nothing() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    let message = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
        Mesh::new(vertices, triangles).unwrap_err().to_string()
    };
    assert!(
        message(&corners, &[[0, 1, 2], [0, 3, 1]])
            .starts_with("corner 1 of triangle 1 is 3; use an index below 3")
    );
    let mut mesh = Mesh::new(&corners, &[[0, 1, 2]]).unwrap();
    for bad in [f64::NAN, f64::INFINITY, -1e16] {
        let moved = [Vec3::Z, Vec3::X, Vec3::new(0.0, bad, 0.0)];
        assert!(message(&moved, &[[0, 1, 2]]).starts_with("vertex 2 is [0.0, "));
        assert!(mesh.refit(&moved).unwrap_err().to_string().starts_with("vertex 2"));
    }
    assert!(mesh.update(&corners[..2]).unwrap_err().to_string().contains("the mesh has 3"));
    assert!(mesh.vertices().eq(corners));
    let mut options = MeshOptions::default();
    options.max_bloat = f64::NAN;
    assert!(
        Mesh::with_options(&corners, &[], options)
            .unwrap_err()
            .to_string()
            .contains("bloat is NaN")
    );
}

#[test]
fn moving_or_scaling_the_whole_mesh_is_no_bloat() {
    let (vertices, triangles) = lumpy_ball(&mut Random::new(4), 8);
    let mut mesh = Mesh::new(&vertices, &triangles).unwrap();
    for scale in [1e-4, 1e4] {
        let moved: Vec<_> =
            vertices.iter().map(|&vertex| (vertex + Vec3::Y * 4e6) * scale).collect();
        assert_eq!(mesh.update(&moved), Ok(false));
        assert!((mesh.bloat() - 1.0).abs() < 1e-4);
    }
}

#[test]
fn the_default_policy_keeps_a_scattering_or_gathering_mesh_near_a_fresh_one() {
    const FRAMES: usize = 300;
    let mut random = Random::new(5);
    let (vertices, triangles) = lumpy_ball(&mut random, 14);
    let smooth =
        triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize].normalize()));
    let scatter = Scatter::new(smooth, FRAMES);
    for frames in [(0..=FRAMES).collect::<Vec<_>>(), (0..=FRAMES).rev().collect()] {
        let mut mesh = Mesh::new(&scatter.vertices(frames[0]), &scatter.indices()).unwrap();
        let (mut refitted, mut rebuilds) = (mesh.clone(), 0);
        for &frame in &frames {
            let vertices = scatter.vertices(frame);
            rebuilds += usize::from(mesh.update(&vertices).unwrap());
            if frame % 5 == 0 {
                let (fresh, rays) = (
                    Mesh::new(&vertices, &scatter.indices()).unwrap(),
                    Scatter::rays(&vertices, &mut random, 300),
                );
                let work = |mesh: &Mesh| {
                    rays.iter().map(|ray| mesh.visits(ray).nodes).sum::<usize>() as f64
                };
                assert!(work(&mesh) < 1.5 * work(&fresh), "frame {frame}");
            }
        }
        assert!((1..FRAMES / 10).contains(&rebuilds), "{rebuilds}");
        refitted.refit(&scatter.vertices(frames[FRAMES])).unwrap();
        assert!(refitted.bloat() > 2.0);
    }
}

#[test]
fn the_tree_is_the_same_on_any_number_of_threads() {
    let mut random = Random::new(6);
    let (vertices, triangles) = testkit::ground::indexed(
        &ridgecast::Terrain::new(ridgecast::Recipe::new(1)).unwrap().bake([200, 200]).unwrap(),
    );
    let rays = Scatter::rays(&vertices, &mut random, 500);
    for quality in [Quality::High, Quality::Fast] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mesh = pool.install(|| Mesh::with_options(&vertices, &triangles, quality).unwrap());
            (mesh.bytes(), rays.iter().map(|ray| mesh.visits(ray)).collect::<Vec<_>>())
        });
        assert_eq!(one, three);
    }
}
