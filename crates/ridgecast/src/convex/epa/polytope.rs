//! The polytope that EPA grows within a Minkowski difference. Each thread keeps one, so that a warm
//! query allocates nothing.

use crate::convex::minkowski::Vertex;
use crate::math::{Vec3, lesser};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Two small polytopes usually need a dozen or two. A cylinder would use up any number.
pub(super) const USUAL_VERTICES: usize = 160;
/// Removed faces keep their slots, and a new vertex adds five or six.
const FACES_PER_VERTEX: usize = 6;
/// Up to this many faces, a scan finds the nearest one sooner than a heap does.
const MOST_SCANNED: usize = FACES_PER_VERTEX * USUAL_VERTICES;
/// This also bounds the depth of the recursion that finds the horizon.
const MAX_HORIZON: usize = 1024;

#[derive(Clone, Copy)]
struct PolytopeFace {
    normal: Vec3,
    /// Counter-clockwise from outside.
    corners: [u32; 3],
    /// Neighbour i lies across the edge that starts at corner i.
    neighbours: [u32; 3],
}

pub(super) struct Polytope {
    vertices: Vec<Vertex>,
    faces: Vec<PolytopeFace>,
    /// From the origin to each face's plane; infinite for a removed face.
    distances: Vec<f64>,
    /// The first `queued` faces by distance, once there are too many to scan.
    queue: BinaryHeap<Reverse<(i64, u32)>>,
    queued: usize,
    /// In order around the removed faces: each remaining neighbour, and its edge that borders on
    /// them.
    horizon: Vec<(u32, u8)>,
}

impl Polytope {
    /// Lends this thread's polytope.
    #[inline(always)]
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local! {
        static SCRATCH: RefCell<Polytope> = RefCell::new(Polytope {
        vertices: Vec::with_capacity(USUAL_VERTICES),
        faces: Vec::with_capacity(2 * MOST_SCANNED),
        distances: Vec::with_capacity(2 * MOST_SCANNED),
        queue: BinaryHeap::new(),
        queued: 0,
        horizon: Vec::with_capacity(MAX_HORIZON),
        });
        }
        SCRATCH.with_borrow_mut(work)
    }

    /// Starts over as a tetrahedron. Returns whether all its faces have an area.
    #[inline(always)]
    pub fn reset(&mut self, corners: &[Vertex]) -> bool {
        debug_assert_eq!(corners.len(), 4);
        self.vertices.clear();
        self.faces.clear();
        self.distances.clear();
        self.queue.clear();
        self.queued = 0;
        self.vertices.extend(corners.iter().copied());
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| self.vertices[index].at);
        if (b - a).cross(c - a).dot(d - a) > 0.0 {
            self.vertices.swap(0, 1);
        }
        self.add_face([0, 1, 2], [1, 2, 3])
            & self.add_face([1, 0, 3], [0, 3, 2])
            & self.add_face([2, 1, 3], [0, 1, 3])
            & self.add_face([0, 2, 3], [0, 2, 1])
    }

    /// Returns whether the face has an area.
    #[inline(always)]
    fn add_face(&mut self, corners: [u32; 3], neighbours: [u32; 3]) -> bool {
        let [a, b, c] = corners.map(|corner| self.vertices[corner as usize].at);
        let unit = (b - a).cross(c - a).unit();
        self.faces.push(PolytopeFace { normal: unit.unwrap_or(Vec3::Z), corners, neighbours });
        self.distances.push(unit.map_or(f64::INFINITY, |normal| normal.dot(a)));
        unit.is_some()
    }

    /// The index, normal and signed distance of the face that is nearest to the origin.
    #[inline(always)]
    pub fn nearest(&mut self) -> Option<(usize, Vec3, f64)> {
        if self.faces.len() > MOST_SCANNED {
            return self.nearest_of_many();
        }
        // Four independent minima, so that each comparison need not wait for the last.
        let (fours, rest) = self.distances.as_chunks::<4>();
        let mut least = [rest.iter().copied().fold(f64::INFINITY, lesser); 4];
        for four in fours {
            least = std::array::from_fn(|lane| lesser(four[lane], least[lane]));
        }
        let least = lesser(lesser(least[0], least[1]), lesser(least[2], least[3]));
        let index = self.distances.iter().rposition(|&distance| distance == least)?;
        (least < f64::INFINITY).then(|| (index, self.faces[index].normal, least))
    }

    #[inline(never)]
    fn nearest_of_many(&mut self) -> Option<(usize, Vec3, f64)> {
        for (index, distance) in self.distances.iter().enumerate().skip(self.queued) {
            // These integers are in the order of the distances, of either sign.
            let key = distance.abs().to_bits() as i64 * distance.signum() as i64;
            self.queue.push(Reverse((key, index as u32)));
        }
        self.queued = self.faces.len();
        loop {
            let index = self.queue.pop()?.0.1 as usize;
            if self.distances[index] < f64::INFINITY {
                return Some((index, self.faces[index].normal, self.distances[index]));
            }
        }
    }

    #[inline(always)]
    pub fn is_full(&self, most_vertices: usize) -> bool {
        self.vertices.len() >= most_vertices
            || self.faces.len() > FACES_PER_VERTEX * (most_vertices - 16)
    }

    /// Replaces the faces visible from the vertex, of which `seen` is one, with a cone up to it.
    /// Returns false if rounding has torn the polytope.
    #[inline(always)]
    pub fn expand(&mut self, seen: usize, vertex: Vertex, tolerance: f64) -> bool {
        self.horizon.clear();
        self.distances[seen] = f64::INFINITY;
        let mut is_sound = (0..3).all(|edge| self.cross_edge(seen, edge, vertex.at, tolerance));
        let (apex, first) = (self.vertices.len() as u32, self.faces.len() as u32);
        let count = self.horizon.len() as u32;
        self.vertices.push(vertex);
        let mut last_end = None;
        for place in 0..count {
            let (beyond, edge) = self.horizon[place as usize];
            let (face, edge) = (&mut self.faces[beyond as usize], usize::from(edge));
            face.neighbours[edge] = first + place;
            let (start, end) = (face.corners[NEXT[edge]], face.corners[edge]);
            let after = if place + 1 == count { first } else { first + place + 1 };
            let before = first + if place == 0 { count } else { place } - 1;
            is_sound &= self.add_face([start, end, apex], [beyond, after, before])
                & last_end.replace(end).is_none_or(|last_end| last_end == start);
        }
        is_sound && count >= 3
    }

    /// Crosses from a removed face to its neighbour. That is removed too if the apex sees it, and
    /// otherwise joins the horizon.
    fn cross_edge(&mut self, from: usize, edge: usize, apex: Vec3, tolerance: f64) -> bool {
        let PolytopeFace { corners, neighbours, .. } = &self.faces[from];
        let (index, end) = (neighbours[edge] as usize, corners[NEXT[edge]]);
        let (face, distance) = (&self.faces[index], self.distances[index]);
        if distance == f64::INFINITY {
            return true;
        }
        let entry = usize::from(face.corners[1] == end) + 2 * usize::from(face.corners[2] == end);
        // A face whose plane holds the apex goes too, or the cone could get a face without area.
        if face.normal.dot(apex) < distance - tolerance {
            self.horizon.push((index as u32, entry as u8));
            return self.horizon.len() < MAX_HORIZON;
        }
        self.distances[index] = f64::INFINITY;
        self.cross_edge(index, NEXT[entry], apex, tolerance)
            && self.cross_edge(index, NEXT[NEXT[entry]], apex, tolerance)
    }

    /// The witness point on the first core, from where a ray from the origin along `normal` leaves
    /// the polytope. Of several faces in that plane, this takes the one that the ray is farthest
    /// inside.
    pub fn on_first(&self, normal: Vec3) -> Option<Vec3> {
        let mut best = (f64::NEG_INFINITY, None);
        for (face, distance) in self.faces.iter().zip(&self.distances).rev() {
            if (*distance == f64::INFINITY) | (face.normal.dot(normal) < 0.9) {
                continue;
            }
            let [a, b, c] = face.corners.map(|corner| &self.vertices[corner as usize]);
            let (to_b, to_c, moment) = (b.at - a.at, c.at - a.at, normal.cross(a.at));
            let whole = to_b.cross(to_c).dot(normal);
            let (of_b, of_c) = (-moment.dot(to_c) / whole, moment.dot(to_b) / whole);
            let within = lesser(lesser(of_b, of_c), 1.0 - of_b - of_c);
            if within > best.0 {
                let [of_a, of_b, of_c] = [1.0 - of_b - of_c, of_b, of_c].map(|of| of.max(0.0));
                let offset = (b.on_first - a.on_first) * of_b + (c.on_first - a.on_first) * of_c;
                best = (within, Some(a.on_first + offset / (of_a + of_b + of_c)));
            }
            if within >= 0.0 {
                break;
            }
        }
        best.1
    }
}

const NEXT: [usize; 3] = [1, 2, 0];
