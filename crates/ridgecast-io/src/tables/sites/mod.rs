//! Sites and links as they come: in CSV or GeoJSON, in the map's coordinates or in latitude and longitude.

mod geojson;
mod headings;
mod options;
mod placing;
mod raw;
mod rows;

use super::columns::read_text_table;
use crate::error::{Fault, FileError};
use crate::observer::Observer;
use crate::source::DISK;
use crate::text::decode;
use headings::Headings;
pub use options::SiteOptions;
use placing::Placer;
pub use placing::parse_site;
use raw::{Place, RawTable, Row};
use rows::RowReader;
use std::io::Read;
use std::path::Path;

/// The rows of a table with `ENDS` positions each: one for observers or targets, and two for links.
///
/// ```
/// use ridgecast_io::{Crs, SiteOptions, SiteTable};
///
/// let text = "Name;Latitude;Longitude;Tip height\nT1;46°30'N;9°E;180\n";
/// let mut options = SiteOptions::default();
/// (options.map_crs, options.height_column) = (Crs::from_epsg(32632), Some("Tip height".into()));
/// let turbines = SiteTable::<1>::from_reader(text.as_bytes(), "turbines.csv", &options)?;
/// let [first] = turbines.sites[0];
/// assert_eq!((first.position[0].round(), first.height), (500_000.0, Some(180.0)));
/// assert_eq!((&*turbines.columns[0], &*turbines.cells[0][0]), ("Name", "T1"));
/// # Ok::<(), ridgecast_io::FileError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SiteTable<const ENDS: usize> {
    /// In the map's coordinates, and in the table's order.
    pub sites: Vec<[Observer; ENDS]>,
    /// The number of each one's row, from 0. Rows that were skipped count too.
    pub rows: Vec<usize>,
    /// The names of the columns that hold anything else, such as a site's name.
    pub columns: Vec<String>,
    /// Each row's text in those columns.
    pub cells: Vec<Vec<String>>,
    /// What the user should know, such as the rows that were skipped.
    pub warnings: Vec<String>,
}

impl<const ENDS: usize> SiteTable<ENDS> {
    /// Reads CSV or GeoJSON.
    ///
    /// # Errors
    /// If the file cannot be read or lacks a column, or if a row is bad and is not to be skipped.
    pub fn read(path: impl AsRef<Path>, options: &SiteOptions) -> Result<Self, FileError> {
        let file =
            DISK.open(path.as_ref()).map_err(|error| Fault::from(error).in_file(path.as_ref()))?;
        Self::from_reader(file, path, options)
    }

    /// Reads a stream, which messages call `name`.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn from_reader(
        mut reader: impl Read,
        name: impl AsRef<Path>,
        options: &SiteOptions,
    ) -> Result<Self, FileError> {
        read_sites_checked(&mut reader, name.as_ref(), options, &mut |_| Ok(()))
    }
}

/// Says what is wrong with a row's sites, such as that they are off the map.
pub type Check<'a, const ENDS: usize> = &'a mut dyn FnMut(&[Observer; ENDS]) -> Result<(), String>;

/// As [`SiteTable::from_reader`], where a row is also bad if `check` refuses it.
///
/// # Errors
/// As that.
pub fn read_sites_checked<const ENDS: usize>(
    reader: &mut dyn Read,
    name: &Path,
    options: &SiteOptions,
    check: Check<'_, ENDS>,
) -> Result<SiteTable<ENDS>, FileError> {
    const { assert!(ENDS == 1 || ENDS == 2, "a row is a site or a link") };
    let mut read = || {
        let mut raw = raw_table(reader, ENDS)?;
        let headings = Headings::of(&raw, ENDS, options)?;
        let mut table =
            SiteTable { warnings: std::mem::take(&mut raw.warnings), ..SiteTable::default() };
        table.warnings.extend(headings.warnings(&raw.header));
        table.columns = headings.others.iter().map(|&at| raw.header[at].clone()).collect();
        let mut reader = RowReader::new(
            &raw,
            &headings,
            Placer::new(options, raw.crs.clone(), raw.has_geometry)?,
        );
        for (number, row) in raw.rows.iter().enumerate() {
            let sites = reader.sites(row).map(|sites| std::array::from_fn(|end| sites[end]));
            match sites.and_then(|sites| check(&sites).map(|()| sites)) {
                Ok(sites) => {
                    table.sites.push(sites);
                    table.rows.push(number);
                    table
                        .cells
                        .push(headings.others.iter().map(|&at| row.cell(at).to_owned()).collect());
                }
                Err(cause) if options.skips_bad_rows => {
                    table.warnings.push(format!("{} is skipped: {cause}", row.place))
                }
                Err(cause) => return Err(row.place.fault(cause)),
            }
        }
        table.warnings.extend(reader.placer.warnings());
        if table.cells.iter().flatten().any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
            table.warnings.push(
                "some letters of its text are lost, since it is not in UTF-8; save it so".into(),
            );
        }
        Ok(table)
    };
    read().map_err(|fault| fault.in_file(name))
}

fn raw_table(reader: &mut dyn Read, ends: usize) -> Result<RawTable, Fault> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let text = decode(bytes)?;
    if text.trim_start().starts_with('{') {
        return geojson::read(&text, ends);
    }
    // The heights of links need a header: six bare numbers could just as well be x1,y1,z1,x2,y2,z2.
    let (columns, most_unnamed) = (headings::for_finding(ends), ends + 2);
    let table = read_text_table(&text, columns, 2 * ends, most_unnamed)?;
    let row = |(line, cells)| Row { place: Place::Line(line), cells, positions: Vec::new() };
    Ok(RawTable {
        header: table.header,
        header_place: Place::Line(table.header_line),
        rows: table.rows.into_iter().map(row).collect(),
        usual_mark: table.usual_mark,
        has_geometry: false,
        crs: None,
        warnings: table.warning.into_iter().collect(),
    })
}
