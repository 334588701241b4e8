//! Meshes of slanted slivers, whose trees have oriented boxes. `Quality::Fast` never has any.

use proptest::prelude::*;
use ridgecast::{
    Convex, Geometry, Instance, Mesh, Pose, Quality, QueryOptions, Ray, Scene, Vec3, distance,
    intersecting_triangles,
};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use testkit::conformance::{agreed_answers, check_rays};
use testkit::meshes::Indexed;
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::slivers::{pipes, placed, random_slivers, tube};
use testkit::solids::{check_shapes, deepest};
use testkit::{Random, rays, seeded};

fn slant() -> Pose {
    Pose::from_degrees([35.0, 35.0, 20.0], Vec3::ZERO).unwrap()
}

/// With oriented boxes where they pay, and with none.
fn both_trees((vertices, triangles): &Indexed) -> [Mesh; 2] {
    [Quality::High, Quality::Fast]
        .map(|quality| Mesh::with_options(vertices, triangles, quality).unwrap())
}

fn scaled_alone(mesh: Mesh, scale: [f64; 3]) -> Scene {
    let mut scene = Scene::new().unwrap();
    let placed = scene.update(|scene| {
        let geometry = scene.add_geometry(mesh)?;
        scene.insert(Instance::fixed(geometry, Pose::IDENTITY).scaled_by_axis(scale))
    });
    placed.unwrap();
    scene
}

/// The mean number of nodes that a ray visits, from a point near the surface in any direction.
fn work(mesh: &Mesh) -> f64 {
    let (triangles, mut random): (Vec<_>, _) = (mesh.triangles().collect(), Random::new(1));
    let visits = (0..300).map(|_| {
        let corners = random.pick(&triangles);
        let origin = random.point_in(corners) + random.direction() * 0.1;
        mesh.visits(&Ray::new(origin, random.direction()).unwrap()).nodes
    });
    visits.sum::<usize>() as f64 / 300.0
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn rays_agree_with_the_oracle(seed: u64) {
        let (vertices, triangles) = random_slivers(seed);
        let build = || Mesh::new(&vertices, &triangles).unwrap();
        check_rays(build, &Soup::numbered(build().triangles()), seed);
    }

    #[test]
    fn shapes_agree_with_the_oracle(seed: u64) {
        let (vertices, triangles) = random_slivers(seed);
        let build = || Mesh::new(&vertices, &triangles).unwrap();
        check_shapes(build, &Soup::numbered(build().triangles()), Vec3::ZERO, seed);
    }

    #[test]
    fn a_refitted_tree_gives_the_bits_of_an_upright_one(seed: u64) {
        let ((before, triangles), mut random) = (random_slivers(seed), Random::new(seed));
        let place = random.direction() * 300.0;
        let turn = random_pose(&mut random, place);
        let after = placed((before.clone(), triangles.clone()), &turn);
        let refitted = || {
            let mut mesh = Mesh::new(&before, &triangles).unwrap();
            mesh.refit(&after.0).unwrap();
            mesh
        };
        let [_, upright] = both_trees(&after);
        let soup = Soup::numbered(upright.triangles());
        let rays = [rays::bundled(&soup, &mut random, 10), rays::assorted(&soup, &mut random, 200)].concat();
        prop_assert!(agreed_answers(refitted, &rays) == agreed_answers(|| upright.clone(), &rays));
        check_shapes(refitted, &soup, Vec3::ZERO, seed);
    }

    #[test]
    fn shapes_on_scaled_slivers_agree_with_the_oracle(seed: u64) {
        let (vertices, triangles) = placed(pipes(3, 12), &slant());
        let scale = Random::new(seed).pick(&[[1e-3; 3], [-2.0, 2.0, 2.0], [0.1, 3.0, 20.0], [-5.0, 0.5, 1.0]]);
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        let scaled = |at: Vec3| Vec3::new(at.x * scale[0], at.y * scale[1], at.z * scale[2]);
        let soup = Soup::numbered(mesh.triangles().map(|corners| corners.map(scaled)));
        check_shapes(|| scaled_alone(Mesh::new(&vertices, &triangles).unwrap(), scale), &soup, Vec3::ZERO, seed);
    }

    /// The conformance suite scales its shapes by the longest edge. These are as thin as the triangles.
    #[test]
    fn small_shapes_find_what_they_find_in_an_upright_tree(seed: u64) {
        let (meshes, mut random) = (both_trees(&random_slivers(seed)), Random::new(seed));
        let (triangles, size): (Vec<_>, _) = (meshes[0].triangles().collect(), meshes[0].bounds().unwrap().size().length());
        for _ in 0..40 {
            let (corners, scale) = (random.pick(&triangles), size * random.pick(&[1e-4, 1e-3, 1e-2]));
            let place = random.point_in(corners) + random.direction() * scale;
            let (specimen, motion) = (Specimen::random(&mut random, scale), random.direction() * (20.0 * scale));
            let shape = specimen.shape.at(random_pose(&mut random, place));
            let [turned, upright] = meshes.each_ref().map(|mesh| {
                let mut manifolds = Vec::new();
                mesh.contacts(&shape, &mut manifolds);
                let travel = mesh.sweep(&shape.moving(motion).unwrap()).map(|impact| impact.fraction * motion.length());
                let nearest = mesh.closest_point(place).unwrap().map(|closest| closest.distance);
                (mesh.overlaps(&shape), deepest(&manifolds).is_some(), [travel, nearest].map(|metres| metres.unwrap_or(-size)))
            });
            prop_assert_eq!((turned.0, turned.1), (upright.0, upright.1));
            prop_assert!((0..2).all(|at| (turned.2[at] - upright.2[at]).abs() <= 1e-7 * size), "{turned:?} {upright:?}");
        }
    }

    #[test]
    fn pairs_agree_with_brute_force(seed: u64) {
        let mut random = Random::new(seed);
        let meshes = [pipes(2, 8), tube([2.0; 2], 80.0, 1.0, 40)].map(|part| {
            let (vertices, triangles) = placed(part, &random_pose(&mut random, Vec3::ZERO));
            Mesh::new(&vertices, &triangles).unwrap()
        });
        let (first, second) = (&meshes[0], &meshes[usize::from(random.chance(0.5))]);
        let place = random.direction() * random.pick(&[0.2, 2.0, 30.0]);
        let pose = random_pose(&mut random, place);
        let (mut least, mut meeting) = (f64::INFINITY, Vec::new());
        let pieces = |mesh: &Mesh| mesh.triangles().map(|own| Convex::triangle(own).unwrap()).collect::<Vec<_>>();
        let others = pieces(second);
        for (index, one) in pieces(first).iter().enumerate() {
            for (other_index, other) in others.iter().enumerate() {
                let gap = distance(one, &Pose::IDENTITY, other, &pose).unwrap().unwrap().distance;
                least = least.min(gap);
                meeting.extend((gap == 0.0).then_some([Some(index), Some(other_index)]));
            }
        }
        let (gap, mut pairs) = (distance(first, &Pose::IDENTITY, second, &pose).unwrap().unwrap(), Vec::new());
        prop_assert!((gap.distance - least).abs() < 1e-8, "{gap:?} {least}");
        intersecting_triangles(first, &Pose::IDENTITY, second, &pose, &mut pairs).unwrap();
        prop_assert_eq!(pairs.iter().map(|pair| pair.map(|part| part.triangle())).collect::<Vec<_>>(), meeting);
    }
}

#[test]
fn sixteen_times_the_slivers_take_a_ray_a_few_more_steps() {
    let crossed = |side| {
        let (mut vertices, triangles) = pipes(side, 16);
        let across = Pose::from_degrees([70.0, 0.0, 0.0], Vec3::ZERO).unwrap();
        let every_other_pipe = vertices.chunks_mut(32).step_by(2).flatten();
        every_other_pipe.for_each(|vertex| *vertex = across.transform_point(*vertex));
        (vertices, triangles)
    };
    let kinds: [(&str, &dyn Fn(u32) -> Indexed); 3] = [
        ("pipes", &|side| pipes(side, 16)),
        ("crossed pipes", &crossed),
        ("a cone", &|side| tube([30.0, 1.0], 60.0, 0.0, 16 * side * side)),
    ];
    for (name, mesh) in kinds {
        let [[few, _], [many, upright]] =
            [4, 16].map(|side| both_trees(&placed(mesh(side), &slant())).each_ref().map(work));
        assert!(many < 3.0 * few && many < upright / 5.0, "{name}: {few}, {many}, {upright}");
    }
}

#[test]
fn shapes_among_turned_pipes_meet_few_triangles() {
    let [mesh, _] = both_trees(&placed(pipes(16, 16), &slant()));
    let stretched = scaled_alone(mesh.clone(), [-1.0, 1.1, 1.0]);
    let (asked, ball) = (AtomicUsize::new(0), Convex::sphere(0.05).unwrap());
    let count = |_| asked.fetch_add(1, Relaxed) < usize::MAX;
    let options = QueryOptions::default().only(&count);
    let Vec3 { x, y, z } = slant().transform_point([3.2, 4.2, 7.0]);
    for (geometry, place) in [(&mesh as &dyn Geometry, [x, y, z]), (&stretched, [-x, 1.1 * y, z])] {
        assert!(geometry.closest_point_with(place.into(), &options).unwrap().is_some());
        let sweep = ball.at(Pose::at(place).unwrap()).moving([0.0, 3.0, 2.0]).unwrap();
        assert!(geometry.sweep_with(&sweep, &options).is_some());
        assert!((2..100).contains(&asked.swap(0, Relaxed)));
    }
}

#[test]
fn an_update_rebuilds_when_slivers_turn_out_of_their_boxes() {
    let (upright, turned) = (pipes(6, 16), placed(pipes(6, 16), &slant()));
    let mut mesh = Mesh::new(&upright.0, &upright.1).unwrap();
    let moved = placed(turned.clone(), &Pose::at([900.0, 0.0, 0.0]).unwrap());
    for (vertices, must_rebuild) in [(&turned.0, true), (&moved.0, false), (&upright.0, true)] {
        assert_eq!(mesh.update(vertices), Ok(must_rebuild));
        assert!(work(&mesh) < 40.0, "{}", work(&mesh));
    }
}
