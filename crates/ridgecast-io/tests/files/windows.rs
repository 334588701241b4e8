//! Maps that are opened: any window equals that part of the whole, and needs no other tile.

use crate::common::{Folder, assert_refused, lopsided, with_holes};
use crate::survey_files::tiff;
use ridgecast::{Geometry, Lattice, Ray, Region};
use ridgecast_io::{Crs, HeightMap, Heights, MapFile, Mask, ReadOptions, open_height_map};
use testkit::Random;

fn open(folder: &Folder, name: &str) -> Result<MapFile<'static>, String> {
    open_height_map(&[folder.path(name)], &ReadOptions::default(), &|_| {})
        .map_err(|error| error.to_string())
}

fn read(file: &MapFile<'_>, origin: [i64; 2], size: [usize; 2]) -> Result<HeightMap, String> {
    file.read(Region::new(origin, size), &|_| {}).map_err(|error| error.to_string())
}

fn ground(size: [usize; 2]) -> HeightMap {
    let mut map = lopsided(size, Lattice::new([500_015.0, 4e6], [30.0, 20.0]));
    map.place.crs = Crs::from_epsg(32611);
    map.heights.iter_mut().step_by(37).for_each(|height| *height = f32::NAN);
    map
}

fn save_tiles(folder: &Folder, name: &str, map: &HeightMap) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    folder
        .save_with(name, &Heights::of_map(map).unwrap(), |options| options.tile_size = Some(11))
        .unwrap();
}

/// A VRT of 21x21 samples, with one source for each tile that [`save_tiles`] makes of those.
fn vrt(band: &str, source: &str) -> String {
    let sources = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| format!(
        r#"<ComplexSource><SourceFilename relativeToVRT="1">a&amp;b/t_x{x}_y{y}.tif</SourceFilename><SourceBand>1</SourceBand>
        <SrcRect xOff="0" yOff="0" xSize="11" ySize="11"/><DstRect xOff="{}" yOff="{}" xSize="11" ySize="11"/>{source}</ComplexSource>"#,
        10 * x, 10 * y
    ));
    format!(
        "<VRTDataset rasterXSize=\"21\" rasterYSize=\"21\"><SRS>EPSG:32611</SRS>\n<GeoTransform>500000, 30, 0, 4000410, 0, -20</GeoTransform>\n\
         <VRTRasterBand band=\"1\">{band}\n{}</VRTRasterBand></VRTDataset>",
        sources.join("\n")
    )
}

#[test]
fn any_window_of_any_layout_is_that_part_of_the_whole() {
    let (folder, mut random) = (Folder::new(), Random::new(1));
    let (large, small) = (ground([700, 530]), ground([21, 21]));
    folder.save("strips.tif", &large);
    folder
        .save_with("cog.tif", &Heights::of_map(&large).unwrap(), |options| options.is_cog = true)
        .unwrap();
    folder.save("lone.asc", &small);
    ["a&b/t.tif", "grids/t.asc"].iter().for_each(|name| save_tiles(&folder, name, &small));
    folder.put("all.vrt", vrt("", ""));
    folder
        .put("flipped.tif", tiff(&[(256, 3), (257, 4)], &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]));
    folder.put("flipped.tfw", "-2\n0\n0\n4\n100\n200\n");
    let flipped = folder.map("flipped.tif").unwrap();
    assert_eq!(flipped.heights[..4], [12.0, 11.0, 10.0, 9.0]);
    for (name, whole) in [
        ("strips.tif", &large),
        ("cog.tif", &large),
        ("lone.asc", &small),
        ("a&b", &small),
        ("grids", &small),
        ("all.vrt", &small),
        ("flipped.tif", &flipped),
    ] {
        let file = open(&folder, name).unwrap();
        assert_eq!(
            (file.size(), file.place(), file.summary(&|_| {}).unwrap()),
            (whole.size, &whole.place, whole.summary()),
            "{name}"
        );
        for _ in 0..12 {
            let first = whole.size.map(|side| random.integer(0..=side as i64 - 1));
            let size = [0, 1]
                .map(|axis| random.integer(1..=whole.size[axis] as i64 - first[axis]) as usize);
            let part = read(&file, first, size).unwrap();
            let rows = whole
                .heights
                .chunks(whole.size[0])
                .skip(whole.size[1] - first[1] as usize - size[1]);
            let expected: Vec<_> = rows
                .take(size[1])
                .flat_map(|row| row[first[0] as usize..][..size[0]].to_vec())
                .collect();
            assert_eq!(
                with_holes(&part.heights),
                with_holes(&expected),
                "{name} {first:?} {size:?}"
            );
            assert_eq!(part.place.south_west, Some(whole.place.lattice().position(first)));
        }
        assert_refused(read(&file, [1, 0], whole.size), name, "are not all on the map");
    }
}

#[test]
fn rays_on_a_window_have_the_bits_of_the_whole_map() {
    let (folder, mut map) =
        (Folder::new(), lopsided([60, 50], Lattice::new([7.013, 46.007], [1.0 / 3600.0; 2])));
    map.place.crs = Crs::from_epsg(4326);
    folder.save("a.tif", &map);
    let [whole, part] = [None, Some([7.016, 46.009, 7.026, 46.018])]
        .map(|window| folder.map_with("a.tif", |options| options.window = window).unwrap());
    assert_eq!((part.size, part.frame()), ([36, 32], whole.frame()));
    let (origin, mut random) = (whole.frame().to_metres([7.021, 46.013, 130.0]), Random::new(2));
    let [whole, part] = [whole, part].map(|map| map.into_field().unwrap());
    for _ in 0..50 {
        let ray = Ray::new(origin, random.direction() - ridgecast::Vec3::Z * 2.0).unwrap();
        assert!(part.cast_ray(&ray).is_some_and(|hit| whole.cast_ray(&ray) == Some(hit)));
    }
    assert_refused(
        folder.map_with("a.tif", |options| options.window = Some([0.0, 0.0, 1.0, 1.0])),
        "a.tif",
        "holds no sample of the map, which spans x 7.013",
    );
    assert_refused(
        folder.map_with("a.tif", |options| options.window = Some([8.0, 46.0, 7.0, 47.0])),
        "a.tif",
        "inside out",
    );
}

#[test]
fn a_fault_shows_only_where_it_is_needed() {
    let folder = Folder::new();
    folder
        .save_with("cog.tif", &Heights::of_map(&ground([600, 300])).unwrap(), |options| {
            options.is_cog = true
        })
        .unwrap();
    let mut bytes = folder.bytes("cog.tif");
    folder.put("cut.tif", &bytes[..bytes.len() - 100]);
    *bytes.last_mut().unwrap() ^= 1;
    folder.put("damaged.tif", bytes);
    for (name, cause) in
        [("cut.tif", "cut short: tile 1 ends"), ("damaged.tif", "damaged or cut short (tile 1")]
    {
        let file = open(&folder, name).unwrap();
        assert!(read(&file, [0, 0], [512, 300]).is_ok());
        assert_refused(read(&file, [0, 0], [513, 1]), name, cause);
    }

    ["a&b/t.tif", "grids/t.asc"]
        .iter()
        .for_each(|name| save_tiles(&folder, name, &ground([21, 21])));
    folder.put("all.vrt", vrt("", ""));
    std::fs::remove_file(folder.path("a&b/t_x1_y0.tif")).unwrap();
    folder.put("grids/t_x1_y0.asc", &folder.bytes("grids/t_x1_y0.asc")[..300]);
    for (name, tile, cause) in [
        ("all.vrt", "t_x1_y0.tif", "all.vrt names this file, and it is missing"),
        ("grids", "t_x1_y0.asc", "may be cut short"),
    ] {
        let file = open(&folder, name).unwrap();
        assert!(read(&file, [0, 0], [10, 21]).is_ok() && read(&file, [0, 0], [21, 10]).is_ok());
        assert_refused(read(&file, [10, 10], [1, 1]), tile, cause);
    }
}

#[test]
fn a_map_may_be_huge_and_nearly_empty() {
    let folder = Folder::new();
    let mut far = ground([4, 4]);
    folder.save("tiles_a.tif", &far);
    far.place.south_west = Some([500_015.0 + 30.0 * 999_996.0, 4e6 + 20.0 * 999_996.0]);
    folder.save("tiles_b.tif", &far);
    let file = open(&folder, ".").unwrap();
    let summary = file.summary(&|_| {}).unwrap();
    assert_eq!(
        (file.size(), summary.holes, summary.range),
        ([1_000_000; 2], 1_000_000_000_000 - 30, far.summary().range)
    );
    assert_eq!(
        with_holes(&read(&file, [999_996; 2], [4; 2]).unwrap().heights),
        with_holes(&far.heights)
    );
    assert_refused(folder.map("."), ".", "--window");
}

#[test]
fn a_vrt_scales_and_cuts_its_sources_or_is_refused_by_name() {
    let (folder, map) = (Folder::new(), ground([21, 21]));
    save_tiles(&folder, "a&b/t.tif", &map);
    let band = format!("<NoDataValue>{}</NoDataValue><Scale>2</Scale>", map.heights[1] * 4.0);
    folder.put(
        "scaled.vrt",
        vrt(&band, &format!("<NODATA>{}</NODATA><ScaleRatio>4</ScaleRatio>", map.heights[2])),
    );
    let scaled = open(&folder, "scaled.vrt").unwrap().into_map(&|_| {}).unwrap();
    assert_eq!(with_holes(&scaled.heights[..4]), [None, None, None, Some(map.heights[3] * 8.0)]);

    let plain = vrt("", "");
    for (text, cause) in [
        (
            plain.replace("<VRTDataset", "<VRTDataset subClass=\"VRTWarpedDataset\""),
            "line 1: it asks for warping",
        ),
        (
            vrt("<PixelFunctionType>sum</PixelFunctionType>", ""),
            "line 3: it asks for the pixel function \"sum\"",
        ),
        (vrt("", "<LUT>0:1</LUT>"), "a lookup table"),
        (plain.replace("a&amp;b", "/vsicurl/https://example.invalid"), "a URL"),
        (plain.replace("xOff=\"10\"", "xOff=\"10.4\""), "resampling (xOff is 10.4)"),
        (
            plain.replace("xSize=\"11\" ySize=\"11\"/><Dst", "xSize=\"5\" ySize=\"5\"/><Dst"),
            "resampling (5x5",
        ),
        (plain.replace("a&amp;b/t_x0_y0.tif", "bad.vrt"), "a third level"),
        (plain.replace("<SrcRect xOff=\"0\"", "<SrcRect xOff=\"1\""), "build the VRT again"),
        (plain.replace("rasterXSize=\"21\"", ""), "rasterXSize is missing"),
        (plain[..200].into(), "XML"),
    ] {
        folder.put("bad.vrt", text);
        let outcome = open(&folder, "bad.vrt").and_then(|file| read(&file, [0, 0], [21, 21]));
        assert_refused(outcome, "bad.vrt", cause);
    }
}

#[test]
fn masks_and_counts_are_stored_as_integers() {
    let folder = Folder::new();
    for (most, bytes) in [(65_534.0, 2), (65_535.0, 4)] {
        let mut counts =
            HeightMap::new((0..600 * 520).map(|number| (number % 7) as f32).collect(), [600, 520]);
        (counts.heights[3], counts.heights[9]) = (f32::NAN, most);
        let mask = Mask::new(
            counts.heights.iter().map(|&it| (it < 5.0).then_some(it < 2.0)).collect(),
            counts.size,
            &counts.place,
        );
        for is_cog in [true, false] {
            for (values, expected) in
                [(Heights::of_mask(&mask), &mask.to_map()), (Heights::of_counts(&counts), &counts)]
            {
                folder
                    .save_with("a.tif", &values.unwrap(), |options| options.is_cog = is_cog)
                    .unwrap();
                assert_eq!(
                    with_holes(&open(&folder, "a.tif").unwrap().into_map(&|_| {}).unwrap().heights),
                    with_holes(&expected.heights)
                );
            }
        }
        assert_eq!(folder.bytes("a.tif").len() / counts.heights.len(), bytes);
    }
    assert!(Heights::of_counts(&HeightMap::new(vec![0.5], [1, 1])).is_err());
}
