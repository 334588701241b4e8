//! The plain f64 test for a triangle in any position, and the hit on it.

use super::hit::Hit;
use super::part::Part;
use super::triangle::{CERTAIN_EDGE, PLANE_ROUNDING, Place, Strike, Triangle};
use crate::math::exact::{Difference, determinant};
use crate::math::{Ray, Vec3, greater, lesser};

/// An impact's distance is within 2^-24 of the true one, as a share. A search that has found one
/// must look this much farther, or the order of its visits could decide between near ties.
pub(crate) const DISTANCE_SLACK: f64 = 1.0 + 1.0 / (1u64 << 22) as f64;

/// A plane this many times its rounding error away has a distance that is good to 2^-26.
const CLEAR_OF_PLANE: f64 = (1u64 << 24) as f64;

/// A strike with all that its hit is made from.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    pub strike: Strike,
    /// The shares of the second and third corner.
    weights: [f64; 2],
    /// Twice the area long.
    normal: Vec3,
    /// At least the length of every edge.
    size: f64,
}

impl Triangle {
    /// Where the ray meets the triangle, unless that is certainly beyond `limit` metres.
    #[inline(always)]
    pub(crate) fn impact(&self, ray: &Ray, limit: f64) -> Option<Impact> {
        let [a, b, c] = self.0;
        let (to_b, to_c, from_a) = (b - a, c - a, ray.origin - a);
        let normal = to_b.cross(to_c);
        let (facing, above_plane) = (-normal.dot(ray.step), normal.dot(from_a));
        let size = to_b.sum_of_magnitudes() + to_c.sum_of_magnitudes();
        let scale = (from_a.sum_of_magnitudes() + size) * size;
        let (certain, plane_doubt) = (scale * CERTAIN_EDGE, scale * (size * PLANE_ROUNDING));
        let inverse = 1.0 / facing;
        let t = above_plane / facing;
        if facing.abs() > certain {
            // A ray that starts on a surface meets its own triangle's plane just behind it.
            if t < 0.0 && above_plane.abs() > plane_doubt {
                return None;
            }
            let moment = from_a.cross(ray.step);
            let weights = [to_c.dot(moment) * inverse, -to_b.dot(moment) * inverse];
            let inside = lesser(lesser(weights[0], weights[1]), 1.0 - weights[0] - weights[1])
                * facing.abs();
            if inside > certain && above_plane.abs() > plane_doubt * CLEAR_OF_PLANE {
                let strike = Strike::new(ray, t, facing, Place::Inside);
                return (strike.distance <= limit).then_some(Impact {
                    strike,
                    weights,
                    normal,
                    size,
                });
            } else if inside < -certain {
                return None;
            }
        }
        self.doubtful_impact(ray, size, certain).filter(|impact| impact.strike.distance <= limit)
    }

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
        let total: f64 = weights.iter().sum();
        let normal = [Vec3::X, Vec3::Y, Vec3::Z]
            .map(|axis| determinant(axis.into(), Difference::new(b, a), Difference::new(c, a)));
        Some(Impact {
            strike,
            weights: [weights[1] / total, weights[2] / total],
            normal: normal.into(),
            size,
        })
    }

    #[inline(always)]
    pub(crate) fn hit(&self, impact: &Impact, part: Part) -> Hit {
        /// Caps how far a spawned ray starts from a sliver, at about 2^-22 of its size.
        const THINNEST: f64 = (1u64 << 24) as f64;
        let ([a, b, c], &Impact { strike, weights, normal, size }) = (self.0, impact);
        let blend = |second: f64, third: f64| (b - a) * second + (c - a) * third;
        let point = a + blend(weights[0], weights[1]);
        let inward = blend(1.0 / 3.0 - weights[0], 1.0 / 3.0 - weights[1]);
        let length = normal.length();
        // The thinner a triangle, the wider the band in which the side of its plane is in doubt.
        let doubt = size * lesser(size * size / length, THINNEST);
        // Adding zero turns -0 into 0.
        Hit::new(strike.distance, point, normal / length + Vec3::ZERO, part, weights, inward, doubt)
    }
}
