//! Exact geometric predicates: determinants whose sign is always right.
//!
//! They are evaluated in `f64`, then in double-double arithmetic, and only if both leave the sign in doubt as
//! expansions, which are slow. An expansion is a sum of floats that do not overlap, smallest first
//! (Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates", 1997).
//! Published predicates take four points, which does not suit a ray: `origin + direction` would round.

use super::Vec3;

const CYCLES: [[usize; 3]; 3] = [[0, 1, 2], [1, 2, 0], [2, 0, 1]];

/// The vector `head - tail`, not rounded.
#[derive(Clone, Copy)]
pub(crate) struct Difference([[f64; 2]; 3]);

impl Difference {
    #[inline(always)]
    pub(crate) fn new(head: Vec3, tail: Vec3) -> Self {
        Self([two_sum(head.x, -tail.x), two_sum(head.y, -tail.y), two_sum(head.z, -tail.z)])
    }

    fn rounded(&self) -> Vec3 {
        Vec3::new(self.0[0][0], self.0[1][0], self.0[2][0])
    }
}

impl From<Vec3> for Difference {
    fn from(vector: Vec3) -> Self {
        Self::new(vector, Vec3::ZERO)
    }
}

/// The rounding error of [`in_two_parts`], as a share of [`magnitude`]. That is 256 squared half-ulps, of which it
/// loses fewer than 64.
const TWO_PART_ROUNDING: f64 = 64.0 * f64::EPSILON * f64::EPSILON;

/// `a · (b × c)` with the exact sign, and within a few ulps of the exact value, unless a
/// product of three components underflows.
#[inline]
pub(crate) fn determinant(a: Difference, b: Difference, c: Difference) -> f64 {
    let magnitude = magnitude(a, b, c);
    let close = if magnitude == 0.0 { 0.0 } else { in_two_parts(a, b, c) };
    match close.abs() * (4.0 * f64::EPSILON) >= TWO_PART_ROUNDING * magnitude {
        true => close,
        false => expanded(a, b, c),
    }
}

/// Any number with the sign of that determinant.
#[inline]
pub(crate) fn determinant_sign(a: Difference, b: Difference, c: Difference) -> f64 {
    let (rough, magnitude) = (a.rounded().dot(b.rounded().cross(c.rounded())), magnitude(a, b, c));
    // Each term takes three rounded factors and five operations, at half an ulp each.
    if rough.abs() >= 8.0 * f64::EPSILON * magnitude {
        return rough;
    }
    let close = in_two_parts(a, b, c);
    if close.abs() > TWO_PART_ROUNDING * magnitude { close } else { expanded(a, b, c) }
}

/// The sum of the magnitudes of a determinant's six terms.
#[inline(always)]
fn magnitude(a: Difference, b: Difference, c: Difference) -> f64 {
    let (a, b, c) = (a.rounded().abs(), b.rounded().abs(), c.rounded().abs());
    a.x * (b.y * c.z + b.z * c.y) + a.y * (b.z * c.x + b.x * c.z) + a.z * (b.x * c.y + b.y * c.x)
}

/// The determinant in twice the precision of a float.
#[inline(always)]
fn in_two_parts(a: Difference, b: Difference, c: Difference) -> f64 {
    with_fused_products(
        #[inline(always)]
        || summed_in_two_parts(a, b, c),
    )
}

/// Runs `work` with the processor's fused multiply-add, if it has one. Otherwise each is a call into the
/// maths library, which gives the same bits several times as slowly.
#[inline(always)]
fn with_fused_products(work: impl FnOnce() -> f64) -> f64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    work()
}

#[inline(always)]
fn summed_in_two_parts(a: Difference, b: Difference, c: Difference) -> f64 {
    #[inline(always)]
    fn times([a, a_low]: [f64; 2], [b, b_low]: [f64; 2]) -> [f64; 2] {
        let [high, lost] = two_product(a, b);
        [high, lost + (a * b_low + a_low * b)]
    }
    let plus = |[a, a_low]: [f64; 2], [b, b_low]: [f64; 2]| {
        let [high, lost] = two_sum(a, b);
        [high, lost + (a_low + b_low)]
    };
    let mut sum = [0.0; 2];
    for [i, j, k] in CYCLES {
        sum = plus(sum, times(a.0[i], plus(times(b.0[j], c.0[k]), times(negated(b.0[k]), c.0[j]))));
    }
    let [high, low] = sum;
    // Adding zero turns -0 into 0.
    high + low + 0.0
}

fn expanded(a: Difference, b: Difference, c: Difference) -> f64 {
    // A product of two parts has two, and adding a part lengthens an expansion by at most one.
    const MINOR_PARTS: usize = 2 * (2 * 2 * 2);
    let mut sum = Expansion::<{ 3 * (MINOR_PARTS * 2 * 2) }>::ZERO;
    for [i, j, k] in CYCLES {
        let mut minor = Expansion::<MINOR_PARTS>::ZERO;
        minor.add_product(&b.0[j], c.0[k]);
        minor.add_product(&negated(b.0[k]), c.0[j]);
        sum.add_product(&minor.parts[..minor.len], a.0[i]);
    }
    sum.parts[..sum.len].iter().fold(0.0, |total, part| total + part)
}

fn negated([high, low]: [f64; 2]) -> [f64; 2] {
    [-high, -low]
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

/// The same to a few ulps in each component.
pub(crate) fn exact_area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    let along = |axis: Vec3| determinant(axis.into(), Difference::new(b, a), Difference::new(c, a));
    [Vec3::X, Vec3::Y, Vec3::Z].map(along).into()
}

struct Expansion<const CAPACITY: usize> {
    parts: [f64; CAPACITY],
    len: usize,
}

impl<const CAPACITY: usize> Expansion<CAPACITY> {
    const ZERO: Self = Self { parts: [0.0; CAPACITY], len: 0 };

    fn add_product(&mut self, a: &[f64], b: [f64; 2]) {
        for b in b.into_iter().filter(|&part| part != 0.0) {
            for &a in a.iter().filter(|&&part| part != 0.0) {
                let [high, lost] = two_product(a, b);
                if lost != 0.0 {
                    self.add(lost);
                }
                self.add(high);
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
#[inline(always)]
fn two_sum(a: f64, b: f64) -> [f64; 2] {
    let sum = a + b;
    let b_kept = sum - a;
    [sum, (a - (sum - b_kept)) + (b - b_kept)]
}

/// The rounded product and what rounding lost.
#[inline(always)]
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
            for found in [determinant(a, b, c), expanded(a, b, c)] {
                assert!((found - expected as f64).abs() <= (expected as f64).abs() * 1e-15);
            }
        }
    }

    #[test]
    fn the_short_cuts_agree_with_expansions_near_every_degree_of_flatness() {
        let mut random = testkit::Random::new(2);
        for round in 0..30_000 {
            let mut vector = |reach: f64| Vec3::from([(); 3].map(|()| random.real(-reach..reach)));
            let [a, b, c] =
                [round % 7, round % 5, round % 3].map(|digits| vector(10_f64.powi(digits - 2)));
            let off_plane = vector(0.5_f64.powi(round % 71));
            let point =
                a + (b - a) * random.pick(&[0.0, 0.3, 1.0]) + (c - a) * random.pick(&[0.0, 0.6]);
            let [x, y, z] = [point + off_plane, b, c].map(|head| Difference::new(head, a));
            let exact = expanded(x, y, z);
            let allowed = exact.abs() * 2.0 * f64::EPSILON;
            let lost = (in_two_parts(x, y, z) - exact).abs();
            assert!(lost <= allowed + TWO_PART_ROUNDING / 4.0 * magnitude(x, y, z));
            assert!((determinant(x, y, z) - exact).abs() <= 2.0 * allowed);
            assert_eq!(determinant_sign(x, y, z).partial_cmp(&0.0), exact.partial_cmp(&0.0));
        }
    }

    #[test]
    fn keeps_what_a_difference_would_round_away() {
        let almost_x = Difference::new(Vec3::new(1.0, 1.0, 0.0), Vec3::new(1e-40, 0.0, 0.0));
        let diagonal = Vec3::new(1.0, 1.0, 0.0).into();
        assert_eq!(determinant(almost_x, diagonal, Vec3::Z.into()), -1e-40);
    }
}
