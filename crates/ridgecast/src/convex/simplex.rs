//! Up to four points of a Minkowski difference, and their hull's nearest point to the origin.

use super::body::{Core, CornerId};
use crate::math::Vec3;

/// A point of the first core less a point of the second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub at: Vec3,
    pub on_first: Vec3,
    pub ids: [CornerId; 2],
}

/// Two cores, the second moved by `shift`.
#[derive(Clone, Copy)]
pub(crate) struct Cores<'a> {
    pub first: &'a Core<'a>,
    pub second: &'a Core<'a>,
    pub shift: Vec3,
}

impl Cores<'_> {
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3) -> Vertex {
        let ((first, first_id), (second, second_id)) =
            (self.first.support(direction), self.second.support(-direction));
        Vertex { at: first - (second + self.shift), on_first: first, ids: [first_id, second_id] }
    }

    pub(super) fn vertex(&self, ids: [CornerId; 2]) -> Option<Vertex> {
        let (first, second) = (self.first.corner(ids[0])?, self.second.corner(ids[1])?);
        Some(Vertex { at: first - (second + self.shift), on_first: first, ids })
    }
}

impl Vertex {
    /// What its rounding error is a share of.
    #[inline(always)]
    pub fn magnitude(&self) -> f64 {
        self.at.sum_of_magnitudes() + self.on_first.sum_of_magnitudes()
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Simplex {
    vertices: [Vertex; 4],
    /// In proportion to each vertex's share of the nearest point.
    weights: [f64; 4],
    count: usize,
}

/// The nearest point of a part of the simplex.
#[derive(Clone, Copy)]
struct Nearest {
    point: Vec3,
    squared: f64,
    /// The vertices besides the newest.
    others: [u8; 2],
    count: u8,
    /// Of those, and then of the newest.
    weights: [f64; 3],
}

impl Simplex {
    #[inline(always)]
    pub fn of(vertex: Vertex) -> Self {
        Self { vertices: [vertex; 4], weights: [1.0, 0.0, 0.0, 0.0], count: 1 }
    }

    #[inline(always)]
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.count]
    }

    /// The point of the first core that the nearest point stands for.
    #[inline]
    pub fn on_first(&self) -> Vec3 {
        let (base, mut offset, mut whole) = (self.vertices[0].on_first, Vec3::ZERO, 0.0);
        for (vertex, weight) in self.vertices().iter().zip(self.weights) {
            (offset, whole) = (offset + (vertex.on_first - base) * weight, whole + weight);
        }
        let point = base + offset / whole;
        if self.count == 4 { point + self.correction(whole) } else { point }
    }

    /// Rounding spoils the weights of a thin tetrahedron, so this solves again for what they miss.
    fn correction(&self, whole: f64) -> Vec3 {
        let [others @ .., last] = &self.vertices;
        let weighted = self.vertices.iter().zip(self.weights);
        let miss = weighted.fold(Vec3::ZERO, |sum, (vertex, weight)| sum + vertex.at * weight);
        let [a, b, c] = others.map(|other| other.at - last.at);
        let step = miss / -(whole * b.cross(c).dot(a));
        let normals = [b.cross(c), c.cross(a), a.cross(b)].into_iter().zip(others);
        normals.fold(Vec3::ZERO, |sum, (normal, other)| {
            sum + (other.on_first - last.on_first) * normal.dot(step)
        })
    }

    /// Adds a vertex if that brings the squared distance below `to_beat`, drops those that the new
    /// nearest point does not need, and gives that point. Four vertices remain only around the origin.
    ///
    /// The nearest point of the vertices so far is known, so only parts with the new one are tried.
    #[inline(always)]
    pub fn improve(&mut self, newest: Vertex, to_beat: f64) -> Option<(Vec3, f64)> {
        let nearest = match self.count {
            1 => self.on_edge(0, newest.at),
            2 => self.on_face([0, 1], newest.at),
            _ => match self.on_tetrahedron(newest.at) {
                Ok(nearest) => nearest,
                Err(weights) => {
                    (self.vertices[3], self.weights, self.count) = (newest, weights, 4);
                    return Some((Vec3::ZERO, 0.0));
                }
            },
        };
        if nearest.squared < to_beat {
            let ([first, second], count) = (nearest.others, usize::from(nearest.count % 4));
            // The others are in ascending order, so neither is overwritten before it is read.
            self.vertices[0] = self.vertices[usize::from(first % 4)];
            self.vertices[1] = self.vertices[usize::from(second % 4)];
            self.weights[..2].copy_from_slice(&nearest.weights[..2]);
            (self.vertices[count], self.weights[count]) = (newest, nearest.weights[2]);
            self.count = count + 1;
            return Some((nearest.point, nearest.squared));
        }
        None
    }

    #[inline(always)]
    fn on_edge(&self, other: u8, newest: Vec3) -> Nearest {
        let start = self.vertices[usize::from(other % 4)].at;
        let edge = start - newest;
        let (toward_start, toward_newest) = (-newest.dot(edge), start.dot(edge));
        if toward_start <= 0.0 {
            let (squared, weights) = (newest.dot(newest), [0.0, 0.0, 1.0]);
            return Nearest { point: newest, squared, others: [0; 2], count: 0, weights };
        }
        // Unlike a weighted sum, this stays at right angles to the edge however near the origin is.
        let point = edge.cross(newest.cross(edge)) * (1.0 / edge.dot(edge));
        let squared = if toward_newest > 0.0 { point.dot(point) } else { f64::INFINITY };
        let weights = [toward_start, 0.0, toward_newest];
        Nearest { point, squared, others: [other; 2], count: 1, weights }
    }

    #[inline(always)]
    fn on_face(&self, others: [u8; 2], newest: Vec3) -> Nearest {
        let [a, b] = others.map(|other| self.vertices[usize::from(other % 4)].at);
        let (to_a, to_b) = (a - newest, b - newest);
        let normal = to_a.cross(to_b);
        let (moment, whole) = (normal.cross(newest), normal.dot(normal));
        let (of_a, of_b) = (-moment.dot(to_b), moment.dot(to_a));
        if of_a > 0.0 && of_b > 0.0 && of_a + of_b < whole {
            let height = normal.dot(newest);
            let (share, weights) = (height / whole, [of_a, of_b, whole - (of_a + of_b)]);
            let (point, squared) = (normal * share, height * share);
            return Nearest { point, squared, others, count: 2, weights };
        }
        match (of_a > 0.0, of_b > 0.0) {
            (true, false) => self.on_edge(others[0], newest),
            (false, true) => self.on_edge(others[1], newest),
            _ => nearer(self.on_edge(others[0], newest), self.on_edge(others[1], newest)),
        }
    }

    /// The error is the weights of an origin that lies inside.
    #[inline(always)]
    fn on_tetrahedron(&self, newest: Vec3) -> Result<Nearest, [f64; 4]> {
        /// Below this share of its edges' product, a volume's sign may be rounding.
        const FLAT: f64 = 64.0 * f64::EPSILON;
        let [a, b, c] = [0, 1, 2].map(|index| self.vertices[index].at - newest);
        let (normals, size) = ([b.cross(c), c.cross(a), a.cross(b)], Vec3::sum_of_magnitudes);
        let volume = normals[0].dot(a);
        let weights = normals.map(|normal| -normal.dot(newest) * volume.signum());
        let rest = volume.abs() - (weights[0] + weights[1] + weights[2]);
        let is_sound = volume.abs() > FLAT * size(a) * size(b) * size(c) && rest >= 0.0;
        let mut best: Option<Nearest> = None;
        for (weight, others) in weights.into_iter().zip([[1, 2], [0, 2], [0, 1]]) {
            if weight < 0.0 || !is_sound {
                let next = self.on_face(others, newest);
                best = Some(best.map_or(next, |best| nearer(best, next)));
            }
        }
        best.ok_or([weights[0], weights[1], weights[2], rest])
    }
}

#[inline(always)]
fn nearer(one: Nearest, other: Nearest) -> Nearest {
    if other.squared < one.squared { other } else { one }
}
