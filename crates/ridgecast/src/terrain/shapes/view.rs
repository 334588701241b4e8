//! A part of a terrain as a tree of triangles, for the length of one shape query.
//!
//! The height range of a large block is a bound from a coarse level, and that of a small one comes
//! from its samples. Neither depends on what the cache holds, so the triangles always come in the
//! same order.

use crate::terrain::Terrain;

use crate::fractal::pyramid::PatchPyramid;
use crate::height_field::grid::Grid;
use crate::height_field::shapes::{Ground, range_of};
use crate::math::{Lattice, Ray, Region, Vec3, greater, lesser};
use crate::query::triangle_tree::{TreeTriangle, WholeSurface};
use crate::query::{Geometry, QueryOptions};
use crate::volume::Aabb;
use std::cell::{Cell, Ref, RefCell};

/// Blocks up to this level, which is 16 × 16 cells, get their ranges from their samples.
const LAST_READ_LEVEL: u32 = 2;
/// A larger block is bounded by 4 × 4 cells of a coarse level.
const FINER_BY: u32 = 2;
/// Local indices start on a multiple of this, which no block is wider than.
const ALIGNMENT: i64 = 1 << 26;

struct Scratch {
    pyramid: PatchPyramid,
    /// The samples last read.
    window: Grid,
}

thread_local! {
    /// A view takes this out while it lives, so that a predicate can make queries of its own.
    static SCRATCH: Cell<Option<Box<RefCell<Scratch>>>> = const { Cell::new(None) };
}

pub(crate) struct View<'a> {
    terrain: &'a Terrain,
    /// No query starts outside these cells.
    cells: Region,
    extent: Region,
    scratch: &'a RefCell<Scratch>,
}

impl Terrain {
    /// Calls `work` with a view of the cells under a box, if there are any. The box must be less
    /// than 2^25 cells wide.
    pub(crate) fn with_view<T>(
        &self,
        within: &Aabb,
        work: impl FnOnce(&View<'_>) -> T,
    ) -> Option<T> {
        let cells = self.cells_under(within)?;
        let first = cells.origin().map(|at| ((at - 1) & -ALIGNMENT).max(-self.max_index()));
        let extent = self.clipped(first, first.map(|at| at + 2 * ALIGNMENT))?;
        let nothing = Region::new([0; 2], [0; 2]);
        let mut scratch = SCRATCH.take().unwrap_or_else(|| {
            let window = Grid { heights: Vec::new(), region: nothing, lattice: self.lattice };
            Box::new(RefCell::new(Scratch { pyramid: PatchPyramid::default(), window }))
        });
        let window = &mut scratch.get_mut().window;
        (window.region, window.lattice) = (nothing, self.lattice);
        let result = work(&View { terrain: self, cells, extent, scratch: &scratch });
        SCRATCH.set(Some(scratch));
        Some(result)
    }

    /// The cells of the lattice that may meet the box when seen from above.
    #[inline]
    fn cells_under(&self, within: &Aabb) -> Option<Region> {
        let (most, origin) = (self.max_index(), self.lattice.origin());
        let cell = |axis: usize, corner: Vec3, outward: f64| {
            let coordinate = lesser(greater(corner.to_array()[axis], -1e30), 1e30);
            let rounding =
                8.0 * f64::EPSILON * (coordinate.abs() + origin[axis].abs()) + f64::MIN_POSITIVE;
            let place = self.lattice.place(axis, coordinate + outward * rounding);
            place.floor() as i64
        };
        Region::between(
            [0, 1].map(|axis| cell(axis, within.min(), -1.0).max(-most)),
            [0, 1].map(|axis| cell(axis, within.max(), 1.0).min(most - 1)),
        )
    }
}

impl View<'_> {
    /// The samples of some blocks.
    #[inline]
    fn samples_of(&self, level: u32, [west, south, east, north]: [u32; 4]) -> Region {
        let [x, y] = self.extent.origin();
        let line = |block: u32| i64::from(block) << (2 * level);
        Region::from_corners(
            [x + line(west), y + line(south)],
            [x + line(east + 1), y + line(north + 1)],
        )
    }

    /// A window that holds the samples.
    #[inline]
    fn window(&self, samples: Region) -> Ref<'_, Grid> {
        if !self.scratch.borrow().window.region.contains(&samples) {
            self.read(samples);
        }
        Ref::map(self.scratch.borrow(), |scratch| &scratch.window)
    }

    /// Reads one more cell all round, since contacts look at the neighbours of a triangle.
    #[inline(never)]
    fn read(&self, samples: Region) {
        let Scratch { pyramid, window } = &mut *self.scratch.borrow_mut();
        let (first, last) = (samples.origin().map(|at| at - 1), samples.last().map(|at| at + 1));
        window.region = self.terrain.clipped(first, last).unwrap_or(samples);
        window.heights.resize(window.region.size()[0] * window.region.size()[1], 0.0);
        self.terrain.read(pyramid, window.region, &mut window.heights);
    }
}

impl Ground for View<'_> {
    #[inline(always)]
    fn extent(&self) -> (Region, &Lattice) {
        (self.extent, &self.terrain.lattice)
    }

    #[inline]
    fn cells_under(&self, within: &Aabb) -> Option<[u32; 4]> {
        let cells = self.terrain.cells_under(within)?.overlap(&self.cells)?;
        let ([x, y], [west, south], [east, north]) =
            (self.extent.origin(), cells.origin(), cells.last());
        Some([west - x, south - y, east - x, north - y].map(|local| local as u32))
    }

    #[inline]
    fn approach(&self, level: u32, blocks: [u32; 4]) {
        let samples = self.samples_of(level, blocks);
        match level <= LAST_READ_LEVEL {
            true => drop(self.window(samples)),
            false => self.terrain.surround(
                &mut self.scratch.borrow_mut().pyramid,
                samples,
                2 * level - FINER_BY,
            ),
        }
    }

    #[inline]
    fn block_range(&self, level: u32, x: usize, y: usize) -> [f64; 2] {
        let (samples, shift) =
            (self.samples_of(level, [x, y, x, y].map(|at| at as u32)), 2 * level);
        let Scratch { pyramid, window } = &*self.scratch.borrow();
        if level > LAST_READ_LEVEL {
            return self.terrain.bound(
                pyramid,
                samples.origin().map(|at| at >> shift),
                shift,
                shift - FINER_BY,
            );
        }
        let north_west = window.region.offset([samples.origin()[0], samples.last()[1]]);
        let (rows, side) = (window.heights[north_west..].chunks(window.width()), samples.size()[0]);
        range_of(rows.take(side).flat_map(|row| &row[..side]))
    }

    #[inline]
    fn triangle_at(&self, x: usize, y: usize, north_west: bool) -> Option<TreeTriangle> {
        let cell = self.samples_of(0, [x, y, x, y].map(|at| at as u32));
        let window = self.window(cell);
        window.face(window.id_of(cell.origin(), north_west))
    }
}

impl WholeSurface for View<'_> {
    fn surface_bounds(&self) -> Option<Aabb> {
        let (lattice, [low, high]) = (&self.terrain.lattice, self.terrain.height_range);
        let [west, south] = lattice.position(self.cells.origin());
        let [east, north] = lattice.position(self.cells.last().map(|at| at + 1));
        Some(Aabb::from_ordered(Vec3::new(west, south, low), Vec3::new(east, north, high)))
    }

    #[inline]
    fn depth_of_solid(&self) -> f64 {
        self.terrain.thickness
    }

    fn ground_height(&self, point: Vec3) -> Option<f64> {
        self.terrain.height_at([point.x, point.y])
    }

    fn blocks(&self, ray: &Ray) -> bool {
        self.terrain.cast_ray_any(ray)
    }

    fn encloses(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.terrain.parts_over(point).into_iter().any(|part| options.accepts(part))
    }
}
