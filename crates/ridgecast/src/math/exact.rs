//! Determinants whose sign is always right.
//!
//! A sum is kept as an expansion: floats that do not overlap, smallest first (Shewchuk, "Adaptive
//! Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates", 1997). Published
//! predicates take four points, but a ray has a direction, and `origin + direction` would round.

use super::Vec3;

/// The vector `head - tail`, not rounded.
#[derive(Clone, Copy)]
pub(crate) struct Difference([[f64; 2]; 3]);

impl Difference {
    pub(crate) fn new(head: Vec3, tail: Vec3) -> Self {
        Self([two_sum(head.x, -tail.x), two_sum(head.y, -tail.y), two_sum(head.z, -tail.z)])
    }
}

impl From<Vec3> for Difference {
    fn from(vector: Vec3) -> Self {
        Self::new(vector, Vec3::ZERO)
    }
}

/// `a · (b × c)` with the exact sign, and within an ulp or two of the exact value, unless a
/// product of three components underflows.
pub(crate) fn determinant(a: Difference, b: Difference, c: Difference) -> f64 {
    let mut sum = Expansion { parts: [0.0; Expansion::CAPACITY], len: 0 };
    for [i, j, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        sum.add_product(a.0[i], b.0[j], c.0[k]);
        sum.add_product(a.0[i].map(|part| -part), b.0[k], c.0[j]);
    }
    sum.parts[..sum.len].iter().fold(0.0, |total, part| total + part)
}

/// How far a point is in front of a triangle, times twice its area. The sign is exact.
#[inline]
pub(crate) fn height_over([a, b, c]: [Vec3; 3], point: Vec3) -> f64 {
    let (to_b, to_c, to_point) = (b - a, c - a, point - a);
    let rough = to_b.cross(to_c).dot(to_point);
    let scale = to_b.sum_of_magnitudes() * to_c.sum_of_magnitudes() * to_point.sum_of_magnitudes();
    match rough.abs() > 8.0 * f64::EPSILON * scale {
        true => rough,
        false => {
            determinant(Difference::new(point, a), Difference::new(b, a), Difference::new(c, a))
        }
    }
}

/// A triangle's normal, twice its area long. It is good to 1e-12 however thin the triangle, and zero
/// only if there is no area.
#[inline(always)]
pub(crate) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    let (to_b, to_c) = (b - a, c - a);
    let rough = to_b.cross(to_c);
    if rough.sum_of_magnitudes() > 1e-3 * to_b.sum_of_magnitudes() * to_c.sum_of_magnitudes() {
        return rough;
    }
    std::hint::cold_path();
    exact_area_vector([a, b, c])
}

/// The same to an ulp or two in each component.
pub(crate) fn exact_area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    let along = |axis: Vec3| determinant(axis.into(), Difference::new(b, a), Difference::new(c, a));
    [Vec3::X, Vec3::Y, Vec3::Z].map(along).into()
}

struct Expansion {
    parts: [f64; Self::CAPACITY],
    len: usize,
}

impl Expansion {
    /// Six products of three two-part factors give 6 × 8 terms of four parts each, and adding a
    /// part lengthens the expansion by at most one.
    const CAPACITY: usize = 6 * 8 * 4;

    fn add_product(&mut self, a: [f64; 2], b: [f64; 2], c: [f64; 2]) {
        let nonzero = |parts: [f64; 2]| parts.into_iter().filter(|&part| part != 0.0);
        for a in nonzero(a) {
            for ab in nonzero(b).flat_map(|b| nonzero(two_product(a, b))) {
                for abc in nonzero(c).flat_map(|c| nonzero(two_product(ab, c))) {
                    self.add(abc);
                }
            }
        }
    }

    fn add(&mut self, mut carry: f64) {
        let mut len = 0;
        for index in 0..self.len {
            let [sum, error] = two_sum(carry, self.parts[index]);
            self.parts[len] = error;
            len += usize::from(error != 0.0);
            carry = sum;
        }
        self.parts[len] = carry;
        self.len = len + usize::from(carry != 0.0);
    }
}

/// The rounded sum and what rounding lost.
fn two_sum(a: f64, b: f64) -> [f64; 2] {
    let sum = a + b;
    let b_kept = sum - a;
    [sum, (a - (sum - b_kept)) + (b - b_kept)]
}

/// The rounded product and what rounding lost.
fn two_product(a: f64, b: f64) -> [f64; 2] {
    let product = a * b;
    [product, a.mul_add(b, -product)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_integer_arithmetic_where_f64_cancels() {
        let mut random = testkit::Random::new(1);
        for _ in 0..2000 {
            let mut vector = |reach: i64| [(); 3].map(|()| random.integer(-reach..=reach) as i128);
            let (a, b, nudge) = (vector(1 << 40), vector(1 << 40), vector(1));
            let c = [0, 1, 2].map(|axis| a[axis] - b[axis] + nudge[axis]);
            let expected: i128 = (0..3)
                .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
                .sum();
            let [a, b, c] = [a, b, c].map(|v| Vec3::from(v.map(|value| value as f64)).into());
            let error = determinant(a, b, c) - expected as f64;
            assert!(error.abs() <= (expected as f64).abs() * 1e-15);
        }
    }

    #[test]
    fn keeps_what_a_difference_would_round_away() {
        let almost_x = Difference::new(Vec3::new(1.0, 1.0, 0.0), Vec3::new(1e-40, 0.0, 0.0));
        let diagonal = Vec3::new(1.0, 1.0, 0.0).into();
        assert_eq!(determinant(almost_x, diagonal, Vec3::Z.into()), -1e-40);
    }
}
