//! LAS 1.4, with point format 6. What that has no field for goes into named extra bytes.

use super::point::{PointOptions, ScanPoint};
use crate::atomic::Output;
use crate::geo::{Crs, Frame, HeightUnit};
use las::point::Format;
use las::{Builder, Header, Point, Transform, Vector, Vlr};
use std::io::{self, Seek};

/// The resolution of positions, in metres. A signed 32-bit count of these steps reaches 214 km.
const FINEST_STEP: f64 = 1e-4;

/// The extra fields, each with its LAS type code: 10 is a double, and 6 a signed 32-bit integer.
/// The label is there only on request. LAS's own class has too few bits for it, and other meanings.
const EXTRAS: [(&str, u8); 5] =
    [("range", 10), ("ring", 6), ("column", 6), ("instance", 6), ("label", 6)];

pub(super) fn write(
    out: &mut Output<'_>,
    points: &mut dyn Iterator<Item = ScanPoint>,
    frame: &Frame,
    crs: Option<&Crs>,
    options: PointOptions,
) -> io::Result<u64> {
    let mut hits = points.filter(|point| !point.range.is_nan()).peekable();
    let first = hits.peek().map_or([0.0; 3], |point| point.position.to_array());
    let extras = &EXTRAS[..4 + usize::from(options.has_label)];
    let mut header = empty_header(first, frame, crs, extras).map_err(io::Error::other)?;
    header.write_to(&mut *out).map_err(io::Error::other)?;
    for ScanPoint { position, range, time, ring, column, instance, intensity, label } in hits {
        let counts =
            [ring.into(), column, instance.unwrap_or(u32::MAX), label.into()].map(u32::to_le_bytes);
        let point = Point {
            x: position.x,
            y: position.y,
            z: position.z,
            intensity: if options.has_intensity { (intensity * 65535.0).round() as u16 } else { 0 },
            return_number: 1,
            number_of_returns: 1,
            gps_time: Some(time),
            extra_bytes: [&range.to_le_bytes(), counts[..extras.len() - 1].as_flattened()].concat(),
            ..Point::default()
        };
        header.add_point(&point);
        let record = point.into_raw(header.transforms()).map_err(|_| {
            io::Error::other(
                "a LAS file's points must lie within 214 km of the first; write .ply or .npy",
            )
        })?;
        record.write_to(&mut *out, header.point_format()).map_err(io::Error::other)?;
    }
    out.rewind()?;
    header.write_to(&mut *out).map_err(io::Error::other)?;
    Ok(header.number_of_points())
}

fn empty_header(
    first: [f64; 3],
    frame: &Frame,
    crs: Option<&Crs>,
    extras: &[(&str, u8)],
) -> las::Result<Header> {
    let mut builder = Builder::from((1, 4));
    builder.point_format = Format { extra_bytes: 4 + 4 * extras.len() as u16, ..Format::new(6)? };
    (builder.generating_software, builder.has_wkt_crs) = ("Ridgecast".into(), true);
    // Leave the date out, so that the same scan always gives the same bytes.
    builder.date = None;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let scale = 10f64.powi((FINEST_STEP / frame.scale()[axis]).log10().ceil() as i32);
        Transform { scale, offset: (first[axis] / scale / 1e4).round() * 1e4 * scale }
    });
    builder.transforms = Vector { x, y, z };
    let describe = |&(name, kind): &(&str, u8)| {
        let mut descriptor = [0; 192];
        descriptor[2] = kind;
        descriptor[4..4 + name.len()].copy_from_slice(name.as_bytes());
        descriptor
    };
    let record = |user: &str, record_id, data| Vlr {
        user_id: user.into(),
        record_id,
        description: String::new(),
        data,
    };
    builder.vlrs.push(record("LASF_Spec", 4, extras.iter().flat_map(describe).collect()));
    let unit = HeightUnit::of_length(frame.scale()[2]).unwrap_or(HeightUnit::Metre);
    let wkt = Crs::wkt_of_points(crs, unit);
    builder.vlrs.extend(wkt.map(|wkt| record("LASF_Projection", 2112, (wkt + "\0").into_bytes())));
    builder.into_header()
}
