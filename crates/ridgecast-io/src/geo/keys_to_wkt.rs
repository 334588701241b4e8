//! Translates a GeoTIFF's keys to well-known text (WKT 1).

use super::geo_keys::{
    CITATION, GEOGRAPHIC_CODE, GEOGRAPHIC_MODEL, GeoKeys, LINEAR_UNIT, LINEAR_UNIT_SIZE,
    MODEL_TYPE, PROJECTED_CITATION, PROJECTED_CODE, PROJECTED_MODEL, VERTICAL_CODE,
};
use super::methods::{self, METHODS, Quantity};
use super::proj::parse_wkt;
use super::wkt::{self, DATUM, DEGREE, GEOGRAPHIC, Node, WGS84, authority, local, quote, rounded};
use super::{catalogue, wkt2};

const GEOGRAPHIC_CITATION: u16 = 2049;
const DATUM_CODE: u16 = 2050;
const PRIME_MERIDIAN_CODE: u16 = 2051;
const ANGULAR_UNIT: u16 = 2054;
const ELLIPSOID_CODE: u16 = 2056;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN: u16 = 2061;
const DATUM_SHIFT: u16 = 2062;
const PROJECTION_CODE: u16 = 3074;
const METHOD_CODE: u16 = 3075;

/// The definition of the horizontal system. `warnings` learns of what the text cannot express.
pub(super) fn wkt_of(keys: &GeoKeys, warnings: &mut Vec<String>) -> Option<String> {
    let (model, code) = (keys.code(MODEL_TYPE), keys.epsg(PROJECTED_CODE));
    let unit = keys.length(LINEAR_UNIT).or(keys.number(LINEAR_UNIT_SIZE));
    if model == Some(GEOGRAPHIC_MODEL) || model.is_none() && code.is_none() {
        model.or(keys.code(GEOGRAPHIC_CODE))?;
        // A geographic system with ellipsoidal heights has its code in the vertical key.
        let mut codes =
            [VERTICAL_CODE, GEOGRAPHIC_CODE].into_iter().filter_map(|key| keys.epsg(key));
        return match codes.find(|&code| wkt2::is_three_dimensional(code)) {
            Some(code) => catalogue::text(code).map(str::to_owned),
            None => Some(geographic(keys, warnings)?.to_string()),
        };
    } else if let Some(listed) = code.and_then(catalogue::horizontal) {
        return Some(in_unit(listed, unit)?.to_string());
    } else if let Some(wkt) = keys.cited_wkt().filter(|wkt| parse_wkt(wkt).is_some()) {
        return Some(wkt.to_owned());
    } else if model != Some(PROJECTED_MODEL) && code.is_none() && unit.is_none() {
        return None;
    }
    if unit.is_none() {
        warnings.push("its coordinate system names no unit; taking it as metres".into());
    }
    let name = keys.text(PROJECTED_CITATION).or(keys.text(CITATION)).unwrap_or("unnamed");
    let unit = unit.unwrap_or(1.0);
    let projected = |warnings: &mut Vec<String>| {
        keys.epsg(PROJECTION_CODE).or(keys.epsg(METHOD_CODE))?;
        let base = geographic(keys, warnings)?;
        let projection = projection(keys, base.unit()?, unit)?;
        let (name, unit, authority) = (quote(name), wkt::length_unit(unit), authority(code));
        Some(format!("PROJCS[{name},{base},{projection},{unit}{authority}]"))
    };
    projected(warnings).or_else(|| {
        let unknown = match (code, keys.epsg(METHOD_CODE).or(keys.epsg(PROJECTION_CODE))) {
            (Some(code), _) => Some(format!("coordinate system, EPSG:{code},")),
            (None, method) => method.map(|method| format!("projection, number {method},")),
        };
        warnings.extend(unknown.map(|what| {
            format!("its {what} is not known here, so any copy but a .tif loses it and keeps only its unit")
        }));
        Some(local(name, unit, code))
    })
}

/// A listed projected system in the unit that the file gives, which may not be the code's own.
fn in_unit(mut system: Node, unit: Option<f64>) -> Option<Node> {
    let own = system.unit()?;
    let Some(unit) = unit.filter(|unit| (unit / own - 1.0).abs() > 1e-9) else {
        return Some(system);
    };
    system.children.retain(|child| !child.is(&["AUTHORITY", "EXTENSION"]));
    *system.values.first_mut()? += &format!(" in units of {unit} m");
    for child in &mut system.children {
        let name = child.name().to_lowercase();
        if child.is(&["UNIT"]) {
            *child = parse_wkt(&wkt::length_unit(unit))?.children.pop()?;
        } else if child.is(&["PARAMETER"])
            && (name.contains("easting") || name.contains("northing"))
        {
            child.values[1] = rounded(child.number(1)? * own / unit).to_string();
        }
    }
    Some(system)
}

fn geographic(keys: &GeoKeys, warnings: &mut Vec<String>) -> Option<Node> {
    let code = keys.epsg(GEOGRAPHIC_CODE);
    let of_datum = || {
        // The code of an older datum is that of its geographic system plus 2000.
        let datum = keys.epsg(DATUM_CODE)?;
        let older = (6001..7000).contains(&datum).then(|| datum - 2000);
        older.or_else(|| catalogue::user_of(&DATUM, datum)?.find(&GEOGRAPHIC)?.epsg())
    };
    let listed = code.or_else(of_datum).and_then(catalogue::horizontal);
    let mut system = match listed.filter(|system| system.is(&GEOGRAPHIC)) {
        Some(listed) => listed,
        None => {
            warnings.extend(code.or(keys.epsg(DATUM_CODE)).map(|code| {
                format!(
                    "its datum, of EPSG:{code}, is not known here, so any copy but a .tif loses it"
                )
            }));
            described(keys)?
        }
    };
    let shift = keys.numbers(DATUM_SHIFT);
    system.set_shift((!shift.is_empty()).then(|| Node::of_shift(shift)));
    Some(system)
}

/// A geographic system that is given by its ellipsoid and its prime meridian.
fn described(keys: &GeoKeys) -> Option<Node> {
    let coded = |key, keyword| catalogue::part(&[keyword], keys.epsg(key)?);
    let radii = match keys.number(SEMI_MAJOR_AXIS) {
        Some(radius) => {
            let inverse = keys.number(INVERSE_FLATTENING).filter(|&inverse| inverse > 1.0);
            let polar = inverse.map(|inverse| radius * (1.0 - 1.0 / inverse));
            [radius, polar.or(keys.number(SEMI_MINOR_AXIS)).unwrap_or(radius)]
        }
        None => coded(ELLIPSOID_CODE, "ELLIPSOID").and_then(|it| it.ellipsoid()).unwrap_or(WGS84),
    };
    let meridian =
        keys.number(PRIME_MERIDIAN).map(|angle| angle * angular_unit(keys)).or_else(|| {
            const GREENWICH: u16 = 8901;
            keys.code(PRIME_MERIDIAN_CODE).filter(|&code| code != GREENWICH)?;
            let listed = coded(PRIME_MERIDIAN_CODE, "PRIMEM")?;
            Some(listed.number(1)? * listed.unit()?)
        });
    // GDAL cites the names as in "GCS Name = Mars|Datum = Mars|Ellipsoid = Mars|".
    let names = ["GCS Name = ", "Datum = ", "Ellipsoid = "].map(|label| {
        let mut parts = keys.text(GEOGRAPHIC_CITATION).unwrap_or_default().split('|');
        parts.find_map(|part| part.strip_prefix(label)).unwrap_or("unknown")
    });
    let mut system = wkt::geographic(names, radii, rounded(meridian.unwrap_or(0.0) / DEGREE))?;
    if angular_unit(keys) != DEGREE {
        let unit = system.children.iter_mut().find(|child| child.is(&["UNIT"]))?;
        unit.values = vec!["unit".into(), angular_unit(keys).to_string()];
    }
    Some(system)
}

/// The radians in a unit of the keys' angles.
fn angular_unit(keys: &GeoKeys) -> f64 {
    match keys.code(ANGULAR_UNIT) {
        Some(9101) => 1.0,
        Some(9103) => DEGREE / 60.0,
        Some(9104) => DEGREE / 3600.0,
        Some(9105 | 9106) => DEGREE * 0.9,
        _ => DEGREE,
    }
}

/// The `PROJECTION` and `PARAMETER` clauses, in units of `angle` radians and `length` metres.
fn projection(keys: &GeoKeys, angle: f64, length: f64) -> Option<String> {
    let Some(method) = keys.code(METHOD_CODE) else {
        return match keys.epsg(PROJECTION_CODE)? {
            // UTM is common, and needs no search of the catalogue.
            utm @ (16001..=16060 | 16101..=16160) => Some(methods::clauses(
                "Transverse_Mercator",
                [
                    ("latitude_of_origin", 0.0),
                    (
                        "central_meridian",
                        rounded((f64::from(utm % 100) * 6.0 - 183.0) * DEGREE / angle),
                    ),
                    ("scale_factor", 0.9996),
                    ("false_easting", 5e5 / length),
                    ("false_northing", if utm > 16100 { 1e7 / length } else { 0.0 }),
                ],
            )),
            code => wkt2::conversion(&catalogue::part(&["CONVERSION"], code)?, angle, length),
        };
    };
    Some(METHODS.iter().find(|known| known.geotiff == method)?.clauses(|parameter| {
        let value = parameter.geotiff.iter().find_map(|&key| keys.number(key))?;
        let is_angle = parameter.quantity == Quantity::Angle;
        Some(if is_angle { rounded(value * angular_unit(keys) / angle) } else { value })
    }))
}
