//! The distance between two cores (Gilbert, Johnson and Keerthi, 1988).

use super::body::{CornerId, NO_CORNER};
pub(crate) use super::simplex::Cores;
use super::simplex::Simplex;
use crate::math::{Vec3, greater};

/// Cores nearer than this share of their coordinates touch.
pub(crate) const TOUCH: f64 = 32.0 * f64::EPSILON;

/// The search ends once its two bounds on the distance are this share of the coordinates apart.
const CONVERGED: f64 = 512.0 * f64::EPSILON;

/// Polytopes take about ten, and cylinders gain a bit or two with each.
const MAX_STEPS: usize = 128;

/// Steps that come no nearer.
const MAX_LEVEL_STEPS: usize = 4;

/// Where the last search on a pair ended. Any value is a valid start for any pair.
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
    /// Of the coordinates that were seen.
    pub magnitude: f64,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// Farther apart than the caller cares about.
    Beyond,
    /// With the width of the empty slab across `nearest`, times the length of that.
    Apart(f64),
    Touching,
}

/// Ends early once the distance is known to be above `limit`, or at most `enough`.
#[inline(always)]
pub(super) fn search(cores: Cores<'_>, start: &WarmStart, limit: f64, enough: f64) -> Search {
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
        // Close to a touch, a step that turns the normal may gain less than rounding hides.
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
fn resume(cores: Cores<'_>, start: &WarmStart) -> (Simplex, Vec3, f64) {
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
    pub fn warm_start(&self) -> WarmStart {
        let mut start = WarmStart { direction: -self.nearest, ..WarmStart::default() };
        for vertex in self.simplex.vertices() {
            start.ids[usize::from(start.count % 4)] = vertex.ids;
            start.count += u8::from(!vertex.ids.contains(&NO_CORNER));
        }
        start
    }
}
