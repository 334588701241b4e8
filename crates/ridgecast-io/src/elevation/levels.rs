//! Linear quantisation of heights to 16-bit levels.

use super::map::Summary;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Levels {
    /// The heights of level 0 and level 65535.
    pub range: [f64; 2],
    #[serde(default)]
    pub zero_is_hole: bool,
}

impl Levels {
    const TOP: f64 = u16::MAX as f64;

    /// The narrowest range that holds the heights. If there are holes, level 0 is kept for them.
    pub fn fitting(summary: Summary) -> Self {
        let [lowest, highest] = summary.range.unwrap_or([0.0; 2]).map(f64::from);
        let zero_is_hole = summary.holes > 0;
        let margin = if zero_is_hole { (highest - lowest) / (Self::TOP - 1.0) } else { 0.0 };
        Self { range: [lowest - margin, highest], zero_is_hole }
    }

    pub fn step(&self) -> f64 {
        (self.range[1] - self.range[0]) / Self::TOP
    }

    pub fn level(&self, height: f32) -> u16 {
        // On a flat map the quotient is NaN, which the cast turns into 0.
        let level = ((f64::from(height) - self.range[0]) / self.step() + 0.5) as u16;
        if height.is_nan() { 0 } else { level.max(self.zero_is_hole.into()) }
    }

    /// Turns levels into heights in place. `top` is the highest level: 65535, or 255 if an image
    /// editor saved the file with 8 bits.
    pub fn restore(&self, levels: &mut [f32], top: f64) {
        let step = (self.range[1] - self.range[0]) / top;
        for level in levels {
            let is_hole = self.zero_is_hole && *level == 0.0;
            *level =
                if is_hole { f32::NAN } else { (self.range[0] + f64::from(*level) * step) as f32 };
        }
    }
}
