//! Sites and links as they come.

use crate::common::assert_refused;
use ridgecast_io::{Crs, SiteOptions, SiteTable};

/// 9° E, 46.5° N in UTM zone 32N, by PROJ.
const PLACE: [f64; 2] = [500_000.0, 5_149_603.361_0];

fn table<const ENDS: usize>(
    text: &str,
    set: impl FnOnce(&mut SiteOptions),
) -> Result<SiteTable<ENDS>, String> {
    let mut options = SiteOptions::default();
    options.map_crs = Crs::from_epsg(32632);
    set(&mut options);
    SiteTable::from_reader(text.as_bytes(), "sites.csv", &options)
        .map_err(|error| error.to_string())
}

fn sites(text: &str) -> Result<SiteTable<1>, String> {
    table(text, |_| {})
}

#[test]
fn every_way_to_give_a_place_agrees() {
    let point = |crs: &str, x: f64, y: f64| {
        format!(
            r#"{{"type":"FeatureCollection",{crs}"features":[{{"type":"Feature","properties":{{}},"geometry":{{"type":"Point","coordinates":[{x},{y},7]}}}}]}}"#
        )
    };
    for (text, warnings) in [
        ("x,y\n500000,5149603.361".into(), 0),
        ("lon,lat\n500000,5149603.361".into(), 0),
        ("Turbines\n\nLatitude (deg);LONG\n46,5;9\n".into(), 0),
        ("lat,lon\n46°30'00\"N,9°00'00\"E".into(), 0),
        ("x\ty\nN 46 30\tE 9".into(), 0),
        ("x,y,lon,lat\n500000,5149603.361,9.0001,46.5001".into(), 0),
        ("x,y,lon,lat\n,,9,46.5".into(), 0),
        ("x,y,lon,lat\n500000,5149603.361,,".into(), 0),
        ("x,y,lon,lat\n2719800,1151000,9,46.5".into(), 1),
        (point("", 9.0, 46.5), 0),
        (point("", PLACE[0], PLACE[1]), 0),
        (
            point(
                r#""crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::25832"}},"#,
                PLACE[0],
                PLACE[1],
            ),
            0,
        ),
    ] {
        let text: String = text;
        let table = sites(&text).unwrap();
        let [x, y] = table.sites[0][0].position;
        assert!(
            (x - PLACE[0]).hypot(y - PLACE[1]) < 1e-3 && table.warnings.len() == warnings,
            "{text}: {table:?}"
        );
    }
    let swiss = table::<1>("x,y\n2600000,1200000", |options| {
        (options.site_crs, options.map_crs) = (Crs::from_epsg(2056), Crs::from_epsg(4326))
    })
    .unwrap();
    let [longitude, latitude] = swiss.sites[0][0].position;
    assert!(
        (longitude - 7.438_632).abs() < 2e-6
            && (latitude - 46.951_083).abs() < 2e-6
            && swiss.warnings[0].contains("Helmert"),
        "{swiss:?}"
    );
    let old =
        table::<1>("lon,lat\n-117,34", |options| options.map_crs = Crs::from_epsg(26711)).unwrap();
    assert!(old.warnings[0].contains("100 m or more"));
}

#[test]
fn heights_limits_and_other_columns_are_read() {
    let text = "Name,x,y,Tip height (ft),radius,sector_start,sector_end,lower_limit,Freq MHz\n\"=A1, \"\"b\"\"\",1,2,100,500,350,10,-5,900\nT2,3,4,,,,,,5.8 GHz\n";
    assert!(sites(text).unwrap().warnings[0].contains("pass --height-column \"Tip height (ft)\""));
    let read =
        table::<1>(text, |options| options.height_column = Some("tip_height_ft".into())).unwrap();
    let [[first], [second]] = read.sites[..] else { panic!("{read:?}") };
    assert_eq!(
        (first.height, first.radius, first.sector, first.vertical_limits),
        (Some(30.48), Some(500.0), Some([350.0, 10.0]), Some([-5.0, 90.0]))
    );
    assert_eq!(
        (first.frequency, second.frequency, second.height, second.sector),
        (Some(9e8), Some(5.8e9), None, None)
    );
    assert_eq!(
        (read.columns, &*read.cells[0][0], read.warnings.len()),
        (vec!["Name".to_owned()], "=A1, \"b\"", 0)
    );

    let bare = SiteTable::<1>::from_reader(
        &b"x,y,frequency,name\n1,2,900,Z\xfcrich"[..],
        "t.csv",
        &SiteOptions::default(),
    )
    .unwrap();
    assert!(
        bare.warnings[0].contains("has no unit")
            && bare.warnings[1].contains("UTF-8")
            && bare.cells[0][0] == "900"
    );

    let links =
        table::<2>("from_lat,from_lon,x2,y2,h2,radius\n46.5,9,3,4,10,far\n", |_| {}).unwrap();
    let [from, to] = links.sites[0];
    assert_eq!(
        (from.position[0].round(), to.position, to.height, &*links.cells[0][0]),
        (PLACE[0], [3.0, 4.0], Some(10.0), "far")
    );
}

#[test]
fn a_bad_row_is_an_error_unless_it_is_skipped() {
    for (row, cause) in [
        ("a,46 61 0,9,", "lat is \"46 61 0\", but minutes and seconds must be below 60"),
        ("a,46N,9N,", "both north or south"),
        ("a,,9,", "lat is missing"),
        ("a,96°,9°,", "not on the globe"),
        ("a,46,9,900", "has no unit"),
        ("a,46,9,,x", "5 values for 4 columns"),
    ] {
        let text =
            format!("name,lat,lon,frequency\n\"two\nlines\",46,9,\n\n{row}\nlast,47,9,1GHz\n");
        assert_refused(sites(&text), "sites.csv, line 5", cause);
        let read = table::<1>(&text, |options| options.skips_bad_rows = true).unwrap();
        assert!(
            read.rows == [0, 2]
                && read.warnings[0].starts_with("line 5 is skipped")
                && read.warnings[0].contains(cause)
        );
    }
    assert_refused(sites("x,easting,y\n1,2,3"), "line 1", "two columns for x");
    assert_refused(
        table::<1>("x,y\n1,2", |options| options.height_column = Some("tip".into())),
        "line 1",
        "no column \"tip\"",
    );
    assert_refused(table::<1>("x,y\n9E,46N", |options| options.map_crs = None), "line 2", "--crs");
    assert_refused(
        sites(r#"{"type":"Feature","geometry":{"type":"Polygon","coordinates":[]}}"#),
        "feature 1",
        "give one point",
    );
    assert_refused(sites("{\"type\":\n"), "line 2", "GeoJSON is damaged");
}
