//! The stored samples and the triangles that they span.

use crate::math::{Lattice, Region, Vec3};
use crate::query::Part;
use crate::query::triangle::{Triangle, greater, lesser};

/// Heights with their place in the world. Local indices count east and north from the south-west
/// sample; storage has the north row first.
#[derive(Clone)]
pub(super) struct Grid {
    pub heights: Vec<f32>,
    pub region: Region,
    pub lattice: Lattice,
}

/// One triangle, by the local index of its cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Facet {
    pub cell: [u32; 2],
    pub north_west: bool,
}

impl Facet {
    /// The local indices of the corners, counter-clockwise from the cell's south-west one.
    #[inline(always)]
    pub fn corners(self) -> [[u32; 2]; 3] {
        let [x, y] = self.cell;
        let north_west = u32::from(self.north_west);
        [[x, y], [x + 1, y + north_west], [x + 1 - north_west, y + 1]]
    }
}

impl Grid {
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.region.size()[0]
    }

    /// Where the sample at a local index is stored.
    #[inline(always)]
    pub fn offset(&self, x: usize, y: usize) -> usize {
        (self.region.size()[1] - 1 - y) * self.width() + x
    }

    /// Whether the square of `side` samples from a local index northward and eastward is stored.
    #[inline(always)]
    pub fn holds_square(&self, x: usize, y: usize, side: usize) -> bool {
        let [width, height] = self.region.size();
        x + side <= width && y + side <= height
    }

    /// That square, north row first, with holes beyond the map's edge.
    #[cold]
    pub fn padded_square<const SIDE: usize>(&self, x: usize, y: usize) -> [[f32; SIDE]; SIDE] {
        let [width, height] = self.region.size();
        let columns = SIDE.min(width - x);
        let mut square = [[f32::NAN; SIDE]; SIDE];
        for (row, y) in square.iter_mut().rev().zip(y..height) {
            row[..columns].copy_from_slice(&self.heights[self.offset(x, y)..][..columns]);
        }
        square
    }

    #[inline(always)]
    fn lattice_index(&self, [x, y]: [u32; 2]) -> [i64; 2] {
        let [first_x, first_y] = self.region.origin();
        [first_x + i64::from(x), first_y + i64::from(y)]
    }

    /// Positions come from lattice indices, never from the map's corner, so that two maps on one
    /// lattice agree on their shared vertices.
    #[inline(always)]
    fn vertex(&self, local: [u32; 2]) -> Vec3 {
        let [x, y] = self.lattice.position(self.lattice_index(local));
        let height = self.heights[self.offset(local[0] as usize, local[1] as usize)];
        Vec3::new(x, y, height.into())
    }

    #[inline(always)]
    pub fn triangle(&self, facet: Facet) -> Triangle {
        let [a, b, c] = facet.corners();
        Triangle([self.vertex(a), self.vertex(b), self.vertex(c)])
    }

    #[inline(always)]
    pub fn part(&self, facet: Facet) -> Part {
        Part::ground(self.lattice_index(facet.cell), facet.north_west)
    }

    /// Whether the facet lies within the map and touches no hole.
    pub fn has(&self, facet: Facet) -> bool {
        let [x, y] = facet.cell;
        let [width, height] = self.region.size();
        (x as usize) < width - 1
            && (y as usize) < height - 1
            && self.triangle(facet).0.iter().all(|corner| !corner.z.is_nan())
    }

    /// Whether a triangle is missing beside the edge or vertex that `corner_bits` picks from `facet`.
    pub fn is_rim(&self, facet: Facet, corner_bits: u8) -> bool {
        let corners = facet.corners();
        let picked = || (0..3).filter(|bit| corner_bits >> bit & 1 == 1).map(|bit| corners[bit]);
        if picked().all(|[x, _]| x == 0) || picked().all(|[_, y]| y == 0) {
            return true;
        }
        let [x, y] = facet.cell;
        let mut nearby =
            facets_of_cells([x.saturating_sub(1), y.saturating_sub(1)], [x + 1, y + 1]);
        nearby.any(|other| {
            picked().all(|corner| other.corners().contains(&corner)) && !self.has(other)
        })
    }

    /// The facet that a vertical ray through the point hits.
    pub fn facet_at(&self, point: [f64; 2]) -> Option<Facet> {
        let mut first = [0; 2];
        let mut last = [0; 2];
        for axis in 0..2 {
            let start = self.region.origin()[axis];
            let cells = self.region.size()[axis] as i64 - 1;
            let line = |local: i64| self.lattice.coordinate(axis, start + local);
            if !(line(0)..=line(cells)).contains(&point[axis]) {
                return None;
            }
            // Rounding can put the estimate one cell off, and a point on a line is in two cells.
            let estimate = ((point[axis] - line(0)) / self.lattice.cell_size()[axis]) as i64;
            let mut holding = ((estimate - 1).max(0)..(estimate + 2).min(cells))
                .filter(|&cell| (line(cell)..=line(cell + 1)).contains(&point[axis]));
            first[axis] = holding.next()? as u32;
            last[axis] = holding.next().map_or(first[axis], |cell| cell as u32);
        }
        facets_of_cells(first, last)
            .find(|&facet| self.has(facet) && self.triangle(facet).covers(point))
    }
}

/// In ascending order, which is the order in which ties are settled.
fn facets_of_cells(first: [u32; 2], last: [u32; 2]) -> impl Iterator<Item = Facet> {
    (first[0]..=last[0])
        .flat_map(move |x| (first[1]..=last[1]).map(move |y| [x, y]))
        .flat_map(|cell| [false, true].map(|north_west| Facet { cell, north_west }))
}

/// The point of a facet's plane over (x, y), after moving (x, y) into the facet's cell. It gives a
/// corner's height exactly at that corner.
#[inline(always)]
pub(super) fn point_on_facet(triangle: &Triangle, north_west: bool, x: f64, y: f64) -> Vec3 {
    let [south_west, b, c] = triangle.0;
    let (east, north) = (b.x, c.y);
    let x = lesser(greater(x, south_west.x), east);
    let y = lesser(greater(y, south_west.y), north);
    let eastward = (x - south_west.x) / (east - south_west.x);
    let northward = (y - south_west.y) / (north - south_west.y);
    // Walk from the south-west corner to the right-angled one, then on to the north-east.
    let [first, second, right_angle, north_east] = std::hint::select_unpredictable(
        north_west,
        [northward, eastward, c.z, b.z],
        [eastward, northward, b.z, c.z],
    );
    let z =
        south_west.z + first * (right_angle - south_west.z) + second * (north_east - right_angle);
    Vec3::new(x, y, z)
}
