//! Sight knows which body it is on, wraps longitudes, and says when it takes the Earth as flat.

use crate::common::map_of;
use ridgecast::Lattice;
use ridgecast_sight::internals::visibility::{
    flat_earth_warning, locality, set_refraction, true_bearing,
};
use ridgecast_sight::{Ground, Locality, SightOptions, horizon, sight_line};

const MOON: &str = r#"GEOGCS["Moon",DATUM["Moon",SPHEROID["Moon",1737400,0]],PRIMEM["zero",0],UNIT["degree",0.0174532925199433]]"#;

#[test]
fn the_moon_has_no_air_unless_it_is_given_some_and_no_earthly_sun() {
    let mut map = map_of([201, 3], Lattice::new([10.0, -0.001], [0.001; 2]), 0, |_| 0.0);
    map.place.crs = Some(MOON.parse().unwrap());
    let ground = Ground::of_map(&map).unwrap();
    let usual = SightOptions::default().refraction;
    for (refraction, given, applied) in
        [(usual, None, 0.0), (usual, Some(usual), usual), (0.25, None, 0.25)]
    {
        let mut options = SightOptions::default();
        options.refraction = refraction;
        set_refraction(&mut options, given);
        let top = horizon(&ground, [10.0, 0.0], &[90.0], &options).unwrap()[0].unwrap();
        let expected = (2.0 * 1_737_400.0 * options.observer_height / (1.0 - applied)).sqrt();
        assert!((top.distance - expected).abs() < 20.0, "{} {expected}", top.distance);
    }
    assert_eq!(Locality::of_map(&map), None);
    assert!(
        locality(Some([10.0, 0.0]), Some(&map)).unwrap_err().to_string().contains("not the Earth")
    );
    assert!(
        (true_bearing(&Ground::of_map(&map).unwrap(), [10.0, 0.0], 90.0).unwrap() - 90.0).abs()
            < 1e-9
    );
}

#[test]
fn a_line_crosses_the_antimeridian_with_either_longitude() {
    let ridge = |[x, _]: [f64; 2]| if x == 4.0 { 500.0 } else { 0.0 };
    let map = map_of([9, 3], Lattice::new([179.96, -16.0], [0.01; 2]), 4326, ridge);
    let (ground, options) = (Ground::of_map(&map).unwrap(), SightOptions::default());
    let line = |to| sight_line(&ground, [179.96, -15.99], [to, -15.99], &options).unwrap();
    assert_eq!(line(-179.96), line(180.04));
    assert_eq!(line(-179.96).is_visible, Some(false));
}

#[test]
fn only_far_sight_without_a_coordinate_system_warns_that_the_earth_is_flat() {
    let warns = |cell: f64, epsg, is_flat, radius| {
        let map = map_of([101, 3], Lattice::new([5e5, 4e6], [cell; 2]), epsg, |_| 0.0);
        let mut options = SightOptions::default();
        (options.is_flat, options.radius) = (is_flat, radius);
        flat_earth_warning(&Ground::of_map(&map).unwrap(), &options).is_some()
    };
    assert!(warns(300.0, 0, false, None));
    assert!(!warns(30.0, 0, false, None) && !warns(300.0, 32611, false, None));
    assert!(!warns(300.0, 0, true, None) && !warns(300.0, 0, false, Some(2000.0)));
}
