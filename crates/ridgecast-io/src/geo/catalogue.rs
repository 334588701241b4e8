//! The EPSG catalogue: definitions by their codes, in WKT 1.
//!
//! It joins two tables. The current EPSG Dataset leaves out deprecated codes, which files still use,
//! and the table that has those lacks the recent codes and the vertical systems.

use super::proj::{current_wkt, listed, parse_wkt};
use super::vertical::Vertical;
use super::wkt::Node;
use super::wkt2;
use std::ops::RangeInclusive;

/// The codes that EPSG gives to coordinate systems.
const CODES: RangeInclusive<u32> = 2000..=32767;

/// A code's definition as a table has it, in either version of WKT.
pub(super) fn text(code: u32) -> Option<&'static str> {
    older(code).or_else(|| current_wkt(code))
}

fn older(code: u32) -> Option<&'static str> {
    listed(code.try_into().ok()?).map(|listed| listed.wkt)
}

/// The PROJ string of a code in the older table.
pub(super) fn proj_string(code: u32) -> Option<&'static str> {
    listed(code.try_into().ok()?).map(|listed| listed.proj4)
}

/// The horizontal system of a code.
///
/// The older table adds a datum shift to WGS 84 that is no part of the definition. It is removed,
/// since in a file it would keep the reader from choosing the best shift for the place.
pub(super) fn horizontal(code: u32) -> Option<Node> {
    let root = parse_wkt(text(code)?)?;
    let mut system = wkt2::translated(root.horizontal()?)?;
    system.set_shift(None);
    Some(system)
}

/// The datum shift that the older table gives a code.
pub(super) fn usual_shift(code: u32) -> Option<Vec<f64>> {
    parse_wkt(older(code)?)?.shift()
}

/// The vertical system that has this code, or that is a part of the compound system that has it.
pub(super) fn vertical(code: u32) -> Option<Vertical> {
    Vertical::within(&parse_wkt(text(code)?)?)
}

/// Whether a code is that of a geographic system with ellipsoidal heights.
pub(super) fn is_three_dimensional(code: u32) -> bool {
    text(code).is_some_and(|wkt| wkt.starts_with("GEOGCRS") && wkt.contains("CS[ellipsoidal,3"))
}

/// The codes and texts of the older table, and of what only the current one has. The current one is
/// unpacked only as far as it is read.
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
