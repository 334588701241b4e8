//! The slab test, which boxes and DOPs share.

use super::rounding::ROUNDING;
use crate::math::{greater, lesser};
use std::hint::select_unpredictable;

/// The distances at which a ray is within all slabs seen so far.
pub(super) struct RayInterval {
    enter: f64,
    leave: f64,
}

impl RayInterval {
    pub const WHOLE_RAY: Self = Self { enter: 0.0, leave: f64::MAX };

    /// `to_planes` runs from the origin to the slab's low and high side, and `pace` is the ray's
    /// length per unit across the slab.
    #[inline]
    pub fn clip(&mut self, to_planes: [f64; 2], pace: f64) {
        let (low, high) = (to_planes[0] * pace, to_planes[1] * pace);
        let (enter, leave) = select_unpredictable(pace < 0.0, (high, low), (low, high));
        // A ray that lies in a plane gives 0 × ∞. This order of arguments drops that NaN.
        (self.enter, self.leave) = (greater(enter, self.enter), lesser(leave, self.leave));
    }

    #[inline]
    pub fn entry(&self) -> Option<f64> {
        let enter = self.enter * (1.0 - ROUNDING);
        (enter <= self.leave).then_some(enter)
    }
}
