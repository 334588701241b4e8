//! How far apart, or how deep in each other, two cores are.

use super::body::Core;
use super::gjk::{self, Cores, Outcome, Search, TOUCH, WarmStart};
use super::{closed_form, epa};
use crate::math::{Vec3, lesser};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// Negative for a depth.
    pub distance: f64,
    /// The width of the empty slab across the normal. Rounding may leave it below the distance.
    pub slab: f64,
    /// From the first core toward the second, of length 1.
    pub normal: Vec3,
    pub on_first: Vec3,
}

impl Gap {
    #[inline(always)]
    pub fn exact(distance: f64, normal: Vec3, on_first: Vec3) -> Self {
        Self { distance, slab: distance, normal, on_first }
    }

    #[inline(always)]
    pub fn on_second(&self) -> Vec3 {
        self.on_first + self.normal * self.distance
    }

    /// Whether the distance is at most `limit`, but for rounding.
    #[inline(always)]
    pub fn is_within(&self, limit: f64) -> bool {
        self.distance <= limit + TOUCH * (limit + self.on_first.sum_of_magnitudes())
    }

    #[inline(always)]
    pub(super) fn flipped(self) -> Self {
        Self { normal: -self.normal, on_first: self.on_second(), ..self }
    }
}

impl Cores<'_> {
    /// The gap, if it takes no search.
    #[inline(always)]
    pub fn closed_form(self) -> Option<Gap> {
        closed_form::gap(self)
    }

    /// The gap, unless it is wider than `limit`.
    #[inline]
    pub fn gap(self, limit: f64, start: &mut WarmStart) -> Option<Gap> {
        self.measure(limit, start, |search| epa::penetration(self, search))
    }

    /// The same without the work of a depth: cores that overlap give zero, a point that they share,
    /// and any normal.
    #[inline]
    pub fn distance(self, limit: f64, start: &mut WarmStart) -> Option<Gap> {
        let shared = |point: Vec3| Gap::exact(0.0, Vec3::Z, point);
        let gap = self.measure(limit, start, |search| shared(search.simplex.on_first()))?;
        // Only a point within a solid has a depth in closed form.
        Some(match (gap.distance < 0.0, self.first) {
            (true, Core::Point(_)) => shared(gap.on_first),
            (true, _) => shared(gap.on_second()),
            (false, _) => gap,
        })
    }

    pub fn are_within(self, limit: f64, start: &mut WarmStart) -> bool {
        if let Some(gap) = closed_form::gap(self) {
            return gap.is_within(limit);
        }
        let search = self.search(start, limit, limit);
        match search.outcome {
            Outcome::Beyond => false,
            Outcome::Apart(slab) => slab <= 0.0,
            Outcome::Touching => true,
        }
    }

    #[inline(always)]
    fn measure(
        self,
        limit: f64,
        start: &mut WarmStart,
        overlapping: impl FnOnce(&Search) -> Gap,
    ) -> Option<Gap> {
        if let Some(gap) = closed_form::gap(self) {
            return gap.is_within(limit).then_some(gap);
        }
        let search = self.search(start, limit, 0.0);
        match search.outcome {
            Outcome::Beyond => None,
            Outcome::Apart(slab) if slab > 0.0 => {
                let distance = search.nearest.length();
                let (normal, slab) =
                    (search.nearest / -distance, lesser(slab / distance, distance));
                Some(Gap { distance, slab, normal, on_first: search.simplex.on_first() })
            }
            // A search that stalls without an empty slab is within rounding of a touch.
            Outcome::Apart(_) | Outcome::Touching => Some(overlapping(&search)),
        }
    }

    #[inline(never)]
    fn search(self, start: &mut WarmStart, limit: f64, enough: f64) -> Search {
        let search = gjk::search(self, start, limit, enough);
        *start = search.warm_start();
        search
    }
}
