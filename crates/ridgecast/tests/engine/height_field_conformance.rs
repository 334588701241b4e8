//! Height fields against the oracles, on every SIMD path.

use proptest::prelude::*;
use ridgecast::{CrossingKind, Geometry, HeightField, Lattice, Ray, Recipe, Region, Terrain, Vec3};
use testkit::conformance::{agreed_answers, check_rays};
use testkit::ground::{random_field, triangles_of};
use testkit::{Random, integer_oracle, seeded};

/// Few distinct heights, so that plateaus, ties and coplanar rays are common.
fn stepped_field(seed: u64, size: [usize; 2], holes: f64) -> HeightField {
    let mut random = Random::new(seed);
    let heights = (0..size[0] * size[1]).map(|_| {
        if random.chance(holes) { f32::NAN } else { random.pick(&[0.0, 0.0, 0.0, 2.0, 2.0, 4.0]) }
    });
    HeightField::new(heights.collect(), size, 2.0).unwrap()
}

fn whole_rays(seed: u64, size: [usize; 2]) -> Vec<(Vec3, Vec3)> {
    let mut random = Random::new(seed);
    let mut vector = |ranges: [std::ops::RangeInclusive<i64>; 3]| {
        Vec3::from(ranges.map(|range| random.integer(range) as f64))
    };
    (0..300)
        .map(|_| {
            (
                vector([-2..=2 * size[0] as i64, -2..=2 * size[1] as i64, -1..=5]),
                vector([-2..=2, -2..=2, -1..=1]),
            )
        })
        .filter(|(_, direction)| *direction != Vec3::ZERO)
        .collect()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn random_fields_conform(seed: u64) {
        check_rays(|| random_field(seed), &triangles_of(&random_field(seed)), seed);
    }

    /// All hits of a ray come from the tree, so they check the answers that need no traversal.
    #[test]
    fn vertical_rays_on_and_beside_grid_lines_equal_traced_ones(seed: u64) {
        let (field, mut random) = (random_field(seed), Random::new(seed));
        let (lattice, region) = (field.lattice(), field.region());
        let Some(bounds) = field.bounds() else { return Ok(()) };
        let rays = [(); 100].map(|()| {
            let index = [0, 1].map(|axis| region.origin()[axis] + random.integer(-1..=region.size()[axis] as i64));
            let (corner, share) = (lattice.position(index), random.pick(&[0.0, 0.0, 0.5, 0.3]));
            let [x, y] = [0, 1].map(|axis| {
                let at = corner[axis] + lattice.cell_size()[axis] * random.pick(&[0.0, share, share]);
                // The neighbours of zero are so small that the exact test's products would underflow.
                let [above, below] = if at == 0.0 { [1e-100, -1e-100] } else { [at.next_up(), at.next_down()] };
                random.pick(&[at, at, above, below])
            });
            let z = random.pick(&[bounds.max().z + bounds.size().z, bounds.centre().z, field.height_at([x, y]).unwrap_or(0.0)]);
            let ray = Ray::new([x, y, z], [0.0, 0.0, random.pick(&[-1.0, -1.0, -3.0, 1.0])]).unwrap();
            ray.with_max_distance(random.pick(&[f64::INFINITY, bounds.size().z])).unwrap()
        });
        for (ray, hit) in rays.iter().zip(agreed_answers(|| random_field(seed), &rays).nearest) {
            let height = field.height_at([ray.origin().x, ray.origin().y]);
            prop_assert!(hit.is_none_or(|hit| height == Some(hit.point.z)), "{:?}", ray);
        }
    }

    #[test]
    fn rays_through_vertices_edges_and_planes_are_exact(seed: u64, size in [2..24usize, 2..24], holes in prop::sample::select(&[0.0, 0.15])) {
        let soup = triangles_of(&stepped_field(seed, size, holes));
        let pairs = whole_rays(seed, size);
        let rays: Vec<Ray> = pairs.iter().map(|&(origin, direction)| Ray::new(origin, direction).unwrap()).collect();
        let answers = agreed_answers(|| stepped_field(seed, size, holes), &rays);
        for ((origin, direction), crossings) in pairs.into_iter().zip(answers.all) {
            let expected = integer_oracle::distances(&soup, origin, direction);
            prop_assert_eq!(crossings.len(), expected.len(), "{:?} {:?}", origin, direction);
            for (crossing, distance) in crossings.iter().zip(expected) {
                prop_assert!((crossing.hit.distance - distance).abs() <= distance * 1e-14);
            }
        }
    }

    #[test]
    fn crossings_alternate_and_touches_keep_the_side(seed: u64) {
        let field = stepped_field(seed, [20, 20], 0.0);
        let inner = |point: Vec3| point.x.min(point.y) > 0.0 && point.x.max(point.y) < 38.0;
        let mut crossings = Vec::new();
        for (origin, direction) in whole_rays(seed, [20, 20]) {
            let end = origin + direction * 6.0;
            let side = |point: Vec3| field.height_at([point.x, point.y]).filter(|&ground| inner(point) && ground != point.z).map(|ground| point.z > ground);
            let (Some(mut in_air), Some(ends_in_air)) = (side(origin), side(end)) else { continue };
            field.cast_ray_all(&Ray::between(origin, end).unwrap(), &mut crossings);
            for crossing in crossings.iter().filter(|crossing| crossing.kind() != CrossingKind::Touching) {
                prop_assert_eq!(crossing.kind() == CrossingKind::Entering, in_air);
                in_air = !in_air;
            }
            prop_assert_eq!(in_air, ends_in_air);
        }
    }

    #[test]
    fn height_and_normal_are_those_of_a_vertical_ray(seed: u64) {
        let field = random_field(seed);
        let top = field.bounds().unwrap().max().z + field.lattice().cell_size()[0];
        let ([first_x, first_y], [width, height]) = (field.region().origin(), field.region().size());
        let mut random = Random::new(seed);
        for _ in 0..200 {
            let index = [first_x + random.integer(-1..=width as i64), first_y + random.integer(-1..=height as i64)];
            let mut position = field.lattice().position(index);
            for (coordinate, cell) in position.iter_mut().zip(field.lattice().cell_size()) {
                let share = random.real(0.0..1.0);
                *coordinate += cell * random.pick(&[0.0, 0.5, share]);
            }
            let hit = field.cast_ray(&Ray::new([position[0], position[1], top], -Vec3::Z).unwrap());
            prop_assert_eq!(hit.map(|hit| hit.point.z), field.height_at(position));
            prop_assert_eq!(hit.map(|hit| hit.normal), field.normal_at(position));
        }
    }

    #[test]
    fn no_ray_leaks_at_vertices_edges_or_the_join_of_tiles(
        seed: u64,
        cell in prop::sample::select(&[1e-4, 0.1, 4.997678230579, 900.0]),
        first_x in prop::sample::select(&[-20i64, 1_000_003, (1 << 40) - 100]),
    ) {
        // Slopes stay under 1/2 and rays are steeper than that, so each must cross exactly once.
        let mut random = Random::new(seed);
        let heights: Vec<f32> = (0..41 * 21).map(|_| (cell * random.real(0.0..0.3)) as f32).collect();
        let lattice = Lattice::new([0.3 * cell, 852_499.2 * cell], [cell, cell * 1.1]);
        let tile = |first: usize, width: usize| {
            let columns = heights.chunks(41).flat_map(|row| &row[first..first + width]).copied().collect();
            HeightField::new(columns, Region::new([first_x + first as i64, 5], [width, 21]), lattice).unwrap()
        };
        let vertex = |x: i64, y: i64| {
            let [east, north] = lattice.position([first_x + x, 5 + y]);
            Vec3::new(east, north, heights[((20 - y) * 41 + x) as usize].into())
        };
        let rays: Vec<Ray> = (0..400).map(|_| {
            let (x, y) = (random.integer(2..=37), random.integer(2..=17));
            let x = random.pick(&[x, 19]);
            let (east, north) = random.pick(&[(0, 0), (1, 0), (0, 1), (1, 1)]);
            let target = vertex(x, y) + (vertex(x + east, y + north) - vertex(x, y)) * random.real(0.0..1.0);
            let run_up = Vec3::new(random.real(-1.0..1.0), random.real(-1.0..1.0), 1.0) * (cell * random.pick(&[1.0, 50.0, 1e5]));
            Ray::new(target + run_up, target - (target + run_up)).unwrap()
        }).collect();
        let [whole, west, east] = [(0, 41), (0, 20), (19, 22)].map(|(first, width)| agreed_answers(|| tile(first, width), &rays));
        for index in 0..rays.len() {
            prop_assert_eq!(whole.all[index].len(), 1);
            prop_assert_eq!(whole.all[index][0].kind(), CrossingKind::Entering);
            prop_assert_eq!(west.nearest[index].or(east.nearest[index]), whole.nearest[index]);
        }
    }
}

#[test]
fn thread_count_does_not_change_a_batch() {
    let field = random_field(3);
    let rays = testkit::rays::assorted(&triangles_of(&field), &mut Random::new(3), 10_000);
    let singly: Vec<_> = rays.iter().map(|ray| field.cast_ray(ray)).collect();
    for threads in [1, 2, 5] {
        let mut hits = Vec::new();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| field.cast_rays(&rays, &mut hits));
        assert!(hits == singly, "{threads} threads");
    }
}

/// Too large for the oracle. A single ray steps along the lowest nodes, while sixteen copies of it
/// form a packet and come down from the root.
#[test]
fn both_ways_through_a_large_tree_agree() {
    for (seed, size, cell) in [(1, [700, 450], 10.0), (2, [90, 2600], 1e-3), (3, [513, 513], 900.0)]
    {
        let mut random = Random::new(seed);
        let mut heights = Terrain::new(Recipe::new(seed)).unwrap().heights(size).unwrap();
        heights.iter_mut().filter(|_| random.chance(0.002)).for_each(|height| *height = f32::NAN);
        let field = HeightField::new(heights, size, Lattice::new([1e5, -3.3], [cell; 2])).unwrap();
        let rays = testkit::rays::assorted(&triangles_of(&field), &mut random, 3000);
        let copies: Vec<Ray> = rays.iter().flat_map(|&ray| [ray; 16]).collect();
        let mut hits = Vec::new();
        field.cast_rays(&copies, &mut hits);
        for (ray, hits) in rays.iter().zip(hits.chunks(16)) {
            assert_eq!(field.cast_ray(ray), hits[0], "{ray:?}");
        }
    }
}

#[test]
fn packets_give_the_bits_of_lone_rays() {
    let mut random = Random::new(1);
    let heights = Terrain::new(Recipe::new(1)).unwrap().heights([90, 70]).unwrap();
    let far_out =
        HeightField::new(heights, [90, 70], Lattice::new([5e5, -4e6], [9.7, 21.0])).unwrap();
    for field in [far_out, stepped_field(2, [60, 41], 0.02)] {
        let rays = testkit::rays::bundled(&triangles_of(&field), &mut random, 400);
        let rebuilt =
            || HeightField::new(field.heights().to_vec(), field.region(), field.lattice()).unwrap();
        assert!(agreed_answers(rebuilt, &rays).nearest.iter().flatten().count() > rays.len() / 3);
    }
}
