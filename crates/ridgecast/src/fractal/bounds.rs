//! Convex-hull bounds on ground that has not been generated (the idea is Kajiya's, 1983).
//!
//! Every weight of a subdivision step is non-negative, and they sum to 1. The finished ground over a
//! cell of any level therefore lies between the least and the greatest of the 4 × 4 points around it,
//! widened by all displacements still to come and by rounding, and mapped through the curves. A continent
//! has the same kind of bound, from a wider ring of points.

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
    /// A range that contains all finished ground.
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
        let mut start = plan.guide.as_ref().map_or([-first, first], |guide| guide.range());
        let (mut range, mut moves) = (start.map(f64::from), vec![0.0]);
        if let Some(generator) = &plan.continent {
            (start, moves) = generator.moves();
        }
        for level in &plan.levels[moves.len()..] {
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

#[cfg(test)]
mod tests {
    use super::super::pyramid::PatchPyramid;
    use super::super::{Curve, Guide, Landscape, Recipe, Span, window};
    use super::*;
    use crate::math::Region;
    use crate::simd::SimdPath;
    use proptest::prelude::*;
    use testkit::{Random, seeded};

    fn random_curve(random: &mut Random) -> Curve {
        let points: Vec<_> =
            (-2..3).map(|at| [f64::from(at) * 0.3, random.real(-1.0..1.0)]).collect();
        Curve::new(points, random.pick(&[1e-4, 0.1, 1.0]))
    }

    /// The landscapes as they are, and with every setting pushed far.
    fn random_plan(random: &mut Random) -> Plan {
        let mut recipe =
            Recipe::of_landscape(random.pick(Landscape::ALL), random.integer(0..=999) as u64);
        recipe.style = random.pick(Style::ALL);
        if random.chance(0.6) {
            (recipe.feature_size, recipe.roughness) =
                (random.pick(&[1, 4, 32, 1 << 30]), random.pick(&[0.0, 0.1, 0.5, 1.0]));
            recipe.relief = random.pick(&[0.0, 1e-9, 1.0, 1e9]);
            recipe.curve = random
                .chance(0.5)
                .then(|| random_curve(random))
                .filter(|_| recipe.continent.is_none());
            if let Some(erosion) = &mut recipe.erosion {
                (erosion.first_level, erosion.base_curve) =
                    (random.pick(&[2, 4]), random_curve(random));
                [erosion.gullies, erosion.noise, erosion.crags, erosion.rate] =
                    [4.0, 4.0, 16.0, 1.0].map(|most| random.pick(&[0.0, most]));
            }
            let heights = (0..6).map(|_| 3000.1 + random.pick(&[0.0, 0.0, 0.7, -9e8])).collect();
            recipe.guide = Guide::new(heights, [3, 2]).ok().filter(|_| random.chance(0.4));
        }
        Plan::new(&recipe).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn no_height_leaves_the_bound_of_any_cell_above_it(seed: u64) {
            let mut random = Random::new(seed);
            let (plan, path) = (random_plan(&mut random), SimdPath::current().unwrap());
            let region = Region::new([(); 2].map(|()| random.integer(-1 << 33..=1 << 33) & !31), [33, 33]);
            let (bounds, mut pyramid, mut heights) = (Bounds::new(&plan), PatchPyramid::default(), vec![0.0; 33 * 33]);
            window::fill(&plan, path, region, &mut heights);
            for level in 0..plan.levels.len() {
                let shift = plan.finest() - level;
                let [first, last] = [0, 31].map(|ahead| region.origin().map(|at| (at + ahead) >> shift));
                pyramid.surround(&plan, path, level, Span { first, last });
                for cell in Region::between(first, last).unwrap().indices() {
                    let [low, high] = bounds.finished(&plan, level, pyramid.range_around(&plan, level, Span { first: cell, last: cell }));
                    for index in Region::square(cell, shift as u32).overlap(&region).unwrap().indices() {
                        let height = f64::from(heights[region.offset(index)]);
                        prop_assert!(low <= height && height <= high, "{height} outside {low}..{high} on level {level}");
                        prop_assert!(bounds.whole[0] <= height && height <= bounds.whole[1]);
                    }
                }
            }
        }
    }
}
