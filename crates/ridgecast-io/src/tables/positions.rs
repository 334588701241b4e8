//! CSV tables of observers, and of pairs of observers.

use super::columns::{Names, read_table};
use crate::error::FileError;
use crate::observer::Observer;
use std::io::Read;
use std::path::Path;

fn observer_of([x, y, height]: [Option<f64>; 3]) -> Observer {
    Observer::new([x, y].map(Option::unwrap_or_default), height)
}

/// Reads the columns `x,y` and optionally `height`, and returns the warnings.
///
/// # Errors
/// If the table is malformed, or `take` refuses a row. The message has `name` and the line.
pub fn read_observer_table(
    reader: impl Read,
    name: impl AsRef<Path>,
    mut take: impl FnMut(Observer) -> Result<(), String>,
) -> Result<Vec<String>, FileError> {
    const COLUMNS: [Names; 3] = [
        &["x", "lon", "lng", "long", "longitude", "east", "easting"],
        &["y", "lat", "latitude", "north", "northing"],
        &["height", "h", "observerheight", "mastheight"],
    ];
    read_table(reader, name.as_ref(), COLUMNS, 2, true, |row| take(observer_of(row)))
}

/// Reads the columns `x1,y1,x2,y2` and optionally the heights `h1,h2`, and returns the warnings.
///
/// # Errors
/// As [`read_observer_table`].
pub fn read_pair_table(
    reader: impl Read,
    name: impl AsRef<Path>,
    mut take: impl FnMut([Observer; 2]) -> Result<(), String>,
) -> Result<Vec<String>, FileError> {
    const COLUMNS: [Names; 6] = [
        &["x1", "lon1", "lng1", "longitude1", "easting1", "fromx"],
        &["y1", "lat1", "latitude1", "northing1", "fromy"],
        &["x2", "lon2", "lng2", "longitude2", "easting2", "tox"],
        &["y2", "lat2", "latitude2", "northing2", "toy"],
        &["h1", "height1", "observerheight"],
        &["h2", "height2", "targetheight"],
    ];
    // The heights need a header: six bare numbers could just as well be x1,y1,z1,x2,y2,z2.
    read_table(reader, name.as_ref(), COLUMNS, 4, false, |[x1, y1, x2, y2, h1, h2]| {
        take([[x1, y1, h1], [x2, y2, h2]].map(observer_of))
    })
}
