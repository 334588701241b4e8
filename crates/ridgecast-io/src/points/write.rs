//! The public writer of point clouds. The extension, in any letter case, chooses the format.

use super::point::ScanPoint;
use super::records::{self, Format};
use crate::atomic::{FileSet, Output};
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::geo::{Crs, Frame};
use crate::links;
use std::fmt::Display;
use std::io;
use std::path::Path;

/// Writes `.ply`, `.las`, `.npy` or `.csv` as the scans arrive, and returns the number of points. `frame` takes
/// positions back to the coordinates that `crs` names. A LAS file leaves misses out.
///
/// # Errors
/// If the extension is unknown, which is found before any scan is asked for, or a scan or writing fails.
pub fn write_points<E: Display>(
    path: impl AsRef<Path>,
    scans: impl Iterator<Item = Result<Vec<ScanPoint>, E>>,
    frame: &Frame,
    crs: Option<&Crs>,
) -> Result<u64, FileError> {
    let mut scans = scans.map(|scan| scan.map_err(|error| io::Error::other(error.to_string())));
    write(path.as_ref(), &mut scans, frame, crs)
}

/// Writes all points in one format, and returns how many the file holds.
type Writer = fn(
    &mut Output<'_>,
    &mut dyn Iterator<Item = ScanPoint>,
    &Frame,
    Option<&Crs>,
) -> io::Result<u64>;

fn writer_for(path: &Path) -> Result<Writer, Fault> {
    match links::extension(path).as_str() {
        "ply" => Ok(|out, points, _, _| records::write(out, Format::Ply, points)),
        "npy" => Ok(|out, points, _, _| records::write(out, Format::Npy, points)),
        "csv" => Ok(|out, points, _, _| records::write(out, Format::Csv, points)),
        "las" => if_enabled!("las", super::las::write as Writer),
        _ => Err(Fault::new(
            "the name does not end like a point cloud's; use .ply, .las, .npy or .csv",
        )),
    }
}

fn write(
    path: &Path,
    scans: &mut dyn Iterator<Item = io::Result<Vec<ScanPoint>>>,
    frame: &Frame,
    crs: Option<&Crs>,
) -> Result<u64, FileError> {
    let writer = writer_for(path).map_err(|fault| fault.in_file(path))?;
    let (mut files, mut count) = (FileSet::default(), 0);
    files.add(path, |out| {
        let mut outcome = Ok(());
        let good = scans.map_while(|scan| scan.map_err(|error| outcome = Err(error)).ok());
        let mut points = good
            .flatten()
            .map(|point| ScanPoint { position: frame.to_own(point.position), ..point });
        count = writer(out, &mut points, frame, crs)?;
        outcome
    })?;
    files.commit().map(|_| count)
}
