//! Maps of a terrain's surface, and textures beside heights and inside meshes.

use crate::common::Folder;
use ridgecast::{Edit, Landscape, Material, Recipe, Region, SurfaceMap, Terrain};
use ridgecast_io::{HeightMap, Heights, Preset, WriteOptions, Written, write_heights};

const PALETTE: Landscape = Landscape::Islands;

fn islands() -> Terrain {
    Terrain::new(Recipe::of_landscape(PALETTE, 3).scaled_to(32)).unwrap()
}

fn write(
    folder: &Folder,
    name: &str,
    terrain: &Terrain,
    window: impl Into<Region>,
    set: impl FnOnce(&mut WriteOptions),
) -> Result<Written, String> {
    let mut options = WriteOptions::default();
    set(&mut options);
    let heights = Heights::of_window(terrain, window.into()).unwrap();
    write_heights(folder.path(name), &heights, &options, &|_| {}).map_err(|error| error.to_string())
}

fn map_of(terrain: &Terrain, map: SurfaceMap, window: impl Into<Region>) -> Vec<f32> {
    terrain.surface().unwrap().map(map, window).unwrap()
}

/// The size and the bytes.
fn decoded(png: &[u8]) -> ([usize; 2], Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    ([frame.width as usize, frame.height as usize], bytes)
}

#[track_caller]
fn assert_near(bytes: &[u8], shares: &[f32], levels: f32) {
    assert_eq!(bytes.len(), shares.len());
    for (&byte, share) in bytes.iter().zip(shares) {
        assert!((f32::from(byte) - 255.0 * share).abs() <= levels, "{byte} for {share}");
    }
}

#[test]
fn a_map_has_the_engines_values() {
    let (folder, terrain, window) = (Folder::new(), islands(), Region::new([-9, 4], [30, 20]));
    for (map, shape) in
        [(SurfaceMap::Materials, "(20, 30, 7, )"), (SurfaceMap::Slope, "(20, 30, )")]
    {
        write(&folder, "a.npy", &terrain, window, |options| options.map = Some(map)).unwrap();
        let bytes = folder.bytes("a.npy");
        assert!(String::from_utf8_lossy(&bytes[..128]).contains(shape));
        assert_eq!(&bytes[128..], bytemuck::cast_slice::<f32, u8>(&map_of(&terrain, map, window)));
    }
    write(&folder, "a.tif", &terrain, window, |options| options.map = Some(SurfaceMap::Slope))
        .unwrap();
    let read = folder.map("a.tif").unwrap();
    assert_eq!(read.heights, map_of(&terrain, SurfaceMap::Slope, window));
    assert_eq!(read.place.south_west, Some([-90.0, 40.0]));

    for (map, offset, scale) in [(SurfaceMap::Colour, 0.0, 1.0), (SurfaceMap::Normal, 0.5, 0.5)] {
        write(&folder, "a.png", &terrain, window, |options| options.map = Some(map)).unwrap();
        let shares: Vec<_> =
            map_of(&terrain, map, window).iter().map(|at| offset + scale * at).collect();
        assert_near(&decoded(&folder.bytes("a.png")).1, &shares, 0.501);
    }
}

#[test]
fn unreal_gets_a_weight_map_for_each_material() {
    let (folder, terrain) = (Folder::new(), islands());
    let set = |options: &mut WriteOptions| {
        (options.preset, options.has_textures) = (Some(Preset::Unreal), true)
    };
    assert_eq!(write(&folder, "a.png", &terrain, [129, 129], set).unwrap().files.len(), 9);
    let (weights, mut sums) =
        (map_of(&terrain, SurfaceMap::Materials, [127, 127]), vec![0; 127 * 127]);
    for &material in Material::ALL {
        let (_, bytes) = decoded(&folder.bytes(&format!("a_{}.png", material.name())));
        let own: Vec<_> = weights.iter().copied().skip(material as usize).step_by(7).collect();
        assert_near(&bytes, &own, 1.01);
        sums.iter_mut().zip(bytes).for_each(|(sum, byte)| *sum += u32::from(byte));
    }
    assert!(sums.iter().all(|&sum| sum == 255));
    let colours = map_of(&terrain, SurfaceMap::Colour, [127, 127]);
    assert_near(&decoded(&folder.bytes("a_colour.png")).1, &colours, 0.501);
}

#[test]
fn the_splat_maps_of_unitys_tiles_join_and_fill_holes() {
    let (folder, mut terrain) = (Folder::new(), islands());
    terrain.edit(&Edit::hole([320.0, 100.0], 40.0).unwrap()).unwrap();
    write(&folder, "a.raw", &terrain, [65, 33], |options| {
        (options.preset, options.tile_size, options.has_textures) =
            (Some(Preset::Unity), Some(33), true);
    })
    .unwrap();
    let splat = |number: usize, tile: usize| {
        decoded(&folder.bytes(&format!("a_splat{number}_{tile}_0.png")))
    };
    let [(size, west), (_, east), (_, rest)] = [splat(0, 0), splat(0, 1), splat(1, 0)];
    assert_eq!(size, [32, 32]);
    for (west, east) in west.chunks(4 * 32).zip(east.chunks(4 * 32)) {
        assert_eq!(west[4 * 31..], east[..4]);
    }
    for (first, second) in west.chunks(4).zip(rest.chunks(4)) {
        assert_eq!(first.iter().chain(second).map(|&byte| u32::from(byte)).sum::<u32>(), 255);
    }
    let north_west = map_of(&terrain, SurfaceMap::Materials, Region::new([0, 32], [1, 1]));
    assert_near(&[&west[..4], &rest[..3]].concat(), &north_west, 1.01);
}

#[test]
fn textures_follow_heights_that_are_resampled_or_padded() {
    let recipe = Recipe::of_landscape(PALETTE, 3).wrapped([65, 65]).unwrap();
    let (folder, terrain) = (Folder::new(), Terrain::new(recipe).unwrap());
    let colour = |x, y| map_of(&terrain, SurfaceMap::Colour, Region::new([x, y], [1, 1]));
    // Each case has a column and a row of the image, and the sample that it shows.
    for (name, preset, side, [column, row], [x, y]) in [
        ("a.png", Preset::Unreal, 127, [63, 126], [32, 0]),
        ("a.exr", Preset::Terrain3d, 256, [200, 245], [64, 10]),
    ] {
        let set = |options: &mut WriteOptions| {
            (options.preset, options.has_textures) = (Some(preset), true)
        };
        write(&folder, name, &terrain, [65, 65], set).unwrap();
        let (size, bytes) = decoded(&folder.bytes("a_colour.png"));
        assert_eq!(size, [side; 2]);
        assert_near(&bytes[3 * (row * side + column)..][..3], &colour(x, y), 0.501);
    }
}

#[test]
fn a_texture_replaces_only_our_own() {
    let (folder, terrain) = (Folder::new(), islands());
    let textured =
        || write(&folder, "a.npy", &terrain, [9, 9], |options| options.has_textures = true);
    write(&folder, "a_splat1.png", &terrain, [5, 5], |_| {}).unwrap();
    let foreign = folder.bytes("a_splat1.png");
    assert!(textured().unwrap_err().contains("not as Ridgecast wrote it"));
    assert_eq!(folder.bytes("a_splat1.png"), foreign);
    assert!(!folder.path("a.npy").exists() && !folder.path("a_colour.png").exists());
    std::fs::remove_file(folder.path("a_splat1.png")).unwrap();
    assert_eq!(textured().unwrap(), textured().unwrap());
}

#[test]
fn a_glbs_vertices_find_their_colours_in_its_texture() {
    let (folder, terrain, window) = (Folder::new(), islands(), Region::new([40, -7], [33, 12]));
    write(&folder, "a.glb", &terrain, window, |_| {}).unwrap();
    let bytes = folder.bytes("a.glb");
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let json: serde_json::Value = serde_json::from_slice(&bytes[20..][..length]).unwrap();
    let number = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
    let view = |owner: &serde_json::Value| {
        let view = &json["bufferViews"][number(&owner["bufferView"])];
        &bytes[28 + length + number(&view["byteOffset"])..][..number(&view["byteLength"])]
    };
    let (size, texels) = decoded(view(&json["images"][0]));
    assert_eq!(size, [32, 16]);
    let accessor = number(&json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"]);
    let uvs: Vec<[f32; 2]> = bytemuck::pod_collect_to_vec(view(&json["accessors"][accessor]));
    let (surface, mut corners) = (terrain.surface().unwrap(), 0);
    for (&[x, y, _], uv) in folder.mesh("a.glb").unwrap().vertices.iter().zip(uvs) {
        if [400.0, 720.0].contains(&x) && [-70.0, 40.0].contains(&y) {
            let [column, row] = [0, 1].map(|axis| uv[axis] * size[axis] as f32 - 0.5);
            assert_eq!([column.fract(), row.fract()], [0.0; 2]);
            let texel = &texels[3 * (row as usize * 32 + column as usize)..][..3];
            assert_near(texel, &surface.at([x, y]).unwrap().colour, 0.501);
            corners += 1;
        }
    }
    assert_eq!(corners, 4);
}

#[test]
fn what_cannot_be_written_is_refused() {
    let (folder, terrain) = (Folder::new(), islands());
    for (name, map, preset, has_textures, expected) in [
        ("a.png", Some(SurfaceMap::Materials), None, false, "--textures writes splat maps"),
        ("a.asc", Some(SurfaceMap::Colour), None, false, ".npy, .tif or .png"),
        ("a.glb", Some(SurfaceMap::Slope), None, false, "for --map slope"),
        ("a.png", Some(SurfaceMap::Colour), Some(Preset::Unreal), false, "in place of heights"),
        ("a.obj", None, None, true, "--textures belongs"),
    ] {
        let error = write(&folder, name, &terrain, [9, 9], |options| {
            (options.map, options.preset, options.has_textures) = (map, preset, has_textures);
        });
        assert!(error.as_ref().is_err_and(|error| error.contains(expected)), "{error:?}");
    }
    let (stored, mut options) = (HeightMap::new(vec![0.0; 4], [2, 2]), WriteOptions::default());
    options.has_textures = true;
    let error =
        write_heights(folder.path("a.npy"), &Heights::of_map(&stored).unwrap(), &options, &|_| {});
    assert!(error.unwrap_err().to_string().contains("only a generated terrain"));
}
