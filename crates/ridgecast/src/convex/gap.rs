//! The signed distance of two cores, with its normal and witness point.

use crate::math::Vec3;

/// Cores nearer than this share of their coordinates touch.
pub(super) const TOUCH: f64 = 32.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// Negative for a penetration depth.
    pub distance: f64,
    /// A lower bound on the distance: the width of the empty slab between the two separating
    /// planes. Rounding may leave it a little below `distance`.
    pub slab: f64,
    /// From the first core toward the second, of length 1.
    pub normal: Vec3,
    pub on_first: Vec3,
}

impl Gap {
    #[inline(always)]
    pub fn exact(distance: f64, normal: Vec3, on_first: Vec3) -> Self {
        Self { distance, slab: distance, normal, on_first }
    }

    #[inline(always)]
    pub fn on_second(&self) -> Vec3 {
        self.on_first + self.normal * self.distance
    }

    /// Whether the distance is at most `limit`, but for rounding.
    #[inline(always)]
    pub fn is_within(&self, limit: f64) -> bool {
        self.distance <= limit + TOUCH * (limit + self.on_first.sum_of_magnitudes())
    }

    #[inline(always)]
    pub(super) fn flipped(self) -> Self {
        Self { normal: -self.normal, on_first: self.on_second(), ..self }
    }
}
