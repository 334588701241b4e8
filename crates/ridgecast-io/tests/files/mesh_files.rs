//! STL, PLY and glTF as programs write them, and broken ones.

use crate::common::{Folder, assert_refused};
use proptest::prelude::*;
use ridgecast::{UpAxis, Vec3};
use ridgecast_io::{MeshData, write_mesh};
use serde_json::{Value, json};
use testkit::{Random, seeded};

const SQUARE: [[f64; 3]; 4] = [[0., 0., 1.5], [2., 0., 1.5], [2., 2., 1.5], [0., 2., 1.5]];

const STL: &str = "solid north roof
facet normal 0 0 1\nouter loop\nvertex 0 0 1.5\nvertex 2 0 1.5\nvertex 2 2 1.5\nendloop\nendfacet
endsolid north roof\nsolid
facet normal 0 0 1\nouter loop\nvertex 0 0 1.5\nvertex 2 2 1.5\nvertex 0 2 1.5\nendloop\nendfacet
endsolid\n";

const PLY: &str = "ply\nformat ascii 1.0\ncomment a roof
element vertex 4\nproperty double x\nproperty double y\nproperty uchar red\nproperty double z
element face 1\nproperty list uchar float texcoord\nproperty list uchar int vertex_indices\nend_header
0 0 9 1.5\n2 0 9 1.5\n2 2 9 1.5\n0 2 9 1.5\n1 7 4 0 1 2 3\n";

fn square() -> MeshData {
    MeshData::new(SQUARE.into(), vec![[0, 1, 2], [0, 2, 3]])
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<MeshData, String> {
    Folder::with(name, bytes).mesh(name)
}

fn corners(mesh: &MeshData) -> Vec<[Vec3; 3]> {
    mesh.triangles
        .iter()
        .map(|corners| corners.map(|index| mesh.vertices[index as usize].into()))
        .collect()
}

/// The square as a fan in `a b.bin`, with a JSON pointer's value changed.
fn gltf(changes: &[(&str, Value)]) -> Result<MeshData, String> {
    let mut document = json!({
        "asset": {"version": "2.0"}, "extensionsRequired": [], "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}], "buffers": [{"uri": "a%20b.bin", "byteLength": 48}],
    });
    for (pointer, value) in changes {
        *document.pointer_mut(pointer).unwrap() = value.clone();
    }
    let folder = Folder::with("model/a.gltf", document.to_string());
    let floats: Vec<u8> =
        SQUARE.as_flattened().iter().flat_map(|&value| (value as f32).to_le_bytes()).collect();
    folder.put("model/a b.bin", &floats);
    folder.put("outside.bin", &floats);
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("outside.bin"), folder.path("model/link.bin")).unwrap();
    folder.mesh_with("model/a.gltf", |options| options.up = Some(UpAxis::Z))
}

#[test]
fn text_in_every_common_form_reads_alike() {
    for (name, text) in [("a.STL", STL), ("a.Ply", PLY)] {
        for form in [
            text.to_owned(),
            text.to_uppercase(),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace(' ', "\t "),
            text.replace("1.5", "1,5"),
            text.replace('\n', " # a note\n\n").replace("end_header # a note", "end_header"),
            format!("\u{feff}{}", text.trim_end()),
        ] {
            assert_eq!(read(name, &form), Ok(square()), "{form:?}");
        }
    }
}

#[test]
fn binary_files_are_told_by_their_contents() {
    let folder = Folder::new();
    write_mesh(folder.path("a.stl"), &square()).unwrap();
    assert_eq!(read("a.stl", [b"solid ", &folder.bytes("a.stl")[6..]].concat()), Ok(square()));

    let header = PLY.split_inclusive("end_header\n").next().unwrap();
    let mut bytes = header.replace("ascii", "binary_big_endian").into_bytes();
    for [x, y, z] in SQUARE.map(|vertex| vertex.map(f64::to_be_bytes)) {
        bytes.extend([&x[..], &y, &[9], &z].concat());
    }
    bytes.extend([&[0, 4], [0, 1, 2, 3].map(i32::to_be_bytes).as_flattened()].concat());
    assert_eq!(read("a.ply", bytes), Ok(square()));
}

#[test]
fn a_gltf_places_each_instance_and_keeps_its_outside_out() {
    let half = 0.5f64.sqrt();
    let nodes = json!([
        {"translation": [5e5, 4e6, 0.001], "children": [1, 2]},
        {"mesh": 0, "rotation": [0, 0, half, half], "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let mesh = gltf(&[("/nodes", nodes)]).unwrap();
    let bounds = mesh.bounds().unwrap();
    assert!((bounds.min() - Vec3::new(499_998.0, 4e6, 1.501)).length() < 1e-9);
    assert!((bounds.size() - Vec3::new(2.0, 4.0, 7.0)).length() < 1e-9);
    assert!((mesh.area() - 12.0).abs() < 1e-8);
    assert!(corners(&mesh).iter().all(|&[a, b, c]| (b - a).cross(c - a).z > 0.0));
    let strip = gltf(&[("/meshes/0/primitives/0/mode", json!(5))]).unwrap();
    assert_eq!(strip.triangles, [[0, 1, 2], [1, 3, 2]]);
}

#[test]
fn a_broken_gltf_gets_the_cause_and_reads_nothing_outside_its_folder() {
    let uri = "/buffers/0/uri";
    for (pointer, value, cause) in [
        (uri, json!("../outside.bin"), "outside the file's folder"),
        (uri, json!("%2e%2e%5coutside.bin"), "outside the file's folder"),
        (uri, json!("/outside.bin"), "outside the file's folder"),
        (uri, json!("file:outside.bin"), "outside the file's folder"),
        #[cfg(unix)]
        (uri, json!("link.bin"), "outside the file's folder"),
        (uri, json!("gone.bin"), "gone.bin"),
        (uri, json!("data:application/octet-stream;base64,AAAA"), "promises 48 bytes, and has 3"),
        ("/accessors/0/count", json!(100_000_000), "accessor 0"),
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
        ("/asset/version", json!("1.0"), "glTF 2"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "node 0"),
        ("/nodes/0/mesh", json!(3), "mesh 3"),
        ("/meshes/0/primitives/0/mode", json!(4), "not whole triangles"),
    ] {
        assert_refused(gltf(&[(pointer, value)]), "a.gltf", cause);
    }
}

#[test]
fn broken_text_gets_its_line_and_the_cause() {
    for (name, text, cause) in [
        ("a.stl", STL.replacen("2 0 1.5", "2 zero 1.5", 1), "line 5: the vertex's y is \"zero\""),
        ("a.stl", STL.replacen("vertex 2 0 1.5\n", "", 1), "line 7: a facet needs 3 vertices"),
        ("a.stl", STL.replace("endsolid\n", ""), "cut short"),
        ("a.stl", format!("{}\u{7f}\u{7f}\u{7f}\0", " ".repeat(80)), "promises 8355711 triangles"),
        ("a.ply", PLY.replace("2 3\n", "2 4\n"), "line 17: face 0: a corner is vertex 4"),
        ("a.ply", PLY.replace("2 0 9", "2 0"), "does not match the header"),
        ("a.ply", PLY.replace("vertex 4", "vertex 400000000"), "cut short"),
        ("a.ply", PLY.replace("double z", "real z"), "line 8: \"real\" is not a type"),
        ("a.glb", "{".into(), "line 1"),
    ] {
        assert_refused(read(name, text), name, cause);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn meshes_read_back_as_written_and_never_when_cut_short(seed: u64, name in prop::sample::select(&["a.obj", "a.stl", "a.ply", "a.glb", "a.gltf"])) {
        let (mut random, folder) = (Random::new(seed), Folder::new());
        let is_surveyed = name != "a.stl" && random.chance(0.5);
        let place = Vec3::new(5e5, 4e6, 300.0) * f64::from(is_surveyed);
        let vertices = (0..9).map(|_| (place + random.direction() * 10.0).to_array()).collect();
        let triangles = (0..12).map(|_| [0, 3, 6].map(|first| random.integer(first..=first + 2) as u32)).collect();
        let mesh = MeshData::new(vertices, triangles);
        write_mesh(folder.path(name), &mesh).unwrap();
        let [written, given] = [folder.mesh(name).unwrap(), mesh].map(|mesh| corners(&mesh).concat());
        let tolerance = if ["a.obj", "a.ply"].contains(&name) { 0.0 } else { 2e-5 };
        prop_assert!(written.len() == given.len() && written.iter().zip(given).all(|(&own, given)| (own - given).length() <= tolerance));

        let bytes = folder.bytes(name);
        let outcome = read(name, &bytes[..random.integer(0..=bytes.len() as i64 - 2) as usize]);
        prop_assert!(name == "a.obj" || outcome.is_err_and(|message| message.contains(name)));
    }
}
