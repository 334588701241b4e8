//! A drive as a folder: one file for each scan, and the sensor's poses.

use super::point::{PointOptions, ScanPoint};
use super::records::{Format, Layout};
use crate::atomic::FileSet;
use crate::error::{Fault, FileError, UnknownName};
use ridgecast::Pose;
use std::fmt::Display;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::str::FromStr;

/// How a dataset's folder is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DatasetFormat {
    /// `kitti`: `velodyne/000000.bin`, `labels/000000.label`, `poses.txt`, `times.txt` and `calib.txt`.
    Kitti,
    /// `pcd`: `000000.pcd`, and `poses.txt` in the TUM format.
    Pcd,
    /// `ply`: the same with `000000.ply`.
    Ply,
}

impl FromStr for DatasetFormat {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        match text.trim().to_lowercase().as_str() {
            "kitti" => Ok(Self::Kitti),
            "pcd" => Ok(Self::Pcd),
            "ply" => Ok(Self::Ply),
            _ => Err(UnknownName::new(text, "a format of dataset", ["kitti", "pcd", "ply"])),
        }
    }
}

/// One scan of a drive.
#[derive(Clone, Debug)]
pub struct PlacedScan {
    time: f64,
    pose: Pose,
    points: Vec<ScanPoint>,
}

impl PlacedScan {
    /// `time` and `pose` are the sensor's as the scan starts, and `points` are in the sensor's frame.
    pub fn new(time: f64, pose: Pose, points: Vec<ScanPoint>) -> Self {
        Self { time, pose, points }
    }
}

/// Writes the scans into a new or empty folder as they arrive, and returns the number of points. A point's time
/// counts from the start of its scan.
///
/// # Errors
/// If the folder holds anything, or a scan or writing fails. No file is left then.
pub fn write_dataset<E: Display>(
    folder: impl AsRef<Path>,
    format: DatasetFormat,
    scans: impl Iterator<Item = Result<PlacedScan, E>>,
    options: PointOptions,
) -> Result<u64, FileError> {
    let mut scans = scans.map(|scan| scan.map_err(|error| Fault::new(error.to_string())));
    write(folder.as_ref(), format, &mut scans, options)
}

/// The folders that were made for an output. Those that are still empty at the end are removed.
struct NewFolders(Vec<std::path::PathBuf>);

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

fn write(
    folder: &Path,
    format: DatasetFormat,
    scans: &mut dyn Iterator<Item = Result<PlacedScan, Fault>>,
    options: PointOptions,
) -> Result<u64, FileError> {
    let parts: &[_] = match format {
        DatasetFormat::Kitti => {
            &[("labels", "label", Format::KittiLabels), ("velodyne", "bin", Format::Kitti)]
        }
        DatasetFormat::Pcd => &[("", "pcd", Format::Pcd)],
        DatasetFormat::Ply => &[("", "ply", Format::Ply)],
    };
    // Older scans must neither be replaced, nor be left among the new ones.
    if folder.is_file() || holds_a_file(folder, 1) {
        return Err(Fault::bad_argument(
            "a dataset needs a new or empty folder; remove this, or give another name",
        )
        .in_file(folder));
    }
    let mut made = NewFolders(Vec::new());
    for path in
        [""].into_iter().chain(parts.iter().map(|part| part.0)).map(|inner| folder.join(inner))
    {
        if !path.is_dir() {
            fs::create_dir(&path).map_err(|error| Fault::cannot_write(&error).in_file(&path))?;
            made.0.push(path);
        }
    }

    let (mut files, mut count, mut poses) = (FileSet::default(), 0, Vec::new());
    for scan in scans {
        let PlacedScan { time, pose, points } = scan.map_err(|fault| fault.in_file(folder))?;
        let mut written = 0;
        for &(inner, extension, format) in parts {
            let mut points =
                points.iter().map(|&point| ScanPoint { time: point.time - time, ..point });
            files.add(
                &folder.join(inner).join(format!("{:06}.{extension}", poses.len())),
                |out| {
                    Layout::new(format, options, true)
                        .write(out, &mut points)
                        .map(|own| written = own)
                },
            )?;
        }
        count += written;
        poses.push((time, pose));
    }
    let mut add = |name: &str, rows: &mut dyn Iterator<Item = String>| {
        files.add(&folder.join(name), |out| {
            rows.map(|row| row + "\n").try_for_each(|row| out.write_all(row.as_bytes()))
        })
    };
    if format == DatasetFormat::Kitti {
        // The poses are the LiDAR's own, so its transform to the camera is the identity.
        let identity = kitti_row(&Pose::IDENTITY);
        add(
            "calib.txt",
            &mut ["P0", "P1", "P2", "P3", "Tr"].into_iter().map(|key| format!("{key}: {identity}")),
        )?;
        add("times.txt", &mut poses.iter().map(|(time, _)| time.to_string()))?;
        add("poses.txt", &mut poses.iter().map(|(_, pose)| kitti_row(pose)))?;
    } else {
        let tum_row = |(time, pose): &(f64, Pose)| {
            row_of(&[&[*time][..], &pose.translation().to_array(), &pose.quaternion()].concat())
        };
        add("poses.txt", &mut poses.iter().map(tum_row))?;
    }
    files.commit().map(|_| count)
}

/// Empty folders do not count, down to `depth`, since a run that was interrupted leaves them.
fn holds_a_file(folder: &Path, depth: u32) -> bool {
    let mut entries =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.any(|path| depth == 0 || !path.is_dir() || holds_a_file(&path, depth - 1))
}

/// The first three rows of the pose's matrix.
fn kitti_row(pose: &Pose) -> String {
    let [x, y, z] = pose.axes();
    let columns = [x, y, z, pose.translation()].map(|column| column.to_array());
    row_of([0, 1, 2].map(|row| columns.map(|column| column[row])).as_flattened())
}

fn row_of(numbers: &[f64]) -> String {
    numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}
