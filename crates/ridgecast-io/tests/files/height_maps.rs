//! Height maps survive being written and read, and broken ones get a message.

use crate::common::{Folder, assert_refused, with_holes};
use proptest::prelude::*;
use ridgecast::{Recipe, Region, Terrain};
use ridgecast_io::internals::{PixelFormat, write_png};
use ridgecast_io::{Encoding, HeightMap, HeightUnit, Heights};
use testkit::{Random, seeded};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2.5\nNODATA_value -9999\n1.5 2 3\n4 -9999 6.25\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<HeightMap, String> {
    Folder::with(name, bytes).map(name)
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
    map.place.crs = random.pick(&["EPSG:32611", "EPSG:2227", "none"]).parse().ok();
    map.place.height_unit = map.place.crs.as_ref().map(|_| HeightUnit::Foot);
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
        let (map, folder) = (random_map(&mut Random::new(seed)), Folder::new());
        let [lowest, highest] = map.summary().range.unwrap_or_default();
        for name in ["a.npy", "a.ASC", "a.Tiff", "a.r32", "a.exr", "a.png", "a.R16", "a.raw"] {
            folder.save(name, &map);
            let read = folder.map(name).unwrap();
            prop_assert_eq!(read.size, map.size);
            if name != "a.npy" {
                let [own, given] = [&read, &map].map(|map| map.place.lattice());
                prop_assert!((0..2).all(|axis| (own.origin()[axis] - given.origin()[axis]).abs() < 1e-8));
                prop_assert_eq!(own.cell_size(), given.cell_size());
                prop_assert_eq!((&read.place.crs, read.place.height_unit), (&map.place.crs, map.place.height_unit), "{}", name);
            }
            for (read, height) in read.heights.iter().zip(&map.heights) {
                let half_a_level = (highest - lowest) / 131_000.0 + height.abs() * f32::EPSILON;
                let tolerance = if ["a.png", "a.R16", "a.raw"].contains(&name) { half_a_level } else { 0.0 };
                prop_assert!(read.is_nan() && height.is_nan() || (read - height).abs() <= tolerance, "{name}");
            }
        }
    }

    #[test]
    fn binary_files_cut_short_are_refused_and_damage_never_panics(seed: u64, name in prop::sample::select(&["a.npy", "a.png", "a.asc", "a.tif", "a.exr"])) {
        let (mut random, folder) = (Random::new(seed), Folder::new());
        folder.save(name, &random_map(&mut random));
        let mut bytes = folder.bytes(name);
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
    let folder = Folder::new();
    let terrain = Terrain::new(Recipe::of_landscape(ridgecast::Landscape::Fractal, 3)).unwrap();
    let region = Region::new([-7, 9], [4099, 2100]);
    let heights = terrain.heights(region).unwrap();
    for name in ["big.npy", "big.tif"] {
        folder.save_with(name, &Heights::of_window(&terrain, region).unwrap(), |_| {}).unwrap();
        assert!(folder.map(name).unwrap().heights == heights);
    }
}

#[test]
fn colours_need_their_encoding_and_grey_ones_do_not() {
    let folder = Folder::new();
    let save =
        |pixels: &[u8]| write_png(folder.path("a.png"), [2, 1], PixelFormat::Rgb8, pixels).unwrap();
    save(&[1, 134, 160, 128, 3, 64]);
    assert_refused(folder.map("a.png"), "a.png", "--encoding terrain-rgb");
    for (encoding, heights) in
        [(Encoding::TerrainRgb, [0.0, 828_944.0]), (Encoding::Terrarium, [-32377.375, 3.25])]
    {
        assert_eq!(
            folder.map_with("a.png", |options| options.encoding = Some(encoding)).unwrap().heights,
            heights
        );
    }
    save(&[7, 7, 8, 200, 199, 200]);
    assert_eq!(folder.map("a.png").unwrap().heights, [7.0, 200.0]);
}

#[test]
fn a_raw_file_is_square_unless_told() {
    let folder = Folder::with("oblong.r16", [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 0, 1]);
    assert_refused(folder.map("oblong.r16"), "oblong.r16", "pass --raw-size WxH");
    let read = |size, big_endian| {
        folder.map_with("oblong.r16", |options| {
            (options.raw_size, options.big_endian) = (Some(size), big_endian)
        })
    };
    assert_eq!(read([3, 2], false), Ok(HeightMap::new(vec![1., 2., 3., 4., 5., 256.], [3, 2])));
    assert_eq!(read([2, 3], true).unwrap().heights[4..], [1280.0, 1.0]);
    assert_refused(read([40_000, 40_000], false), "oblong.r16", "cut short");
    let square = read_square("a.r32", &[1.5f32, 2.0, 3.0, -4.0].map(f32::to_le_bytes).concat());
    assert_eq!(square, [1.5, 2.0, 3.0, -4.0]);
    assert_eq!(read_square("a.raw", &[1, 0, 2, 0, 3, 0, 4, 1]), [1.0, 2.0, 3.0, 260.0]);
    // Nine bytes are 3x3 of 8 bits, but 36 are that of 32 bits too, and 6x6 of 8.
    assert_refused(self::read("a.raw", [0; 36]), "a.raw", "--raw-size");
}

fn read_square(name: &str, bytes: &[u8]) -> Vec<f32> {
    let map = read(name, bytes).unwrap();
    assert!(map.size == [2, 2] && map.warnings[0].contains("--raw-size"));
    map.heights
}

#[test]
fn notes_of_version_1_read_as_they_always_have() {
    let notes = r#"{"ridgecast":1,"size":[2,2],"south_first":true,"levels":{"range":[9,65544],"zero_is_hole":true},
        "cell_size":[2,3],"south_west":[4e5,5e6],"crs":"EPSG:32632","height_unit":"ft"}"#;
    let folder = Folder::with("a.r16", [0, 0, 1, 0, 2, 0, 255, 255]);
    folder.put("a.r16.json", notes);
    let HeightMap { heights, place, .. } = folder.map("a.r16").unwrap();
    assert_eq!(with_holes(&heights), [Some(11.0), Some(65544.0), None, Some(10.0)]);
    assert_eq!(place.lattice(), ridgecast::Lattice::new([4e5, 5e6], [2.0, 3.0]));
    assert_eq!(
        (place.crs.unwrap().epsg(), place.height_unit),
        (Some(32632), Some(HeightUnit::Foot))
    );
    folder.put("a.r16.json", notes.replacen('1', "2", 1));
    assert_refused(folder.map("a.r16"), "a.r16.json", "a newer Ridgecast");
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
fn an_array_has_the_header_that_it_always_had() {
    let folder = Folder::new();
    folder.save("a.npy", &HeightMap::new(vec![1.5; 6], [3, 2]));
    let text = format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, ), }");
    let heights = 1.5f32.to_le_bytes().repeat(6);
    assert_eq!(
        folder.bytes("a.npy"),
        [b"\x93NUMPY\x01\x00v\x00", text.as_bytes(), &heights].concat()
    );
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
        ("a.npy", npy("<f4", "Maybe", "(1, 1)", &[0; 4]), "malformed"),
        ("a.npy", npy("<f4", "False", "(1 1)", &[0; 4]), "malformed"),
        ("a.npy", npy("<f4", "False", "((((((((1, 1))))))))", &[0; 4]), "nested"),
        ("a.npy", npy("|b1", "False", "(1, 1)", &[2]), "invalid value for bool: 2"),
        ("a.png", GRID.into(), "damaged"),
        ("a.tif", GRID.into(), "TIFF"),
        ("a.exr", GRID.into(), "EXR"),
        ("a.bin", GRID.into(), "not a MuJoCo height field"),
        ("a.jpg", Vec::new(), "use one of .tif, .hgt"),
    ];
    for (name, bytes, expected) in faults {
        assert_refused(read(name, bytes), name, expected);
    }
}

#[test]
fn a_failed_write_leaves_the_older_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.asc");
    std::fs::write(&path, GRID).unwrap();
    let outcome = ridgecast_io::internals::write_whole(&path, |out| {
        out.write_all(&vec![0; 1 << 20])?;
        Err(std::io::Error::other("the disk is full"))
    });
    assert!(outcome.unwrap_err().to_string().contains("kept.asc: cannot write: the disk is full"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), GRID);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
