//! Translates a grid mapping of the CF conventions (appendix F) to a coordinate system.

use super::methods::{METHODS, Quantity};
use super::wkt::{Node, WGS84, geographic, local, quote};
use super::{Crs, catalogue};
use std::collections::BTreeMap;

/// The system, in metres or degrees, of the mapping with this `grid_mapping_name` and these numeric
/// attributes. `unit` is the metres in a unit of the coordinates, in which a false origin is given.
///
/// A projection that is not known gives a local system, and the warning that says so.
///
/// # Errors
/// If the grid's pole is rotated, or the numbers describe no system.
pub fn crs_of_grid_mapping(
    name: &str,
    numbers: &BTreeMap<String, Vec<f64>>,
    unit: f64,
) -> Result<(Crs, Option<String>), String> {
    let all = |key: &str| numbers.get(key).map_or(&[][..], Vec::as_slice);
    let first = |key: &str| all(key).first().copied();
    let base = base(&first, all("towgs84"));
    let method = METHODS.iter().find(|method| method.cf == name && !name.is_empty());
    let (wkt, warning) = match (name, method) {
        ("latitude_longitude", _) => (base, None),
        ("rotated_latitude_longitude", _) => {
            return Err("its grid has a rotated pole; reproject it first".into());
        }
        (_, None) => (
            Some(local(name, 1.0, None)),
            Some(format!(
                "its grid mapping, {}, is not known here, so only the size of its cells is kept",
                quote(name)
            )),
        ),
        (_, Some(method)) => {
            let (parallels, is_polar) = (all("standard_parallel"), name == "polar_stereographic");
            let projection = method.clauses(|parameter| match parameter.name {
                // WKT 1 keeps the latitude of true scale in the place of the pole.
                "latitude_of_origin" if is_polar && !parallels.is_empty() => Some(parallels[0]),
                "standard_parallel_1" if is_polar => None,
                "latitude_of_origin" if name == "lambert_conformal_conic" => {
                    first("latitude_of_projection_origin").or(parallels.first().copied())
                }
                // A cone with one parallel is one with two that coincide.
                "standard_parallel_2" if name.contains("conic") => parallels.last().copied(),
                _ => {
                    let value = parameter.cf.iter().find_map(|key| first(key))?;
                    Some(if parameter.quantity == Quantity::Length { value * unit } else { value })
                }
            });
            let system = |base| format!("PROJCS[\"{name}\",{base},{projection},UNIT[\"metre\",1]]");
            (base.map(system), None)
        }
    };
    let crs = wkt.as_deref().and_then(Crs::from_wkt);
    let crs =
        crs.ok_or_else(|| format!("its grid mapping has numbers out of range: {numbers:?}"))?;
    Ok((crs, warning))
}

/// The geographic system. A mapping names no datum, so WGS 84's ellipsoid stands for that datum.
fn base(number: &dyn Fn(&str) -> Option<f64>, shift: &[f64]) -> Option<String> {
    let radius = number("earth_radius").or(number("semi_major_axis"));
    let flattened = number("inverse_flattening")
        .filter(|&inverse| inverse > 1.0)
        .and_then(|inverse| Some(radius? * (1.0 - 1.0 / inverse)));
    let radii = radius.map_or(WGS84, |radius| {
        [radius, flattened.or(number("semi_minor_axis")).unwrap_or(radius)]
    });
    let meridian = number("longitude_of_prime_meridian").unwrap_or(0.0);
    let is_wgs84 = (0..2).all(|axis| (radii[axis] - WGS84[axis]).abs() < 1e-5);
    let mut system = match is_wgs84 && meridian == 0.0 && shift.iter().all(|&term| term == 0.0) {
        true => return Some(catalogue::horizontal(4326)?.to_string()),
        false => geographic(["unknown"; 3], radii, meridian)?,
    };
    system.set_shift((!shift.is_empty()).then(|| Node::of_shift(shift)));
    Some(system.to_string())
}
