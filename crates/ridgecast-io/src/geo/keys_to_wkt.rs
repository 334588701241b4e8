//! Translates a GeoTIFF's keys to well-known text (WKT).

use super::geo_keys::{
    CITATION, GEOGRAPHIC_CODE, GEOGRAPHIC_MODEL, GeoKeys, LINEAR_UNIT, LINEAR_UNIT_SIZE,
    MODEL_TYPE, PROJECTED_CITATION, PROJECTED_CODE, PROJECTED_MODEL, USER_DEFINED, VERTICAL_CODE,
    WKT_CITATION,
};
use super::proj::{self, parse_wkt};
use super::wkt::quote;

const DATUM_CODE: u16 = 2050;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN: u16 = 2061;
const PROJECTION_CODE: u16 = 3074;
const METHOD_CODE: u16 = 3075;

/// A parameter's name in WKT, and the GeoTIFF keys in which different writers store it.
type Parameter = (&'static str, &'static [u16]);

const LATITUDES: &[u16] = &[3081, 3085, 3089];
const LONGITUDES: &[u16] = &[3080, 3084, 3088, 3095];
const ORIGIN: [Parameter; 2] =
    [("latitude_of_origin", LATITUDES), ("central_meridian", LONGITUDES)];
const CENTRE: [Parameter; 2] =
    [("latitude_of_center", LATITUDES), ("longitude_of_center", LONGITUDES)];
const SHARED: [Parameter; 5] = [
    ("standard_parallel_1", &[3078]),
    ("standard_parallel_2", &[3079]),
    ("scale_factor", &[3092, 3093]),
    ("false_easting", &[3082, 3086, 3090]),
    ("false_northing", &[3083, 3087, 3091]),
];
const METHODS: [(u16, &str, [Parameter; 2]); 13] = [
    (1, "Transverse_Mercator", ORIGIN),
    (7, "Mercator_1SP", ORIGIN),
    (8, "Lambert_Conformal_Conic_2SP", ORIGIN),
    (9, "Lambert_Conformal_Conic_1SP", ORIGIN),
    (10, "Lambert_Azimuthal_Equal_Area", CENTRE),
    (11, "Albers_Conic_Equal_Area", CENTRE),
    (12, "Azimuthal_Equidistant", CENTRE),
    (14, "Stereographic", ORIGIN),
    (15, "Polar_Stereographic", ORIGIN),
    (16, "Oblique_Stereographic", ORIGIN),
    (17, "Equirectangular", ORIGIN),
    (18, "Cassini_Soldner", ORIGIN),
    (24, "Sinusoidal", CENTRE),
];

pub(super) fn wkt_of(keys: &GeoKeys, warnings: &mut Vec<String>) -> Option<String> {
    let code = keys.code(PROJECTED_CODE).filter(|&code| code != USER_DEFINED);
    let cited = keys.text(PROJECTED_CITATION).and_then(|text| text.strip_prefix(WKT_CITATION));
    let unit = keys.length(LINEAR_UNIT).or(keys.number(LINEAR_UNIT_SIZE));
    let model = keys.code(MODEL_TYPE);
    if model == Some(GEOGRAPHIC_MODEL) || model.is_none() && code.is_none() {
        // For a geographic system with ellipsoidal heights, the vertical key holds the code of the
        // whole system.
        let with_heights = keys.code(VERTICAL_CODE).and_then(proj::listed);
        let with_heights = with_heights.filter(|listed| listed.proj4.starts_with("+proj=longlat"));
        let wkt = || with_heights.map_or_else(|| geographic(keys), |listed| listed.wkt.to_owned());
        return model.or(keys.code(GEOGRAPHIC_CODE)).map(|_| wkt());
    } else if let Some(listed) = code.and_then(proj::listed) {
        let own_unit = parse_wkt(listed.wkt)?.horizontal()?.unit()?;
        return Some(match unit.filter(|unit| (unit / own_unit - 1.0).abs() > 1e-9) {
            None => listed.wkt.to_owned(),
            Some(unit) => local(&format!("EPSG:{} in units of {unit} m", listed.code), unit, ""),
        });
    } else if let Some(wkt) = cited.filter(|wkt| parse_wkt(wkt).is_some()) {
        return Some(wkt.to_owned());
    } else if model != Some(PROJECTED_MODEL) && code.is_none() && unit.is_none() {
        return None;
    }
    if unit.is_none() {
        warnings.push(
            "its coordinate system is not known here, and names no unit; taking it as metres"
                .into(),
        );
    }
    let name = keys.text(PROJECTED_CITATION).or(keys.text(CITATION)).unwrap_or("unnamed");
    let (unit, authority) = (unit.unwrap_or(1.0), authority(code));
    Some(match projection(keys, unit) {
        Some(projection) => {
            let (name, base) = (quote(name), geographic(keys));
            format!("PROJCS[{name},{base},{projection},UNIT[\"unit\",{unit}]{authority}]")
        }
        None => local(name, unit, &authority),
    })
}

/// A local system, for coordinates of which only the unit is known.
fn local(name: &str, unit: f64, authority: &str) -> String {
    format!("LOCAL_CS[{},UNIT[\"unit\",{unit}]{authority}]", quote(name))
}

fn authority(code: Option<u16>) -> String {
    code.map(|code| format!(",AUTHORITY[\"EPSG\",\"{code}\"]")).unwrap_or_default()
}

fn geographic(keys: &GeoKeys) -> String {
    let code = keys.code(GEOGRAPHIC_CODE).filter(|&code| code != USER_DEFINED);
    // The EPSG code of an older datum is that of its geographic system plus 2000.
    let of_datum = keys.code(DATUM_CODE).filter(|datum| (6001..7000).contains(datum));
    if let Some(listed) = code.or(of_datum.map(|datum| datum - 2000)).and_then(proj::listed) {
        return listed.wkt.to_owned();
    }
    let radius = keys.number(SEMI_MAJOR_AXIS).unwrap_or(6_378_137.0);
    let from_axes = keys.number(SEMI_MINOR_AXIS).map(|polar| match polar < radius {
        true => radius / (radius - polar),
        false => 0.0,
    });
    let inverse_flattening =
        keys.number(INVERSE_FLATTENING).or(from_axes).unwrap_or(298.257_223_563);
    format!(
        "GEOGCS[\"unknown\",DATUM[\"unknown\",SPHEROID[\"unknown\",{radius},{inverse_flattening}]],\
         PRIMEM[\"meridian\",{}],UNIT[\"degree\",0.0174532925199433]{}]",
        keys.number(PRIME_MERIDIAN).unwrap_or(0.0),
        authority(code)
    )
}

fn projection(keys: &GeoKeys, unit: f64) -> Option<String> {
    let spell = |method: &str, parameters: Vec<(&str, f64)>| {
        let parameters =
            parameters.iter().map(|(name, value)| format!(",PARAMETER[\"{name}\",{value}]"));
        Some(format!("PROJECTION[\"{method}\"]{}", parameters.collect::<String>()))
    };
    if let Some(utm @ (16001..=16060 | 16101..=16160)) = keys.code(PROJECTION_CODE) {
        let parameters = vec![
            ("latitude_of_origin", 0.0),
            ("central_meridian", f64::from(utm % 100) * 6.0 - 183.0),
            ("scale_factor", 0.9996),
            ("false_easting", 5e5 / unit),
            ("false_northing", if utm > 16100 { 1e7 / unit } else { 0.0 }),
        ];
        return spell("Transverse_Mercator", parameters);
    }
    let (_, method, origin) =
        METHODS.iter().find(|method| Some(method.0) == keys.code(METHOD_CODE))?;
    let given = |&(name, places): &Parameter| {
        Some((name, places.iter().find_map(|&key| keys.number(key))?))
    };
    let has_parallel = *method == "Mercator_1SP" && given(&SHARED[0]).is_some();
    spell(
        if has_parallel { "Mercator_2SP" } else { method },
        origin.iter().chain(&SHARED).filter_map(given).collect(),
    )
}
