//! Coordinate systems survive every format that can hold them, and longitudes wrap.

use crate::common::{Folder, lopsided};
use ridgecast::{Geometry, Lattice, Ray};
use ridgecast_io::{Crs, Frame, HeightMap, HeightUnit, ScanPoint, SceneFile, write_points};

const SHIFTED: &str = r#"BOUNDCRS[SOURCECRS[PROJCRS["Grün",BASEGEOGCRS["own",DATUM["own",
    ELLIPSOID["Bessel",6377397.155,299.1528128]]],CONVERSION["c",METHOD["Transverse Mercator"],
    PARAMETER["Longitude of natural origin",10,ANGLEUNIT["grad",0.015707963267949]],
    PARAMETER["False easting",500,LENGTHUNIT["kilometre",1000]]],CS[Cartesian,2],AXIS["(E)",east],
    AXIS["(N)",north],LENGTHUNIT["metre",1]]],TARGETCRS[GEOGCRS["WGS 84",DATUM["WGS 84",
    ELLIPSOID["WGS 84",6378137,298.257223563]],CS[ellipsoidal,2],ANGLEUNIT["degree",0.0174532925199433]]],
    ABRIDGEDTRANSFORMATION["t",METHOD["Coordinate Frame rotation (geog2D domain)"],
    PARAMETER["X-axis translation",598.1],PARAMETER["Y-axis translation",73.7],
    PARAMETER["Z-axis translation",418.2],PARAMETER["X-axis rotation",0.2],PARAMETER["Y-axis rotation",0.1],
    PARAMETER["Z-axis rotation",-2.4],PARAMETER["Scale difference",1.0000067]]]"#;

pub fn map_in(crs: &str, south_west: [f64; 2], cell: f64) -> HeightMap {
    let mut map = lopsided([8, 4], Lattice::new(south_west, [cell; 2]));
    map.place.crs = Some(crs.parse().unwrap());
    map
}

#[test]
fn current_systems_are_known_by_their_codes_in_wkt_1() {
    assert!(known_systems(23) > 240);
}

#[test]
#[ignore = "takes a quarter of a minute"]
fn every_current_system_is_known_by_its_code_in_wkt_1() {
    assert!(known_systems(1) > 5900);
}

/// Checks one in `stride` of all codes, and counts those that name a horizontal system.
fn known_systems(stride: usize) -> usize {
    let mut known = 0;
    for code in (2000..=32767).step_by(stride) {
        let Ok(wkt) = epsg_utils::epsg_to_wkt2(code as i32) else { continue };
        if wkt.starts_with("PROJCRS") || wkt.starts_with("GEOGCRS") && wkt.contains("ellipsoidal,2")
        {
            let crs = Crs::from_epsg(code).unwrap_or_else(|| panic!("{code}"));
            let keyword = if crs.is_geographic() { "GEOGCS" } else { "PROJCS" };
            assert!(crs.epsg() == Some(code) && crs.wkt().starts_with(keyword), "{code}");
            known += 1;
        }
    }
    known
}

#[test]
fn a_compound_system_keeps_both_codes_and_its_unit_in_every_format() {
    for (text, unit) in
        [("EPSG:9377+6360", HeightUnit::UsSurveyFoot), ("EPSG:9377+3855", HeightUnit::Metre)]
    {
        let (folder, mut map) = (Folder::new(), map_in(text, [5e6, 2e6], 30.0));
        map.place.height_unit = Some(unit);
        for name in ["a.tif", "a.asc", "a.png", "a.exr", "a.r32"] {
            folder.save(name, &map);
            let HeightMap { place, warnings, .. } = folder.map(name).unwrap();
            assert_eq!((place.height_unit, warnings), (Some(unit), vec![]), "{name}");
            assert_eq!(String::from(place.crs.unwrap()), text, "{name}");
        }
    }
}

#[test]
fn wkt_2_becomes_wkt_1_with_its_units_and_its_datum_shift() {
    let folder = Folder::new();
    folder.save("a.tif", &map_in(SHIFTED, [5e5, 5e6], 30.0));
    folder.save("b.asc", &folder.map("a.tif").unwrap());
    let prj = String::from_utf8(folder.bytes("b.prj")).unwrap();
    assert!(prj.starts_with("PROJCS[") && prj.lines().count() == 1, "{prj}");
    for clause in [
        "TOWGS84[598.1,73.7,418.2,-0.2,-0.1,2.4,6.7]",
        "PROJECTION[\"Transverse_Mercator\"]",
        "PARAMETER[\"false_easting\",500000]",
        "PARAMETER[\"central_meridian\",9",
    ] {
        assert!(prj.contains(clause), "{prj}\nlacks {clause}");
    }
    let other: Crs = SHIFTED.replace("598.1", "500").parse().unwrap();
    assert_ne!(other, SHIFTED.parse().unwrap());
}

#[test]
fn a_code_that_is_not_known_is_kept_in_a_tiff_and_warned_of() {
    let folder = Folder::new();
    folder.save("a.tif", &map_in("EPSG:32611", [5e5, 4e6], 30.0));
    let mut bytes = folder.bytes("a.tif");
    let key = [3072u16, 0, 1, 32611].map(u16::to_le_bytes).concat();
    let at = bytes.windows(8).position(|entry| entry == key).unwrap();
    bytes[at + 6..at + 8].copy_from_slice(&19_999u16.to_le_bytes());
    folder.put("a.tif", bytes);
    let map = folder.map("a.tif").unwrap();
    assert!(map.warnings.concat().contains("EPSG:19999, is not known"), "{:?}", map.warnings);
    folder.save("b.tif", &map);
    assert_eq!(folder.map("b.tif").unwrap().place.crs.unwrap().epsg(), Some(19_999));
}

#[test]
fn an_empty_side_file_is_pointed_out() {
    for name in ["a.prj", "a.asc.aux.xml"] {
        let folder = Folder::with("a.asc", "ncols 2 nrows 1 1 2");
        folder.put(name, "\n");
        let warnings = folder.map("a.asc").unwrap().warnings;
        assert!(warnings.concat().contains(&format!("{name} is empty")), "{warnings:?}");
    }
}

#[test]
fn a_point_cloud_states_the_unit_of_its_heights() {
    let stated = |frame: &Frame, crs: Option<&Crs>| {
        let (folder, scans) = (Folder::new(), [Ok::<_, String>(vec![ScanPoint::MISS])]);
        write_points(folder.path("a.las"), scans.into_iter(), frame, crs).unwrap();
        let text = String::from_utf8_lossy(&folder.bytes("a.las")).into_owned();
        text.split_once("VERT_CS").map(|(_, vertical)| vertical.to_owned()).unwrap_or_default()
    };
    let mut map = map_in("EPSG:26910+6360", [5e5, 4e6], 30.0);
    let in_metres = stated(&map.frame(), map.place.crs.as_ref());
    assert!(in_metres.contains("1988") && in_metres.contains("UNIT[\"metre\",1]"), "{in_metres}");
    map.place.height_unit = Some(HeightUnit::UsSurveyFoot);
    assert!(stated(&map.frame(), map.place.crs.as_ref()).contains("\"6360\""));
    for crs in [None, Crs::from_epsg(26910)] {
        assert!(stated(&map.frame(), crs.as_ref()).contains("US survey foot"));
        assert_eq!(stated(&Frame::METRES, crs.as_ref()), "");
    }
}

#[test]
fn a_longitude_means_the_same_with_any_number_of_turns() {
    for west in [179.7, -180.3, 250.1, -3.3] {
        let map = map_in("EPSG:4326", [west, -16.0], 0.1);
        let (frame, field) = (map.frame(), map.clone().into_field().unwrap());
        for (column, turns) in (0..8).flat_map(|x| [(x, -360.0), (x, 0.0), (x, 360.0)]) {
            let at = frame.to_metres([west + 0.1 * column as f64 + turns, -16.0, 0.0]);
            let height = field.height_at([at.x, at.y]).unwrap();
            assert!((height - f64::from(map.heights[24 + column])).abs() < 1e-6, "{west} {column}");
        }
    }
    let globe = map_in("EPSG:4326", [-180.0, -80.0], 360.0 / 7.0).frame();
    for border in [-180.0, 180.0] {
        assert_eq!(globe.to_own(globe.to_metres([border, 1.0, 0.0])).x, border);
    }
}

#[test]
fn maps_that_count_longitudes_differently_meet_as_tiles_and_in_a_scene() {
    let folder = Folder::new();
    let second = map_in("EPSG:4326", [-109.0, 40.0], 0.125);
    folder.save("a.tif", &map_in("EPSG:4326", [250.0, 40.0], 0.125));
    folder.save("b.tif", &second);
    assert_eq!(folder.map(".").unwrap().size, [16, 4]);
    let placed = |name| {
        format!("[geometry.{name}]\nfile = '{name}.tif'\n[[instance]]\ngeometry = '{name}'\n")
    };
    folder.put("s.toml", format!("version = 1\n{}{}", placed("a"), placed("b")));
    let file = SceneFile::read(folder.path("s.toml"), &Default::default(), &|_| {}).unwrap();
    let ray = Ray::new([-108.875, 40.125, 500.0], [0.0, 0.0, -1.0]).unwrap();
    let hit = file.scene.cast_ray(&file.frame.ray_to_metres(&ray).unwrap()).unwrap();
    assert!((500.0 - hit.distance - f64::from(second.heights[17])).abs() < 1e-6);
}
