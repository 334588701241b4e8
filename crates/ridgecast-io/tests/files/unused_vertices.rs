//! A vertex that no face uses may be NaN, as scanners write it.

use crate::common::{Folder, assert_refused};

const VERTICES: [[f32; 3]; 5] =
    [[0., 0., 0.], [2., 0., 0.], [f32::NAN; 3], [0., 2., 0.], [3e38; 3]];

/// The same vertices and one triangle in each format that has indices.
fn folder(corners: [u32; 3]) -> Folder {
    let lines = |start: &str| VERTICES.map(|[x, y, z]| format!("{start}{x} {y} {z}\n")).concat();
    let floats = VERTICES.as_flattened().iter().flat_map(|value| value.to_le_bytes());
    let (floats, [a, b, c]): (Vec<_>, _) = (floats.collect(), corners);
    let indices = corners.map(u32::to_le_bytes).concat();
    let header = |format: &str| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n\
             element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        )
    };
    let folder = Folder::with("a.obj", format!("{}f {} {} {}\n", lines("v "), a + 1, b + 1, c + 1));
    folder.put("text.ply", format!("{}{}3 {a} {b} {c}\n", header("ascii"), lines("")));
    folder.put(
        "a.ply",
        [header("binary_little_endian").as_bytes(), &floats, &[3], &indices].concat(),
    );
    folder.put("a.bin", [floats, indices].concat());
    folder.put(
        "a.gltf",
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 60, "componentType": 5125, "count": 3, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}], "buffers": [{"uri": "a.bin", "byteLength": 72}]}"#,
    );
    folder
}

#[test]
fn unused_ones_are_left_out_with_a_warning() {
    let folder = folder([0, 1, 3]);
    for name in ["a.obj", "text.ply", "a.ply", "a.gltf"] {
        let mesh =
            folder.mesh_with(name, |options| options.up = Some(ridgecast::UpAxis::Z)).unwrap();
        assert_eq!(mesh.vertices, [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]], "{name}");
        assert_eq!(mesh.triangles, [[0, 1, 2]]);
        assert!(mesh.warnings[0].ends_with("2 of 5"));
    }
}

#[test]
fn a_used_one_is_refused_with_its_place() {
    let folder = folder([0, 1, 2]);
    folder.put("quad.obj", "v 0 0 0\nv 2 0 0\nv 1 inf 0\nv 0 2 0\nf 1 2 3 4\n");
    for (name, cause) in [
        ("a.obj", "line 3: the vertex's x is \"NaN\""),
        ("quad.obj", "line 3: the vertex's y is \"inf\""),
        ("text.ply", "line 12: vertex 2: it is [NaN"),
        ("a.ply", "vertex 2: it is [NaN"),
        ("a.gltf", "mesh 0: in its place, vertex 2 is [NaN"),
    ] {
        assert_refused(folder.mesh(name), name, cause);
    }
}
