//! Tables of results, as CSV or GeoJSON. They may hold the user's text, which stays text.

use super::output::check_table_name;
use crate::atomic::write_whole;
use crate::error::FileError;
use crate::geo::Crs;
use crate::links;
use serde_json::{Map, Value, json};
use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// `None` is an empty cell.
    Number(Option<f64>),
    /// A count or an index.
    Whole(usize),
    /// Our own words, or the user's.
    Text(Cow<'a, str>),
}

/// Where a row lies on the map.
pub enum Shape {
    /// Nowhere.
    None,
    /// A site.
    Point([f64; 2]),
    /// A link.
    Line([[f64; 2]; 2]),
}

/// A table whose rows are made on demand.
pub struct ResultTable<'a> {
    header: Vec<String>,
    count: usize,
    row: Box<dyn Fn(usize) -> (Vec<Cell<'a>>, Shape) + 'a>,
    /// The system of the shapes.
    pub crs: Option<Crs>,
}

impl<'a> ResultTable<'a> {
    /// A table of `count` rows. A column whose name is taken gets `input_` before it.
    pub fn new(
        header: impl IntoIterator<Item = String>,
        count: usize,
        row: impl Fn(usize) -> (Vec<Cell<'a>>, Shape) + 'a,
    ) -> Self {
        let mut taken = HashSet::new();
        let unique = |name: String| {
            let numbered = (2..).map(|number| format!("input{number}_{name}"));
            let mut forms = [name.clone(), format!("input_{name}")].into_iter().chain(numbered);
            forms.find(|form| taken.insert(form.to_lowercase())).unwrap_or_default()
        };
        Self {
            header: header.into_iter().map(unique).collect(),
            count,
            row: Box::new(row),
            crs: None,
        }
    }

    /// Refuses a name that ends like a format other than a table's or GeoJSON.
    pub fn check_name(path: &Path) -> Result<(), FileError> {
        if links::extension(path) == "geojson" { Ok(()) } else { check_table_name(path) }
    }

    /// Saves GeoJSON or a `.tsv` if the name says so, and otherwise CSV.
    ///
    /// # Errors
    /// As [`check_name`](Self::check_name) and [`write_whole`].
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        Self::check_name(path)?;
        write_whole(path, |out| match links::extension(path).as_str() {
            "geojson" => self.write_geojson(out),
            "tsv" => self.write_delimited(out, b'\t'),
            _ => self.write_delimited(out, b','),
        })
    }

    /// Writes the header and the rows, with this separator.
    pub fn write_delimited(&self, out: &mut dyn Write, separator: u8) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
        // The system's own error tells a closed pipe from a full disk.
        let unwrapped = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        writer.write_record(self.header.iter().map(|name| inert(name))).map_err(unwrapped)?;
        for number in 0..self.count {
            let cells = (self.row)(number).0.into_iter().map(|cell| match cell {
                Cell::Number(number) => {
                    number.map(|number| (number + 0.0).to_string()).unwrap_or_default()
                }
                Cell::Whole(number) => number.to_string(),
                Cell::Text(text) => inert(&text),
            });
            writer.write_record(cells).map_err(unwrapped)?;
        }
        writer.flush()
    }

    /// Any system other than GeoJSON's default, EPSG:4326, is named in a `crs` member, which GDAL reads.
    fn write_geojson(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, r#"{{"type":"FeatureCollection","#)?;
        if let Some(crs) = self.crs.clone().filter(|crs| crs.epsg() != Some(4326)) {
            write!(
                out,
                r#""crs":{},"#,
                json!({"type": "name", "properties": {"name": String::from(crs)}})
            )?;
        }
        write!(out, r#""features":["#)?;
        for number in 0..self.count {
            let (cells, shape) = (self.row)(number);
            let geometry = match shape {
                Shape::None => Value::Null,
                Shape::Point(position) => json!({"type": "Point", "coordinates": position}),
                Shape::Line(ends) => json!({"type": "LineString", "coordinates": ends}),
            };
            let values = cells.into_iter().map(|cell| match cell {
                Cell::Number(number) => json!(number),
                Cell::Whole(number) => json!(number),
                Cell::Text(text) => json!(text),
            });
            let properties: Map<_, _> = self.header.iter().cloned().zip(values).collect();
            let feature =
                json!({"type": "Feature", "geometry": geometry, "properties": properties});
            write!(out, "{}\n{feature}", if number == 0 { "" } else { "," })?;
        }
        writeln!(out, "\n]}}")
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. A signed number is none.
fn inert(text: &str) -> String {
    let is_number = text.replacen(',', ".", 1).parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
