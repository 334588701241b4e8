//! Maps of the surface, and textures.

use crate::Folder;
use ridgecast_io::read_height_map;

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

#[test]
fn the_rivers_of_a_sketch_are_in_its_coordinate_system() {
    let folder = Folder::new();
    // The second system counts US feet, and the world is laid out in metres.
    for (code, metres_per_unit) in [(32611, 1.0), (2229, 1200.0 / 3937.0)] {
        let (corner, cell) = ([400_000.0, 3_800_000.0], 1280.0 / metres_per_unit);
        let rows = "0 0 0 0 0\n0 90 900 90 0\n0 90 900 90 0\n0 90 90 90 0\n0 0 0 0 0\n";
        let place = format!("xllcenter {}\nyllcenter {}\ncellsize {cell}", corner[0], corner[1]);
        folder.write("sketch.asc", &format!("ncols 5\nnrows 5\n{place}\n{rows}"));
        let world = format!(
            "generate --guide sketch.asc --crs EPSG:{code} --height-unit m --refine 6 --landscape continent"
        );
        folder.run(&format!("{world} -o rivers.geojson"));
        folder.run(&format!("{world} --map catchment -o catchment.tif"));
        let map =
            read_height_map(folder.0.path().join("catchment.tif"), &Default::default(), &|_| {});
        let (map, text) = (map.unwrap(), folder.read("rivers.geojson"));
        let rivers: serde_json::Value = serde_json::from_slice(&text).unwrap();
        assert_eq!(rivers["crs"]["properties"]["name"], format!("urn:ogc:def:crs:EPSG::{code}"));

        let (mut points, mut on_the_map) = (0, 0);
        for feature in rivers["features"].as_array().unwrap() {
            for point in feature["geometry"]["coordinates"].as_array().unwrap() {
                let [x, y] = [0, 1].map(|axis| {
                    ((point[axis].as_f64().unwrap() - corner[axis]) / cell * 64.0).round() as usize
                });
                points += 1;
                on_the_map += usize::from(map.heights[(256 - y) * 257 + x] >= 1e6);
            }
        }
        // A line also follows the bends that steepest descent cuts off.
        assert!(points > 50 && on_the_map * 2 > points, "{on_the_map} of {points}");
    }
}
