//! Hit collectors: what each kind of query does with a triangle that the tree could not rule out.

use crate::bvh::Visits;
use crate::math::Ray;
use crate::query::moller_trumbore::{DISTANCE_SLACK, Intersection, LocalTriangle};
use crate::query::{Crossing, Hit, Part};

/// A limit before the start of every ray, which ends the traversal.
const FINISHED: f64 = -1.0;

pub(crate) trait Collector {
    /// Whether it pays to visit nearer children first. Otherwise the first limit ends the traversal.
    const IS_ORDERED: bool;

    /// Tests one triangle. Gives a new limit, as a ray parameter, if nothing beyond it matters any more.
    fn offer(&mut self, ray: &Ray, triangle: LocalTriangle, index: u32) -> Option<f64>;

    #[inline(always)]
    fn count_visits(&mut self, _nodes: usize, _triangles: usize) {}
}

/// A collector with one small answer, of which a batch can keep one for each ray.
pub(crate) trait BatchCollector: Collector + Copy + Default {
    /// The default is the answer for a miss.
    type Answer: Default;

    fn answer(&self) -> Self::Answer;
}

/// Keeps the nearest hit. Of equally near ones, the triangle with the lowest index wins.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nearest(Option<(Intersection, u32)>);

impl Collector for Nearest {
    const IS_ORDERED: bool = true;

    #[inline(always)]
    fn offer(&mut self, ray: &Ray, triangle: LocalTriangle, index: u32) -> Option<f64> {
        let (limit, rival) = match &self.0 {
            Some((best, index)) => (best.at.distance, *index),
            None => (ray.max_distance, u32::MAX),
        };
        triangle.intersect(
            ray,
            limit,
            #[inline(always)]
            |found| {
                if found.at.distance == limit && rival < index {
                    return None;
                }
                self.0 = Some((*found, index));
                Some(found.at.t * DISTANCE_SLACK)
            },
        )
    }
}

impl BatchCollector for Nearest {
    type Answer = Option<Hit>;

    #[inline(always)]
    fn answer(&self) -> Option<Hit> {
        let (found, index) = self.0.as_ref()?;
        Some(found.hit(Part::of_mesh(*index)))
    }
}

/// Notes whether there is any hit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Any(bool);

impl Collector for Any {
    const IS_ORDERED: bool = false;

    #[inline(always)]
    fn offer(&mut self, ray: &Ray, triangle: LocalTriangle, _index: u32) -> Option<f64> {
        let limit = triangle.intersect(ray, ray.max_distance, |_| Some(FINISHED));
        self.0 |= limit.is_some();
        limit
    }
}

impl BatchCollector for Any {
    type Answer = bool;

    #[inline(always)]
    fn answer(&self) -> bool {
        self.0
    }
}

/// Serves all other queries, so that they share one copy of the traversal. It counts the work, and either
/// lists every crossing or looks for the nearest hit.
#[derive(Default)]
pub(crate) struct General<'a> {
    /// Gets one crossing for each triangle, in any order.
    crossings: Option<&'a mut Vec<Crossing>>,
    pub nearest: Nearest,
    pub visits: Visits,
}

impl<'a> General<'a> {
    pub fn listing(crossings: &'a mut Vec<Crossing>) -> Self {
        Self { crossings: Some(crossings), ..Self::default() }
    }
}

impl Collector for General<'_> {
    const IS_ORDERED: bool = true;

    #[inline(never)]
    fn offer(&mut self, ray: &Ray, triangle: LocalTriangle, index: u32) -> Option<f64> {
        let Some(crossings) = &mut self.crossings else {
            return self.nearest.offer(ray, triangle, index);
        };
        // A mesh does not know its rim, so the nudged ray decides there too. Two meshes that share an
        // edge are then crossed once between them.
        triangle.intersect(ray, ray.max_distance, |found| {
            crossings.push(Crossing::new(found.hit(Part::of_mesh(index)), found.at, false));
            None
        })
    }

    #[inline(always)]
    fn count_visits(&mut self, nodes: usize, triangles: usize) {
        self.visits.nodes += nodes;
        self.visits.primitives += triangles;
    }
}
