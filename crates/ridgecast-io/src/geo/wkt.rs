//! Well-known text as a tree, in its OGC, ESRI and ISO dialects.

use proj4wkt::parser::{Attribute, Processor, parse};

/// The longest definitions have 5,000 bytes in 8 levels. The parser recurses at each level.
const LONGEST: usize = 1 << 15;
const DEEPEST: i32 = 16;

pub(super) const GEOGRAPHIC: [&str; 4] = ["GEOGCS", "GEOGCRS", "GEODCRS", "BASEGEOGCRS"];
pub(super) const PLANE: [&str; 4] = ["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"];
pub(super) const VERTICAL: [&str; 3] = ["VERT_CS", "VERTCS", "VERTCRS"];

/// `KEYWORD[values…, children…]`.
#[derive(Debug, Default)]
pub(super) struct Node {
    pub keyword: String,
    values: Vec<String>,
    pub children: Vec<Node>,
}

struct TreeBuilder;

impl<'a> Processor<'a> for TreeBuilder {
    type Err = std::io::Error;
    type Output = Node;

    fn process<I>(&self, key: &'a str, _depth: usize, attributes: I) -> Result<Node, Self::Err>
    where
        I: Iterator<Item = Attribute<'a, Node>>,
    {
        let mut node = Node { keyword: key.to_ascii_uppercase(), ..Node::default() };
        for attribute in attributes {
            match attribute {
                Attribute::Keyword(_, child) => node.children.push(child),
                Attribute::Quoted(text) | Attribute::Number(text) | Attribute::Label(text) => {
                    node.values.push(text.replace("\"\"", "\""));
                }
            }
        }
        Ok(node)
    }
}

impl Node {
    /// A root above the text's definitions, of which ESRI writes two if there is a vertical one.
    pub fn parse(text: &str) -> Option<Self> {
        let unquoted = text.split('"').step_by(2).flat_map(str::bytes);
        let mut depths = unquoted.scan(0, |depth, byte| {
            *depth += i32::from(byte == b'[') - i32::from(byte == b']');
            Some(*depth)
        });
        if text.len() > LONGEST || depths.any(|depth| depth > DEEPEST) {
            return None;
        }
        parse(&format!("ROOT[{text}]"), &TreeBuilder).ok()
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

    /// The first in the text's order, at any depth.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        match self.is(keywords) {
            true => Some(self),
            false => self.children.iter().find_map(|child| child.find(keywords)),
        }
    }

    pub fn horizontal(&self) -> Option<&Self> {
        self.find(&[GEOGRAPHIC, PLANE].concat())
    }

    /// Metres or radians.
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

/// A name as a string of well-known text.
pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace(char::is_control, " "))
}
