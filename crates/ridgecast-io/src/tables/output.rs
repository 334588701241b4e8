//! Tables as files. Any name will do that does not promise another format.

use crate::atomic::write_whole;
use crate::elevation::Format;
use crate::error::{Fault, FileError};
use crate::links;
use crate::mesh::is_mesh_file;
use std::io::{self, Write};
use std::path::Path;

/// The extensions of formats that are not delimited text, besides those of height maps and meshes.
#[rustfmt::skip]
const OTHER_FORMATS: &[&str] = &[
    // Vector data and its side files.
    "shp", "shx", "dbf", "prj", "gpkg", "gdb", "kml", "kmz", "gpx", "gml", "geojson", "geojsonl",
    "topojson", "fgb", "mif", "osm", "pbf", "mbtiles", "dxf", "dwg", "dgn",
    // Spreadsheets, databases and arrays.
    "xlsx", "xlsm", "xlsb", "xls", "ods", "numbers", "sqlite", "sqlite3", "db", "duckdb", "mdb",
    "accdb", "parquet", "geoparquet", "feather", "arrow", "orc", "avro", "h5", "hdf", "hdf5", "nc",
    "zarr", "mat", "npz", "pkl", "pickle", "rds",
    // Structured text and documents.
    "json", "jsonl", "ndjson", "xml", "yaml", "yml", "toml", "edits", "sdf", "html", "htm", "pdf",
    "doc", "docx", "odt",
    // Point clouds, models, rasters and pictures.
    "las", "laz", "e57", "pcd", "fbx", "dae", "usd", "usdz", "vrt", "img", "jp2", "jpg", "jpeg",
    "gif", "bmp", "webp", "svg",
    // Archives.
    "zip", "gz", "bz2", "xz", "zst", "7z", "tar",
];

/// Refuses a name that ends like another format's.
pub fn check_table_name(path: &Path) -> Result<(), FileError> {
    let extension = links::extension(path);
    if OTHER_FORMATS.contains(&extension.as_str()) || Format::of(path).is_ok() || is_mesh_file(path)
    {
        let cause =
            format!("this output is a table, and cannot be .{extension}; end its name in .csv");
        return Err(Fault::bad_argument(cause).in_file(path));
    }
    Ok(())
}

/// Saves the CSV that `write` gives, whose cells must hold no commas. A `.tsv` gets tabs instead.
///
/// # Errors
/// As [`check_table_name`] and [`write_whole`].
pub fn write_table_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    check_table_name(path)?;
    match links::extension(path).as_str() {
        "tsv" => write_whole(path, |out| write(&mut Tabs(out))),
        _ => write_whole(path, write),
    }
}

/// Turns commas into tabs.
struct Tabs<'a>(&'a mut dyn Write);

impl Write for Tabs<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().position(|&byte| byte == b',') {
            Some(0) => self.0.write(b"\t"),
            comma => self.0.write(&bytes[..comma.unwrap_or(bytes.len())]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
