//! Shadow sweep: exact cast shadows of a directional light, one column of the grid at a time.
//!
//! The sun's rays are parallel, so each is named by where it meets column zero. Its row there is
//! its *lane*, and its height there is its *level*. A sample is lit if no ground before it in its
//! lane has a higher level. The sweep keeps the highest level of each lane as an upper envelope.
//! Bands of lanes are independent, and go to different threads.

use super::solar_position::Sun;
use crate::ground::{Grid, Index, Samples};
use crate::parallel::for_each_task;
use crate::visibility::sweep::{Envelope, Line, Quadrant};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const LANES_PER_BAND: i64 = 128;
/// The rows beside a band that its rays can meet between two columns.
const MARGIN: i64 = 3;

/// A ray's `drift` is rounded to a multiple of this. Lanes are then computed exactly, and a sun at
/// 45° follows the cells' diagonals.
const GRAIN: f64 = 1.0 / (1u64 << 36) as f64;

struct Light<'a> {
    grid: &'a Grid<'a>,
    /// In this view the light travels along x.
    quadrant: Quadrant,
    /// The rows that a ray moves, and the metres that it falls, from one column to the next.
    drift: f64,
    fall: f64,
    /// The first and last sample in the view.
    window: [Index; 2],
}

/// Adds `weight` to the sum of each sample that the sun reaches. `sums` has the order of the grid's
/// heights.
pub(super) fn add_sunlight(
    grid: &Grid<'_>,
    cell: [f64; 2],
    sun: Sun,
    weight: u32,
    sums: &[AtomicU32],
) {
    debug_assert!(sun.elevation > 0.0 && sums.len() == grid.heights.len());
    // Each sample lies in one band only, so no other thread adds to it.
    let add = |number: usize| sums[number].store(sums[number].load(Relaxed) + weight, Relaxed);
    let toward = sun.direction();
    let travel = [-toward.x / cell[0], -toward.y / cell[1]];
    let quadrant = Quadrant::toward(travel);
    let ([ahead, aside], window) =
        (quadrant.turn(travel), quadrant.window([[0; 2], grid.size.map(|side| side as i64 - 1)]));
    let drift = (aside / ahead / GRAIN).round() * GRAIN;
    debug_assert!(drift.abs() <= 1.0, "the light travels within 45° of x");
    let light = Light { grid, quadrant, drift, fall: toward.z / ahead, window };
    let shifts = window.map(|[x, _]| drift * x as f64);
    let lanes = [
        window[0][1] as f64 - shifts[0].max(shifts[1]),
        window[1][1] as f64 - shifts[0].min(shifts[1]),
    ];
    let [first, last] = lanes.map(|lane| (lane / LANES_PER_BAND as f64).floor() as i64);
    for_each_task((last - first + 1) as usize, &|band| {
        light.sweep((first + band as i64) * LANES_PER_BAND, &add)
    });
}

/// Whether a triangle faces the sun, given how much its level grows along the light. `None` for a
/// triangle that is missing.
fn is_rising(gain: f64) -> Option<bool> {
    (!gain.is_nan()).then_some(gain >= 0.0)
}

impl Light<'_> {
    /// The columns in which a band or its margin is on the map. On a long strip they are few.
    fn columns_of(&self, first_lane: i64) -> RangeInclusive<i64> {
        let [first, last] = self.window;
        if self.drift == 0.0 {
            return first[0]..=last[0];
        }
        // The columns at which the band's first row has these values, with two rows to spare.
        let [one, other] = [first[1] - LANES_PER_BAND - MARGIN - 2, last[1] + MARGIN + 2]
            .map(|row| (row - first_lane) as f64 / self.drift);
        first[0].max(one.min(other).floor() as i64)..=last[0].min(one.max(other).ceil() as i64)
    }

    /// Sweeps one band, and calls `take` with the offset of each lit sample in it. `inner` holds
    /// the levels of the previous column, and `outer` those of the current one.
    fn sweep(&self, first_lane: i64, take: &impl Fn(usize)) {
        let (drift, [first, last], mut crests) = (self.drift, self.window, Envelope::new());
        let first_row = |x: i64| first_lane + (drift * x as f64).ceil() as i64;
        let (mut inner, mut outer, mut before, mut facings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut earlier_bottom = 0;
        for x in self.columns_of(first_lane) {
            let own = first_row(x).max(first[1])..(first_row(x) + LANES_PER_BAND).min(last[1] + 1);
            let rows = (first_row(x) - MARGIN).max(first[1] - 1)
                ..(first_row(x) + LANES_PER_BAND + MARGIN).min(last[1] + 2);
            let bottom = rows.start;
            for (levels, x) in [(&mut inner, x - 1), (&mut outer, x)] {
                levels.clear();
                levels.extend(
                    rows.clone().map(|y| {
                        self.grid.height(self.quadrant.turn([x, y])) + self.fall * x as f64
                    }),
                );
            }
            let lane =
                |x: i64, row: usize| (bottom + row as i64 - first_lane) as f64 - drift * x as f64;
            let point = |is_outer: bool, row: usize| {
                if is_outer { [lane(x, row), outer[row]] } else { [lane(x - 1, row), inner[row]] }
            };

            // Classify each cell's two triangles: the one with an edge on the inner column, and the
            // one with an edge on the outer.
            std::mem::swap(&mut before, &mut facings);
            facings.clear();
            facings.extend(inner.windows(2).zip(outer.windows(2)).map(|(inner, outer)| {
                let gains = [
                    outer[1] - inner[1] + drift * (inner[1] - inner[0]),
                    outer[0] - inner[0] + drift * (outer[1] - outer[0]),
                ];
                gains.map(is_rising)
            }));
            // Add the crests along the inner column.
            for (row, [facing, _]) in facings.iter().enumerate() {
                let earlier = before
                    .get((bottom + row as i64 - earlier_bottom) as usize)
                    .and_then(|[_, facing]| *facing);
                if is_crest(earlier, *facing) {
                    add_edge(&mut crests, point(false, row), point(false, row + 1));
                }
            }
            // Test the outer column's samples.
            for y in own {
                let (row, index) = ((y - bottom) as usize, self.quadrant.turn([x, y]));
                let is_below =
                    |level: f64| outer[row] + GRAIN * (outer[row].abs() + self.fall) < level;
                let [lane, _] = point(true, row);
                if !is_below(self.last_level([x, y], &inner[row - 1..=row], outer[row + 1]))
                    && !is_below(crests.bounds([lane - GRAIN / 4.0, lane + GRAIN / 4.0])[1])
                {
                    self.grid.offset_of(index).into_iter().for_each(take);
                }
            }
            // Add the crests between the two columns.
            for (row, &[upper, lower]) in facings.iter().enumerate() {
                if is_crest(upper, lower) {
                    add_edge(&mut crests, point(false, row), point(true, row + 1));
                }
                let Some(&[_, next]) = facings.get(row + 1) else { break };
                if if drift > 0.0 { is_crest(upper, next) } else { is_crest(next, upper) } {
                    add_edge(&mut crests, point(false, row + 1), point(true, row + 1));
                }
            }
            earlier_bottom = bottom;
        }
    }

    /// The level of the ground on the last edge that a sample's ray crosses before it arrives, or
    /// NaN in a hole. That edge is not in the envelope yet. `inner` holds the previous column's
    /// levels in the rows y − 1 and y, and `next` is the current column's level in the row y + 1.
    #[inline(always)]
    fn last_level(&self, [x, y]: Index, inner: &[f64], next: f64) -> f64 {
        let (other, level, weight) = match self.drift {
            0.0.. => ([x - 1, y - 1], inner[0], self.drift),
            _ => ([x, y + 1], next, self.drift / (self.drift - 1.0)),
        };
        let has_corner = |index| self.grid.has_corner(self.quadrant.turn(index));
        match weight {
            0.0 if has_corner([x - 1, y]) => inner[1],
            1.0 if has_corner(other) => level,
            0.0 | 1.0 => f64::NAN,
            // These two ends and the sample make a triangle, so the edge exists if both have
            // heights.
            _ => inner[1] + weight * (level - inner[1]),
        }
    }
}

/// Whether the edge between two triangles, given in the order in which light passes them, is a
/// silhouette edge. Only those can cast a shadow.
#[inline(always)]
fn is_crest(first: Option<bool>, second: Option<bool>) -> bool {
    matches!((first, second), (Some(true), Some(false) | None) | (None, Some(false)))
}

fn add_edge(crests: &mut Envelope, one: [f64; 2], other: [f64; 2]) {
    let [from, to] = if one[0] < other[0] { [one, other] } else { [other, one] };
    let line = Line {
        direction: from[0],
        value: from[1],
        slope: (to[1] - from[1]) / (to[0] - from[0]),
        slack: 0.0,
    };
    if from[0] < to[0] && line.slope.is_finite() && crests.is_raised_by([from[0], to[0]], &line) {
        crests.raise([from[0], to[0]], &line);
    }
}
