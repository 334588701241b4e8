//! Meshes against the oracles, on every SIMD path.

use proptest::prelude::*;
use ridgecast::internals::testing::BinaryMesh;
use ridgecast::{
    Aabb, Builder, CrossingKind, Dop14, Dop18, Dop26, Geometry, Mesh, Obb, Pose, Quality, Ray,
    Sphere, Vec3, Volume,
};
use testkit::conformance::{agreed_answers, check_rays};
use testkit::ground::{indexed, random_field, triangles_of};
use testkit::meshes::{lumpy_ball, random_mesh, skin_of};
use testkit::oracle::Soup;
use testkit::{Random, integer_oracle, rays, seeded};

fn quality() -> impl Strategy<Value = Quality> {
    prop_oneof![Just(Quality::High), Just(Quality::Fast)]
}

fn crossings(mesh: &Mesh, ray: &Ray) -> Vec<CrossingKind> {
    let mut all = Vec::new();
    mesh.cast_ray_all(ray, &mut all);
    all.iter()
        .map(|crossing| crossing.kind())
        .filter(|&kind| kind != CrossingKind::Touching)
        .collect()
}

/// A clump of cubes that includes the one at zero.
fn clump(random: &mut Random) -> Vec<[i32; 3]> {
    let cubes = (0..64).map(|index| [index % 4 - 1, index / 4 % 4 - 1, index / 16 - 1]);
    cubes.filter(|&cube| cube == [0; 3] || random.chance(0.5)).collect()
}

fn binary<V: Volume>(mesh: &Mesh, builder: Builder) -> Box<dyn Geometry> {
    Box::new(BinaryMesh::<V>::new(mesh.clone(), builder).unwrap())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_meshes_agree_with_the_oracle(seed: u64, quality in quality()) {
        let (vertices, triangles) = random_mesh(seed);
        let build = || Mesh::with_options(&vertices, &triangles, quality).unwrap();
        check_rays(build, &Soup::numbered(build().triangles()), seed);
    }

    #[test]
    fn refitted_meshes_agree_with_the_oracle(seed: u64, quality in quality()) {
        let (vertices, triangles) = random_mesh(seed);
        let mut random = Random::new(seed);
        let before: Vec<Vec3> = vertices.iter().map(|_| random.direction() * 50.0).collect();
        let build = || {
            let mut mesh = Mesh::with_options(&before, &triangles, quality).unwrap();
            mesh.refit(&vertices).unwrap();
            mesh
        };
        check_rays(build, &Soup::numbered(Mesh::new(&vertices, &triangles).unwrap().triangles()), seed);
    }

    #[test]
    fn every_volume_and_builder_gives_the_answers_of_the_wide_tree(seed: u64) {
        let (vertices, triangles) = random_mesh(seed);
        let (mesh, mut random) = (Mesh::new(&vertices, &triangles).unwrap(), Random::new(seed));
        let rays = rays::assorted(&Soup::numbered(mesh.triangles()), &mut random, 150);
        let expected = agreed_answers(|| mesh.clone(), &rays);
        for build in [binary::<Aabb>, binary::<Sphere>, binary::<Obb>, binary::<Dop14>, binary::<Dop18>, binary::<Dop26>] {
            let builder = random.pick(&[Builder::Sah, Builder::Median, Builder::BottomUp, Builder::Insertion]);
            let (geometry, mut answers) = (build(&mesh, builder), testkit::conformance::Answers::default());
            geometry.cast_rays(&rays, &mut answers.nearest);
            geometry.cast_rays_any(&rays, &mut answers.any);
            geometry.cast_rays_all(&rays, &mut answers.all);
            prop_assert!(answers == expected, "{builder:?}");
        }
    }

    #[test]
    fn ground_as_a_mesh_is_the_same_surface(seed: u64) {
        let field = random_field(seed);
        let (mut vertices, triangles) = indexed(&field);
        // Whole coordinates, which a mesh stores exactly.
        let [width, height] = field.region().size();
        let field = ridgecast::HeightField::new(field.heights().to_vec(), [width, height], 1.0).unwrap();
        for (index, vertex) in vertices.iter_mut().enumerate() {
            let z = if vertex.z.is_nan() { 0.0 } else { vertex.z };
            *vertex = Vec3::new((index % width) as f64, (index / width) as f64, z);
        }
        let (mesh, soup) = (Mesh::new(&vertices, &triangles).unwrap(), triangles_of(&field));
        prop_assert!(mesh.triangles().eq(soup.triangles.iter().copied()));
        for ray in rays::assorted(&soup, &mut Random::new(seed), 200) {
            // The two round a distance differently, which could tip a hit over a limit.
            let ray = ray.with_max_distance(f64::INFINITY).unwrap();
            let [on_mesh, on_field] = [mesh.cast_ray(&ray), field.cast_ray(&ray)];
            prop_assert_eq!(on_mesh.is_some(), on_field.is_some());
            if let (Some(on_mesh), Some(on_field)) = (on_mesh, on_field) {
                prop_assert!((on_mesh.distance - on_field.distance).abs() <= 1e-7 * (1.0 + on_field.distance));
            }
        }
    }

    #[test]
    fn whole_coordinates_give_the_exact_crossings(seed: u64, quality in quality()) {
        let mut random = Random::new(seed);
        let (vertices, triangles) = skin_of(&clump(&mut random));
        let build = || Mesh::with_options(&vertices, &triangles, quality).unwrap();
        let mut whole = |reach: i64| Vec3::from([(); 3].map(|()| random.integer(-reach..=reach) as f64));
        let lines: Vec<_> = (0..120).map(|_| (whole(3), whole(2))).filter(|line| line.1 != Vec3::ZERO).collect();
        let rays: Vec<_> = lines.iter().map(|&(origin, direction)| Ray::new(origin, direction).unwrap()).collect();
        let soup = Soup::numbered(build().triangles());
        for (&(origin, direction), found) in lines.iter().zip(agreed_answers(build, &rays).all) {
            let expected = integer_oracle::distances(&soup, origin, direction);
            prop_assert_eq!(found.len(), expected.len(), "from {:?} along {:?}", origin, direction);
            for (crossing, distance) in found.iter().zip(expected) {
                prop_assert!((crossing.hit.distance - distance).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn a_ray_from_inside_crosses_an_odd_number_of_times(seed: u64, is_blocky: bool, flips_some: bool) {
        let mut random = Random::new(seed);
        let ((vertices, mut triangles), inside) = match is_blocky {
            true => (skin_of(&clump(&mut random)), Vec3::new(0.5, 0.5, 0.5)),
            false => (lumpy_ball(&mut random, 4), Vec3::ZERO),
        };
        triangles.iter_mut().filter(|_| flips_some && random.chance(0.3)).for_each(|corners| corners.swap(0, 1));
        for (scale, place) in [(1.0, Vec3::ZERO), (1e-4, Vec3::ZERO), (1.0, Vec3::new(500_000.0, 4_000_000.0, 0.0))] {
            let placed: Vec<Vec3> = vertices.iter().map(|&vertex| vertex * scale + place).collect();
            let mesh = Mesh::new(&placed, &triangles).unwrap();
            let origin = inside * scale + place;
            for [a, b, _] in mesh.triangles().step_by(7) {
                for target in [a, (a + b) * 0.5] {
                    let kinds = crossings(&mesh, &Ray::new(origin, target - origin).unwrap());
                    prop_assert!(kinds.len() % 2 == 1, "{kinds:?} toward {target:?}");
                    let exits = kinds.iter().filter(|&&kind| kind == CrossingKind::Leaving).count();
prop_assert!(flips_some || 2 * exits == kinds.len() + 1, "{kinds:?} toward {target:?}");
                }
            }
        }
    }
}

/// Every triangle is there twice, so every hit is a tie.
#[test]
fn packets_give_the_bits_of_lone_rays() {
    for (seed, centre) in [(1, Vec3::ZERO), (2, Vec3::new(5e5, 4e6, 100.0))] {
        let mut random = Random::new(seed);
        let (vertices, triangles) = lumpy_ball(&mut random, 8);
        let vertices: Vec<_> = vertices.iter().map(|&vertex| vertex + centre).collect();
        let build = || Mesh::new(&vertices, &triangles.repeat(2)).unwrap();
        let rays = rays::bundled(&Soup::numbered(build().triangles()), &mut random, 400);
        let hits: Vec<_> = agreed_answers(build, &rays).nearest.into_iter().flatten().collect();
        assert!(hits.len() > rays.len() / 3);
        assert!(hits.iter().all(|hit| hit.part.triangle() < Some(triangles.len())));
    }
}

/// Tiles of a coarse, wide camera straddle the axes and the diagonals, where a packet must be split.
#[test]
fn wide_cameras_of_short_range_agree_with_the_oracle() {
    let mut random = Random::new(3);
    let (vertices, triangles) = lumpy_ball(&mut random, 8);
    let build = || Mesh::new(&vertices, &triangles).unwrap();
    let (soup, radius) = (Soup::numbered(build().triangles()), vertices[0].length());
    let mut rays = Vec::new();
    for _ in 0..6 {
        let turn =
            Pose::from_degrees([(); 3].map(|()| random.real(0.0..360.0)), Vec3::ZERO).unwrap();
        let origin = random.direction() * (0.4 * radius);
        rays.extend((0..24 * 24).map(|pixel| {
            let (column, row) = (pixel / 4 % 24, pixel / 96 * 4 + pixel % 4);
            let aim = [12.0, f64::from(column) - 11.5, f64::from(row) - 11.5];
            Ray::new(origin, turn.transform_vector(aim)).unwrap().with_max_distance(radius).unwrap()
        }));
    }
    let nearest = agreed_answers(build, &rays).nearest;
    for (ray, hit) in rays.iter().zip(&nearest) {
        soup.check_nearest(&soup.hits(ray), hit.as_ref()).unwrap();
    }
    assert!(nearest.iter().any(Option::is_some) && nearest.iter().any(Option::is_none));
}
