//! PLY: a header of elements and their properties, and then their values as text or in either byte order.

mod body;
mod header;
mod values;

use super::single::{is_single, singles};
use crate::Progress;
use crate::error::Fault;
use crate::mesh::data::MeshData;
use crate::source::Input;
use crate::text::decode;
use header::{Header, Storage};
use std::io::{self, Read, Seek, SeekFrom, Write};
use values::{BinaryValues, TextValues};

const LONGEST_HEADER: u64 = 1 << 20;

pub(super) fn read(mut file: Input<'_>, progress: Progress<'_>) -> Result<MeshData, Fault> {
    let (file_bytes, mut start) = (file.length(), Vec::new());
    (&mut file).take(LONGEST_HEADER).read_to_end(&mut start)?;
    if let Some(end) = header::end_in(&start) {
        let header = Header::parse(&decode(start[..end].to_vec())?)?;
        if let Storage::Binary { is_big_endian } = header.storage {
            header.check_room(file_bytes - end as u64)?;
            file.seek(SeekFrom::Start(end as u64))?;
            return body::read(&header, &mut BinaryValues::new(file, is_big_endian), progress);
        }
    } else if !matches!(start[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(header::no_end());
    }
    let text = decode(file.read_rest(start)?)?;
    let end = header::end_in(text.as_bytes()).ok_or_else(header::no_end)?;
    let header = Header::parse(&text[..end])?;
    header.check_room((text.len() - end + 1) as u64)?;
    body::read(&header, &mut TextValues::new(&text, end), progress)
}

/// Writes binary PLY. Positions are floats if that is exact, and doubles otherwise.
pub(super) fn write(out: &mut impl Write, mesh: &MeshData) -> io::Result<()> {
    let is_narrow = mesh.vertices.as_flattened().iter().all(|&value| is_single(value));
    let kind = if is_narrow { "float" } else { "double" };
    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment Written by Ridgecast, with z up")?;
    writeln!(
        out,
        "element vertex {}\nproperty {kind} x\nproperty {kind} y\nproperty {kind} z",
        mesh.vertices.len()
    )?;
    writeln!(
        out,
        "element face {}\nproperty list uchar int vertex_indices\nend_header",
        mesh.triangles.len()
    )?;
    for &vertex in &mesh.vertices {
        match is_narrow {
            true => out.write_all(singles(vertex.into()).map(f32::to_le_bytes).as_flattened())?,
            false => out.write_all(vertex.map(f64::to_le_bytes).as_flattened())?,
        }
    }
    mesh.triangles.iter().try_for_each(|corners| {
        out.write_all(&[3])?;
        out.write_all(corners.map(u32::to_le_bytes).as_flattened())
    })
}
