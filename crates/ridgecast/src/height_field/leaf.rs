//! Puts the triangles that a probe could not rule out to the exact test.

use super::grid::{Facet, Grid, point_on_facet};
use super::tree::BRANCHING;
use crate::math::Ray;
use crate::query::Hit;
use crate::query::triangle::{Strike, Triangle};

/// The triangles of one leaf that are still in question.
#[derive(Clone, Copy)]
pub(super) struct Candidates {
    pub leaf: [u32; 2],
    /// As returned by `Probe::cull_triangles`.
    pub bits: u32,
}

impl Iterator for Candidates {
    type Item = Facet;

    #[inline(always)]
    fn next(&mut self) -> Option<Facet> {
        if self.bits == 0 {
            return None;
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        let side = BRANCHING as u32;
        Some(Facet {
            cell: [self.leaf[0] * side + bit % side, self.leaf[1] * side + bit / side % side],
            north_west: bit >= 16,
        })
    }
}

/// A struck triangle, before the work of describing the hit.
#[derive(Clone, Copy)]
pub(super) struct Struck {
    pub facet: Facet,
    pub triangle: Triangle,
    pub strike: Strike,
}

impl Struck {
    #[inline(always)]
    pub fn test(grid: &Grid, ray: &Ray, facet: Facet) -> Option<Self> {
        let triangle = grid.triangle(facet);
        let strike = triangle.strike(ray)?;
        Some(Self { facet, triangle, strike })
    }

    /// Ties go to the lowest cell, so the winner does not depend on the order of testing.
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        (self.strike.distance, self.facet) < (other.strike.distance, other.facet)
    }

    #[inline(always)]
    pub fn hit(&self, grid: &Grid, ray: &Ray) -> Hit {
        let on_ray = ray.origin + ray.step * self.strike.t;
        let point = point_on_facet(&self.triangle, self.facet.north_west, on_ray.x, on_ray.y);
        Hit::on_triangle(&self.triangle, grid.part(self.facet), self.strike.distance, point)
    }
}

impl Candidates {
    #[inline(always)]
    pub fn nearest(self, grid: &Grid, ray: &Ray) -> Option<Struck> {
        let mut nearest: Option<Struck> = None;
        for facet in self {
            if let Some(struck) = Struck::test(grid, ray, facet)
                && nearest.is_none_or(|nearest| struck.beats(&nearest))
            {
                nearest = Some(struck);
            }
        }
        nearest
    }

    #[inline(always)]
    pub fn any_struck(self, grid: &Grid, ray: &Ray) -> bool {
        for facet in self {
            if grid.triangle(facet).strike(ray).is_some() {
                return true;
            }
        }
        false
    }
}
