//! A recipe's height curve, as a piecewise linear function with rounded corners, and bounds on its values.

use super::shaping::Curve;
use crate::sort::sort_by;
use fearless_simd::{Simd, f32x16, prelude::*};

/// The curve as a first line, plus a rounded change of slope at each inner point. In metres.
#[derive(Clone, Debug)]
pub(super) struct CompiledCurve {
    offset: f32,
    slope: f32,
    /// Where each bend begins, and the slope that it adds.
    bends: Vec<[f32; 2]>,
    width: f32,
    /// The curve's local extremes, each as the height before and after the mapping.
    turns: Vec<[f64; 2]>,
}

impl CompiledCurve {
    pub fn new(curve: &Curve, relief: f64) -> Self {
        let slopes: Vec<f64> = curve.slopes().collect();
        let [first_before, first_after] = curve.points[0];
        let bends = curve.points[1..].iter().zip(slopes.windows(2));
        let mut mapping = Self {
            turns: Vec::new(),
            offset: ((first_after - slopes[0] * first_before) * relief) as f32,
            slope: slopes[0] as f32,
            bends: bends
                .map(|(point, pair)| {
                    [((point[0] - curve.rounding) * relief) as f32, (pair[1] - pair[0]) as f32]
                })
                .collect(),
            width: (2.0 * curve.rounding * relief) as f32,
        };
        mapping.turns = mapping.find_turns();
        mapping
    }

    /// A range that contains whatever [`apply`](Self::apply) makes of the heights in the given one.
    pub fn range(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let ends = [self.at(low), self.at(high)];
        let turns = self.turns.iter().filter(|turn| (low..=high).contains(&turn[0]));
        let widen = |[low, high]: [f64; 2], turn: &[f64; 2]| [low.min(turn[1]), high.max(turn[1])];
        let [least, most] = turns.fold([ends[0].min(ends[1]), ends[0].max(ends[1])], widen);

        let term =
            |slope: f32, start: f32| f64::from(slope.abs()) * (high - f64::from(start)).max(0.0);
        let terms = f64::from(self.offset.abs())
            + f64::from(self.slope.abs()) * high.max(-low)
            + self.bends.iter().map(|&[start, slope]| term(slope, start)).sum::<f64>();
        // A term is rounded at most ten times by half an epsilon, and once more for each that is added.
        let rounding = terms * f64::from(f32::EPSILON) * (5 + self.bends.len()) as f64;
        [least - rounding, most + rounding]
    }

    /// For each bend, the slope that it adds, how far into it a height is, and how far past its start.
    fn progress(&self, height: f64) -> impl Iterator<Item = [f64; 3]> {
        self.bends.iter().map(move |&[start, slope]| {
            let past = (height - f64::from(start)).max(0.0);
            [slope.into(), past.min(self.width.into()), past]
        })
    }

    fn at(&self, height: f64) -> f64 {
        let curvature = 0.5 / f64::from(self.width);
        let bend = |[slope, within, past]: [f64; 3]| {
            (within * within * curvature + (past - within)) * slope
        };
        height * f64::from(self.slope)
            + f64::from(self.offset)
            + self.progress(height).map(bend).sum::<f64>()
    }

    /// The slope is linear between the places where a bend starts or ends.
    fn find_turns(&self) -> Vec<[f64; 2]> {
        let width = f64::from(self.width);
        let slope_at = |height: f64| {
            let added = self.progress(height).map(|[slope, within, _]| slope * within / width);
            f64::from(self.slope) + added.sum::<f64>()
        };
        let starts = self.bends.iter().map(|bend| f64::from(bend[0]));
        let mut knots: Vec<f64> = starts.flat_map(|start| [start, start + width]).collect();
        sort_by(&mut knots, f64::total_cmp);
        let turns = knots.windows(2).filter_map(|pair| {
            let [before, after] = [slope_at(pair[0]), slope_at(pair[1])];
            ((before < 0.0) != (after < 0.0))
                .then(|| pair[0] + (pair[1] - pair[0]) * (before / (before - after)))
        });
        turns.map(|height| [height, self.at(height)]).collect()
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
