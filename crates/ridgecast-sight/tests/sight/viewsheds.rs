//! A viewshed is one sight line to each sample.

use crate::common::{map_of, positions, random_map, random_options, random_position};
use proptest::prelude::*;
use ridgecast::{Lattice, Recipe, Region, Terrain};
use ridgecast_io::{HeightMap, Heights, Observer};
use ridgecast_sight::{
    Ground, Overlay, SightOptions, count_observers, least_visible_height, plot_overlay,
    plot_profile, sight_line, viewshed,
};
use testkit::{Random, seeded};

pub fn assert_agreement(
    map: &HeightMap,
    observer: [f64; 2],
    options: &SightOptions,
    stride: usize,
) {
    let ground = Ground::of_map(map).unwrap();
    let Ok(seen) = viewshed(&ground, observer, options, &|_| {}) else {
        return assert!(sight_line(&ground, observer, observer, options).is_err());
    };
    let heights = least_visible_height(&ground, observer, options, &|_| {}).unwrap().heights;
    for (number, target) in positions(map).enumerate().step_by(stride) {
        let line_at = |height: f64| {
            let mut options = *options;
            options.target_height = height.min(1e9);
            let line = sight_line(&ground, observer, target, &options).unwrap();
            (
                line.is_visible
                    .filter(|_| options.radius.is_none_or(|metres| line.distance <= metres)),
                line.distance,
            )
        };
        let (is_visible, distance) = line_at(options.target_height);
        let case = || {
            format!(
                "sample {number} of {:?} from {observer:?}, {options:?}, least {}",
                map.size, heights[number]
            )
        };
        assert_eq!(seen.cells[number], is_visible, "{}", case());
        match f64::from(heights[number]) {
            least if least.is_nan() => assert_ne!(line_at(1e9).0, Some(true), "{}", case()),
            0.0 => assert_eq!(line_at(0.0).0, Some(true), "{}", case()),
            1e9.. => {}
            least => {
                let lower = (least * (1.0 - 2e-7) - 3e-8 * distance).max(0.0);
                assert_eq!(
                    [least, lower].map(|height| line_at(height).0),
                    [Some(true), Some(false)],
                    "{}",
                    case()
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn every_cell_agrees_with_its_sight_line(seed: u64, epsg in prop::sample::select(&[0, 32631, 4326, 3857])) {
        let mut random = Random::new(seed);
        let (map, mut options) = (random_map(&mut random, 70, epsg), random_options(&mut random));
        options.radius = random.chance(0.2).then(|| random.real(0.1..40.0) * map.place.lattice().cell_size()[0] * map.frame().scale()[0]);
        assert_agreement(&map, random_position(&mut random, &map), &options, 1);
    }
}

#[test]
fn wide_views_agree_too() {
    let (terrain, mut random) = (Terrain::new(Recipe::new(2)).unwrap(), Random::new(1));
    let hills = terrain.heights([700, 600]).unwrap();
    for (lattice, epsg, sea) in [
        (10.0.into(), 0, -1e9),
        (90.0.into(), 32631, 900.0),
        (Lattice::new([7.0, 60.0], [0.004; 2]), 4326, 600.0),
    ] {
        let map = map_of([700, 600], lattice, epsg, |[x, y]| {
            f64::from(hills[y as usize * 700 + x as usize]).max(sea)
        });
        for height in [2.0, 1000.0] {
            let mut options = SightOptions::default();
            options.observer_height = height;
            assert_agreement(&map, random_position(&mut random, &map), &options, 97);
        }
    }
}

/// From a mast most blocks are wholly in view, beside hills that hide some and holes that leave some unknown.
#[test]
fn views_over_lowland_agree() {
    let mut random = Random::new(3);
    for (epsg, cell, height, target_height) in [
        (0, 10.0, 60.0, 0.0),
        (32631, 200.0, 200.0, 0.0),
        (32631, 30.0, 25.0, 2.0),
        (0, 1.0, 9.0, 0.0),
    ] {
        let hills = [(); 5]
            .map(|()| [random.real(0.0..200.0), random.real(0.0..170.0), random.real(0.5..12.0)]);
        let map = map_of([203, 170], cell.into(), epsg, |[x, y]| {
            let bumps = hills.iter().map(|[east, north, top]| {
                top * (-((x - east).powi(2) + (y - north).powi(2)) / 20.0).exp()
            });
            let is_hole = (x - hills[0][1]).abs() + (y - hills[1][1]).abs() < 1.5;
            if is_hole { f64::NAN } else { bumps.sum::<f64>() + 0.01 * x + (0.05 * y).sin() }
        });
        let mut options = SightOptions::default();
        (options.observer_height, options.target_height) = (height, target_height);
        assert_agreement(&map, map.place.lattice().position([96, 80]), &options, 1);
        options.radius = Some(83.0 * cell);
        assert_agreement(&map, random_position(&mut random, &map), &options, 1);
    }
}

#[test]
fn observers_are_counted_on_endless_terrain_as_on_a_map() {
    let terrain = Terrain::new(Recipe::new(4)).unwrap();
    let observers = [([0.0, 0.0], None), ([305.0, -203.0], Some(80.0)), ([-400.0, 90.0], None)]
        .map(|(at, height)| Observer::new(at, height));
    let mut options = SightOptions::default();
    assert!(viewshed(&Ground::of_terrain(&terrain), [0.0; 2], &options, &|_| {}).is_err());
    options.radius = Some(500.0);
    let counts =
        count_observers(&Ground::of_terrain(&terrain), &observers, &options, &|_| {}).unwrap();
    let origin = counts.place.lattice().origin().map(|metres| (metres / 10.0) as i64);
    let map =
        Heights::of_window(&terrain, Region::new(origin, counts.size)).unwrap().to_map().unwrap();
    let mut sums = vec![0.0; counts.heights.len()];
    for observer in observers {
        let seen = viewshed(
            &Ground::of_map(&map).unwrap(),
            observer.position,
            &options.for_pair(&[observer, observers[0]]),
            &|_| {},
        );
        sums.iter_mut()
            .zip(seen.unwrap().cells)
            .for_each(|(sum, cell)| *sum += f32::from(cell == Some(true)));
    }
    assert!(counts.heights == sums && sums.contains(&2.0) && origin[0] <= -90);
}

#[test]
fn pictures_show_the_result_in_its_place() {
    let map = map_of([40, 20], 10.0.into(), 0, |[_, y]| if y == 10.0 { 50.0 } else { 0.0 });
    let (ground, options) = (Ground::of_map(&map).unwrap(), SightOptions::default());
    let seen = viewshed(&ground, [50.0, 170.0], &options, &|_| {}).unwrap();
    let plot = plot_overlay(&ground, Overlay::Viewshed(&seen), &[]).unwrap();
    let [north, south] = [100, 400].map(|row| plot.pixels[row * plot.size[0] + 500]);
    assert!(north[0] > north[2] + 100 && south[0].abs_diff(south[2]) < 5, "{north:?} {south:?}");
    for (target, is_red) in [([50.0, 20.0], true), ([300.0, 150.0], false), ([50.0, 170.0], false)]
    {
        let profile = plot_profile(&ground, [50.0, 170.0], target, &options).unwrap();
        assert_eq!(profile.pixels.contains(&[210, 40, 40]), is_red);
    }
}
