//! Tiling fractal noise, itself made by diamond-square, for detail finer than the map's cells.

use crate::error::Error;
use crate::fractal::plan::Plan;
use crate::fractal::{Landscape, Recipe, window};
use crate::simd::SimdPath;

const PERIOD: usize = 512;

/// A texture with a standard deviation of 1.
pub struct Noise {
    /// A square of `PERIOD + 1` samples a side.
    values: Vec<f32>,
}

impl Noise {
    /// The feature size, in texels, and the roughness are those of a [`Recipe`].
    pub fn new(feature_size: u64, roughness: f64) -> Result<Self, Error> {
        let size = [PERIOD + 1; 2];
        let mut recipe =
            Recipe::of_landscape(Landscape::Fractal, 3).scaled_to(feature_size).wrapped(size)?;
        recipe.roughness = roughness;
        let mut values = vec![0.0; size[0] * size[1]];
        window::fill_band(&Plan::new(&recipe)?, SimdPath::current()?, size.into(), &mut values);
        let deviation =
            (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt();
        values.iter_mut().for_each(|value| *value /= deviation);
        Ok(Self { values })
    }

    /// The value at a position in texels, and its change per texel along each axis.
    #[inline]
    pub fn with_slope(&self, x: f64, y: f64) -> [f32; 3] {
        // Fixed point with eight bits of fraction. The shift rounds down for negative positions
        // too.
        let [x, y] = [x, y].map(|texels| (texels * 256.0) as i64);
        let index = ((y >> 8) as usize % PERIOD) * (PERIOD + 1) + (x >> 8) as usize % PERIOD;
        let [east, north] = [x, y].map(|fixed| (fixed & 255) as f32 / 256.0);
        let [a, b, c, d] = [0, 1, PERIOD + 1, PERIOD + 2].map(|offset| self.values[index + offset]);
        let (first, second) = (a + (b - a) * east, c + (d - c) * east);
        [first + (second - first) * north, (b - a) + (d - c - b + a) * north, second - first]
    }

    /// The value alone.
    #[inline]
    pub fn at(&self, x: f64, y: f64) -> f32 {
        self.with_slope(x, y)[0]
    }
}
