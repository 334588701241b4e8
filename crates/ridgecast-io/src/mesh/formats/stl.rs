//! STL, binary and ASCII. The format repeats each triangle's corners, so equal ones are welded into
//! one vertex.

use super::single::singles;
use crate::Progress;
use crate::error::{Fault, quoted};
use crate::mesh::data::{MeshData, check_counts, checked_vertex, reserve};
use crate::source::Input;
use crate::text::numbers::DecimalMark;
use crate::text::{Words, decode};
use hashbrown::{DefaultHashBuilder, HashTable};
use ridgecast::Vec3;
use std::hash::BuildHasher;
use std::io::{self, BufReader, Read, Write};

const HEADER_BYTES: u64 = 84;
const TRIANGLE_BYTES: u64 = 50;
const TRIANGLES_PER_REPORT: usize = 1 << 16;

pub(super) fn read(mut file: Input<'_>, progress: Progress<'_>) -> Result<MeshData, Fault> {
    let (file_bytes, mut start) = (file.length(), Vec::new());
    (&mut file).take(HEADER_BYTES).read_to_end(&mut start)?;
    let promised = start
        .get(80..)
        .and_then(|count| count.try_into().ok())
        .map(u32::from_le_bytes)
        .map(u64::from);
    // A binary file may begin with "solid" too, so look for a zero byte instead. A binary count
    // with no zero byte would be in the millions, and is recognised by the file's length.
    let is_text =
        start.starts_with(&[0xff, 0xfe]) || start.starts_with(&[0xfe, 0xff]) || !start.contains(&0);
    match promised {
        Some(count) if !is_text || HEADER_BYTES + count * TRIANGLE_BYTES == file_bytes => {
            read_binary(file, count, file_bytes - HEADER_BYTES, progress)
        }
        None if !is_text => {
            Err(Fault::cut_short(format!("its {file_bytes} bytes are less than a header")))
        }
        _ => read_text(&decode(file.read_rest(start)?)?, progress),
    }
}

fn read_binary(
    file: Input<'_>,
    promised: u64,
    bytes: u64,
    progress: Progress<'_>,
) -> Result<MeshData, Fault> {
    // A writer that streams may leave the count at zero.
    let count = if promised == 0 && bytes.is_multiple_of(TRIANGLE_BYTES) {
        bytes / TRIANGLE_BYTES
    } else {
        promised
    };
    let Some(spare) = bytes.checked_sub(count * TRIANGLE_BYTES) else {
        return Err(Fault::cut_short(format!(
            "it promises {count} triangles, and holds {}",
            bytes / TRIANGLE_BYTES
        )));
    };
    check_counts(0, count)?;
    let (mut reader, mut welder) = (BufReader::with_capacity(1 << 18, file), Welder::default());
    reserve(&mut welder.mesh.triangles, count)?;
    reserve(&mut welder.mesh.vertices, count / 2 + count / 16)?;
    // A closed mesh has half as many vertices as triangles.
    welder.known = HashTable::with_capacity(count as usize / 2);
    let mut record = [0; TRIANGLE_BYTES as usize];
    for number in 0..count as usize {
        reader.read_exact(&mut record)?;
        let mut corners = [[0.0; 3]; 3];
        for (coordinate, &bytes) in
            corners.as_flattened_mut().iter_mut().zip(record[12..].as_chunks().0)
        {
            *coordinate = f32::from_le_bytes(bytes).into();
        }
        welder
            .add(&corners)
            .map_err(|cause| Fault::new(format!("a corner of triangle {number} {cause}")))?;
        if number % TRIANGLES_PER_REPORT == 0 {
            progress(number as f64 / count as f64);
        }
    }
    if spare >= TRIANGLE_BYTES {
        welder.mesh.warnings.push(format!(
            "skipped the {spare} bytes after the {count} triangles that its header counts"
        ));
    }
    Ok(welder.mesh)
}

fn read_text(text: &str, progress: Progress<'_>) -> Result<MeshData, Fault> {
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    let mut words = Words::new(text, 0);
    let from_first_vertex =
        words.clone().map(|(_, word)| word).skip_while(|word| !is(word, "vertex"));
    let mark = DecimalMark::infer(from_first_vertex, '.');
    let (mut welder, mut corners) = (Welder::default(), Vec::new());
    let (mut is_in_facet, mut is_in_solid, mut has_begun) = (false, false, false);
    while let Some((offset, word)) = words.next() {
        let fault = |cause: String| Fault::at(text, offset, cause);
        if is_in_facet && is(word, "vertex") {
            let mut coordinate = |name: &str| {
                let (_, number) =
                    words.next().ok_or_else(|| Fault::cut_short("its last vertex is not whole"))?;
                mark.parse::<f64>(number)
                    .map_err(|cause| fault(format!("the vertex's {name} {cause}")))
            };
            corners.push([coordinate("x")?, coordinate("y")?, coordinate("z")?]);
        } else if is_in_facet && is(word, "endfacet") {
            let three = corners[..].try_into().map_err(|_| {
                fault(format!("a facet needs 3 vertices, and this one has {}", corners.len()))
            })?;
            welder.add(three).map_err(|cause| fault(format!("a vertex of this facet {cause}")))?;
            check_counts(0, welder.mesh.triangles.len() as u64)?;
            if welder.mesh.triangles.len() % TRIANGLES_PER_REPORT == 0 {
                progress(offset as f64 / text.len() as f64);
            }
            is_in_facet = false;
        } else if !is_in_facet && is(word, "facet") {
            (is_in_facet, is_in_solid, has_begun) = (true, true, true);
            corners.clear();
        } else if !is_in_facet
            && ["solid", "endsolid", "end"].iter().any(|keyword| is(word, keyword))
        {
            (is_in_solid, has_begun) = (is(word, "solid"), true);
            // The name may be any words, unless the whole file is one line.
            while !words.is_at_line_end() && !starts_a_facet(words.clone()) {
                words.next();
            }
        } else if !has_begun {
            words.skip_line();
        } else if !is_in_facet || !(corners.is_empty() || is(word, "endloop")) || is(word, "facet")
        {
            return Err(fault(format!(
                "{} is out of place; a facet has three vertices, endloop and endfacet",
                quoted(word)
            )));
        }
    }
    match is_in_solid {
        true => Err(Fault::at(
            text,
            text.trim_end().len(),
            "there is no endsolid; the file may be cut short",
        )),
        false => Ok(welder.mesh),
    }
}

fn starts_a_facet(mut words: Words<'_>) -> bool {
    ["facet", "normal"]
        .iter()
        .all(|keyword| words.next().is_some_and(|(_, word)| word.eq_ignore_ascii_case(keyword)))
}

#[derive(Default)]
struct Welder {
    mesh: MeshData,
    /// A hash set of the vertices so far. It stores only their indices, and finds their positions
    /// in `mesh`.
    known: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Welder {
    fn add(&mut self, corners: &[[f64; 3]; 3]) -> Result<(), String> {
        let Self { mesh: MeshData { vertices, triangles, .. }, known, hasher } = self;
        // Adding zero turns -0 into 0.
        let hash = |[x, y, z]: [f64; 3]| {
            hasher.hash_one(((x + 0.0).to_bits(), (y + 0.0).to_bits(), (z + 0.0).to_bits()))
        };
        let mut triangle = [0; 3];
        for (index, &corner) in triangle.iter_mut().zip(corners) {
            let own = hash(corner);
            *index = match known.find(own, |&old| vertices[old as usize] == corner) {
                Some(&old) => old,
                None => {
                    vertices.push(checked_vertex(corner)?);
                    *known
                        .insert_unique(own, vertices.len() as u32 - 1, |&old| {
                            hash(vertices[old as usize])
                        })
                        .get()
                }
            };
        }
        triangles.push(triangle);
        Ok(())
    }
}

pub(super) fn write(out: &mut impl Write, mesh: &MeshData, origin: [f64; 3]) -> io::Result<()> {
    write!(out, "{:80}", "Written by Ridgecast")?;
    out.write_all(&(mesh.triangles.len() as u32).to_le_bytes())?;
    for corners in mesh.corners() {
        let [a, b, c] = corners.map(|corner| corner - Vec3::from(origin));
        let normal = (b - a).cross(c - a);
        let normal = if normal.length() > 0.0 { normal.normalize() } else { Vec3::ZERO };
        let floats = [normal, a, b, c].map(|vector| singles(vector).map(f32::to_le_bytes));
        out.write_all(floats.as_flattened().as_flattened())?;
        out.write_all(&[0; 2])?;
    }
    Ok(())
}
