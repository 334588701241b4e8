//! The stored samples and the triangles that they span.

use super::facet::Facet;
use super::index::Index;
use crate::math::{Lattice, Ray, Region};
use crate::query::triangle::Location;
use crate::query::triangle_tree::TreeTriangle;
use crate::query::{Crossing, Part};

/// Heights with their place in the world. Local indices count east and north from the south-west
/// sample; storage has the north row first.
#[derive(Clone)]
pub(crate) struct Grid {
    pub heights: Vec<f32>,
    pub region: Region,
    pub lattice: Lattice,
}

/// One triangle, by its cell's south-west sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FacetId {
    pub cell: Index,
    pub north_west: bool,
}

impl FacetId {
    /// Counter-clockwise from the cell's south-west one.
    #[inline(always)]
    pub fn corners(self) -> [[usize; 2]; 3] {
        let (x, y, north_west) = (self.cell.x(), self.cell.y(), usize::from(self.north_west));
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

    /// That square from its north-west sample on, with the distance between its rows.
    #[inline(always)]
    pub fn square(&self, x: usize, y: usize, side: usize) -> Option<(&[f32], usize)> {
        // A stride of 32 bits lets the compiler see that one check of the length covers all rows.
        let stride = self.width() as u32 as usize;
        // North of the map this wraps around to beyond the samples.
        let first =
            self.region.size()[1].wrapping_sub(y + side).wrapping_mul(stride).wrapping_add(x);
        let samples = self.heights.get(first..)?.get(..(side - 1) * stride + side)?;
        (x + side <= stride).then_some((samples, stride))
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
    fn lattice_index(&self, cell: Index) -> [i64; 2] {
        let [first_x, first_y] = self.region.origin();
        [first_x + cell.x() as i64, first_y + cell.y() as i64]
    }

    /// Positions come from lattice indices, never from the map's corner, so that two maps on one
    /// lattice agree on their shared vertices.
    #[inline(always)]
    pub fn facet(&self, FacetId { cell, north_west }: FacetId) -> Facet {
        debug_assert!(self.holds_square(cell.x(), cell.y(), 2));
        let width = self.width() as u32 as usize;
        let samples = &self.heights[self.offset(cell.x(), cell.y() + 1)..][..width + 2];
        let row = |start: usize| samples[start..].first_chunk().unwrap_or(&[f32::NAN; 2]);
        Facet::new(&self.lattice, self.lattice_index(cell), [row(width), row(0)], north_west)
    }

    /// The facet of a cell that lies within the map.
    #[inline(always)]
    pub fn id_of(&self, [x, y]: [i64; 2], north_west: bool) -> FacetId {
        let [first_x, first_y] = self.region.origin();
        FacetId { cell: Index::new((x - first_x) as usize, (y - first_y) as usize), north_west }
    }

    #[inline(always)]
    pub fn face(&self, id: FacetId) -> Option<TreeTriangle> {
        let facet = self.facet(id);
        (!facet.touches_hole())
            .then(|| TreeTriangle { corners: facet.triangle().0, part: self.part(id) })
    }

    pub fn crossing(&self, ray: &Ray, id: FacetId) -> Option<Crossing> {
        let facet = self.facet(id);
        let at = facet.intersect(ray)?;
        let on_rim =
            matches!(at.location, Location::Boundary { corners, .. } if self.is_rim(id, corners));
        Some(Crossing::new(facet.hit(ray, at.t, self.part(id)), at, on_rim))
    }

    #[inline(always)]
    pub fn part(&self, facet: FacetId) -> Part {
        Part::ground(self.lattice_index(facet.cell), facet.north_west)
    }

    /// Whether the facet lies within the map and touches no hole.
    pub(super) fn has(&self, facet: FacetId) -> bool {
        self.holds_square(facet.cell.x(), facet.cell.y(), 2) && !self.facet(facet).touches_hole()
    }

    /// Whether the surface ends at an edge or vertex of `facet`, whose corners are the bits of `corner_bits`.
    fn is_rim(&self, facet: FacetId, corner_bits: u8) -> bool {
        let corners = facet.corners();
        let picked = || (0..3).filter(|bit| corner_bits >> bit & 1 == 1).map(|bit| corners[bit]);
        if picked().all(|[x, _]| x == 0) || picked().all(|[_, y]| y == 0) {
            return true;
        }
        let (x, y) = (facet.cell.x(), facet.cell.y());
        let mut nearby =
            facets_of_cells([x.saturating_sub(1), y.saturating_sub(1)], [x + 1, y + 1]);
        nearby.any(|other| {
            picked().all(|corner| other.corners().contains(&corner)) && !self.has(other)
        })
    }
}

/// In ascending order, which is the order in which ties are settled.
pub(super) fn facets_of_cells(
    first: [usize; 2],
    last: [usize; 2],
) -> impl Iterator<Item = FacetId> {
    (first[0]..=last[0])
        .flat_map(move |x| (first[1]..=last[1]).map(move |y| Index::new(x, y)))
        .flat_map(|cell| [false, true].map(|north_west| FacetId { cell, north_west }))
}
