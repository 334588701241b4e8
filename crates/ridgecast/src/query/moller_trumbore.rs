//! The Möller–Trumbore ray–triangle test (1997) in `f64`, as a floating-point filter.
//!
//! It decides every ray that is clear of the triangle's edges and plane by more than its own
//! rounding error. The exact test in [`triangle`](super::triangle) decides the rest.

use super::hit::Hit;
use super::part::Part;
use super::triangle::{CERTAIN_EDGE, Location, PLANE_ROUNDING, Triangle, TriangleHit};
use crate::math::exact::{Difference, determinant, exact_area_vector};
use crate::math::{Ray, Vec3, greater, lesser};
use crate::simd::real::{Rays, Real, Vectors, narrowed};
use fearless_simd::{Simd, f32x8, f64x8, prelude::*};

/// A computed distance is within 2^-24 of the true one, as a share. After a hit, a search must still
/// look this much farther. Otherwise the order of its visits could decide between near ties.
pub(crate) const DISTANCE_SLACK: f64 = 1.0 + 1.0 / (1u64 << 22) as f64;

/// If the origin is this many rounding errors from the plane, the distance is good to 2^-26.
const CLEAR_OF_PLANE: f64 = (1u64 << 24) as f64;

/// A triangle whose corners count from `origin`. Adding them to it must not round, so that no result
/// depends on where a mesh has its origin.
#[derive(Clone, Copy)]
pub(crate) struct LocalTriangle {
    pub origin: Vec3,
    pub corners: [Vec3; 3],
}

/// The parts of the test that do not depend on the ray.
#[derive(Clone, Copy)]
pub(crate) struct PreparedTriangle {
    first_corner: Vec3,
    /// From the first corner to the second and the third.
    edges: [Vec3; 2],
    /// Its length is twice the area.
    normal: Vec3,
    /// At least the length of every edge.
    size: f64,
}

/// All that a [`Hit`] is made from. Making one is slow, so a search does it only for the nearest.
#[derive(Clone, Copy)]
pub(crate) struct Intersection {
    pub at: TriangleHit,
    triangle: PreparedTriangle,
    /// The barycentric weights of the second and the third corner.
    weights: [f64; 2],
}

/// What the filter can tell of each ray. One that neither hits nor misses needs the exact test.
pub(crate) struct Filtered<R: Real> {
    pub is_hit: R::Mask,
    pub is_miss: R::Mask,
    /// Positive if the ray runs along the normal.
    along_normal: R,
    /// The numerators of the ray parameter and of the two weights.
    numerators: [R; 3],
    /// An edge function that is farther from zero has the right sign.
    certain: R,
}

impl<R: Real> Filtered<R> {
    /// The ray parameter and the two weights of a hit.
    #[inline(always)]
    pub fn solve(&self) -> (R, [R; 2]) {
        let ([t, second, third], denominator) = (self.numerators, self.along_normal.magnitude());
        (t / denominator, [second / denominator, third / denominator])
    }
}

impl LocalTriangle {
    #[inline(always)]
    pub fn at_zero(corners: [Vec3; 3]) -> Self {
        Self { origin: Vec3::ZERO, corners }
    }

    #[inline(always)]
    pub fn prepare(&self) -> PreparedTriangle {
        let [a, b, c] = self.corners;
        let (to_b, to_c) = (b - a, c - a);
        let spans = to_b.abs() + to_c.abs();
        PreparedTriangle {
            first_corner: self.origin + a,
            edges: [to_b, to_c],
            normal: to_b.cross(to_c),
            size: spans.x + spans.y + spans.z,
        }
    }

    /// Calls `take` if the ray meets the triangle within `limit` metres.
    #[inline(always)]
    pub fn intersect<T>(
        &self,
        ray: &Ray,
        limit: f64,
        mut take: impl FnMut(&Intersection) -> Option<T>,
    ) -> Option<T> {
        let triangle = self.prepare();
        let filtered = triangle.filter(&Rays::from(ray));
        if filtered.is_hit {
            let (t, weights) = filtered.solve();
            let at = TriangleHit::new(ray, t, -filtered.along_normal, Location::Inside);
            let found = Intersection { at, triangle, weights };
            return if at.distance <= limit { take(&found) } else { None };
        } else if filtered.is_miss {
            return None;
        }
        std::hint::cold_path();
        let [a, b, c] = self.corners;
        let corners = Triangle([self.origin + a, self.origin + b, self.origin + c]);
        let found = intersect_in_doubt(corners, ray, triangle.size, filtered.certain);
        take(&found.filter(|found| found.at.distance <= limit)?)
    }
}

#[cold]
#[inline(never)]
fn intersect_in_doubt(
    corners: Triangle,
    ray: &Ray,
    size: f64,
    certain: f64,
) -> Option<Intersection> {
    let [a, b, c] = corners.0;
    let edges = [[b, c], [c, a], [a, b]];
    // Most slivers, and most rays along the plane, are ruled out here without the exact test.
    let rough = edges.map(|[start, end]| (end - start).dot((ray.origin - start).cross(ray.step)));
    let is_outside = rough.into_iter().fold(0.0, lesser) < -certain
        && rough.into_iter().fold(0.0, greater) > certain;
    if is_outside || edges.iter().any(|[start, end]| start == end) {
        return None;
    }
    let at = corners.intersect_exactly(ray)?;
    let weights = edges.map(|[start, end]| {
        let (from_start, edge) = (Difference::new(ray.origin, start), Difference::new(end, start));
        determinant(from_start, edge, ray.step.into()).abs()
    });
    let (whole, normal) = (weights.iter().sum::<f64>(), exact_area_vector(corners.0));
    Some(Intersection {
        at,
        triangle: PreparedTriangle { first_corner: a, edges: [b - a, c - a], normal, size },
        weights: [weights[1] / whole, weights[2] / whole],
    })
}

impl Intersection {
    #[inline(always)]
    pub fn hit(&self, part: Part) -> Hit {
        self.triangle.hit(self.at.distance, self.weights, self.triangle.unit_normal(), part)
    }
}

impl PreparedTriangle {
    /// Solves for the ray parameter and two weights by Cramer's rule, without dividing yet.
    #[inline(always)]
    pub fn filter<R: Real>(&self, rays: &Rays<R>) -> Filtered<R> {
        let from_corner = rays.origin.minus(self.first_corner);
        let (moment, along_normal) = (from_corner.cross(&rays.step), rays.step.dot(self.normal));
        let (sign, whole) = (along_normal.sign(), along_normal.magnitude());
        let ahead = from_corner.dot(self.normal) * -sign;
        let (second, third) = (moment.dot(self.edges[1]) * -sign, moment.dot(self.edges[0]) * sign);
        let inside = second.lesser(third).lesser(whole - second - third);

        let scale = (from_corner.sum_of_magnitudes() + self.size) * self.size;
        let (certain, plane_error) = (scale * CERTAIN_EDGE, scale * (self.size * PLANE_ROUNDING));
        Filtered {
            is_hit: inside.exceeds(certain) & ahead.exceeds(plane_error * CLEAR_OF_PLANE),
            is_miss: whole.exceeds(certain)
                & ((-plane_error).exceeds(ahead) | (-certain).exceeds(inside)),
            along_normal,
            numerators: [ahead, second, third],
            certain,
        }
    }

    #[inline(always)]
    pub fn unit_normal(&self) -> Vec3 {
        // Adding zero turns -0 into 0.
        (self.normal + Vec3::ZERO).normalize()
    }

    #[inline(always)]
    pub fn hit(&self, distance: f64, weights: [f64; 2], unit_normal: Vec3, part: Part) -> Hit {
        /// The thinner a triangle, the farther from its plane a ray must start for the filter to know
        /// the side. With this factor, rays spawned from triangles as thin as 3,000 to 1 need no exact
        /// test, and start a billionth of the triangle's size away.
        const THINNESS: f64 = (1 << 16) as f64;
        let [to_b, to_c] = self.edges;
        let offset = to_b * weights[0] + to_c * weights[1];
        let (point, inward) = (self.first_corner + offset, (to_b + to_c) * (1.0 / 3.0) - offset);
        Hit::new(distance, point, unit_normal, part, weights, inward, self.size * THINNESS)
    }
}

/// Eight triangles, one in each lane, prepared for rays that all start at one point. Each edge function is then
/// a dot product with the ray's step. The parameter of a hit has the bits that [`PreparedTriangle::filter`] gives.
pub(crate) struct TrianglesFromEye<S: Simd> {
    /// Turned away from the eye.
    normals: Vectors<f64x8<S>>,
    /// Their products with a step are the numerators of the two weights.
    sides: [Vectors<f64x8<S>>; 2],
    /// The numerator of the ray parameter.
    ahead: f64x8<S>,
    /// Twice the filter's, so that it too is certain although it rounds otherwise. Infinity if the eye is near
    /// the plane.
    certain: f64x8<S>,
    /// Its negative.
    surely_outside: f64x8<S>,
}

impl<S: Simd> TrianglesFromEye<S> {
    /// The corners count from `origin`, as in a [`LocalTriangle`].
    #[inline(always)]
    pub fn new(origin: Vec3, [a, b, c]: &[Vectors<f64x8<S>>; 3], eye: Vec3) -> Self {
        let (to_b, to_c, to_corner) =
            (b.minus_each(a), c.minus_each(a), a.minus(-origin).minus(eye));
        let (normals, ([x, y, z], [u, v, w])) = (to_b.cross(&to_c), (to_b.0, to_c.0));
        let size = (x.magnitude() + u.magnitude())
            + (y.magnitude() + v.magnitude())
            + (z.magnitude() + w.magnitude());
        let (depth, scale) =
            (to_corner.dot_each(&normals), (to_corner.sum_of_magnitudes() + size) * size);
        let (sign, ahead) = (depth.sign(), depth.magnitude());
        let is_clear = ahead.exceeds(scale * (size * PLANE_ROUNDING) * CLEAR_OF_PLANE);
        let certain =
            is_clear.select(scale * (2.0 * CERTAIN_EDGE), f64x8::splat(x.simd, f64::INFINITY));
        let to_corner = to_corner.times(sign);
        Self {
            normals: normals.times(sign),
            sides: [to_c.cross(&to_corner), to_corner.cross(&to_b)],
            ahead,
            certain,
            surely_outside: -certain,
        }
    }

    /// The normals of the planes through the eye and each edge, and a bound on their errors, rounded. A ray whose step
    /// points out of one of those planes misses.
    #[inline(always)]
    pub fn edge_normals(&self) -> ([[f32x8<S>; 3]; 3], f32x8<S>) {
        let [second, third] = &self.sides;
        let first = self.normals.minus_each(second).minus_each(third);
        ([first.narrowed(), second.narrowed(), third.narrowed()], narrowed(self.certain))
    }

    /// The parameters at which eight rays meet the triangle in `lane`. A miss gets infinity, and a ray that needs
    /// the exact test gets `doubtful`.
    #[inline(always)]
    pub fn parameters(&self, lane: usize, steps: &Vectors<f64x8<S>>, doubtful: f64) -> f64x8<S> {
        let ([x, y, z], simd) = (steps.0, self.ahead.simd);
        let mut weights = [x; 2];
        for (weight, Vectors(side)) in weights.iter_mut().zip(&self.sides) {
            *weight = x.mul_add(side[0][lane], y.mul_add(side[1][lane], z * side[2][lane]));
        }
        let (whole, [second, third]) = (steps.dot(self.normals.lane(lane)), weights);
        let inside = second.min(third).min(whole - second - third);
        let otherwise = inside
            .simd_lt(self.surely_outside[lane])
            .select(f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, doubtful));
        inside
            .simd_gt(self.certain[lane])
            .select(f64x8::splat(simd, self.ahead[lane]) / whole, otherwise)
    }
}
