//! Path profile: one sight line and its Fresnel zone, seen from the side.

use super::canvas::{INK, LETTER, Plot, label, round_step};
use crate::error::Error;
use crate::ground::{Ground, Samples, with_samples};
use crate::pictures::colour::Colour;
use crate::visibility::line::{
    Chord, Profile, Segment, SightLine, SightOptions, evaluate_line, fresnel_width, with_profile,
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
    with_samples!(ground, samples => with_profile(ground, samples, [from, to], options, |eye, profile, chord| {
        let line = evaluate_line(ground, eye, profile, chord, options);
        let blocker = line.blocker.map(|point| eye.distance_squared(eye.project_point(ground.grid_point([point.x, point.y]))).sqrt() / line.distance);
        // A target in a hole has no height, so its line is drawn level.
        let chord = Chord { rise: if chord.rise.is_nan() { 0.0 } else { chord.rise }, ..chord };
        draw(&outline(profile), chord, eye.height, &line, blocker, options)
    }))
}

/// The highest ground in each column of pixels, in metres above the eye, or NaN in a hole.
fn outline(profile: &Profile<'_, impl Samples>) -> Vec<f64> {
    let (mut tops, columns) = (vec![f64::NAN; AREA[1][0]], AREA[1][0] as f64);
    profile.walk(|segment| {
        if let Some(segment @ Segment { near, far }) = segment {
            for (column, top) in tops
                .iter_mut()
                .enumerate()
                .take((far.fraction * columns) as usize + 1)
                .skip((near.fraction * columns) as usize)
            {
                *top = [column, column + 1]
                    .iter()
                    .fold(*top, |top, &edge| top.max(segment.at(edge as f64 / columns).rise));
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
    let fraction_of = |column: usize| column as f64 / width as f64;
    let zone = |fraction: f64| {
        options.frequency.map_or(0.0, |hertz| fresnel_width(hertz, line.distance))
            * (fraction * (1.0 - fraction)).sqrt()
    };
    let band = (0..=width).map(fraction_of).flat_map(|fraction| {
        [-1.0, 1.0].map(|side| chord.height(fraction) + side * zone(fraction))
    });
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
        let ([start, end], radius) = (
            [column, column + 1].map(|edge| chord.height(fraction_of(edge))),
            zone(fraction_of(column)),
        );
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
    for (fraction, colour) in
        [(0.0, INK), (1.0, INK)].into_iter().chain(blocker.map(|fraction| (fraction, colour)))
    {
        plot.mark([left as f64 + fraction * width as f64, row(chord.height(fraction))], colour);
    }
    plot.print([left, 12], &title(line, options));
    plot
}

fn title(line: &SightLine, options: &SightOptions) -> String {
    let verdict = line.is_visible.map_or("Unknown, across a hole", |is_visible| {
        if is_visible { "Visible" } else { "Hidden" }
    });
    let clearance = line.clearance.map(|metres| format!(", clearance {metres:.1} m"));
    let fresnel = line.fresnel.zip(options.frequency).map(|(fraction, hertz)| {
        format!(
            ", {:.0}% of the first Fresnel zone clear at {} MHz",
            fraction.clamp(0.0, 1.0) * 100.0,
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
