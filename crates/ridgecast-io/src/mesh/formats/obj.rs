//! Wavefront OBJ: `v` lines give vertices and `f` lines give faces. The rest does not shape the
//! surface.

use super::polygon::Triangulator;
use crate::Progress;
use crate::error::{Fault, line_at, quoted};
use crate::mesh::data::MeshData;
use crate::text::numbers::DecimalMark;
use ridgecast::limits::{MAX_COORDINATE, MAX_PRIMITIVES};
use std::io::{self, Write};

const STATEMENTS_PER_REPORT: usize = 1 << 16;
const MOST_WARNINGS: usize = 3;

/// Statements about looks and grouping, and points and lines, which rays cannot hit.
const IGNORED: [&str; 20] = [
    "vt",
    "vn",
    "vp",
    "vc",
    "g",
    "o",
    "s",
    "mg",
    "usemtl",
    "mtllib",
    "usemap",
    "maplib",
    "l",
    "p",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
];

pub(super) fn read(text: &str, progress: Progress<'_>) -> Result<MeshData, Fault> {
    let numbers = statements(text).filter(is_vertex).flat_map(|statement| statement.arguments());
    let mut reader = Reader {
        mark: DecimalMark::infer(numbers, '.'),
        mesh: MeshData::default(),
        corners: Vec::new(),
        faces: Vec::new(),
        skipped: Vec::new(),
    };
    for (count, statement) in statements(text).enumerate() {
        reader.take(&statement).map_err(|cause| Fault::at(text, statement.offset, cause))?;
        if count % STATEMENTS_PER_REPORT == 0 {
            progress(statement.offset as f64 / text.len() as f64);
        }
    }
    reader.finish(text)
}

fn is_vertex(statement: &Statement<'_>) -> bool {
    statement.keyword.eq_ignore_ascii_case("v")
}

/// The fault of a vertex that a face uses, and that is not finite or is past the limits.
fn unusable(text: &str, index: usize, vertex: [f64; 3]) -> Fault {
    let statement = statements(text).filter(is_vertex).nth(index).expect("each vertex has a line");
    let axis = vertex.iter().take_while(|coordinate| coordinate.abs() <= MAX_COORDINATE).count();
    let cause = format!(
        "the vertex's {} is {}; use a finite number within ±{MAX_COORDINATE:e}",
        ["x", "y", "z"][axis],
        quoted(statement.arguments().nth(axis).unwrap_or_default())
    );
    Fault::at(text, statement.offset, cause)
}

/// A line, with those that backslashes join to it.
struct Statement<'a> {
    offset: usize,
    keyword: &'a str,
    rest: &'a str,
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ';' | '\\' | '\u{feff}')
}

impl<'a> Statement<'a> {
    fn arguments(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest
            .split(is_separator)
            .map(|word| word.trim_end_matches(','))
            .filter(|word| !word.is_empty())
    }
}

fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let (mut start, mut next) = (0, 0);
    text.split('\n').chain([""]).filter_map(move |line| {
        let kept = line.split_once('#').map_or(line, |(kept, _comment)| kept);
        let end = (next + kept.len()).min(text.len());
        next += line.len() + 1;
        if kept.len() == line.len() && line.trim_end().ends_with('\\') {
            return None;
        }
        let offset = std::mem::replace(&mut start, next);
        let whole = text.get(offset..end)?.trim_start_matches(is_separator);
        let (keyword, rest) = whole.split_once(is_separator).unwrap_or((whole, ""));
        (!keyword.is_empty()).then_some(Statement { offset, keyword, rest })
    })
}

struct Face {
    offset: usize,
    corner_count: usize,
}

struct Reader<'a> {
    mark: DecimalMark,
    mesh: MeshData,
    /// The vertex indices of all faces, counted from 0. They are checked at the end, because a face
    /// may come before its vertices.
    corners: Vec<u32>,
    faces: Vec<Face>,
    /// Unknown keywords, each with the place where it first stands.
    skipped: Vec<(&'a str, usize)>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, statement: &Statement<'a>) -> Result<(), String> {
        match statement.keyword {
            "v" | "V" => self.take_vertex(statement),
            "f" | "F" | "fo" => self.take_face(statement),
            keyword if IGNORED.iter().any(|known| known.eq_ignore_ascii_case(keyword)) => Ok(()),
            _ => self.skip(statement),
        }
    }

    /// Numbers after the third are a weight or a colour.
    fn take_vertex(&mut self, statement: &Statement<'_>) -> Result<(), String> {
        let (mut vertex, mut words) = ([0.0; 3], statement.arguments());
        for (coordinate, name) in vertex.iter_mut().zip(["x", "y", "z"]) {
            let word = words.next().ok_or_else(|| {
                format!("this vertex has no {name}; write three numbers with spaces between them")
            })?;
            *coordinate = self
                .mark
                .parse::<f64>(word)
                .map_err(|cause| format!("the vertex's {name} {cause}"))?;
        }
        for word in words {
            self.mark
                .parse::<f64>(word)
                .map_err(|cause| format!("a value after the vertex's z {cause}"))?;
        }
        self.mesh.vertices.push(vertex);
        Ok(())
    }

    fn take_face(&mut self, statement: &Statement<'_>) -> Result<(), String> {
        let (before, known) = (self.corners.len(), self.mesh.vertices.len() as i64);
        for word in statement.arguments() {
            let number: i64 = word.split('/').next().unwrap_or(word).parse().map_err(|_| {
                format!("a corner is {}; use a vertex's number, as in 7 or 7/2/5", quoted(word))
            })?;
            let index = match number {
                0 => return Err("a corner is vertex 0, but vertices count from 1".to_owned()),
                1.. => number - 1,
                _ => known + number,
            };
            self.corners.push(u32::try_from(index).map_err(|_| {
                format!(
                    "a corner is vertex {number}, but only {known} vertices come before this line"
                )
            })?);
        }
        let corner_count = self.corners.len() - before;
        if corner_count < 3 {
            return Err(format!(
                "a face needs at least 3 corners, and this one has {corner_count}"
            ));
        }
        self.faces.push(Face { offset: statement.offset, corner_count });
        match self.triangle_count() <= MAX_PRIMITIVES {
            true => Ok(()),
            false => Err(format!(
                "the file has more than {MAX_PRIMITIVES} triangles, which is the limit"
            )),
        }
    }

    /// Skips an unknown statement with a warning, such as a title or another program's extension.
    /// One that may be a damaged vertex or face is an error, because losing a vertex would renumber
    /// all that follow.
    fn skip(&mut self, &Statement { offset, keyword, .. }: &Statement<'a>) -> Result<(), String> {
        let is_numeric = |rest: &str| {
            rest.starts_with(|first: char| first.is_ascii_digit() || ".,-".contains(first))
        };
        let is_title = self.mesh.vertices.is_empty() && self.faces.is_empty();
        if keyword.strip_prefix(['v', 'V', 'f', 'F']).is_some_and(is_numeric)
            || !is_title && !keyword.starts_with(|first: char| first.is_ascii_alphabetic())
        {
            return Err(format!(
                "the line starts with {}; start it with a keyword such as v or f and a space, or with #",
                quoted(keyword)
            ));
        }
        if self.skipped.len() < MOST_WARNINGS
            && self.skipped.iter().all(|&(known, _)| known != keyword)
        {
            self.skipped.push((keyword, offset));
        }
        Ok(())
    }

    fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.faces.len()
    }

    fn finish(mut self, text: &str) -> Result<MeshData, Fault> {
        self.mesh.triangles.reserve_exact(self.triangle_count());
        let MeshData { vertices, triangles, warnings } = &mut self.mesh;
        let (mut rest, mut triangulator) = (&self.corners[..], Triangulator::default());
        for &Face { offset, corner_count } in &self.faces {
            let corners;
            (corners, rest) = rest.split_at(corner_count);
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertices.len()) {
                let cause = format!(
                    "a corner is vertex {}, but the file has {} vertices",
                    u64::from(index) + 1,
                    vertices.len()
                );
                return Err(Fault::at(text, offset, cause));
            }
            triangulator
                .split(corners, vertices, triangles)
                .map_err(|cause| Fault::at(text, offset, cause))?;
        }
        warnings.extend(self.skipped.iter().map(|&(keyword, offset)| {
            format!(
                "line {}: skipped the lines that start with {}; only v and f lines shape the mesh",
                line_at(text, offset),
                quoted(keyword)
            )
        }));
        match self.mesh.drop_unusable_vertices() {
            Ok(()) => Ok(self.mesh),
            Err(index) => Err(unusable(text, index, self.mesh.vertices[index])),
        }
    }
}

pub(super) fn write(out: &mut impl Write, mesh: &MeshData) -> io::Result<()> {
    writeln!(out, "# Written by Ridgecast, with z up.")?;
    mesh.vertices.iter().try_for_each(|[x, y, z]| writeln!(out, "v {x} {y} {z}"))?;
    let mut faces =
        mesh.triangles.iter().map(|corners| corners.map(|corner| u64::from(corner) + 1));
    faces.try_for_each(|[a, b, c]| writeln!(out, "f {a} {b} {c}"))
}
