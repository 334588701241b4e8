//! Translates WKT 2 (ISO 19162) to WKT 1, the only version that `.prj` and LAS files may hold.

use super::methods::{self, METHODS, Quantity};
use super::proj::{current_wkt, parse_wkt};
use super::wkt::{DATUM, DEGREE, GEOGRAPHIC, Node, authority, local, quote, rounded};

/// A geographic, projected or local system in WKT 1. A geographic one loses its axis of heights.
/// `listed` gives the system of an EPSG code.
pub(super) fn translated(system: &Node, listed: fn(u32) -> Option<Node>) -> Option<Node> {
    let text = match system.keyword.as_str() {
        _ if system.is_classic() => return Some(system.clone()),
        "ENGCRS" => local(system.name(), system.unit()?, system.epsg()),
        "PROJCRS" => projected(system, listed)?,
        _ if system.child(&["CS"])?.name().eq_ignore_ascii_case("ellipsoidal") => {
            geographic(system)?
        }
        _ => return None,
    };
    parse_wkt(&text)?.children.pop()
}

/// Whether a code is that of a geographic system with ellipsoidal heights.
pub(super) fn is_three_dimensional(code: u32) -> bool {
    current_wkt(code)
        .is_some_and(|wkt| wkt.starts_with("GEOGCRS") && wkt.contains("CS[ellipsoidal,3"))
}

fn geographic(system: &Node) -> Option<String> {
    let (datum, [equatorial, _]) = (system.find(&DATUM)?, system.ellipsoid()?);
    let (ellipsoid, meridian) = (datum.find(&["ELLIPSOID", "SPHEROID"])?, system.find(&["PRIMEM"]));
    let unit =
        system.unit().map_or(DEGREE, |unit| if is_near(unit, DEGREE) { DEGREE } else { unit });
    let degrees =
        meridian.and_then(|node| Some(node.number(1)? * node.unit().unwrap_or(unit) / DEGREE));
    // EPSG rounds meridians as radians, but PROJ knows that of Paris only by its exact seconds of arc.
    let degrees = (degrees.unwrap_or(0.0) * 3.6e6).round() / 3.6e6;
    let datum_name = match datum.name().trim_end_matches(" ensemble") {
        "World Geodetic System 1984" => "WGS_1984".to_owned(),
        name => name.replace(' ', "_"),
    };
    let is_plain = |&code: &u32| !is_three_dimensional(code) && !system.is_derived();
    Some(format!(
        "GEOGCS[{},DATUM[{},SPHEROID[{},{equatorial},{}{}]{}],PRIMEM[{},{}],UNIT[{},{unit}]{}{}]",
        quote(system.name()),
        quote(&datum_name),
        quote(ellipsoid.name()),
        ellipsoid.number(2)?,
        authority(ellipsoid.epsg()),
        authority(datum.epsg()),
        quote(meridian.map_or("Greenwich", Node::name)),
        rounded(degrees),
        quote(system.unit_node().map_or("degree", Node::name)),
        axes(system),
        authority(system.epsg().filter(is_plain)),
    ))
}

/// The clauses of the two horizontal axes. Without their order and directions, PROJ does not take a
/// definition for that of its code.
fn axes(system: &Node) -> String {
    let axis = |axis: &Node| {
        let name = match axis.name().split('(').next()?.trim().to_lowercase() {
            name if name.is_empty() => format!("{}ing", axis.values.get(1)?.to_lowercase()),
            name => name.trim_start_matches("geodetic ").to_owned(),
        };
        let (first, rest) = name.split_at_checked(1)?;
        let name = quote(&(first.to_uppercase() + rest));
        let direction = axis.values.get(1)?.to_uppercase();
        let is_level = ["EAST", "NORTH", "WEST", "SOUTH"].contains(&direction.as_str());
        is_level.then(|| format!(",AXIS[{name},{direction}]"))
    };
    let axes: Vec<_> = system.children(&["AXIS"]).filter_map(axis).collect();
    if axes.len() == 2 { axes.concat() } else { String::new() }
}

fn is_near(one: f64, other: f64) -> bool {
    (one / other - 1.0).abs() < 1e-10
}

fn projected(system: &Node, listed: fn(u32) -> Option<Node>) -> Option<String> {
    let base = system.child(&GEOGRAPHIC)?;
    let mut base = match base.epsg().and_then(listed) {
        Some(listed) => listed,
        None => parse_wkt(&geographic(base)?)?.children.pop()?,
    };
    base.children.retain(|child| !child.is(&["AXIS"]));
    Some(format!(
        "PROJCS[{},{base},{},UNIT[{},{}]{}{}]",
        quote(system.name()),
        conversion(system.child(&["CONVERSION"])?, base.unit()?, system.unit()?)?,
        quote(system.unit_node()?.name()),
        system.unit()?,
        axes(system),
        authority(system.epsg()),
    ))
}

/// The `PROJECTION` and `PARAMETER` clauses for a `CONVERSION`. WKT 1 has no units there, so the
/// values are converted to the system's own: `angle` radians and `length` metres.
pub(super) fn conversion(conversion: &Node, angle: f64, length: f64) -> Option<String> {
    let name = conversion.child(&["METHOD", "PROJECTION"])?.name();
    let value = |parameter: &Node, quantity| {
        let own = match quantity {
            Quantity::Angle => angle,
            Quantity::Length => length,
            Quantity::Ratio => 1.0,
        };
        let factor = parameter.unit().filter(|&unit| !is_near(unit, own)).map(|unit| unit / own);
        parameter.number(1).map(|value| factor.map_or(value, |factor| rounded(value * factor)))
    };
    let is_among =
        |names: &[&str], name: &str| names.iter().any(|it| it.eq_ignore_ascii_case(name));
    if let Some(method) = METHODS.iter().find(|method| is_among(method.wkt2, name)) {
        return Some(method.clauses(|wanted| {
            let mut given = conversion.children(&["PARAMETER"]);
            value(given.find(|each| is_among(wanted.wkt2, each.name()))?, wanted.quantity)
        }));
    }
    // WKT 1 has no name for this method, but PROJ also takes EPSG's names there.
    let parameters = conversion.children(&["PARAMETER"]).filter_map(|parameter| {
        let quantity = match parameter.unit_node().map(|unit| unit.keyword.as_str()) {
            Some("ANGLEUNIT") => Quantity::Angle,
            Some("LENGTHUNIT") => Quantity::Length,
            _ => Quantity::Ratio,
        };
        Some((parameter.name(), value(parameter, quantity)?))
    });
    Some(methods::clauses(name, parameters))
}

/// The clause of WKT 1 for the transformation to WGS 84 that a `BOUNDCRS` adds to the horizontal
/// system: a Helmert transformation, or the name of a grid file.
pub(super) fn shift(root: &Node) -> Option<Node> {
    const HELMERT: [&str; 7] = [
        "X-axis translation",
        "Y-axis translation",
        "Z-axis translation",
        "X-axis rotation",
        "Y-axis rotation",
        "Z-axis rotation",
        "Scale difference",
    ];
    let bound = root.find(&["BOUNDCRS"])?;
    bound.child(&["SOURCECRS"])?.horizontal()?;
    let transformation = bound.child(&["ABRIDGEDTRANSFORMATION"])?;
    if let Some(file) = transformation.child(&["PARAMETERFILE"]) {
        let values = vec!["PROJ4_GRIDS".into(), file.values.get(1)?.clone()];
        return Some(Node { keyword: "EXTENSION".into(), values, children: Vec::new() });
    }
    let mut values = HELMERT.map(|name| {
        let mut parameters = transformation.children(&["PARAMETER"]);
        parameters.find(|each| each.name().eq_ignore_ascii_case(name))?.number(1)
    });
    values[0]?;
    // WKT 1 takes the scale in parts per million, and the rotations of the position vector.
    values[6] = values[6].map(|factor| ((factor - 1.0) * 1e12).round() / 1e6);
    if transformation.child(&["METHOD"])?.name().to_lowercase().contains("frame") {
        values[3..6].iter_mut().flatten().for_each(|angle| *angle = -*angle);
    }
    Some(Node::of_shift(&values.map(Option::unwrap_or_default)))
}
