//! Mixtures of materials that are built up in layers.

use crate::authoring::Material;

/// One for each material.
pub(crate) type Weights = [f32; Material::ALL.len()];

/// A mixture of materials.
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    /// They sum to 1.
    pub weights: Weights,
    /// The reflectance, in linear RGB.
    pub albedo: [f32; 3],
    /// How far the grain tilts the surface in a picture.
    pub bumpiness: f32,
}

impl Cover {
    pub(super) const fn of(material: Material, albedo: [f32; 3], bumpiness: f32) -> Self {
        let mut weights = [0.0; Material::ALL.len()];
        weights[material as usize] = 1.0;
        Self { weights, albedo, bumpiness }
    }

    /// This mixture, hidden by `top` to the extent `share`.
    #[inline]
    pub(super) fn under(self, top: Self, share: f32) -> Self {
        Self {
            weights: mix(self.weights, top.weights, share),
            albedo: mix(self.albedo, top.albedo, share),
            bumpiness: self.bumpiness + (top.bumpiness - self.bumpiness) * share,
        }
    }

    /// The same materials, lighter or darker.
    #[inline]
    pub(super) fn mottled(self, amount: f32) -> Self {
        let ([red, green, blue], factor) = (self.albedo, (1.0 + amount).max(0.3));
        Self { albedo: [red * factor, green * factor, blue * factor], ..self }
    }
}

#[inline]
pub(super) fn mix<const N: usize>(mut one: [f32; N], other: [f32; N], share: f32) -> [f32; N] {
    for (value, other) in one.iter_mut().zip(other) {
        *value = *value * (1.0 - share) + other * share;
    }
    one
}

/// 0 at `from`, 1 at `to`, and smooth between; `to` may be the lower one.
#[inline]
pub fn smoothstep(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    // Rounding can carry the cubic just past 1, which would make a weight negative.
    (share * share * (3.0 - 2.0 * share)).min(1.0)
}
