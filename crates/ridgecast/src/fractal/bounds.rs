//! Bounds on ground that has not been generated (the idea is Kajiya's, 1983).
//!
//! Every weight of a subdivision step is non-negative, and they sum to 1. The finished ground over a
//! cell of any level therefore lies between the least and the greatest of the 4 × 4 points around it,
//! widened by all displacements still to come and by rounding, and mapped through the curves.

use super::plan::{Level, Plan};
use super::recipe::Style;

/// A level takes at most nine roundings of half an epsilon, in any style and with erosion.
const ROUNDING_PER_LEVEL: f64 = 8.0 * f32::EPSILON as f64;
/// Covers the rounding within a displacement itself.
const LEEWAY: f64 = 1.0 + 1e-5;

#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    slack: Vec<Slack>,
    /// The level that is made from reshaped points, or 0.
    reshaped_level: usize,
    /// Of all finished ground.
    pub whole: [f64; 2],
}

/// How far the levels after one can move the ground.
#[derive(Clone, Copy, Debug, Default)]
struct Slack {
    before_base_curve: f64,
    after: f64,
}

impl Bounds {
    pub fn new(plan: &Plan) -> Self {
        let first = plan.levels[0].amplitude;
        let start = plan.guide.as_ref().map_or([-first, first], |guide| guide.range());
        let (mut range, mut moves) = (start.map(f64::from), vec![0.0]);
        for level in &plan.levels[1..] {
            range = level.base_curve.as_ref().map_or(range, |curve| curve.range(range));
            let displacement = level.displacement(plan.style) * LEEWAY;
            let magnitude = range[0].abs().max(range[1].abs()) + displacement;
            let movement = displacement + magnitude * ROUNDING_PER_LEVEL;
            range = widened(range, movement);
            moves.push(movement);
        }

        let reshaped_level =
            plan.levels.iter().position(|level| level.base_curve.is_some()).unwrap_or(0);
        let sum = |from: usize, to: usize| moves.iter().take(to).skip(from).sum::<f64>();
        let slack = (1..=moves.len()).map(|next| Slack {
            before_base_curve: sum(next, reshaped_level),
            after: sum(next.max(reshaped_level), moves.len()),
        });
        let mut bounds = Self { slack: slack.collect(), reshaped_level, whole: [0.0; 2] };
        bounds.whole = bounds.finished(plan, 0, start);
        bounds
    }

    /// The range of the finished ground that is averaged from points of a level within `range`.
    #[inline]
    pub fn finished(&self, plan: &Plan, level: usize, range: [f32; 2]) -> [f64; 2] {
        let (mut range, slack) = (range.map(f64::from), self.slack[level]);
        if level < self.reshaped_level
            && let Some(curve) = &plan.levels[self.reshaped_level].base_curve
        {
            range = curve.range(widened(range, slack.before_base_curve));
        }
        range = widened(range, slack.after);
        plan.curve.as_ref().map_or(range, |curve| curve.range(range))
    }

    /// Without curves, how far finished ground can be from the pure subdivision of a level.
    #[inline(always)]
    pub fn slack(&self, level: usize) -> f64 {
        self.slack[level].after
    }

    /// No finished height is farther from zero.
    #[inline(always)]
    pub fn magnitude(&self) -> f64 {
        crate::math::greater(-self.whole[0], self.whole[1])
    }
}

#[inline(always)]
fn widened([low, high]: [f64; 2], by: f64) -> [f64; 2] {
    [low - by, high + by]
}

impl Level {
    /// How far this level can put a point from an average of the level before.
    fn displacement(&self, style: Style) -> f64 {
        let (square, diamond) = (f64::from(self.amplitude), f64::from(self.diamond_amplitude));
        let plain = match style {
            Style::Smooth => square,
            // Half of a midpoint's average is centres, which are already displaced.
            Style::Classic => diamond.max(square + diamond / 2.0),
        };
        plain + self.erosion.as_ref().map_or(0.0, |erosion| f64::from(erosion.greatest_move()))
    }
}
