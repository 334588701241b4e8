//! Batches of rays: the conformance suite's, and those that find leaks.

use super::accelerators;
use super::oracle::Oracle;
use crate::common::{conformance_rays, hills, scale_and_separate, scattered, yard};
use bytemuck::{cast_slice, cast_slice_mut};
use ridgecast::internals::backend::Kind;
use ridgecast::{
    Convex, Course, CourseSettings, Geometry, HeightField, Instance, Lattice, Mesh, Pose,
    QueryOptions, Ray, Region, Scene, SceneGeometry, TileKind, Vec3,
};
use ridgecast_gpu::Accelerator;
use ridgecast_gpu::internals::{
    Caster, Element, Input, Launch, Output, Outputs, RayArrays, Sight, View, WHOLE_VIEW,
    kernel_distances,
};
use testkit::Random;
use testkit::ground::{random_field, triangles_of};
use testkit::meshes::{hostile_triangles, lumpy_ball, random_mesh, unshared};
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};

/// Gives the greatest share of rays that had to count as grazing.
fn check(
    geometry: &dyn Geometry,
    size: f64,
    rays: &[Ray],
    view @ (layers, group, environment): View,
) -> f64 {
    let options = QueryOptions::default().on_layers(layers);
    let options = group.map_or(options, |group| options.excluding_group(group));
    let options = environment.map_or(options, |number| options.in_environment(number));
    let slope = match Kind::of(geometry) {
        Kind::Field(field) => (triangles_of(field).triangles.iter())
            .map(|&[a, b, c]| (b - a).cross(c - a))
            .fold(1.0, |most: f64, normal| most.max(normal.x.hypot(normal.y) / normal.z.abs())),
        _ => 1.0,
    };
    let oracle = Oracle { geometry, options, size, slope };
    let share = |accelerator: &Accelerator| {
        let pairs = rays.iter().zip(kernel_distances(accelerator, geometry, rays, view).unwrap());
        let grazing =
            pairs.filter(|&(ray, distance)| oracle.check(ray, distance.into(), accelerator.name()));
        grazing.count() as f64 / rays.len() as f64
    };
    accelerators().iter().map(share).fold(0.0, f64::max)
}

fn diagonal(geometry: &dyn Geometry) -> f64 {
    geometry.bounds().unwrap().size().length()
}

fn scene_of(parts: impl IntoIterator<Item = (SceneGeometry, Pose)>) -> Scene {
    let mut scene = Scene::new().unwrap();
    let added = scene.update(|scene| {
        parts.into_iter().try_for_each(|(geometry, pose)| {
            let geometry = scene.add_geometry(geometry)?;
            scene.insert(Instance::fixed(geometry, pose)).map(drop)
        })
    });
    added.map(|()| scene).unwrap()
}

/// Without the rays that start on a surface, which rounding may put on either side.
fn ordinary(geometry: &dyn Geometry, random: &mut Random, count: usize) -> Vec<Ray> {
    scattered(geometry, random, count)[..count].to_vec()
}

#[test]
fn fields_conform() {
    for seed in 0..60 {
        let field = random_field(seed);
        let soup = triangles_of(&field);
        if !soup.triangles.is_empty() {
            let tallest =
                soup.triangles.iter().map(|&[a, b, c]| (b - a).length().max((c - a).length()));
            let rays = conformance_rays(&field, &soup, &mut Random::new(seed));
            check(&field, tallest.fold(0.0, f64::max), &rays, WHOLE_VIEW);
        }
    }
}

#[test]
fn meshes_conform_alone_and_as_turned_instances() {
    for seed in 0..40 {
        let ((vertices, triangles), random) = (random_mesh(seed), &mut Random::new(seed));
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        let size = diagonal(&mesh);
        check(
            &mesh,
            size,
            &conformance_rays(&mesh, &Soup::numbered(mesh.triangles()), random),
            WHOLE_VIEW,
        );

        let place = random.direction() * random.pick(&[0.0, 1.0, 4e6]);
        let pose = random_pose(random, place);
        let soup = Soup::numbered(
            mesh.triangles().map(|corners| corners.map(|corner| pose.transform_point(corner))),
        );
        let scene = scene_of([(mesh.into(), pose)]);
        check(&scene, size, &conformance_rays(&scene, &soup, random), WHOLE_VIEW);
    }
}

#[test]
fn hostile_meshes_do_not_overrun_the_stack() {
    for (_, triangles) in hostile_triangles(3000) {
        let (vertices, indices) = unshared(&triangles);
        let mesh = Mesh::new(&vertices, &indices).unwrap();
        if mesh.bounds().is_some_and(|bounds| bounds.size().length() < 1e14) {
            check(&mesh, diagonal(&mesh), &ordinary(&mesh, &mut Random::new(1), 50), WHOLE_VIEW);
        }
    }
}

#[test]
fn shapes_conform_from_outside_and_inside() {
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        let scale = random.pick(&[1e-4, 1.0, 1e4]);
        let shape = Specimen::random(random, scale).shape;
        let mut rays = scattered(&shape, random, 300);
        rays.extend(
            [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| Ray::new(axis * (9.0 * scale), -axis).unwrap()),
        );
        check(&shape, diagonal(&shape), &rays, WHOLE_VIEW);
    }
}

#[test]
fn scenes_agree_at_any_place_and_scale_with_any_options() {
    for (seed, (centre, scale)) in (0..).zip([(0.0, 1.0), (4e6, 1.0), (0.0, 1e-4), (1e9, 1e4)]) {
        let random = &mut Random::new(seed);
        let (mut scene, _) = yard(random, Vec3::new(centre / 8.0, centre, 0.0), scale, 60);
        if seed % 2 == 1 {
            scale_and_separate(&mut scene, random);
        }
        let rays = ordinary(&scene, random, 3000);
        for view in [
            WHOLE_VIEW,
            (1 << 63, None, None),
            (u64::MAX, Some(0), Some(3)),
            (u64::MAX, None, Some(u32::MAX)),
        ] {
            let grazing = check(&scene, 8.0 * scale, &rays, view);
            assert!(grazing < 0.002, "{grazing} at {centre}");
        }
    }
}

/// The tolerance here is that of one cell, though the field is 20,000 times as wide.
#[test]
fn a_wide_field_far_from_zero_is_exact_near_the_sensor() {
    let (size, random) = ([20_001, 9], &mut Random::new(3));
    let heights = (0..size[0] * size[1]).map(|_| random.real(3000.0..3000.2) as f32).collect();
    let field = HeightField::new(heights, size, Lattice::new([5e5, 4e6], [0.3, 0.7])).unwrap();
    let mut ray = || {
        let origin =
            [random.real(5e5..5.06e5), 4e6 + random.real(0.0..5.6), random.real(3000.2..3001.0)];
        Ray::new(origin, random.direction()).unwrap().with_max_distance(10.0).unwrap()
    };
    let rays: Vec<_> = (0..20_000).map(|_| ray()).collect();
    assert!(check(&field, 1.0, &rays, WHOLE_VIEW) < 0.001);
}

fn assert_all_hit(
    geometry: &dyn Geometry,
    rays: &[Ray],
    metres: impl Fn(&Ray) -> f64,
    tolerance: f64,
) {
    for accelerator in accelerators() {
        for (ray, distance) in
            rays.iter().zip(kernel_distances(&accelerator, geometry, rays, WHOLE_VIEW).unwrap())
        {
            let expected = metres(ray);
            assert!(
                (f64::from(distance) - expected).abs() <= tolerance,
                "{accelerator:?} gives {distance} in place of {expected} for {ray:?}"
            );
        }
    }
}

#[test]
fn no_ray_leaks_through_the_vertices_and_edges_of_tiles() {
    let (whole, random) = (hills([33, 33]), &mut Random::new(1));
    let lattice = Lattice::new([5e5 + 0.01, 4e6 + 0.02], [0.1, 0.3]);
    let height = |x: usize, y: usize| whole.heights()[(32 - y) * 33 + x] / 4096.0;
    let tile = |[west, south]: [usize; 2]| {
        let heights =
            (0..17 * 17).map(|index| height(west + index % 17, south + 16 - index / 17)).collect();
        let field =
            HeightField::new(heights, Region::new([west as i64, south as i64], [17, 17]), lattice);
        (field.unwrap().into(), Pose::IDENTITY)
    };
    let scene = scene_of([[0, 0], [16, 0], [0, 16], [16, 16]].map(tile));
    let sample = |x: usize, y: usize| {
        Vec3::new(5e5 + 0.01 + 0.1 * x as f64, 4e6 + 0.02 + 0.3 * y as f64, height(x, y).into())
    };
    let mut rays = Vec::new();
    for (x, y) in (1..31).flat_map(|x| (1..31).map(move |y| (x, y))) {
        for other in [sample(x, y), sample(x + 1, y), sample(x, y + 1), sample(x + 1, y + 1)] {
            let target = (sample(x, y) + other) * 0.5;
            for way in [-Vec3::Z, (random.direction() * 0.4 - Vec3::Z).normalize()] {
                rays.push(Ray::new(target - way * 20.0, way).unwrap());
            }
        }
    }
    assert_all_hit(&scene, &rays, |_| 20.0, 2e-5);
}

#[test]
fn vertical_rays_meet_the_rims_of_holes_and_of_the_field() {
    let random = &mut Random::new(7);
    let mut height = || if random.chance(0.15) { f32::NAN } else { random.real(0.0..3.0) as f32 };
    let heights = (0..33 * 33).map(|_| height()).collect();
    let field = HeightField::new(heights, [33, 33], Lattice::new([5e5, 4e6], [0.25, 2.0])).unwrap();
    let steps = (0..=64).flat_map(|x| (0..=64).map(move |y| [f64::from(x), f64::from(y)]));
    let from =
        |[x, y]: [f64; 2], z: f64| Ray::new([5e5 + 0.125 * x, 4e6 + y, z], [0.0, 0.0, -z]).unwrap();
    let rays: Vec<_> = steps.flat_map(|step| [from(step, 9.0), from(step, -9.0)]).collect();
    assert_eq!(check(&field, 3.0, &rays, WHOLE_VIEW), 0.0);
}

/// Level and nearly level rays cross many cells, and many run along grid lines or through samples.
#[test]
fn no_ray_leaks_through_the_walls_of_a_basin() {
    let random = &mut Random::new(8);
    let is_rim = |index: usize| [index % 65, index / 65].iter().any(|at| at % 64 == 0);
    let height =
        |index| if is_rim(index) { 900.0 } else { random.pick(&[0.0, 0.0, 0.0, 0.5, 1.0]) };
    let field = HeightField::new((0..65 * 65).map(height).collect(), [65, 65], 1.0).unwrap();
    let mut ray = || {
        let [x, y] = [(); 2].map(|()| random.integer(2..=62) as f64);
        let [east, north] = [(); 2].map(|()| random.integer(-3..=3) as f64);
        Ray::new([x, y, 1.25], [east, north, random.pick(&[0.0, -0.25, -0.125, -1e-3, 1e-3])]).ok()
    };
    let rays: Vec<_> =
        (0..20_000).filter_map(|_| ray()).filter(|own| field.cast_ray_any(own)).collect();
    for accelerator in accelerators() {
        for (ray, distance) in
            rays.iter().zip(kernel_distances(&accelerator, &field, &rays, WHOLE_VIEW).unwrap())
        {
            let expected = field.cast_ray(ray).unwrap().distance;
            assert!(
                f64::from(distance) <= expected + 0.01,
                "{distance} in place of {expected} for {ray:?}"
            );
        }
    }
}

#[test]
fn no_ray_leaks_out_of_a_closed_mesh_or_between_boxes() {
    let random = &mut Random::new(2);
    let (vertices, triangles) = lumpy_ball(random, 10);
    let (mesh, centre) = (Mesh::new(&vertices, &triangles).unwrap(), Vec3::new(5e5, 4e6, 9.0));
    let pose = random_pose(random, centre);
    let targets = mesh.triangles().flat_map(|[a, b, _]| [a, (a + b) * 0.5]).collect::<Vec<_>>();
    let rays: Vec<_> =
        targets.iter().map(|&own| Ray::new(centre, pose.transform_vector(own)).unwrap()).collect();
    let scene = scene_of([(mesh.into(), pose)]);
    assert_all_hit(&scene, &rays, |ray| scene.cast_ray(ray).unwrap().distance, 1e-4);

    let place =
        |index: i32| centre + Vec3::new(f64::from(index % 5), f64::from(index / 5), 0.0) * 0.3;
    let block =
        |index| (Convex::cuboid([0.15; 3]).unwrap().into(), Pose::at(place(index)).unwrap());
    let corners = (0..25)
        .flat_map(|index| [0.0, 0.15].map(|north| place(index) + Vec3::new(0.15, north, 1.15)));
    let rays: Vec<_> = corners.map(|corner| Ray::new(corner, -Vec3::Z).unwrap()).collect();
    assert_all_hit(&scene_of((0..25).map(block)), &rays, |_| 1.0, 1e-5);
}

#[test]
fn vertical_rays_on_a_riser_meet_its_higher_side() {
    let mut settings =
        CourseSettings::new([TileKind::StairsDown, TileKind::Boxes, TileKind::Rough]);
    settings.levels = 1;
    let course = Course::new(settings).unwrap();
    let line = |index: i32| f64::from((f64::from(index) * course.settings().cell_size) as f32);
    let points = (1..80).flat_map(|x| (1..240).map(move |y| [line(x), line(y), 20.0]));
    let rays: Vec<_> = points.map(|point| Ray::new(point, -Vec3::Z).unwrap()).collect();
    let drop = |ray: &Ray| 20.0 - course.height_at([ray.origin().x, ray.origin().y]).unwrap();
    assert_all_hit(&course.to_mesh().unwrap(), &rays, drop, 2e-5);
}

#[test]
fn rays_that_make_no_sense_miss() {
    let origins = [
        [0.0, 0.0, 3.0],
        [f32::NAN, 0.0, 3.0],
        [0.0, 0.0, f32::INFINITY],
        [0.0, 0.0, 3.0],
        [0.0, 0.0, 3.0],
    ];
    let directions =
        [[0.0, 0.0, -9.0], [0.0, 0.0, -1.0], [0.0, 0.0, -1.0], [0.0; 3], [0.0, f32::NAN, -1.0]];
    for accelerator in accelerators() {
        let sight = Sight {
            layers: 1,
            excluded_instances: vec![],
            labels: vec![],
            moving_instances: vec![],
        };
        let arrays = RayArrays {
            shape: [1, 5],
            origins: Input::Host(cast_slice(&origins), Element::F32),
            directions: Input::Host(cast_slice(&directions), Element::F32),
            max_distances: None,
            max_distance: f64::INFINITY,
            environments: None,
        };
        let (mut ranges, mut outputs) = ([0.0f32; 5], Outputs::default());
        outputs[0] = Some(Output::Host(cast_slice_mut(&mut ranges)));
        let launch = Launch { instance_poses: None, outputs, stream: 0 };
        let mut caster = Caster::new(&accelerator, sight, None, -1.0).unwrap();
        caster.cast(&Convex::sphere(1.0).unwrap(), arrays, launch).unwrap();
        assert!((ranges[0] - 2.0).abs() < 1e-6 && ranges[1..] == [-1.0; 4], "{ranges:?}");
    }
}
