//! Sight lines and horizons, against brute force and worked examples.

use crate::common::{CURVATURE, map_of, random_map, random_options, random_position, triangles};
use proptest::prelude::*;
use ridgecast::{Edit, Geometry, Lattice, Ray, Recipe, Region, Terrain, Vec3};
use ridgecast_io::{HeightMap, HeightUnit, Heights};
use ridgecast_sight::{Error, Ground, SightLine, SightOptions, horizon, sight_line};
use testkit::sight::Passage;
use testkit::{Random, seeded};

fn look(
    map: &HeightMap,
    from: [f64; 2],
    to: [f64; 2],
    set: impl FnOnce(&mut SightOptions),
) -> Result<SightLine, Error> {
    let mut options = SightOptions::default();
    set(&mut options);
    sight_line(&Ground::of_map(map)?, from, to, &options)
}

/// Two equal rows, 10 m apart each way.
fn strip(heights: &[f64]) -> HeightMap {
    map_of([heights.len(), 2], 10.0.into(), 0, |[x, _]| heights[x as usize])
}

#[test]
fn a_ridge_blocks_from_where_the_line_enters_it() {
    let line = look(&strip(&[0.0, 0.0, 4.0, 0.0, 6.0, 0.0]), [0.0, 5.0], [50.0, 5.0], |options| {
        options.target_height = 2.0
    })
    .unwrap();
    assert_eq!((line.is_visible, line.distance), (Some(false), 50.0));
    assert!(
        (line.clearance.unwrap() + 4.0).abs() < 1e-12
            && (line.blocker.unwrap() - Vec3::new(15.0, 5.0, 2.0)).length() < 1e-12
    );
}

#[test]
fn clearance_is_the_lowest_dip_between_the_ends() {
    for (heights, is_visible, clearance) in [
        (&[0.0, 0.0, 0.0, 0.0, 0.0], Some(true), None),
        (&[0.0, -5.0, 0.25, -5.0, 0.0], Some(true), Some(0.75)),
        (&[0.0, -5.0, 1.0, -5.0, 0.0], Some(true), Some(0.0)),
        (&[0.0, -5.0, f64::NAN, -5.0, 0.0], None, None),
        (&[0.0, 2.5, f64::NAN, -5.0, 0.0], Some(false), Some(-1.0)),
        (&[0.0, 1.0, f64::NAN, -5.0, 0.0], None, Some(0.5)),
        (&[0.0, 0.0, 0.0, 0.0, f64::NAN], None, None),
    ] {
        let line = look(&strip(heights), [0.0; 2], [40.0, 0.0], |_| {}).unwrap();
        let found = line.clearance.map(|metres| (metres * 1e9).round() / 1e9);
        assert_eq!((line.is_visible, found), (is_visible, clearance), "{heights:?}");
    }
}

#[test]
fn the_sea_bulges_within_a_triangle_and_into_the_fresnel_zone() {
    let sea = map_of([4, 2], 10_000.0.into(), 32631, |_| 0.0);
    let link = |flat| {
        look(&sea, [0.0; 2], [30_000.0, 0.0], |options| {
            (options.observer_height, options.target_height, options.frequency, options.is_flat) =
                (40.0, 40.0, Some(3e9), flat);
        })
    };
    let radius = (299_792_458.0 / 3e9 * 30_000.0f64).sqrt() / 2.0;
    for (line, clearance) in
        [(link(false), 40.0 - CURVATURE * 15_000.0 * 15_000.0), (link(true), 40.0)]
    {
        let line = line.unwrap();
        assert!(
            (line.clearance.unwrap() - clearance).abs() < 1e-9
                && (line.fresnel.unwrap() - clearance / radius).abs() < 1e-9,
            "{line:?}"
        );
    }
    let top =
        horizon(&Ground::of_map(&sea).unwrap(), [0.0; 2], &[90.0, 180.0], &SightOptions::default())
            .unwrap();
    assert!((top[0].unwrap().distance - (2.0 / CURVATURE).sqrt()).abs() < 1e-6 && top[1].is_none());
}

#[test]
fn a_line_in_degrees_follows_the_geodesic() {
    // Between these ends on 42.5° N, the geodesic of WGS 84 is 82,198.536 m long and bows 121.156 m north (PROJ).
    let wall = |metres_north: f64| {
        let lattice = Lattice::new([1.0, 42.5], [0.01, metres_north / 111_083.0 / 100.0]);
        map_of([101, 120], lattice, 4326, |[x, y]| if x == 50.0 && y >= 100.0 { 1e7 } else { 0.0 })
    };
    let [short, beyond] = [121.1, 122.4].map(|metres| {
        look(&wall(metres), [1.0, 42.5], [2.0, 42.5], |options| {
            (options.observer_height, options.target_height) = (500.0, 500.0)
        })
        .unwrap()
    });
    assert_eq!((short.is_visible, beyond.is_visible), (Some(false), Some(true)));
    assert!((beyond.distance - 82_198.536).abs() < 0.02, "{beyond:?}");
}

#[test]
fn feet_are_turned_into_metres_and_back() {
    let mut map = map_of([3, 2], 100.0.into(), 2222, |[x, _]| if x == 1.0 { 100.0 } else { 0.0 });
    map.place.height_unit = Some(HeightUnit::Foot);
    let line = look(&map, [0.0; 2], [200.0, 0.0], |options| {
        (options.observer_height, options.target_height) = (15.24, 15.24)
    })
    .unwrap();
    assert!((line.distance - 60.96).abs() < 1e-9 && (line.clearance.unwrap() + 15.24).abs() < 1e-3);
    assert!((line.blocker.unwrap() - Vec3::new(50.0, 0.0, 50.0)).length() < 1e-3);
}

#[test]
fn a_horizon_far_below_is_found() {
    let spire = map_of([9, 9], 1.0.into(), 0, |[x, y]| if [x, y] == [4.0; 2] { 1e6 } else { 0.0 });
    let top =
        horizon(&Ground::of_map(&spire).unwrap(), [4.0; 2], &[270.0], &SightOptions::default())
            .unwrap()[0]
            .unwrap();
    assert!(
        (top.elevation + 1_000_002f64.atan2(4.0).to_degrees()).abs() < 1e-9
            && (top.point - Vec3::new(0.0, 4.0, 0.0)).length() < 1e-6
    );
}

#[test]
fn an_observer_without_ground_gets_the_extent_and_a_hint() {
    let map =
        |epsg, origin| {
            map_of([5, 5], Lattice::new(origin, [0.25; 2]), epsg, |[x, _]| {
                if x == 4.0 { f64::NAN } else { 0.0 }
            })
        };
    for (map, observer, expected) in [
        (
            map(4326, [1.0, 42.0]),
            [42.5, 1.5],
            "is off the map, whose samples span x 1 to 2 and y 42 to 43; latitude and longitude look swapped",
        ),
        (
            map(4326, [1.0, 42.0]),
            [1.9, 42.5],
            "the observer at 1.9,42.5 is in a void of the map, whose samples span x 1 to 2",
        ),
        (map(32631, [5e5, 4e6]), [1.5, 42.5], "look like degrees"),
        (map(0, [0.0; 2]), [f64::NAN, 0.0], "is off the map"),
    ] {
        let message =
            look(&map, observer, map.place.lattice().origin(), |_| {}).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let world = map_of([361, 91], Lattice::new([-180.0, 0.0], [1.0; 2]), 4326, |_| 0.0);
    for [from, to] in [
        [[0.0, 9.0], [20.0, 9.0]],
        [[-179.0, 9.0], [179.0, 9.0]],
        [[0.0, 89.0], [170.0, 89.0]],
        [[0.0, 90.0], [0.0, 89.0]],
    ] {
        assert!(matches!(look(&world, from, to, |_| {}), Err(Error::TooFar(_))), "{from:?}");
    }
}

#[test]
fn endless_terrain_answers_as_its_stored_window_does() {
    let (mut terrain, mut random) = (Terrain::new(Recipe::new(3)).unwrap(), Random::new(1));
    terrain.edit(&Edit::crater([1e9, 0.0], 300.0, 120.0).unwrap()).unwrap();
    let map = Heights::of_window(&terrain, Region::new([99_999_900, -100], [200, 200]))
        .unwrap()
        .to_map()
        .unwrap();
    for _ in 0..30 {
        let ([from, to], options) =
            ([(); 2].map(|()| random_position(&mut random, &map)), random_options(&mut random));
        let [endless, stored] = [Ground::of_terrain(&terrain), Ground::of_map(&map).unwrap()]
            .map(|ground| sight_line(&ground, from, to, &options).unwrap());
        assert_eq!(endless.is_visible, stored.is_visible);
        assert!((endless.clearance.unwrap_or(0.0) - stored.clearance.unwrap_or(0.0)).abs() < 1e-5);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_line_agrees_with_every_triangle(seed: u64, epsg in prop::sample::select(&[0, 32631])) {
        let mut random = Random::new(seed);
        let map = random_map(&mut random, 12, epsg);
        let (ground, field, triangles) = (Ground::of_map(&map).unwrap(), map.clone().into_field().unwrap(), triangles(&map));
        for _ in 0..40 {
            let ([from, to], options) = ([(); 2].map(|()| random_position(&mut random, &map)), random_options(&mut random));
            let end = |[x, y]: [f64; 2], height: f64| field.height_at([x, y]).map(|z| Vec3::new(x, y, z + height));
            let (line, eye) = (sight_line(&ground, from, to, &options), end(from, options.observer_height));
            prop_assert_eq!(line.is_ok(), eye.is_some());
            let (Ok(line), Some(eye), Some(target)) = (&line, eye, end(to, options.target_height)) else {
                prop_assert!(line.iter().all(|line| line.is_visible.is_none()));
                continue;
            };
            let curvature = if epsg == 0 || options.is_flat { 0.0 } else { CURVATURE };
            let passage = Passage::of(triangles.iter().copied(), eye, target, curvature);
            let case = format!("{from:?} {to:?} {options:?} {line:?} {passage:?}");
            let is_barely_sagging = curvature > 0.0 && line.clearance.is_some_and(|metres| (-1e-10..0.0).contains(&metres));
            if !(-1e-6..-1e-11).contains(&passage.lowest) && !is_barely_sagging {
                prop_assert_eq!(line.is_visible, passage.is_visible(1e-11), "{}", case);
            }
            if let Some(blocker) = line.blocker {
                prop_assert!((line.clearance.unwrap() - passage.lowest).abs() < 1e-6, "{case}");
                let before = Passage::of(triangles.iter().copied(), eye, eye + (blocker - eye) * 0.999, curvature);
                prop_assert!(passage.crosses_hole || before.lowest > -1e-4, "{case}");
                prop_assert!(passage.crosses_hole || field.height_at([blocker.x, blocker.y]).is_none_or(|z| (z - blocker.z).abs() < 1e-6), "{case}");
            } else {
                prop_assert!(line.clearance.is_none_or(|metres| metres >= passage.lowest - 1e-6), "{case}");
            }
            if curvature == 0.0 && from != to && passage.lowest.abs() > 1e-6 && !passage.crosses_hole {
                prop_assert_eq!(line.is_visible, Some(!field.cast_ray_any(&Ray::between(eye, target).unwrap())), "{}", case);
            }
        }
    }

    #[test]
    fn a_horizon_is_what_rays_just_pass(seed: u64, bearing in 0.0..360.0f64) {
        let mut random = Random::new(seed);
        let map = random_map(&mut random, 12, 0);
        let (field, [x, y]) = (map.clone().into_field().unwrap(), random_position(&mut random, &map));
        if let Ok([Some(top)]) = horizon(&Ground::of_map(&map).unwrap(), [x, y], &[bearing], &SightOptions::default()).as_deref() {
            let eye = Vec3::new(x, y, field.height_at([x, y]).unwrap() + 2.0);
            let ((east, north), (up, along)) = (bearing.to_radians().sin_cos(), (top.elevation + 1e-6).to_radians().sin_cos());
            let direction = Vec3::new(east * along, north * along, up);
            prop_assert!(!field.cast_ray_any(&Ray::new(eye, direction).unwrap()));
            prop_assert!(((top.point - eye).normalize() - direction).length() < 1e-6);
            prop_assert!(field.closest_point(top.point).unwrap().unwrap().distance < 1e-6);
        }
    }
}
