//! The EPSG catalogue: definitions by their codes, in WKT 1.
//!
//! It joins two tables. The current EPSG Dataset counts first. It leaves out deprecated codes, which
//! files still use, and an older table supplies those.

use super::height_unit::HeightUnit;
use super::proj::{current_wkt, listed, parse_wkt};
use super::vertical::Vertical;
use super::wkt::Node;
use super::wkt2;
use std::ops::RangeInclusive;

/// The codes that EPSG gives to coordinate systems.
const CODES: RangeInclusive<u32> = 2000..=32767;

/// The vertical systems that both tables lack, each with the code of one that has the same datum.
const UNLISTED_DEPTHS: [(u32, &str, u32); 4] = [
    (5614, "KOC WD depth (ft)", 5789),
    (6358, "NAVD88 depth (ftUS)", 6360),
    (8051, "MSL depth (ft)", 8050),
    (8053, "MSL depth (ftUS)", 8052),
];

pub(super) const WEB_MERCATOR: u32 = 3857;

/// A code's definition as a table has it, in either version of WKT.
pub(super) fn text(code: u32) -> Option<&'static str> {
    // WKT 1 has no name for Web Mercator, and the older table has the stand-in that all readers know.
    current_wkt(code).filter(|_| code != WEB_MERCATOR).or_else(|| older(code))
}

/// That table has an empty text for the systems that WKT 1 has no names for.
fn older(code: u32) -> Option<&'static str> {
    listed(code.try_into().ok()?).map(|listed| listed.wkt).filter(|wkt| !wkt.is_empty())
}

/// The PROJ string of a code in the older table.
pub(super) fn proj_string(code: u32) -> Option<&'static str> {
    listed(code.try_into().ok()?).map(|listed| listed.proj4)
}

/// The horizontal system of a code.
pub(super) fn horizontal(code: u32) -> Option<Node> {
    horizontal_in(text(code)?)
}

/// The horizontal system of a whole definition in either version, with its datum shift.
pub(super) fn horizontal_of(root: &Node) -> Option<Node> {
    let given = root.horizontal()?;
    if given.is_classic() {
        return Some(given.clone());
    }
    let mut system =
        given.epsg().and_then(horizontal).or_else(|| wkt2::translated(given, horizontal))?;
    system.set_shift(wkt2::shift(root));
    Some(system)
}

/// The horizontal system in a table's text.
///
/// The older table adds a datum shift to WGS 84 that is no part of the definition. It is removed,
/// since in a file it would keep the reader from choosing the best shift for the place.
pub(super) fn horizontal_in(text: &str) -> Option<Node> {
    let root = parse_wkt(text)?;
    let mut system = wkt2::translated(root.horizontal()?, horizontal)?;
    system.set_shift(None);
    Some(system)
}

/// The datum shift that the older table gives a code.
pub(super) fn usual_shift(code: u32) -> Option<Vec<f64>> {
    parse_wkt(older(code)?)?.shift()
}

/// The vertical system that has this code, or that is a part of the compound system that has it.
pub(super) fn vertical(code: u32) -> Option<Vertical> {
    let Some(&(_, name, relative)) = UNLISTED_DEPTHS.iter().find(|depths| depths.0 == code) else {
        return Vertical::within(&parse_wkt(text(code)?)?);
    };
    let relative = vertical(relative)?;
    let unit = if name.ends_with("(ft)") { HeightUnit::Foot.metres() } else { relative.unit };
    Some(Vertical { name: name.into(), epsg: Some(code), unit, is_depth: true, ..relative })
}

/// The codes and texts to search: first the older table, whose names ESRI's resemble and which
/// needs no unpacking, and then what only the current one has.
pub(super) fn tables() -> [Box<dyn Iterator<Item = (u32, &'static str)>>; 2] {
    let recent = CODES.filter(|&code| older(code).is_none());
    [
        Box::new(CODES.filter_map(|code| Some((code, older(code)?)))),
        Box::new(recent.filter_map(|code| Some((code, current_wkt(code)?)))),
    ]
}

/// A system that uses the datum, ellipsoid, prime meridian, unit or conversion with this code, as
/// WKT 2. Neither table lists those on their own.
pub(super) fn user_of(keywords: &[&str], code: u32) -> Option<Node> {
    let id = format!("ID[\"EPSG\",{code}]");
    let candidates = CODES.filter_map(current_wkt).filter(|wkt| wkt.contains(&id));
    candidates.filter_map(parse_wkt).find(|root| root.find_coded(keywords, code).is_some())
}

/// The part that [`user_of`] looks for.
pub(super) fn part(keywords: &[&str], code: u32) -> Option<Node> {
    user_of(keywords, code)?.find_coded(keywords, code).cloned()
}
