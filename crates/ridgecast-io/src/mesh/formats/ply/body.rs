//! The body of a PLY file: builds a mesh from its records.

use super::header::{Element, Header, Role};
use super::values::Values;
use crate::Progress;
use crate::error::Fault;
use crate::mesh::data::{MeshData, check_counts, is_usable, reserve, why_unusable};
use crate::mesh::formats::polygon::Triangulator;

const RECORDS_PER_REPORT: u64 = 1 << 16;

#[derive(Default)]
struct Builder {
    mesh: MeshData,
    vertex_count: u64,
    triangulator: Triangulator,
    corners: Vec<u32>,
    /// Polygons that come before their vertices.
    waiting: Vec<Vec<u32>>,
    /// The index and the place in the text of each vertex that no face may use.
    unusable: Vec<(usize, usize)>,
}

pub(super) fn read(
    header: &Header,
    values: &mut impl Values,
    progress: Progress<'_>,
) -> Result<MeshData, Fault> {
    let (vertex_count, face_count) =
        (header.count_of(Role::Coordinate(0)), header.count_of(Role::Polygon));
    check_counts(vertex_count, face_count)?;
    let mut builder = Builder { vertex_count, ..Builder::default() };
    reserve(&mut builder.mesh.vertices, vertex_count)?;
    reserve(&mut builder.mesh.triangles, face_count)?;
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        for number in 0..element.count {
            let taken = builder.take_record(element, values);
            taken.map_err(|cause| {
                values.fault(format!("{} {number}: {cause}", element.name.escape_debug()))
            })?;
            if number % RECORDS_PER_REPORT == 0 {
                let done = builder.mesh.vertices.len() + builder.mesh.triangles.len();
                progress((done as f64 / (vertex_count + face_count).max(1) as f64).min(1.0));
            }
        }
    }
    let Builder { mut mesh, mut triangulator, waiting, unusable, .. } = builder;
    for corners in waiting {
        triangulator.split(&corners, &mesh.vertices, &mut mesh.triangles).map_err(Fault::new)?;
    }
    check_counts(0, mesh.triangles.len() as u64)?;
    if let Err(index) = mesh.drop_unusable_vertices() {
        let place = unusable.iter().find(|(own, _)| *own == index).map(|&(_, place)| place);
        let cause = format!("vertex {index}: it {}", why_unusable(mesh.vertices[index]));
        return Err(values.fault_at(place, cause));
    }
    mesh.warnings.extend(values.finish()?);
    Ok(mesh)
}

impl Builder {
    fn take_record(&mut self, element: &Element, values: &mut impl Values) -> Result<(), String> {
        let mut vertex = None;
        for property in &element.properties {
            let Some(length) = property.length else {
                let value = values.next(property.kind)?;
                if let Role::Coordinate(axis) = property.role {
                    vertex.get_or_insert([0.0; 3])[axis] = value;
                }
                continue;
            };
            let length = values.next(length)?;
            if f64::from(length as u32) != length {
                return Err(format!("a list's length is {length}"));
            }
            self.corners.clear();
            for _ in 0..length as u32 {
                let value = values.next(property.kind)?;
                match property.role {
                    Role::Unused => {}
                    Role::Strips if value == -1.0 => self.end_strip(),
                    _ if f64::from(value as u32) == value && (value as u64) < self.vertex_count => {
                        self.corners.push(value as u32)
                    }
                    _ => {
                        return Err(format!(
                            "a corner is vertex {value}, but the file has {}, counted from 0",
                            self.vertex_count
                        ));
                    }
                }
            }
            match property.role {
                Role::Polygon => self.end_polygon()?,
                _ => self.end_strip(),
            }
        }
        if !values.is_between_records() {
            return Err("its values do not end with their line; this line or the one before does not match the header".into());
        }
        if let Some(vertex) = vertex {
            if !is_usable(&vertex) {
                self.unusable.extend(values.place().map(|place| (self.mesh.vertices.len(), place)));
            }
            self.mesh.vertices.push(vertex);
        }
        Ok(())
    }

    fn end_polygon(&mut self) -> Result<(), String> {
        let Self { mesh, corners, .. } = self;
        if corners.len() < 3 {
            Err(format!("a face needs at least 3 corners, and this one has {}", corners.len()))
        } else if mesh.vertices.is_empty() {
            self.waiting.push(corners.clone());
            Ok(())
        } else {
            self.triangulator.split(corners, &mesh.vertices, &mut mesh.triangles)
        }
    }

    fn end_strip(&mut self) {
        let triangles = self.corners.windows(3).enumerate();
        self.mesh.triangles.extend(
            triangles.map(|(number, run)| [run[0], run[1 + number % 2], run[2 - number % 2]]),
        );
        self.corners.clear();
    }
}
