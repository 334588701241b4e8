//! GJK (Gilbert, Johnson and Keerthi, 1988): the distance between two cores.

mod simplex;

use super::closed_form;
use super::feature::{CornerId, NO_CORNER};
use super::gap::{Gap, TOUCH};
use super::minkowski::CorePair;
use super::support::Core;
use crate::math::{Vec3, greater, lesser};
use simplex::Simplex;

/// The search ends once its two bounds on the distance are this share of the coordinates apart.
const CONVERGED: f64 = 512.0 * f64::EPSILON;

/// Polytopes need about ten steps. On a cylinder, each step gains a bit or two of accuracy.
const MAX_STEPS: usize = 128;

/// How many steps may fail to reduce the distance.
const MAX_LEVEL_STEPS: usize = 4;

/// The simplex at which the last search on a pair ended. Any value is a valid start for any pair.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WarmStart {
    ids: [[CornerId; 2]; 4],
    count: u8,
    direction: Vec3,
}

pub(super) struct Search {
    pub simplex: Simplex,
    /// From the second core's nearest point to the first's.
    pub nearest: Vec3,
    /// The size of the largest coordinates seen, which tolerances are relative to.
    pub magnitude: f64,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// Farther apart than the caller cares about.
    Beyond,
    /// Holds the width of the empty slab across `nearest`, times the length of `nearest`.
    Apart(f64),
    Touching,
}

/// Ends early once the distance is known to be above `limit`, or at most `enough`.
#[inline(always)]
fn search(cores: CorePair<'_>, start: &WarmStart, limit: f64, enough: f64) -> Search {
    let (mut simplex, mut nearest, mut squared) = resume(cores, start);
    let mut magnitude = simplex.vertices()[0].magnitude();
    let (mut steps, mut level_steps) = (0, 0);
    let outcome = loop {
        if squared <= (enough + TOUCH * magnitude).powi(2) {
            break Outcome::Touching;
        }
        let vertex = cores.support(-nearest);
        magnitude = greater(magnitude, vertex.magnitude());
        let slab = nearest.dot(vertex.at);
        if slab > 0.0 && slab * slab > squared * (limit + TOUCH * magnitude).powi(2) {
            break Outcome::Beyond;
        }
        let doubt = squared - slab;
        steps += 1;
        if doubt * doubt.abs() <= squared * (CONVERGED * magnitude).powi(2) || steps == MAX_STEPS {
            break Outcome::Apart(slab);
        }
        // Close to a touch, a step may still improve the normal while rounding hides its gain in
        // distance. A few such steps are allowed.
        let hidden =
            if level_steps < MAX_LEVEL_STEPS { TOUCH * magnitude * squared.sqrt() } else { 0.0 };
        match simplex.improve(vertex, squared + hidden) {
            Some(better) => {
                level_steps += usize::from(better.1 >= squared);
                (nearest, squared) = better;
            }
            None => break Outcome::Apart(slab),
        }
    };
    Search { simplex, nearest, magnitude, outcome }
}

#[inline(always)]
fn resume(cores: CorePair<'_>, start: &WarmStart) -> (Simplex, Vec3, f64) {
    let mut known = start.ids[..start.count.into()].iter().filter_map(|&ids| cores.vertex(ids));
    let first = known.next().unwrap_or_else(|| {
        cores.support(match start.direction == Vec3::ZERO {
            true => cores.second.centre() + cores.shift - cores.first.centre(),
            false => start.direction,
        })
    });
    let (mut simplex, mut best) = (Simplex::of(first), (first.at, first.at.dot(first.at)));
    for vertex in known {
        best = simplex.improve(vertex, best.1).unwrap_or(best);
    }
    (simplex, best.0, best.1)
}

impl Search {
    #[inline]
    fn warm_start(&self) -> WarmStart {
        let mut start = WarmStart { direction: -self.nearest, ..WarmStart::default() };
        for vertex in self.simplex.vertices() {
            start.ids[usize::from(start.count % 4)] = vertex.ids;
            start.count += u8::from(!vertex.ids.contains(&NO_CORNER));
        }
        start
    }
}

impl CorePair<'_> {
    /// The gap, if this pair has a closed form.
    #[inline(always)]
    pub fn closed_form(self) -> Option<Gap> {
        closed_form::gap(self)
    }

    /// The gap, unless it is wider than `limit`. No depth is computed: cores that overlap give
    /// zero, a point that they share, and an arbitrary normal.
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
    pub(super) fn measure(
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
            // A search that stalls without finding a separating plane is within rounding of a
            // touch.
            Outcome::Apart(_) | Outcome::Touching => Some(overlapping(&search)),
        }
    }

    #[inline(never)]
    pub(super) fn search(self, start: &mut WarmStart, limit: f64, enough: f64) -> Search {
        let search = search(self, start, limit, enough);
        *start = search.warm_start();
        search
    }
}
