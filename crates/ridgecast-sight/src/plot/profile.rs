//! One sight line, seen from the side.

use super::canvas::{INK, LETTER, Plot, label, round_step};
use crate::colour::Colour;
use crate::error::Error;
use crate::ground::{Ground, Samples, with_samples};
use crate::line::{
    Chord, SightLine, SightOptions, Stretch, Track, fresnel_width, judge, with_track,
};
use std::ops::ControlFlow;

const SIZE: [usize; 2] = [1280, 560];
/// The top left corner and the size of the part with the curves.
const AREA: [[usize; 2]; 2] = [[90, 70], [1150, 430]];
const SOIL: Colour = [150, 135, 110];
const ZONE: Colour = [70, 140, 220];

/// Draws the ground, the line and any Fresnel zone. Heights are above sea level, so the line sags.
///
/// # Errors
/// As [`sight_line`](crate::sight_line).
pub fn plot_profile(
    ground: &Ground<'_>,
    from: [f64; 2],
    to: [f64; 2],
    options: &SightOptions,
) -> Result<Plot, Error> {
    with_samples!(ground, samples => with_track(ground, samples, [from, to], options, |eye, track, chord| {
        let line = judge(ground, eye, track, chord, options);
        let blocker = line.blocker.map(|point| eye.distance_squared(eye.chart_of(ground.spot([point.x, point.y]))).sqrt() / line.distance);
        // A target in a hole has no height, so its line is drawn level.
        let chord = Chord { rise: if chord.rise.is_nan() { 0.0 } else { chord.rise }, ..chord };
        draw(&outline(track), chord, eye.height, &line, blocker, options)
    }))
}

/// The highest ground in each column of pixels, above the eye; NaN in holes.
fn outline(track: &Track<'_, impl Samples>) -> Vec<f64> {
    let (mut tops, columns) = (vec![f64::NAN; AREA[1][0]], AREA[1][0] as f64);
    track.walk(|stretch| {
        if let Some(stretch @ Stretch { near, far }) = stretch {
            for (column, top) in tops
                .iter_mut()
                .enumerate()
                .take((far.share * columns) as usize + 1)
                .skip((near.share * columns) as usize)
            {
                *top = [column, column + 1]
                    .iter()
                    .fold(*top, |top, &edge| top.max(stretch.at(edge as f64 / columns).rise));
            }
        }
        ControlFlow::Continue(())
    });
    tops
}

fn draw(
    tops: &[f64],
    chord: Chord,
    eye: f64,
    line: &SightLine,
    blocker: Option<f64>,
    options: &SightOptions,
) -> Plot {
    let ([[left, top], [width, height]], mut plot) = (AREA, Plot::blank(SIZE));
    let share_of = |column: usize| column as f64 / width as f64;
    let zone = |share: f64| {
        options.frequency.map_or(0.0, |hertz| fresnel_width(hertz, line.distance))
            * (share * (1.0 - share)).sqrt()
    };
    let band = (0..=width)
        .map(share_of)
        .flat_map(|share| [-1.0, 1.0].map(|side| chord.height(share) + side * zone(share)));
    let [lowest, highest] = band
        .chain(tops.iter().copied())
        .fold([0.0f64; 2], |[low, high], rise| [low.min(rise), high.max(rise)]);
    let margin = 0.06 * (highest - lowest).max(1e-3 * line.distance).max(1e-9);
    let [lowest, highest] = [lowest - margin, highest + margin];
    let row = |rise: f64| top as f64 + height as f64 * (highest - rise) / (highest - lowest);

    let step = round_step((highest - lowest) / 8.0);
    for level in (0..=8)
        .map(|number| (((eye + lowest) / step).ceil() + f64::from(number)) * step)
        .filter(|level| level - eye < highest)
    {
        let (text, y) = (label(level, step), row(level - eye) as usize);
        plot.rectangle([left, y], [width, 1], [228; 3]);
        plot.print([left.saturating_sub(8 + LETTER * text.len()), y - 10], &text);
    }
    let (unit, metres) = if line.distance >= 3000.0 { ("km", 1000.0) } else { ("m", 1.0) };
    let step = round_step(line.distance.max(1e-9) / 10.0);
    for distance in (0..=10)
        .map(|number| f64::from(number) * step)
        .filter(|&distance| distance <= line.distance)
    {
        let (text, x) = (
            label(distance / metres, step / metres),
            left + (distance / line.distance * width as f64) as usize,
        );
        plot.rectangle([x, top], [1, height + 6], [228; 3]);
        plot.print([x - LETTER * text.len() / 2, top + height + 8], &text);
    }
    plot.print([left + width / 2 - 8 * LETTER, top + height + 32], &format!("distance in {unit}"));
    plot.print([8, top - 26], "height in m");

    let colour = match line.is_visible {
        Some(true) => [20, 140, 60],
        Some(false) => [210, 40, 40],
        None => [220, 140, 0],
    };
    for (column, &ground) in tops.iter().enumerate() {
        let ([start, end], radius) =
            ([column, column + 1].map(|edge| chord.height(share_of(edge))), zone(share_of(column)));
        if !ground.is_nan() {
            plot.column(left + column, [row(ground), row(lowest)], SOIL, 1.0);
        }
        plot.column(left + column, [row(start + radius), row(start - radius)], ZONE, 0.3);
        plot.column(
            left + column,
            [row(start.max(end)) - 1.0, row(start.min(end)) + 1.0],
            colour,
            1.0,
        );
    }
    for (share, colour) in
        [(0.0, INK), (1.0, INK)].into_iter().chain(blocker.map(|share| (share, colour)))
    {
        plot.mark([left as f64 + share * width as f64, row(chord.height(share))], colour);
    }
    plot.print([left, 12], &title(line, options));
    plot
}

fn title(line: &SightLine, options: &SightOptions) -> String {
    let verdict = line.is_visible.map_or("Unknown, across a hole", |is_visible| {
        if is_visible { "Visible" } else { "Hidden" }
    });
    let clearance = line.clearance.map(|metres| format!(", clearance {metres:.1} m"));
    let fresnel = line.fresnel.zip(options.frequency).map(|(share, hertz)| {
        format!(
            ", {:.0}% of the first Fresnel zone clear at {} MHz",
            share.clamp(0.0, 1.0) * 100.0,
            hertz / 1e6
        )
    });
    format!(
        "{verdict}: {:.0} m{}{}",
        line.distance,
        clearance.unwrap_or_default(),
        fresnel.unwrap_or_default()
    )
}
