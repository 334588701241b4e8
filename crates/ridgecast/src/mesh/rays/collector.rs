//! What each kind of query does with a triangle that its tree could not rule out.

use crate::bvh::Visits;
use crate::math::{Ray, Vec3};
use crate::query::moller_trumbore::{DISTANCE_SLACK, Impact, Slanted};
use crate::query::{Crossing, Hit, Part};
use crate::simd::vectors::load;
use fearless_simd::{Fallback, Simd};

/// A limit before every ray's start.
const SETTLED: f64 = -1.0;

/// A triangle to offer outside the vectorised walks.
#[inline(always)]
pub(crate) fn plain_triangle([a, b, c]: [Vec3; 3]) -> Slanted<Fallback> {
    let lanes = |point| load(Fallback::new(), point);
    Slanted { origin: lanes(Vec3::ZERO), corners: [lanes(a), lanes(b), lanes(c)] }
}

/// What a query has found so far.
pub(crate) trait Goal {
    /// Whether it pays to visit nearer children first.
    const IS_ORDERED: bool;

    /// Gives a ray parameter if nothing beyond it matters any more.
    fn offer<S: Simd>(&mut self, ray: &Ray, triangle: Slanted<S>, index: u32) -> Option<f64>;

    #[inline(always)]
    fn count_visit(&mut self, _triangles: usize) {}
}

/// A goal with one small answer, as batches need.
pub(crate) trait Question: Goal + Copy + Default {
    /// The default is that of a miss.
    type Answer: Default;

    fn answer<S: Simd>(&self, simd: S) -> Self::Answer;

    fn of_hit(hit: Hit) -> Self::Answer;
}

/// The nearest hit, or of equally near ones that with the lowest index.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nearest(Option<(Impact, u32)>);

impl Goal for Nearest {
    const IS_ORDERED: bool = true;

    #[inline(always)]
    fn offer<S: Simd>(&mut self, ray: &Ray, triangle: Slanted<S>, index: u32) -> Option<f64> {
        let (limit, rival) = self
            .0
            .as_ref()
            .map_or((ray.max_distance, u32::MAX), |(best, index)| (best.strike.distance, *index));
        triangle.on_impact(
            ray,
            limit,
            #[inline(always)]
            |impact| {
                if impact.strike.distance == limit && rival < index {
                    return None;
                }
                self.0 = Some((*impact, index));
                Some(impact.strike.t * DISTANCE_SLACK)
            },
        )
    }
}

impl Question for Nearest {
    type Answer = Option<Hit>;

    #[inline(always)]
    fn answer<S: Simd>(&self, simd: S) -> Option<Hit> {
        let (impact, index) = self.0.as_ref()?;
        Some(impact.hit(simd, Part::of_mesh(*index)))
    }

    #[inline(always)]
    fn of_hit(hit: Hit) -> Option<Hit> {
        Some(hit)
    }
}

/// Whether there is any hit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Any(bool);

impl Goal for Any {
    const IS_ORDERED: bool = false;

    #[inline(always)]
    fn offer<S: Simd>(&mut self, ray: &Ray, triangle: Slanted<S>, _index: u32) -> Option<f64> {
        triangle.on_impact(
            ray,
            ray.max_distance,
            #[inline(always)]
            |_| {
                self.0 = true;
                Some(SETTLED)
            },
        )
    }
}

impl Question for Any {
    type Answer = bool;

    #[inline(always)]
    fn answer<S: Simd>(&self, _simd: S) -> bool {
        self.0
    }

    #[inline(always)]
    fn of_hit(_hit: Hit) -> bool {
        true
    }
}

/// One crossing per triangle, in any order.
impl Goal for Vec<Crossing> {
    const IS_ORDERED: bool = false;

    /// A mesh knows nothing of its rim. There the nudged ray decides too, so that two meshes that
    /// share an edge are crossed once between them.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, ray: &Ray, triangle: Slanted<S>, index: u32) -> Option<f64> {
        triangle.on_impact(
            ray,
            ray.max_distance,
            #[inline(always)]
            |impact| {
                self.push(Crossing::new(
                    impact.hit(triangle.origin.simd, Part::of_mesh(index)),
                    impact.strike,
                    false,
                ));
                None
            },
        )
    }
}

/// The work of finding the nearest hit.
#[derive(Default)]
pub(crate) struct Counted {
    nearest: Nearest,
    pub visits: Visits,
}

impl Goal for Counted {
    const IS_ORDERED: bool = true;

    #[inline(always)]
    fn offer<S: Simd>(&mut self, ray: &Ray, triangle: Slanted<S>, index: u32) -> Option<f64> {
        self.nearest.offer(ray, triangle, index)
    }

    #[inline(always)]
    fn count_visit(&mut self, triangles: usize) {
        self.visits.nodes += 1;
        self.visits.primitives += triangles;
    }
}
