//! The depth of two overlapping cores: the expanding polytope algorithm (van den Bergen, 2001).
//!
//! The polytope lies within the Minkowski difference, so its nearest face bounds the depth from
//! below. Each direction tried bounds it from above, and the answer is the best of those: moving by
//! it always parts the cores, even if rounding or the capacity ends the search early.

use super::body::Core;
use super::gap::Gap;
use super::gjk::Search;
use super::polytope::Polytope;
use super::simplex::{Cores, Vertex};
use crate::math::Vec3;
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
}

impl WayOut<'_> {
    #[inline(always)]
    fn consider(&mut self, normal: Vec3) -> Vertex {
        let vertex = self.cores.support(normal);
        let reach = vertex.at.dot(normal);
        if reach < self.depth {
            (self.depth, self.normal) = (reach, normal);
        }
        vertex
    }

    /// Says whether the polytope stayed whole. It need not start around the origin.
    #[inline(always)]
    fn expand(&mut self, polytope: &mut Polytope, mut corners: Corners, tolerance: f64) -> bool {
        while !corners.is_full() {
            let normal = sideways(&corners);
            let ahead = self.consider(normal);
            let has_room = (ahead.at - corners[0].at).dot(normal) > tolerance;
            corners.push(if has_room { ahead } else { self.consider(-normal) });
            if self.depth <= tolerance {
                return true;
            }
        }
        let mut is_whole = polytope.reset(&corners);
        while is_whole && let Some((face, normal, distance)) = polytope.nearest() {
            let vertex = self.consider(normal);
            if self.depth - distance <= tolerance || polytope.is_full() {
                return true;
            }
            is_whole = polytope.expand(face, vertex, tolerance / 4.0);
        }
        false
    }

    /// Around a shared axis every way out is nearly as short, and no polytope has faces enough to tell.
    fn square_to_cylinder(&mut self, cylinder: &Core<'_>, other: &Core<'_>) {
        let Core::Cylinder { pose, .. } = cylinder else { return };
        let (axis, apart) = (
            pose.axes[2],
            self.cores.second.centre() + self.cores.shift - self.cores.first.centre(),
        );
        let other_axis = match other {
            Core::Segment([start, end]) => *end - *start,
            Core::Cylinder { pose, .. } => pose.axes[2],
            _ => Vec3::ZERO,
        };
        for sideways in [axis.cross(self.normal), axis.cross(apart), other_axis, -other_axis] {
            if let Some(normal) = sideways.cross(axis).unit() {
                self.consider(normal);
            }
        }
    }
}

#[inline(never)]
pub(super) fn penetration(cores: Cores<'_>, search: &Search) -> Gap {
    let (mut way, mut polytope) =
        (WayOut { cores, depth: f64::INFINITY, normal: Vec3::Z }, Polytope::new());
    let mut corners: Corners = search.simplex.vertices().iter().copied().collect();
    for tolerance in TOLERANCES {
        if way.expand(&mut polytope, corners.take(), tolerance * search.magnitude) {
            break;
        }
        corners.push(way.consider(way.normal));
    }
    way.square_to_cylinder(cores.first, cores.second);
    way.square_to_cylinder(cores.second, cores.first);
    // An unfinished polytope leaves the point short of the first core's surface.
    let WayOut { depth, normal, .. } = way;
    let within = polytope.on_first(normal).filter(|_| depth > TOLERANCES[0] * search.magnitude);
    let within = within.unwrap_or_else(|| search.simplex.on_first());
    Gap::exact(
        -depth.max(0.0),
        normal,
        within + normal * (cores.first.reach(normal) - within.dot(normal)),
    )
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
