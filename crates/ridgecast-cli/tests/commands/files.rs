//! Maps in their own coordinates, tiles and presets.

use super::{Folder, RIDGE};
use serde_json::json;

#[test]
fn a_map_in_degrees_takes_and_prints_its_own_positions() {
    let folder = Folder::new();
    folder.write("wall.asc", "ncols 3\nnrows 3\nxllcenter 7\nyllcenter -0.01\ncellsize 0.01\n0 0 200\n0 0 200\n0 0 200\n");
    folder.run("convert wall.asc --crs EPSG:4326 -o wall.tif");
    folder.write("rays.csv", "7,0,100,1,0,0\n");
    let table = folder.run("raycast wall.tif rays.csv");
    let row: Vec<f64> = table
        .lines()
        .nth(1)
        .unwrap()
        .split(',')
        .take(6)
        .map(|cell| cell.parse().unwrap())
        .collect();
    // A degree of the equator is 111,319.49 m.
    assert!(
        (row[2] - 1669.792).abs() < 1e-3
            && (row[3] - 7.015).abs() < 1e-12
            && (row[5] - 100.0).abs() < 1e-9,
        "{table}"
    );
    assert_eq!(folder.info("wall.tif")["crs"], "EPSG:4326");
}

#[test]
fn tiles_open_as_one_map_and_a_preset_prints_what_to_enter() {
    let folder = Folder::new();
    folder.write("ridge.asc", RIDGE);
    folder.run("convert ridge.asc --tile-size 2 -o part.tif");
    assert_eq!(folder.info("part_x1_y0.tif part_x0_y0.tif"), folder.info("ridge.asc"));
    assert!(
        folder
            .run("convert ridge.asc --preset unity -o unity.raw")
            .contains("Terrain Size: X 8, Y 3, Z 4\n")
    );
    assert_eq!(folder.read("unity.raw").len(), 2 * 33 * 33);
    folder.run("convert ridge.asc -o ridge.glb");
    assert_eq!(folder.info("ridge.glb")["bounds"], json!([[0.0, 0.0, 0.0], [8.0, 4.0, 3.0]]));
    folder.assert_refused(
        "convert ridge.asc --max-error 1 -o a.tif",
        2,
        "--max-error simplifies a mesh",
    );
}
