//! A continent's rivers as GeoJSON lines.

use super::job::Job;
use crate::elevation::Heights;
use crate::error::{Fault, FileError};
use ridgecast::{River, RiverPoint};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;

/// In square metres. In a temperate climate, smaller valleys are dry.
const USUAL_LEAST_CATCHMENT: f64 = 1e6;

pub(super) fn write(
    job: &mut Job<'_>,
    path: &Path,
    heights: &Heights<'_>,
) -> Result<(), FileError> {
    let window = heights.window().filter(|(terrain, _)| terrain.recipe().continent.is_some());
    let (terrain, region) = window.ok_or_else(|| {
        Fault::bad_argument("a .geojson file holds rivers, which only the landscape continent has")
            .in_file(path)
    })?;
    let least = job.options.least_catchment.unwrap_or(USUAL_LEAST_CATCHMENT);
    let rivers = terrain.rivers(region, least).map_err(|error| Fault::from(error).in_file(path))?;

    // A sketch with a coordinate system gives the window a place in that system.
    let (own, placed) = (terrain.lattice(), heights.place().lattice());
    let corner = own.position(region.origin());
    let position = |point: &RiverPoint| {
        let metres = point.position.to_array();
        let [x, y] = [0, 1].map(|axis| match heights.place().crs {
            None => metres[axis],
            Some(_) => {
                let cells = (metres[axis] - corner[axis]) / own.cell_size()[axis];
                placed.origin()[axis] + cells * placed.cell_size()[axis]
            }
        });
        json!([x, y, shortest(metres[2] as f32)])
    };
    // GeoJSON's own coordinates are degrees. GDAL reads any other system from this older member.
    let crs = heights.place().crs.as_ref().map(|crs| {
        let name =
            crs.epsg().map_or(crs.wkt().to_owned(), |code| format!("urn:ogc:def:crs:EPSG::{code}"));
        format!(r#""crs":{},"#, json!({ "type": "name", "properties": { "name": name } }))
    });
    job.files.add(path, |out| {
        write!(out, r#"{{"type":"FeatureCollection",{}"features":["#, crs.unwrap_or_default())?;
        for (number, river) in rivers.iter().enumerate() {
            write!(out, "{}\n{}", if number > 0 { "," } else { "" }, feature(river, &position))?;
        }
        writeln!(out, "\n]}}")
    })?;
    job.warn(rivers.is_empty().then(|| "the window has no river of that catchment".to_owned()));
    job.written.size = Some(region.size());
    Ok(())
}

fn feature(river: &River, position: &dyn Fn(&RiverPoint) -> Value) -> Value {
    let each =
        |value: &dyn Fn(&RiverPoint) -> Value| river.points.iter().map(value).collect::<Value>();
    // The last point belongs to the river that this one joins.
    let outlet = river.points[river.points.len() - 2];
    json!({
        "type": "Feature",
        "properties": {
            "width": shortest(outlet.width),
            "catchment": shortest(outlet.catchment),
            "widths": each(&|point| shortest(point.width)),
        },
        "geometry": { "type": "LineString", "coordinates": each(position) },
    })
}

/// Without the digits that widening to `f64` would add.
fn shortest(value: f32) -> Value {
    value.to_string().parse().unwrap_or(f64::from(value)).into()
}
