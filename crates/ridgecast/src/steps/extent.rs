//! Where each step reaches, and a height range that holds the ground after all of them.

use super::alignment::control_points;
use super::earthworks::half_span;
use super::shapes::{PlacedStamp, range_of};
use crate::authoring::Action;
use crate::edit::{Stroke, Tool};
use crate::math::{Lattice, Rect, greater, lesser};
use crate::sort::sort_by;
use rustc_hash::FxHashMap;

/// A range that holds nothing.
const EMPTY: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

pub(crate) fn union([low, high]: [f64; 2], other: [f64; 2]) -> [f64; 2] {
    [lesser(low, other[0]), greater(high, other[1])]
}

/// Rectangles that together hold all that a step changes: one for each span of a road, and else one.
pub(super) fn footprints(
    action: &Action,
    lattice: &Lattice,
    margin: f64,
    mut visit: impl FnMut(Rect),
) {
    match action {
        Action::Edit(edit) => visit(match edit.0 {
            Tool::Brush { centre, radius, .. } => Rect::at(centre).grown(radius),
            Tool::Stamp { region, .. } => Rect::of_points(lattice, 0, region),
        }),
        Action::Road(road) | Action::Ditch(road) => (0..road.points.len() - 1).for_each(|span| {
            visit(Rect::around(control_points(road, span)).grown(half_span(road, margin)))
        }),
        Action::Level(level) => {
            visit(Rect::around(level.points.iter().copied()).grown(margin + level.blend))
        }
        Action::Stamp(stamp) => visit(PlacedStamp::new(stamp).bounds()),
        Action::Area(points) => visit(Rect::around(points.iter().copied())),
    }
}

/// A step moves ground toward heights within one range, and shifts it by amounts within another.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub toward: [f64; 2],
    pub shift: [f64; 2],
}

/// Adds up the effects of steps, in their order.
pub(super) struct Tally {
    /// The generated ground, and all stated heights.
    stated: [f64; 2],
    /// The heights that steps take from the ground.
    followed: [f64; 2],
    largest_shift: f64,
    sum_of_shifts: f64,
    shifts: Vec<(Rect, [f64; 2])>,
    /// The range of each stamp's map, by its address, since many may share one.
    maps: FxHashMap<usize, [f64; 2]>,
}

impl Tally {
    pub fn new(ground: [f64; 2]) -> Self {
        let (shifts, maps) = Default::default();
        Self {
            stated: ground,
            followed: EMPTY,
            largest_shift: 0.0,
            sum_of_shifts: 0.0,
            shifts,
            maps,
        }
    }

    pub fn add(&mut self, action: &Action, bounds: Rect, margin: f64) -> Effect {
        let (mut toward, mut shift, mut depth) = (EMPTY, [0.0; 2], None);
        match action {
            Action::Edit(edit) => match edit.0 {
                Tool::Brush { stroke: Stroke::Mound { height }, .. } => {
                    shift = union(shift, [height; 2])
                }
                Tool::Brush { stroke: Stroke::Crater { depth }, .. } => {
                    shift = union([-depth; 2], [0.09 * depth; 2])
                }
                Tool::Brush { stroke: Stroke::Level { height, .. }, .. } => toward = [height; 2],
                Tool::Brush { stroke: Stroke::Hole, .. } => {}
                Tool::Stamp { ref heights, .. } => toward = range_of(heights).0,
            },
            Action::Road(road) | Action::Ditch(road) => {
                let heights =
                    road.points.iter().filter_map(|point| point.height).chain(road.lowest);
                toward = heights.fold(EMPTY, |range, height| union(range, [height; 2]));
                depth =
                    road.points.iter().any(|point| point.height.is_none()).then_some(road.depth);
            }
            Action::Level(level) => match level.height {
                Some(height) => toward = [height; 2],
                None => depth = Some(0.0),
            },
            Action::Stamp(stamp) => {
                let map = self.maps.entry(stamp.heights.as_ptr().addr());
                let range = map
                    .or_insert_with(|| range_of(&*stamp.heights).0)
                    .map(|height| height + stamp.lift);
                if stamp.is_added { shift = union(shift, range) } else { toward = range }
            }
            Action::Area(_) => {}
        }
        self.stated = union(self.stated, toward);
        let amount = greater(greater(-shift[0], shift[1]), depth.map_or(0.0, f64::abs));
        (self.largest_shift, self.sum_of_shifts) =
            (greater(self.largest_shift, amount), self.sum_of_shifts + amount);
        if shift != [0.0; 2] {
            self.shifts.push((bounds, shift));
        }
        if depth.is_some() {
            // A road carries heights from one place to another, so no sum over places would bound what it may
            // follow. It keeps to this range instead, which only a tall pile of mounds can leave.
            const PILE: f64 = 32.0;
            let slack = lesser(self.sum_of_shifts, PILE * self.largest_shift);
            toward = [self.stated[0] - slack, self.stated[1] + slack];
        }
        if depth.is_some() || matches!(action, Action::Road(_) | Action::Ditch(_)) {
            self.followed = union(self.followed, [toward[0] - margin, toward[1] + margin]);
        }
        Effect { toward, shift }
    }

    /// Shifts add up only where they overlap, and so only where they overlap along both axes.
    pub fn whole_range(&self) -> [f64; 2] {
        let deepest_overlap = |side: usize, axis: usize| {
            let amounts = || self.shifts.iter().map(|(rect, shift)| (rect, shift[side].abs()));
            let starts = amounts().map(|(rect, amount)| (rect.low[axis], amount));
            let mut events: Vec<_> =
                starts.chain(amounts().map(|(rect, amount)| (rect.high[axis], -amount))).collect();
            sort_by(&mut events, |one, other| one.0.total_cmp(&other.0));
            events.iter().fold([0.0; 2], |[sum, most], (_, change)| {
                [sum + change, greater(most, sum + change)]
            })[1]
        };
        let [down, up] =
            [0, 1].map(|side| lesser(deepest_overlap(side, 0), deepest_overlap(side, 1)));
        let [low, high] = union(self.stated, self.followed);
        // Each shift rounds to f32 once.
        let rounding = greater(down - low, high + up)
            * f64::from(f32::EPSILON)
            * (self.shifts.len() + 2) as f64;
        [low - down - rounding, high + up + rounding]
    }
}
