//! The state of one ray's search, and its tests against baked tiles, generated cells and edited pages.

use super::lattice_ray::{LatticeRay, Segment};
use crate::bvh::Visits;
use crate::height_field::HeightField;
use crate::height_field::facet::Facet;
use crate::height_field::shapes::range_of;
use crate::math::{Ray, Region};
use crate::query::sealed::{DONE, RayQueries};
use crate::query::{Crossing, Geometry, Hit, Part, QueryOptions};
use crate::terrain::Terrain;
use crate::terrain::pages::{PAGE_SHIFT, PAGE_SIDE, Samples};

/// The heights of a cell's west and east corners, in its south and its north row.
type Corners = [[f32; 2]; 2];

pub(crate) enum Collector<'a> {
    Nearest(&'a mut Option<Hit>),
    Any(&'a mut bool),
    /// A triangle may be listed twice, and the border of a tile may be taken for a rim. The caller mends both.
    All(&'a mut Vec<Crossing>),
}

pub(crate) struct Search<'a> {
    pub terrain: &'a Terrain,
    pub ray: &'a Ray,
    pub line: &'a LatticeRay,
    pub collector: Collector<'a>,
    /// The parameter past which nothing matters.
    pub end: f64,
    pub visits: Visits,
}

impl Search<'_> {
    #[inline(always)]
    pub fn cross_tile(&mut self, tile: &HeightField) {
        match &mut self.collector {
            Collector::Nearest(nearest @ None) => {
                **nearest = tile.cast_ray(self.ray);
                self.end =
                    nearest.as_ref().map_or(self.end, |hit| self.line.parameter(hit.distance));
            }
            Collector::Nearest(_) => {
                tile.cast_ray(self.ray).into_iter().for_each(|hit| self.keep_if_nearer(hit))
            }
            Collector::Any(is_blocked) => {
                if tile.cast_ray_any(self.ray) {
                    (**is_blocked, self.end) = (true, DONE);
                }
            }
            Collector::All(list) => {
                tile.gather_crossings(self.ray, &QueryOptions::EVERYTHING, list)
            }
        }
    }

    /// Tests the generated cells along a segment, but not those that an edited page replaces.
    pub fn cross_generated(&mut self, segment: Segment, corners: impl Fn([i64; 2]) -> Corners) {
        let terrain = self.terrain;
        self.cross_cells(segment, |cell| {
            let is_edited = terrain.changes.page(cell.map(|at| at >> PAGE_SHIFT)).is_some();
            (!is_edited && terrain.has_square(cell, 0)).then(|| corners(cell))
        });
    }

    fn cross_cells(&mut self, segment: Segment, corners: impl Fn([i64; 2]) -> Option<Corners>) {
        self.line.for_each_square(0, segment, |cell, segment| {
            if let Some(corners) = corners(cell)
                && self.line.meets(range_of(corners.as_flattened()), segment)
            {
                self.cross_cell(cell, &corners);
            }
            self.end
        });
    }

    /// Tests the edited ground along a segment, from squares of `1 << shift` cells down.
    pub fn cross_pages(&mut self, shift: u32, segment: Segment, parent: Option<[i64; 2]>) {
        let changes = &self.terrain.changes;
        self.line.for_each_square(shift, segment, |square, segment| {
            // A ray along a grid line is in two squares at once. Each must visit only its own children.
            let is_own = parent.is_none_or(|parent| square.map(|at| at >> 1) == parent);
            if is_own
                && changes.range(square, shift).is_some_and(|range| self.line.meets(range, segment))
            {
                match changes.page(square).filter(|_| shift == PAGE_SHIFT) {
                    Some(page) => self.cross_page(square, &page.heights, segment),
                    None => self.cross_pages(shift - 1, segment, Some(square)),
                }
            }
            self.end
        });
    }

    pub fn cross_page(&mut self, page: [i64; 2], heights: &Samples, segment: Segment) {
        self.cross_cells(segment, |cell| {
            let offset = || Region::square(page, PAGE_SHIFT).offset(cell);
            (cell.map(|at| at >> PAGE_SHIFT) == page)
                .then(|| corners_at(heights, offset(), PAGE_SIDE))
        });
    }

    #[inline(never)]
    fn cross_cell(&mut self, cell: [i64; 2], [south, north]: &Corners) {
        self.visits.primitives += 2;
        for north_west in [false, true] {
            let facet = Facet::new(&self.terrain.lattice, cell, [south, north], north_west);
            let Some(at) = facet.intersect(self.ray) else { continue };
            let (ray, part) = (self.ray, Part::ground(cell, north_west));
            match &mut self.collector {
                Collector::Nearest(_) => self.keep_if_nearer(facet.hit(ray, at.t, part)),
                Collector::Any(is_blocked) => (**is_blocked, self.end) = (true, DONE),
                Collector::All(list) => {
                    list.push(Crossing::new(facet.hit(ray, at.t, part), at, false))
                }
            }
        }
    }

    /// Ties go to the lowest cell, as on a stored map.
    #[inline]
    fn keep_if_nearer(&mut self, hit: Hit) {
        if let Collector::Nearest(nearest) = &mut self.collector
            && nearest
                .as_ref()
                .is_none_or(|best| (hit.distance, hit.part) < (best.distance, best.part))
        {
            (**nearest, self.end) = (Some(hit), self.line.parameter(hit.distance));
        }
    }
}

/// The corners of the cell whose south-west sample is at `offset`, in heights with the north row first.
#[inline(always)]
pub(crate) fn corners_at(heights: &[f32], offset: usize, width: usize) -> Corners {
    [offset, offset - width].map(|west| [heights[west], heights[west + 1]])
}
