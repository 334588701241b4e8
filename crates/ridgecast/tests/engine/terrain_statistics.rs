//! Unshaped terrain has the statistics that were asked for, everywhere.

use ridgecast::{Landscape, Recipe, Region, Style, Terrain};

const SIDE: usize = 1025;

fn plain(seed: u64, style: Style, feature_size: u64, roughness: f64) -> Recipe {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, seed);
    (recipe.style, recipe.feature_size, recipe.roughness, recipe.relief) =
        (style, feature_size, roughness, 1.0);
    recipe
}

fn window(recipe: Recipe, origin: [i64; 2], side: usize) -> Vec<f64> {
    let heights = Terrain::new(recipe).unwrap().heights(Region::new(origin, [side, side])).unwrap();
    heights.into_iter().map(f64::from).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Half the slope of the variogram on log-log axes, between lags of 2 and 32.
fn hurst_exponent(map: &[f64]) -> f64 {
    let variance = |lag: usize| {
        let eastward = map.chunks(SIDE).flat_map(|row| row.iter().zip(&row[lag..]));
        mean(eastward.chain(map.iter().zip(&map[lag * SIDE..])).map(|(a, b)| (a - b).powi(2)))
    };
    (variance(32) / variance(2)).log2() / 4.0 / 2.0
}

fn spike_ratio(map: &[f64]) -> f64 {
    let laplacian = |step: usize| {
        let points = (step..SIDE - 1)
            .step_by(step)
            .flat_map(|y| (step..SIDE - 1).step_by(step).map(move |x| y * SIDE + x));
        mean(points.map(|at| {
            (map[at - 1] + map[at + 1] + map[at - SIDE] + map[at + SIDE] - 4.0 * map[at]).abs()
        }))
    };
    laplacian(32) / laplacian(1)
}

#[test]
fn the_hurst_exponent_is_the_one_asked_for() {
    for &style in Style::ALL {
        for asked in [0.3, 0.5, 0.7, 0.9, 1.0] {
            let measured = mean((0..3).map(|seed| {
                hurst_exponent(&window(plain(seed, style, 1024, 0.5f64.powf(asked)), [0, 0], SIDE))
            }));
            assert!((measured - asked).abs() < 0.12, "{style:?}: {measured} for {asked}");
        }
    }
}

#[test]
fn smooth_has_no_spikes_where_classic_has() {
    for hurst in [0.7, 0.9, 1.0] {
        let ratio =
            |style| spike_ratio(&window(plain(1, style, 256, 0.5f64.powf(hurst)), [0, 0], SIDE));
        assert!(ratio(Style::Smooth) < 1.15, "{} at {hurst}", ratio(Style::Smooth));
        assert!(ratio(Style::Classic) > 1.5);
    }
}

#[test]
fn mean_and_variance_are_the_same_a_feature_apart_wherever_the_border_lies() {
    for &style in Style::ALL {
        let maps: Vec<_> =
            (0..4000).map(|seed| window(plain(seed, style, 8, 0.6), [3, -6], 17)).collect();
        let variances = [0, 8, 16, 8 * 17, 8 * 17 + 8, 17 * 17 - 1].map(|at| {
            assert!(mean(maps.iter().map(|map| map[at])).abs() < 0.04);
            mean(maps.iter().map(|map| map[at].powi(2)))
        });
        assert!(
            variances.iter().all(|variance| (variance / variances[4] - 1.0).abs() < 0.12),
            "{variances:?}"
        );
    }
}

/// With a feature size of 1, heights are the hash itself.
fn hashes(seed: u64, origin: [i64; 2]) -> Vec<f64> {
    window(plain(seed, Style::Smooth, 1, 0.5), origin, 256)
}

/// 65,536 independent pairs give a standard deviation of 0.004.
fn assert_uncorrelated(a: &[f64], b: &[f64], what: &str) {
    let correlation = 3.0 * mean(a.iter().zip(b).map(|(a, b)| a * b));
    assert!(correlation.abs() < 0.018, "{what}: {correlation}");
}

#[test]
fn the_hash_is_uniform_and_bounded() {
    let mut counts = [0; 16];
    for value in hashes(0, [0, 0]) {
        assert!(value.abs() <= 1.0);
        counts[(((value + 1.0) * 8.0) as usize).min(15)] += 1;
    }
    assert!(counts.iter().all(|count| (3850..4350).contains(count)), "{counts:?}");
}

#[test]
fn the_hash_has_no_neighbour_correlation_and_no_period() {
    let first = hashes(0, [0, 0]);
    for shift in (0..40).map(|power| 1i64 << power).chain([3, -(1 << 32)]) {
        for origin in [[shift, 0], [0, shift], [shift, shift]] {
            assert_uncorrelated(&first, &hashes(0, origin), &format!("{origin:?}"));
        }
    }
    let transposed: Vec<f64> =
        (0..first.len()).map(|at| first[(255 - at % 256) * 256 + 255 - at / 256]).collect();
    assert_uncorrelated(&first, &transposed, "swapped axes");
    // Keys are combined per row and column, which a weak mix would show at a rectangle's corners.
    let products: Vec<f64> = first.windows(2).map(|pair| pair[0] * pair[1] * 3f64.sqrt()).collect();
    assert_uncorrelated(&products, &products[256..], "rectangles");
}

#[test]
fn seeds_and_levels_are_uncorrelated() {
    for (seed, other) in [(0, 1), (1, 2), (7, 7 + (1 << 32)), (0, 1 << 63), (u64::MAX, 0)] {
        assert_uncorrelated(&hashes(seed, [0, 0]), &hashes(other, [0, 0]), "seeds");
    }
    // Taking away the undisplaced surface leaves the second level's displacements.
    let [rough, averaged] =
        [1.0, 0.0].map(|roughness| window(plain(0, Style::Smooth, 2, roughness), [0, 0], 256));
    let second_level: Vec<f64> =
        rough.iter().zip(averaged).map(|(rough, averaged)| rough - averaged).collect();
    assert_uncorrelated(&hashes(0, [0, 0]), &second_level, "levels");
}
