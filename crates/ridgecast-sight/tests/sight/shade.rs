//! Shadows, hours of sun and the open sky.

use crate::common::{map_of, positions, random_map, triangles};
use proptest::prelude::*;
use ridgecast::Device;
use ridgecast::{Geometry, Lattice, Ray, Recipe, Terrain, Vec3};
use ridgecast_io::{Heights, parse_date, parse_time};
use ridgecast_sight::{Ground, Locality, SightOptions, Sun, horizon, sky_view, sun_hours, sunlit};
use testkit::sight::Passage;
use testkit::{Random, seeded};

#[test]
fn the_sun_stands_where_nrel_publishes_it() {
    // Reda and Andreas, NREL/TP-560-34302, table A5.1. Their air is thinner, which refracts 0.004° less.
    let golden = Locality::new([-105.1786, 39.742476]).unwrap();
    let sun = golden.sun_at(parse_time("2003-10-17 12:30:30 -07:00").unwrap()).unwrap();
    assert!(
        (sun.bearing - 194.34024).abs() < 1e-4 && (90.0 - sun.elevation - 50.11162).abs() < 0.005,
        "{sun:?}"
    );
}

#[test]
fn the_suns_bearing_counts_from_the_maps_own_north() {
    // 200 km east of its meridian at 60° N, UTM's north is turned by about 200 km · tan 60° / R.
    let utm = Locality::of_map(&map_of(
        [3, 3],
        Lattice::new([7e5, 6_657_000.0], [1.0; 2]),
        32632,
        |_| 0.0,
    ))
    .unwrap();
    assert!((utm.true_bearing(0.0) - 3.107).abs() < 0.01, "{utm:?}");
    let noon = parse_time("2026-06-13 11:10 UTC").unwrap();
    assert!((utm.true_bearing(utm.sun_at(noon).unwrap().bearing) - 180.0).abs() < 0.5);
}

#[test]
fn a_plain_has_the_whole_day_and_a_wall_takes_its_share() {
    let walled =
        map_of([3, 41], 10.0.into(), 0, |[x, y]| if x == 2.0 && y > 10.0 { 1e6 } else { 0.0 });
    let hours = |place, date, [x, y]: [usize; 2]| {
        let map = sun_hours(
            &walled,
            &Locality::new(place).unwrap(),
            parse_date(date).unwrap(),
            5.0,
            &Device::CPU,
            &|_| {},
        )
        .unwrap();
        map.heights[(40 - y) * 3 + x]
    };
    // At an equinox the day has twelve hours, and refraction adds a few minutes.
    assert!((hours([170.0, 0.0], "2026-03-20", [0, 0]) - 12.06).abs() < 0.03);
    assert!((hours([170.0, 0.0], "2026-03-20", [1, 30]) - 6.03).abs() < 0.1);
    assert_eq!(
        ["2026-06-21", "2026-12-21"].map(|date| hours([15.0, 80.0], date, [2, 30])),
        [24.0, 0.0]
    );
}

#[test]
fn a_slope_loses_the_sky_that_theory_says() {
    let slope = map_of([9, 9], Lattice::new([0.0; 2], [2.0, 3.0]), 0, |[x, y]| 1.2 * x + 2.4 * y);
    let factor = sky_view(&slope, &Device::CPU, &|_| {}).unwrap().heights[40];
    assert!((factor - (1.0 + 0.5f32.sqrt()) / 2.0).abs() < 1e-3, "{factor}");
}

#[test]
fn long_shadows_agree_with_rays() {
    let terrain = Terrain::new(Recipe::new(2)).unwrap();
    let map = Heights::of_window(&terrain, [330, 290].into()).unwrap().to_map().unwrap();
    let field = map.clone().into_field().unwrap();
    for (bearing, elevation) in
        (0..9).map(|step| (f64::from(step) * 40.0 + 7.0, f64::from(step) * 4.0 + 1.0))
    {
        let (lit, (east, north)) = (
            sunlit(&map, Sun { bearing, elevation }, &Device::CPU, &|_| {}).unwrap(),
            bearing.to_radians().sin_cos(),
        );
        for (([x, y], &z), cell) in positions(&map).zip(&map.heights).zip(lit.cells) {
            let ray =
                Ray::new([x, y, f64::from(z) + 1e-8], [east, north, elevation.to_radians().tan()])
                    .unwrap();
            assert_eq!(cell, Some(!field.cast_ray_any(&ray)), "{x} {y} {bearing}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn shadows_agree_with_every_triangle(seed: u64, bearing in 0.0..360.0f64, elevation in 0.01..40.0f64, eighth in prop::option::of(0..8usize)) {
        let map = random_map(&mut Random::new(seed), 16, 0);
        let along_grid = [(0., 1.), (1., 1.), (1., 0.), (1., -1.), (0., -1.), (-1., -1.), (-1., 0.), (-1., 1.)];
        let (east, north) = eighth.map_or(bearing.to_radians().sin_cos(), |eighth| along_grid[eighth]);
        let sun = Sun { bearing: east.atan2(north).to_degrees(), elevation };
        let (lit, triangles) = (sunlit(&map, sun, &Device::CPU, &|_| {}).unwrap(), triangles(&map));
        for (([x, y], &z), cell) in positions(&map).zip(&map.heights).zip(lit.cells) {
            let start = Vec3::new(x, y, z.into());
            let end = start + Vec3::new(east, north, elevation.to_radians().tan() * east.hypot(north)) * 32_768.0;
            let lowest = Passage::of(triangles.iter().copied(), start, end, 0.0).lowest;
            if !(-1e-5..-1e-9).contains(&lowest) {
                prop_assert_eq!(cell, triangles.as_flattened().contains(&start).then_some(lowest > -1e-9), "{} {} {}", x, y, lowest);
            }
        }
    }

    #[test]
    fn the_sky_view_is_the_mean_over_its_horizons(seed: u64) {
        let map = random_map(&mut Random::new(seed), 10, 0);
        let ([dx, dy], ground) = (map.place.lattice().cell_size(), Ground::of_map(&map).unwrap());
        let steps = (-3..=3).flat_map(|x| (-3..=3).map(move |y| [x, y])).filter(|step: &[i32; 2]| [2, 3].iter().all(|n| step[0] % n != 0 || step[1] % n != 0));
        let mut bearings: Vec<_> = steps.map(|[x, y]| (f64::from(x) * dx).atan2(f64::from(y) * dy).to_degrees()).collect();
        bearings.sort_by(f64::total_cmp);
        let mut options = SightOptions::default();
        options.observer_height = 0.0;
        for (position, factor) in positions(&map).zip(sky_view(&map, &Device::CPU, &|_| {}).unwrap().heights) {
            let Ok(tops) = horizon(&ground, position, &bearings, &options) else {
                prop_assert!(factor.is_nan());
                continue;
            };
            let weight = |at: usize| (bearings[(at + 1) % 32] - bearings[(at + 31) % 32]).rem_euclid(360.0) / 720.0;
            let open = tops.iter().enumerate().map(|(at, top)| weight(at) * top.map_or(0.0, |top| top.elevation.max(0.0)).to_radians().cos().powi(2));
            // A bearing is rounded, and may miss a hole's corner that a step touches.
            prop_assert!(map.summary().holes > 0 || (open.sum::<f64>() - f64::from(factor)).abs() < 1e-5);
        }
    }
}
