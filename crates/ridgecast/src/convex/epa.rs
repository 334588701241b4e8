//! The depth of two overlapping cores: the expanding polytope algorithm (van den Bergen, 2001).
//!
//! The polytope lies within the Minkowski difference, so its nearest face bounds the depth from
//! below. Each direction tried bounds it from above, and the answer is the best of those: moving by
//! it always parts the cores, even if rounding or the capacity ends the search early.

use super::body::Core;
use super::gap::Gap;
use super::gjk::{self, Search, WarmStart};
use super::polytope::Polytope;
use super::simplex::{Cores, Vertex};
use crate::math::{Vec3, greater};
use arrayvec::ArrayVec;

/// The search ends once its bounds are this share of the coordinates apart. Vertices that lie very
/// close together, as on a cylinder's rim, can tear the polytope; then it starts anew with the next.
const TOLERANCES: [f64; 4] = [1e-12, 1e-10, 1e-8, 1e-6];

type Corners = ArrayVec<Vertex, 4>;

/// The shortest way out that has been seen.
struct WayOut<'a> {
    cores: Cores<'a>,
    depth: f64,
    normal: Vec3,
    /// Of the coordinates that were seen.
    magnitude: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Converged,
    Full,
    Torn,
}

impl WayOut<'_> {
    #[inline(always)]
    fn consider(&mut self, normal: Vec3) -> Vertex {
        let vertex = self.cores.support(normal);
        let reach = vertex.at.dot(normal);
        self.magnitude = greater(self.magnitude, vertex.magnitude());
        if reach < self.depth {
            (self.depth, self.normal) = (reach, normal);
        }
        vertex
    }

    /// The polytope need not start around the origin.
    #[inline(always)]
    fn expand(&mut self, polytope: &mut Polytope, mut corners: Corners, share: f64) -> Ending {
        while !corners.is_full() {
            let normal = sideways(&corners);
            let ahead = self.consider(normal);
            let has_room = (ahead.at - corners[0].at).dot(normal) > share * self.magnitude;
            corners.push(if has_room { ahead } else { self.consider(-normal) });
            if self.depth <= share * self.magnitude {
                return Ending::Converged;
            }
        }
        let mut is_whole = polytope.reset(&corners);
        while is_whole && let Some((face, normal, distance)) = polytope.nearest() {
            let vertex = self.consider(normal);
            let tolerance = share * self.magnitude;
            if self.depth - distance <= tolerance {
                return Ending::Converged;
            } else if polytope.is_full() {
                return Ending::Full;
            }
            is_whole = polytope.expand(face, vertex, tolerance / 4.0);
        }
        Ending::Torn
    }

    /// Near a cylinder's axis every way out is nearly as short, and no polytope has faces enough to
    /// tell. Through the wall, the best is that which leads away from the axis alone.
    fn consider_caps_and_walls(&mut self) {
        let cores = self.cores;
        for (is_first, core) in [(true, cores.first), (false, cores.second)] {
            let Core::Cylinder { pose, .. } = core else { continue };
            let half = pose.axes[2] * 2.0 * self.magnitude;
            let axis = &Core::Segment([pose.translation - half, pose.translation + half]);
            let thinned = if is_first {
                Cores { first: axis, ..cores }
            } else {
                Cores { second: axis, ..cores }
            };
            // This may come back here, but with one cylinder fewer.
            let wall = thinned.gap(f64::INFINITY, &mut WarmStart::default()).map(|gap| gap.normal);
            for normal in [pose.axes[2], -pose.axes[2]].into_iter().chain(wall) {
                self.consider(normal);
            }
        }
    }

    /// The first core's point at which the two touch, once the second has taken this way.
    fn last_touch(&self) -> Vec3 {
        let parted = Cores { shift: self.cores.shift + self.normal * self.depth, ..self.cores };
        gjk::search(parted, &WarmStart::default(), f64::INFINITY, 0.0).simplex.on_first()
    }
}

#[inline(never)]
pub(super) fn penetration(cores: Cores<'_>, search: &Search) -> Gap {
    let mut way =
        WayOut { cores, depth: f64::INFINITY, normal: Vec3::Z, magnitude: search.magnitude };
    let (mut polytope, mut is_exact) = (Polytope::new(), true);
    let mut corners: Corners = search.simplex.vertices().iter().copied().collect();
    for share in TOLERANCES {
        let ending = way.expand(&mut polytope, corners.take(), share);
        is_exact &= ending == Ending::Converged;
        if ending != Ending::Torn {
            break;
        }
        corners.push(way.consider(way.normal));
    }
    if !is_exact {
        way.consider_caps_and_walls();
    }
    let WayOut { depth, normal, magnitude, .. } = way;
    let within = match depth > TOLERANCES[0] * magnitude {
        true if is_exact => polytope.on_first(normal).unwrap_or_else(|| way.last_touch()),
        true => way.last_touch(),
        false => search.simplex.on_first(),
    };
    // Rounding leaves the point short of the first core's surface.
    let on_first = within + normal * (cores.first.reach(normal) - within.dot(normal));
    Gap::exact(-depth.max(0.0), normal, on_first)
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
