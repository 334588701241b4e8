//! Well-known text (WKT) as a tree, in its OGC, ESRI and ISO dialects.

pub(super) const GEOGRAPHIC: [&str; 4] = ["GEOGCS", "GEOGCRS", "GEODCRS", "BASEGEOGCRS"];
pub(super) const PLANE: [&str; 4] = ["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"];
pub(super) const VERTICAL: [&str; 3] = ["VERT_CS", "VERTCS", "VERTCRS"];

/// `KEYWORD[values…, children…]`.
#[derive(Debug, Default)]
pub(super) struct Node {
    pub keyword: String,
    pub values: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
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

    /// The first node with one of these keywords, searching depth first.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        match self.is(keywords) {
            true => Some(self),
            false => self.children.iter().find_map(|child| child.find(keywords)),
        }
    }

    pub fn horizontal(&self) -> Option<&Self> {
        self.find(&[GEOGRAPHIC, PLANE].concat())
    }

    /// The size of this system's unit, in metres or radians.
    pub fn unit(&self) -> Option<f64> {
        const UNITS: [&str; 3] = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
        let unit = self.child(&UNITS).or_else(|| self.child(&["AXIS"])?.child(&UNITS))?;
        unit.number(1).filter(|&size| size > 0.0)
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

/// Quotes a name for use in well-known text.
pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace(char::is_control, " "))
}
