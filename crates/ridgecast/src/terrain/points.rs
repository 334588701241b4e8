//! Queries straight up and down.

use super::Terrain;
use super::cache::TILE_SHIFT;
use super::pages::PAGE_SHIFT;
use super::rays::floor;
use super::reading::with_pyramid;
use super::recent_pages::with_recent_pages;
use crate::height_field::grid::Grid;
use crate::math::{Ray, Region, Vec3, greater, lesser};
use crate::query::{Hit, Part};
use arrayvec::ArrayVec;
use std::cell::Cell;

impl Terrain {
    /// The height of the surface at `[x, y]`, as a vertical ray finds it; `None` over a hole or
    /// off the lattice.
    pub fn height_at(&self, position: [f64; 2]) -> Option<f64> {
        self.with_ground_under(position, |grid| grid.height_at(position))
    }

    /// The upward unit normal of the triangle at `[x, y]`; `None` where
    /// [`height_at`](Self::height_at) is.
    pub fn normal_at(&self, position: [f64; 2]) -> Option<Vec3> {
        self.with_ground_under(position, |grid| grid.normal_at(position))
    }

    /// The nearest hit of a vertical ray.
    #[inline(never)]
    pub(super) fn hit_vertically(&self, ray: &Ray) -> Option<Hit> {
        // No ground is generated for a ray that cannot reach it. The factor is far more than any rounding.
        let [low, high] =
            self.height_range.map(|height| (height - ray.origin.z) * ray.step.z.signum());
        let slack = self.distance_error() + 1e-9 * (low.abs() + high.abs());
        if greater(low, high) < -slack || lesser(low, high) > ray.max_distance + slack {
            return None;
        }
        self.with_ground_under([ray.origin.x, ray.origin.y], |grid| grid.hit_vertically(ray))
    }

    /// Lends a grid in which the first facet under a position is the terrain's first. `work` must not query
    /// the terrain.
    #[inline(always)]
    fn with_ground_under<T>(
        &self,
        position @ [x, y]: [f64; 2],
        work: impl Fn(&Grid) -> Option<T>,
    ) -> Option<T> {
        let (Some(column), Some(row)) = (self.cell_along(0, x), self.cell_along(1, y)) else {
            return self.with_cells_around(self.cell_near(position)?, work);
        };
        let (cell, page) = ([column, row], [column >> PAGE_SHIFT, row >> PAGE_SHIFT]);
        with_recent_pages(|recent| recent.page(self, page).map(&work))
            .or_else(|| self.with_baked(cell.map(|at| at >> TILE_SHIFT), &work))
            .unwrap_or_else(|| self.with_lone_cell(cell, &work))
    }

    /// Lends a cell of a tile that is not baked: in its page if that is cached or worth generating, or else alone.
    #[inline(never)]
    fn with_lone_cell<T>(&self, cell: [i64; 2], work: &dyn Fn(&Grid) -> T) -> T {
        let page = cell.map(|at| at >> PAGE_SHIFT);
        with_recent_pages(|recent| recent.lone_page(self, page).map(work)).unwrap_or_else(|| {
            let fill = |region, heights: &mut [f32]| {
                let points = with_pyramid(|pyramid| {
                    pyramid.fill(&self.plan, self.path, region, heights);
                    pyramid.take_work()
                });
                self.count_points(cell.map(|at| at >> TILE_SHIFT), points);
                self.replay_on(region, heights);
            };
            self.with_window(Region::square(cell, 0), fill, work)
        })
    }

    /// The column or the row of the first cell that holds a coordinate. It is `None` at the end of the lattice,
    /// and on a page's border, if a hole might pass the point on to the next page.
    #[inline(always)]
    fn cell_along(&self, axis: usize, coordinate: f64) -> Option<i64> {
        let cells = (coordinate - self.lattice.origin()[axis]) * self.cells_per_metre;
        (cells.abs() < (self.max_index() - 2) as f64).then_some(())?;
        // The estimate errs only toward the later cell.
        let cell = floor(cells + 0.25);
        let cell = cell - i64::from(coordinate <= self.lattice.coordinate(axis, cell));
        let border = ((cell >> PAGE_SHIFT) + 1) << PAGE_SHIFT;
        (self.changes.is_empty() && self.steps.is_none()
            || coordinate != self.lattice.coordinate(axis, border))
        .then_some(cell)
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
        let region = self.clipped(cell.map(|at| at - 1), cell.map(|at| at + 2))?;
        let fill = |region, heights: &mut [f32]| {
            with_pyramid(|pyramid| self.read(pyramid, region, heights))
        };
        self.with_window(region, fill, work)
    }

    fn with_window<T>(
        &self,
        region: Region,
        fill: impl FnOnce(Region, &mut [f32]),
        work: impl FnOnce(&Grid) -> T,
    ) -> T {
        thread_local! {
            static HEIGHTS: Cell<Vec<f32>> = const { Cell::new(Vec::new()) };
        }
        let mut grid = Grid { heights: HEIGHTS.take(), region, lattice: self.lattice };
        grid.heights.resize(region.size()[0] * region.size()[1], 0.0);
        fill(region, &mut grid.heights);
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
