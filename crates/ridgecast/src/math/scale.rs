//! A scale along the axes, prepared for rays.

use super::ray::EXPONENT_BITS;
use super::{Ray, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub factors: Vec3,
    pub reciprocals: Vec3,
    /// The signs of the factors, if they have one magnitude.
    pub signs: Option<Vec3>,
}

impl Scale {
    #[inline(always)]
    pub fn new(factors: Vec3) -> Self {
        let Vec3 { x, y, z } = factors;
        let is_uniform = x.abs() == y.abs() && x.abs() == z.abs();
        let signs = is_uniform.then(|| Vec3::new(x.signum(), y.signum(), z.signum()));
        Self { factors, reciprocals: Vec3::splat(1.0).over(factors), signs }
    }

    /// A ray as the geometry meets it before it is scaled, and the metres that one unit of its distances stands
    /// for. Its limit is a little too far, so the caller must check the distances that it converts.
    #[inline(always)]
    pub fn undo(&self, ray: &Ray) -> (Ray, f64) {
        let (step, step_length, stretch) = match self.signs {
            Some(signs) => (ray.step.times(signs), ray.step_length, self.factors.x.abs()),
            None => {
                let step = ray.step.times(self.reciprocals);
                let length = step.length();
                // The reciprocal of the power of two below the length, which brings that between 1 and 2.
                let power =
                    f64::from_bits(2 * 1.0_f64.to_bits() - (length.to_bits() & EXPONENT_BITS));
                (step * power, length * power, ray.step_length / length)
            }
        };
        let max_distance = ray.max_distance / stretch * (1.0 + 4.0 * f64::EPSILON);
        (Ray { origin: ray.origin.over(self.factors), step, step_length, max_distance }, stretch)
    }
}
