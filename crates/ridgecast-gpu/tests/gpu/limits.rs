//! Geometry past one binding or past the device, and a device that is lost.

use crate::common::{check_plain, gpu, hills, scattered, yard};
use ridgecast::{Edit, Error, HeightField, Ray, Recipe, Terrain, Vec3};
use ridgecast_gpu::internals::open_limited;
use testkit::Random;

fn cause(result: Result<(), Error>) -> String {
    match result {
        Err(error @ Error::Device { .. }) => error.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_field_of_more_than_128_mib_is_split() {
    const SIDE: usize = 6000;
    let (tile, random) = (hills([SIDE, 97]), &mut Random::new(1));
    let mut heights = tile.heights().repeat(SIDE.div_ceil(97));
    heights.truncate(SIDE * SIDE);
    let mut field = HeightField::new(heights, [SIDE, SIDE], 10.0).unwrap();
    let (device, _) = open_limited(128 << 20, usize::MAX).unwrap();
    assert!(check_plain(&device, &field, &scattered(&field, random, 20_000)) < 0.05);
    assert!(device.usage().bytes > 128 << 20);

    // The first binding ends in this row.
    let seam = (SIDE - 1 - (32 << 20) / SIDE) as f64 * 10.0;
    field.edit(&Edit::flatten([24_000.0, seam], 900.0, 7.0, 0.0).unwrap()).unwrap();
    let mut down = || {
        Ray::new([random.real(23e3..25e3), seam + random.real(-50.0..50.0), 9e3], -Vec3::Z).unwrap()
    };
    check_plain(&device, &field, &(0..5000).map(|_| down()).collect::<Vec<_>>());
}

#[test]
fn a_batch_of_more_than_128_mib_is_split() {
    let field = hills([9, 9]);
    let (few, mut blocked) = (scattered(&field, &mut Random::new(2), 1009), Vec::new());
    let rays: Vec<_> = few.iter().cycle().take((128 << 20) / 32 + 77).copied().collect();
    gpu().cast_rays_any(&field, &rays, &Default::default(), &mut blocked).unwrap();
    let expected: Vec<_> =
        few.iter().map(|ray| ridgecast::Geometry::cast_ray_any(&field, ray)).collect();
    assert!(blocked.iter().eq(expected.iter().cycle().take(rays.len())));
}

#[test]
fn a_scene_may_straddle_bindings() {
    let ((device, _), random) = (open_limited(32 << 10, 6).unwrap(), &mut Random::new(3));
    let (scene, _) = yard(random, Vec3::ZERO, 1.0, 100);
    assert!(check_plain(&device, &scene, &scattered(&scene, random, 3000)) < 0.02);
    assert!(device.usage().bytes > 32 << 10);
}

#[test]
fn what_does_not_fit_is_refused_and_the_device_stays_usable() {
    let (device, _) = open_limited(64 << 10, 2).unwrap();
    assert!(cause(device.load(&hills([300, 300]))).contains("can bind 131072; use a smaller part"));
    assert!(cause(device.load(&Terrain::new(Recipe::new(1)).unwrap())).contains("bake a region"));
    let strip = HeightField::new(vec![0.0; 140_000], [70_000, 2], 1.0).unwrap();
    assert!(cause(gpu().load(&strip)).contains("65536 a side"));
    device.load(&hills([9, 9])).unwrap();
}

#[test]
fn a_lost_device_is_an_error() {
    let ((device, lose), field) = (open_limited(u64::MAX, usize::MAX).unwrap(), hills([9, 9]));
    let rays = scattered(&field, &mut Random::new(4), 10);
    check_plain(&device, &field, &rays);
    lose();
    for _ in 0..2 {
        let result = device.cast_rays(&field, &rays, &Default::default(), &mut Vec::new());
        assert!(cause(result).contains("was lost"));
    }
}
