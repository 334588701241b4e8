//! A terrain's points, batches and clones give the answers of a stored map, whatever their caches hold.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Edit, Geometry, HeightField, Landscape, Ray, Recipe, Terrain, Vec3};
use testkit::worlds::{around, in_every_cache_state, random_world};
use testkit::{Random, seeded};

/// All three kinds of batch, against the stored map's single rays.
fn assert_batches_match(terrain: &Terrain, field: &HeightField, rays: &[Ray]) {
    let (mut hits, mut blocked, mut distances) = (Vec::new(), Vec::new(), vec![0.0; rays.len()]);
    terrain.ray_distances(rays, &mut distances).unwrap();
    terrain.cast_rays(rays, &mut hits);
    terrain.cast_rays_any(rays, &mut blocked);
    for (at, ray) in rays.iter().enumerate() {
        let hit = field.cast_ray(ray);
        let distance = hit.map_or(f32::INFINITY, |hit| hit.distance as f32);
        assert_eq!(
            (hits[at], blocked[at], distances[at]),
            (hit, hit.is_some(), distance),
            "{ray:?}"
        );
    }
}

fn down(position: [f64; 2]) -> Ray {
    Ray::new([position[0], position[1], 9e3], -Vec3::Z).unwrap()
}

proptest! {
    #![proptest_config(seeded(16))]

    /// A third of the coordinates are on grid lines, and a third on the borders of pages.
    #[test]
    fn probes_match_a_stored_map(seed: u64) {
        let mut random = Random::new(seed);
        let (mut terrain, place) = random.pick(&SimdPath::available().into_iter().collect::<Vec<_>>()).force(|| random_world(seed));
        let (lattice, place) = (terrain.lattice(), place.map(|at| (at - at.signum() * 60) & !15));
        let cell = lattice.cell_size()[0];
        if random.chance(0.5) {
            terrain.edit(&Edit::hole(lattice.position([place[0] - 1, place[1] - 1]), 1.2 * cell).unwrap()).unwrap();
        }
        let field = terrain.bake(around(place, 40)).unwrap();
        let mut probe = |number: usize| {
            let reach = if number % 64 < 40 { 3 } else { 30 };
            [0, 1].map(|axis| {
                let step = random.integer(-reach..=reach);
                let (index, share) = random.pick(&[(step, 0.37), (step, 0.0), (step & !15, 0.0)]);
                lattice.position(place.map(|at| at + index))[axis] + share * cell
            })
        };
        let positions: Vec<_> = (0..200).map(&mut probe).collect();
        let rays = positions.iter().map(|&at| {
            let (height, way) = (field.height_at(at).unwrap_or(0.0), random.pick(&[-1.0, -1.0, 3.0]));
            let ray = Ray::new([at[0], at[1], height + cell * random.pick(&[-2.0, 0.0, 0.5, 9.0])], Vec3::Z * way).unwrap();
            ray.with_max_distance(cell * random.pick(&[1.0, f64::INFINITY])).unwrap()
        });
        let rays: Vec<_> = rays.collect();
        for terrain in in_every_cache_state(&terrain, place) {
            for &at in positions.iter().rev() {
                prop_assert_eq!((terrain.height_at(at), terrain.normal_at(at)), (field.height_at(at), field.normal_at(at)));
            }
            assert_batches_match(&terrain, &field, &rays);
        }
    }

    /// The beams cross the corner of four tiles, some of them along a border.
    #[test]
    fn beams_match_a_stored_map(seed: u64) {
        let mut random = Random::new(seed);
        let (terrain, place) = random.pick(&SimdPath::available().into_iter().collect::<Vec<_>>()).force(|| random_world(seed));
        let (lattice, corner) = (terrain.lattice(), place.map(|at| (at - at.signum() * 600) & !255));
        let (field, cell) = (terrain.bake(around(corner, 200)).unwrap(), lattice.cell_size()[0]);
        let mut rays = Vec::new();
        for _ in 0..24 {
            let axis_of_border = random.integer(0..=3) as usize;
            let mut on_ground = |reach: i64, centre: [i64; 2]| {
                let index = [0, 1].map(|axis| centre[axis] + random.integer(-reach..=reach) * i64::from(axis != axis_of_border));
                let [x, y] = lattice.position(index);
                (index, Vec3::new(x, y, field.height_at([x, y]).unwrap_or(0.0)))
            };
            let ((_, eye), (aim, _)) = (on_ground(190, corner), on_ground(190, corner));
            let targets: Vec<_> = (0..16).map(|_| on_ground(2, aim).1).collect();
            let eye = eye + Vec3::Z * cell * random.pick(&[0.0, 3.0, 80.0]);
            let between = |target: &Vec3| Ray::between(eye, *target + (*target - eye) * 0.01).ok();
            rays.extend(targets.iter().map(|target| between(target).unwrap_or(down([eye.x, eye.y]))));
        }
        rays.truncate(rays.len() - random.integer(0..=15) as usize);
        for reach in [0.0, 700.0] {
            let terrain = terrain.clone().with_cache_limit(32 << 20);
            terrain.prefetch(lattice.position(corner), reach * cell).unwrap();
            assert_batches_match(&terrain, &field, &rays);
        }
    }
}

#[test]
fn a_scattered_cold_batch_keeps_its_order() {
    let (terrain, mut random) = (Terrain::new(Recipe::new(2)).unwrap(), Random::new(2));
    let mut ray = |_| {
        let origin = [random.real(500.0..9500.0), random.real(500.0..9500.0), 4000.0];
        Ray::new(origin, [random.pick(&[0.0, 0.05]), 0.0, -1.0]).unwrap()
    };
    let rays: Vec<_> = (0..300).map(&mut ray).collect();
    assert_batches_match(&terrain, &terrain.bake([1025, 1025]).unwrap(), &rays);
}

#[test]
fn clones_share_tiles_but_not_later_edits() {
    let mut owned = Terrain::new(Recipe::new(4)).unwrap();
    owned.edit(&Edit::raise([900.0, 900.0], 80.0, 30.0).unwrap()).unwrap();
    let (worker, crater) = (owned.clone(), Edit::crater([2560.0, 1000.0], 90.0, 20.0).unwrap());
    let before = owned.bake([600, 200]).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| worker.prefetch([2560.0, 1000.0], 100.0).unwrap());
    });
    assert!(owned.cache_bytes() > 600_000);

    // The worker's tiles still serve after an edit elsewhere, and those that it bakes from its old ground do no harm.
    let changed = owned.edit(&crater).unwrap().unwrap();
    worker.prefetch([2560.0, 1000.0], 100.0).unwrap();
    worker.prefetch([50_000.0; 2], 0.0).unwrap();
    let bytes = owned.cache_bytes();
    owned.prefetch([50_000.0; 2], 0.0).unwrap();
    owned.prefetch([2560.0, 1000.0], 100.0).unwrap();
    assert_eq!(owned.cache_bytes(), bytes);

    let slanted = |x: f64| Ray::new([x - 90.0, 1003.0, 9e3], [0.01, 0.0, -1.0]).unwrap();
    let rays: Vec<_> = (0..64)
        .map(|at| 2400.0 + 5.0 * f64::from(at))
        .flat_map(|x| [down([x, 1003.0]), slanted(x)])
        .collect();
    let after = owned.bake([600, 200]).unwrap();
    assert_ne!(before.heights(), after.heights());
    for _ in 0..2 {
        assert_batches_match(&owned, &after, &rays);
        assert_batches_match(&worker, &before, &rays);
    }
    owned.edit(&Edit::stamp(changed, worker.heights(changed).unwrap()).unwrap()).unwrap();
    assert_batches_match(&owned, &before, &rays);
}

#[test]
fn agents_that_pass_through_tiles_keep_only_their_pages() {
    let terrain = Terrain::new(Recipe::of_landscape(Landscape::Hills, 1)).unwrap();
    let (agents, steps) = (20, 60);
    for step in 0..steps {
        for agent in 0..agents {
            for probe in 0..40 {
                let [x, y] =
                    [1000 * agent + step + 4 * (probe % 8), 4 * (probe / 8)].map(f64::from);
                assert!(terrain.height_at([10.0 * x + 1.0, 10.0 * y + 1.0]).is_some());
            }
        }
    }
    assert!(terrain.cache_bytes() < 100_000 * agents as usize, "{}", terrain.cache_bytes());
}
