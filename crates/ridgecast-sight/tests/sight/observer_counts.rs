//! A count of observers is unknown wherever one of their viewsheds is.

use crate::common::map_of;
use ridgecast_io::Observer;
use ridgecast_sight::{Ground, SightOptions, count_observers};

#[test]
fn a_hole_in_the_way_leaves_the_count_unknown_and_the_radius_does_not() {
    let map = map_of([60, 9], 10.0.into(), 0, |[x, _]| match x {
        12.0..=14.0 => f64::NAN,
        40.0 => 50.0,
        _ => 0.0,
    });
    let row = |observers: &[f64], radius| {
        let observers: Vec<_> = observers.iter().map(|&x| Observer::new([x, 40.0], None)).collect();
        let mut options = SightOptions::default();
        options.radius = radius;
        let counts = count_observers(&Ground::of_map(&map).unwrap(), &observers, &options, &|_| {});
        let counts = counts.unwrap().heights;
        [5, 13, 20, 35, 50].map(|x| Some(counts[4 * 60 + x]).filter(|count| !count.is_nan()))
    };
    // Behind the wall nothing is seen, whatever the hole may hide.
    assert_eq!(row(&[20.0], None), [Some(1.0), None, None, None, Some(0.0)]);
    assert_eq!(row(&[20.0, 300.0], None), [None, None, None, None, Some(0.0)]);
    assert_eq!(row(&[20.0, 300.0], Some(200.0)), [Some(1.0), None, None, Some(1.0), Some(0.0)]);
}
