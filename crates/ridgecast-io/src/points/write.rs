//! The public writer of point clouds. The extension, in any letter case, chooses the format.

use super::point::{PointOptions, ScanPoint};
use super::records::{Format, Layout};
use crate::atomic::{FileSet, Output};
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use crate::geo::{Crs, Frame};
use crate::links;
use std::fmt::Display;
use std::io;
use std::path::Path;

/// Writes `.ply`, `.pcd`, `.las`, `.npy`, `.csv` or KITTI's `.bin` as the scans arrive, and returns the number of
/// points. `frame` takes positions back to the coordinates that `crs` names. A `.las` or `.bin` leaves misses out.
///
/// # Errors
/// If the extension is unknown, which is found before any scan is asked for, or a scan or writing fails.
pub fn write_points<E: Display>(
    path: impl AsRef<Path>,
    scans: impl Iterator<Item = Result<Vec<ScanPoint>, E>>,
    frame: &Frame,
    crs: Option<&Crs>,
) -> Result<u64, FileError> {
    write_points_with(path, scans, frame, crs, PointOptions::default())
}

/// [`write_points`] with options.
///
/// # Errors
/// As that function, or if 32-bit floats cannot hold the positions to a centimetre.
pub fn write_points_with<E: Display>(
    path: impl AsRef<Path>,
    scans: impl Iterator<Item = Result<Vec<ScanPoint>, E>>,
    frame: &Frame,
    crs: Option<&Crs>,
    options: PointOptions,
) -> Result<u64, FileError> {
    let mut scans = scans.map(|scan| scan.map_err(|error| io::Error::other(error.to_string())));
    write(path.as_ref(), &mut scans, frame, crs, options)
}

/// Writes all points as LAS, and returns how many the file holds.
type LasWriter = fn(
    &mut Output<'_>,
    &mut dyn Iterator<Item = ScanPoint>,
    &Frame,
    Option<&Crs>,
    PointOptions,
) -> io::Result<u64>;

enum Writer {
    Records(Layout),
    Las(LasWriter),
}

fn writer_for(path: &Path, frame: &Frame, options: PointOptions) -> Result<Writer, Fault> {
    let format = match links::extension(path).as_str() {
        "ply" => Format::Ply,
        "pcd" => Format::Pcd,
        "npy" => Format::Npy,
        "csv" => Format::Csv,
        "bin" => Format::Kitti,
        "las" => return if_enabled!("las", Writer::Las(super::las::write)),
        _ => {
            return Err(Fault::new(
                "the name does not end like a point cloud's; use .ply, .las, .npy, .csv, .pcd or .bin",
            ));
        }
    };
    // Only degrees are so long.
    if (options.is_float32 || matches!(format, Format::Pcd | Format::Kitti))
        && frame.scale()[1] > 1e4
    {
        return Err(Fault::bad_argument(
            "32-bit floats cannot hold positions in degrees; write them in the sensor's frame",
        ));
    }
    Ok(Writer::Records(Layout::new(format, options, false)))
}

fn write(
    path: &Path,
    scans: &mut dyn Iterator<Item = io::Result<Vec<ScanPoint>>>,
    frame: &Frame,
    crs: Option<&Crs>,
    options: PointOptions,
) -> Result<u64, FileError> {
    let writer = writer_for(path, frame, options).map_err(|fault| fault.in_file(path))?;
    let (mut files, mut count) = (FileSet::default(), 0);
    files.add(path, |out| {
        let mut outcome = Ok(());
        let good = scans.map_while(|scan| scan.map_err(|error| outcome = Err(error)).ok());
        let mut points = good
            .flatten()
            .map(|point| ScanPoint { position: frame.to_own(point.position), ..point });
        count = match writer {
            Writer::Records(layout) => layout.write(out, &mut points)?,
            Writer::Las(write) => write(out, &mut points, frame, crs, options)?,
        };
        outcome
    })?;
    files.commit().map(|_| count)
}
