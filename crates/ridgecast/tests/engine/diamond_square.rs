//! The algorithm itself: the textbook form, and windows that agree however they are made.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Landscape, Recipe, Region, Style, Terrain, point_count};
use testkit::{Random, seeded};

fn heights(recipe: &Recipe, region: impl Into<Region>) -> Vec<f32> {
    Terrain::new(recipe.clone()).unwrap().heights(region).unwrap()
}

fn bits(heights: &[f32]) -> Vec<u32> {
    heights.iter().map(|height| height.to_bits()).collect()
}

fn any_recipe(random: &mut Random) -> Recipe {
    let landscape =
        if random.chance(0.4) { Landscape::Fractal } else { random.pick(Landscape::ALL) };
    let mut recipe = Recipe::of_landscape(landscape, random.integer(i64::MIN..=i64::MAX) as u64);
    let iterations = random.integer(0..=14);
    recipe = recipe.scaled_to(1 << iterations);
    recipe.style = random.pick(Style::ALL);
    recipe.roughness = random.pick(&[recipe.roughness, recipe.roughness, 0.0, 1.0]);
    recipe.relief = random.pick(&[recipe.relief, recipe.relief, recipe.relief, 0.0, 1e-9, 1e9]);
    recipe.level_of_detail = random.pick(&[0, 0, 0, iterations as u32 / 2]);
    if random.chance(0.2) {
        recipe.corners = Some([-1e9, 4.0, 0.0, 7.5].into());
    } else if random.chance(0.2) {
        recipe.period = Some([recipe.feature_size, 3 * recipe.feature_size]);
    }
    recipe
}

/// Diamond-square without displacement, straight from its definition.
fn averaged_by_definition(corners: [f64; 4], iterations: u32) -> Vec<f64> {
    let last = 1i64 << iterations;
    let side = last as usize + 1;
    let mut grid = vec![0.0; side * side];
    [grid[0], grid[side - 1], grid[side * (side - 1)], grid[side * side - 1]] = corners;
    let mirrored = |index: i64| (last - (last - index.abs()).abs()) as usize;
    for reach in (0..iterations).rev().map(|level| 1i64 << level) {
        let steps =
            [(2, [(1, 1), (1, -1), (-1, 1), (-1, -1)]), (1, [(1, 0), (-1, 0), (0, 1), (0, -1)])];
        for (odd_coordinates, neighbours) in steps {
            for (x, y) in (0..=last / reach).flat_map(|y| (0..=last / reach).map(move |x| (x, y))) {
                if x % 2 + y % 2 == odd_coordinates {
                    let at = |(east, north)| {
                        mirrored((y + north) * reach) * side + mirrored((x + east) * reach)
                    };
                    grid[at((0, 0))] =
                        neighbours.iter().map(|&offset| grid[at(offset)]).sum::<f64>() / 4.0;
                }
            }
        }
    }
    grid
}

#[test]
fn the_worked_example() {
    let mut recipe = Recipe::textbook([0.0, 4.0, 8.0, 12.0], 1, 0).unwrap();
    recipe.relief = 0.0;
    assert_eq!(heights(&recipe, [3, 3]), [0.0, 4.0, 4.0, 5.0, 6.0, 7.0, 8.0, 8.0, 12.0]);
}

#[test]
fn point_counts() {
    assert_eq!([0, 1, 2, 3].map(|iterations| point_count(iterations).unwrap()), [4, 9, 25, 81]);
    assert_eq!(point_count(30).unwrap(), (1 << 60) + (1 << 31) + 1);
    assert!(point_count(31).is_err());
}

#[test]
fn textbook_maps_follow_the_definition_and_keep_their_corners() {
    let corners = [3.0, -40.0, 17.5, 100.0];
    for iterations in 0..=6 {
        let side = (1 << iterations) + 1;
        let mut recipe = Recipe::textbook(corners, iterations, 5).unwrap();
        let rough = heights(&recipe, [side, side]);
        assert_eq!(
            [0, side - 1, side * (side - 1), side * side - 1].map(|index| f64::from(rough[index])),
            corners
        );
        recipe.relief = 0.0;
        for (made, expected) in heights(&recipe, [side, side])
            .into_iter()
            .zip(averaged_by_definition(corners, iterations))
        {
            assert!((f64::from(made) - expected).abs() < 1e-4);
        }
    }
}

#[test]
fn thread_count_and_tiling_change_nothing() {
    for landscape in [Landscape::Fractal, Landscape::Alpine] {
        let recipe = Recipe::of_landscape(landscape, 9);
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            bits(&pool.install(|| heights(&recipe, Region::new([-2001, -77], [4203, 301]))))
        });
        assert!(one == three);
        let shifted = bits(&heights(&recipe, Region::new([-1900, -77], [4102, 290])));
        assert!(one.chunks(4203).skip(11).map(|row| &row[101..]).eq(shifted.chunks(4102)));
    }
}

#[test]
fn a_classic_level_of_detail_is_an_exact_subsample() {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 2);
    recipe.style = Style::Classic;
    let fine = heights(&recipe, Region::new([-24, 40], [81, 81]));
    recipe.level_of_detail = 3;
    let subsample: Vec<f32> =
        fine.chunks(81).step_by(8).flat_map(|row| row.iter().step_by(8).copied()).collect();
    assert_eq!(heights(&recipe, Region::new([-3, 5], [11, 11])), subsample);
    assert_eq!(Terrain::new(recipe).unwrap().lattice().cell_size(), [80.0; 2]);
}

#[test]
fn a_coarser_level_stays_close_to_the_full_surface() {
    for &landscape in Landscape::ALL {
        let mut recipe = Recipe::of_landscape(landscape, 2);
        let fine = heights(&recipe, [513, 513]);
        recipe.level_of_detail = 1;
        let subsample = fine.chunks(513).step_by(2).flat_map(|row| row.iter().step_by(2));
        let gaps = heights(&recipe, [257, 257])
            .into_iter()
            .zip(subsample)
            .map(|(coarse, fine)| f64::from(coarse - fine).abs());
        assert!(gaps.sum::<f64>() / (257.0 * 257.0) < recipe.cell_size / 2.0, "{landscape:?}");
    }
}

#[test]
fn cell_size_only_stretches_and_relief_only_scales() {
    for &landscape in Landscape::ALL {
        let mut recipe = Recipe::of_landscape(landscape, 4);
        let doubled: Vec<f32> =
            heights(&recipe, [50, 40]).iter().map(|height| height * 2.0).collect();
        (recipe.cell_size, recipe.relief) = (0.37, recipe.relief * 2.0);
        assert_eq!(heights(&recipe, [50, 40]), doubled);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn windows_and_points_agree_on_every_path(seed: u64) {
        let mut random = Random::new(seed);
        let recipe = any_recipe(&mut random);
        let reach = (1i64 << 40) >> recipe.level_of_detail;
        let origin = [(); 2].map(|()| random.pick(&[-30, 1 << 20, (1 << 32) - 40, -reach + 9, reach - 100]) + random.integer(-9..=9));
        let size = [(); 2].map(|()| random.integer(1..=80) as usize);
        let whole = heights(&recipe, Region::new(origin, size));
        prop_assert!(whole.iter().all(|height| height.abs() <= 1e15));

        for path in SimdPath::available() {
            let terrain = path.force(|| Terrain::new(recipe.clone()).unwrap());
            let offset = size.map(|side| random.integer(0..=side as i64 - 1) as usize);
            let part_size = [0, 1].map(|axis| random.integer(1..=(size[axis] - offset[axis]) as i64) as usize);
            let first = [0, 1].map(|axis| origin[axis] + offset[axis] as i64);
            let rows = whole.chunks(size[0]).rev().skip(offset[1]).take(part_size[1]).rev();
            let expected: Vec<f32> = rows.flat_map(|row| &row[offset[0]..][..part_size[0]]).copied().collect();
            prop_assert_eq!(bits(&terrain.heights(Region::new(first, part_size)).unwrap()), bits(&expected), "{}", path.name());
            for (x, height) in (first[0]..).zip(&expected[expected.len() - part_size[0]..]).take(12) {
                prop_assert_eq!(terrain.sample([x, first[1]]).unwrap().to_bits(), height.to_bits(), "{}", path.name());
            }
        }
    }

    #[test]
    fn wrapped_maps_tile(seed: u64, size in [prop::sample::select(&[2usize, 7, 33, 65, 97]), prop::sample::select(&[2usize, 33, 129])]) {
        let mut recipe = any_recipe(&mut Random::new(seed));
        (recipe.corners, recipe.level_of_detail, recipe.relief) = (None, 0, 50.0);
        let recipe = recipe.wrapped(size).unwrap();
        let map = heights(&recipe, size);
        let [width, height] = size;
        prop_assert_eq!(&map[..width], &map[width * (height - 1)..]);
        prop_assert!(map.chunks(width).all(|row| row[0] == row[width - 1]));
        prop_assert_eq!(heights(&recipe, Region::new([-5 * (width as i64 - 1), height as i64 - 1], size)), map);
    }
}
