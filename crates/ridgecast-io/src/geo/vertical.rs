//! Vertical coordinate systems: the surface that heights or depths count from, and their unit.

use super::height_unit::HeightUnit;
use super::wkt::{Node, VERTICAL, authority, length_unit, quote};

const UNKNOWN: &str = "unknown";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Vertical {
    pub name: String,
    pub epsg: Option<u32>,
    pub datum: String,
    pub datum_epsg: Option<u32>,
    /// In metres.
    pub unit: f64,
    pub is_depth: bool,
}

impl Vertical {
    /// Heights in this unit above a surface that is not known.
    pub fn of_unit(unit: f64) -> Self {
        let (name, datum) = (UNKNOWN.into(), UNKNOWN.into());
        Self { name, epsg: None, datum, datum_epsg: None, unit, is_depth: false }
    }

    /// The vertical part of a definition in any dialect.
    pub fn within(root: &Node) -> Option<Self> {
        let system = root.find(&VERTICAL)?;
        let datum = system.find(&["VERT_DATUM", "VDATUM", "VERTICALDATUM", "ENSEMBLE", "DATUM"]);
        let points_down =
            |axis: &Node| axis.values.get(1).is_some_and(|way| way.eq_ignore_ascii_case("down"));
        let is_reversed = |parameter: &Node| {
            parameter.name().eq_ignore_ascii_case("direction") && parameter.number(1) == Some(-1.0)
        };
        Some(Self {
            name: system.name().into(),
            epsg: system.epsg(),
            datum: datum.map_or(UNKNOWN, Node::name).into(),
            datum_epsg: datum.and_then(Node::epsg),
            unit: system.unit()?,
            is_depth: system.children(&["AXIS"]).any(points_down)
                || system.children(&["PARAMETER"]).any(is_reversed),
        })
    }

    /// Whether it says more than a unit and a direction.
    pub fn has_datum(&self) -> bool {
        self.epsg.or(self.datum_epsg).is_some() || !self.datum.eq_ignore_ascii_case(UNKNOWN)
    }

    /// The system with the same datum in which heights count upward in `unit`.
    pub fn counting(&self, unit: HeightUnit) -> Self {
        if !self.is_depth && HeightUnit::of_length(self.unit) == Some(unit) {
            return self.clone();
        }
        Self {
            name: format!("{} height ({})", self.datum, unit.name()),
            epsg: None,
            unit: unit.metres(),
            is_depth: false,
            ..self.clone()
        }
    }

    /// The definition in WKT 1.
    pub fn wkt(&self) -> String {
        /// WKT 1's code for a datum that follows the geoid.
        const GEOID: u32 = 2005;
        format!(
            "VERT_CS[{},VERT_DATUM[{},{GEOID}{}],{},AXIS[{}]{}]",
            quote(&self.name),
            quote(&self.datum),
            authority(self.datum_epsg),
            length_unit(self.unit),
            if self.is_depth { "\"Depth\",DOWN" } else { "\"Up\",UP" },
            authority(self.epsg),
        )
    }

    /// The definition in ESRI's dialect.
    pub fn esri_wkt(&self) -> String {
        format!(
            "VERTCS[{},VDATUM[{}{}],PARAMETER[\"Vertical_Shift\",0.0],PARAMETER[\"Direction\",{}],{}{}]",
            quote(&self.name),
            quote(&self.datum),
            authority(self.datum_epsg),
            if self.is_depth { "-1.0" } else { "1.0" },
            length_unit(self.unit),
            authority(self.epsg),
        )
    }
}
