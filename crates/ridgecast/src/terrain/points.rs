//! Queries straight up and down.

use super::Terrain;
use super::reading::with_pyramid;
use crate::height_field::grid::Grid;
use crate::math::{Region, Vec3};
use crate::query::Part;
use arrayvec::ArrayVec;
use std::cell::Cell;

impl Terrain {
    /// The height of the surface at `[x, y]`, as a vertical ray finds it; `None` over a hole or
    /// off the lattice.
    pub fn height_at(&self, position: [f64; 2]) -> Option<f64> {
        self.with_cells_around(self.cell_near(position)?, |grid| grid.height_at(position))
    }

    /// The upward unit normal of the triangle at `[x, y]`; `None` where
    /// [`height_at`](Self::height_at) is.
    pub fn normal_at(&self, position: [f64; 2]) -> Option<Vec3> {
        self.with_cells_around(self.cell_near(position)?, |grid| grid.normal_at(position))
    }

    /// The parts whose solids hold the point. Six meet at a vertex.
    pub(super) fn parts_over(&self, point: Vec3) -> ArrayVec<Part, 6> {
        let cell = self.cell_near([point.x, point.y]).filter(|_| point.z <= self.height_range[1]);
        let parts = |grid: &Grid| Some(grid.parts_over(point, self.thickness).take(6).collect());
        cell.and_then(|cell| self.with_cells_around(cell, parts)).unwrap_or_default()
    }

    /// Lends a cell and its eight neighbours as a grid. `work` must not query the terrain.
    pub(super) fn with_cells_around<T>(
        &self,
        cell: [i64; 2],
        work: impl FnOnce(&Grid) -> Option<T>,
    ) -> Option<T> {
        thread_local! {
            static HEIGHTS: Cell<Vec<f32>> = const { Cell::new(Vec::new()) };
        }
        let region: Region = self.clipped(cell.map(|at| at - 1), cell.map(|at| at + 2))?;
        let mut grid = Grid { heights: HEIGHTS.take(), region, lattice: self.lattice };
        grid.heights.resize(region.size()[0] * region.size()[1], 0.0);
        with_pyramid(true, |pyramid| self.read(pyramid, region, &mut grid.heights));
        let result = work(&grid);
        HEIGHTS.set(grid.heights);
        result
    }

    /// The cell that holds the position, or one next to it.
    fn cell_near(&self, position: [f64; 2]) -> Option<[i64; 2]> {
        let places = [0, 1].map(|axis| self.lattice.place(axis, position[axis]));
        places
            .iter()
            .all(|place| place.abs() < self.max_index() as f64 + 1.0)
            .then(|| places.map(|place| place.floor() as i64))
    }
}
