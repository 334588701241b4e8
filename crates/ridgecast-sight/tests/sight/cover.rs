//! The sea, screens, heights above sea level, and observers that look only some ways.

use crate::common::{
    CURVATURE, map_of, positions, random_map, random_options, random_position, triangles,
};
use proptest::prelude::*;
use ridgecast::{Lattice, Vec3};
use ridgecast_io::HeightMap;
use ridgecast_sight::{
    Ground, SightOptions, least_visible_height, path_profile, sight_line, viewshed,
};
use testkit::sight::Passage;
use testkit::{Random, seeded};

fn with_heights(map: &HeightMap, mut height: impl FnMut(f32) -> f32) -> HeightMap {
    let mut other = map.clone();
    other.heights.iter_mut().for_each(|own| *own = height(*own));
    other
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_cell_agrees_with_its_sight_line(seed: u64, epsg in prop::sample::select(&[0, 32631, 4326])) {
        let mut random = Random::new(seed);
        let (map, mut options) = (random_map(&mut random, 45, epsg), random_options(&mut random));
        let [low, high] = map.summary().range.unwrap_or([0.0; 2]).map(f64::from);
        let share = random.pick(&[0.01, 0.2]);
        let trees = with_heights(&map, |_| if random.chance(share) { random.pick(&[1.0, 2.0, 30.0, f32::NAN]) } else { 0.0 });
        let (mut ground, mut observer) = (Ground::of_map(&map).unwrap(), random_position(&mut random, &map));
        if random.chance(0.5) {
            ground = ground.with_sea_level(random.real(low - 1.0..low.midpoint(high))).unwrap();
            let cell = map.place.lattice().cell_size();
            observer = [0, 1].map(|axis| observer[axis] + cell[axis] * random.pick(&[0.0, 0.0, 50.0, -70.5]));
        }
        if random.chance(0.6) {
            ground = ground.with_screen_heights(Ground::of_map(&trees).unwrap()).unwrap();
        }
        if random.chance(0.3) {
            (options.is_target_above_sea, options.target_height) = (true, random.real(low..high + 1.0));
        }
        options.sector = random.chance(0.2).then(|| [(); 2].map(|()| 45.0 * random.integer(0..=8) as f64));
        options.vertical_limits = random.chance(0.2).then_some([-3.0, 0.0]);
        options.radius = random.chance(0.2).then(|| random.real(5.0..90.0) * map.place.lattice().cell_size()[0] * map.frame().scale()[0]);
        let Ok(seen) = viewshed(&ground, observer, &options, &|_| {}) else {
            prop_assert!(sight_line(&ground, observer, observer, &options).is_err());
            return Ok(());
        };
        let least = least_visible_height(&ground, observer, &options, &|_| {}).ok();
        for (number, target) in positions(&map).enumerate() {
            let line = sight_line(&ground, observer, target, &options).unwrap();
            prop_assert_eq!(seen.cells[number], line.is_visible.filter(|_| line.is_in_view), "sample {} {:?}", number, options);
            if let Some(height @ ..1e9) = least.as_ref().map(|least| f64::from(least.heights[number])) {
                let is_seen_at = |height: f64| {
                    let mut own = options;
                    (own.is_target_above_sea, own.target_height) = (false, height);
                    sight_line(&ground, observer, target, &own).unwrap().is_visible
                };
                let lower = height * (1.0 - 2e-7) - 3e-8 * line.distance - 1e-9;
                prop_assert!(is_seen_at(height) == Some(true) && (lower <= 0.0 || is_seen_at(lower) == Some(false)), "sample {}", number);
            }
        }
    }

    #[test]
    fn screens_block_as_their_triangles_do(seed: u64) {
        let mut random = Random::new(seed);
        let map = random_map(&mut random, 12, 0);
        let tops = with_heights(&map, |floor| floor + random.pick(&[0.0, 0.0, 0.0, 0.0, 3.0, -5.0, f32::NAN]));
        let mut given = tops.heights.iter();
        let surface = with_heights(&map, |floor| given.next().copied().filter(|&top| top > floor).unwrap_or(floor));
        let ground = Ground::of_map(&map).unwrap().with_screens(Ground::of_map(&tops).unwrap()).unwrap();
        let (field, soup, mut options) = (map.clone().into_field().unwrap(), triangles(&surface), SightOptions::default());
        for _ in 0..20 {
            let ends = [(); 2].map(|()| random_position(&mut random, &map));
            (options.observer_height, options.target_height) = (random.real(0.1..8.0), random.real(0.1..8.0));
            let (Some(from), Some(to)) = (field.height_at(ends[0]), field.height_at(ends[1])) else { continue };
            let [from, to] = [(0, from + options.observer_height), (1, to + options.target_height)].map(|(end, z)| Vec3::new(ends[end][0], ends[end][1], z));
            if ends[0] != ends[1] {
                let line = sight_line(&ground, ends[0], ends[1], &options).unwrap();
                prop_assert_eq!(line.is_visible, Passage::of(soup.iter().copied(), from, to, 0.0).is_visible(1e-7), "{:?} {:?}", from, to);
            }
        }
    }
}

#[test]
fn an_offshore_turbine_sinks_below_the_horizon_of_the_sea() {
    let map = map_of([5, 5], Lattice::new([5e5, 6e6], [100.0; 2]), 32631, |[x, _]| {
        if x < 2.0 { -40.0 } else { f64::NAN }
    });
    let (ground, mut options) =
        (Ground::of_map(&map).unwrap().with_sea_level(0.0).unwrap(), SightOptions::default());
    (options.observer_height, options.target_height) = (150.0, 2.0);
    let range = (150.0 / CURVATURE).sqrt() + (2.0 / CURVATURE).sqrt();
    let seen = viewshed(&ground, [500_250.0 - range, 6_000_200.0], &options, &|_| {}).unwrap();
    assert_eq!(seen.cells[10..15], [true, true, true, false, false].map(Some));
    assert!(
        sight_line(&ground, [1e5, 6e6], [5e5, 6e6], &options)
            .unwrap_err()
            .to_string()
            .contains("off the map")
    );
}

#[test]
fn heights_may_count_from_sea_level_and_limits_from_the_eye() {
    let map = map_of([9, 3], 10.0.into(), 0, |[x, _]| 100.0 + if x == 4.0 { 20.0 } else { 0.0 });
    let (ground, mut options) = (Ground::of_map(&map).unwrap(), SightOptions::default());
    (options.is_observer_above_sea, options.is_target_above_sea) = (true, true);
    let line = |options: &mut SightOptions, heights: [f64; 2]| {
        [options.observer_height, options.target_height] = heights;
        sight_line(&ground, [80.0, 10.0], [0.0, 10.0], options)
    };
    assert_eq!(
        [[121.0, 121.0], [119.0, 119.0], [900.0, 99.0]]
            .map(|heights| line(&mut options, heights).unwrap().is_visible),
        [true, false, false].map(Some)
    );
    assert!(
        line(&mut options, [99.0, 0.0])
            .unwrap_err()
            .to_string()
            .contains("the ground there is at 100.00 m")
    );
    for (sector, limits, is_in_view) in [
        ([200.0, 10.0], [-45.0, 0.0], true),
        ([10.0, 200.0], [-90.0, 90.0], false),
        ([0.0, 360.0], [-44.0, 90.0], false),
    ] {
        (options.sector, options.vertical_limits) = (Some(sector), Some(limits));
        let line = line(&mut options, [180.0, 100.0]).unwrap();
        assert_eq!((line.bearing, line.is_in_view), (270.0, is_in_view));
    }
    let profile =
        path_profile(&ground, [80.0, 10.0], [0.0, 10.0], &SightOptions::default()).unwrap();
    let points: Vec<_> =
        profile.iter().map(|at| [at.distance, at.point.x, at.point.z].map(f64::round)).collect();
    assert_eq!(
        (points.len(), points[0], points[4], points[8]),
        (9, [0.0, 80.0, 100.0], [40.0, 40.0, 120.0], [80.0, 0.0, 100.0])
    );

    let shifted = map_of([9, 3], Lattice::new([5.0, 0.0], [10.0; 2]), 0, |_| 0.0);
    assert!(
        ground
            .with_screens(Ground::of_map(&shifted).unwrap())
            .is_err_and(|error| error.to_string().contains("one grid"))
    );
}
