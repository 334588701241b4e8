//! The same bits as on the CPU.

use crate::common::{
    check, check_plain, conformance_rays, gpu, hills, scale_and_separate, scattered, yard,
};
use ridgecast::{
    Convex, Geometry, HeightField, Instance, Lattice, Mesh, Part, Pose, QueryOptions, Ray, Region,
    Scene, Vec3,
};
use testkit::ground::{random_field, triangles_of};
use testkit::meshes::{hostile_triangles, lumpy_ball, random_mesh, unshared};
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::{Random, rays};

#[test]
fn fields_conform() {
    let device = gpu();
    for seed in 0..150 {
        let field = random_field(seed);
        let soup = triangles_of(&field);
        if !soup.triangles.is_empty() {
            check_plain(&device, &field, &conformance_rays(&field, &soup, &mut Random::new(seed)));
        }
    }
}

#[test]
fn meshes_conform_alone_and_as_turned_instances() {
    let (alone, in_scene) = (gpu(), gpu());
    for seed in 0..100 {
        let ((vertices, triangles), random) = (random_mesh(seed), &mut Random::new(seed));
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        check_plain(
            &alone,
            &mesh,
            &conformance_rays(&mesh, &Soup::numbered(mesh.triangles()), random),
        );

        let place = random.direction() * random.pick(&[0.0, 1.0, 4e6]);
        let (pose, mut scene) = (random_pose(random, place), Scene::new().unwrap());
        let soup = Soup::numbered(
            mesh.triangles().map(|corners| corners.map(|corner| pose.transform_point(corner))),
        );
        let added = scene.update(|scene| {
            let geometry = scene.add_geometry(mesh)?;
            scene.insert(Instance::fixed(geometry, pose))
        });
        added.unwrap();
        check_plain(&in_scene, &scene, &conformance_rays(&scene, &soup, random));
    }
}

#[test]
fn hostile_meshes_do_not_overrun_the_stack() {
    for (_, triangles) in hostile_triangles(3000) {
        let (vertices, indices) = unshared(&triangles);
        let mesh = Mesh::new(&vertices, &indices).unwrap();
        if mesh.bounds().is_some_and(|bounds| bounds.size().length() < 1e14) {
            check_plain(&gpu(), &mesh, &scattered(&mesh, &mut Random::new(1), 100));
        }
    }
}

#[test]
fn shapes_agree_also_where_rays_graze_them() {
    let device = gpu();
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let scale = random.pick(&[1e-4, 1.0, 1e4]);
        let shape = Specimen::random(random, scale).shape;
        let mut rays = scattered(&shape, random, 300);
        for hit in rays.clone().iter().filter_map(|ray| shape.cast_ray(ray)) {
            let along = hit.normal.cross(random.direction());
            let lift = hit.normal * (scale * random.pick(&[0.0, 1e-7, -1e-7, 1e-5, -1e-5]));
            rays.push(Ray::new(hit.point + lift - along * (3.0 * scale), along).unwrap());
        }
        let axes =
            [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| Ray::new(axis * (9.0 * scale), -axis).unwrap());
        check_plain(&device, &shape, &[&rays[..], &axes].concat());
    }
}

#[test]
fn scenes_agree_at_any_place_and_scale_with_any_options() {
    let (device, is_even) =
        (gpu(), |part: Part| part.instance().is_some_and(|id| id.index().is_multiple_of(2)));
    let plain = QueryOptions::default();
    for (seed, (centre, scale)) in (0..).zip([(0.0, 1.0), (4e6, 1.0), (0.0, 1e-4), (1e9, 1e4)]) {
        let random = &mut Random::new(seed);
        let (scene, _) = yard(random, Vec3::new(centre / 8.0, centre, 0.0), scale, 60);
        let rays = scattered(&scene, random, 4000);
        for options in
            [plain, plain.on_layers(1 << 63), plain.excluding_group(0), plain.only(&is_even)]
        {
            let retraced = check(&device, &scene, &rays, &options);
            assert!(retraced < 0.02, "{retraced} at {centre}");
        }
    }
}

#[test]
fn scaled_instances_and_environments_agree() {
    let (device, random) = (gpu(), &mut Random::new(9));
    let (mut scene, _) = yard(random, Vec3::new(5e5, 4e6, 0.0), 1.0, 80);
    scale_and_separate(&mut scene, random);
    let (rays, plain) = (scattered(&scene, random, 6000), QueryOptions::default());
    for options in [
        plain,
        plain.in_environment(0),
        plain.in_environment(3).excluding_group(0),
        plain.in_environment(u32::MAX),
    ] {
        let retraced = check(&device, &scene, &rays, &options);
        assert!(retraced < 0.02, "{retraced}");
    }
}

/// Otherwise the other tests would pass with a shader that leaves all to the CPU.
#[test]
fn the_device_settles_nearly_all_ordinary_rays() {
    let random = &mut Random::new(5);
    let far = Lattice::new([5e5, 4e6], [10.0, 7.0]);
    let field = HeightField::new(
        hills([1025, 700]).heights().to_vec(),
        Region::new([1 << 20, -9], [1025, 700]),
        far,
    )
    .unwrap();
    let (vertices, triangles) = lumpy_ball(random, 20);
    let geometries: [&dyn Geometry; 3] =
        [&field, &Mesh::new(&vertices, &triangles).unwrap(), &Convex::capsule(1.0, 2.0).unwrap()];
    for geometry in geometries {
        let retraced = check_plain(&gpu(), geometry, &scattered(geometry, random, 50_000));
        assert!(retraced < 0.005, "{retraced}");
    }
}

#[test]
fn no_ray_leaks_through_a_large_fields_vertices_and_edges() {
    let (field, random) = (hills([2300, 300]), &mut Random::new(6));
    check_plain(&gpu(), &field, &rays::assorted(&triangles_of(&field), random, 50_000));
}

#[test]
fn nothing_to_hit_is_no_error() {
    let ray = [Ray::new([0.0, 0.0, 5.0], -Vec3::Z).unwrap()];
    let mut of_point = Scene::new().unwrap();
    let added = of_point.update(|scene| {
        let point = scene.add_geometry(Convex::sphere(0.0)?)?;
        scene.insert(Instance::fixed(point, Pose::IDENTITY))
    });
    added.unwrap();
    let geometries: [&dyn Geometry; 5] = [
        &Scene::new().unwrap(),
        &Mesh::new(&[[0.0; 3]; 0], &[]).unwrap(),
        &HeightField::new(vec![f32::NAN; 4], [2, 2], 1.0).unwrap(),
        &HeightField::new(vec![0.0; 4], [4, 1], 1.0).unwrap(),
        &of_point,
    ];
    let device = gpu();
    for geometry in geometries {
        check_plain(&device, geometry, &ray);
        check_plain(&device, geometry, &[]);
    }
}
