//! All that is known about the surface at one point.

use super::cover::{Weights, mix};
use crate::authoring::Material;
use crate::math::Vec3;

/// The water at one place. Only a [continent](crate::Continent) has rivers and catchments. Edits do not move
/// them, but ground that is raised above the water is dry, and ground at or below zero is sea.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// The square metres that drain through the sample; NaN unless the terrain is a continent.
    pub catchment: f32,
    /// The height of the sea or river; NaN where the ground is dry.
    pub surface: f32,
    /// Metres per second east and north; zero where the water is still, or there is none.
    pub flow: [f32; 2],
}

/// The [`Surface`](crate::Surface) at one point. In a hole, every number is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// The height of the ground.
    pub height: f32,
    /// Smooth, upward and of length 1: east, north and up.
    pub normal: [f32; 3],
    pub(crate) weights: Weights,
    /// Unlit sRGB, from 0 to 1. It shows water too.
    pub colour: [f32; 3],
    /// The catchment, and any sea or river.
    pub water: Water,
}

impl SurfacePoint {
    pub(crate) const HOLE: Self = Self {
        height: f32::NAN,
        normal: [f32::NAN; 3],
        weights: [f32::NAN; Material::ALL.len()],
        colour: [f32::NAN; 3],
        water: Water { catchment: f32::NAN, surface: f32::NAN, flow: [f32::NAN; 2] },
    };

    /// How much of the ground is this material, from 0 to 1. The weights of all materials sum to 1. Under
    /// water they describe the bed.
    pub fn weight(&self, material: Material) -> f32 {
        self.weights[material as usize]
    }

    /// The angle between the [`normal`](Self::normal) and the vertical, in degrees.
    pub fn slope(&self) -> f32 {
        let [east, north, up] = self.normal;
        libm::atan2f((east * east + north * north).sqrt(), up).to_degrees()
    }

    /// Linear interpolation, with the water of the nearer point.
    pub(crate) fn between(from: Self, to: Self, share: f32) -> Self {
        let normal = Vec3::from(mix(from.normal, to.normal, share).map(f64::from)).normalize();
        Self {
            height: from.height + (to.height - from.height) * share,
            normal: normal.to_array().map(|along| along as f32),
            weights: mix(from.weights, to.weights, share),
            colour: mix(from.colour, to.colour, share),
            water: if share < 0.5 { from.water } else { to.water },
        }
    }
}

/// Encodes a reflectance in linear RGB.
pub(crate) fn to_srgb(albedo: [f32; 3]) -> [f32; 3] {
    albedo.map(|light| match light <= 0.003_130_8 {
        true => 12.92 * light,
        false => 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055,
    })
}

/// Decodes a colour into a reflectance in linear RGB.
pub fn from_srgb(colour: [f32; 3]) -> [f32; 3] {
    colour.map(|level| match level <= 0.040_45 {
        true => level / 12.92,
        false => libm::powf((level + 0.055) / 1.055, 2.4),
    })
}
