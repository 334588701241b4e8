//! The depth of two overlapping cores: the expanding polytope algorithm (van den Bergen, 2001).
//!
//! The polytope lies within the Minkowski difference, so its nearest face bounds the depth from
//! below. Each direction tried bounds it from above, and the answer is the best of those: moving by
//! it always parts the cores, even if rounding or the capacity ends the search early.

use super::body::Core;
use super::gap::Gap;
use super::gjk::Search;
use super::simplex::{Cores, Vertex};
use crate::math::{Pose, Vec3, lesser};
use arrayvec::ArrayVec;

/// Polytopes take a dozen or two, and a cylinder fills any number.
const MAX_VERTICES: usize = 160;
/// Dead faces keep their places. A new vertex makes five or six.
const MAX_FACES: usize = 6 * MAX_VERTICES;
const MAX_HORIZON: usize = 96;

/// The search ends once its bounds are this share of the coordinates apart.
const CONVERGED: f64 = 1e-12;

#[derive(Clone, Copy)]
struct Face {
    normal: Vec3,
    /// Counter-clockwise from outside.
    corners: [u16; 3],
    /// Across the edge after each corner.
    neighbours: [u16; 3],
}

struct Polytope {
    vertices: ArrayVec<Vertex, MAX_VERTICES>,
    faces: ArrayVec<Face, MAX_FACES>,
    /// From the origin to each face's plane; infinite once it is dead.
    distances: ArrayVec<f64, MAX_FACES>,
    /// Each face that stays, with its edge that borders on the dead ones, in order.
    horizon: ArrayVec<(u16, u8), MAX_HORIZON>,
}

#[inline(never)]
pub(super) fn penetration(cores: Cores<'_>, search: &Search) -> Gap {
    let tolerance = CONVERGED * search.magnitude;
    let gap = |depth: f64, normal: Vec3, on_first: Vec3| Gap::exact(-depth, normal, on_first);
    let mut polytope = Polytope {
        vertices: ArrayVec::new(),
        faces: ArrayVec::new(),
        distances: ArrayVec::new(),
        horizon: ArrayVec::new(),
    };
    polytope.vertices.extend(search.simplex.vertices().iter().copied());

    // The origin lies on the simplex. If nothing reaches past it sideways, the cores only touch.
    while polytope.vertices.len() < 4 {
        let normal = sideways(&polytope.vertices);
        let vertex = cores.support(normal);
        if vertex.at.dot(normal) <= tolerance {
            return gap(0.0, normal, search.simplex.on_first());
        }
        polytope.vertices.push(vertex);
    }
    let is_sound = polytope.close_tetrahedron();

    let (mut depth, mut best) = (f64::INFINITY, polytope.faces[0].normal);
    let mut nearest = polytope.nearest();
    while is_sound && let Some(index) = nearest {
        let (normal, distance) = (polytope.faces[index].normal, polytope.distances[index]);
        let vertex = cores.support(normal);
        let reach = vertex.at.dot(normal);
        if reach < depth {
            (depth, best) = (reach, normal);
        }
        if depth - distance <= tolerance || !polytope.expand(index, vertex, tolerance / 4.0) {
            break;
        }
        nearest = polytope.nearest();
    }
    let mut consider = |guess: &dyn Fn(Vec3) -> Vec3| {
        if let Some(normal) = guess(best).unit()
            && let reach = cores.support(normal).at.dot(normal)
            && reach < depth
        {
            (depth, best) = (reach, normal);
        }
    };
    if !is_sound {
        consider(&|best| best);
    }
    // Around a shared axis, every way out is as short, and no polytope has faces enough to tell.
    for core in [cores.first, cores.second] {
        if let Core::Cylinder { pose: Pose { axes: [.., axis], .. }, .. } = *core {
            consider(&|best| axis.cross(best).cross(axis));
        }
    }
    gap(depth.max(0.0), best, polytope.on_first(best).unwrap_or(search.simplex.on_first()))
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

impl Polytope {
    fn close_tetrahedron(&mut self) -> bool {
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| self.vertices[index].at);
        if (b - a).cross(c - a).dot(d - a) > 0.0 {
            self.vertices.swap(0, 1);
        }
        self.add_face([0, 1, 2], [1, 2, 3])
            & self.add_face([1, 0, 3], [0, 3, 2])
            & self.add_face([2, 1, 3], [0, 1, 3])
            & self.add_face([0, 2, 3], [0, 2, 1])
    }

    /// Says whether it has an area.
    #[inline(always)]
    fn add_face(&mut self, corners: [u16; 3], neighbours: [u16; 3]) -> bool {
        let [a, b, c] = corners.map(|corner| self.vertices[usize::from(corner)].at);
        let unit = (b - a).cross(c - a).unit();
        self.faces.push(Face { normal: unit.unwrap_or(Vec3::Z), corners, neighbours });
        self.distances.push(unit.map_or(f64::INFINITY, |normal| normal.dot(a)));
        unit.is_some()
    }

    #[inline(always)]
    fn nearest(&self) -> Option<usize> {
        let mut best = (f64::INFINITY, usize::MAX);
        for (index, &distance) in self.distances.iter().enumerate() {
            best = std::hint::select_unpredictable(distance < best.0, (distance, index), best);
        }
        (best.1 != usize::MAX).then_some(best.1)
    }

    /// Replaces every face that the vertex sees with a cone up to it. Says whether the polytope can
    /// grow further.
    #[inline(always)]
    fn expand(&mut self, seen: usize, vertex: Vertex, tolerance: f64) -> bool {
        if self.vertices.is_full() || self.faces.remaining_capacity() < MAX_HORIZON {
            return false;
        }
        self.horizon.clear();
        self.distances[seen] = f64::INFINITY;
        let mut is_sound = (0..3).all(|edge| self.cross_edge(seen, edge, vertex.at, tolerance));
        let (apex, first) = (self.vertices.len() as u16, self.faces.len() as u16);
        let count = self.horizon.len() as u16;
        self.vertices.push(vertex);
        let mut last_end = None;
        for place in 0..count {
            let (beyond, edge) = self.horizon[usize::from(place)];
            let (face, edge) = (&mut self.faces[usize::from(beyond)], usize::from(edge));
            face.neighbours[edge] = first + place;
            let (start, end) = (face.corners[NEXT[edge]], face.corners[edge]);
            let after = if place + 1 == count { first } else { first + place + 1 };
            let before = first + if place == 0 { count } else { place } - 1;
            is_sound &= self.add_face([start, end, apex], [beyond, after, before])
                & last_end.replace(end).is_none_or(|last_end| last_end == start);
        }
        is_sound && count >= 3
    }

    /// From a dead face to its neighbour, which dies too if the apex sees it.
    fn cross_edge(&mut self, from: usize, edge: usize, apex: Vec3, tolerance: f64) -> bool {
        let Face { corners, neighbours, .. } = &self.faces[from];
        let (index, end) = (usize::from(neighbours[edge]), corners[NEXT[edge]]);
        let (face, distance) = (&self.faces[index], self.distances[index]);
        if distance == f64::INFINITY {
            return true;
        }
        let entry = usize::from(face.corners[1] == end) + 2 * usize::from(face.corners[2] == end);
        // A face whose plane holds the apex dies too, or the cone could have a face without area.
        if face.normal.dot(apex) < distance - tolerance {
            return self.horizon.try_push((index as u16, entry as u8)).is_ok();
        }
        self.distances[index] = f64::INFINITY;
        self.cross_edge(index, NEXT[entry], apex, tolerance)
            && self.cross_edge(index, NEXT[NEXT[entry]], apex, tolerance)
    }

    /// The first core's point where the ray from the origin along `normal` leaves the polytope.
    /// Several faces may share that plane, so this takes the one that the ray is most within.
    fn on_first(&self, normal: Vec3) -> Option<Vec3> {
        let mut best = (f64::NEG_INFINITY, None);
        for (face, distance) in self.faces.iter().zip(&self.distances) {
            if *distance == f64::INFINITY || face.normal.dot(normal) < 0.9 {
                continue;
            }
            let [a, b, c] = face.corners.map(|corner| &self.vertices[usize::from(corner)]);
            let (to_b, to_c, moment) = (b.at - a.at, c.at - a.at, normal.cross(a.at));
            let whole = to_b.cross(to_c).dot(normal);
            let (of_b, of_c) = (-moment.dot(to_c) / whole, moment.dot(to_b) / whole);
            let within = lesser(lesser(of_b, of_c), 1.0 - of_b - of_c);
            if within > best.0 {
                let [of_a, of_b, of_c] = [1.0 - of_b - of_c, of_b, of_c].map(|of| of.max(0.0));
                let offset = (b.on_first - a.on_first) * of_b + (c.on_first - a.on_first) * of_c;
                best = (within, Some(a.on_first + offset / (of_a + of_b + of_c)));
            }
        }
        best.1
    }
}

const NEXT: [usize; 3] = [1, 2, 0];
