//! Recipes, scenes, courses, edits and tables, which are read from memory.

use ridgecast::{Forest, Geometry, Ray, Recipe, Terrain};
use ridgecast_io::internals::{read_pose_table, read_time_table};
use ridgecast_io::{Files, RayTable, ReadOptions, steps_from_text, steps_to_text};
use sha2::{Digest, Sha256};
use std::io::Cursor;

macro_rules! fixtures {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../crates/ridgecast-io/tests/fixtures/", $name)).as_slice())),*]
    };
}

/// What the sample documents refer to.
const NAMED: [(&str, &[u8]); 6] = fixtures!(
    "alpine-v1.edits",
    "continent-v1.edits",
    "course-v1.toml",
    "models-v1.toml",
    "sketch-v1.asc",
    "tent-v1.obj"
);

/// An edit file with its checksum made anew, so that a mutation reaches the patches.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let body = &bytes[..bytes.len().saturating_sub(Sha256::output_size())];
    [body, &Sha256::digest(body)].concat()
}

/// What a reader accepts must also answer a query.
pub fn read(name: &str, bytes: &[u8]) {
    let files = || {
        let all = NAMED.into_iter().chain([(name, bytes)]);
        all.fold(Files::new(), |files, (name, bytes)| files.with(name, Cursor::new(bytes)).unwrap())
    };
    let ray = Ray::new([3.0, 4.0, 9000.0], [0.0, 0.0, -1.0]).unwrap();
    match name {
        "a.toml" => {
            let files = files();
            if let Ok(terrain) = files.read_recipe(name).and_then(|own| files.read_terrain(&own)) {
                terrain.cast_ray(&ray);
                _ = Forest::new(terrain).map(|forest| forest.cast_ray(&ray));
            } else if let Ok(file) = files.read_scene(name, &ReadOptions::default(), &|_| {}) {
                file.scene.cast_ray(&ray);
            } else if let Ok(course) = files.read_course(name) {
                course.height_at([3.0, 4.0]);
            } else if let Ok(steps) = steps_from_text(&String::from_utf8_lossy(bytes)) {
                steps_from_text(&steps_to_text(&steps).unwrap()).unwrap();
            }
        }
        "a.edits" => {
            let mut terrain = Terrain::new(Recipe::new(7)).unwrap();
            let files = Files::new().with(name, Cursor::new(sealed(bytes))).unwrap();
            _ = files.read_edits(name, &mut terrain).map(|()| terrain.cast_ray(&ray));
        }
        "a.txt" => {
            _ = RayTable::from_reader(bytes, name);
            _ = read_pose_table(&mut { bytes }, name.as_ref(), false, &mut |_, _| Ok(()));
            _ = read_time_table(&mut { bytes }, name.as_ref(), &mut Vec::new());
        }
        _ => {}
    }
}
