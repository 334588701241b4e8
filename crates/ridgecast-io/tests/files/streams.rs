//! Streams read as the same files on a disk do.

use crate::common::{Folder, assert_refused, lopsided, with_holes};
use ridgecast::{Edit, Geometry, Lattice, Ray, Vec3};
use ridgecast_io::{
    Crs, Files, GuideFile, HeightMap, Heights, MeshData, ReadOptions, RecipeFile, SceneFile,
    write_mesh,
};
use std::io::{self, Cursor, Read, Seek, SeekFrom};

/// Gives fewer bytes than were asked for, as a stream is free to.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1021).read(out)
    }
}

impl Seek for Trickle {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.0.seek(target)
    }
}

/// A folder's files as streams, under names that start with `assets/`.
fn streams_of(folder: &std::path::Path) -> Files<'static> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).fold(Files::new(), |files, path| {
        let name = format!("assets/{}", path.file_name().unwrap().display());
        files.with(name, Trickle(Cursor::new(std::fs::read(&path).unwrap()))).unwrap()
    })
}

/// Checks that streams give the map or the error that the disk gave.
#[track_caller]
pub fn assert_same_map(
    folder: &std::path::Path,
    name: &str,
    options: &ReadOptions,
    from_disk: &Result<HeightMap, String>,
) {
    let streamed = streams_of(folder).read_height_map(format!("assets/{name}"), options, &|_| {});
    let comparable = |map: &HeightMap| {
        let HeightMap { heights, size, place, nodata, warnings, .. } = map.clone();
        (with_holes(&heights), size, place, nodata.map(f64::to_bits), warnings)
    };
    let prefix = folder.join("").display().to_string();
    let expected = from_disk.as_ref().map_err(|message| message.replace(&prefix, "assets/"));
    let found = streamed.as_ref().map_err(ToString::to_string);
    assert_eq!(found.as_ref().err(), expected.as_ref().err());
    assert!(found.map(comparable) == expected.map(comparable), "{name}");
}

fn survey() -> HeightMap {
    let mut map = lopsided([33, 17], Lattice::new([5e5, 4e6], [30.0; 2]));
    map.place.crs = Crs::from_epsg(32611);
    map
}

#[test]
fn maps_find_their_side_files_and_folders_their_tiles() {
    let (folder, map, options) = (Folder::new(), survey(), ReadOptions::default());
    for name in ["a.tif", "b.asc", "c.png", "d.r16", "e.r32", "f.exr", "g.npy"] {
        folder.save(name, &map);
        assert_eq!(folder.map(name).unwrap().place.crs.is_some(), name != "g.npy");
    }
    let folder = Folder::new();
    let heights = Heights::of_map(&map).unwrap();
    folder.save_with("a.asc", &heights, |options| options.tile_size = Some(9)).unwrap();
    let files = streams_of(&folder.path(""));
    assert_eq!(files.read_height_map("./assets/", &options, &|_| {}).unwrap().heights, map.heights);
    let names = ["assets/a_x0_y0.asc", "assets/../assets/a_x1_y0.asc"];
    assert_eq!(files.read_height_tiles(&names, &options, &|_| {}).unwrap().size, [17, 9]);
}

#[test]
fn a_geotiff_of_many_strips_is_read_from_borrowed_bytes_at_any_position() {
    let (folder, map) = (Folder::new(), lopsided([600, 500], Lattice::new([0.0; 2], [2.0; 2])));
    folder.save("a.tif", &map);
    let bytes = folder.bytes("a.tif");
    let mut cursor = Cursor::new(&bytes[..]);
    cursor.set_position(99);
    let files = Files::new().with("a.tif", cursor).unwrap();
    for _ in 0..2 {
        assert!(files.read_height_map("a.tif", &ReadOptions::default(), &|_| {}).unwrap() == map);
    }
}

#[test]
fn meshes_and_their_buffers() {
    let (folder, options) = (Folder::new(), ReadOptions::default());
    let corners = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    let mesh = MeshData::new(corners.clone(), vec![[0, 1, 2]]);
    for name in ["a.obj", "a.stl", "a.ply", "a.gltf", "a.glb"] {
        write_mesh(folder.path(name), &mesh).unwrap();
        let files = streams_of(&folder.path(""));
        assert_eq!(files.read_mesh(format!("assets/{name}"), &options, &|_| {}).unwrap(), mesh);
    }
    let buffer = [0f32, 0., 0., 1., 0., 0., 0., 0., -2.].map(f32::to_le_bytes).concat();
    let read = |uri: &str| {
        let document = r#"{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
            "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
            "bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36,"uri":"URI"}]}"#;
        let files = Files::new()
            .with("models/a.gltf", Cursor::new(document.replace("URI", uri)))?
            .with("models/data/a b.bin", Cursor::new(&buffer))?
            .with("other.bin", Cursor::new(&buffer))?;
        files.read_vertices("models/a.gltf", &options, &|_| {})
    };
    assert_eq!(read("data/a%20b.bin").unwrap().vertices, corners);
    for (uri, cause) in
        [("../other.bin", "outside"), ("data", "is not a file"), ("b.bin", "none of the given")]
    {
        assert_refused(read(uri).map_err(|error| error.to_string()), "models/a.gltf", cause);
    }
}

#[test]
fn scenes_and_recipes_find_their_guide_and_edits_and_never_the_disk() {
    let (folder, options) = (Folder::new(), ReadOptions::default());
    let unsaved = GuideFile::new("", options.clone());
    let recipe = RecipeFile::guided(survey(), unsaved, 2, 5).unwrap();
    let mut terrain = recipe.terrain().unwrap();
    terrain.edit(&Edit::crater([500_200.0, 4_000_200.0], 60.0, 20.0).unwrap()).unwrap();
    assert_eq!(recipe.write_with(folder.path("world.toml"), &terrain).unwrap().len(), 3);
    let scene = "version = 1\n[geometry.a]\nfile = 'world.toml'\n[[instance]]\ngeometry = 'a'\n";
    folder.put("scene.toml", scene);

    let files = streams_of(&folder.path(""));
    let ray = Ray::new([500_200.0, 4_000_200.0, 900.0], -Vec3::Z).unwrap();
    let depth = |geometry: &dyn Geometry| geometry.cast_ray(&ray).unwrap().distance;
    let streamed = files.read_recipe("assets/world.toml").unwrap();
    assert_eq!(streamed.recipe, recipe.recipe);
    assert_eq!(depth(&files.read_terrain(&streamed).unwrap()), depth(&terrain));
    assert!(depth(&terrain) > depth(&recipe.terrain().unwrap()));
    let from_disk = SceneFile::read(folder.path("scene.toml"), &options, &|_| {}).unwrap();
    let from_streams = files.read_scene("assets/scene.toml", &options, &|_| {}).unwrap();
    assert_eq!(depth(&from_streams.scene), depth(&from_disk.scene));

    // Under its real path, the recipe has its guide beside it on the disk.
    let path = folder.path("world.toml");
    let alone = Files::new().with(&path, Cursor::new(folder.bytes("world.toml"))).unwrap();
    let outcome = alone.read_recipe(&path).map_err(|error| error.to_string());
    assert_refused(outcome, "world.guide.tif", "none of the given files");
}

#[test]
fn a_name_is_given_once_and_must_be_given() {
    let files = Files::new().with("a.obj", io::empty()).unwrap();
    let missing = files.read_mesh("b.obj", &ReadOptions::default(), &|_| {}).unwrap_err();
    assert_eq!(missing.io_kind(), Some(io::ErrorKind::NotFound));
    let twice = files.with("./a.obj", io::empty()).map_err(|error| error.to_string());
    assert_refused(twice, "a.obj", "two files have this name");
}
