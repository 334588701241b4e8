//! Stored files keep their meaning. The fixtures and their golden hashes are never rewritten: a new look gets a new name.

use crate::common::Folder;
use ridgecast::{Course, Forest, Geometry, Landscape, QueryOptions, Ray, Recipe, Terrain, Vec3};
use ridgecast_io::{
    HeightUnit, ReadOptions, RecipeFile, SceneFile, WriteOptions, read_course, read_height_map,
    write_course, write_edits,
};
use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Holds the FNV-1a hash of some numbers to the line of that name. All NaNs count as one.
fn assert_golden(name: &str, numbers: impl IntoIterator<Item = impl Into<f64>>) {
    let numbers = numbers.into_iter().map(Into::into);
    let bits = numbers.map(|number: f64| if number.is_nan() { u64::MAX } else { number.to_bits() });
    let hash = bits.flat_map(u64::to_le_bytes).fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    let (line, golden) =
        (format!("{hash:016x} {name}"), include_str!("../golden_hashes_of_files.txt"));
    assert!(golden.lines().any(|known| known == line), "{line} is not a golden hash");
}

/// Holds the heights and the objects of a recipe's window to their hashes.
fn golden_world(name: &str) -> (RecipeFile, Terrain) {
    let file = RecipeFile::read(fixture(name)).unwrap();
    let (terrain, window) = (file.terrain().unwrap(), file.window.unwrap());
    assert_golden(&format!("{name} heights"), terrain.heights(window).unwrap());
    let objects = terrain.objects(window).unwrap();
    assert!(!objects.is_empty());
    let numbers = objects.into_iter().flat_map(|object| {
        let (Vec3 { x, y, z }, [east, north]) = (object.position, object.id.cell());
        [object.id.rule() as f64, east as f64, north as f64, x, y, z, object.yaw, object.scale]
    });
    assert_golden(&format!("{name} objects"), numbers);
    (file, terrain)
}

/// Rays that fall at a slant on the square from 0 to 128 m, half a metre apart.
fn rain() -> impl Iterator<Item = Ray> {
    (0..1 << 16).map(|at| {
        let [x, y] = [at % 256, at / 256].map(|step| 0.5 * f64::from(step));
        Ray::new([x, y, 1000.0], [0.001, 0.002, -1.0]).unwrap()
    })
}

#[test]
fn a_continent_keeps_its_ground_its_edits_and_its_default_rules() {
    let (file, terrain) = golden_world("continent-v1.toml");
    assert_eq!(terrain.height_at([200.0, 150.0]), None);
    assert_eq!(file.recipe.scatter, Recipe::of_landscape(Landscape::Continent, 0).scatter);
    let folder = Folder::new();
    write_edits(folder.path("again.edits"), &terrain).unwrap();
    assert_eq!(folder.bytes("again.edits"), std::fs::read(fixture("continent-v1.edits")).unwrap());
}

#[test]
fn a_sketched_continent_keeps_its_ground() {
    golden_world("sketch-v1.toml");
}

#[test]
fn every_model_keeps_its_shape() {
    let forest = Forest::new(golden_world("models-v1.toml").1).unwrap();
    let hits: Vec<_> = rain().map(|ray| forest.cast_ray(&ray).unwrap()).collect();
    for (index, rule) in forest.terrain().recipe().scatter.iter().enumerate() {
        let is_met = hits.iter().any(|hit| hit.part.object().is_some_and(|id| id.rule() == index));
        assert_eq!(is_met, rule.model.is_some(), "{}", rule.kind);
    }
    assert_golden("models-v1.toml hits", hits.iter().map(|hit| hit.distance as f32));
}

#[test]
fn courses_keep_their_tiles_and_read_back() {
    let assert_golden_course = |name: &str, course: &Course| {
        let [levels, lanes] = course.size();
        let tiles = (0..levels * lanes).map(|at| course.tile([at / lanes, at % lanes]).unwrap());
        let numbers = tiles.flat_map(|tile| {
            let Vec3 { x, y, z } = tile.spawn_point;
            [tile.difficulty, x, y, z]
        });
        let field = course.to_field().unwrap();
        assert_golden(name, numbers.chain(field.heights().iter().map(|&height| height.into())));
    };
    for name in ["course-v1.toml", "course-kinds-v1.toml"] {
        let (course, folder) = (read_course(fixture(name)).unwrap(), Folder::new());
        assert_golden_course(name, &course);
        write_course(folder.path(name), &course, &WriteOptions::default(), &|_| {}).unwrap();
        assert_eq!(read_course(folder.path(name)).unwrap().settings(), course.settings());
    }
    let bare = Folder::with("bare.toml", "version = 1\n[course]");
    assert_golden_course("the default course", &read_course(bare.path("bare.toml")).unwrap());
}

#[test]
fn a_scene_keeps_its_scales_environments_forest_and_course() {
    let path = fixture("scene-worlds-v1.toml");
    let file = SceneFile::read(path, &ReadOptions::default(), &|_| {}).unwrap();
    for (environment, own) in [(4, 2), (0, 3)] {
        let options = QueryOptions::default().in_environment(environment);
        let hits: Vec<_> = rain()
            .step_by(7)
            .map(|ray| file.scene.cast_ray_with(&ray, &options).unwrap())
            .collect();
        let is_met = |index| hits.iter().any(|hit| hit.part.instance().unwrap().index() == index);
        assert_eq!((0..4).filter(|&index| is_met(index)).collect::<Vec<_>>(), [0, 1, own]);
        assert!(hits.iter().any(|hit| hit.part.object().is_some()));
        let name = format!("scene-worlds-v1.toml hits in environment {environment}");
        assert_golden(&name, hits.iter().map(|hit| hit.distance as f32));
    }
}

#[test]
fn notes_keep_a_vertical_system_and_a_unit() {
    for (name, unit, crs) in [
        ("notes-v1.r16", HeightUnit::UsSurveyFoot, "EPSG:26910+6360".parse().ok()),
        ("notes-v1.png", HeightUnit::Kilometre, None),
    ] {
        let map = read_height_map(fixture(name), &ReadOptions::default(), &|_| {}).unwrap();
        assert_eq!((map.place.height_unit, map.place.crs), (Some(unit), crs));
        assert_eq!(map.place.cell_size, Some([30.0; 2]));
        assert_eq!((map.size, map.place.south_west), ([3, 2], Some([500_015.0, 4_000_015.0])));
        let rounded: Vec<_> = map.heights.iter().map(|height| format!("{height:.3}")).collect();
        assert_eq!(rounded, ["1.500", "2.000", "NaN", "0.250", "1.000", "3.000"]);
    }
}
