//! Terrain3D's import is played by the rules of its source, with the numbers that are printed.

use crate::common::{Folder, assert_refused, lopsided};
use ridgecast::{Landscape, Lattice, Recipe, Region, Terrain};
use ridgecast_io::{HeightMap, Heights, Preset, Written};

fn numbers(written: &Written, field: &str) -> Option<Vec<f64>> {
    let (_, value) = written.settings.iter().find(|(name, _)| name.starts_with(field))?;
    Some(value.split([' ', ',']).filter_map(|word| word.parse().ok()).collect())
}

/// Checks what the importer asks for, and returns the image with the position, east and north in the
/// input's metres, that its north-west sample stands for.
fn import(heights: &Heights<'_>, preset: Preset) -> (HeightMap, [f64; 2], Written) {
    let folder = Folder::new();
    let written = folder.save_with("a.exr", heights, |options| options.preset = Some(preset));
    let (written, image) = (written.unwrap(), folder.map("a.exr").unwrap());
    let [at, region, spacing] = ["Import Position", "Region Size", "Vertex Spacing"]
        .map(|field| numbers(&written, field).unwrap());
    for (at, side) in at.iter().zip(image.size.map(|side| side as f64)) {
        assert!(at % region[0] == 0.0 && at.abs() <= 8192.0, "{at}");
        assert!(-16.0 * region[0] <= *at && at + side <= 16.0 * region[0], "{at}");
        assert!(preset == Preset::Godot || side % region[0] == 0.0);
    }
    let moved = numbers(&written, "Moved").unwrap_or(vec![0.0; 3]);
    (image, [at[0] * spacing[0] - moved[0], moved[2] - at[1] * spacing[0]], written)
}

#[test]
fn windows_fill_whole_regions_and_stand_where_the_world_has_them() {
    let terrain = Terrain::new(Recipe::of_landscape(Landscape::Fractal, 3)).unwrap();
    for (origin, size, whole, is_moved) in [
        ([0, 0], [257, 257], [256, 256], false),
        ([-256, 512], [256, 256], [256, 256], false),
        ([200, -10], [100, 20], [512, 512], false),
        ([1 << 30, 0], [30, 30], [256, 256], true),
    ] {
        let window = Heights::of_window(&terrain, Region::new(origin, size)).unwrap();
        let (image, [x, y], written) = import(&window, Preset::Terrain3d);
        let south_west = [(x / 10.0) as i64, (y / 10.0) as i64 - whole[1] as i64 + 1];
        assert!(image.heights == terrain.heights(Region::new(south_west, whole)).unwrap());
        assert_eq!(numbers(&written, "Moved").is_some(), is_moved);
    }
}

#[test]
fn a_stored_map_keeps_every_height_and_is_padded() {
    let map = lopsided([300, 9], Lattice::new([-30.0, 70.0], [2.5; 2]));
    let (image, corner, _) = import(&Heights::of_map(&map).unwrap(), Preset::Terrain3d);
    assert_eq!((image.size, corner), ([512, 256], [-30.0, 70.0 + 255.0 * 2.5]));
    for (index, &height) in image.heights.iter().enumerate() {
        let (column, row) = ((index % 512).min(299), (index / 512).saturating_sub(247));
        assert_eq!(height, map.heights[row * 300 + column]);
    }
    let long = HeightMap::new(vec![0.0; 2 * 16385], [16385, 2]);
    let outcome = Folder::new().save_with("a.exr", &Heights::of_map(&long).unwrap(), |options| {
        options.preset = Some(Preset::Terrain3d)
    });
    assert_refused(outcome, "a.exr", "at most 16384 samples");
}

#[test]
fn godot_keeps_its_size_and_gets_a_position_that_the_importer_takes() {
    for size in [[2, 2049], [9000, 3]] {
        let map = lopsided(size, Lattice::new([0.0; 2], [10.0; 2]));
        let (image, corner, written) = import(&Heights::of_map(&map).unwrap(), Preset::Godot);
        assert!(image.heights == map.heights && corner == [0.0, 10.0 * (size[1] - 1) as f64]);
        assert!(written.warnings[0].contains("--preset terrain3d"));
    }
}
