//! Long, narrow maps, which most sectors of a viewshed and most bands of a shadow sweep soon leave.

use crate::common::{map_of, random_options, random_position};
use crate::viewsheds::assert_agreement;
use ridgecast::{Device, Lattice};
use ridgecast_sight::{Sun, sunlit};
use testkit::Random;

#[test]
fn every_cell_agrees_with_its_sight_line() {
    let mut random = Random::new(5);
    for size in [[1100, 7], [6, 900]] {
        for (lattice, epsg) in [(10.0.into(), 0), (Lattice::new([7.0, 60.0], [3e-4; 2]), 4326)] {
            // A bowl leaves most of the strip in view.
            let map = map_of(size, lattice, epsg, |[x, y]| match random.chance(0.001) {
                true => f64::NAN,
                false => (x + y - 500.0).powi(2) / 500.0 + random.real(0.0..2.0),
            });
            let observers = [lattice.origin(), random_position(&mut random, &map)];
            for observer in observers {
                assert_agreement(&map, observer, &random_options(&mut random), 5);
            }
        }
    }
}

#[test]
fn a_wall_casts_its_shadow_anywhere_along_a_strip() {
    for (along, bearings) in [(0, [250.0, 290.0]), (1, [160.0, 200.0])] {
        let size = if along == 0 { [3000, 12] } else { [12, 3000] };
        let map = map_of(size, 1.0.into(), 0, |at| if at[along] % 10.0 == 0.0 { 4.0 } else { 0.0 });
        for bearing in bearings {
            let sun = Sun { bearing, elevation: 45.0 };
            let lit = sunlit(&map, sun, &Device::CPU, &|_| {}).unwrap().cells;
            // The shadow reaches 4 m · cos 20° along the strip.
            for step in 0..3000 {
                let [x, y] = if along == 0 { [step, 6] } else { [6, step] };
                let is_lit = lit[(size[1] - 1 - y) * size[0] + x];
                assert_eq!(is_lit, Some(!(1..=3).contains(&(step % 10))), "{bearing}, {step}");
            }
        }
    }
}
