//! The inside test, by the generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013).
//!
//! Curtains hung from the mesh's rim to infinity would close it. The winding number of that closed
//! surface is the net count of one ray's crossings, and the curtains' share is one solid angle per
//! rim edge. So a closed mesh costs a single ray.

use crate::math::exact::{Difference, determinant};
use crate::math::{Ray, Vec3};
use crate::mesh::Mesh;
use crate::mesh::surface::Surface;
use crate::query::QueryOptions;
use crate::query::crossing::with_scratch;
use crate::query::sealed::RayQueries;
use crate::volume::Volume;
use std::f64::consts::TAU;

/// Tried in turn until one meets no edge. Their slopes have no small common measure.
const DIRECTIONS: [Vec3; 3] = [
    Vec3::new(0.285_317_4, 0.173_911_3, 0.942_517_9),
    Vec3::new(-0.831_471_7, 0.447_123_1, 0.329_713_3),
    Vec3::new(0.219_377_9, -0.901_213_7, -0.373_719_1),
];

/// The vertices of each edge that no other runs back along, as often as it is left over.
pub(crate) fn rim(surface: &Surface) -> Vec<[u32; 2]> {
    // Adding zero turns -0 into 0.
    let place =
        |vertex: u32| surface.vertices[vertex as usize].map(|along| (along + 0.0).to_bits());
    let mut by_place: Vec<u32> = (0..surface.vertices.len() as u32).collect();
    crate::sort::sort_by_key(&mut by_place, |&vertex| place(vertex));
    let mut welded = vec![0; by_place.len()];
    for run in by_place.chunk_by(|&one, &other| place(one) == place(other)) {
        run.iter().for_each(|&vertex| welded[vertex as usize] = run[0]);
    }
    let triangles = surface.triangles.iter().map(|corners| corners.map(|at| welded[at as usize]));
    let mut edges: Vec<_> = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let undirected = |&[start, end]: &[u32; 2]| [start.min(end), start.max(end)];
    crate::sort::sort_by_key(&mut edges, undirected);
    let mut rim = Vec::new();
    for run in edges.chunk_by(|one, other| undirected(one) == undirected(other)) {
        let ([low, high], net) =
            (undirected(&run[0]), run.iter().map(|[start, end]| end.cmp(start) as isize));
        let net: isize = net.sum();
        rim.extend(std::iter::repeat_n(
            if net > 0 { [low, high] } else { [high, low] },
            net.unsigned_abs(),
        ));
    }
    rim
}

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
            let exits: i32 = crossings.iter().map(|crossing| -crossing.net_entries).sum();
            let rim = self.rim.get_or_init(|| rim(&self.surface));
            let vertex =
                |index: u32| self.surface.origin + self.surface.vertices[index as usize].into();
            let curtains: f64 =
                rim.iter().map(|edge| curtain(edge.map(vertex), point, -step)).sum();
            (f64::from(exits) + curtains).abs() >= 0.5
        })
    }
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
