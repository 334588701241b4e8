//! Height maps survive being written and read, and broken ones get a message.

use proptest::prelude::*;
use ridgecast::{Recipe, Region, Terrain};
use ridgecast_io::{HeightMap, Heights, ReadOptions, WriteOptions, read_height_map, write_heights};
use std::path::Path;
use testkit::{Random, seeded};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2.5\nNODATA_value -9999\n1.5 2 3\n4 -9999 6.25\n";

fn open(path: &Path) -> Result<HeightMap, String> {
    read_height_map(path, &ReadOptions::default(), &|_| {}).map_err(|error| error.to_string())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<HeightMap, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    open(&folder.path().join(name))
}

fn written(name: &str, map: &HeightMap) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_heights(
        folder.path().join(name),
        &Heights::of_map(map).unwrap(),
        &WriteOptions::default(),
        &|_| {},
    )
    .unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

fn with_holes(heights: &[f32]) -> Vec<Option<f32>> {
    heights.iter().map(|&height| (!height.is_nan()).then_some(height)).collect()
}

fn random_map(random: &mut Random) -> HeightMap {
    let size = [(); 2].map(|()| random.integer(1..=12) as usize);
    let (base, spread) = (random.pick(&[0.0, -9999.0, 3000.0]), random.pick(&[0.0, 1e-3, 500.0]));
    let holes = random.pick(&[0.0, 0.3, 1.0]);
    let heights = (0..size[0] * size[1]).map(|_| {
        if random.chance(holes) {
            f32::NAN
        } else {
            (base + spread * random.real(-1.0..1.0)) as f32
        }
    });
    let mut map = HeightMap::new(heights.collect(), size);
    map.place.cell_size = Some([4.997678230579, random.pick(&[4.997678230579, 0.1])]);
    map.place.south_west = Some([-247_323.244, 4_262_496.1]);
    map
}

fn npy(description: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{description}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n"
    );
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn maps_read_back_as_written(seed: u64) {
        let map = random_map(&mut Random::new(seed));
        let [npy, asc, png] = ["a.npy", "a.ASC", "a.png"].map(|name| read(name, written(name, &map)).unwrap());
        for exact in [&npy, &asc] {
            prop_assert_eq!((exact.size, with_holes(&exact.heights)), (map.size, with_holes(&map.heights)));
        }
        for placed in [&asc, &png] {
            prop_assert_eq!((placed.size, placed.place.lattice()), (map.size, map.place.lattice()));
        }
        let [lowest, highest] = map.summary().range.unwrap_or_default();
        for (read, height) in png.heights.iter().zip(&map.heights) {
            let tolerance = (highest - lowest) / 131_000.0 + height.abs() * f32::EPSILON;
            prop_assert!(read.is_nan() && height.is_nan() || (read - height).abs() <= tolerance);
        }
    }

    #[test]
    fn binary_files_cut_short_are_refused_and_damage_never_panics(seed: u64, name in prop::sample::select(&["a.npy", "a.png", "a.asc"])) {
        let mut random = Random::new(seed);
        let mut bytes = written(name, &random_map(&mut random));
        for _ in 0..10 {
            let place = random.integer(0..=bytes.len() as i64 - 1) as usize;
            let outcome = read(name, &bytes[..place]);
            prop_assert!(name == "a.asc" || outcome.is_err_and(|message| message.contains(name)));
        }
        for _ in 0..10 {
            let place = random.integer(0..=bytes.len() as i64 - 1) as usize;
            bytes[place] = random.pick(b"09-,(e \n\0\xff");
            if let Ok(map) = read(name, &bytes) {
                prop_assert_eq!(map.heights.len(), map.size[0] * map.size[1]);
            }
        }
    }
}

#[test]
fn a_window_written_in_bands_is_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let terrain = Terrain::new(Recipe::of_landscape(ridgecast::Landscape::Fractal, 3)).unwrap();
    let (path, region) = (folder.path().join("big.npy"), Region::new([-7, 9], [4099, 2100]));
    write_heights(
        &path,
        &Heights::of_window(&terrain, region).unwrap(),
        &WriteOptions::default(),
        &|_| {},
    )
    .unwrap();
    assert!(open(&path).unwrap().heights == terrain.heights(region).unwrap());
}

#[test]
fn grids_in_every_common_form_read_alike() {
    let forms = [
        GRID.to_owned(),
        GRID.to_uppercase().replace('\n', "\r\n"),
        GRID.replace('.', ","),
        GRID.replace(' ', "\t"),
        GRID.replace(' ', ";").replace('.', ","),
        GRID.replace(' ', ","),
        GRID.replace("3\n4", "3 4"),
        format!("\u{feff}North slope\n\n{}", GRID.replace('\n', "\n\n")),
        GRID.replace("xllcorner 100\nyllcorner 200", "yllcenter 201.25\nxllcenter 101.25"),
    ];
    for form in forms {
        let map = read("a.asc", &form).unwrap();
        assert_eq!(with_holes(&map.heights), with_holes(&[1.5, 2.0, 3.0, 4.0, f32::NAN, 6.25]));
        let placement = (map.size, map.place.cell_size, map.place.south_west);
        assert_eq!(placement, ([3, 2], Some([2.5; 2]), Some([101.25, 201.25])), "{form:?}");
    }
}

#[test]
fn arrays_of_any_type_and_order_read_alike() {
    let big_endian: Vec<u8> =
        [1i16, 2, 3, 4, 5, -6].into_iter().flat_map(i16::to_be_bytes).collect();
    let by_column: Vec<u8> =
        [1.0, 4.0, 2.0, 5.0, 3.0, -6.0].into_iter().flat_map(f64::to_le_bytes).collect();
    for bytes in
        [npy(">i2", "False", "(2, 3)", &big_endian), npy("<f8", "True", "(2, 3)", &by_column)]
    {
        assert_eq!(
            read("a.npy", bytes).unwrap(),
            HeightMap::new(vec![1., 2., 3., 4., 5., -6.], [3, 2])
        );
    }
}

#[test]
fn faults_name_the_file_and_the_cause() {
    let grid = |from, to| GRID.replace(from, to).into_bytes();
    let faults = [
        ("a.asc", grid(" 6.25", ""), "line 8: there are 5 heights"),
        ("a.asc", grid("6.25", "6.25 7"), "correct ncols and nrows"),
        ("a.asc", grid("6.25", "six"), "line 8: the height in row 1, column 2 is \"six\""),
        ("a.asc", grid("6.25", "1e99"), "row 1, column 2 is inf"),
        ("a.asc", grid("ncols 3", "ncols 0"), "the size is 0x2"),
        ("a.asc", grid("ncols 3", "ncols 3000000000"), "2^31"),
        ("a.asc", grid("ncols 3", "ncols 1000000000"), "cut short"),
        ("a.asc", grid("cellsize 2.5", "cellsize -1"), "the cell size is -1"),
        ("a.asc", grid("cellsize", "cell"), "line 5: \"cell\" is neither"),
        ("a.npy", npy("<f4", "False", "(6,)", &[0; 24]), "two dimensions"),
        ("a.npy", npy("<c8", "False", "(1, 1)", &[0; 8]), "the array's type"),
        ("a.npy", npy("<f4", "False", "(40000, 40000)", &[]), "cut short"),
        ("a.png", GRID.into(), "damaged"),
        ("a.jpg", Vec::new(), "use one of .tif, .hgt"),
    ];
    for (name, bytes, expected) in faults {
        let message = read(name, bytes).unwrap_err();
        assert!(message.contains(name) && message.contains(expected), "{message}");
    }
}

#[test]
fn a_failed_write_leaves_the_older_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.asc");
    std::fs::write(&path, GRID).unwrap();
    let outcome = ridgecast_io::write_whole(&path, |out| {
        out.write_all(&vec![0; 1 << 20])?;
        Err(std::io::Error::other("the disk is full"))
    });
    assert!(outcome.unwrap_err().to_string().contains("kept.asc: cannot write: the disk is full"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), GRID);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
