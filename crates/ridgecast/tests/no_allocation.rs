//! Queries allocate nothing once the caller's buffers have grown.

use ridgecast::{Geometry, Mesh};
use testkit::ground::{random_field, triangles_of};
use testkit::meshes::lumpy_ball;
use testkit::oracle::Soup;
use testkit::{Random, rays};

#[test]
fn warm_queries_do_not_allocate() {
    let field = random_field(11);
    check(&field, &triangles_of(&field));
    let (vertices, triangles) = lumpy_ball(&mut Random::new(11), 8);
    let mesh = Mesh::new(&vertices, &triangles).unwrap();
    check(&mesh, &Soup::numbered(mesh.triangles()));
}

fn check(geometry: &dyn Geometry, soup: &Soup) {
    let mut random = Random::new(11);
    let rays = [rays::bundled(soup, &mut random, 30), rays::assorted(soup, &mut random, 500)];
    let rays = rays.concat();
    let (mut crossings, mut hits, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
    let mut ask = || {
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
