//! Sky-view factor, from horizons found with an incremental convex hull (after Timonen and
//! Westerholm).
//!
//! A line that advances by a whole-number step passes through samples, and crosses the same pattern
//! of edges between any two of them. Walking along it with the upper convex hull of the profile so
//! far gives each sample's horizon in amortised constant time.

use super::on_device::illuminate;
use crate::error::Error;
use crate::ground::{Grid, Index, Samples, cell_of, grid_of};
use crate::parallel::for_each_range;
use crate::progress::ProgressCounter;
use ridgecast::internals::backend::{Light, Lighting, backend_of};
use ridgecast::{Device, Vec3};
use ridgecast_io::{HeightMap, Progress};
use std::f64::consts::{PI, TAU};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The directions, as steps between samples, counter-clockwise through half a turn. Each is
/// followed both ways.
#[rustfmt::skip]
const STEPS: [Index; 16] = [
    [1, 0], [3, 1], [2, 1], [3, 2], [1, 1], [2, 3], [1, 2], [1, 3],
    [0, 1], [-1, 3], [-1, 2], [-2, 3], [-1, 1], [-3, 2], [-2, 1], [-3, 1],
];

/// The share of an evenly bright sky's light that reaches a level surface at each sample: the mean over 32
/// directions of the squared cosine of the horizon's elevation. It is 1 on a summit, and NaN in a hole.
///
/// # Errors
/// If the map is not valid, or the device fails.
pub fn sky_view(
    map: &HeightMap,
    device: &Device,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    let (grid, cell) = (grid_of(map)?, cell_of(map));
    let in_metres = |step: Index| [0, 1].map(|axis| step[axis] as f64 * cell[axis]);
    let angle = |number: usize| {
        let [east, north] = in_metres(STEPS[number % STEPS.len()]);
        libm::atan2(north, east)
    };
    // A direction stands for half the angle between its two neighbours.
    let weight_of = |number: usize| {
        (angle(number + 1) - angle(number + STEPS.len() - 1)).rem_euclid(PI) / 2.0 / TAU
    };
    if let Some(backend) = backend_of(device) {
        let both_ways = |(number, &step): (usize, &Index)| {
            let ([east, north], weight) = (in_metres(step), weight_of(number) as f32);
            let ahead = Vec3::new(east, north, 0.0).normalize();
            [ahead, -ahead].map(|direction| Light { direction, weight })
        };
        let lights: Vec<_> = STEPS.iter().enumerate().flat_map(both_ways).collect();
        let fractions = illuminate(backend, &grid, cell, Lighting::Sky, &lights, progress)?;
        let fractions =
            fractions.map(|fraction| fraction.map_or(f32::NAN, |fraction| fraction.min(1.0)));
        return Ok(HeightMap::on_grid(fractions.collect(), map.size, &map.place));
    }
    let (lost, counter) = (
        bytemuck::zeroed_vec::<AtomicU32>(grid.heights.len()),
        ProgressCounter::new(STEPS.len(), progress),
    );
    for (number, &step) in STEPS.iter().enumerate() {
        let weight = weight_of(number);
        let (crossings, [east, north]) = (crossings_of(step), in_metres(step));
        let firsts = first_samples(grid.size, step);
        for_each_range(firsts.len(), &|lines| {
            let (mut profile, mut hull) = (Vec::new(), Vec::new());
            for &first in &firsts[lines] {
                fill_profile(&grid, first, step, &crossings, &mut profile);
                // Each sample lies on one line only, so no other thread adds to it.
                let add = |number: usize, rise_per_step: f64| {
                    let squared_sine = 1.0
                        - 1.0
                            / (1.0 + rise_per_step * rise_per_step / (east * east + north * north));
                    let sum =
                        f32::from_bits(lost[number].load(Relaxed)) + (weight * squared_sine) as f32;
                    lost[number].store(sum.to_bits(), Relaxed);
                };
                for_each_horizon(profile.iter(), &mut hull, add);
                for_each_horizon(profile.iter().rev(), &mut hull, add);
            }
        });
        counter.add(1);
    }
    let fraction = |(number, lost): (usize, AtomicU32)| match grid.has_corner(grid.index_of(number))
    {
        true => 1.0 - f32::from_bits(lost.into_inner()),
        false => f32::NAN,
    };
    Ok(HeightMap::on_grid(
        lost.into_iter().enumerate().map(fraction).collect(),
        map.size,
        &map.place,
    ))
}

/// The samples at which lines with this step enter the map: those from which a step back leaves it.
fn first_samples(size: [usize; 2], [east, north]: Index) -> Vec<Index> {
    debug_assert!(north >= 0);
    let ([width, height], mut firsts) = (size.map(|side| side as i64), Vec::new());
    for y in (0..height).rev() {
        let columns = match east {
            _ if y < north => 0..width,
            0.. => 0..east.min(width),
            _ => (width + east).max(0)..width,
        };
        firsts.extend(columns.map(|x| [x, y]));
    }
    firsts
}

/// Where a step that starts at the sample (0, 0) crosses an edge of a triangle.
struct Crossing {
    /// How far along the step, from 0 to 1.
    fraction: f64,
    ends: [Index; 2],
    /// The weight of the second end in the height there.
    weight: f64,
}

/// All the crossings of one step, in order.
fn crossings_of([east, north]: Index) -> Vec<Crossing> {
    let mut crossings = Vec::new();
    for (lines, edge) in [(east, [0, 1]), (north, [1, 0]), (east - north, [1, 1])] {
        let lines = lines.abs();
        for line in 1..lines {
            let first = [east, north].map(|whole| (whole * line).div_euclid(lines));
            let along = if edge[0] == 1 { east } else { north };
            let [fraction, weight] =
                [line, (along * line).rem_euclid(lines)].map(|part| part as f64 / lines as f64);
            let ends = [first, [first[0] + edge[0], first[1] + edge[1]]];
            let place = crossings.partition_point(|other: &Crossing| other.fraction <= fraction);
            crossings.insert(place, Crossing { fraction, ends, weight });
        }
    }
    crossings
}

#[derive(Clone, Copy)]
struct ProfilePoint {
    steps: f64,
    height: f64,
    /// The offset of the sample that this point is, unless it is a crossing.
    sample: Option<usize>,
}

/// Replaces `profile` with the ground along the line through `first`, holes left out.
fn fill_profile(
    grid: &Grid<'_>,
    first: Index,
    step: Index,
    crossings: &[Crossing],
    profile: &mut Vec<ProfilePoint>,
) {
    profile.clear();
    for steps in -1.. {
        let [x, y] = [0, 1].map(|axis| first[axis] + steps * step[axis]);
        let sample = grid.offset_of([x, y]);
        if sample.is_none() && steps >= 0 {
            return;
        } else if grid.has_corner([x, y]) {
            profile.push(ProfilePoint { steps: steps as f64, height: grid.height([x, y]), sample });
        }
        for Crossing { fraction, ends, weight } in crossings {
            let [from, to] = [[x + ends[0][0], y + ends[0][1]], [x + ends[1][0], y + ends[1][1]]];
            if grid.has_edge(from, to) {
                let height = grid.height(from) * (1.0 - weight) + grid.height(to) * weight;
                profile.push(ProfilePoint { steps: steps as f64 + fraction, height, sample: None });
            }
        }
    }
}

/// Calls `take` with each sample's offset and the slope to its horizon among the points before it,
/// or 0 if those are all lower. The first point has no horizon.
fn for_each_horizon<'a>(
    profile: impl Iterator<Item = &'a ProfilePoint>,
    hull: &mut Vec<[f64; 2]>,
    take: impl Fn(usize, f64),
) {
    hull.clear();
    for point in profile {
        let seen = |[steps, height]: [f64; 2]| [(steps - point.steps).abs(), height - point.height];
        while let [.., farther, nearer] = hull[..]
            && seen(farther)[1] * seen(nearer)[0] >= seen(nearer)[1] * seen(farther)[0]
        {
            hull.pop();
        }
        if let (Some(sample), Some([run, rise])) = (point.sample, hull.last().copied().map(seen)) {
            take(sample, rise.max(0.0) / run);
        }
        hull.push([point.steps, point.height]);
    }
}
