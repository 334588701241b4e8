//! EPA, the expanding polytope algorithm (van den Bergen, 2001): the penetration depth of two
//! overlapping cores.
//!
//! The polytope lies within the Minkowski difference, so its nearest face is a lower bound on the
//! depth. The support point along each direction tried gives an upper bound, and the least of those
//! is the answer. Moving by it always parts the cores, even if the search ends early.

mod polytope;

use super::gap::Gap;
use super::gjk::{Search, WarmStart};
use super::minkowski::{CorePair, Vertex};
use super::support::Core;
use crate::math::{Vec3, greater};
use arrayvec::ArrayVec;
use polytope::{Polytope, USUAL_VERTICES};

/// The search ends once its two bounds are this share of the coordinates apart. Vertices very close
/// together, as on a cylinder's rim, can let rounding tear the polytope. The search then starts
/// again with the next tolerance.
const TOLERANCES: [f64; 4] = [1e-12, 1e-10, 1e-8, 1e-6];

type Corners = ArrayVec<Vertex, 4>;

/// One search, with the least depth found so far and its direction.
struct Epa<'a> {
    cores: CorePair<'a>,
    depth: f64,
    normal: Vec3,
    /// The size of the largest coordinates seen, which tolerances are relative to.
    magnitude: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Termination {
    Converged,
    Full,
    Torn,
}

impl Epa<'_> {
    /// Measures the depth along one direction, and returns the support point.
    #[inline(never)]
    fn consider(&mut self, normal: Vec3) -> Vertex {
        self.consider_inline(normal)
    }

    /// The same for the main loop, where a call would show.
    #[inline(always)]
    fn consider_inline(&mut self, normal: Vec3) -> Vertex {
        let vertex = self.cores.support(normal);
        let reach = vertex.at.dot(normal);
        self.magnitude = greater(self.magnitude, vertex.magnitude());
        if reach < self.depth {
            (self.depth, self.normal) = (reach, normal);
        }
        vertex
    }

    /// Completes `corners` to a tetrahedron, which need not enclose the origin, and expands that.
    #[inline(always)]
    fn expand(&mut self, polytope: &mut Polytope, mut corners: Corners, share: f64) -> Termination {
        while !corners.is_full() {
            let normal = sideways(&corners);
            let ahead = self.consider(normal);
            let has_room = (ahead.at - corners[0].at).dot(normal) > share * self.magnitude;
            corners.push(if has_room { ahead } else { self.consider(-normal) });
            if self.depth <= share * self.magnitude {
                return Termination::Converged;
            }
        }
        let most_vertices =
            USUAL_VERTICES + room_for(self.cores.first) + room_for(self.cores.second);
        let mut is_whole = polytope.reset(&corners);
        while is_whole && let Some((face, normal, distance)) = polytope.nearest() {
            let vertex = self.consider_inline(normal);
            let tolerance = share * self.magnitude;
            if self.depth - distance <= tolerance {
                return Termination::Converged;
            } else if polytope.is_full(most_vertices) {
                return Termination::Full;
            }
            is_whole = polytope.expand(face, vertex, tolerance / 4.0);
        }
        Termination::Torn
    }

    /// Near a cylinder's axis, all directions through its wall give nearly the same depth, and the
    /// polytope fills up before it finds the best. That one is found by shrinking the cylinder to
    /// its axis.
    fn consider_caps_and_walls(&mut self) {
        let cores = self.cores;
        for (is_first, core) in [(true, cores.first), (false, cores.second)] {
            let Core::Cylinder { pose, .. } = core else { continue };
            let half = pose.axes[2] * 2.0 * self.magnitude;
            let axis = &Core::Segment([pose.translation - half, pose.translation + half]);
            let thinned = if is_first {
                CorePair { first: axis, ..cores }
            } else {
                CorePair { second: axis, ..cores }
            };
            // This may recurse, but with one cylinder fewer.
            let wall = thinned.gap(f64::INFINITY, &mut WarmStart::default()).map(|gap| gap.normal);
            for normal in [pose.axes[2], -pose.axes[2]].into_iter().chain(wall) {
                self.consider(normal);
            }
        }
    }

    /// The witness point on the first core, found by GJK after moving the cores apart by the depth.
    fn last_touch(&self) -> Vec3 {
        let parted = CorePair { shift: self.cores.shift + self.normal * self.depth, ..self.cores };
        parted.search(&mut WarmStart::default(), f64::INFINITY, 0.0).simplex.on_first()
    }
}

impl CorePair<'_> {
    /// The signed distance, unless it is above `limit`: in closed form or by GJK, and by EPA if the
    /// cores overlap.
    #[inline]
    pub fn gap(self, limit: f64, start: &mut WarmStart) -> Option<Gap> {
        self.measure(limit, start, |search| penetration(self, search))
    }
}

#[inline(never)]
fn penetration(cores: CorePair<'_>, search: &Search) -> Gap {
    let mut epa = Epa { cores, depth: f64::INFINITY, normal: Vec3::Z, magnitude: search.magnitude };
    let mut corners: Corners = search.simplex.vertices().iter().copied().collect();
    let (is_exact, witness) = Polytope::with(|polytope| {
        let mut is_exact = true;
        for share in TOLERANCES {
            let termination = epa.expand(polytope, corners.take(), share);
            is_exact &= termination == Termination::Converged;
            if termination != Termination::Torn {
                break;
            }
            corners.push(epa.consider(epa.normal));
        }
        let has_polytope = is_exact && epa.depth > TOLERANCES[0] * epa.magnitude;
        (is_exact, has_polytope.then(|| polytope.on_first(epa.normal)).flatten())
    });
    if !is_exact {
        epa.consider_caps_and_walls();
    }
    let Epa { depth, normal, magnitude, .. } = epa;
    debug_assert!((normal.length() - 1.0).abs() < 1e-9);
    let within = witness.unwrap_or_else(|| match depth > TOLERANCES[0] * magnitude {
        true => epa.last_touch(),
        false => search.simplex.on_first(),
    });
    // Rounding leaves the point short of the first core's surface.
    let on_first = within + normal * (cores.first.reach(normal) - within.dot(normal));
    Gap::exact(-depth.max(0.0), normal, on_first)
}

/// The vertices that a large hull may add. Near the centre of a round one, every face is almost the
/// nearest, so the polytope has to reach them all. Crossing edges add several for each corner.
#[inline(always)]
fn room_for(core: &Core<'_>) -> usize {
    match core {
        Core::Hull(_, hull) if hull.shared.corners.len() > 32 => 16 * hull.shared.corners.len(),
        _ => 0,
    }
}

/// A unit vector at right angles to a point, segment or triangle.
fn sideways(vertices: &[Vertex]) -> Vec3 {
    let edge = |index: usize| vertices[index].at - vertices[0].at;
    match vertices.len() {
        1 => Vec3::Z,
        2 => edge(1).perpendicular(),
        _ => edge(1).cross(edge(2)).unit().unwrap_or_else(|| edge(1).perpendicular()),
    }
}
