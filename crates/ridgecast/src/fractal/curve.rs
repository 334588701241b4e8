//! Evaluates a recipe's height curve.

use super::shaping::Curve;
use fearless_simd::{Simd, f32x16, prelude::*};

/// The curve as a first line, plus a rounded change of slope at each inner point. In metres.
#[derive(Clone, Debug)]
pub(super) struct Bends {
    offset: f32,
    slope: f32,
    /// Where each bend begins, and the slope that it adds.
    bends: Vec<[f32; 2]>,
    width: f32,
}

impl Bends {
    pub fn new(curve: &Curve, relief: f64) -> Self {
        let slopes: Vec<f64> = curve.slopes().collect();
        let [first_before, first_after] = curve.points[0];
        let bends = curve.points[1..].iter().zip(slopes.windows(2));
        Self {
            offset: ((first_after - slopes[0] * first_before) * relief) as f32,
            slope: slopes[0] as f32,
            bends: bends
                .map(|(point, pair)| {
                    [((point[0] - curve.rounding) * relief) as f32, (pair[1] - pair[0]) as f32]
                })
                .collect(),
            width: (2.0 * curve.rounding * relief) as f32,
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, heights: f32x16<S>) -> f32x16<S> {
        let curvature = 0.5 / self.width;
        let mut mapped = heights * self.slope + self.offset;
        for &[start, added_slope] in &self.bends {
            // Zero before the bend, a parabola within it, and a line of slope 1 after it.
            let past = (heights - start).max(0.0);
            let within = past.min(self.width);
            mapped += (within * within * curvature + (past - within)) * added_slope;
        }
        mapped
    }
}
