//! Which column of a table of sites holds what.

use super::options::SiteOptions;
use super::raw::{RawTable, Row};
use crate::error::{Fault, one_of, quoted};
use crate::geo::HeightUnit;
use crate::tables::columns::{Names, key_of, repeated};
use crate::text::frequency::{FREQUENCY_UNITS, split_frequency};
use std::sync::LazyLock;

/// The names of x, y, longitude, latitude and height.
type EndNames = [Vec<&'static str>; 5];

const SITE: [Names; 5] = [
    &["x", "east", "easting"],
    &["y", "north", "northing"],
    &["lon", "lng", "long", "longitude"],
    &["lat", "latitude"],
    &["height", "h", "observerheight", "mastheight"],
];
const LINK_HEIGHTS: [Names; 2] =
    [&["h1", "height1", "observerheight"], &["h2", "height2", "targetheight"]];

/// The names for a site, and for the two ends of a link, such as `lon1`, `from_lon` and `target_lon`.
static ENDS: LazyLock<[EndNames; 3]> = LazyLock::new(|| {
    let of_link = |end: usize| {
        let prefixes = [["from", "observer"], ["to", "target"]][end];
        let forms = |name| {
            [
                format!("{name}{}", end + 1),
                format!("{}{name}", prefixes[0]),
                format!("{}{name}", prefixes[1]),
            ]
        };
        let mut names: EndNames =
            SITE.map(|names| names.iter().flat_map(forms).map(|name| &*name.leak()).collect());
        names[4] = LINK_HEIGHTS[end].to_vec();
        names
    };
    [SITE.map(Vec::from), of_link(0), of_link(1)]
});

/// An observer's radius, the start and end of its sector, and its lower and upper limit. The last names are ArcGIS's.
const LIMITS: [Names; 5] = [
    &["radius", "maxdistance", "outerradius", "radius2"],
    &["sectorstart", "startangle", "azimuth1"],
    &["sectorend", "endangle", "azimuth2"],
    &["lowerlimit", "lowerangle", "vert2"],
    &["upperlimit", "upperangle", "vert1"],
];

fn names_of(ends: usize) -> &'static [EndNames] {
    &ENDS[ends - 1..2 * ends - 1]
}

/// The columns by which a header is found, in the order that a table without one has.
pub(super) fn for_finding(ends: usize) -> &'static [Names] {
    static COLUMNS: LazyLock<[Vec<Names>; 2]> = LazyLock::new(|| {
        [1, 2].map(|ends| {
            let either = |end: &EndNames| {
                [0, 1].map(|axis| &*[&end[axis][..], &end[axis + 2]].concat().leak())
            };
            names_of(ends).iter().flat_map(either).chain((ends == 1).then_some(SITE[4])).collect()
        })
    });
    &COLUMNS[ends - 1]
}

/// The columns of one end.
pub(super) struct End {
    pub plane: Option<[usize; 2]>,
    pub angles: Option<[usize; 2]>,
    /// With the metres in its unit.
    pub height: Option<(usize, f64)>,
}

pub(super) struct Headings {
    pub ends: Vec<End>,
    /// In the order of [`LIMITS`]. Links have none.
    pub limits: [Option<usize>; 5],
    /// With the hertz in its unit, if the heading names one.
    pub frequency: Option<(usize, Option<f64>)>,
    /// The columns that are carried into the results.
    pub others: Vec<usize>,
}

impl Headings {
    pub fn of(table: &RawTable, ends: usize, options: &SiteOptions) -> Result<Self, Fault> {
        let keys: Vec<_> = table.header.iter().map(|name| key_of(name)).collect();
        let columns = Columns { header: &table.header, keys, rows: &table.rows };
        columns
            .headings(table.has_geometry, ends, options)
            .map_err(|cause| table.header_place.fault(cause))
    }

    /// The columns whose numbers show the decimal mark.
    pub fn numeric(&self) -> impl Iterator<Item = usize> + Clone {
        let of_end = |end: &End| {
            end.plane.into_iter().chain(end.angles).flatten().chain(end.height.map(|it| it.0))
        };
        self.ends
            .iter()
            .flat_map(of_end)
            .chain(self.limits.into_iter().flatten())
            .chain(self.frequency.map(|it| it.0))
    }

    /// Points out the columns that may have been meant as heights or as limits.
    pub fn warnings(&self, header: &[String]) -> Vec<String> {
        let has_all_heights = self.ends.iter().all(|end| end.height.is_some());
        let flags = if self.ends.len() == 1 {
            "--height-column"
        } else {
            "--height-column or --target-height-column"
        };
        let warning = |name: &String| match key_of(name) {
            key if !has_all_heights && looks_like_height(&key) => Some(format!(
                "the column {0} looks like a height, but is not used, so the default height applies; to use it, pass {flags} {0}",
                quoted(name)
            )),
            key if self.ends.len() == 1 && key.starts_with("radius") => Some(format!(
                "the column {} is not used; an observer's range is the column radius, in metres",
                quoted(name)
            )),
            key if key == "frequency" => Some(format!(
                "the column {} has no unit, so it is not used; write 900MHz in it, or head it frequency_MHz",
                quoted(name)
            )),
            _ => None,
        };
        self.others.iter().filter_map(|&at| warning(&header[at])).collect()
    }
}

fn looks_like_height(key: &str) -> bool {
    const PARTS: [&str; 13] = [
        "height", "hgt", "hght", "altit", "elev", "offseta", "agl", "hub", "tip", "höhe", "hoehe",
        "hauteur", "altura",
    ];
    PARTS.iter().any(|part| key.contains(part))
        || ["z", "z1", "z2", "alt", "ht", "hm", "hft"].contains(&key)
}

struct Columns<'a> {
    header: &'a [String],
    keys: Vec<String>,
    rows: &'a [Row],
}

impl Columns<'_> {
    fn find(&self, names: &[&str]) -> Result<Option<usize>, String> {
        let mut found = (0..self.keys.len()).filter(|&at| names.contains(&self.keys[at].as_str()));
        let first = found.next();
        if found.next().is_some() { Err(repeated(names[0])) } else { Ok(first) }
    }

    fn headings(
        &self,
        has_geometry: bool,
        ends: usize,
        options: &SiteOptions,
    ) -> Result<Headings, String> {
        let mut headings = Headings {
            ends: Vec::new(),
            limits: [None; 5],
            frequency: self.frequency()?,
            others: Vec::new(),
        };
        for (names, chosen) in
            names_of(ends).iter().zip([&options.height_column, &options.target_height_column])
        {
            let mut end = End {
                plane: None,
                angles: None,
                height: self.height(&names[4], chosen.as_deref())?,
            };
            if !has_geometry {
                let [x, y, longitude, latitude] =
                    [0, 1, 2, 3].map(|column| self.find(&names[column]));
                let (x, y, longitude, latitude) = (x?, y?, longitude?, latitude?);
                end.angles = longitude.zip(latitude).map(Into::into);
                // A header may mix the two kinds of names.
                let mixed = x.or(longitude).zip(y.or(latitude)).filter(|_| end.angles.is_none());
                end.plane = x.zip(y).or(mixed).map(Into::into);
            }
            headings.ends.push(end);
        }
        for (limit, names) in headings.limits.iter_mut().zip(LIMITS).filter(|_| ends == 1) {
            *limit = self.find(names)?;
        }
        let used: Vec<_> = headings.numeric().collect();
        headings.others = (0..self.header.len())
            .filter(|at| !used.contains(at) && !self.header[*at].is_empty())
            .collect();
        Ok(headings)
    }

    fn height(&self, usual: &[&str], chosen: Option<&str>) -> Result<Option<(usize, f64)>, String> {
        let Some(chosen) = chosen else { return Ok(self.find(usual)?.map(|at| (at, 1.0))) };
        let exact = self.header.iter().position(|name| name == chosen);
        let at = exact
            .map_or_else(|| self.find(&[&key_of(chosen)]), |at| Ok(Some(at)))?
            .ok_or_else(|| {
                let names: Vec<_> = self.header.iter().take(32).map(|name| quoted(name)).collect();
                let names: Vec<_> = names.iter().map(String::as_str).collect();
                format!(
                    "there is no column {} for the heights; choose {}",
                    quoted(chosen),
                    one_of(&names)
                )
            })?;
        let unit =
            self.header[at].split(|it: char| !it.is_alphabetic()).rfind(|word| !word.is_empty());
        let is_feet = unit.is_some_and(|unit| ["ft", "feet"].contains(&&*unit.to_lowercase()));
        Ok(Some((at, if is_feet { HeightUnit::Foot.metres() } else { 1.0 })))
    }

    fn frequency(&self) -> Result<Option<(usize, Option<f64>)>, String> {
        let unit_of = |key: &str| {
            let unit = key.strip_prefix("frequency").or(key.strip_prefix("freq"))?;
            let hertz =
                FREQUENCY_UNITS.into_iter().find(|(name, _)| *name == unit).map(|(_, hertz)| hertz);
            (unit.is_empty() || hertz.is_some()).then_some(hertz)
        };
        // Without a unit anywhere, the column may well be about something else.
        let has_unit = |&(at, unit): &(usize, Option<f64>)| {
            unit.is_some() || self.rows.iter().any(|row| split_frequency(row.cell(at)).is_some())
        };
        let named = self.keys.iter().enumerate().filter_map(|(at, key)| Some((at, unit_of(key)?)));
        let mut found = named.filter(has_unit);
        let first = found.next();
        if found.next().is_some() { Err(repeated("frequency")) } else { Ok(first) }
    }
}
