//! The exact, watertight ray–triangle test, for the rays that a floating-point filter leaves in doubt.
//!
//! A ray meets a triangle when its three edge functions agree in sign. Those signs are computed
//! exactly, so the answer is the true one for the caller's ray, and a ray through an edge that two
//! triangles share cannot miss both.

use crate::math::exact::{Difference, determinant, determinant_sign};
use crate::math::{Ray, Vec3};

/// Edge functions count as certain above this share of (distance to the triangle × its size).
/// Their rounding error is under 2^-47 of that. The wider band also sends grazing rays to the
/// exact test, which keeps every distance within 2^-20 triangle sizes of the true one.
pub(crate) const CERTAIN_EDGE: f64 = 1.0 / (1u64 << 26) as f64;

/// The rounding error of the origin's height over the plane, as a share of
/// (distance to the triangle × its size²): at most eight roundings of half an epsilon, doubled.
pub(crate) const PLANE_ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Corners in counter-clockwise order, seen from the front.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle(pub [Vec3; 3]);

/// Where and how a ray meets a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriangleHit {
    /// The ray parameter. Triangles that meet the ray in one shared edge or vertex give the
    /// same bits.
    pub t: f64,
    /// The same in metres.
    pub distance: f64,
    pub from_front: bool,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Location {
    Inside,
    /// On an edge or vertex.
    Boundary {
        /// Whether the ray would still hit if moved up, then east, then north, each by infinitely
        /// less than the last (Edelsbrunner and Mücke's simulation of simplicity, 1990).
        holds_when_nudged: bool,
        /// One bit for each corner of that edge or vertex.
        corners: u8,
    },
}

impl TriangleHit {
    #[inline(always)]
    pub(crate) fn is_on(&self, ray: &Ray) -> bool {
        self.t >= 0.0 && self.distance <= ray.max_distance
    }

    #[inline(always)]
    pub(crate) fn new(ray: &Ray, t: f64, facing: f64, location: Location) -> Self {
        Self { t, distance: t * ray.step_length, from_front: facing > 0.0, location }
    }
}

impl Triangle {
    /// Whether the vertical line through `[x, y]` meets the triangle.
    pub(crate) fn covers(&self, [x, y]: [f64; 2]) -> bool {
        let flattened = Self(self.0.map(|corner| Vec3::new(corner.x, corner.y, 0.0)));
        let origin = Vec3::new(x, y, 0.0);
        let ray = Ray { origin, step: Vec3::Z, step_length: 1.0, max_distance: f64::INFINITY };
        flattened.intersect_line_exactly(&ray).is_some()
    }

    /// Triangles are closed and two-sided; one that is coplanar with the ray is not hit.
    #[inline(always)]
    pub(crate) fn intersect_exactly(self, ray: &Ray) -> Option<TriangleHit> {
        self.intersect_line_exactly(ray).filter(|at| at.is_on(ray))
    }

    #[cold]
    #[inline(never)]
    fn intersect_line_exactly(self, ray: &Ray) -> Option<TriangleHit> {
        let [a, b, c] = self.0;
        let step = Difference::from(ray.step);
        let edges = [Difference::new(c, b), Difference::new(a, c), Difference::new(b, a)];
        let weight = |start, edge| determinant_sign(edge, step, Difference::new(ray.origin, start));
        let weights = [weight(b, edges[0]), weight(c, edges[1]), weight(a, edges[2])];
        // The three add up to how squarely the ray faces the triangle, so all are zero if it runs within its plane.
        let [is_front, is_back] =
            [1.0, -1.0].map(|side| weights.iter().any(|weight| weight * side > 0.0));
        if is_front == is_back {
            return None;
        }

        let mut corners = 0;
        let mut holds_when_nudged = true;
        for (corner, edge) in edges.into_iter().enumerate() {
            if weights[corner] != 0.0 {
                corners |= 1 << corner;
            } else {
                let mut changes = [Vec3::Z, Vec3::X, Vec3::Y]
                    .into_iter()
                    .map(|nudge| determinant_sign(nudge.into(), edge, step));
                holds_when_nudged &= changes
                    .find(|&change| change != 0.0)
                    .is_some_and(|change| (change > 0.0) == is_front);
            }
        }

        let t = self.parameter_at(ray, corners);
        let location = match corners {
            0b111 => Location::Inside,
            _ => Location::Boundary { holds_when_nudged, corners },
        };
        Some(TriangleHit::new(ray, t, if is_front { 1.0 } else { -1.0 }, location))
    }

    /// The parameter at which a ray meets it, given one bit for each corner that has a share in that point.
    pub(crate) fn parameter_at(self, ray: &Ray, corners: u8) -> f64 {
        let [a, b, c] = self.0;
        let t = match corners {
            0b111 => {
                let (to_b, to_c) = (Difference::new(b, a), Difference::new(c, a));
                -determinant(to_b, to_c, Difference::new(ray.origin, a))
                    / determinant(to_b, to_c, ray.step.into())
            }
            0b011 => parameter_at_edge(ray, a, b),
            0b110 => parameter_at_edge(ray, b, c),
            0b101 => parameter_at_edge(ray, c, a),
            0b001 => parameter_at_vertex(ray, a),
            0b010 => parameter_at_vertex(ray, b),
            _ => parameter_at_vertex(ray, c),
        };
        // Adding zero turns -0 into 0.
        t + 0.0
    }
}

fn parameter_at_vertex(ray: &Ray, vertex: Vec3) -> f64 {
    let axis = ray.step.dominant_axis();
    (vertex - ray.origin).to_array()[axis] / ray.step.to_array()[axis]
}

/// Intersects ray and edge in the axis plane where they are least parallel.
fn parameter_at_edge(ray: &Ray, one: Vec3, other: Vec3) -> f64 {
    // The two triangles of an edge run along it in opposite directions, and must round alike.
    let (start, end) = if one.to_array() < other.to_array() { (one, other) } else { (other, one) };
    let edge = Difference::new(end, start);
    let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(Difference::from);
    let across = axes.map(|axis| determinant(axis, ray.step.into(), edge));
    let axis = Vec3::from(across).dominant_axis();
    determinant(axes[axis], Difference::new(start, ray.origin), edge) / across[axis]
}
