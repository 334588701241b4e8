//! A mesh as a file holds it.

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

    /// Passes over triangles with an index out of range, which no reader gives.
    fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let vertex =
            |index: u32| self.vertices.get(index as usize).map(|&vertex| Vec3::from(vertex));
        self.triangles
            .iter()
            .filter_map(move |&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?]))
    }
}
