//! What is said of many observers follows from their single viewsheds.

use crate::common::{map_of, random_map, random_options, random_position};
use proptest::prelude::*;
use ridgecast::{Device, Lattice, Recipe, Terrain};
use ridgecast_io::{Observer, parse_date};
use ridgecast_sight::{
    Ground, Locality, SightOptions, Viewsheds, count_observers, sight_line, sun_hours,
    sun_hours_between, viewshed,
};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use testkit::{Random, seeded};

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn areas_combinations_and_the_cover_are_those_of_the_single_viewsheds(seed: u64) {
        let mut random = Random::new(seed);
        let (map, options) = (random_map(&mut random, 90, 0), random_options(&mut random));
        let (ground, cell) = (Ground::of_map(&map).unwrap(), map.place.lattice().cell_size());
        let mut observers: Vec<_> = (0..5).map(|_| Observer::new(random_position(&mut random, &map), Some(random.pick(&[2.0, 50.0])))).collect();
        observers.retain(|it| sight_line(&ground, it.position, it.position, &options).is_ok());
        prop_assume!(!observers.is_empty());
        (observers[0].radius, observers[0].sector) = (Some(20.0 * cell[0]), Some([300.0, 100.0]));
        let single = |observer: &Observer| viewshed(&ground, observer.position, &options.for_pair(&[*observer, Observer::new([0.0; 2], None)]), &|_| {});
        let views: Vec<_> = observers.iter().map(|observer| single(observer).unwrap().cells).collect();
        let study = Viewsheds::new(&ground, &observers, &options, &|_| {}).unwrap();
        let ((numbers, lists), counts) = (study.combinations().unwrap(), count_observers(&ground, &observers, &options, &|_| {}).unwrap());
        for (at, (&number, &count)) in numbers.heights.iter().zip(&counts.heights).enumerate() {
            let seeing: Vec<_> = (0..views.len()).filter(|&observer| views[observer][at] == Some(true)).collect();
            prop_assert_eq!(number.is_nan(), count.is_nan());
            prop_assert!(count.is_nan() || lists[number as usize] == seeing && count as usize == seeing.len());
        }
        let (mut covered, mut expected) = (vec![false; map.heights.len()], Vec::new());
        let added = |covered: &[bool], observer: usize| {
            views[observer].iter().zip(covered).filter(|&(&seen, &covered)| seen == Some(true) && !covered).count() as f64 * cell[0] * cell[1]
        };
        prop_assert_eq!(study.areas(), (0..views.len()).map(|observer| added(&covered, observer)).collect::<Vec<_>>());
        for _ in 0..3 {
            let best = (0..views.len()).rev().map(|it| (it, added(&covered, it))).max_by(|one, other| one.1.total_cmp(&other.1)).unwrap();
            covered.iter_mut().zip(&views[best.0]).for_each(|(covered, &seen)| *covered |= seen == Some(true));
            expected.extend(Some(best).filter(|best| best.1 > 0.0));
        }
        prop_assert_eq!(study.best(3), expected);
    }
}

#[test]
fn areas_in_degrees_are_those_on_the_ellipsoid() {
    let map = map_of([11, 11], Lattice::new([7.0, 59.95], [0.01; 2]), 4326, |_| 0.0);
    let (ground, mast) = (Ground::of_map(&map).unwrap(), Observer::new([7.05, 60.0], Some(100.0)));
    let area =
        Viewsheds::new(&ground, &[mast], &SightOptions::default(), &|_| {}).unwrap().areas()[0];
    // At 60°, a degree is 55,800 m east and 111,412 m north.
    assert!((area / (121.0 * 558.00 * 1114.12) - 1.0).abs() < 1e-4, "{area}");
}

#[test]
fn hours_over_many_days_are_close_to_their_sum_and_take_few_shadows() {
    let hills = Terrain::new(Recipe::new(2)).unwrap().heights([24, 24]).unwrap();
    let map = map_of([24, 24], 10.0.into(), 0, |[x, y]| hills[y as usize * 24 + x as usize].into());
    let (place, first) = (Locality::new([8.0, 46.0]).unwrap(), parse_date("2026-02-01").unwrap());
    let date = |day: u64| first + Duration::from_secs(day * 86_400);
    let between = |days: [u64; 2]| {
        let shadows = AtomicUsize::new(0);
        let hours = sun_hours_between(&map, &place, days.map(date), 10.0, &Device::CPU, &|_| {
            _ = shadows.fetch_add(1, Relaxed)
        });
        hours.map(|hours| (hours.heights, shadows.into_inner()))
    };
    let mut sums = vec![0.0; map.heights.len()];
    for day in 0..24 {
        let hours =
            sun_hours(&map, &place, date(day), 10.0, &Device::CPU, &|_| {}).unwrap().heights;
        sums.iter_mut().zip(hours).for_each(|(sum, hours)| *sum += hours);
        if let Some(slack) = [(2, 1e-4), (23, 3.0)]
            .into_iter()
            .find_map(|(last, slack)| (day == last).then_some(slack))
        {
            let worst = between([0, day])
                .unwrap()
                .0
                .iter()
                .zip(&sums)
                .map(|(all, sum)| (all - sum).abs())
                .fold(0.0, f32::max);
            assert!(worst < slack, "{worst} h over {day} days");
        }
    }
    assert!(between([0, 364]).unwrap().1 <= 20 * between([323, 323]).unwrap().1);
    assert!(between([1, 0]).is_err());
}
