//! OBJ files as programs and people write them, and broken ones.

use crate::common::{Folder, assert_refused};
use proptest::prelude::*;
use ridgecast::{UpAxis, Vec3};
use ridgecast_io::MeshData;
use std::f64::consts::TAU;
use testkit::{Random, seeded};

const SQUARE: &str = "v 0 0 1.5\nv 2 0 1.5\nv 2 2 1.5\nv 0 2 1.5\nf 1 2 3 4\n";

const MAX_CONCAVE_CORNERS: usize = 4096;

fn read(bytes: impl AsRef<[u8]>) -> Result<MeshData, String> {
    Folder::with("a.OBJ", bytes).mesh("a.OBJ")
}

fn polygon(corners: &[Vec3]) -> String {
    let vertices: String =
        corners.iter().map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).collect();
    (1..=corners.len()).fold(vertices + "f", |text, number| format!("{text} {number}"))
}

#[test]
fn a_convex_face_becomes_a_fan() {
    let mesh = read(SQUARE).unwrap();
    assert_eq!((&mesh.triangles[..], mesh.area()), (&[[0, 1, 2], [0, 2, 3]][..], 4.0));
    assert_eq!(mesh.bounds().unwrap().max(), Vec3::new(2.0, 2.0, 1.5));
}

#[test]
fn other_spellings_give_the_same_mesh() {
    let clean = read(SQUARE).unwrap();
    for text in [
        SQUARE.replace('\n', "\r\n"),
        SQUARE.replace('\n', "\r"),
        SQUARE.replace(' ', " \t"),
        SQUARE.replace("1.5", "1,5"),
        SQUARE.replace(" 1.5", ", 1.5"),
        SQUARE.replace("1.5", "15e-1 0.2 0.3 0.4 # coloured"),
        SQUARE.to_uppercase(),
        SQUARE.trim_end().to_owned(),
        SQUARE.replace("1 2 3 4", "-4 -3 -2 -1"),
        SQUARE.replace("1 2 3 4", "1/9 2/9/9 3//9 4/"),
        SQUARE.replace("1 2 3 4", "1 2\\\n 3 \\ \n4\\"),
        format!("f 1 2 3 4\n{}", SQUARE.replace("f 1 2 3 4", "l 1 2")),
        format!(
            "\u{feff}# from C:\\models\\\nmtllib gone.mtl\n\ng a b\nvt 0 0\nvn 0 0 1\nusemtl x\ns off\n{SQUARE}"
        ),
    ] {
        assert_eq!(read(&text), Ok(clean.clone()), "{text:?}");
    }
}

#[test]
fn a_title_and_unknown_statements_are_skipped_with_a_warning() {
    let mesh = read(format!("3D model of a roof\n{SQUARE}curv 0 1 1 2\ncurv 0 1 2 3\n")).unwrap();
    assert_eq!(mesh.triangles, read(SQUARE).unwrap().triangles);
    assert_eq!(mesh.warnings.len(), 2);
    assert!(mesh.warnings[1].starts_with("line 7: skipped the lines that start with \"curv\""));
}

#[test]
fn y_up_turns_the_mesh_without_mirroring_it() {
    let mesh =
        Folder::with("a.obj", SQUARE).mesh_with("a.obj", |options| options.up = Some(UpAxis::Y));
    assert_eq!(mesh.unwrap().vertices[2], [2.0, -1.5, 2.0]);
}

#[test]
fn a_broken_file_gets_its_line_and_the_cause() {
    for (old, new, expected) in [
        ("v 2 0 1.5", "v 2 0", "line 2: this vertex has no z"),
        ("v 2 0 1.5", "v 2 zero 1.5", "line 2: the vertex's y is \"zero\", which is not a number"),
        ("v 2 0 1.5", "v nan 0 1.5", "line 2: the vertex's x is \"nan\"; use a finite"),
        ("v 2 0 1.5", "v 2 1e999 1.5", "line 2: the vertex's y is \"1e999\"; use a finite"),
        ("v 2 0 1.5", "v 2 0 0,5", "line 2: the vertex's z is \"0,5\", but other numbers"),
        ("v 2 0 1.5\n", "v 2 0 1.5 ", "line 2: a value after the vertex's z is \"v\""),
        ("v 0 0 1.5", "v0 0 1.5", "line 1: the line starts with \"v0\""),
        ("v 2 0 1.5", "2 0 1.5", "line 2: the line starts with \"2\""),
        ("3 4", "3 5", "line 5: a corner is vertex 5, but the file has 4"),
        ("3 4", "3 0", "line 5: a corner is vertex 0"),
        ("3 4", "3 -5", "line 5: a corner is vertex -5, but only 4"),
        ("3 4", "3 4.5", "line 5: a corner is \"4.5\""),
        ("3 4", "3 99999999999", "line 5: a corner is vertex 99999999999"),
        (" 3 4", "", "line 5: a face needs at least 3 corners"),
        ("f 1 2 3 4", "", "a.OBJ: there are no faces"),
        ("f", "\0", "not a text file"),
    ] {
        assert_refused(read(SQUARE.replace(old, new)), "a.OBJ", expected);
    }
}

#[test]
fn only_concave_faces_have_a_limit() {
    let count = MAX_CONCAVE_CORNERS + 1;
    let mut ring: Vec<_> = (0..count)
        .map(|corner| (TAU * corner as f64 / count as f64).sin_cos())
        .map(|(y, x)| Vec3::new(x, y, 0.0))
        .collect();
    assert_eq!(read(polygon(&ring)).unwrap().triangles.len(), count - 2);
    ring[1] = Vec3::ZERO;
    assert!(read(polygon(&ring)).unwrap_err().contains("the limit is 4096"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_polygon_is_covered_once_and_keeps_every_edge(seed: u64, is_tangled: bool) {
        let mut random = Random::new(seed);
        let (count, across, slant) = (random.integer(4..=30), random.direction(), random.direction());
        let (up, place) = (across.cross(slant).normalize(), Vec3::Y * random.pick(&[0.0, 4e6]));
        let mut corners: Vec<Vec3> = Vec::new();
        for step in 0..count {
            let angle = if is_tangled { random.real(0.0..TAU) } else { TAU * step as f64 / count as f64 };
            let corner = (across * angle.cos() + up * angle.sin()) * random.real(0.2..3.0);
            // Corners that repeat, or lie on an edge.
            corners.extend(corners.last().map(|&last| last + (corner - last) * random.pick(&[0.0, 0.5])).filter(|_| random.chance(0.2)));
            corners.push(corner);
        }
        let total = corners.len() as u32;
        let mesh = read(polygon(&corners.iter().map(|&corner| corner + place).collect::<Vec<_>>())).unwrap();
        prop_assert_eq!(mesh.triangles.len() as u32, total - 2);
        let edges: Vec<_> = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        prop_assert!(edges.iter().all(|&[a, b]| (b == (a + 1) % total) != edges.contains(&[b, a])));
        let twice = (0..corners.len()).fold(Vec3::ZERO, |sum, at| sum + corners[at].cross(corners[(at + 1) % corners.len()]));
        prop_assert!(is_tangled || (mesh.area() - twice.length() / 2.0).abs() < 1e-6);
    }

    #[test]
    fn damage_never_panics(place in 0..SQUARE.len(), junk in "[vf#/\\\\ \n,.0-9é-]{0,4}") {
        if let Ok(mesh) = read(format!("{}{junk}{}", &SQUARE[..place], &SQUARE[place + 1..])) {
            prop_assert!(ridgecast::Mesh::new(&mesh.vertices, &mesh.triangles).is_ok());
        }
    }
}
