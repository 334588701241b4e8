//! Results in colour over a map's hillshade.

use super::canvas::{INK, PAPER, Plot};
use super::legend::{LEAST_WIDTH, LEGEND_HEIGHT, Scale, draw_ruler};
use crate::error::Error;
use crate::ground::{Ground, Index, Samples};
use crate::parallel::for_each_chunk;
use crate::pictures::colour::{Colour, mix};
use ridgecast::{Region, Vec3};
use ridgecast_io::{HeightMap, Mask, Place};

/// A map is drawn at one pixel per sample, but scaled so that its longer side has between these
/// many pixels.
const SIDES: [f64; 2] = [1000.0, 2048.0];
const LEVEL_GROUND: Colour = [190; 3];

/// A colour, and how much of the hillshade it covers.
type Tint = (Colour, f64);

/// What is drawn over the hillshade.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Overlay<'a> {
    /// From [`viewshed`](crate::viewshed).
    Viewshed(&'a Mask),
    /// From [`sunlit`](crate::sunlit).
    Sunlight(&'a Mask),
    /// Any values, with an ASCII caption for their scale.
    Values(&'a HeightMap, &'a str),
    /// The same for counts, such as those of [`count_observers`](crate::count_observers). Zero is left clear.
    Counts(&'a HeightMap, &'a str),
}

/// Draws a result over the ground that it came from, north up, with dots at `marks`.
///
/// # Errors
/// If the result is not valid, or the ground under it cannot be generated.
pub fn plot_overlay(
    ground: &Ground<'_>,
    overlay: Overlay<'_>,
    marks: &[[f64; 2]],
) -> Result<Plot, Error> {
    let classes = |mask: &Mask, legend: [(&str, Tint); 3]| {
        let tint = |number: usize| {
            legend[mask.cells.get(number).copied().flatten().map_or(2, |yes| usize::from(!yes))].1
        };
        let mut plot = draw(ground, mask.size, &mask.place, marks, &tint)?;
        let (mut left, top) = (12, plot.size[1] - LEGEND_HEIGHT + 12);
        for (name, (colour, opacity)) in legend {
            plot.rectangle([left, top], [28, 20], mix(LEVEL_GROUND, colour, opacity));
            left = plot.print([left + 34, top], name) + 18;
        }
        Ok(plot)
    };
    let unknown = (PAPER, 0.7);
    match overlay {
        Overlay::Viewshed(mask) => classes(
            mask,
            [
                ("visible", ([255, 130, 0], 0.7)),
                ("hidden", (INK, 0.12)),
                ("unknown", ([170, 215, 255], 0.65)),
            ],
        ),
        Overlay::Sunlight(mask) => classes(
            mask,
            [("sun", ([255, 235, 160], 0.55)), ("shade", ([15, 30, 90], 0.65)), ("hole", unknown)],
        ),
        Overlay::Values(map, caption) | Overlay::Counts(map, caption) => {
            const OPACITY: f64 = 0.72;
            let has_clear_zero = matches!(overlay, Overlay::Counts(..));
            let scale = Scale::of(&map.heights);
            let scale = if has_clear_zero { scale.starting_at_one() } else { scale };
            let tint = |number: usize| match map.heights.get(number) {
                Some(0.0) if has_clear_zero => (PAPER, 0.0),
                Some(&value) if !value.is_nan() => (scale.colour(value.into()), OPACITY),
                _ => unknown,
            };
            let mut plot = draw(ground, map.size, &map.place, marks, &tint)?;
            let top = plot.size[1] - LEGEND_HEIGHT;
            scale.draw(&mut plot, top, caption, |colour| mix(LEVEL_GROUND, colour, OPACITY));
            Ok(plot)
        }
    }
}

fn draw(
    ground: &Ground<'_>,
    size: [usize; 2],
    place: &Place,
    marks: &[[f64; 2]],
    tint: &(dyn Fn(usize) -> Tint + Sync),
) -> Result<Plot, Error> {
    let first = ground.grid_point(place.lattice().origin()).map(|at| at.round() as i64);
    let region = Region::new(first, size);
    region.sample_count()?;
    let grid = &ground.layers(ground.around(region, 1))?.surface;
    let (cell, extent) =
        (ground.cell(), [0, 1].map(|axis| size[axis] as f64 * ground.cell()[axis]));
    let pixel = extent[0].max(extent[1]) / (size[0].max(size[1]) as f64).clamp(SIDES[0], SIDES[1]);
    let [width, height] = extent.map(|metres| ((metres / pixel).round() as usize).max(1));
    let mut plot = Plot::blank([width.max(LEAST_WIDTH), height + LEGEND_HEIGHT]);
    // Supersample each pixel, or thin visible ridges would drop out.
    let taps = ((pixel / cell[0].min(cell[1])).ceil() as usize).clamp(2, 8);
    let stride = plot.size[0];
    for_each_chunk(&mut plot.pixels[..height * stride], stride, &|offset, row| {
        let y = offset / stride;
        for (x, pixel) in row[..width].iter_mut().enumerate() {
            let mut sum = [0; 3];
            for tap in 0..taps * taps {
                let sample = |at: usize, part: usize, pixels: usize, side: usize| {
                    (2 * (at * taps + part) + 1) * side / (2 * taps * pixels)
                };
                let [column, row] =
                    [sample(x, tap % taps, width, size[0]), sample(y, tap / taps, height, size[1])];
                let index = [first[0] + column as i64, first[1] + (size[1] - 1 - row) as i64];
                let (colour, opacity) = tint(row * size[0] + column);
                let own = mix(relief(grid, index, cell), colour, opacity);
                (0..3).for_each(|channel| sum[channel] += usize::from(own[channel]));
            }
            *pixel = sum.map(|sum| (sum / (taps * taps)) as u8);
        }
    });
    for grid_point in marks.iter().map(|&mark| ground.grid_point(mark)) {
        let [east, north] =
            [0, 1].map(|axis| (grid_point[axis] - first[axis] as f64 + 0.5) / size[axis] as f64);
        plot.mark([east * width as f64, (1.0 - north) * height as f64], [200, 0, 60]);
    }
    draw_ruler(&mut plot, height, pixel);
    Ok(plot)
}

/// A sample's hillshade: grey, lit from the north-west. Beside a hole the slope is a one-sided
/// difference.
fn relief(samples: &impl Samples, [x, y]: Index, cell: [f64; 2]) -> Colour {
    let own = samples.height([x, y]);
    let slope = |[east, north]: Index, metres: f64| {
        let [before, after] =
            [-1, 1].map(|side| samples.height([x + side * east, y + side * north]));
        [(after - before) / 2.0, after - own, own - before]
            .into_iter()
            .find(|rise| !rise.is_nan())
            .unwrap_or(0.0)
            / metres
    };
    let normal = Vec3::new(-slope([1, 0], cell[0]), -slope([0, 1], cell[1]), 1.0).normalize();
    let light = normal.dot(Vec3::new(-0.5, 0.5, 0.5f64.sqrt())).max(0.0);
    if own.is_nan() { PAPER } else { [(35.0 + 220.0 * light) as u8; 3] }
}
