//! A table of sites before its cells are interpreted.

use crate::error::Fault;
use crate::geo::Crs;
use std::fmt;

pub(super) struct RawTable {
    pub header: Vec<String>,
    pub header_place: Place,
    pub rows: Vec<Row>,
    /// The decimal mark, unless a number shows another.
    pub usual_mark: char,
    /// Whether the positions are in the rows' geometry, and not in their cells.
    pub has_geometry: bool,
    /// The system that the file itself names.
    pub crs: Option<Crs>,
    pub warnings: Vec<String>,
}

pub(super) struct Row {
    pub place: Place,
    /// Or what is wrong with the row.
    pub cells: Result<csv::StringRecord, String>,
    /// A feature's points.
    pub positions: Vec<[f64; 2]>,
}

impl Row {
    pub fn cell(&self, at: usize) -> &str {
        self.cells.as_ref().ok().and_then(|cells| cells.get(at)).unwrap_or("")
    }
}

/// Where something stands in the file, counted from 1.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(usize),
    Feature(usize),
    Properties,
}

impl Place {
    pub fn fault(self, cause: String) -> Fault {
        match self {
            Self::Line(line) => Fault::new(cause).on_line(line),
            _ => Fault::new(cause).within(self),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Feature(number) => write!(formatter, "feature {number}"),
            Self::Properties => formatter.write_str("its properties"),
        }
    }
}
