//! Linear RGB, and its tone mapping to 8 bits.

pub(super) use ridgecast::internals::materials::smoothstep;
use std::ops::{Add, Mul};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rgb(pub [f32; 3]);

impl Rgb {
    pub const fn grey(level: f32) -> Self {
        Self([level; 3])
    }

    pub fn mix(self, other: Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }

    /// Applies a filmic tone curve, which lifts mid-tones and rolls highlights off, and then gamma.
    /// `dither`, from 0 to 1, hides banding in the sky.
    pub fn to_display(self, dither: f32) -> [u8; 3] {
        self.0.map(|light| {
            let exposed = light * (0.36 + 2.0 * light) / (0.46 + light * (0.9 + 1.95 * light));
            (exposed.powf(1.0 / 2.2) * 255.0 + dither) as u8
        })
    }
}

impl Add for Rgb {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel] + other.0[channel]))
    }
}

impl Mul for Rgb {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel] * other.0[channel]))
    }
}

impl Mul<f32> for Rgb {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        self * Self::grey(factor)
    }
}
