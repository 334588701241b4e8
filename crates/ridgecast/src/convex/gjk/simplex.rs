//! GJK's simplex: up to four points of a Minkowski difference, and the point of their hull that is
//! nearest to the origin.

use crate::convex::minkowski::Vertex;
use crate::math::Vec3;

#[derive(Clone, Copy, Default)]
pub(in crate::convex) struct Simplex {
    vertices: [Vertex; 4],
    /// The barycentric coordinates of the nearest point, not normalised.
    weights: [f64; 4],
    count: usize,
}

/// The nearest point of one vertex, edge or face of the simplex.
#[derive(Clone, Copy)]
struct Nearest {
    point: Vec3,
    squared: f64,
    /// The vertices besides the newest.
    others: [u8; 2],
    count: u8,
    /// The weights of `others`, and then that of the newest vertex.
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

    /// The witness point on the first core.
    #[inline]
    pub fn on_first(&self) -> Vec3 {
        let (base, mut offset, mut whole) = (self.vertices[0].on_first, Vec3::ZERO, 0.0);
        for (vertex, weight) in self.vertices().iter().zip(self.weights) {
            (offset, whole) = (offset + (vertex.on_first - base) * weight, whole + weight);
        }
        let point = base + offset / whole;
        if self.count == 4 { point + self.correction(whole) } else { point }
    }

    /// The weights of a thin tetrahedron are inaccurate. This is one step of iterative refinement.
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

    /// Adds a vertex if that brings the squared distance below `to_beat`, and returns the new
    /// nearest point with its squared distance. Vertices that this point does not need are dropped,
    /// so four remain only if they enclose the origin.
    ///
    /// Only edges and faces that include the new vertex can be nearer, so only those are tried.
    #[inline(always)]
    pub fn improve(&mut self, newest: Vertex, to_beat: f64) -> Option<(Vec3, f64)> {
        debug_assert!((1..4).contains(&self.count), "four vertices end the search");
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

    /// If the origin is inside, this returns its weights as the error.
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
