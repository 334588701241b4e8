//! The values at each vertex of a chunk: its height and normal, or its materials.
//!
//! A vertex on the border belongs to the coarsest chunk that touches it. All chunks there work it
//! out from that level's heights alone, so they agree without knowing of each other.

use super::Chunk;
use crate::error::Error;
use crate::materials::form::fall;
use crate::math::{Lattice, Region, Vec3};
use crate::memory;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// NaN in a hole.
    pub height: f32,
    pub normal: Vec3,
}

impl Vertex {
    pub fn between(from: Self, to: Self, share: f32) -> Self {
        Self {
            height: from.height + (to.height - from.height) * share,
            normal: (from.normal + (to.normal - from.normal) * f64::from(share)).normalize(),
        }
    }
}

pub(super) type Heights<'a> = dyn Fn(u32, Region) -> Result<Vec<f32>, Error> + 'a;

impl Chunk {
    /// North row first.
    pub(super) fn vertices(
        &self,
        lattice: &Lattice,
        heights: &Heights<'_>,
    ) -> Result<Vec<Vertex>, Error> {
        self.per_vertex(&|level, points| of_level(lattice, heights, level, points), Vertex::between)
    }

    /// One value for each vertex, north row first. `of_level` gives those at some points of a
    /// level, and `between` interpolates two of them.
    pub(crate) fn per_vertex<T: Copy>(
        &self,
        of_level: &dyn Fn(u32, Region) -> Result<Vec<T>, Error>,
        between: fn(T, T, f32) -> T,
    ) -> Result<Vec<T>, Error> {
        let (own, side, whole) = (self.level(), self.side(), Region::from([self.cells + 1; 2]));
        // Along each axis, `place` chooses the chunk's first line of vertices (0), all its lines
        // (1) or its last line (2).
        let part = |level: u32, place: [usize; 2]| {
            let first = [0, 1].map(|axis| (self.first[axis] + [0, 0, side][place[axis]]) >> level);
            let size = place.map(|place| if place == 1 { (side >> level) as usize + 1 } else { 1 });
            of_level(level, Region::new(first, size))
        };
        let offset = |place: [usize; 2], along: usize| {
            whole.offset(place.map(|place| [0, along, self.cells][place] as i64))
        };
        let mut vertices = part(own, [1, 1])?;
        const SIDES: [[usize; 2]; 4] = [[0, 1], [2, 1], [1, 0], [1, 2]];
        for place @ [column, row] in SIDES.into_iter().filter(|&[x, y]| self.levels[y][x] > own) {
            let (mut coarse, step) = (part(self.levels[row][column], place)?, self.step(place));
            if row == 1 {
                coarse.reverse();
            }
            for (number, vertex) in coarse.into_iter().enumerate() {
                vertices[offset(place, number * step)] = vertex;
            }
        }
        for place @ [column, row] in [[0, 0], [0, 2], [2, 0], [2, 2]] {
            let level =
                self.levels[row][column].max(self.levels[row][1]).max(self.levels[1][column]);
            if level > own {
                vertices[offset(place, 0)] = part(level, place)?[0];
            }
        }
        // No triangle uses the border vertices that a coarser neighbour lacks. They are moved onto
        // its edge for users who read the whole grid.
        for (place, step) in SIDES.map(|place| (place, self.step(place))) {
            for along in (0..self.cells).filter(|along| along % step > 0) {
                let (start, share) = (along - along % step, (along % step) as f32 / step as f32);
                let [from, to] = [start, start + step].map(|end| vertices[offset(place, end)]);
                vertices[offset(place, along)] = between(from, to, share);
            }
        }
        Ok(vertices)
    }

    /// How many of the chunk's cells are as wide as one cell of the neighbour in this column and
    /// row.
    pub(super) fn step(&self, [column, row]: [usize; 2]) -> usize {
        1 << (self.levels[row][column] - self.level())
    }
}

pub(super) fn of_level(
    lattice: &Lattice,
    heights: &Heights<'_>,
    level: u32,
    points: Region,
) -> Result<Vec<Vertex>, Error> {
    let around = Region::new(points.origin().map(|at| at - 1), points.size().map(|side| side + 2));
    let (heights, stride) = (heights(level, around)?, around.size()[0]);
    let per_metre = lattice.cell_size().map(|size| 1.0 / (size * f64::from(1u32 << level)));
    let mut vertices = memory::reserved(points.size()[0] * points.size()[1])?;
    vertices.extend(points.indices().map(|index| {
        let at = around.offset(index);
        let fall = |before: usize, after: usize| fall(heights[before], heights[at], heights[after]);
        let (eastward, northward) = (fall(at - 1, at + 1), fall(at + stride, at - stride));
        let normal = Vec3::new(eastward * per_metre[0], northward * per_metre[1], 1.0).normalize();
        Vertex { height: heights[at], normal }
    }));
    Ok(vertices)
}
