//! One observer's job: the samples within reach, and where their answers go.

use super::blocks::Blocks;
use crate::error::Error;
use crate::ground::{Grid, Ground, Index, Samples};
use crate::line::{Chord, Eye, SightOptions, Skyline, TOUCH, Track};
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

/// One for each sample of the window, north row first. Threads may give the same answer twice.
pub(super) enum Answers {
    /// All start as hidden.
    Visibility(Vec<AtomicU8>),
    /// The bits of the least height that is visible.
    LeastHeight(Vec<AtomicU32>),
}

pub(super) const VISIBLE: u8 = 1;
pub(super) const UNKNOWN: u8 = 2;

pub(super) struct Outlook<'a> {
    pub grid: &'a Grid<'a>,
    pub blocks: &'a Blocks,
    pub eye: Eye<'a>,
    pub target_height: f64,
    /// The first and last index on each axis.
    pub window: [Index; 2],
    pub answers: Answers,
}

impl Outlook<'_> {
    pub fn wants_heights(&self) -> bool {
        matches!(self.answers, Answers::LeastHeight(_))
    }

    /// `needed` is the least target height that is not blocked, or NaN where there is no target.
    #[inline(always)]
    pub fn answer(&self, [x, y]: Index, needed: f64, crosses_hole: bool) {
        let [first, last] = self.window;
        let number = ((last[1] - y) * (last[0] - first[0] + 1) + x - first[0]) as usize;
        match &self.answers {
            Answers::Visibility(_) if needed > self.target_height => {}
            Answers::Visibility(cells) => cells[number]
                .store(if crosses_hole || needed.is_nan() { UNKNOWN } else { VISIBLE }, Relaxed),
            Answers::LeastHeight(cells) => {
                // A sight line to that height must pass, though it rounds in its own way.
                let margin =
                    64.0 * TOUCH * self.eye.distance_squared(self.eye.chart([x, y])).sqrt();
                let needed = if needed > 0.0 { needed + margin } else { needed };
                let rounded = if crosses_hole { f32::NAN } else { needed as f32 };
                let enough = if f64::from(rounded) < needed { rounded.next_up() } else { rounded };
                cells[number].store(enough.to_bits(), Relaxed);
            }
        }
    }

    /// Follows the line to a sample that has ground, back from it as far as the share `until`. Returns the
    /// least target height that this leaves visible.
    pub fn trace(&self, index: Index, until: f64) -> (f64, bool) {
        let track = Track::new(self.grid, &self.eye, index.map(|at| at as f64));
        let floor = self.grid.height(index) - self.eye.height - track.drop + track.tolerance();
        let Skyline { reach, crosses_hole, .. } = track.skyline(until);
        ((reach - floor).max(0.0), crosses_hole)
    }

    pub fn settle_by_tracing(&self, index: Index) {
        let (needed, crosses_hole) = if !self.grid.has_corner(index) {
            (f64::NAN, false)
        } else if self.wants_heights() {
            self.trace(index, 0.0)
        } else {
            // The very sums of a single sight line, so that rounding cannot part the two.
            let track = Track::new(self.grid, &self.eye, index.map(|at| at as f64));
            let rise = self.grid.height(index) - self.eye.height + self.target_height;
            let (is_blocked, crosses_hole) = Chord { rise, drop: track.drop }.follow(&track);
            (if is_blocked { f64::INFINITY } else { 0.0 }, crosses_hole)
        };
        self.answer(index, needed, crosses_hole);
    }

    /// Whether the chart keeps so close to the grid that sight crosses its columns or rows in order.
    pub fn can_sweep(&self) -> bool {
        const MOST_STRAIN: f64 = 0.2;
        let [first, last] = self.window;
        let stops = |axis: usize| [first[axis], first[axis].midpoint(last[axis]), last[axis]];
        let mut samples = stops(0).into_iter().flat_map(|x| stops(1).map(|y| [x, y]));
        samples.all(|[x, y]| {
            let [own, east, north] =
                [[x, y], [x + 1, y], [x, y + 1]].map(|index| self.eye.chart(index));
            let strains = [
                east[0] - own[0] - 1.0,
                east[1] - own[1],
                north[0] - own[0],
                north[1] - own[1] - 1.0,
            ];
            strains.iter().all(|strain| strain.abs() <= MOST_STRAIN)
        })
    }
}

/// The samples around all that are within the radius.
pub(super) fn window_of(
    ground: &Ground<'_>,
    eye: &Eye<'_>,
    options: &SightOptions,
) -> Result<[Index; 2], Error> {
    let (radius, [first, last]) = (options.radius.unwrap_or(f64::INFINITY), ground.extent());
    let mut metres = radius;
    loop {
        let window @ [[west, south], [east, north]] = [-1.0, 1.0].map(|sign| {
            [0, 1].map(|axis| {
                let index = eye.spot[axis] + sign * (metres / eye.cell[axis] + 1.5);
                (index.round() as i64).clamp(first[axis], last[axis])
            })
        });
        let reaches = [[west, south], [east, north]].map(|corner| corner.map(|at| at as f64));
        let sides = reaches.into_iter().flat_map(|[x, y]| [[x, eye.spot[1]], [eye.spot[0], y]]);
        let corners = [[west, south], [west, north], [east, south], [east, north]]
            .map(|corner| corner.map(|at| at as f64));
        let mut farthest = sides.chain(corners.into_iter().filter(|_| options.radius.is_none()));
        farthest.try_for_each(|spot| eye.check_reach(ground, spot, "give a smaller radius"))?;

        // On a globe, the circle reaches farther than the cells at its centre suggest.
        let rows = [south, north].into_iter().filter(|y| ![first[1], last[1]].contains(y));
        let columns = [west, east].into_iter().filter(|x| ![first[0], last[0]].contains(x));
        let mut border = rows
            .flat_map(|y| (west..=east).map(move |x| [x, y]))
            .chain(columns.flat_map(|x| (south..=north).map(move |y| [x, y])));
        if !eye.is_on_globe()
            || border.all(|index| eye.distance_squared(eye.chart(index)) > radius * radius)
        {
            return Ok(window);
        }
        metres *= 1.03;
    }
}
