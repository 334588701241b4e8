//! Hydraulic geometry: a river's width, depth and flood plain.

use super::fields::unit;
use crate::math::{greater, lesser};

/// Sizes in metres, from catchments in square metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hydraulics {
    pub wetness: f32,
}

impl Hydraulics {
    /// The square root of the discharge, which is 1 for a temperate square kilometre.
    #[inline]
    fn size(self, area: f32) -> f32 {
        /// No river grows past this, which bounds how far from its middle water can be.
        const LARGEST: f32 = 60.0;
        lesser((area * self.wetness * 1e-6).sqrt(), LARGEST)
    }

    /// Smaller channels are dry.
    #[inline]
    pub fn is_river(self, area: f32) -> bool {
        area * self.wetness >= 1e6
    }

    #[inline]
    pub fn half_width(self, area: f32) -> f32 {
        1.6 * self.size(area)
    }

    /// The depth over a bed at this height. A river deepens on its way down, but by less than its bed falls,
    /// so its surface never rises. If it deepened with its catchment, that would rise at each confluence. The
    /// depth dwindles at the mouth, so that the river meets the sea's level.
    #[inline]
    pub fn depth(self, area: f32, bed: f32) -> f32 {
        let bed = greater(bed, 0.0);
        lesser(lesser(self.size(area), 1.0) * (0.35 + 50.0 / (50.0 + bed)), bed)
    }

    /// Half the width of the valley floor, which is narrow in mountains.
    #[inline]
    pub fn half_floor(self, area: f32, uplift: f32) -> f32 {
        self.half_width(area) * (3.0 + 9.0 * unit(1.0 - uplift))
    }

    /// Metres per second on a bed of this slope, by Chézy's formula.
    pub fn speed(self, depth: f32, slope: f32) -> f32 {
        (20.0 * (depth * slope).sqrt()).clamp(0.1, 4.0)
    }
}
