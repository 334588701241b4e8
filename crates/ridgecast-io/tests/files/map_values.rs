//! What a map's values stand for: heights or depths, in which unit, and which of them are holes.

use crate::common::{Folder, assert_refused, with_holes};
use ridgecast_io::{Crs, HeightMap, HeightUnit};

fn grid(nodata: &str, values: &str) -> Folder {
    let columns = values.split(' ').count();
    let header = format!("ncols {columns}\nnrows 1\nxllcenter 500000\nyllcenter 4e6\ncellsize 5");
    Folder::with("a.asc", format!("{header}\nNODATA_value {nodata}\n{values}\n"))
}

#[test]
fn depths_are_negative_heights_once_and_for_all() {
    let esri = r#",VERTCS["d",VDATUM["MSL"],PARAMETER["Direction",-1.0],UNIT["Foot",0.3048]]"#;
    let esri = Crs::from_epsg(32631).unwrap().wkt().to_owned() + esri;
    for (prj, unit) in [
        ("EPSG:32631+5715", HeightUnit::Metre),
        ("EPSG:32631+6358", HeightUnit::UsSurveyFoot),
        (&esri, HeightUnit::Foot),
    ] {
        let (folder, expected) = (grid("-9999", "50 -9999 -2"), [Some(-50.0), None, Some(2.0)]);
        folder.put("a.prj", prj);
        let map = folder.map("a.asc").unwrap();
        assert!(map.warnings.concat().contains("depths"), "{prj}");
        let renamed = folder.map_with("a.asc", |options| options.crs = Crs::from_epsg(25831));
        assert_eq!(with_holes(&renamed.unwrap().heights), expected);
        for name in ["b.tif", "b.asc", "b.exr"] {
            folder.save(name, &map);
            let copy = folder.map(name).unwrap();
            assert_eq!(with_holes(&copy.heights), expected, "{prj} {name}");
            assert_eq!((copy.place.height_unit, copy.warnings), (Some(unit), vec![]));
        }
    }
}

#[test]
fn depths_do_not_join_with_heights() {
    let folder = grid("-9999", "1 2");
    folder.put("a.prj", "EPSG:32631+5715");
    folder.put("b.asc", folder.bytes("a.asc"));
    folder.put("b.prj", "EPSG:32631+5714");
    assert_refused(folder.map("."), "b.asc", "holds depths");
}

#[test]
fn units_parse_as_others_spell_them() {
    use HeightUnit::{Centimetre, Foot, Kilometre, Metre, UsSurveyFoot};
    for (unit, spellings) in [
        (Metre, &["Meters", "m a.s.l.", "metres above sea level", "m (NAVD88)", "masl"][..]),
        (Foot, &["feet", "international_feet", "0.3048 m"]),
        (UsSurveyFoot, &["US_survey_feet", "ftUS", "Foot_US", "ft (US)", "0.3048006096 metre"]),
        (Centimetre, &["centimeters"]),
        (Kilometre, &["KILOMETER"]),
    ] {
        for text in spellings {
            assert_eq!(text.parse().ok(), Some(unit), "{text}");
        }
    }
    for text in ["m2", "m s-1", "fathom", "7 m", "", "-1 m"] {
        assert!(text.parse::<HeightUnit>().is_err(), "{text}");
    }
}

#[test]
fn nodata_matches_what_was_rounded_and_nothing_else() {
    for (nodata, values) in [
        ("-3.4e38", "-3.4028235e38 -3.4e38 -9"),
        ("-9999", "-9999.004 -9998.996 -9999.006"),
        ("null", "null NULL 0"),
        ("-1", "* -1 0"),
    ] {
        let heights = grid(nodata, values).map("a.asc").unwrap().heights;
        assert_eq!(heights.iter().map(|it| it.is_nan()).collect::<Vec<_>>(), [true, true, false]);
    }
    let warnings = grid("-1", "5 9.96921e36").map("a.asc").unwrap().warnings;
    assert!(warnings.concat().contains("--nodata 9.96921e36"), "{warnings:?}");
}

#[test]
fn a_height_near_the_nodata_value_does_not_become_a_hole() {
    let (folder, mut map) = (Folder::new(), HeightMap::new(vec![-9998.999, f32::NAN], [2, 1]));
    map.nodata = Some(-9999.0);
    for name in ["a.tif", "a.asc"] {
        folder.save(name, &map);
        assert_eq!(with_holes(&folder.map(name).unwrap().heights), with_holes(&map.heights));
    }
}

#[test]
fn a_given_nodata_value_matches_before_and_after_the_scale() {
    let folder = grid("-1", "-9999 40 6");
    folder.save("a.tif", &folder.map("a.asc").unwrap());
    for name in ["a.asc", "a.tif"] {
        let xml =
            "<PAMDataset><PAMRasterBand band=\"1\"><Scale>0.5</Scale></PAMRasterBand></PAMDataset>";
        folder.put(&format!("{name}.aux.xml"), xml);
        for nodata in [-9999.0, -4999.5] {
            let map = folder.map_with(name, |options| options.nodata = Some(nodata)).unwrap();
            assert_eq!(with_holes(&map.heights), [None, Some(20.0), Some(3.0)], "{name}");
        }
    }
}
