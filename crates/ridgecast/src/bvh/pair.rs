//! Simultaneous traversal of two trees, or of one against itself. Of each pair of nodes, the larger is opened.

use super::search::{Answer, Visits};
use super::tree::Bvh;
use crate::math::Pose;
use crate::volume::Volume;

impl<V: Volume> Bvh<V> {
    /// Calls `visit` once for every pair of a primitive here and one of `other` whose leaves may
    /// overlap. Those include all that overlap themselves. Each tree stands at its own pose.
    pub fn for_each_pair<W: Volume>(
        &self,
        pose: &Pose,
        other: &Bvh<W>,
        other_pose: &Pose,
        mut visit: impl FnMut(usize, usize),
    ) -> Visits {
        self.descend_with(pose, other, other_pose, 0.0, |own, others| {
            visit(own, others);
            None
        })
    }

    /// The first such pair for which `intersect` holds.
    pub fn any_pair<W: Volume>(
        &self,
        pose: &Pose,
        other: &Bvh<W>,
        other_pose: &Pose,
        mut intersect: impl FnMut(usize, usize) -> bool,
    ) -> Answer<[usize; 2]> {
        let mut found = None;
        let visits = self.descend_with(pose, other, other_pose, 0.0, |own, others| {
            found = intersect(own, others).then_some([own, others]);
            found.map(|_| f64::NEG_INFINITY)
        });
        Answer { found, visits }
    }

    /// The nearest pair of a primitive here and one of `other`, with its distance. `distance` measures
    /// one pair, or passes over it with `None`. A tie goes to the lowest indices.
    pub fn nearest_pair<W: Volume>(
        &self,
        pose: &Pose,
        other: &Bvh<W>,
        other_pose: &Pose,
        mut distance: impl FnMut(usize, usize) -> Option<f64>,
    ) -> Answer<([usize; 2], f64)> {
        let mut best = (f64::INFINITY, [usize::MAX; 2]);
        let visits = self.descend_with(pose, other, other_pose, best.0, |own, others| {
            let is_better = |&metres: &f64| metres >= 0.0 && (metres, [own, others]) < best;
            best = (distance(own, others).filter(is_better)?, [own, others]);
            Some(best.0)
        });
        Answer { found: (best.1[0] != usize::MAX).then_some((best.1, best.0)), visits }
    }

    /// Calls `visit` once for every two primitives of this tree whose leaves may overlap, the lower
    /// index first.
    pub fn for_each_own_pair(&self, mut visit: impl FnMut(usize, usize)) -> Visits {
        let mut descent = PairTraversal {
            trees: (self, self),
            bound: |one: &V, other: &V| if one.overlaps(other) { 0.0 } else { f64::INFINITY },
            visit: |one: usize, other: usize| {
                visit(one.min(other), one.max(other));
                None
            },
            limit: 0.0,
            visits: Visits::default(),
        };
        for (index, node) in self.nodes.iter().enumerate() {
            if !node.is_leaf() {
                let children = [index + 1, index + node.link as usize];
                descent.enter(descent.bound_of(children), children);
                continue;
            }
            let primitives = node.primitives(&self.order);
            for (place, &one) in primitives.iter().enumerate() {
                descent.visit_all(&[one], &primitives[place + 1..]);
            }
        }
        descent.visits
    }

    fn descend_with<W: Volume>(
        &self,
        pose: &Pose,
        other: &Bvh<W>,
        other_pose: &Pose,
        limit: f64,
        visit: impl FnMut(usize, usize) -> Option<f64>,
    ) -> Visits {
        let relative = other_pose.seen_from(pose);
        let bound = |own: &V, others: &W| {
            let ((own, own_radius), (others, other_radius)) =
                (own.rounded_box(), others.rounded_box());
            (own.gap(&others.placed(&relative)) - own_radius - other_radius).max(0.0)
        };
        let mut descent =
            PairTraversal { trees: (self, other), bound, visit, limit, visits: Visits::default() };
        if !self.order.is_empty() && !other.order.is_empty() {
            descent.enter(descent.bound_of([0, 0]), [0, 0]);
        }
        descent.visits
    }
}

struct PairTraversal<'a, V, W, B, F> {
    trees: (&'a Bvh<V>, &'a Bvh<W>),
    /// The least distance of anything in two volumes.
    bound: B,
    /// May lower the limit. A negative one ends the search.
    visit: F,
    limit: f64,
    visits: Visits,
}

impl<V: Volume, W: Volume, B: Fn(&V, &W) -> f64, F: FnMut(usize, usize) -> Option<f64>>
    PairTraversal<'_, V, W, B, F>
{
    fn bound_of(&self, [own, others]: [usize; 2]) -> f64 {
        (self.bound)(&self.trees.0.nodes[own].volume, &self.trees.1.nodes[others].volume)
    }

    fn enter(&mut self, bound: f64, [own, others]: [usize; 2]) {
        if bound > self.limit {
            return;
        }
        self.visits.nodes += 1;
        let (first, second) = self.trees;
        let (one, other) = (&first.nodes[own], &second.nodes[others]);
        if one.is_leaf() && other.is_leaf() {
            return self.visit_all(one.primitives(&first.order), other.primitives(&second.order));
        }
        let opens_own = other.is_leaf()
            || !one.is_leaf() && one.volume.rough_area() >= other.volume.rough_area();
        let pairs = match opens_own {
            true => [[own + 1, others], [own + one.link as usize, others]],
            false => [[own, others + 1], [own, others + other.link as usize]],
        };
        let bounds = pairs.map(|pair| self.bound_of(pair));
        let nearer = usize::from(bounds[1] < bounds[0]);
        self.enter(bounds[nearer], pairs[nearer]);
        self.enter(bounds[1 - nearer], pairs[1 - nearer]);
    }

    fn visit_all(&mut self, own: &[u32], others: &[u32]) {
        for (&one, &other) in
            own.iter().flat_map(|one| others.iter().map(move |other| (one, other)))
        {
            if self.limit >= 0.0 {
                self.visits.primitives += 1;
                self.limit = (self.visit)(one as usize, other as usize).unwrap_or(self.limit);
            }
        }
    }
}
