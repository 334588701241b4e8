//! A chunk's buffers.

use super::vertices::Vertex;
use super::{Chunk, UpAxis};
use crate::error::Error;
use crate::math::{Lattice, Region, Vec3};
use crate::memory::collected;

/// Vertex and index buffers, ready for a renderer or a physics engine.
///
/// The vertices are a full grid, row-major with the north row first. No triangle uses those in a hole,
/// or those on a border that a coarser neighbour lacks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChunkMesh {
    /// Where to place the mesh: its south-west corner, at height zero.
    pub origin: Vec3,
    /// Relative to `origin`, so f32 is enough anywhere on the lattice.
    pub positions: Vec<[f32; 3]>,
    /// Smooth and of length 1. Neighbours have equal normals on their border.
    pub normals: Vec<[f32; 3]>,
    /// From (0, 0) in the north-west corner to (1, 1) in the south-east one.
    pub uvs: Vec<[f32; 2]>,
    /// Counter-clockwise from above. At level 0 among equals, these are the triangles that queries see.
    pub triangles: Vec<[u32; 3]>,
}

impl Chunk {
    /// In the chunk's axes.
    #[inline]
    pub(crate) fn turned(&self, vector @ Vec3 { x, y, z }: Vec3) -> Vec3 {
        (if self.up == UpAxis::Y { Vec3::new(x, z, -y) } else { vector }) + Vec3::ZERO
    }

    #[inline]
    pub(super) fn narrowed(&self, vector: Vec3) -> [f32; 3] {
        self.turned(vector).to_array().map(|along| along as f32)
    }

    /// Which of a position's numbers is its height.
    pub(crate) fn up_index(&self) -> usize {
        if self.up == UpAxis::Y { 1 } else { 2 }
    }

    pub(super) fn assemble(
        &self,
        lattice: &Lattice,
        vertices: &[Vertex],
    ) -> Result<ChunkMesh, Error> {
        let narrowed = |vector: Vec3| self.narrowed(vector);
        let spacing = lattice.cell_size().map(|size| size * f64::from(1u32 << self.level()));
        // Vertices in holes take a height that does not stretch the mesh's bounds.
        let filler = vertices.iter().map(|vertex| vertex.height).find(|height| !height.is_nan());
        let (cells, side) = (self.cells, self.cells + 1);
        let position = |(at, vertex): (usize, &Vertex)| {
            let height = if vertex.height.is_nan() { filler.unwrap_or(0.0) } else { vertex.height };
            let [x, y] = [at % side, cells - at / side].map(|along| along as f64);
            narrowed(Vec3::new(x * spacing[0], y * spacing[1], height.into()))
        };
        let uv = |at: usize| [at % side, at / side].map(|along| along as f32 / cells as f32);
        let [west, south] = lattice.position(self.first);
        Ok(ChunkMesh {
            origin: self.turned(Vec3::new(west, south, 0.0)),
            positions: collected(vertices.iter().enumerate().map(position))?,
            normals: collected(vertices.iter().map(|vertex| narrowed(vertex.normal)))?,
            uvs: collected((0..vertices.len()).map(uv))?,
            triangles: self.triangles(vertices)?,
        })
    }

    /// Stitching: along a coarser neighbour, each vertex is replaced by the previous one that the
    /// neighbour also has. Both chunks then draw the same edges, and no pixel falls between them.
    fn triangles(&self, vertices: &[Vertex]) -> Result<Vec<[u32; 3]>, Error> {
        let (cells, whole) = (self.cells, Region::from([self.cells + 1; 2]));
        let place = |along: usize| usize::from(along > 0) + usize::from(along == cells);
        let vertex = |x: usize, y: usize| {
            let kept = [x & !(self.step([1, place(y)]) - 1), y & !(self.step([place(x), 1]) - 1)];
            whole.offset(kept.map(|along| along as i64)) as u32
        };
        let is_drawn = |corners @ [a, b, c]: &[u32; 3]| {
            a != b
                && b != c
                && c != a
                && corners.iter().all(|&at| !vertices[at as usize].height.is_nan())
        };
        let mut triangles = crate::memory::reserved(2 * cells * cells)?;
        for (x, y) in (0..cells).flat_map(|y| (0..cells).map(move |x| (x, y))) {
            let (first, last) = (vertex(x, y), vertex(x + 1, y + 1));
            let halves = [[first, vertex(x + 1, y), last], [first, last, vertex(x, y + 1)]];
            triangles.extend(halves.into_iter().filter(is_drawn));
        }
        Ok(triangles)
    }
}
