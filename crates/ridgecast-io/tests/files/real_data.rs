//! Published files give the values that their manifest lists, which GDAL and trimesh read.

use ridgecast::UpAxis;
use ridgecast_io::{Encoding, ReadOptions, read_height_map, read_mesh};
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
        entries.filter(|entry| entry["file"].as_str().unwrap().starts_with("mesh/")).collect();
    assert!(entries.len() >= 13);
    let mut options = ReadOptions::default();
    options.up = Some(UpAxis::Z);
    for entry in entries {
        let mesh =
            read_mesh(data.join(entry["file"].as_str().unwrap()), &options, &|_| {}).unwrap();
        assert_eq!((&entry["triangles"], mesh.warnings.len()), (&mesh.triangles.len().into(), 0));
        let bounds = mesh.bounds().unwrap();
        for (corner, expected) in
            [bounds.min(), bounds.max()].iter().zip(entry["bounds"].as_array().unwrap())
        {
            let errors =
                [0, 1, 2].map(|axis| (corner.to_array()[axis] - number(&expected[axis])).abs());
            assert!(
                errors.iter().all(|&error| error <= 1e-7 * bounds.max().length().max(1.0)),
                "{entry}: {corner:?}"
            );
        }
        let [least, most] =
            [0, 1].map(|end| number(entry["area_range"].get(end).unwrap_or(&entry["area"])));
        assert!(
            (least * (1.0 - 1e-6)..most * (1.0 + 1e-6)).contains(&mesh.area()),
            "{entry}: {}",
            mesh.area()
        );
    }
}

#[test]
#[ignore = "needs the folder that RIDGECAST_TEST_DATA names"]
fn height_maps_match_the_manifest() {
    let (data, manifest) = data_and_manifest();
    let name_of = |entry: &Value| entry["file"].as_str().unwrap().to_owned();
    let entries: Vec<_> = manifest
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| name_of(entry).starts_with("dem/"))
        .collect();
    assert!(entries.len() >= 14);
    for entry in entries {
        let (name, mut options) = (name_of(entry), ReadOptions::default());
        options.encoding = name.contains("terrarium").then_some(Encoding::Terrarium);
        let map = read_height_map(data.join(&name), &options, &|_| {}).unwrap();
        let file = name.trim_start_matches("dem/");
        crate::streams::assert_same_map(&data.join("dem"), file, &options, &Ok(map.clone()));
        assert_eq!(map.size, ["width", "height"].map(|key| number(&entry[key]) as usize));
        assert_eq!(map.summary().range, Some(["min", "max"].map(|key| number(&entry[key]) as f32)));
        assert_eq!(map.summary().holes, entry["nodata_count"]);
        for sample in entry["samples"].as_array().unwrap() {
            let [column, row, height] = [0, 1, 2].map(|index| number(&sample[index]));
            assert_eq!(map.heights[row as usize * map.size[0] + column as usize], height as f32);
        }
        assert_eq!(
            map.place.crs.as_ref().map(ToString::to_string).as_deref(),
            entry["crs"].as_str(),
            "{name}"
        );
        // The manifest has GDAL's value, which rounds a file's digits to the samples' type.
        let [ours, stated] =
            [map.nodata, entry["nodata"].as_f64()].map(|own| own.map(|own| own as f32));
        assert_eq!(ours, stated, "{name}");
        for (key, found) in [
            ("cell_size", map.place.cell_size),
            ("first_cell_centre", map.place.north_west(map.size[1])),
        ] {
            assert_eq!(found.is_some(), entry[key].is_array(), "{name}: {key}");
            for (found, listed) in
                found.into_iter().flatten().zip(entry[key].as_array().into_iter().flatten())
            {
                assert!((found / number(listed) - 1.0).abs() < 1e-14, "{name}: {key} is {found}");
            }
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
