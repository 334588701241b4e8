//! Points as plain records under a header: PLY, NumPy and CSV.

use super::point::ScanPoint;
use crate::atomic::Output;
use std::io::{self, Seek, Write};

/// Each field's name, and its type in PLY and in NumPy.
const FIELDS: [[&str; 3]; 8] = [
    ["x", "double", "<f8"],
    ["y", "double", "<f8"],
    ["z", "double", "<f8"],
    ["range", "double", "<f8"],
    ["time", "double", "<f8"],
    ["ring", "int", "<i4"],
    ["column", "int", "<i4"],
    ["instance", "int", "<i4"],
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Ply,
    Npy,
    Csv,
}

pub(super) fn write(
    out: &mut Output<'_>,
    format: Format,
    points: &mut dyn Iterator<Item = ScanPoint>,
) -> io::Result<u64> {
    out.write_all(&header(format, 0))?;
    let mut count = 0;
    for ScanPoint { position, range, time, ring, column, instance } in points {
        let reals = [position.x, position.y, position.z, range, time];
        if format == Format::Csv {
            reals.iter().try_for_each(|real| {
                if real.is_nan() { write!(out, ",") } else { write!(out, "{real},") }
            })?;
            writeln!(
                out,
                "{ring},{column},{}",
                instance.map_or(String::new(), |index| index.to_string())
            )?;
        } else {
            out.write_all(reals.map(f64::to_le_bytes).as_flattened())?;
            out.write_all(
                [ring.into(), column, instance.unwrap_or(u32::MAX)]
                    .map(u32::to_le_bytes)
                    .as_flattened(),
            )?;
        }
        count += 1;
    }
    if format != Format::Csv {
        debug_assert_eq!(header(format, count).len(), header(format, 0).len());
        out.rewind()?;
        out.write_all(&header(format, count))?;
    }
    Ok(count)
}

/// The header, padded to a length that does not depend on `count`, so that it can be rewritten in
/// place at the end.
fn header(format: Format, count: u64) -> Vec<u8> {
    match format {
        Format::Csv => (FIELDS.map(|[name, ..]| name).join(",") + "\n").into_bytes(),
        Format::Ply => {
            let (properties, padding) = (
                FIELDS.map(|[name, kind, _]| format!("property {kind} {name}\n")),
                20 - count.to_string().len(),
            );
            let start = format!(
                "ply\nformat binary_little_endian 1.0\ncomment Scanned by Ridgecast{:padding$}",
                ""
            );
            format!("{start}\nelement vertex {count}\n{}end_header\n", properties.concat())
                .into_bytes()
        }
        Format::Npy => {
            const LENGTH: u16 = 256 - 10;
            let types = FIELDS.map(|[name, _, kind]| format!("('{name}', '{kind}')")).join(", ");
            let text =
                format!("{{'descr': [{types}], 'fortran_order': False, 'shape': ({count},)}}");
            [
                b"\x93NUMPY\x01\x00",
                &LENGTH.to_le_bytes()[..],
                format!("{text:0$}\n", usize::from(LENGTH) - 1).as_bytes(),
            ]
            .concat()
        }
    }
}
