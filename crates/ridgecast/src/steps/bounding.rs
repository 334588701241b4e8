//! Bounds on the ground after the steps, by interval arithmetic on bounds of the generated ground.

use super::alignment::distance;
use super::extent::{Effect, union};
use super::replay::Replay;
use super::shapes::{PlacedStamp, edges_of, fade, mix, signed_distance};
use crate::authoring::Action;
use crate::edit::{Stroke, Tool};
use crate::math::{Rect, greater, lesser};

type Range = [f64; 2];

/// All that `change` gives for a height and a weight within these ranges. It must rise with the height, and be linear
/// in the weight. It is told which end of a range it works on.
fn image(heights: Range, weights: Range, change: impl Fn(usize, f64, f64) -> f64) -> Range {
    let [low, high] = [0, 1].map(|end| weights.map(|weight| change(end, heights[end], weight)));
    [lesser(low[0], low[1]), greater(high[0], high[1])]
}

fn loosely(range: Range, Effect { toward, shift }: Effect) -> Range {
    union([range[0] + shift[0], range[1] + shift[1]], toward)
}

impl Replay<'_> {
    /// A range that holds the samples of a rectangle, whose generated heights lie within `range`. A tight one may have
    /// to fit every road there.
    pub fn bound(&self, rect: &Rect, range: Range, is_tight: bool) -> Range {
        let steps = self.steps;
        let bound = steps.with_pieces(rect, |pieces| {
            if is_tight {
                self.prepare(pieces, rect);
            }
            steps.by_step(pieces).fold(range, |range, (step, own)| {
                let [low, high] = match is_tight {
                    true => self.after(step, own, rect, range),
                    false => match loosely(range, steps.works[step].effect) {
                        // A road carries on a little past its ends.
                        [low, high] if steps.earthworks(step).is_some() => {
                            let toward = steps.works[step].effect.toward;
                            union([low, high], [toward[0] - steps.margin, toward[1] + steps.margin])
                        }
                        other => other,
                    },
                };
                let rounding = greater(-low, high) * f64::from(f32::EPSILON);
                [low - rounding, high + rounding]
            })
        });
        [greater(bound[0], steps.range[0]), lesser(bound[1], steps.range[1])]
    }

    fn after(&self, step: usize, pieces: &[u32], rect: &Rect, range: Range) -> Range {
        let (steps, effect) = (self.steps, self.steps.works[step].effect);
        if let Some((_, works)) = steps.earthworks(step) {
            let frontages = pieces.iter().flat_map(|&piece| {
                works.frontages(steps.pieces[piece as usize].span as usize, rect)
            });
            return frontages
                .map(|frontage| works.limits(&frontage))
                .fold(range, |range, [filled, cut]| union(range, [cut, filled]));
        }
        // A distance from an outline changes no faster than the position does.
        let middle = [0, 1].map(|axis| rect.low[axis].midpoint(rect.high[axis]));
        let slack = 0.501 * distance(rect.low, rect.high) + 8.0 * f64::EPSILON * rect.magnitude();
        let around = |distance: f64| [distance - slack, distance + slack];
        match &steps.recipe.steps[step].action {
            Action::Edit(edit) => match edit.0 {
                Tool::Brush {
                    centre,
                    radius,
                    stroke: stroke @ (Stroke::Mound { .. } | Stroke::Level { .. }),
                } => {
                    // Both change less the farther they are from their centre.
                    let distances =
                        around(distance(centre, middle)).map(|distance| greater(distance, 0.0));
                    image(range, distances, |_, old, distance| {
                        if distance <= radius { stroke.height(old, distance, radius) } else { old }
                    })
                }
                Tool::Brush { centre, radius, stroke: stroke @ Stroke::Crater { .. } } => {
                    /// The share of the radius at which the rim is highest. The profile is monotone on both sides of it.
                    const RIM: f64 = 0.774_596_669_241_483_4;
                    let [near, far] = around(distance(centre, middle))
                        .map(|distance| distance.clamp(0.0, radius));
                    let shifts = [near, far, (RIM * radius).clamp(near, far)]
                        .map(|at| stroke.height(0.0, at, radius));
                    let shift = shifts
                        .into_iter()
                        .fold([shifts[0]; 2], |all, shift| union(all, [shift; 2]));
                    [range[0] + shift[0], range[1] + shift[1]]
                }
                _ => loosely(range, effect),
            },
            Action::Level(level) => {
                let height = self.level_of(step, level).expect("the step is prepared");
                let distances =
                    around(signed_distance(edges_of(&level.points), middle) - steps.margin);
                image(
                    range,
                    distances.map(|distance| fade(distance, level.blend)),
                    |_, old, weight| mix(old, height, weight),
                )
            }
            Action::Stamp(stamp) => {
                let placed = PlacedStamp::new(stamp);
                let Some((own, has_holes)) = placed.range_over(rect) else {
                    return loosely(range, effect);
                };
                let weights = around(placed.outside(middle)).map(|outside| placed.weight(outside));
                let weights = [weights[0], if has_holes { 0.0 } else { weights[1] }];
                match stamp.is_added {
                    _ if own[0] > own[1] => range,
                    true => image(range, weights, |end, old, weight| old + own[end] * weight),
                    false => image(range, weights, |end, old, weight| mix(old, own[end], weight)),
                }
            }
            Action::Road(_) | Action::Ditch(_) | Action::Area(_) => range,
        }
    }
}
