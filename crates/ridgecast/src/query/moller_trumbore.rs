//! The plain f64 test for a triangle in any position, and the hit on it.

use super::hit::Hit;
use super::part::Part;
use super::triangle::{CERTAIN_EDGE, PLANE_ROUNDING, Place, Strike, Triangle};
use crate::math::exact::{Difference, determinant, exact_area_vector};
use crate::math::{Ray, Vec3, greater, lesser};
use crate::simd::bundle::Bundle;
use crate::simd::vectors::{cross, load, pair_sums, sums, unload};
use fearless_simd::{Simd, f64x4, f64x8, prelude::*};

/// An impact's distance is within 2^-24 of the true one, as a share. A search that has found one
/// must look this much farther, or the order of its visits could decide between near ties.
pub(crate) const DISTANCE_SLACK: f64 = 1.0 + 1.0 / (1u64 << 22) as f64;

/// A plane this many times its rounding error away has a distance that is good to 2^-26.
const CLEAR_OF_PLANE: f64 = (1u64 << 24) as f64;

/// A triangle whose corners count from `origin`. Adding them to it must not round, so that its
/// place in a mesh has no part in any result.
#[derive(Clone, Copy)]
pub(crate) struct Slanted<S: Simd> {
    pub origin: f64x4<S>,
    pub corners: [f64x4<S>; 3],
}

/// What a triangle's hits have in common.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    first_corner: [f64; 4],
    /// From there to the second and the third.
    edges: [[f64; 4]; 2],
    /// Twice the area long.
    normal: [f64; 4],
    /// At least the length of every edge.
    size: f64,
}

/// A strike with all that its hit is made from. Only the nearest needs that work.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    pub strike: Strike,
    face: Face,
    /// The shares of the second and the third corner.
    weights: [f64; 2],
}

/// What plain f64 arithmetic can tell of a bundle. A ray that has neither of its bits set misses.
pub(crate) struct Glances<S: Simd> {
    pub hits: u32,
    pub doubts: u32,
    pub t: f64x8<S>,
    pub weights: [f64x8<S>; 2],
}

impl<S: Simd> Slanted<S> {
    #[inline(always)]
    pub(crate) fn face(&self) -> Face {
        let [a, b, c] = self.corners;
        let (to_b, to_c) = (b - a, c - a);
        let spans = unload(to_b.abs() + to_c.abs());
        Face {
            first_corner: (self.origin + a).to_array(),
            edges: [to_b.to_array(), to_c.to_array()],
            normal: cross(to_b, to_c).to_array(),
            size: spans.x + spans.y + spans.z,
        }
    }

    /// Calls `take` if the ray meets the triangle within `limit` metres.
    #[inline(always)]
    pub(crate) fn on_impact<R>(
        &self,
        ray: &Ray,
        limit: f64,
        mut take: impl FnMut(&Impact) -> Option<R>,
    ) -> Option<R> {
        let ([a, b, c], simd) = (self.corners, self.origin.simd);
        let (first_corner, to_b, to_c) = (self.origin + a, b - a, c - a);
        let (from_a, step) = (load(simd, ray.origin) - first_corner, load(simd, ray.step));
        let (normal, moment) = (cross(to_b, to_c), cross(from_a, step));

        // Cramer's rule: a denominator, and over it the ray parameter and the two weights.
        let products = sums([normal * step, normal * from_a, to_c * moment, to_b * moment]);
        let signs = f64x4::load_array(simd, [1.0, -1.0, -1.0, 1.0])
            * f64x4::splat(simd, 1.0).copysign(products[0]);
        let terms = products * signs;
        let [whole, ahead, second, third] = terms.to_array();
        let inside = lesser(lesser(second, third), whole - second - third);

        let lengths = pair_sums(to_b.abs() + to_c.abs(), from_a.abs()).split();
        let [size, reach] = (lengths.0 + lengths.1).to_array();
        let scale = (reach + size) * size;
        let (certain, plane_doubt) = (scale * CERTAIN_EDGE, scale * (size * PLANE_ROUNDING));
        if inside > certain && ahead > plane_doubt * CLEAR_OF_PLANE {
            let [_, t, second, third] = (terms / whole).to_array();
            let impact = Impact {
                strike: Strike::new(ray, t, -products[0], Place::Inside),
                face: Face { size, ..self.face() },
                weights: [second, third],
            };
            return if impact.strike.distance <= limit { take(&impact) } else { None };
        } else if whole > certain && (ahead < -plane_doubt) | (inside < -certain) {
            return None;
        }
        std::hint::cold_path();
        let triangle =
            Triangle([unload(first_corner), unload(self.origin + b), unload(self.origin + c)]);
        take(
            &triangle
                .doubtful_impact(ray, size, certain)
                .filter(|impact| impact.strike.distance <= limit)?,
        )
    }
}

impl Triangle {
    #[cold]
    #[inline(never)]
    fn doubtful_impact(self, ray: &Ray, size: f64, certain: f64) -> Option<Impact> {
        let [a, b, c] = self.0;
        let edges = [[b, c], [c, a], [a, b]];
        // Slivers and rays along the plane mostly end here, and spare the exact test.
        let rough =
            edges.map(|[start, end]| (end - start).dot((ray.origin - start).cross(ray.step)));
        let is_outside = rough.into_iter().fold(0.0, lesser) < -certain
            && rough.into_iter().fold(0.0, greater) > certain;
        if is_outside || edges.iter().any(|[start, end]| start == end) {
            return None;
        }
        let strike = self.strike_exactly(ray)?;
        let weights = edges.map(|[start, end]| {
            determinant(
                Difference::new(ray.origin, start),
                Difference::new(end, start),
                ray.step.into(),
            )
            .abs()
        });

        let (whole, lanes) = (weights.iter().sum::<f64>(), |Vec3 { x, y, z }| [x, y, z, 0.0]);
        Some(Impact {
            strike,
            face: Face {
                first_corner: lanes(a),
                edges: [lanes(b - a), lanes(c - a)],
                normal: lanes(exact_area_vector(self.0)),
                size,
            },
            weights: [weights[1] / whole, weights[2] / whole],
        })
    }
}

impl Impact {
    #[inline(always)]
    pub(crate) fn hit<S: Simd>(&self, simd: S, part: Part) -> Hit {
        self.face.hit(simd, self.strike.distance, self.weights, self.face.unit_normal(simd), part)
    }
}

impl Face {
    /// The plain part of [`Slanted::on_impact`], with its bits in each lane.
    #[inline(always)]
    pub(crate) fn glance<S: Simd>(&self, rays: &Bundle<S>) -> Glances<S> {
        let vector = |[x, y, z, _]: [f64; 4]| Vec3::new(x, y, z);
        let (from_a, normal) = (rays.origin.minus(vector(self.first_corner)), vector(self.normal));
        let (moment, facing) = (from_a.cross(&rays.step), rays.step.dot(normal));
        let sign = f64x8::splat(facing.simd, 1.0).copysign(facing);
        let (whole, ahead) = (facing * sign, from_a.dot(-normal) * sign);
        let second = moment.dot(-vector(self.edges[1])) * sign;
        let third = moment.dot(vector(self.edges[0])) * sign;
        let inside = second.min(third).min(whole - second - third);

        let scale = (from_a.sum_of_magnitudes() + self.size) * self.size;
        let (certain, plane_doubt) = (scale * CERTAIN_EDGE, scale * (self.size * PLANE_ROUNDING));
        let hits = inside.simd_gt(certain) & ahead.simd_gt(plane_doubt * CLEAR_OF_PLANE);
        let misses =
            whole.simd_gt(certain) & (ahead.simd_lt(-plane_doubt) | inside.simd_lt(-certain));
        Glances {
            hits: hits.to_bitmask() as u32,
            doubts: !(hits | misses).to_bitmask() as u32,
            t: ahead / whole,
            weights: [second / whole, third / whole],
        }
    }

    #[inline(always)]
    pub(crate) fn unit_normal<S: Simd>(&self, simd: S) -> Vec3 {
        // Adding zero turns -0 into 0.
        let normal = f64x4::load_array(simd, self.normal) + 0.0;
        let squares = unload(normal * normal);
        unload(normal / (squares.x + squares.y + squares.z).sqrt())
    }

    #[inline(always)]
    pub(crate) fn hit<S: Simd>(
        &self,
        simd: S,
        distance: f64,
        weights: [f64; 2],
        unit_normal: Vec3,
        part: Part,
    ) -> Hit {
        /// The thinner a triangle, the wider the band in which the side of its plane is in doubt.
        /// This spares rays spawned from one of up to about 3,000 to 1 the exact test, and starts
        /// them a billionth of its size away.
        const THINNESS: f64 = (1 << 16) as f64;
        let (to_b, to_c) =
            (f64x4::load_array(simd, self.edges[0]), f64x4::load_array(simd, self.edges[1]));
        let offset = to_b * weights[0] + to_c * weights[1];
        let point = unload(f64x4::load_array(simd, self.first_corner) + offset);
        let inward = unload((to_b + to_c) * (1.0 / 3.0) - offset);
        Hit::new(distance, point, unit_normal, part, weights, inward, self.size * THINNESS)
    }
}
