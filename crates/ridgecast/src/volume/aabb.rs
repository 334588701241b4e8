//! The axis-aligned box.

use crate::math::{Ray, Vec3};

/// A closed, axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    min: Vec3,
    max: Vec3,
}

impl Aabb {
    pub(crate) fn from_ordered(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The corner with the lowest coordinates.
    pub fn min(&self) -> Vec3 {
        self.min
    }

    /// The corner with the highest coordinates.
    pub fn max(&self) -> Vec3 {
        self.max
    }

    /// The point midway between the corners.
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The edge lengths.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// A ray parameter no later than the ray's first point in the box; `None` only if it has none.
    pub(crate) fn entry(&self, ray: &Ray) -> Option<f64> {
        // Each slab parameter is rounded twice.
        const ROUNDING: f64 = 4.0 * f64::EPSILON;
        let (to_min, to_max) =
            ((self.min - ray.origin).to_array(), (self.max - ray.origin).to_array());
        let (mut enter, mut leave) = (0.0_f64, f64::MAX);
        for (axis, step) in ray.step.to_array().into_iter().enumerate() {
            if step != 0.0 {
                let (a, b) = (to_min[axis] / step, to_max[axis] / step);
                enter = enter.max(a.min(b));
                leave = leave.min(a.max(b));
            } else if to_min[axis] > 0.0 || to_max[axis] < 0.0 {
                return None;
            }
        }
        let enter = enter * (1.0 - ROUNDING);
        (enter <= leave).then_some(enter)
    }
}
