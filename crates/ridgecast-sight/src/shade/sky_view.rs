//! The share of the sky's light that the ground leaves.
//!
//! A line that steps from sample to sample meets the same edges for all of them. The upper hull of its
//! profile then gives each sample's horizon in constant time.

use super::on_device::illuminate;
use crate::error::Error;
use crate::ground::{Grid, Index, Samples, cell_of, grid_of};
use crate::progress::Tally;
use rayon::prelude::*;
use ridgecast::internals::backend::{Light, Lighting, backend_of};
use ridgecast::{Device, Vec3};
use ridgecast_io::{HeightMap, Progress};
use std::f64::consts::{PI, TAU};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Counter-clockwise through half a turn. Each is followed both ways.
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
        let shares = illuminate(backend, &grid, cell, Lighting::Sky, &lights, progress)?;
        let shares = shares.map(|share| share.map_or(f32::NAN, |share| share.min(1.0)));
        return Ok(HeightMap::on_grid(shares.collect(), map.size, &map.place));
    }
    let (lost, tally) =
        (bytemuck::zeroed_vec::<AtomicU32>(grid.heights.len()), Tally::new(STEPS.len(), progress));
    for (number, &step) in STEPS.iter().enumerate() {
        let weight = weight_of(number);
        let (crossings, [east, north]) = (crossings_of(step), in_metres(step));
        let is_first = |&[x, y]: &Index| grid.number_of([x - step[0], y - step[1]]).is_none();
        let firsts = (0..grid.heights.len())
            .into_par_iter()
            .map(|number| grid.index_of(number))
            .filter(is_first);
        firsts.collect::<Vec<_>>().into_par_iter().for_each_init(
            <(Vec<_>, Vec<_>)>::default,
            |(profile, hull), first| {
                fill_profile(&grid, first, step, &crossings, profile);
                // Each sample lies on one line only, so no other thread adds to it.
                let add = |number: usize, rise_per_step: f64| {
                    let squared_sine = 1.0
                        - 1.0
                            / (1.0 + rise_per_step * rise_per_step / (east * east + north * north));
                    let sum =
                        f32::from_bits(lost[number].load(Relaxed)) + (weight * squared_sine) as f32;
                    lost[number].store(sum.to_bits(), Relaxed);
                };
                for_each_horizon(profile.iter(), hull, add);
                for_each_horizon(profile.iter().rev(), hull, add);
            },
        );
        tally.add(1);
    }
    let share = |(number, lost): (usize, AtomicU32)| match grid.has_corner(grid.index_of(number)) {
        true => 1.0 - f32::from_bits(lost.into_inner()),
        false => f32::NAN,
    };
    Ok(HeightMap::on_grid(lost.into_iter().enumerate().map(share).collect(), map.size, &map.place))
}

/// Where a step from the sample zero crosses an edge.
struct Crossing {
    share: f64,
    ends: [Index; 2],
    /// Of the second end.
    weight: f64,
}

fn crossings_of([east, north]: Index) -> Vec<Crossing> {
    let mut crossings = Vec::new();
    for (lines, edge) in [(east, [0, 1]), (north, [1, 0]), (east - north, [1, 1])] {
        let lines = lines.abs();
        crossings.extend((1..lines).map(|line| {
            let first = [east, north].map(|whole| (whole * line).div_euclid(lines));
            let along = if edge[0] == 1 { east } else { north };
            let [share, weight] =
                [line, (along * line).rem_euclid(lines)].map(|part| part as f64 / lines as f64);
            Crossing { share, ends: [first, [first[0] + edge[0], first[1] + edge[1]]], weight }
        }));
    }
    crossings.sort_by(|one, other| one.share.total_cmp(&other.share));
    crossings
}

#[derive(Clone, Copy)]
struct Station {
    steps: f64,
    height: f64,
    sample: Option<usize>,
}

fn fill_profile(
    grid: &Grid<'_>,
    first: Index,
    step: Index,
    crossings: &[Crossing],
    profile: &mut Vec<Station>,
) {
    profile.clear();
    for steps in -1.. {
        let [x, y] = [0, 1].map(|axis| first[axis] + steps * step[axis]);
        let sample = grid.number_of([x, y]);
        if sample.is_none() && steps >= 0 {
            return;
        } else if grid.has_corner([x, y]) {
            profile.push(Station { steps: steps as f64, height: grid.height([x, y]), sample });
        }
        for Crossing { share, ends, weight } in crossings {
            let [from, to] = [[x + ends[0][0], y + ends[0][1]], [x + ends[1][0], y + ends[1][1]]];
            if grid.has_edge(from, to) {
                let height = grid.height(from) * (1.0 - weight) + grid.height(to) * weight;
                profile.push(Station { steps: steps as f64 + share, height, sample: None });
            }
        }
    }
}

/// Gives each sample the steepest rise to any station before it, if there is one.
fn for_each_horizon<'a>(
    profile: impl Iterator<Item = &'a Station>,
    hull: &mut Vec<[f64; 2]>,
    take: impl Fn(usize, f64),
) {
    hull.clear();
    for station in profile {
        let seen =
            |[steps, height]: [f64; 2]| [(steps - station.steps).abs(), height - station.height];
        while let [.., farther, nearer] = hull[..]
            && seen(farther)[1] * seen(nearer)[0] >= seen(nearer)[1] * seen(farther)[0]
        {
            hull.pop();
        }
        if let (Some(sample), Some([run, rise])) = (station.sample, hull.last().copied().map(seen))
        {
            take(sample, rise.max(0.0) / run);
        }
        hull.push([station.steps, station.height]);
    }
}
