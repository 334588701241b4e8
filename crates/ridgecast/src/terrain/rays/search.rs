//! What one ray has found so far, from baked tiles and from generated cells alike.

use super::lattice_ray::{Stretch, Track};
use crate::bvh::Visits;
use crate::height_field::HeightField;
use crate::height_field::facet::Facet;
use crate::height_field::shapes::range_of;
use crate::math::{Ray, Region};
use crate::query::sealed::{DONE, RayQueries};
use crate::query::{Crossing, Geometry, Hit, Part, QueryOptions};
use crate::terrain::Terrain;
use crate::terrain::edits::pages::{PAGE_SHIFT, PAGE_SIDE};

pub(crate) enum Goal<'a> {
    Nearest(&'a mut Option<Hit>),
    Any(&'a mut bool),
    /// A triangle may be listed twice, and its rim is not to be trusted.
    All(&'a mut Vec<Crossing>),
}

pub(crate) struct Search<'a> {
    pub terrain: &'a Terrain,
    pub ray: &'a Ray,
    pub track: &'a Track,
    pub goal: Goal<'a>,
    /// The parameter past which nothing matters.
    pub end: f64,
    pub visits: Visits,
}

impl Search<'_> {
    #[inline(always)]
    pub fn cross_tile(&mut self, tile: &HeightField) {
        match &mut self.goal {
            Goal::Nearest(nearest @ None) => {
                **nearest = tile.cast_ray(self.ray);
                self.end =
                    nearest.as_ref().map_or(self.end, |hit| self.track.parameter(hit.distance));
            }
            Goal::Nearest(_) => {
                tile.cast_ray(self.ray).into_iter().for_each(|hit| self.keep_if_nearer(hit))
            }
            Goal::Any(is_blocked) => {
                if tile.cast_ray_any(self.ray) {
                    (**is_blocked, self.end) = (true, DONE);
                }
            }
            Goal::All(list) => tile.gather_crossings(self.ray, &QueryOptions::EVERYTHING, list),
        }
    }

    /// Tests the cells along a stretch that no page replaces. `corners` gives the south and the north row.
    #[inline(always)]
    pub fn cross_generated(
        &mut self,
        stretch: Stretch,
        corners: impl Fn([i64; 2]) -> [[f32; 2]; 2],
    ) {
        self.track.for_each_square(
            0,
            stretch,
            #[inline(always)]
            |cell, stretch| {
                let corners = corners(cell);
                if self.track.meets(range_of(corners.as_flattened()), stretch)
                    && self.terrain.has_square(cell, 0)
                    && self.terrain.changes.page(cell.map(|at| at >> PAGE_SHIFT)).is_none()
                {
                    self.cross_cell(cell, &corners);
                }
                self.end
            },
        );
    }

    /// Tests the edited ground along a stretch, from squares of `1 << shift` cells down.
    pub fn cross_pages(&mut self, shift: u32, stretch: Stretch, parent: Option<[i64; 2]>) {
        let changes = &self.terrain.changes;
        self.track.for_each_square(shift, stretch, |square, stretch| {
            // A track along a line of the lattice is in two squares, each of which must keep to itself.
            let is_own = parent.is_none_or(|parent| square.map(|at| at >> 1) == parent);
            if is_own
                && changes
                    .range(square, shift)
                    .is_some_and(|range| self.track.meets(range, stretch))
            {
                match changes.page(square).filter(|_| shift == PAGE_SHIFT) {
                    Some(page) => self.cross_page(square, &page.heights, stretch),
                    None => self.cross_pages(shift - 1, stretch, Some(square)),
                }
            }
            self.end
        });
    }

    fn cross_page(&mut self, page: [i64; 2], heights: &[f32], stretch: Stretch) {
        self.track.for_each_square(0, stretch, |cell, stretch| {
            if cell.map(|at| at >> PAGE_SHIFT) == page {
                let corners =
                    corners_at(heights, Region::square(page, PAGE_SHIFT).offset(cell), PAGE_SIDE);
                if self.track.meets(range_of(corners.as_flattened()), stretch) {
                    self.cross_cell(cell, &corners);
                }
            }
            self.end
        });
    }

    #[inline(never)]
    fn cross_cell(&mut self, cell: [i64; 2], [south, north]: &[[f32; 2]; 2]) {
        self.visits.primitives += 2;
        for north_west in [false, true] {
            let facet = Facet::new(&self.terrain.lattice, cell, [south, north], north_west);
            let Some(strike) = facet.strike(self.ray) else { continue };
            let (ray, part) = (self.ray, Part::ground(cell, north_west));
            match &mut self.goal {
                Goal::Nearest(_) => self.keep_if_nearer(facet.hit(ray, strike.t, part)),
                Goal::Any(is_blocked) => (**is_blocked, self.end) = (true, DONE),
                Goal::All(list) => {
                    list.push(Crossing::new(facet.hit(ray, strike.t, part), strike, false))
                }
            }
        }
    }

    /// Ties go to the lowest cell, as on a stored map.
    #[inline]
    fn keep_if_nearer(&mut self, hit: Hit) {
        if let Goal::Nearest(nearest) = &mut self.goal
            && nearest
                .as_ref()
                .is_none_or(|best| (hit.distance, hit.part) < (best.distance, best.part))
        {
            (**nearest, self.end) = (Some(hit), self.track.parameter(hit.distance));
        }
    }
}

/// Of the cell whose south-west sample is stored at `offset`, with the north row first.
#[inline(always)]
pub(crate) fn corners_at(heights: &[f32], offset: usize, width: usize) -> [[f32; 2]; 2] {
    [offset, offset - width].map(|west| [heights[west], heights[west + 1]])
}
