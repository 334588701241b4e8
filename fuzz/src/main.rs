//! Feeds the file readers. An input is a file's name, a line feed and its contents. Start it through `fuzz/run`.

#![no_main]

mod documents;

use ridgecast_io::internals::is_mesh_file;
use ridgecast_io::{
    Crs, Heights, ReadOptions, SiteOptions, SiteTable, WriteOptions, open_height_map,
    read_height_map, read_mesh, write_heights,
};
use std::path::Path;

const FILES: &[&str] = &[
    "a.asc",
    "a.tif",
    "a.npy",
    "a.png",
    "a.exr",
    "a.raw",
    "a.bin",
    "a.zip",
    "a.tar",
    "a.tar.gz",
    "a.asc.gz",
    "a.obj",
    "a.stl",
    "a.ply",
    "a.gltf",
    "a.glb",
    "a.vrt",
    "a.csv",
    "a.geojson",
];
const GRID: &[u8] = b"ncols 2\nnrows 2\nxllcorner 7\nyllcorner 46\ncellsize 0.1\n1 2 3 4\n";
/// Files that are read beside another, with its name and contents.
const SIDE_FILES: [(&str, &str, &[u8]); 4] = [
    ("a.prj", "a.asc", GRID),
    ("a.asc.aux.xml", "a.asc", GRID),
    ("a.r16.json", "a.r16", &[0, 0, 1, 0, 2, 0, 3, 0]),
    ("a.tfw", "a.tif", b"II*\0\x0c\0\0\0abcd\x06\0\0\x01\x03\0\x01\0\0\0\x02\0\0\0\x01\x01\x03\0\x01\0\0\0\x02\0\0\0\x02\x01\x03\0\x01\0\0\0\x08\0\0\0\x06\x01\x03\0\x01\0\0\0\x01\0\0\0\x11\x01\x04\0\x01\0\0\0\x08\0\0\0\x17\x01\x04\0\x01\0\0\0\x04\0\0\0\0\0\0\0"),
];

libfuzzer_sys::fuzz_target!(
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap(),
    |input: &[u8]| {
        let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
        let name = String::from_utf8_lossy(&input[..end]);
        let side = SIDE_FILES.iter().find(|(side, ..)| name == *side);
        documents::read(&name, &input[end + 1..]);
        if side.is_some() || FILES.contains(&&*name) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(side.map_or(&*name, |(_, main, _)| main));
            side.inspect(|(.., contents)| std::fs::write(&path, contents).unwrap());
            // For a VRT to name.
            std::fs::write(folder.path().join("grid.asc"), GRID).unwrap();
            std::fs::write(folder.path().join(&*name), &input[end + 1..]).unwrap();
            read(&path);
        }
    }
);

/// What a reader returns must be whole, and fit to be written.
fn read(path: &Path) {
    let options = ReadOptions::default();
    if path.extension().is_some_and(|extension| extension == "csv" || extension == "geojson") {
        let mut options = SiteOptions::default();
        options.map_crs = Crs::from_epsg(27700);
        let sites = SiteTable::<1>::read(path, &options).map(|it| [it.sites.len(), it.cells.len()]);
        let links = SiteTable::<2>::read(path, &options).map(|it| [it.sites.len(), it.cells.len()]);
        assert!([sites, links].into_iter().flatten().all(|[sites, cells]| sites == cells));
    } else if is_mesh_file(path) {
        let Ok(mesh) = read_mesh(path, &options, &|_| {}) else { return };
        assert!(
            mesh.triangles
                .as_flattened()
                .iter()
                .all(|&corner| (corner as usize) < mesh.vertices.len())
        );
        assert!(mesh.vertices.as_flattened().iter().all(|coordinate| coordinate.is_finite()));
    } else if let Ok(map) = read_height_map(path, &options, &|_| {}) {
        let heights = Heights::of_map(&map).unwrap();
        let file = open_height_map(&[path], &options, &|_| {}).unwrap();
        let corner = file.size().map(|samples| samples.div_ceil(2));
        assert_eq!(file.read(corner, &|_| {}).unwrap().heights.len(), corner[0] * corner[1]);
        if map.place.crs.is_some() && map.heights.len() < 1000 {
            for copy in ["copy.tif", "copy.asc"] {
                write_heights(
                    path.with_file_name(copy),
                    &heights,
                    &WriteOptions::default(),
                    &|_| {},
                )
                .unwrap();
            }
        }
    }
}
