//! Writes the results of sight lines, as CSV or as GeoJSON.

use crate::tables::end_row;
use ridgecast_io::{Crs, Observer};
use ridgecast_sight::SightLine;
use serde_json::json;
use std::io::{self, Write};

fn result_of(line: &SightLine) -> &'static str {
    line.is_visible.map_or("unknown", |is_visible| if is_visible { "visible" } else { "hidden" })
}

fn blocker_of(line: &SightLine) -> [Option<f64>; 3] {
    line.blocker.map_or([None; 3], |point| point.to_array().map(Some))
}

pub fn write_rows(out: &mut dyn Write, lines: &[SightLine], has_fresnel: bool) -> io::Result<()> {
    writeln!(out, "pair,result,clearance,x,y,z{}", if has_fresnel { ",fresnel" } else { "" })?;
    for (pair, line) in lines.iter().enumerate() {
        let [x, y, z] = blocker_of(line);
        write!(out, "{pair},{}", result_of(line))?;
        end_row(
            out,
            [line.clearance, x, y, z].into_iter().chain(has_fresnel.then_some(line.fresnel)),
        )?;
    }
    Ok(())
}

/// Writes each sight line as a feature, in the map's own coordinates. Any system other than
/// GeoJSON's default, EPSG:4326, is named in a `crs` member, which GDAL reads.
pub fn write_geojson(
    out: &mut dyn Write,
    pairs: &[[Observer; 2]],
    lines: &[SightLine],
    crs: Option<&Crs>,
) -> io::Result<()> {
    write!(out, r#"{{"type":"FeatureCollection","#)?;
    if let Some(crs) = crs.filter(|crs| crs.epsg() != Some(4326)) {
        write!(
            out,
            r#""crs":{},"#,
            json!({"type": "name", "properties": {"name": String::from(crs.clone())}})
        )?;
    }
    write!(out, r#""features":["#)?;
    for (pair, (ends, line)) in pairs.iter().zip(lines).enumerate() {
        let [x, y, z] = blocker_of(line);
        let geometry = json!({"type": "LineString", "coordinates": ends.map(|end| end.position)});
        let properties = json!({
            "pair": pair, "result": result_of(line), "distance": line.distance,
            "clearance": line.clearance, "x": x, "y": y, "z": z, "fresnel": line.fresnel,
        });
        let feature = json!({"type": "Feature", "geometry": geometry, "properties": properties});
        write!(out, "{}\n{feature}", if pair == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n]}}")
}
