//! Recipe files rebuild the world that they were saved from.

use ridgecast::{Landscape, Recipe, Region, Style};
use ridgecast_io::RecipeFile;

fn read(text: &str) -> Result<RecipeFile, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("world.toml"), text).unwrap();
    RecipeFile::read(folder.path().join("world.toml")).map_err(|error| error.to_string())
}

#[test]
fn every_field_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.toml");
    for &landscape in Landscape::ALL {
        let mut odd = Recipe::new(u64::MAX).wrapped([129, 65]).unwrap();
        (odd.roughness, odd.level_of_detail, odd.style) = (0.1 + 0.2, 2, Style::Classic);
        let textbook = Recipe::textbook([0.0, 4.0, 8.0, -12.5], 3, 9).unwrap();
        for recipe in [Recipe::of_landscape(landscape, 7), odd, textbook] {
            let mut file = RecipeFile::new(landscape, 0);
            (file.recipe, file.window) = (recipe, Some(Region::new([-256, 3], [200, 100])));
            file.write(&path).unwrap();
            assert_eq!(RecipeFile::read(&path).unwrap(), file);
        }
    }
}

#[test]
fn a_stored_file_of_version_1_opens() {
    let file = read(include_str!("../fixtures/alpine-v1.toml")).unwrap();
    assert_eq!((file.recipe, file.window), (Recipe::new(7), Some([1025, 1025].into())));
}

#[test]
fn the_landscape_supplies_what_a_short_file_leaves_out() {
    let file = read("\u{feff}version = 1\r\n\r\nlandscape = 'Mesa'\r\nseed = 3\r\nrelief = 80\r\n");
    let mut expected = Recipe::of_landscape(Landscape::Mesa, 3);
    expected.relief = 80.0;
    assert_eq!(file.unwrap().recipe, expected);
}

#[test]
fn faults_name_the_file_and_the_remedy() {
    let faults = [
        ("version = 1\nrouhgness = 0.5", "line 2: unknown key `rouhgness`, expected one of"),
        ("version = 1\n[erosion]\nrain = 2", "line 3: unknown key `rain`"),
        ("version = 2\nrivers = true", "line 1: the version is 2"),
        ("seed = 1", "start it with version = 1"),
        ("version = 1\nroughness = nan", "the roughness is NaN; use 0.0 to 1.0"),
        ("version = 1\nlandscape = 'moon'", "use one of alpine"),
        ("version = 1\nseed = -1", "line 2: the seed must be a whole number"),
        ("version = 1\n[window]\nsize = [0, 4]", "the size is 0x4"),
        ("version = 1\ncorners = [0, 1", "line 2"),
    ];
    for (text, expected) in faults {
        let message = read(text).unwrap_err();
        assert!(message.contains("world.toml") && message.contains(expected), "{message}");
    }
}
