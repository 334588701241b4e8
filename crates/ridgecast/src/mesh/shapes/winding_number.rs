//! The inside test, by the generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013).
//!
//! Curtains hung from the mesh's rim to infinity would close it. The winding number of that closed
//! surface is the net count of one ray's crossings, and the curtains' share is one solid angle per
//! rim edge. So a closed mesh costs a single ray.

use super::shells::{Role, Shells};
use crate::math::exact::{Difference, determinant};
use crate::math::{Ray, Vec3};
use crate::mesh::Mesh;
use crate::query::crossing::with_scratch;
use crate::query::sealed::RayQueries;
use crate::query::{Crossing, QueryOptions};
use crate::volume::{Aabb, Volume};
use std::f64::consts::TAU;

/// Tried in turn until one meets no edge. Their slopes have no small common measure.
const DIRECTIONS: [Vec3; 3] = [
    Vec3::new(0.285_317_4, 0.173_911_3, 0.942_517_9),
    Vec3::new(-0.831_471_7, 0.447_123_1, 0.329_713_3),
    Vec3::new(0.219_377_9, -0.901_213_7, -0.373_719_1),
];

impl Mesh {
    pub(crate) fn winds_around(&self, point: Vec3) -> bool {
        if self.tracer.space.bounds.is_none_or(|bounds| bounds.distance_to(point) > 0.0) {
            return false;
        }
        with_scratch(|crossings| {
            let mut step = Vec3::ZERO;
            for direction in DIRECTIONS {
                step = direction;
                let ray =
                    Ray { origin: point, step, step_length: 1.0, max_distance: f64::INFINITY };
                crossings.clear();
                self.gather_crossings(&ray, &QueryOptions::EVERYTHING, crossings);
                if crossings.iter().any(|crossing| crossing.hit.distance == 0.0) {
                    return true;
                } else if !crossings.iter().any(|crossing| crossing.on_boundary) {
                    break;
                }
            }
            let shells = self.shells.get_or_init(|| Shells::new(&self.surface));
            let role = |crossing: &Crossing| shells.role(crossing.hit.part.triangle().unwrap_or(0));
            let wound = crossings.iter().filter(|crossing| role(crossing) == Role::WindingNumber);
            let exits: i32 = wound.map(|crossing| -crossing.net_entries).sum();
            let vertex =
                |index: u32| self.surface.origin + self.surface.vertices[index as usize].into();
            let curtains: f64 =
                shells.rim.iter().map(|edge| curtain(edge.map(vertex), point, -step)).sum();
            (f64::from(exits) + curtains).abs() >= 0.5 || is_in_shells(shells, crossings)
        })
    }
}

/// Whether the start of a ray with these crossings is inside the shells. One that lies within an odd
/// number of others is a cavity.
fn is_in_shells(shells: &Shells, crossings: &mut [Crossing]) -> bool {
    let role = |crossing: &Crossing| shells.role(crossing.hit.part.triangle().unwrap_or(0));
    // Two crossings of one shell cancel, which leaves one for each shell that the ray starts in.
    let mut count = 0;
    for place in 0..crossings.len() {
        let next = crossings[place];
        if next.net_entries != 0 && matches!(role(&next), Role::Shell(_)) {
            let earlier = crossings[..count].iter().rposition(|other| role(other) == role(&next));
            count = if earlier.is_some() { count - 1 } else { count + 1 };
            match earlier {
                Some(earlier) => crossings.swap(earlier, count),
                None => crossings[count - 1] = next,
            }
        }
    }
    let around = || {
        crossings[..count].iter().filter_map(|crossing| match role(crossing) {
            Role::Shell(shell) => Some(&shells.bounds[shell as usize]),
            _ => None,
        })
    };
    let is_cavity =
        |own: &Aabb| around().filter(|other| *other != own && other.contains(own)).count() % 2 == 1;
    around().map(|own| if is_cavity(own) { -1 } else { 1 }).sum::<i32>() > 0
}

/// The share of all directions from `eye` that an edge, drawn out to infinity, covers (Van Oosterom
/// and Strackee, 1983). Its sign must agree with the side on which the exact ray passes the edge.
fn curtain([start, end]: [Vec3; 2], eye: Vec3, hang: Vec3) -> f64 {
    let (a, b) = (start - eye, end - eye);
    let [to_a, to_b, to_far] = [a, b, hang].map(Vec3::length);
    let mut volume = a.cross(b).dot(hang);
    if volume.abs() < 1e-9 * to_a * to_b {
        volume = determinant(Difference::new(start, eye), Difference::new(end, eye), hang.into());
    }
    let spread = to_a * to_b * to_far + a.dot(b) * to_far + a.dot(hang) * to_b + b.dot(hang) * to_a;
    libm::atan2(volume, spread) / TAU
}
