//! Pictures are painted from the materials that maps show.

use ridgecast::{Landscape, Recipe, Region, Terrain};
use ridgecast_sight::{Pixels, RenderOptions, Subject, View, render};

/// Pearson's coefficient.
fn correlation(pairs: &[[f64; 2]]) -> f64 {
    let means =
        [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
    let moment = |a: usize, b: usize| {
        pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum::<f64>()
    };
    moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()
}

/// The picture from above under a sun at the zenith, with one pixel for each cell.
fn from_above(terrain: &Terrain, palette: Landscape, window: Region) -> Vec<[u8; 3]> {
    let mut options = RenderOptions::default();
    (options.view, options.image_size) =
        (Some(View::Top), Some(window.size().map(|side| side - 1)));
    (options.palette, options.water, options.sun) = (Some(palette), Some(0.0), Some([0.0, 90.0]));
    options.samples = 1;
    match render(Subject::Terrain(terrain, window), &options, &|_| {}).unwrap().pixels {
        Pixels::Colour(pixels) => pixels,
        other => panic!("{other:?} is not colour"),
    }
}

#[test]
fn a_picture_from_above_shows_the_colour_map() {
    for landscape in [Landscape::Alpine, Landscape::Islands] {
        let terrain = Terrain::new(Recipe::of_landscape(landscape, 7)).unwrap();
        let pixels = from_above(&terrain, landscape, [257, 257].into());
        let surface = terrain.surface().unwrap();
        let pair = |(at, pixel): (usize, &[u8; 3])| {
            let centre = [at % 256, 255 - at / 256].map(|cell| 10.0 * cell as f64 + 5.0);
            let point = surface.at(centre).unwrap();
            let albedo = ((point.colour[0] + 0.055) / 1.055).powf(2.4);
            [pixel[0].into(), (albedo * point.normal[2]).sqrt().into()]
        };
        let pairs: Vec<_> = pixels.iter().enumerate().map(pair).collect();
        assert!(correlation(&pairs) > 0.9, "{landscape:?}: {}", correlation(&pairs));
    }
}

#[test]
fn a_continents_rivers_are_blue_where_its_water_is() {
    let mut recipe = Recipe::of_landscape(Landscape::Continent, 7);
    recipe.continent.as_mut().unwrap().wetness = 16.0;
    let terrain = Terrain::new(recipe).unwrap();
    let pixels = from_above(&terrain, Landscape::Continent, [257, 257].into());
    let pair = |(at, &[red, _, blue]): (usize, &[u8; 3])| {
        let centre = [at % 256, 255 - at / 256].map(|cell| 10.0 * cell as f64 + 5.0);
        let is_wet = !terrain.water_at(centre).unwrap().surface.is_nan();
        [f64::from(i32::from(blue) > i32::from(red) + 40), f64::from(is_wet)]
    };
    let pairs: Vec<_> = pixels.iter().enumerate().map(pair).collect();
    assert!(correlation(&pairs) > 0.7, "{}", correlation(&pairs));
}

#[test]
fn the_scenic_view_of_a_continent_is_from_above_its_ground() {
    let terrain = Terrain::new(Recipe::of_landscape(Landscape::Continent, 7)).unwrap();
    let mut options = RenderOptions::default();
    (options.view, options.image_size) = (Some(View::Scenic), Some([16, 9]));
    (options.bearing, options.horizon) = (Some(90.0), Some(3000.0));
    let picture = render(Subject::Terrain(&terrain, [9, 9].into()), &options, &|_| {}).unwrap();
    let camera = picture.camera;
    assert!(camera.z > terrain.height_at([camera.x, camera.y]).unwrap().max(0.0) + 100.0);
    assert!(picture.look_at.x > camera.x && (picture.look_at.y - camera.y).abs() < 1e-6);
}
