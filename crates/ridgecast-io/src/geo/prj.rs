//! ESRI's `.prj` side file, which gives a raster its coordinate system.

use super::{Crs, HeightUnit, Place};
use crate::error::Fault;
use crate::source::Files;
use std::collections::HashMap;
use std::path::Path;

/// Fills in the system and the unit of heights, if `raster` has such a file.
pub(crate) fn read_beside(
    files: &Files<'_>,
    raster: &Path,
    place: &mut Place,
    warnings: &mut Vec<String>,
) -> Result<(), Fault> {
    let Some((path, text)) = files.read_beside(raster, "prj")? else { return Ok(()) };
    if text.trim().is_empty() {
        let name = path.file_name().unwrap_or_default().display();
        warnings.push(format!("{name} is empty, so it has no coordinate system"));
        return Ok(());
    }
    Crs::require_feature().map_err(|fault| fault.within(path.display()))?;
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let parsed = lines.collect::<String>().parse().ok().map(|crs: Crs| (crs.height_unit(), crs));
    let (height_unit, crs) = parsed.or_else(|| from_arc_info(&text)).ok_or_else(|| {
        Fault::new(format!(
            "{} beside it is not a coordinate system that is known here; name the system, as in --crs EPSG:32611",
            path.display()
        ))
    })?;
    (place.crs, place.height_unit) = (Some(crs), place.height_unit.or(height_unit));
    Ok(())
}

/// Parses ArcInfo's older form, which has a keyword and a value on each line.
fn from_arc_info(text: &str) -> Option<(Option<HeightUnit>, Crs)> {
    let text = text.to_ascii_lowercase();
    let pairs = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    let values: HashMap<_, _> = pairs.map(|(key, value)| (key, value.trim())).collect();
    let (geographic, zone_zero, last_zone) = match *values.get("datum").or(values.get("spheroid"))?
    {
        "wgs84" | "wge" => (4326, 32600, 60),
        "nad83" | "nar_c" => (4269, 26900, 23),
        "nad27" | "nas_c" => (4267, 26700, 22),
        _ => return None,
    };
    let shift = |key: &str| values.get(key).map_or(Ok(0.0), |value| value.parse::<f64>());
    let code = match (*values.get("projection")?, values.get("units").copied()) {
        ("geographic", None | Some("dd")) => geographic,
        ("utm", None | Some("meters"))
            if shift("xshift") == Ok(0.0) && shift("yshift") == Ok(0.0) =>
        {
            let zone = values.get("zone")?.parse().ok();
            zone_zero + zone.filter(|zone: &u32| (1..=last_zone).contains(zone))?
        }
        _ => return None,
    };
    Some((values.get("zunits").and_then(|unit| unit.parse().ok()), Crs::from_epsg(code)?))
}
