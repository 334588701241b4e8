//! GeoJSON (RFC 7946) as a table: a row for each feature, and a column for each property.

use super::raw::{Place, RawTable, Row};
use crate::error::{Fault, quoted};
use crate::geo::Crs;
use serde_json::Value;
use std::collections::HashMap;

/// Features may each have properties of their own, and every row gets a cell for all of them.
const MOST_COLUMNS: usize = 1024;

pub(super) fn read(text: &str, ends: usize) -> Result<RawTable, Fault> {
    let root: Value = serde_json::from_str(text)
        .map_err(|error| Fault::damaged("GeoJSON", &error).on_line(error.line()))?;
    let features = match (root["type"].as_str(), &root["features"]) {
        (Some("FeatureCollection"), Value::Array(features)) => &features[..],
        (Some("FeatureCollection") | None, _) => {
            return Err(Fault::new(
                "it is JSON but not GeoJSON, which has a type and a list of features",
            ));
        }
        _ => std::slice::from_ref(&root),
    };
    let (mut header, mut columns) = (Vec::new(), HashMap::new());
    let mut rows = Vec::new();
    for (number, feature) in (1..).zip(features) {
        let mut cells = Vec::new();
        for (name, value) in feature["properties"].as_object().into_iter().flatten() {
            let at = *columns.entry(name).or_insert_with(|| {
                header.push(name.clone());
                header.len() - 1
            });
            if at == MOST_COLUMNS {
                return Err(Fault::new(format!(
                    "its features have more than {MOST_COLUMNS} properties, which is the limit"
                )));
            }
            cells.resize(cells.len().max(at + 1), String::new());
            cells[at] = match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
        }
        let geometry = if feature["type"] == "Feature" { &feature["geometry"] } else { feature };
        let (positions, place) = (positions_of(geometry, ends), Place::Feature(number));
        rows.push(Row {
            place,
            cells: positions.clone().map(|_| cells.into()),
            positions: positions.unwrap_or_default(),
        });
    }
    let (crs, warnings) = (crs_of(&root["crs"])?, Vec::new());
    Ok(RawTable {
        header,
        header_place: Place::Properties,
        rows,
        usual_mark: '.',
        has_geometry: true,
        crs,
        warnings,
    })
}

fn positions_of(geometry: &Value, ends: usize) -> Result<Vec<[f64; 2]>, String> {
    let wanted = if ends == 1 { "one point" } else { "a line of two points" };
    let (kind, coordinates) = (geometry["type"].as_str(), &geometry["coordinates"]);
    let points = match (kind, coordinates.as_array().map(Vec::as_slice)) {
        (Some("Point"), Some(_)) => std::slice::from_ref(coordinates),
        (Some("MultiPoint" | "LineString"), Some(points)) => points,
        (Some("MultiLineString"), Some([Value::Array(points)])) => points,
        (Some(kind), _) => {
            return Err(format!("its geometry is a {}; give {wanted}", quoted(kind)));
        }
        (None, _) => return Err(format!("it has no geometry; give {wanted}")),
    };
    if points.len() != ends {
        return Err(format!(
            "its geometry has {} point{}; give {wanted}",
            points.len(),
            if points.len() == 1 { "" } else { "s" }
        ));
    }
    let position = |point: &Value| point[0].as_f64().zip(point[1].as_f64()).map(Into::into);
    points
        .iter()
        .map(position)
        .collect::<Option<_>>()
        .ok_or_else(|| "a point needs two numbers".to_owned())
}

/// The standard has dropped this member, but GDAL and QGIS write it for any system other than WGS 84.
fn crs_of(member: &Value) -> Result<Option<Crs>, Fault> {
    match member["properties"]["name"].as_str() {
        None => Ok(None),
        Some(name) if name.ends_with("CRS84") => Ok(Crs::from_epsg(4326)),
        Some(name) => name.parse().map(Some).map_err(|error| Fault::from(error).within("its crs")),
    }
}
