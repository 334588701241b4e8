//! A mesh as a file holds it.

use crate::error::Fault;
use ridgecast::limits::{MAX_COORDINATE, MAX_PRIMITIVES};
use ridgecast::{Aabb, Vec3, Volume};

/// Vertices and triangles at the file's full precision, ready for [`Mesh::new`](ridgecast::Mesh::new).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// Positions, with z up.
    pub vertices: Vec<[f64; 3]>,
    /// Three indices into `vertices` each.
    pub triangles: Vec<[u32; 3]>,
    /// What was skipped, for the user to see.
    pub warnings: Vec<String>,
}

impl MeshData {
    /// A mesh to write.
    pub fn new(vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles, warnings: Vec::new() }
    }

    /// A copy of a built mesh, with its vertices as queries see them.
    pub fn of_mesh(mesh: &ridgecast::Mesh) -> Self {
        Self::new(mesh.vertices().map(Into::into).collect(), mesh.indices().to_vec())
    }

    /// The box around the triangles, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        struct Corners<'a>(&'a MeshData);
        impl ridgecast::Primitive for Corners<'_> {
            fn points(&self) -> impl Iterator<Item = Vec3> {
                self.0.corners().flatten()
            }
        }
        Aabb::around(&Corners(self)).ok()
    }

    /// The triangles' total area.
    pub fn area(&self) -> f64 {
        self.corners().fold(0.0, |sum, [a, b, c]| sum + (b - a).cross(c - a).length() / 2.0)
    }

    pub(super) fn check_for_writing(&self) -> Result<(), Fault> {
        for (number, &vertex) in self.vertices.iter().enumerate() {
            checked_vertex(vertex)
                .map_err(|cause| Fault::new(format!("vertex {number} {cause}")))?;
        }
        let is_broken = |corners: &[u32; 3]| {
            corners.iter().any(|&corner| corner as usize >= self.vertices.len())
        };
        match self.triangles.iter().position(is_broken) {
            Some(number) => {
                Err(Fault::new(format!("triangle {number} names a vertex that is not there")))
            }
            None if self.triangles.is_empty() => Err(Fault::new("there is no triangle to write")),
            None => Ok(()),
        }
    }

    /// Leaves out the vertices that are not finite or are past the limits, with a warning. Scanners
    /// write such vertices where they measured nothing. If a triangle uses one, its index is the error.
    pub(super) fn drop_unusable_vertices(&mut self) -> Result<(), usize> {
        if self.vertices.iter().all(is_usable) {
            return Ok(());
        }
        if let Some(index) = self.first_unusable_corner(0) {
            return Err(index);
        }
        let mut kept = 0;
        let number = |vertex| {
            let own = kept;
            kept += u32::from(is_usable(vertex));
            own
        };
        let numbers: Vec<_> = self.vertices.iter().map(number).collect();
        self.triangles.as_flattened_mut().iter_mut().for_each(|at| *at = numbers[*at as usize]);
        self.vertices.retain(is_usable);
        self.warnings.push(format!(
            "left out the vertices that are not finite or are out of range, which no face uses: {} of {}",
            numbers.len() - self.vertices.len(),
            numbers.len()
        ));
        Ok(())
    }

    /// The first vertex that is not usable, among the corners of the triangles from `first` on.
    pub(super) fn first_unusable_corner(&self, first: usize) -> Option<usize> {
        let mut corners = self.triangles[first..].as_flattened().iter().map(|&at| at as usize);
        corners.find(|&index| !is_usable(&self.vertices[index]))
    }

    /// The corners of each triangle. One with an index out of range is skipped; no reader gives
    /// such a triangle.
    pub(super) fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let vertex =
            |index: u32| self.vertices.get(index as usize).map(|&vertex| Vec3::from(vertex));
        self.triangles
            .iter()
            .filter_map(move |&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?]))
    }
}

#[inline]
pub(super) fn is_usable(vertex: &[f64; 3]) -> bool {
    vertex.iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE)
}

/// Checks that a vertex is within the limits. The error has no subject, so that the caller can put
/// the vertex's name before it.
#[inline]
pub(super) fn checked_vertex(vertex: [f64; 3]) -> Result<[f64; 3], String> {
    match is_usable(&vertex) {
        true => Ok(vertex),
        false => Err(why_unusable(vertex)),
    }
}

pub(super) fn why_unusable(vertex: [f64; 3]) -> String {
    format!("is {vertex:?}; use finite numbers within ±{MAX_COORDINATE:e}")
}

pub(crate) fn check_counts(vertices: u64, triangles: u64) -> Result<(), Fault> {
    const MOST: u64 = MAX_PRIMITIVES as u64;
    match (triangles, vertices) {
        (..=MOST, _) if vertices <= 3 * MOST => Ok(()),
        (..=MOST, _) => {
            Err(Fault::new(format!("there are {vertices} vertices, and the limit is {}", 3 * MOST)))
        }
        _ => Err(Fault::new(format!("there are {triangles} triangles, and the limit is {MOST}"))),
    }
}

/// Reserves room for `more` items, or fails with a message. No page is touched until it is filled.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: u64) -> Result<(), Fault> {
    let megabytes = more.saturating_mul(size_of::<T>() as u64) >> 20;
    items
        .try_reserve_exact(more as usize)
        .map_err(|_| Fault::new(format!("cannot allocate the {megabytes} MiB that it needs")))
}
