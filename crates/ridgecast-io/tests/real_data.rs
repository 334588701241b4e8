//! Published files give the values that their manifest lists, which GDAL and trimesh read.

use ridgecast_io::{ReadOptions, read_height_map, read_mesh};
use serde_json::Value;
use std::path::PathBuf;

fn data_and_manifest() -> (PathBuf, Value) {
    let data = PathBuf::from(std::env::var_os("RIDGECAST_TEST_DATA").expect("RIDGECAST_TEST_DATA"));
    let manifest: Value =
        serde_json::from_slice(&std::fs::read(data.join("manifest.json")).unwrap()).unwrap();
    (data, manifest)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
#[ignore = "needs the folder that RIDGECAST_TEST_DATA names"]
fn meshes_match_the_manifest() {
    let (data, manifest) = data_and_manifest();
    let entries = manifest.as_array().unwrap().iter();
    let entries: Vec<_> =
        entries.filter(|entry| entry["file"].as_str().unwrap().ends_with(".obj")).collect();
    assert!(entries.len() >= 5);
    for entry in entries {
        let mesh =
            read_mesh(data.join(entry["file"].as_str().unwrap()), &ReadOptions::default(), &|_| {})
                .unwrap();
        assert_eq!((&entry["triangles"], mesh.warnings.len()), (&mesh.triangles.len().into(), 0));
        let bounds = mesh.bounds().unwrap();
        for (corner, expected) in
            [bounds.min(), bounds.max()].iter().zip(entry["bounds"].as_array().unwrap())
        {
            assert_eq!(corner.to_array(), [0, 1, 2].map(|axis| number(&expected[axis])));
        }
        let [least, most] =
            [0, 1].map(|end| number(entry["area_range"].get(end).unwrap_or(&entry["area"])));
        assert!(
            (least * (1.0 - 1e-9)..most * (1.0 + 1e-9)).contains(&mesh.area()),
            "{entry}: {}",
            mesh.area()
        );
    }
}

#[test]
#[ignore = "needs the folder that RIDGECAST_TEST_DATA names"]
fn height_maps_match_the_manifest() {
    let (data, manifest) = data_and_manifest();
    for name in
        ["avaGar.asc", "west_bijou_gully.asc", "stride_heightmap16.png", "bullet_heightmap8.png"]
    {
        let name = format!("dem/{name}");
        let mut entries = manifest.as_array().unwrap().iter();
        let entry = entries.find(|entry| entry["file"] == name).unwrap();
        let map = read_height_map(data.join(&name), &ReadOptions::default(), &|_| {}).unwrap();
        assert_eq!(map.size, ["width", "height"].map(|key| number(&entry[key]) as usize));
        assert_eq!(map.summary().range, Some(["min", "max"].map(|key| number(&entry[key]) as f32)));
        assert_eq!(map.summary().holes, entry["nodata_count"]);
        for sample in entry["samples"].as_array().unwrap() {
            let [column, row, height] = [0, 1, 2].map(|index| number(&sample[index]));
            assert_eq!(map.heights[row as usize * map.size[0] + column as usize], height as f32);
        }
        assert_eq!(map.south_west.is_some(), entry["first_cell_centre"].is_array());
        let north_west = map.lattice().position([0, map.size[1] as i64 - 1]);
        for (axis, expected) in
            entry["first_cell_centre"].as_array().into_iter().flatten().enumerate()
        {
            assert!((north_west[axis] - number(expected)).abs() < 1e-6, "{name}");
        }
    }
}

#[test]
#[ignore = "needs the folder that RIDGECAST_TEST_DATA names"]
fn the_bunny_has_an_inside_despite_its_holes_and_fits_its_hull() {
    use ridgecast::{Convex, Geometry, Mesh};
    let path = data_and_manifest().0.join("mesh/stanford-bunny.obj");
    let data = read_mesh(path, &ReadOptions::default(), &|_| {}).unwrap();
    let (mesh, hull) = (
        Mesh::new(&data.vertices, &data.triangles).unwrap(),
        Convex::hull(&data.vertices).unwrap(),
    );
    let (bounds, mut random, mut inside) = (mesh.bounds().unwrap(), testkit::Random::new(1), 0);
    for _ in 0..200 {
        let point = bounds.centre() + random.direction() * random.real(0.0..0.08);
        let is_inside = testkit::solids::winding_number(mesh.triangles(), point) > 0.5;
        assert_eq!(mesh.contains(point), Ok(is_inside));
        assert!(!is_inside || hull.contains(point).unwrap());
        inside += usize::from(is_inside);
    }
    assert!((50..150).contains(&inside), "{inside}");
}
