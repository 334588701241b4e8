//! Branch-and-bound traversal of one tree, nearer child first, which skips whatever lies beyond a limit.

use super::tree::Bvh;
use crate::error::Error;
use crate::limits::MAX_TREE_DEPTH;
use crate::math::{Ray, Vec3};
use crate::volume::Volume;

/// The work that a query took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visits {
    /// Nodes that it entered, leaves included.
    pub nodes: usize,
    /// Primitives that it tested.
    pub primitives: usize,
}

/// What a query on a [`Bvh`] found, and the work that it took.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Answer<T> {
    /// The result, if there is one.
    pub found: Option<T>,
    /// The work.
    pub visits: Visits,
}

impl<V: Volume> Bvh<V> {
    /// The index and distance of the nearest primitive that the ray hits. `hit_distance` gives the
    /// metres to one primitive's hit. Hits off the ray's range do not count, and a tie goes to the
    /// lowest index.
    pub fn cast_ray(
        &self,
        ray: &Ray,
        hit_distance: impl FnMut(usize) -> Option<f64>,
    ) -> Answer<(usize, f64)> {
        let probe = V::probe(ray);
        self.least(ray.max_distance, |volume| volume.entry(&probe), hit_distance)
    }

    /// The first primitive near the ray for which `is_hit` holds. That closure must mind the
    /// ray's limit itself.
    pub fn cast_ray_any(&self, ray: &Ray, mut is_hit: impl FnMut(usize) -> bool) -> Answer<usize> {
        let mut found = None;
        let visits = self.descend_along(ray, ray.max_distance, |index| {
            found = is_hit(index).then_some(index);
            found.map(|_| f64::NEG_INFINITY)
        });
        Answer { found, visits }
    }

    /// Calls `visit` once for every primitive in a leaf that the ray enters.
    pub fn for_each_on_ray(&self, ray: &Ray, mut visit: impl FnMut(usize)) -> Visits {
        self.descend_along(ray, ray.max_distance, |index| {
            visit(index);
            None
        })
    }

    /// Calls `visit` once for every primitive in a leaf that overlaps `volume`. Those include all
    /// that overlap it themselves.
    pub fn for_each_overlap(&self, volume: &V, mut visit: impl FnMut(usize)) -> Visits {
        let bound = |other: &V| volume.overlaps(other).then_some(0.0);
        self.descend(0.0, bound, |index| {
            visit(index);
            None
        })
    }

    /// The index and distance of the primitive nearest to `point`, within `max_distance`, which may
    /// be infinite. `distance` measures one primitive, or passes over it with `None`. A tie goes to
    /// the lowest index.
    ///
    /// # Errors
    /// If the point is not finite, or the limit is negative or NaN.
    pub fn nearest(
        &self,
        point: impl Into<Vec3>,
        max_distance: f64,
        distance: impl FnMut(usize) -> Option<f64>,
    ) -> Result<Answer<(usize, f64)>, Error> {
        let point = point.into();
        point.check(|| "the point".to_owned())?;
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(Error::invalid(
                "the maximum distance",
                max_distance,
                "use zero or more metres",
            ));
        }
        Ok(self.least(max_distance, |volume| Some(volume.distance_to(point)), distance))
    }

    fn least(
        &self,
        limit: f64,
        bound: impl Fn(&V) -> Option<f64>,
        mut measure: impl FnMut(usize) -> Option<f64>,
    ) -> Answer<(usize, f64)> {
        let mut best = (limit, usize::MAX);
        let visits = self.descend(limit, bound, |index| {
            let distance =
                measure(index).filter(|&distance| distance >= 0.0 && (distance, index) < best)?;
            best = (distance, index);
            Some(distance)
        });
        Answer { found: (best.1 != usize::MAX).then_some((best.1, best.0)), visits }
    }

    pub(crate) fn descend_along(
        &self,
        ray: &Ray,
        limit: f64,
        visit: impl FnMut(usize) -> Option<f64>,
    ) -> Visits {
        let probe = V::probe(ray);
        self.descend(limit, |volume| volume.entry(&probe), visit)
    }

    /// `bound` gives the least distance of anything in a volume, and `visit` may lower the limit.
    /// A negative one ends the search.
    #[inline]
    fn descend(
        &self,
        mut limit: f64,
        bound: impl Fn(&V) -> Option<f64>,
        mut visit: impl FnMut(usize) -> Option<f64>,
    ) -> Visits {
        let mut visits = Visits::default();
        let reach = |index: usize, limit: f64| {
            let distance = bound(&self.nodes.get(index)?.volume)?;
            (distance <= limit).then_some((distance, index))
        };
        let (mut waiting, mut waiting_count) = ([(0.0, 0); MAX_TREE_DEPTH], 0);
        let mut next = reach(0, limit);
        loop {
            let (distance, index) = match next.take() {
                Some(entry) => entry,
                None if waiting_count == 0 => return visits,
                None => {
                    waiting_count -= 1;
                    waiting[waiting_count]
                }
            };
            if distance > limit {
                continue;
            }
            let node = &self.nodes[index];
            visits.nodes += 1;
            if node.is_leaf() {
                for &primitive in node.primitives(&self.order) {
                    visits.primitives += 1;
                    limit = visit(primitive as usize).unwrap_or(limit);
                    if limit < 0.0 {
                        return visits;
                    }
                }
                continue;
            }
            next = match (reach(index + 1, limit), reach(index + node.link as usize, limit)) {
                (Some(left), Some(right)) => {
                    let (nearer, farther) =
                        if right.0 < left.0 { (right, left) } else { (left, right) };
                    waiting[waiting_count] = farther;
                    waiting_count += 1;
                    Some(nearer)
                }
                (left, right) => left.or(right),
            };
        }
    }
}
