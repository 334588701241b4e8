//! Downloads open as they come: with quality layers, and with tiles of several spacings.

use crate::common::{Folder, assert_refused};
use crate::survey_files::{gzipped, zipped};
use ridgecast::Lattice;
use ridgecast_io::{Crs, HeightMap};

fn slope([longitude, latitude]: [f64; 2]) -> f32 {
    (1000.0 * (longitude - 8.0) + 10.0 * latitude) as f32
}

/// One degree with 12 rows, without its eastern and southern border, as Copernicus cuts it.
fn tile([west, south]: [f64; 2], columns: usize) -> HeightMap {
    let lattice = Lattice::new([west, south + 1.0 / 12.0], [1.0 / columns as f64, 1.0 / 12.0]);
    let height =
        |at: usize| slope(lattice.position([at % columns, 11 - at / columns].map(|it| it as i64)));
    let mut map = HeightMap::new((0..12 * columns).map(height).collect(), [columns, 12]);
    map.place = lattice.into();
    map.place.crs = Crs::from_epsg(4326);
    map
}

fn tarred(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn quality_layers_are_left_out() {
    let (made, mut map) = (Folder::new(), tile([8.0, 35.0], 12));
    let expected = map.heights.clone();
    made.save("heights.tif", &map);
    map.heights.fill(3.0);
    made.save("layer.tif", &map);
    let (heights, layer) = (made.bytes("heights.tif"), made.bytes("layer.tif"));
    for names in [
        ["ASTGTMV003_N35E008_dem.tif", "ASTGTMV003_N35E008_num.tif"],
        ["N035E008/ALPSMLC30_N035E008_DSM.tif", "N035E008/ALPSMLC30_N035E008_MSK.tif"],
        [
            "DEM/Copernicus_DSM_10_N35_00_E008_00_DEM.tif",
            "AUXFILES/Copernicus_DSM_10_N35_00_E008_00_WBM.tif",
        ],
    ] {
        let (folder, members) = (Folder::new(), [(names[1], &layer[..]), (names[0], &heights)]);
        folder.put("a.zip", zipped(&members));
        folder.put("a.tar", tarred(&members));
        folder.put("a.tar.gz", gzipped(&tarred(&members)));
        for (name, bytes) in members {
            folder.put(&format!("flat/{}", name.rsplit('/').next().unwrap()), bytes);
        }
        for name in ["a.zip", "a.tar", "a.tar.gz", "flat"] {
            assert_eq!(folder.map(name).unwrap().heights, expected, "{name}");
        }
    }
    let alone = Folder::with("a.zip", zipped(&[("b_num.tif", &layer)]));
    assert_eq!(alone.map("a.zip").unwrap().heights, map.heights);
    let whole = gzipped(&tarred(&[("a.tif", &heights)]));
    assert_refused(
        Folder::with("a.tgz", &whole[..whole.len() - 9]).map("a.tgz"),
        "a.tgz",
        "damaged",
    );
}

#[test]
fn tiles_with_wider_columns_are_resampled_across_their_seams() {
    for (columns, south, north) in [(8, "a", "b"), (6, "b", "a"), (4, "a", "b")] {
        let folder = Folder::new();
        for west in [8.0, 9.0] {
            folder.save(&format!("{south}{west}.tif"), &tile([west, 49.0], 12));
            folder.save(&format!("{north}{west}.tif"), &tile([west, 50.0], columns));
        }
        let map = folder.map(".").unwrap();
        assert_eq!(map.size, [24, 24]);
        assert_eq!(map.warnings.iter().filter(|it| it.contains("resampled")).count(), 1);
        for (index, &height) in map.heights.iter().enumerate() {
            let [x, y] = map.place.lattice().position([index as i64 % 24, 23 - index as i64 / 24]);
            let last = 10.0 - 1.0 / if y > 50.01 { columns as f64 } else { 12.0 };
            assert!((height - slope([x.min(last), y])).abs() < 1e-3, "{x} {y} {height}");
        }
    }
}
