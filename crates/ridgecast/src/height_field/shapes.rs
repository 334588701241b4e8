//! Any ground as a tree of triangles, for shape queries.
//!
//! A node is a rectangle of cells. To open it, take the smallest size of aligned block of which it
//! spans at most 4 × 4; its children are its overlaps with those blocks. A small query therefore
//! starts right at its cells. A rectangle of up to 2 × 2 cells is a leaf.

use super::HeightField;
use super::grid::FacetId;
use super::index::Index;
use crate::math::{Lattice, Ray, Region, Vec3, greater, lesser};
use crate::memory::prefetch_run;
use crate::query::triangle_tree::{
    Children, MAX_CHILDREN, NodeId, TreeTriangle, TriangleTree, WholeSurface,
};
use crate::query::{Geometry, QueryOptions};
use crate::volume::Aabb;

/// Ground that can be read cell by cell. Local indices count from the south-west sample of
/// `extent`.
pub trait Ground: WholeSurface {
    /// The samples that local indices can name.
    fn extent(&self) -> (Region, &Lattice);

    /// The first and last column and row, as west, south, east and north, of the cells that may
    /// meet the box when seen from above.
    fn cells_under(&self, within: &Aabb) -> Option<[u32; 4]>;

    /// Called before `block_range` is asked about these blocks, so that they can be prepared
    /// together.
    fn approach(&self, _level: u32, _blocks: [u32; 4]) {}

    /// The lowest and highest height of a block that is 4^`level` cells wide; inverted if it is all
    /// holes.
    fn block_range(&self, level: u32, x: usize, y: usize) -> [f64; 2];

    /// The cell must lie within the extent.
    fn triangle_at(&self, x: usize, y: usize, north_west: bool) -> Option<TreeTriangle>;
}

impl HeightField {
    /// The first and the last cell along an axis that may meet the span.
    #[inline(always)]
    fn cells_along(&self, axis: usize, low: f64, high: f64) -> Option<[u32; 2]> {
        let (grid, bounds) = (&self.tracer.grid, &self.tracer.space.bounds);
        let (start, end) = (bounds.min().to_array()[axis], bounds.max().to_array()[axis]);
        let rounding =
            8.0 * f64::EPSILON * (start.abs() + end.abs() + grid.lattice.origin()[axis].abs());
        let (size, cells) = (grid.lattice.cell_size()[axis], (grid.region.size()[axis] - 1) as f64);
        let (first, last) = ((low - start - rounding) / size, (high - start + rounding) / size);
        let cell = |place: f64| lesser(greater(place, 0.0), cells - 1.0) as u32;
        (last >= 0.0 && first <= cells && cells > 0.0).then(|| [cell(first), cell(last)])
    }
}

impl Ground for HeightField {
    #[inline(always)]
    fn extent(&self) -> (Region, &Lattice) {
        (self.tracer.grid.region, &self.tracer.grid.lattice)
    }

    #[inline]
    fn cells_under(&self, within: &Aabb) -> Option<[u32; 4]> {
        let [west, east] = self.cells_along(0, within.min().x, within.max().x)?;
        let [south, north] = self.cells_along(1, within.min().y, within.max().y)?;
        Some([west, south, east, north])
    }

    #[inline(always)]
    fn block_range(&self, level: u32, x: usize, y: usize) -> [f64; 2] {
        if level > 0 {
            let [lows, highs] =
                &self.tracer.tree.node(level as usize - 1, Index::new(x, y).parent()).0;
            return [lows[y % 4 * 4 + x % 4], highs[y % 4 * 4 + x % 4]].map(f64::from);
        }
        let grid = &self.tracer.grid;
        let samples = &grid.heights[grid.offset(x, y + 1)..][..grid.width() + 2];
        range_of(&[samples[0], samples[1], samples[grid.width()], samples[grid.width() + 1]])
    }

    #[inline(always)]
    fn triangle_at(&self, x: usize, y: usize, north_west: bool) -> Option<TreeTriangle> {
        self.tracer.grid.face(FacetId { cell: Index::new(x, y), north_west })
    }
}

impl WholeSurface for HeightField {
    fn surface_bounds(&self) -> Option<Aabb> {
        self.bounds()
    }

    #[inline]
    fn depth_of_solid(&self) -> f64 {
        self.thickness
    }

    fn ground_height(&self, point: Vec3) -> Option<f64> {
        self.height_at([point.x, point.y])
    }

    fn prefetch_near(&self, point: Vec3) {
        let (grid, space) = (&self.tracer.grid, &self.tracer.space);
        let ([per_x, per_y], within) = (space.cells_per_metre, point - space.bounds.min());
        let (x, y) = ((within.x * per_x) as u32 as usize, (within.y * per_y) as u32 as usize);
        if x < grid.width() - 1 && y < grid.region.size()[1] - 1 {
            [y, y + 1].into_iter().for_each(|y| prefetch_run(&grid.heights, grid.offset(x, y), 2));
        }
    }

    fn blocks(&self, ray: &Ray) -> bool {
        self.cast_ray_any(ray)
    }

    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.tracer.grid.parts_over(point, self.thickness).any(|part| options.accepts(part))
    }
}

/// The lowest and the highest of the heights; inverted if all are holes.
#[inline(always)]
pub(crate) fn range_of<'a>(heights: impl IntoIterator<Item = &'a f32>) -> [f64; 2] {
    let widen = |[low, high]: [f32; 2], &height| [lesser(height, low), greater(height, high)];
    heights.into_iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen).map(f64::from)
}

impl<T: Ground> TriangleTree for T {
    #[inline]
    fn start(&self, within: &Aabb) -> Option<NodeId> {
        self.cells_under(within).map(NodeId)
    }

    #[inline]
    fn slot_count(&self, NodeId([west, south, east, north]): NodeId) -> usize {
        match [east - west, north - south] {
            [columns @ 0..2, rows @ 0..2] => 2 << (columns + rows),
            _ => 0,
        }
    }

    #[inline(always)]
    fn triangle(
        &self,
        NodeId([west, south, east, _]): NodeId,
        slot: usize,
    ) -> Option<TreeTriangle> {
        let (cell, columns) = (slot / 2, (east - west) as usize);
        self.triangle_at(
            west as usize + (cell & columns),
            south as usize + (cell >> columns),
            slot % 2 == 1,
        )
    }

    #[inline]
    fn open(&self, NodeId(cells @ [west, south, east, north]): NodeId, children: &mut Children) {
        let mut shift = 0;
        while (east >> shift) - (west >> shift) > 3 || (north >> shift) - (south >> shift) > 3 {
            shift += 2;
        }
        self.approach(shift / 2, cells.map(|cell| cell >> shift));
        let (region, lattice) = self.extent();
        let span = |axis: usize, block: u32, [first, last]: [u32; 2]| {
            let cells = [first.max(block << shift), last.min(block << shift | ((1 << shift) - 1))];
            let line =
                |local: u32| lattice.coordinate(axis, region.origin()[axis] + i64::from(local));
            (cells, [line(cells[0]), line(cells[1] + 1)])
        };
        children.count = 0;
        for y in south >> shift..(north >> shift) + 1 {
            let (rows, along_y) = span(1, y, [south, north]);
            for x in west >> shift..(east >> shift) + 1 {
                let (columns, along_x) = span(0, x, [west, east]);
                let heights = self.block_range(shift / 2, x as usize, y as usize);
                let lane = children.count % MAX_CHILDREN;
                for (axis, [low, high]) in [along_x, along_y, heights].into_iter().enumerate() {
                    (children.low[axis][lane], children.high[axis][lane]) = (low, high);
                }
                children.nodes[lane] = NodeId([columns[0], rows[0], columns[1], rows[1]]);
                children.count += usize::from(heights[0] <= heights[1]);
            }
        }
    }

    #[inline(always)]
    fn for_each_at_corner(
        &self,
        face: &TreeTriangle,
        corner: usize,
        visit: &mut dyn FnMut(&TreeTriangle) -> bool,
    ) {
        /// The six triangles at a sample: how far west and south of it the cell starts, and which
        /// half it is.
        const AROUND: [(usize, usize, bool); 6] =
            [(0, 0, false), (0, 0, true), (1, 0, false), (0, 1, true), (1, 1, false), (1, 1, true)];
        let ((region, _), Some([x, y])) = (self.extent(), face.part.cell()) else { return };
        let ([first_x, first_y], [width, height]) = (region.origin(), region.size());
        let cell = Index::new((x - first_x) as usize, (y - first_y) as usize);
        let [x, y] =
            FacetId { cell, north_west: face.part.triangle() == Some(1) }.corners()[corner];
        for (west, south, north_west) in AROUND {
            if let (Some(x), Some(y)) = (x.checked_sub(west), y.checked_sub(south))
                && x + 1 < width
                && y + 1 < height
                && let Some(face) = self.triangle_at(x, y, north_west)
                && !visit(&face)
            {
                return;
            }
        }
    }
}
