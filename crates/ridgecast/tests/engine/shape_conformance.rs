//! Shapes and pairs of surfaces against brute force, as ground, as a mesh and in a scene.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Aabb, Bvh, Convex, ConvexPair, Dop14, Geometry, HeightField, Instance, Mesh, Obb, Part, Pose,
    QueryOptions, Ray, Scene, SceneGeometry, Sphere, Vec3, Volume, distance,
    intersecting_triangles, intersects,
};
use testkit::conformance::check_rays;
use testkit::ground::{indexed, random_field, triangles_of};
use testkit::meshes::{lumpy_ball, random_mesh, unshared};
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::solids::{Pieces, check_shapes, deepest, winding_number};
use testkit::{Random, seeded};

fn alone(geometry: impl Into<SceneGeometry>, pose: Pose) -> Scene {
    let mut scene = Scene::new().unwrap();
    scene
        .update(|scene| {
            let geometry = scene.add_geometry(geometry)?;
            scene.insert(Instance::fixed(geometry, pose))
        })
        .unwrap();
    scene
}

fn moved(soup: &Soup, pose: &Pose) -> Soup {
    let triangles = soup.triangles.iter().map(|corners| corners.map(|at| pose.transform_point(at)));
    Soup { triangles: triangles.collect(), names: soup.names.clone() }
}

/// The field, and the way to the bottom of its solid, or to deeper than any test goes.
fn solid_field(seed: u64) -> (HeightField, Vec3) {
    let field = random_field(seed);
    let [dx, dy] = field.lattice().cell_size();
    match seed % 3 {
        0 => (field.with_thickness(dx).unwrap(), Vec3::Z * -dx),
        _ => (field, Vec3::Z * -(400.0 * dx + 20.0 * dy)),
    }
}

/// A small mesh or field, with its triangles and the way to their bottom.
fn small_surface(random: &mut Random) -> (Box<dyn Geometry>, Soup, Vec3) {
    if random.chance(0.6) {
        let (vertices, triangles) = lumpy_ball(random, 3);
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        let soup = Soup::numbered(mesh.triangles());
        return (Box::new(mesh), soup, Vec3::ZERO);
    }
    let heights =
        (0..49).map(|_| if random.chance(0.03) { f32::NAN } else { random.real(-0.3..0.3) as f32 });
    let field =
        HeightField::new(heights.collect(), [7, 7], 0.4).unwrap().with_thickness(0.7).unwrap();
    let soup = triangles_of(&field);
    (Box::new(field), soup, Vec3::Z * -0.7)
}

fn near_poses(random: &mut Random, surfaces: [&dyn Geometry; 2]) -> [Pose; 2] {
    surfaces.map(|surface| {
        let bounds = surface.bounds().unwrap();
        let place = random.direction() * bounds.size().length() * random.real(0.0..0.6);
        let pose = Pose::from_degrees([(); 3].map(|()| random.real(0.0..360.0)), place).unwrap();
        pose * Pose::at(-bounds.centre()).unwrap()
    })
}

fn gap(one: [Vec3; 3], other: [Vec3; 3]) -> f64 {
    let [one, other] = [one, other].map(|corners| Convex::triangle(corners).unwrap());
    ConvexPair::default().distance(&one.at(Pose::IDENTITY), &other.at(Pose::IDENTITY)).distance
}

fn meeting_pairs(first: &Soup, second: &Soup) -> Vec<[usize; 2]> {
    let all = (0..first.names.len())
        .flat_map(|one| (0..second.names.len()).map(move |other| [one, other]));
    all.filter(|&[one, other]| gap(first.triangles[one], second.triangles[other]) == 0.0).collect()
}

fn check_bvh_pair<V: Volume, W: Volume>(soups: [&Soup; 2], poses: [Pose; 2]) {
    let (first, second) =
        (Bvh::<V>::new(&soups[0].triangles).unwrap(), Bvh::<W>::new(&soups[1].triangles).unwrap());
    let [own, others] = [0, 1].map(|side| moved(soups[side], &poses[side]));
    let measure = |one: usize, other: usize| gap(own.triangles[one], others.triangles[other]);
    let (expected, mut found) = (meeting_pairs(&own, &others), Vec::new());
    first.for_each_pair(&poses[0], &second, &poses[1], |one, other| {
        found.extend((measure(one, other) == 0.0).then_some([one, other]))
    });
    found.sort_unstable();
    assert_eq!(found, expected);
    let any =
        first.any_pair(&poses[0], &second, &poses[1], |one, other| measure(one, other) == 0.0);
    assert_eq!(any.found.is_some(), !expected.is_empty());
    let nearest =
        first.nearest_pair(&poses[0], &second, &poses[1], |one, other| Some(measure(one, other)));
    let all = (0..own.names.len())
        .flat_map(|one| (0..others.names.len()).map(move |other| measure(one, other)));
    assert_eq!(nearest.found.unwrap().1, all.fold(f64::MAX, f64::min));
    assert!(nearest.visits.primitives < own.names.len() * others.names.len() / 2);

    found.clear();
    let touch =
        |one: usize, other: usize| gap(soups[0].triangles[one], soups[0].triangles[other]) == 0.0;
    first.for_each_own_pair(|one, other| found.extend(touch(one, other).then_some([one, other])));
    found.sort_unstable();
    let expected = meeting_pairs(soups[0], soups[0]).into_iter().filter(|[one, other]| one < other);
    assert_eq!(found, expected.collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn shapes_on_ground(seed: u64) {
        let (field, below) = solid_field(seed);
        check_shapes(|| solid_field(seed).0, &triangles_of(&field), below, seed);
    }

    #[test]
    fn shapes_on_meshes(seed: u64) {
        let (vertices, triangles) = random_mesh(seed);
        let build = || Mesh::new(&vertices, &triangles).unwrap();
        check_shapes(build, &Soup::numbered(build().triangles()), Vec3::ZERO, seed);
    }

    #[test]
    fn a_shape_pressed_a_little_way_in_is_pushed_a_little_way_back(seed: u64) {
        let (mut random, mut manifolds) = (Random::new(seed), Vec::new());
        let (surface, soup, _) = small_surface(&mut random);
        for _ in 0..40 {
            let (size, corners, motion) = (random.pick(&[0.1, 0.4, 1.5]), random.pick(&soup.triangles), random.direction() * 9.0);
            let (specimen, start) = (Specimen::random(&mut random, size), random.point_in(corners) - motion);
let specimen @ Specimen { shape, pose, .. } = &specimen.at(random_pose(&mut random, start));
            let Some(impact) = surface.sweep(&shape.at(*pose).moving(motion).unwrap()) else { continue };
            // Its centre stays outside, or it would count as buried.
let width = specimen.reach(impact.normal) + specimen.reach(-impact.normal);
let push = width * random.pick(&[1e-4, 2e-2]);
if push < 1e-9 { continue; }
            let pressed = pose.with_translation(start + motion * impact.fraction + motion.normalize() * push).unwrap();
            surface.contacts(&shape.at(pressed), &mut manifolds);
            prop_assert!(deepest(&manifolds).is_none_or(|depth| depth <= 4.0 * push), "{shape:?} {push} {impact:?} {manifolds:?}");
        }
    }

    #[test]
    fn ground_holds_what_is_below_it(seed: u64) {
        let ((field, _), mut random) = (solid_field(seed), Random::new(seed));
        let (soup, cell) = (triangles_of(&field), field.lattice().cell_size()[0]);
        for _ in 0..50 {
            let (corners, rise) = (random.pick(&soup.triangles), cell * random.pick(&[0.1, -0.1, -0.9, -1.1, -1e4]));
            let is_inside = (-field.thickness()..0.0).contains(&rise);
            prop_assert_eq!(field.contains(random.point_in(corners) + Vec3::Z * rise), Ok(is_inside));
            prop_assert_eq!(field.contains(corners[0]), Ok(true));
        }
    }

    #[test]
    fn a_mesh_holds_what_it_winds_around(seed: u64) {
        let mut random = Random::new(seed);
        let ((vertices, mut triangles), holes) = (lumpy_ball(&mut random, 4), random.pick(&[0.0, 0.1, 0.4]));
        triangles.retain(|_| !random.chance(holes));
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        let (vertices, triangles) = unshared(&mesh.triangles().collect::<Vec<_>>());
        let (loose, bounds) = (Mesh::new(&vertices, &triangles).unwrap(), mesh.bounds().unwrap());
        for _ in 0..50 {
            let point = bounds.centre() + random.direction() * bounds.size().x * random.real(0.0..0.7);
            let is_inside = winding_number(mesh.triangles(), point).abs() > 0.5;
            prop_assert_eq!([mesh.contains(point), loose.contains(point)], [Ok(is_inside), Ok(is_inside)]);
        }
    }

    #[test]
    fn pairs_of_surfaces(seed: u64) {
        let mut random = Random::new(seed);
        let surfaces = [(); 2].map(|()| small_surface(&mut random));
        let (first, second) = (&*surfaces[0].0, &*surfaces[1].0);
        let poses = near_poses(&mut random, [first, second]);
        let soups = [0, 1].map(|side| moved(&surfaces[side].1, &poses[side]));
        let pieces = [0, 1].map(|side| Pieces::new(&soups[side], poses[side].transform_vector(surfaces[side].2)));
        let least = pieces[1].0.iter().map(|(piece, pose)| pieces[0].distance(&piece.at(*pose))).fold(f64::MAX, f64::min);
        let named = meeting_pairs(&soups[0], &soups[1]).into_iter();
        let mut expected: Vec<_> = named.map(|pair| [0, 1].map(|side| soups[side].names[pair[side]].clone())).collect();
        expected.sort();
        for path in SimdPath::available() {
            let mut pairs = Vec::new();
            path.force(|| intersecting_triangles(first, &poses[0], second, &poses[1], &mut pairs)).unwrap();
            let mut pairs: Vec<_> = pairs.iter().map(|pair| pair.map(|part| part.to_string())).collect();
            pairs.sort();
            prop_assert_eq!(&pairs, &expected);
            prop_assert_eq!(path.force(|| intersects(first, &poses[0], second, &poses[1])), Ok(least == 0.0));
            let gap = path.force(|| distance(first, &poses[0], second, &poses[1])).unwrap().unwrap();
            prop_assert!((gap.distance - least).abs() < 1e-9, "{gap:?} {least}");
            for (pieces, point) in pieces.iter().zip(gap.points) {
                prop_assert!(pieces.distance(&Convex::sphere(0.0).unwrap().at(Pose::at(point).unwrap())) < 1e-9);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn ground_in_a_scene(seed: u64) {
        let (field, below) = solid_field(seed);
        // A quarter turn is exact, so the oracle's triangles are the scene's.
        let soup = moved(&triangles_of(&field), &Pose::Y_UP);
        let build = || alone(solid_field(seed).0, Pose::Y_UP);
        check_rays(build, &soup, seed);
        check_shapes(build, &soup, Pose::Y_UP.transform_vector(below), seed);
    }

    #[test]
    fn a_turned_mesh_in_a_scene(seed: u64) {
        let mut random = Random::new(seed);
        let (vertices, triangles) = lumpy_ball(&mut random, 5);
        let (mesh, place) = (Mesh::new(&vertices, &triangles).unwrap(), random.direction() * 1e5);
        let pose = random_pose(&mut random, place);
        let (soup, scene) = (moved(&Soup::numbered(mesh.triangles()), &pose), alone(mesh, pose));
        check_shapes(|| scene.clone(), &soup, Vec3::ZERO, seed);
        let (centre, mut crossings) = (scene.bounds().unwrap().centre(), Vec::new());
        for corner in soup.triangles.iter().flatten() {
            let hit = scene.cast_ray(&Ray::new(centre, *corner - centre).unwrap()).expect("no ray leaks");
            scene.cast_ray_all(&hit.spawn(random.direction()).unwrap(), &mut crossings);
            prop_assert!(crossings.iter().all(|crossing| crossing.hit.part != hit.part));
        }
    }

    #[test]
    fn a_predicate_is_like_leaving_triangles_out(seed: u64) {
        let mut random = Random::new(seed);
        let (vertices, triangles) = lumpy_ball(&mut random, 4);
        let whole = Mesh::new(&vertices, &triangles).unwrap();
        let emptied = triangles.iter().enumerate().map(|(index, &at)| if index % 3 == 0 { at } else { [at[0]; 3] });
        let third = Mesh::new(&vertices, &emptied.collect::<Vec<_>>()).unwrap();
        let is_kept = |part: Part| part.triangle().is_some_and(|index| index % 3 == 0);
        let (options, ball) = (QueryOptions::default().only(&is_kept), Convex::sphere(0.2).unwrap());
        let rays = testkit::rays::assorted(&Soup::numbered(whole.triangles()), &mut random, 100);
        let (mut hits, mut expected, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
        whole.cast_rays_with(&rays, &options, &mut hits);
        whole.cast_rays_any_with(&rays, &options, &mut blocked);
        third.cast_rays(&rays, &mut expected);
        prop_assert!(hits == expected && blocked.into_iter().eq(hits.iter().map(Option::is_some)));
        for ray in &rays {
            let (point, shape) = (ray.origin(), ball.at(Pose::at(ray.origin()).unwrap()));
            let distances = [whole.closest_point_with(point, &options), third.closest_point(point)];
            let [ours, theirs] = distances.map(|closest| closest.unwrap().unwrap().distance);
            prop_assert!((ours - theirs).abs() <= 1e-12 * (1.0 + ours));
            prop_assert_eq!(whole.overlaps_with(&shape, &options), third.overlaps(&shape));
            let sweep = shape.moving(ray.direction() * 5.0).unwrap();
            prop_assert_eq!(whole.sweep_with(&sweep, &options).map(|hit| hit.fraction), third.sweep(&sweep).map(|hit| hit.fraction));
        }
    }

    #[test]
    fn self_intersections_are_those_between_two_whole_surfaces(seed: u64) {
        let mut random = Random::new(seed);
        let (vertices, triangles) = lumpy_ball(&mut random, 4);
        let ball = Soup::numbered(Mesh::new(&vertices, &triangles).unwrap().triangles());
        let shift = random.direction() * 0.5;
        let other = moved(&ball, &Pose::from_degrees([10.0, 20.0, 30.0], shift).unwrap());
        let (vertices, triangles) = unshared(&[&ball.triangles[..], &other.triangles].concat());
        let (both, count, mut pairs) = (Mesh::new(&vertices, &triangles).unwrap(), ball.names.len(), Vec::new());
        both.self_intersections(&mut pairs);
        let halves = [Soup::numbered(both.triangles().take(count)), Soup::numbered(both.triangles().skip(count))];
        let expected = meeting_pairs(&halves[0], &halves[1]).into_iter().map(|[one, other]| [one, count + other]);
        let found: Vec<_> = pairs.iter().map(|pair| pair.map(|part| part.triangle().unwrap())).collect();
        prop_assert!(!found.is_empty());
        prop_assert_eq!(found, expected.collect::<Vec<_>>());
    }

    #[test]
    fn ground_does_not_intersect_itself(seed: u64) {
        let ((vertices, triangles), mut pairs) = (indexed(&random_field(seed)), Vec::new());
        let vertices: Vec<_> = vertices.into_iter().map(|at| Vec3 { z: at.z.max(-1e9), ..at }).collect();
        Mesh::new(&vertices, &triangles).unwrap().self_intersections(&mut pairs);
        prop_assert_eq!(pairs, Vec::<[Part; 2]>::new());
    }

    #[test]
    fn pairs_of_users_trees(seed: u64) {
        let mut random = Random::new(seed);
        let [first, second] = [(); 2].map(|()| small_surface(&mut random));
        let (poses, soups) = (near_poses(&mut random, [&*first.0, &*second.0]), [&first.1, &second.1]);
        check_bvh_pair::<Aabb, Aabb>(soups, poses);
        check_bvh_pair::<Obb, Obb>(soups, poses);
        check_bvh_pair::<Sphere, Dop14>(soups, poses);
    }
}
