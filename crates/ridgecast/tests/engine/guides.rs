//! Worlds that start from a coarse map.

use ridgecast::{Geometry, Guide, Ray, Recipe, Region, Terrain, Vec3};

const HEIGHTS: [f32; 12] = [5.0, 90.0, 30.0, 0.0, 40.0, 250.0, 120.0, 10.0, 0.0, 20.0, 60.0, -15.0];

fn guided(refine: u32) -> Recipe {
    Recipe::guided(Guide::new(HEIGHTS.to_vec(), [4, 3]).unwrap(), refine, 5).unwrap()
}

#[test]
fn the_given_heights_stay_and_are_mirrored_outside() {
    for refine in [0, 1, 5] {
        let terrain = Terrain::new(guided(refine)).unwrap();
        for (at, height) in (0..).zip(HEIGHTS) {
            let [x, y] = [at % 4, 2 - at / 4];
            for index in [[x, y], [-x, y], [6 - x, 4 - y], [x + 6_000_000, y - 4_000_000]]
                .map(|index| index.map(|at| at << refine))
            {
                assert_eq!(terrain.sample(index).unwrap(), height);
                assert_eq!(terrain.heights(Region::new(index, [40, 1])).unwrap()[0], height);
                let [x, y] = terrain.lattice().position(index);
                assert_eq!(
                    terrain.cast_ray(&Ray::new([x, y, 1e3], -Vec3::Z).unwrap()).unwrap().point.z,
                    f64::from(height)
                );
            }
        }
    }
}

#[test]
fn detail_is_added_between_them_in_proportion() {
    let mut plain = guided(4);
    plain.relief = 0.0;
    let [rough, plain] =
        [guided(4), plain].map(|recipe| Terrain::new(recipe).unwrap().heights([49, 33]).unwrap());
    let most =
        rough.iter().zip(plain).map(|(rough, plain)| (rough - plain).abs()).fold(0.0, f32::max);
    assert!((20.0..265.0).contains(&most), "{most}");
}

#[test]
fn corners_are_a_guide_of_one_cell() {
    let textbook = Recipe::textbook([1.0, 2.0, 3.0, 4.0], 4, 5).unwrap();
    let mut guided =
        Recipe::guided(Guide::new(vec![1.0, 2.0, 3.0, 4.0], [2, 2]).unwrap(), 4, 5).unwrap();
    guided.relief = textbook.relief;
    let [one, other] = [textbook, guided]
        .map(|recipe| Terrain::new(recipe).unwrap().heights(Region::new([-20, -20], [70, 70])));
    assert_eq!(one, other);
}

#[test]
fn bad_guides_are_named() {
    let message =
        |heights: &[f32], size| Guide::new(heights.to_vec(), size).unwrap_err().to_string();
    assert!(
        message(&[0.0, 0.0, f32::NAN, 0.0], [2, 2])
            .contains("row 1, column 0 is NaN; a guide may have no holes")
    );
    assert!(message(&[0.0, 1e12, 0.0, 0.0], [2, 2]).contains("within ±1e9"));
    assert!(message(&[0.0; 3], [3, 1]).contains("size is 3x1"));
    assert!(message(&[0.0; 3], [2, 2]).contains("needs 4"));
    assert!(
        Terrain::new(guided(2).wrapped([13, 9]).unwrap())
            .unwrap_err()
            .to_string()
            .contains("nor wrap")
    );
}
