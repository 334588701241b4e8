//! Point clouds. The extension, in any letter case, chooses the format.

mod las;
mod records;

use crate::atomic::FileSet;
use crate::error::{Fault, FileError};
use crate::geo::{Crs, Frame};
use crate::links;
use records::Format;
use ridgecast::Vec3;
use std::fmt::Display;
use std::io;
use std::path::Path;

/// What one beam of a sensor met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScanPoint {
    /// In metres. NaN for a miss.
    pub position: Vec3,
    /// The metres along the beam. NaN for a miss.
    pub range: f64,
    /// In seconds.
    pub time: f64,
    /// A LiDAR's channel, or a row of probes or pixels.
    pub ring: u16,
    /// The beam's place in its ring.
    pub column: u32,
    /// The index of the instance that was hit in a scene.
    pub instance: Option<u32>,
}

impl ScanPoint {
    /// A beam that met nothing.
    pub const MISS: Self = Self {
        position: Vec3::new(f64::NAN, f64::NAN, f64::NAN),
        range: f64::NAN,
        time: 0.0,
        ring: 0,
        column: 0,
        instance: None,
    };
}

/// Writes `.ply`, `.las`, `.npy` or `.csv` as the scans arrive, and returns the number of points. `frame` takes
/// positions back to the coordinates that `crs` names. A LAS file leaves misses out.
///
/// # Errors
/// If the extension is unknown, which is found before any scan is asked for, or a scan or writing fails.
pub fn write_points<E: Display>(
    path: impl AsRef<Path>,
    mut scans: impl Iterator<Item = Result<Vec<ScanPoint>, E>>,
    frame: &Frame,
    crs: Option<&Crs>,
) -> Result<u64, FileError> {
    let (path, mut files, mut count) = (path.as_ref(), FileSet::default(), 0);
    let format = match links::extension(path).as_str() {
        "ply" => Some(Format::Ply),
        "npy" => Some(Format::Npy),
        "csv" => Some(Format::Csv),
        "las" => None,
        _ => {
            return Err(Fault::new(
                "the name does not end like a point cloud's; use .ply, .las, .npy or .csv",
            )
            .in_file(path));
        }
    };
    files.add(path, |out| {
        let mut outcome = Ok(());
        let good = scans.by_ref().map_while(|scan| {
            scan.map_err(|error| outcome = Err(io::Error::other(error.to_string()))).ok()
        });
        let mut points = good
            .flatten()
            .map(|point| ScanPoint { position: frame.to_own(point.position), ..point });
        count = match format {
            Some(format) => records::write(out, format, &mut points)?,
            None => las::write(out, &mut points, frame, crs)?,
        };
        outcome
    })?;
    files.commit().map(|_| count)
}
