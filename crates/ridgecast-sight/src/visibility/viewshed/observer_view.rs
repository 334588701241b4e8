//! One observer's view: the window of samples within reach, their answers, and the exact sight line
//! that settles a sample in doubt.

use super::block_extremes::BlockExtremes;
use super::targets::Targets;
use crate::ground::{Grid, Index, Samples};
use crate::visibility::line::{Chord, Eye, GRAZING_ANGLE, Profile, Skyline, lift};
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

/// One answer for each sample of the window, north row first. They are atomic because a sample on
/// the border of two sectors is answered by both.
pub(super) enum Answers {
    /// All start as hidden.
    Visibility(Vec<AtomicU8>),
    /// The bits of the least height that is visible.
    LeastHeight(Vec<AtomicU32>),
}

pub(super) const VISIBLE: u8 = 1;
pub(super) const UNKNOWN: u8 = 2;
/// Beyond the radius, where the observer does not look.
pub(super) const OUT_OF_RANGE: u8 = 3;

pub(super) struct ObserverView<'a> {
    pub grid: &'a Grid<'a>,
    pub blocks: &'a BlockExtremes,
    pub eye: Eye<'a>,
    pub targets: Targets<'a>,
    /// The first and last index on each axis.
    pub window: [Index; 2],
    pub answers: Answers,
}

impl ObserverView<'_> {
    pub fn wants_heights(&self) -> bool {
        matches!(self.answers, Answers::LeastHeight(_))
    }

    /// How far above the surface a sample's target is.
    #[inline(always)]
    pub fn lift(&self, index: Index) -> f64 {
        match self.targets.follow_the_surface() {
            true => self.targets.height,
            false => lift(
                self.targets.height,
                self.targets.base_at(self.grid, index),
                self.grid.height(index),
            ),
        }
    }

    /// How far above the eye a sample's target is. This is exactly the arithmetic of `sight_line`, so that the
    /// two cannot disagree by rounding.
    pub fn rise(&self, index: Index) -> f64 {
        self.targets.base_at(self.grid, index) - self.eye.height + self.targets.height
    }

    /// Records a sample's answer. `needed` is the least height above the surface that is not blocked, or NaN
    /// if the sample has no ground.
    #[inline(always)]
    pub fn answer(&self, index: Index, needed: f64, crosses_hole: bool) {
        let number = self.offset_of(index);
        match &self.answers {
            Answers::Visibility(_) if needed > self.lift(index) => {}
            Answers::Visibility(cells) => cells[number]
                .store(if crosses_hole || needed.is_nan() { UNKNOWN } else { VISIBLE }, Relaxed),
            Answers::LeastHeight(cells) => {
                // A single sight line rounds differently. Add a margin and round up, so that a line
                // to the stored height is surely visible.
                let margin = 64.0
                    * GRAZING_ANGLE
                    * self.eye.distance_squared(self.eye.project(index)).sqrt();
                let needed = if needed > 0.0 { needed + margin } else { needed };
                let needed =
                    needed + (self.grid.height(index) - self.targets.base_at(self.grid, index));
                let rounded = if crosses_hole { f32::NAN } else { needed as f32 };
                let enough = if f64::from(rounded) < needed { rounded.next_up() } else { rounded };
                cells[number].store(enough.to_bits(), Relaxed);
            }
        }
    }

    /// Marks all samples from a first to a last index.
    #[inline]
    pub fn mark_visible(&self, [first, last]: [Index; 2]) {
        let Answers::Visibility(cells) = &self.answers else {
            unreachable!("heights are swept one by one")
        };
        for y in first[1]..=last[1] {
            let row = &cells[self.offset_of([first[0], y])..=self.offset_of([last[0], y])];
            row.iter().for_each(|cell| cell.store(VISIBLE, Relaxed));
        }
    }

    pub fn mark_out_of_range(&self, index: Index) {
        match &self.answers {
            Answers::Visibility(cells) => cells[self.offset_of(index)].store(OUT_OF_RANGE, Relaxed),
            Answers::LeastHeight(_) => self.answer(index, f64::NAN, false),
        }
    }

    #[inline(always)]
    fn offset_of(&self, [x, y]: Index) -> usize {
        let [first, last] = self.window;
        debug_assert!((first[0]..=last[0]).contains(&x) && (first[1]..=last[1]).contains(&y));
        ((last[1] - y) * (last[0] - first[0] + 1) + x - first[0]) as usize
    }

    /// Walks the line to a sample that has ground, from the sample back to the fraction `until`.
    /// Returns the least target height that this part leaves visible, and whether it crosses a
    /// hole.
    pub fn trace(&self, index: Index, until: f64) -> (f64, bool) {
        let profile = Profile::new(self.grid, &self.eye, index.map(|at| at as f64));
        let floor = self.grid.height(index) - self.eye.height - profile.drop + profile.tolerance();
        let Skyline { reach, crosses_hole, .. } = profile.skyline(until);
        ((reach - floor).max(0.0), crosses_hole)
    }

    pub fn settle_by_tracing(&self, index: Index) {
        let (needed, crosses_hole) = if !self.grid.has_corner(index) {
            (f64::NAN, false)
        } else if self.wants_heights() {
            self.trace(index, 0.0)
        } else {
            let profile = Profile::new(self.grid, &self.eye, index.map(|at| at as f64));
            let chord = Chord { rise: self.rise(index), drop: profile.drop, buried: None };
            let (is_blocked, crosses_hole) = chord.follow(&profile);
            (if is_blocked { f64::INFINITY } else { 0.0 }, crosses_hole)
        };
        self.answer(index, needed, crosses_hole);
    }

    /// Whether the projection distorts the grid so little that every sight line still crosses the
    /// columns, or the rows, in order. The sweep relies on that.
    pub fn can_sweep(&self) -> bool {
        const MOST_STRAIN: f64 = 0.2;
        let [first, last] = self.window;
        let stops = |axis: usize| [first[axis], first[axis].midpoint(last[axis]), last[axis]];
        let mut samples = stops(0).into_iter().flat_map(|x| stops(1).map(|y| [x, y]));
        samples.all(|[x, y]| {
            let [own, east, north] =
                [[x, y], [x + 1, y], [x, y + 1]].map(|index| self.eye.project(index));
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
