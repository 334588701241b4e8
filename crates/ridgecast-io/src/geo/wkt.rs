//! Well-known text (WKT) as a tree, in its OGC, ESRI and ISO dialects.

use super::height_unit::HeightUnit;
use std::fmt;

pub(super) const GEOGRAPHIC: [&str; 5] =
    ["GEOGCS", "GEOGCRS", "GEODCRS", "BASEGEOGCRS", "BASEGEODCRS"];
pub(super) const DATUM: [&str; 2] = ["DATUM", "ENSEMBLE"];
const PLANE: [&str; 4] = ["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"];
pub(super) const VERTICAL: [&str; 3] = ["VERT_CS", "VERTCS", "VERTCRS"];

/// A degree in radians, to the digits that well-known text has for it.
pub(super) const DEGREE: f64 = 0.017_453_292_519_943_3;
/// The equatorial and the polar radius.
pub(super) const WGS84: [f64; 2] = [6_378_137.0, 6_356_752.314_245_179];

/// `KEYWORD[values…, children…]`.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub keyword: String,
    pub values: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
    fn new(keyword: &str, values: &[&dyn fmt::Display], children: Vec<Self>) -> Self {
        let values = values.iter().map(ToString::to_string).collect();
        Self { keyword: keyword.into(), values, children }
    }

    /// The clause for a Helmert transformation to WGS 84, of three or seven parameters.
    pub fn of_shift(parameters: &[f64]) -> Self {
        let values = parameters.iter().chain(&[0.0; 7]).take(7).map(f64::to_string).collect();
        Self { keyword: "TOWGS84".into(), values, children: Vec::new() }
    }

    pub fn is(&self, keywords: &[&str]) -> bool {
        keywords.contains(&self.keyword.as_str())
    }

    pub fn name(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    pub fn children(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| child.is(keywords))
    }

    /// The first node with one of these keywords, searching depth first.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        match self.is(keywords) {
            true => Some(self),
            false => self.children.iter().find_map(|child| child.find(keywords)),
        }
    }

    /// As [`find`](Self::find), for a node that has this EPSG code.
    pub fn find_coded(&self, keywords: &[&str], code: u32) -> Option<&Self> {
        match self.is(keywords) && self.epsg() == Some(code) {
            true => Some(self),
            false => self.children.iter().find_map(|child| child.find_coded(keywords, code)),
        }
    }

    pub fn horizontal(&self) -> Option<&Self> {
        self.find(&[&GEOGRAPHIC[..], &PLANE].concat())
    }

    /// Whether this horizontal system is in WKT 1.
    pub fn is_classic(&self) -> bool {
        self.is(&["GEOGCS", "PROJCS", "LOCAL_CS"])
    }

    /// Whether this geographic system is derived from another, as by rotating its pole.
    pub fn is_derived(&self) -> bool {
        self.child(&["DERIVINGCONVERSION"]).is_some()
    }

    pub fn unit_node(&self) -> Option<&Self> {
        const UNITS: [&str; 3] = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
        self.child(&UNITS).or_else(|| self.child(&["AXIS"])?.child(&UNITS))
    }

    /// The size of this system's unit, in metres or radians.
    pub fn unit(&self) -> Option<f64> {
        self.unit_node()?.number(1).filter(|&size| size > 0.0)
    }

    /// The seven parameters of the datum's shift to WGS 84, if it has one.
    pub fn shift(&self) -> Option<Vec<f64>> {
        let shift = self.find(&["TOWGS84"])?;
        Some((0..7).map(|index| shift.number(index).unwrap_or(0.0)).collect())
    }

    /// Replaces the datum's shift to WGS 84, in a system of WKT 1.
    pub fn set_shift(&mut self, shift: Option<Self>) {
        if self.is(&["DATUM"]) {
            self.children.retain(|child| !child.is(&["TOWGS84"]));
            let after_the_ellipsoid = self.children.len().min(1);
            self.children.splice(after_the_ellipsoid..after_the_ellipsoid, shift);
        } else if let Some(child) = self.children.iter_mut().find(|it| it.is(&["GEOGCS", "DATUM"]))
        {
            child.set_shift(shift);
        }
    }

    pub fn epsg(&self) -> Option<u32> {
        let id = self.child(&["AUTHORITY", "ID"])?;
        id.values.get(1).filter(|_| id.name().eq_ignore_ascii_case("EPSG"))?.parse().ok()
    }

    /// The equatorial and polar radius.
    pub fn ellipsoid(&self) -> Option<[f64; 2]> {
        let spheroid = self.find(&["SPHEROID", "ELLIPSOID"])?;
        let radius = spheroid.number(1)? * spheroid.unit().unwrap_or(1.0);
        let flattening =
            spheroid.number(2).filter(|&inverse| inverse > 1.0).map_or(0.0, f64::recip);
        (radius > 0.0).then_some([radius, radius * (1.0 - flattening)])
    }
}

/// Prints WKT 1 on one line.
impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = match self.keyword.as_str() {
            "TOWGS84" => 0,
            "AUTHORITY" | "EXTENSION" => 2,
            _ => 1,
        };
        let values = self.values.iter().enumerate().map(|(index, value)| {
            let is_bare = value.parse::<f64>().is_ok()
                || !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphabetic());
            if index >= names && is_bare { value.clone() } else { quote(value) }
        });
        let parts: Vec<_> = values.chain(self.children.iter().map(Self::to_string)).collect();
        write!(formatter, "{}[{}]", self.keyword, parts.join(","))
    }
}

/// A geographic system in degrees, from the names of the system, its datum and its ellipsoid. `None`
/// if no ellipsoid has these radii.
pub(super) fn geographic(
    [name, datum, ellipsoid]: [&str; 3],
    [equatorial, polar]: [f64; 2],
    meridian: f64,
) -> Option<Node> {
    let inverse = if polar < equatorial { equatorial / (equatorial - polar) } else { 0.0 };
    let inverse = (inverse * 1e9).round() / 1e9;
    let ellipsoid = Node::new("SPHEROID", &[&ellipsoid, &equatorial, &inverse], Vec::new());
    // In a system of grads, PROJ reads the meridian as degrees only if it has the name of Paris.
    let named = [("Greenwich", 0.0), ("Paris", 2.337_229_17)];
    let named = named.iter().find(|(_, degrees)| (meridian - degrees).abs() < 1e-8);
    let meridian_name = named.map_or("unknown", |(name, _)| name);
    let parts = vec![
        Node::new("DATUM", &[&datum], vec![ellipsoid]),
        Node::new("PRIMEM", &[&meridian_name, &meridian], Vec::new()),
        Node::new("UNIT", &[&"degree", &DEGREE], Vec::new()),
    ];
    (equatorial > 0.0 && polar > 0.0).then(|| Node::new("GEOGCS", &[&name], parts))
}

/// A local system, for coordinates of which only the unit is known.
pub(super) fn local(name: &str, unit: f64, epsg: Option<u32>) -> String {
    format!("LOCAL_CS[{},{}{}]", quote(name), length_unit(unit), authority(epsg))
}

/// The clause for a unit of so many metres.
pub(super) fn length_unit(metres: f64) -> String {
    let named =
        HeightUnit::of_length(metres).filter(|it| (it.metres() / metres - 1.0).abs() < 1e-9);
    format!("UNIT[\"{}\",{metres}]", named.map_or("unit", HeightUnit::long_name))
}

/// The clause that ends a definition which has an EPSG code, with the comma before it.
pub(super) fn authority(code: Option<u32>) -> String {
    code.map(|code| format!(",AUTHORITY[\"EPSG\",\"{code}\"]")).unwrap_or_default()
}

/// Rounds to the 15 digits that well-known text has, which removes the noise of a change of units.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}

/// Quotes a name for use in well-known text.
pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace(char::is_control, " "))
}
