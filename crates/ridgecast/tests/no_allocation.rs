//! Queries allocate nothing once the caller's buffers have grown.

use ridgecast::Geometry;
use testkit::ground::{random_field, triangles_of};
use testkit::{Random, rays};

#[test]
fn warm_queries_do_not_allocate() {
    let field = random_field(11);
    let (soup, mut random) = (triangles_of(&field), Random::new(11));
    let rays = [rays::bundled(&soup, &mut random, 30), rays::assorted(&soup, &mut random, 500)];
    let rays = rays.concat();
    let (mut crossings, mut hits, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
    let mut ask = || {
        for ray in &rays {
            field.cast_ray_all(ray, &mut crossings);
            assert_eq!(field.cast_ray(ray).is_some(), field.cast_ray_any(ray));
        }
        field.cast_rays(&rays, &mut hits);
        field.cast_rays_any(&rays, &mut blocked);
    };
    ask();
    assert_eq!(allocation_counter::measure(ask).count_total, 0);
}
