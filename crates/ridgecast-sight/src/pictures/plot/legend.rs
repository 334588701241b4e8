//! The legend under a map: a colour bar and a scale bar.

use super::canvas::{INK, LETTER, Plot, label, round_step};
use crate::numeric::nth_smallest;
use crate::pictures::colour::{Colour, on_ramp};

pub(super) const LEGEND_HEIGHT: usize = 44;
pub(super) const LEAST_WIDTH: usize = 720;

/// Violet through green to yellow. Brightness rises throughout.
const COLOURS: [Colour; 5] =
    [[85, 40, 150], [50, 105, 185], [30, 165, 160], [130, 210, 80], [255, 235, 50]];

pub(super) struct Scale {
    ends: [f64; 2],
    step: f64,
    /// Whether some values lie above the scale's upper end.
    is_cut: bool,
}

impl Scale {
    /// A scale with round ends for these values. If the top tenth would take most of it, it ends at
    /// the 90th percentile, so that outliers do not leave the rest in one colour.
    pub fn of(values: &[f32]) -> Self {
        let known = values.iter().map(|&value| f64::from(value)).filter(|value| !value.is_nan());
        let (least, most) = (
            known.clone().reduce(f64::min).unwrap_or(0.0),
            known.clone().reduce(f64::max).unwrap_or(1.0),
        );
        let mut some: Vec<_> = known.step_by(values.len() / 100_003 + 1).collect();
        let (rank, is_whole) = (some.len() * 9 / 10, some.iter().all(|value| value.fract() == 0.0));
        let usual = if some.is_empty() { most } else { nth_smallest(&mut some, rank) };
        let high = if !is_whole && usual > least && most - least > 2.0 * (usual - least) {
            usual
        } else {
            most
        };
        let step = round_step(((high - least) / 20.0).max(if is_whole { 1.0 } else { 1e-6 }));
        let low = (least / step).floor() * step;
        let high = ((high / step).ceil() * step).max(low + step);
        Self { ends: [low, high], step, is_cut: most > high }
    }

    /// For counts, of which zero has no colour.
    pub fn starting_at_one(self) -> Self {
        Self { ends: [1.0, self.ends[1].max(2.0)], step: 1.0, ..self }
    }

    pub fn colour(&self, value: f64) -> Colour {
        on_ramp(&COLOURS, (value - self.ends[0]) / (self.ends[1] - self.ends[0]))
    }

    /// Draws the colour bar in the strip that starts at the row `top`. `as_shown` blends a colour
    /// as the map does, so that the two match.
    pub fn draw(
        &self,
        plot: &mut Plot,
        top: usize,
        caption: &str,
        as_shown: impl Fn(Colour) -> Colour,
    ) {
        const LENGTH: usize = 140;
        let [low, high] = self.ends;
        let left = plot.print([12, top + 12], &format!("{caption} {}", label(low, self.step))) + 6;
        for x in 0..=LENGTH {
            plot.rectangle(
                [left + x, top + 12],
                [1, 20],
                as_shown(self.colour(low + (high - low) * x as f64 / LENGTH as f64)),
            );
        }
        plot.print(
            [left + LENGTH + 6, top + 12],
            &(label(high, self.step) + if self.is_cut { "+" } else { "" }),
        );
    }
}

/// Draws the scale bar at the right of the strip that starts at the row `top`. `pixel` is a pixel's
/// side in metres.
pub(super) fn draw_ruler(plot: &mut Plot, top: usize, pixel: f64) {
    let metres = round_step(50.0 * pixel);
    let text = if metres >= 1000.0 {
        format!("{:.0} km", metres / 1000.0)
    } else {
        label(metres, metres) + " m"
    };
    let (length, right) = ((metres / pixel) as usize, plot.size[0] - 12);
    plot.rectangle([right - length, top + 20], [length, 4], INK);
    plot.print([(right - length - 6).saturating_sub(LETTER * text.len()), top + 12], &text);
}
