//! Stands in for `proj.rs` when the feature `crs` is off. No definition parses, so no `Crs` can exist.

use super::wkt::Node;

pub(super) struct Listed {
    pub proj4: &'static str,
    pub wkt: &'static str,
}

pub(super) fn listed(_code: u16) -> Option<Listed> {
    None
}

pub(super) fn current_wkt(_code: u32) -> Option<&'static str> {
    None
}

pub(super) fn parse_wkt(_text: &str) -> Option<Node> {
    None
}

pub(super) fn proj_string(_wkt: &str) -> Option<String> {
    None
}

pub(super) enum Projection {}

impl Projection {
    pub fn new(_definition: &str, _ellipsoid: [f64; 2]) -> Option<Self> {
        None
    }

    pub fn is_cylindrical(&self) -> bool {
        match *self {}
    }

    pub fn position(&self, _angles: [f64; 2]) -> Option<[f64; 2]> {
        match *self {}
    }

    pub fn longitude_and_latitude(&self, _position: [f64; 2]) -> Option<[f64; 2]> {
        match *self {}
    }
}

pub(super) enum Datum {}

impl Datum {
    pub fn new(_ellipsoid: [f64; 2], _shift: &[f64]) -> Option<Self> {
        None
    }

    pub fn shifted(&self, _other: &Self, _angles: [f64; 2]) -> Option<[f64; 2]> {
        match *self {}
    }
}
