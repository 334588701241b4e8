//! Queries allocate nothing once the caller's buffers have grown.

use ridgecast::{
    Convex, Edit, Geometry, Landscape, Mesh, Part, Pose, QueryOptions, Ray, Recipe, Terrain, Vec3,
    distance,
};
use std::hint::black_box;
use testkit::ground::{random_field, triangles_of};
use testkit::meshes::lumpy_ball;
use testkit::oracle::Soup;
use testkit::shapes::Specimen;
use testkit::{Random, rays};

#[test]
fn warm_queries_do_not_allocate() {
    let field = random_field(11);
    check(&field, &triangles_of(&field));
    let (vertices, triangles) = lumpy_ball(&mut Random::new(11), 8);
    let mesh = Mesh::new(&vertices, &triangles).unwrap();
    check(&mesh, &Soup::numbered(mesh.triangles()));
}

#[test]
fn queries_on_a_terrain_without_a_cache_do_not_allocate() {
    for landscape in [Landscape::Fractal, Landscape::Mesa] {
        let mut terrain =
            Terrain::new(Recipe::of_landscape(landscape, 1)).unwrap().with_cache_limit(0);
        terrain.edit(&Edit::hole([100.0; 2], 30.0).unwrap()).unwrap();
        let (soup, ball) =
            (triangles_of(&terrain.bake([40, 40]).unwrap()), Convex::sphere(8.0).unwrap());
        let (mut crossings, mut manifolds) = (Vec::new(), Vec::new());
        let mut ask = || {
            for &[corner, ..] in soup.triangles.iter().step_by(97) {
                let (above, motion) =
                    (corner + Vec3::new(300.0, 0.0, 400.0), Vec3::new(-600.0, 0.0, -800.0));
                terrain.cast_ray_all(&Ray::new(above, motion).unwrap(), &mut crossings);
                terrain.contacts(&ball.at(Pose::at(corner).unwrap()), &mut manifolds);
                black_box(
                    terrain.sweep(&ball.at(Pose::at(above).unwrap()).moving(motion).unwrap()),
                );
                black_box((
                    terrain.closest_point(above).unwrap(),
                    terrain.contains(corner).unwrap(),
                ));
            }
        };
        ask();
        assert_eq!(allocation_counter::measure(ask).count_total, 0);
    }
}

fn check(geometry: &dyn Geometry, soup: &Soup) {
    let mut random = Random::new(11);
    let rays = [rays::bundled(soup, &mut random, 30), rays::assorted(soup, &mut random, 500)];
    let rays = rays.concat();
    let (mut crossings, mut hits, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
    let shapes: Vec<_> = (0..200)
        .map(|_| {
            let corners = random.pick(&soup.triangles);
            let pose = Pose::from_degrees([10.0, 20.0, 30.0], random.point_in(corners)).unwrap();
            Specimen::random(&mut random, (corners[1] - corners[0]).length()).at(pose)
        })
        .collect();
    let (is_odd, mut manifolds) =
        (|part: Part| part.triangle().is_some_and(|index| index % 2 == 1), Vec::new());
    let mut ask = || {
        for (Specimen { shape, pose, .. }, ray) in shapes.iter().zip(&rays) {
            geometry.contacts(&shape.at(*pose), &mut manifolds);
            let sweep = shape.at(*pose).moving(ray.direction()).unwrap();
            black_box((geometry.sweep(&sweep), geometry.overlaps(&shape.at(*pose))));
            black_box((
                geometry.closest_point(ray.origin()).unwrap(),
                geometry.contains(pose.translation()).unwrap(),
            ));
            black_box(geometry.cast_ray_with(ray, &QueryOptions::default().only(&is_odd)));
        }
        black_box(distance(geometry, &Pose::IDENTITY, geometry, &shapes[0].pose).unwrap());
        for ray in &rays {
            geometry.cast_ray_all(ray, &mut crossings);
            assert_eq!(geometry.cast_ray(ray).is_some(), geometry.cast_ray_any(ray));
        }
        geometry.cast_rays(&rays, &mut hits);
        geometry.cast_rays_any(&rays, &mut blocked);
    };
    ask();
    assert_eq!(allocation_counter::measure(ask).count_total, 0);
}
