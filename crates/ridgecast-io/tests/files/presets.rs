//! Each engine's import is played by the rules of its manual, with the numbers that are printed.

use crate::common::{Folder, assert_refused, lopsided};
use ridgecast::{HeightField, Lattice, Recipe, Region, Terrain};
use ridgecast_io::{HeightMap, HeightRange, Heights, Preset, Written};

fn export(
    folder: &Folder,
    name: &str,
    map: &HeightMap,
    preset: Preset,
    tile_size: Option<usize>,
) -> Written {
    let set = |options: &mut ridgecast_io::WriteOptions| {
        (options.preset, options.tile_size) = (Some(preset), tile_size)
    };
    folder.save_with(name, &Heights::of_map(map).unwrap(), set).unwrap()
}

fn numbers(written: &Written, field: &str) -> Vec<f64> {
    let (_, value) = written
        .settings
        .iter()
        .find(|(name, _)| name == field)
        .unwrap_or_else(|| panic!("{field}"));
    value.split([' ', ',']).filter_map(|word| word.parse().ok()).collect()
}

/// Of a little-endian raw file or a PNG, in the file's order.
fn levels(folder: &Folder, name: &str) -> Vec<f64> {
    let mut bytes = folder.bytes(name);
    let mut decode: fn([u8; 2]) -> u16 = u16::from_le_bytes;
    if name.ends_with(".png") {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        assert_eq!(reader.output_color_type(), (png::ColorType::Grayscale, png::BitDepth::Sixteen));
        (bytes, decode) = (vec![0; reader.output_buffer_size().unwrap()], u16::from_be_bytes);
        reader.next_frame(&mut bytes).unwrap();
    }
    bytes.as_chunks().0.iter().map(|&level| decode(level).into()).collect()
}

/// `place` gives the position, east, north and up, of a column, a row and a level.
fn assert_on_the_ground(
    field: &HeightField,
    levels: &[f64],
    side: usize,
    place: impl Fn([f64; 3]) -> [f64; 3],
) {
    assert_eq!(levels.len(), side * side);
    for (index, &level) in levels.iter().enumerate() {
        let [x, y, z] = place([(index % side) as f64, (index / side) as f64, level]);
        let ground = field.height_at([x, y]).unwrap();
        assert!((z - ground).abs() < 1e-3, "{z} is not {ground} at {x}, {y}");
    }
}

fn ground(size: [usize; 2]) -> (HeightMap, HeightField) {
    let map = lopsided(size, Lattice::new([-30.0, 70.0], [4.0, 2.5]));
    (map.clone(), map.into_field().unwrap())
}

#[test]
fn unity_tiles_share_one_range_and_stand_in_their_places() {
    let ((map, field), folder) = (ground([97, 65]), Folder::new());
    let written = export(&folder, "a.raw", &map, Preset::Unity, Some(33));
    let size = numbers(&written, "Terrain Size");
    assert_eq!((numbers(&written, "Resolution"), written.warnings.len()), (vec![33.0], 0));
    for name in ["a_0_0.raw", "a_1_0.raw", "a_2_0.raw", "a_0_1.raw", "a_1_1.raw", "a_2_1.raw"] {
        let at = numbers(&written, &format!("Position of {name}"));
        assert_on_the_ground(&field, &levels(&folder, name), 33, |[column, row, level]| {
            [
                at[0] + size[0] * column / 32.0,
                at[2] + size[2] * row / 32.0,
                at[1] + size[1] * level / 65535.0,
            ]
        });
    }
}

#[test]
fn unreal_counts_centimetres_from_the_middle_level_with_y_south() {
    let ((map, field), folder) = (ground([127, 127]), Folder::new());
    for name in ["a.png", "a.r16"] {
        let written = export(&folder, name, &map, Preset::Unreal, None);
        let [scale, centre, at] =
            ["Scale", "Location", "Corner"].map(|field| numbers(&written, field));
        // The import panel puts the actor half of the 126 quads before the location that it is given.
        assert_eq!(at, [centre[0] - 63.0 * scale[0], centre[1] - 63.0 * scale[1], centre[2]]);
        assert_on_the_ground(&field, &levels(&folder, name), 127, |[column, row, level]| {
            let up = at[2] + scale[2] * (level - 32768.0) / 128.0;
            [at[0] + scale[0] * column, -(at[1] + scale[1] * row), up]
                .map(|centimetres| centimetres / 100.0)
        });
    }
}

#[test]
fn gazebo_gets_a_square_that_uses_every_level() {
    let ((map, field), folder) = (ground([33, 17]), Folder::new());
    let written = export(&folder, "R&D's.sdf", &map, Preset::Gazebo, None);
    let ([size, at], levels) =
        (["size", "pos"].map(|field| numbers(&written, field)), levels(&folder, "R&D's.png"));
    assert!(
        levels.contains(&0.0)
            && levels.contains(&65535.0)
            && written.warnings[0].contains("resampled to 33x33")
    );
    assert_on_the_ground(&field, &levels, 33, |[column, row, level]| {
        [
            at[0] + size[0] * (column / 32.0 - 0.5),
            at[1] + size[1] * (0.5 - row / 32.0),
            at[2] + size[2] * level / 65535.0,
        ]
    });
    let world = String::from_utf8(folder.bytes("R&D's.sdf")).unwrap();
    assert!(
        world.contains("<uri>R&amp;D&apos;s.png</uri>")
            && world.contains(&format!("<size>128 40 {}</size>", size[2]))
    );
}

#[test]
fn mujoco_gets_counts_and_then_floats_from_the_south() {
    let ((mut map, _), folder) = (ground([3, 2]), Folder::new());
    map.heights = vec![1.0, 2.0, 3.0, 4.0, f32::NAN, 6.0];
    let written = export(&folder, "a.xml", &map, Preset::Mujoco, None);
    assert!(written.warnings[0].contains("1 are filled"));
    let bytes = folder.bytes("a.bin");
    let floats: Vec<_> =
        bytes[8..].as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect();
    assert_eq!(bytes[..8], [2, 0, 0, 0, 3, 0, 0, 0]);
    assert!(matches!(floats[..], [4.0, 1.0..=6.0, 6.0, 1.0, 2.0, 3.0]), "{floats:?}");
    assert_eq!(
        (&numbers(&written, "size")[..3], numbers(&written, "pos")),
        (&[4.0, 1.25, 5.0][..], vec![-26.0, 71.25, 1.0])
    );
}

#[test]
fn godot_gets_square_cells() {
    let ((map, field), folder) = (ground([11, 9]), Folder::new());
    let written = export(&folder, "a.exr", &map, Preset::Godot, None);
    let (image, at) = (folder.map("a.exr").unwrap(), numbers(&written, "Import Position"));
    assert_eq!((image.size, numbers(&written, "Vertex Spacing")), ([17, 9], vec![2.5]));
    let moved = numbers(&written, "Moved onto the grid of regions by");
    let at = [2.5 * at[0] - moved[0], 2.5 * at[1] - moved[2]];
    for (index, &height) in image.heights.iter().enumerate() {
        let position = [at[0] + 2.5 * (index % 17) as f64, -(at[1] + 2.5 * (index / 17) as f64)];
        assert!((field.height_at(position).unwrap() - f64::from(height)).abs() < 1e-4);
    }
}

#[test]
fn windows_that_are_written_apart_join_in_the_range_of_their_world() {
    let (terrain, folder) = (Terrain::new(Recipe::new(5)).unwrap(), Folder::new());
    let save = |name: &str, west: i64, range| {
        let window = Heights::of_window(&terrain, Region::new([west, 0], [30, 30])).unwrap();
        folder.save_with(name, &window, |options| {
            (options.preset, options.height_range) = (Some(Preset::Unity), range)
        })
    };
    let [west, east] = [("west.raw", 0), ("east.raw", 32)]
        .map(|(name, west)| save(name, west, HeightRange::World).unwrap());
    assert_eq!(
        (west.size, numbers(&west, "Terrain Size")),
        (Some([33, 33]), numbers(&east, "Terrain Size"))
    );
    let [west, east] = ["west.raw", "east.raw"].map(|name| levels(&folder, name));
    assert!(west.chunks(33).zip(east.chunks(33)).all(|(west, east)| west[32] == east[0]));
    assert_refused(
        save("a.raw", 0, HeightRange::Given([-2.0, -1.0])),
        "a.raw",
        "a wider --height-range",
    );
    assert_refused(save("a.png", 0, HeightRange::Fitted), "a.png", "end the name in .raw");
}
