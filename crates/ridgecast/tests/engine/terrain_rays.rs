//! Rays on endless terrain, against brute force and against the stored map of the same place.

use proptest::prelude::*;
use ridgecast::limits::{MAX_TERRAIN_TRAVEL, TERRAIN_REACH};
use ridgecast::{
    CrossingKind, Edit, Geometry, Landscape, Ray, Recipe, Region, Style, Terrain, Vec3,
};
use testkit::conformance::{agreed_answers, check_rays_on_window};
use testkit::ground::triangles_of;
use testkit::worlds::{around, in_every_cache_state, random_world};
use testkit::{Random, rays, seeded};

fn ray(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Ray {
    Ray::new(origin, direction).unwrap()
}

fn world(landscape: Landscape) -> Terrain {
    Terrain::new(Recipe::of_landscape(landscape, 3)).unwrap()
}

fn level_ground() -> Terrain {
    let mut recipe = Recipe::textbook([0.0; 4], 10, 0).unwrap();
    (recipe.relief, recipe.cell_size) = (0.0, 1.0);
    Terrain::new(recipe).unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn rays_conform_with_the_cache_in_any_state(seed: u64) {
        let (terrain, place) = random_world(seed);
        let field = terrain.bake(around(place, 40)).unwrap();
        let aim = triangles_of(&terrain.bake(around(place, 12)).unwrap());
        let mut random = Random::new(seed);
        let rays = [rays::bundled(&aim, &mut random, 1), rays::assorted(&aim, &mut random, 60)].concat();
        let (rays, answers) = check_rays_on_window(|| random_world(seed).0.with_cache_limit(0), &field, &rays, seed);
        for terrain in in_every_cache_state(&terrain, place) {
            let mut crossings = Vec::new();
            for (ray, expected) in rays.iter().zip(&answers.all) {
                terrain.cast_ray_all(ray, &mut crossings);
                prop_assert_eq!(&crossings, expected, "{:?}", ray);
                prop_assert_eq!(terrain.cast_ray(ray), expected.first().map(|first| first.hit));
                prop_assert_eq!(terrain.cast_ray_any(ray), !expected.is_empty());
            }
            prop_assert!(terrain.cache_bytes() <= terrain.cache_limit());
        }
    }

    /// These graze the ground, so a bound that is a little too tight loses a crossing.
    #[test]
    fn rays_between_points_on_the_ground_cross_it_as_on_a_stored_map(seed: u64) {
        let (terrain, place) = random_world(seed);
        let (terrain, mut random) = (terrain.with_cache_limit(0), Random::new(seed));
        let place = place.map(|at| at - at.signum() * 300);
        let (field, lattice) = (terrain.bake(around(place, 300)).unwrap(), terrain.lattice());
        let (mut lazily, mut stored, warm) = (Vec::new(), Vec::new(), terrain.clone().with_cache_limit(8 << 20));
        warm.prefetch(lattice.position(place), 430.0 * lattice.cell_size()[0]).unwrap();
        for _ in 0..40 {
            let reach = random.pick(&[3, 30, 290]);
            let [from, to] = [(); 2].map(|()| {
                let [x, y] = lattice.position(place.map(|at| at + random.integer(-reach..=reach)));
                Vec3::new(x, y, field.height_at([x, y]).unwrap_or(0.0))
            });
            let Ok(ray) = Ray::between(from, to) else { continue };
            terrain.cast_ray_all(&ray, &mut lazily);
            field.cast_ray_all(&ray, &mut stored);
            prop_assert_eq!(&lazily, &stored, "{:?}", ray);
            let lift = Vec3::Z * lattice.cell_size()[0] * random.pick(&[0.0, 2.0, 60.0]);
            let aside = Vec3::new(0.3, 0.6, 0.0) * lattice.cell_size()[0];
            for ray in [ray, Ray::between(from + aside + lift, to).unwrap()] {
                prop_assert_eq!((warm.cast_ray(&ray), warm.cast_ray_any(&ray)), (field.cast_ray(&ray), field.cast_ray_any(&ray)));
            }
            prop_assert_eq!(terrain.height_at([to.x, to.y]), field.height_at([to.x, to.y]));
            prop_assert_eq!(terrain.normal_at([to.x, to.y]), field.normal_at([to.x, to.y]));
        }
    }
}

#[test]
fn no_ray_leaks_through_a_tile_border() {
    for landscape in [Landscape::Fractal, Landscape::Alpine] {
        let (terrain, mut random, mut crossings) = (world(landscape), Random::new(1), Vec::new());
        let field = terrain.bake(around([256, 256], 100)).unwrap();
        for terrain in in_every_cache_state(&terrain, [256, 256]) {
            for along in 230..280 {
                for index in [[256, along], [along, 256]] {
                    let [x, y] = terrain.lattice().position(index);
                    let vertex = Vec3::new(x, y, terrain.sample(index).unwrap().into());
                    let back = Vec3::new(
                        random.integer(-8..=8) as f64,
                        random.integer(-8..=8) as f64,
                        64.0,
                    );
                    for ray in [ray(vertex + back, -back), ray(vertex + Vec3::Z, -Vec3::Z)] {
                        terrain.cast_ray_all(&ray, &mut crossings);
                        assert_eq!(crossings.len(), 1, "{ray:?}");
                        assert_eq!(crossings[0].kind(), CrossingKind::Entering);
                        assert_eq!(terrain.cast_ray(&ray), field.cast_ray(&ray));
                    }
                }
            }
        }
    }
}

#[test]
fn rays_outside_the_lattice_miss() {
    let edge = 10.0 * (1u64 << 40) as f64;
    let rays = [
        ray([edge, -edge, 1e4], -Vec3::Z),
        ray([edge + 0.01, 0.0, 1e4], -Vec3::Z),
        ray([0.0, -edge - 5.0, 0.0], [1.0, -0.1, 0.0]),
        ray([1e15, 1e15, 1e4], -Vec3::Z),
        ray([edge + 100.0, 0.0, 1e4], [-1.0, 0.0, -1.0]),
    ];
    for landscape in [Landscape::Fractal, Landscape::Mesa] {
        assert_eq!(
            agreed_answers(|| world(landscape), &rays).any,
            [true, false, false, false, true]
        );
        assert_eq!(world(landscape).height_at([edge + 0.01, 0.0]), None);
        assert_eq!(world(landscape).height_at([f64::NAN, 0.0]), None);
    }
}

#[test]
fn a_ray_reaches_as_far_as_stated_and_no_farther() {
    let terrain = level_ground().with_cache_limit(0);
    let lands_at = |cells: u64, limit: f64| {
        let mut terrain = terrain.clone();
        let wall = Region::new([cells as i64, -1], [1, 3]);
        terrain.edit(&Edit::stamp(wall, vec![2.0; 3]).unwrap()).unwrap();
        terrain.cast_ray_any(&ray([0.0, 0.5, 1.0], Vec3::X).with_max_distance(limit).unwrap())
    };
    assert!(lands_at(TERRAIN_REACH, f64::INFINITY) && !lands_at(TERRAIN_REACH + 1, f64::INFINITY));
    assert!(lands_at(MAX_TERRAIN_TRAVEL, 1e300) && !lands_at(MAX_TERRAIN_TRAVEL + 1, 1e300));
    // The way through empty space does not count.
    assert!(terrain.cast_ray_any(&ray([-1e12, 3e11, 1e9], [1e12, -3e11, -1e9])));
}

#[test]
fn a_level_ray_over_the_peaks_ends() {
    for landscape in [Landscape::Fractal, Landscape::Alpine] {
        let terrain = world(landscape);
        let top = terrain.bake([1025, 1025]).unwrap().bounds().unwrap().max().z;
        for height in [top, 1.5 * top, terrain.bounds().unwrap().max().z] {
            let visits = terrain.visits(&ray([0.0, 0.0, height], [1.0, 0.3, 0.0]));
            assert!(visits.nodes < TERRAIN_REACH as usize / 8, "{visits:?}");
        }
    }
    // In the ground's own plane, nothing can be ruled out.
    assert_eq!(level_ground().cast_ray(&ray([0.0; 3], [1.0, 0.3, 0.0])), None);
}

#[test]
fn rays_from_very_far_find_tiny_cells() {
    for style in [Style::Smooth, Style::Classic] {
        let mut recipe = Recipe::of_landscape(Landscape::Fractal, 1);
        (recipe.style, recipe.cell_size, recipe.relief) = (style, 1e-9, 9e-8);
        let (terrain, far) = (Terrain::new(recipe).unwrap(), Vec3::new(2.0, 1.0, 4.0) * 1e14);
        assert!(terrain.cast_ray(&ray(far, -far)).is_some_and(|hit| hit.point.length() < 1e-6));
    }
}

#[test]
fn only_tiles_in_demand_are_baked() {
    let terrain = world(Landscape::Alpine);
    let sight_line = ray([0.0, 0.0, 3500.0], [1.0, 0.2, 0.0]).with_max_distance(100_000.0).unwrap();
    assert!((0..100).all(|_| !terrain.cast_ray_any(&sight_line)));
    // The ray's coarse levels are kept, which for all forty tiles take less than one that is baked.
    let levels = terrain.cache_bytes();
    assert!(levels < 300_000, "{levels}");
    // One probe needs a page, however often it is made, and rays all over a tile need the tile.
    assert!((0..100).all(|_| terrain.cast_ray_any(&ray([5.0, 5.0, 9e3], -Vec3::Z))));
    assert!(terrain.cache_bytes() < levels + 50_000);
    let mut random = Random::new(1);
    for _ in 0..100 {
        let [x, y] = [(); 2].map(|()| random.real(100.0..2400.0));
        assert!(terrain.cast_ray_any(&ray([x, y, 9e3], [1e-3, 0.0, -1.0])));
    }
    assert!((300_000..600_000).contains(&(terrain.cache_bytes() - levels)));
    assert!(terrain.bake([257, 257]).unwrap().bytes() <= 305_000);
}

#[test]
fn threads_share_a_cache_that_keeps_to_its_limit() {
    let (shared, off) = (
        world(Landscape::Fractal).with_cache_limit(1 << 20),
        world(Landscape::Fractal).with_cache_limit(0),
    );
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let (shared, off) = (&shared, &off);
            scope.spawn(move || {
                let mut random = Random::new(seed);
                for round in 0..3000 {
                    let far = if round % 4 == 0 { 1e10 } else { 4000.0 };
                    let [x, y] = [(); 2].map(|()| random.real(-far..far));
                    let ray = ray([x, y, 2000.0], random.direction() - Vec3::Z * 1.2);
                    assert_eq!(shared.cast_ray(&ray), off.cast_ray(&ray));
                    if round % 500 == 0 {
                        shared.prefetch([x, y], 1e12).unwrap();
                    }
                    assert!(shared.cache_bytes() <= 1 << 20);
                }
            });
        }
    });
    assert!(shared.cache_bytes() > 900_000 && off.cache_bytes() == 0);
}
