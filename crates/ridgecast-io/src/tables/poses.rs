//! Pose files: our own tables, and the trajectories of the TUM, KITTI and EuRoC datasets as they come.

use super::columns::{Names, first_bare_row, read_table};
use crate::error::{Fault, FileError};
use crate::text::decode;
use ridgecast::{Pose, Vec3};
use std::io::Read;
use std::path::Path;

/// A time beyond this is not seconds, but nanoseconds since 1970.
const LEAST_NANOSECONDS: f64 = 1e14;

const NAMED: [Names; 11] = [
    &["x", "tx", "px", "lon", "longitude", "easting"],
    &["y", "ty", "py", "lat", "latitude", "northing"],
    &["z", "tz", "pz", "altitude"],
    &["time", "t", "times", "timestamp", "seconds"],
    &["roll", "rx", "rolldeg"],
    &["pitch", "ry", "pitchdeg"],
    &["yaw", "rz", "yawdeg"],
    &["qx"],
    &["qy"],
    &["qz"],
    &["qw"],
];
const TUM: [Names; 8] =
    [&["timestamp"], &["tx"], &["ty"], &["tz"], &["qx"], &["qy"], &["qz"], &["qw"]];
const KITTI: [Names; 12] = [
    &["r11"],
    &["r12"],
    &["r13"],
    &["tx"],
    &["r21"],
    &["r22"],
    &["r23"],
    &["ty"],
    &["r31"],
    &["r32"],
    &["r33"],
    &["tz"],
];
/// The ground truth also has a velocity and two biases, which are of no use here.
const EUROC: [Names; 17] = [
    &["timestamp", "timestampns"],
    &["prsrx"],
    &["prsry"],
    &["prsrz"],
    &["qrsw"],
    &["qrsx"],
    &["qrsy"],
    &["qrsz"],
    &["vrsrxms1"],
    &["vrsryms1"],
    &["vrsrzms1"],
    &["bwrssxrads1"],
    &["bwrssyrads1"],
    &["bwrsszrads1"],
    &["barssxms2"],
    &["barssyms2"],
    &["barsszms2"],
];

type Take<'a> = &'a mut dyn FnMut(Option<f64>, Pose) -> Result<(), String>;

/// Gives `take` each row's time in seconds, if it has one, and its pose. Returns the warnings.
///
/// A header names the columns `x,y,z`, optionally `time`, and optionally either `roll,pitch,yaw` in degrees or
/// `qx,qy,qz,qw`. Without one, 12 columns are KITTI's, 8 between spaces TUM's, and 8 between commas or 17 EuRoC's.
/// `has_camera_axes` turns poses with x right, y down and z forward, in a world of such axes, to ours.
///
/// # Errors
/// If the table is malformed, or `take` refuses a row. The message has `name` and the line.
pub fn read_pose_table(
    reader: &mut dyn Read,
    name: &Path,
    has_camera_axes: bool,
    take: Take<'_>,
) -> Result<Vec<String>, FileError> {
    let mut read = || -> Result<_, Fault> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        decode(bytes)
    };
    let text = read().map_err(|fault| fault.in_file(name))?;
    let mut is_timed = None;
    let mut take = |time: Option<f64>, pose: Pose| match *is_timed.get_or_insert(time.is_some())
        == time.is_some()
    {
        true if has_camera_axes => {
            take(time, from_camera_axes(&pose).map_err(|error| error.to_string())?)
        }
        true => take(time, pose),
        false => Err("some rows have a time and others none; give it in all".into()),
    };
    let has_euroc_header =
        text.lines().take(100).any(|line| line.to_lowercase().contains("p_rs_r_x"));
    let first_row = first_bare_row(&text, &NAMED[..3]);
    let is_in_nanoseconds = first_row.as_ref().is_some_and(|(cells, _)| {
        cells[0].parse().is_ok_and(|time: f64| time >= LEAST_NANOSECONDS)
    });
    match first_row.map(|(cells, separator)| (cells.len(), separator)) {
        _ if has_euroc_header => read_euroc(&text, name, true, &mut take),
        Some((8, b',' | b';') | (17, _)) => read_euroc(&text, name, false, &mut take),
        Some((8, b'\t')) if is_in_nanoseconds => read_euroc(&text, name, false, &mut take),
        Some((8, _)) => read_tum(&text, name, is_in_nanoseconds, &mut take),
        Some((12, _)) => read_kitti(&text, name, has_camera_axes, &mut take),
        _ => read_named(&text, name, &mut take),
    }
}

/// Reads one time in seconds from each line, as in KITTI's `times.txt`. Returns the warnings.
///
/// # Errors
/// If the table is malformed.
pub fn read_time_table(
    reader: &mut dyn Read,
    name: &Path,
    times: &mut Vec<f64>,
) -> Result<Vec<String>, FileError> {
    read_table(reader, name, [NAMED[3]], 1, true, |row| {
        times.extend(row[0]);
        Ok(())
    })
}

fn read_named(text: &str, name: &Path, take: Take<'_>) -> Result<Vec<String>, FileError> {
    read_table(
        text.as_bytes(),
        name,
        NAMED,
        3,
        false,
        |[x, y, z, time, roll, pitch, yaw, qx, qy, qz, qw]| {
            let (position, angles) = ([x, y, z].map(Option::unwrap_or_default), [roll, pitch, yaw]);
            let pose = match [qx, qy, qz, qw] {
                [None, None, None, None] => {
                    Pose::from_degrees(angles.map(Option::unwrap_or_default), position)
                }
                [Some(x), Some(y), Some(z), Some(w)] if angles == [None; 3] => {
                    Pose::from_quaternion([x, y, z, w], position)
                }
                _ => {
                    return Err(
                        "give all of qx,qy,qz,qw or else roll,pitch,yaw, and not both".into()
                    );
                }
            };
            take(time, pose.map_err(|error| error.to_string())?)
        },
    )
}

fn read_tum(
    text: &str,
    name: &Path,
    is_in_nanoseconds: bool,
    take: Take<'_>,
) -> Result<Vec<String>, FileError> {
    let mut warnings = read_table(text.as_bytes(), name, TUM, 8, true, |row| {
        let [time, x, y, z, qx, qy, qz, qw] = row.map(Option::unwrap_or_default);
        take(
            Some(if is_in_nanoseconds { time / 1e9 } else { time }),
            of_unit_quaternion([qx, qy, qz, qw], [x, y, z])?,
        )
    })?;
    if is_in_nanoseconds {
        warnings.push("the times are nanoseconds, but spaces part the columns, so the quaternions are taken as TUM's x y z w; for EuRoC's w x y z, use commas".into());
    }
    Ok(warnings)
}

fn read_euroc(
    text: &str,
    name: &Path,
    has_header: bool,
    take: Take<'_>,
) -> Result<Vec<String>, FileError> {
    let mut last = None;
    read_table(text.as_bytes(), name, EUROC, 8, true, |row| {
        let [time, x, y, z, qw, qx, qy, qz, ..] = row.map(Option::unwrap_or_default);
        // A TUM file that a spreadsheet has saved has commas too, but its quaternion is in another order.
        let is_like_seconds = time.fract() != 0.0
            || last.replace(time).is_some_and(|last| time < LEAST_NANOSECONDS && time - last < 1e4);
        if !has_header && is_like_seconds {
            return Err(format!(
                "without a header these are EuRoC's columns, but the time {time} is not like nanoseconds; for TUM's, add the header time,x,y,z,qx,qy,qz,qw"
            ));
        }
        take(Some(time / 1e9), of_unit_quaternion([qx, qy, qz, qw], [x, y, z])?)
    })
}

fn read_kitti(
    text: &str,
    name: &Path,
    has_camera_axes: bool,
    take: Take<'_>,
) -> Result<Vec<String>, FileError> {
    let (mut first, mut reach) = (None, [0.0f64; 3]);
    let mut warnings = read_table(text.as_bytes(), name, KITTI, 12, true, |row| {
        let [x, y, z, position] = [0, 1, 2, 3]
            .map(|column| [0, 4, 8].map(|start| row[start + column].unwrap_or_default()));
        let pose = Pose::from_axes([x, y, z], position).map_err(|error| error.to_string())?;
        let start: [f64; 3] = *first.get_or_insert(position);
        reach = [0, 1, 2].map(|axis| reach[axis].max((position[axis] - start[axis]).abs()));
        take(None, pose)
    })?;
    if !has_camera_axes
        && reach[2] > 3.0 * reach[1]
        && reach[2] > 0.1 * reach[0]
        && first.is_some_and(|start| Vec3::from(start).length() < 1e-6)
    {
        warnings.push("the path runs along z, as those of KITTI's camera do; if y is down in it, ask for camera axes, as with --camera-axes".into());
    }
    Ok(warnings)
}

/// Without a header, a quaternion of another length shows that the columns mean something else.
fn of_unit_quaternion(quaternion: [f64; 4], position: [f64; 3]) -> Result<Pose, String> {
    match quaternion.iter().map(|part| part * part).sum::<f64>().sqrt() {
        length if (length - 1.0).abs() < 0.02 => {
            Pose::from_quaternion(quaternion, position).map_err(|error| error.to_string())
        }
        length => Err(format!(
            "the quaternion's length is {length}, not 1; if this is no TUM or EuRoC file, name its columns in a header"
        )),
    }
}

fn from_camera_axes(pose: &Pose) -> Result<Pose, ridgecast::Error> {
    let camera = Pose::from_axes([-Vec3::Y, -Vec3::Z, Vec3::X], Vec3::ZERO)?;
    Ok(camera * *pose * camera.inverse())
}

/// Opens a table for one of the readers.
///
/// # Errors
/// If the system refuses.
pub fn open_table(path: &Path) -> Result<std::fs::File, FileError> {
    std::fs::File::open(path).map_err(|error| Fault::from(error).in_file(path))
}
