//! Points as plain records under a header: PLY, PCD, NumPy and CSV, and KITTI's, which have none.

use super::point::{PointOptions, ScanPoint};
use crate::atomic::Output;
use std::io::{self, Seek, Write};

/// Beyond this many metres, 32-bit floats are more than a centimetre apart.
const FARTHEST_SINGLE: f64 = 131_072.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Ply,
    Pcd,
    Npy,
    Csv,
    /// KITTI's `.bin`: x, y, z and intensity.
    Kitti,
    /// SemanticKITTI's `.label`: the label in the lower 16 bits, and the instance in the upper.
    KittiLabels,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Double,
    Float,
    Int,
    Short,
}

impl Kind {
    /// Its name in PLY and in NumPy, and its type and size in PCD.
    fn names(self) -> [&'static str; 4] {
        match self {
            Self::Double => ["double", "<f8", "F", "8"],
            Self::Float => ["float", "<f4", "F", "4"],
            Self::Int => ["int", "<i4", "I", "4"],
            Self::Short => ["ushort", "<u2", "U", "2"],
        }
    }
}

/// A name, a type, and a point's value, which is NaN if it has none.
type Field = (&'static str, Kind, fn(&ScanPoint) -> f64);

pub(super) struct Layout {
    format: Format,
    fields: Vec<Field>,
}

impl Layout {
    /// `is_one_scan` says that times count from the scan's start, so that 32 bits hold them.
    pub fn new(format: Format, options: PointOptions, is_one_scan: bool) -> Self {
        let is_single = options.is_float32 || matches!(format, Format::Pcd | Format::Kitti);
        let real = if is_single { Kind::Float } else { Kind::Double };
        let mut fields: Vec<Field> = vec![
            ("x", real, |point| point.position.x),
            ("y", real, |point| point.position.y),
            ("z", real, |point| point.position.z),
            ("range", real, |point| point.range),
            ("time", if is_one_scan { real } else { Kind::Double }, |point| point.time),
            // The point types of LiDAR odometry on PCL have a ring of 16 bits.
            ("ring", if format == Format::Pcd { Kind::Short } else { Kind::Int }, |point| {
                point.ring.into()
            }),
            ("column", Kind::Int, |point| point.column.into()),
            ("instance", Kind::Int, |point| point.instance.map_or(f64::NAN, f64::from)),
        ];
        if format == Format::Kitti {
            fields.truncate(3);
        }
        if options.has_intensity || format == Format::Kitti {
            fields.push(("intensity", Kind::Float, |point| point.intensity.into()));
        }
        if format == Format::KittiLabels {
            fields = vec![
                ("label", Kind::Short, |point| point.label.into()),
                // Instance 0 means none there, and so must one that does not fit.
                ("instance", Kind::Short, |point| {
                    point
                        .instance
                        .filter(|&index| index < 0xffff)
                        .map_or(0, |index| index + 1)
                        .into()
                }),
            ];
        } else if options.has_label && format != Format::Kitti {
            fields.push(("label", Kind::Int, |point| point.label.into()));
        }
        Self { format, fields }
    }

    /// Returns the number of points. KITTI's files leave misses out.
    pub fn write(
        &self,
        out: &mut Output<'_>,
        points: &mut dyn Iterator<Item = ScanPoint>,
    ) -> io::Result<u64> {
        out.write_all(&self.header(0))?;
        let is_kitti = matches!(self.format, Format::Kitti | Format::KittiLabels);
        let (mut count, mut record) = (0, Vec::new());
        for point in points.filter(|point| !is_kitti || !point.range.is_nan()) {
            if self.fields[0].1 == Kind::Float
                && point.position.to_array().iter().any(|at| at.abs() > FARTHEST_SINGLE)
            {
                return Err(io::Error::other(
                    "32-bit floats would round these positions by a centimetre or more; write them in the sensor's frame, or as .las or a .ply of doubles",
                ));
            }
            record.clear();
            self.encode(&point, &mut record)?;
            out.write_all(&record)?;
            count += 1;
        }
        if self.header(count) != self.header(0) {
            debug_assert_eq!(self.header(count).len(), self.header(0).len());
            out.rewind()?;
            out.write_all(&self.header(count))?;
        }
        Ok(count)
    }

    fn encode(&self, point: &ScanPoint, record: &mut Vec<u8>) -> io::Result<()> {
        let is_text = self.format == Format::Csv;
        for &(_, kind, value) in &self.fields {
            let value = value(point);
            match kind {
                _ if is_text && value.is_nan() => record.push(b','),
                Kind::Float if is_text => write!(record, "{},", value as f32)?,
                _ if is_text => write!(record, "{value},")?,
                Kind::Double => record.extend(value.to_le_bytes()),
                Kind::Float => record.extend((value as f32).to_le_bytes()),
                Kind::Int => {
                    record.extend(if value.is_nan() { -1 } else { value as i32 }.to_le_bytes())
                }
                Kind::Short => record.extend((value as u16).to_le_bytes()),
            }
        }
        if let Some(last) = record.last_mut().filter(|_| is_text) {
            *last = b'\n';
        }
        Ok(())
    }

    /// The header, padded to a length that does not depend on `count`, so that it can be rewritten in
    /// place at the end.
    fn header(&self, count: u64) -> Vec<u8> {
        let list = |separator: &str, item: &dyn Fn(&str, [&str; 4]) -> String| {
            self.fields
                .iter()
                .map(|(name, kind, _)| item(name, kind.names()))
                .collect::<Vec<_>>()
                .join(separator)
        };
        let padding = " ".repeat(20 - count.to_string().len());
        match self.format {
            Format::Kitti | Format::KittiLabels => Vec::new(),
            Format::Csv => (list(",", &|name, _| name.into()) + "\n").into_bytes(),
            Format::Ply => {
                let properties = list("", &|name, [kind, ..]| format!("property {kind} {name}\n"));
                let start = format!("ply\nformat binary_little_endian 1.0\ncomment Scanned by Ridgecast{padding}");
                format!("{start}\nelement vertex {count}\n{properties}end_header\n").into_bytes()
            }
            Format::Pcd => [
                format!("# .PCD v0.7, scanned by Ridgecast{padding}{padding}\nVERSION 0.7"),
                format!("FIELDS {}", list(" ", &|name, _| name.into())),
                format!("SIZE {}", list(" ", &|_, [.., size]| size.into())),
                format!("TYPE {}", list(" ", &|_, [_, _, kind, _]| kind.into())),
                format!("COUNT {}", list(" ", &|_, _| "1".into())),
                format!("WIDTH {count}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {count}\nDATA binary\n"),
            ].join("\n").into_bytes(),
            Format::Npy => {
                let types = list(", ", &|name, [_, kind, ..]| format!("('{name}', '{kind}')"));
                let text = format!("{{'descr': [{types}], 'fortran_order': False, 'shape': ({count},)}}{padding}");
                // The ten bytes before the text and its line end count too.
                let length = (text.len() + 11).next_multiple_of(64) - 10;
                [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], format!("{text:0$}\n", length - 1).as_bytes()].concat()
            }
        }
    }
}
