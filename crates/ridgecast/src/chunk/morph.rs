//! Geomorphing: where each vertex of a chunk lies on the triangles of the next coarser level.

use super::vertices::{Heights, Vertex, of_level};
use super::{Chunk, ChunkMesh};
use crate::error::Error;
use crate::math::{Lattice, Region};
use crate::memory::collected;

/// A mesh with its morph targets.
pub(crate) struct Morphing {
    pub mesh: ChunkMesh,
    pub heights: Vec<f32>,
    pub normals: Vec<[f32; 3]>,
}

impl Chunk {
    /// A vertex that belongs to a coarser neighbour gets the target that it has there.
    pub(crate) fn morphing(
        &self,
        lattice: &Lattice,
        heights: &Heights<'_>,
    ) -> Result<Morphing, Error> {
        let vertices = self.vertices(lattice, heights)?;
        let mesh = self.assemble(lattice, &vertices)?;
        let on_coarser = |level: u32, points: Region| {
            let (down, up) = (
                |point: [i64; 2]| point.map(|at| at >> 1),
                |point: [i64; 2]| point.map(|at| (at + 1) >> 1),
            );
            let coarse =
                Region::between(down(points.origin()), up(points.last())).unwrap_or(points);
            let known = of_level(lattice, heights, level + 1, coarse)?;
            // A point lies on a coarse one, or halves an edge: one of a cell's sides, or its diagonal.
            let halfway = |point| {
                Vertex::between(
                    known[coarse.offset(down(point))],
                    known[coarse.offset(up(point))],
                    0.5,
                )
            };
            Ok(points.indices().map(halfway).collect())
        };
        let mut targets = self.per_vertex(&on_coarser, Vertex::between)?;
        for ((target, own), position) in targets.iter_mut().zip(&vertices).zip(&mesh.positions) {
            if (target.height + own.height).is_nan() {
                *target = Vertex { height: position[self.up_index()], ..*own };
            }
        }
        Ok(Morphing {
            heights: collected(targets.iter().map(|target| target.height))?,
            normals: collected(targets.iter().map(|target| self.narrowed(target.normal)))?,
            mesh,
        })
    }

    /// How far stitching has moved the mesh from the triangles of its own level's `heights`.
    pub(crate) fn stitching_error(&self, mesh: &ChunkMesh, heights: &[f32]) -> f64 {
        if self.levels == [[self.level(); 3]; 3] {
            return 0.0;
        }
        let (side, mut most) = (self.cells + 1, 0.0_f64);
        let corner = |at: u32| {
            let at = at as usize;
            [(at % side) as f64, (at / side) as f64, mesh.positions[at][self.up_index()].into()]
        };
        for corners @ [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(corner)) {
            let ends = |axis: usize| {
                let along = corners.map(|corner| corner[axis] as usize);
                along[0].min(along[1]).min(along[2])..=along[0].max(along[1]).max(along[2])
            };
            let (columns, rows) = (ends(0), ends(1));
            let [u, v] = [b, c].map(|to| [0, 1, 2].map(|axis| to[axis] - a[axis]));
            let area = u[0] * v[1] - u[1] * v[0];
            if area == 0.0
                || [&columns, &rows]
                    .iter()
                    .all(|range| *range.start() > 0 && *range.end() < self.cells)
            {
                continue;
            }
            // The level's own triangles there are averages of the points in the box, and this one is a plane.
            let slopes = [(u[2] * v[1] - v[2] * u[1]) / area, (v[2] * u[0] - u[2] * v[0]) / area];
            let is_a_cell = columns.end() - columns.start() == 1 && rows.end() - rows.start() == 1;
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let is_corner = corners.iter().any(|corner| corner[..2] == [x as f64, y as f64]);
                let is_regular = is_a_cell
                    && corners.iter().any(|one| {
                        corners
                            .iter()
                            .any(|other| one[0] - other[0] == 1.0 && other[1] - one[1] == 1.0)
                    });
                if is_corner || !is_regular {
                    let plane =
                        a[2] + slopes[0] * (x as f64 - a[0]) + slopes[1] * (y as f64 - a[1]);
                    most = most.max((plane - f64::from(heights[y * side + x])).abs());
                }
            }
        }
        most
    }
}
