//! Maps of the surface, and textures.

use crate::Folder;

#[test]
fn a_recipe_keeps_its_landscapes_colours() {
    let folder = Folder::new();
    folder.run("generate --landscape mesa --size 20x10 -o world.toml");
    folder.run("generate --landscape mesa --size 20x10 --map colour -o direct.npy");
    folder.run("convert world.toml --map COLOR -o saved.npy");
    let bytes = folder.read("direct.npy");
    assert!(bytes == folder.read("saved.npy"));
    let colours: Vec<_> =
        bytes[128..].as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    assert_eq!(colours.len(), 20 * 10 * 3);
    assert!(colours.chunks(3).all(|colour| colour[0] > colour[2]), "a desert is red");
}

#[test]
fn a_preset_writes_its_textures() {
    let folder = Folder::new();
    folder.run("generate --size 33 --preset unity --textures -o a.raw");
    for name in ["a_colour.png", "a_splat0.png", "a_splat1.png"] {
        assert!(folder.read(name).starts_with(b"\x89PNG"));
    }
}

#[test]
fn wrong_calls_are_refused() {
    let folder = Folder::new();
    folder.write("ridge.asc", crate::RIDGE);
    folder.assert_refused("generate --map mud -o a.npy", 2, "materials");
    folder.assert_refused("generate --map slope -o a.toml", 2, "do not apply to a recipe");
    folder.assert_refused("generate --map normal -o a.exr", 2, ".npy, .tif or .png");
    folder.assert_refused("convert ridge.asc --map slope -o a.npy", 2, "--guide FILE --refine 0");
    folder.run("generate --guide ridge.asc --refine 0 --map slope -o a.asc");
    assert_eq!(folder.info("a.asc")["width"], 3);
}

#[test]
fn rivers_are_lines_that_fall_and_widen() {
    let folder = Folder::new();
    folder.run("generate --landscape continent --size 300 --least-catchment 5e5 -o rivers.geojson");
    let rivers: serde_json::Value = serde_json::from_slice(&folder.read("rivers.geojson")).unwrap();
    let features = rivers["features"].as_array().unwrap();
    assert!(!features.is_empty());
    for feature in features {
        let (points, properties) = (&feature["geometry"]["coordinates"], &feature["properties"]);
        let points: Vec<[f64; 3]> = serde_json::from_value(points.clone()).unwrap();
        let widths: Vec<f64> = serde_json::from_value(properties["widths"].clone()).unwrap();
        assert!(points.len() == widths.len() && widths.is_sorted() && widths[0] > 0.0);
        assert!(
            points.iter().all(|point| point[..2].iter().all(|at| (-20.0..3010.0).contains(at)))
        );
        assert!(points.len() < 10 || points[0][2] > points[points.len() - 1][2]);
        assert!(properties["catchment"].as_f64().unwrap() >= 5e5);
    }
    folder.assert_refused("generate -o a.geojson", 2, "only the landscape continent");
    folder.assert_refused("generate --map catchment -o a.npy", 2, "only the landscape continent");
    folder.assert_refused("generate --least-catchment 5 -o a.npy", 2, "belongs to the rivers");
}
