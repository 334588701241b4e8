//! Takes a ray down the levels of any world. Each level is generated only along those stretches of the
//! ray that the bounds from the level before could not rule out.

use super::lattice_ray::Stretch;
use super::search::{Search, corners_at};
use crate::fractal::Span;
use crate::fractal::ladder::Ladder;
use crate::math::{Region, lesser};

/// The cells of its level along a leg. Longer legs waste more behind a hit, and shorter ones more on
/// their border.
const LEG_CELLS: usize = 12;
/// A leg is cut into a word's worth of equal slots.
const SLOTS: u32 = u64::BITS;

impl Search<'_> {
    pub fn descend(&mut self, ladder: &mut Ladder, level: usize, [mut start, end]: Stretch) {
        let shift = (self.terrain.plan.finest() - level) as u32;
        let length = self.track.steps_per_cell() * ((LEG_CELLS as u64) << shift) as f64;
        while start <= self.end {
            let leg = [start, lesser(start + length, lesser(end, self.end))];
            self.visits.nodes += 1;
            match shift {
                0 => self.cross_finest(ladder, leg),
                _ => self.cross_leg(ladder, level, shift, leg),
            }
            if leg[1] >= lesser(end, self.end) {
                return;
            }
            start = leg[1];
        }
    }

    fn cross_leg(
        &mut self,
        ladder: &mut Ladder,
        level: usize,
        shift: u32,
        leg @ [start, end]: Stretch,
    ) {
        let (terrain, track) = (self.terrain, self.track);
        ladder.surround(&terrain.plan, terrain.path, level, track.squares(shift, leg));
        let (slot_length, mut in_question) = ((end - start) / f64::from(SLOTS), 0u64);
        // A leg without length gives NaN, and so slot 0.
        let slot = |t: f64| (((t - start) / slot_length) as u32).min(SLOTS - 1);
        track.for_each_square(shift, leg, |cell, stretch| {
            let around = ladder.range_around(level, Span { first: cell, last: cell });
            let [enter, leave] =
                track.within(terrain.bounds.finished(&terrain.plan, level, around), stretch);
            if enter <= leave {
                in_question |= (u64::MAX << slot(enter)) & (u64::MAX >> (SLOTS - 1 - slot(leave)));
            }
            end
        });
        let edge =
            |slot: u32| if slot == SLOTS { end } else { start + f64::from(slot) * slot_length };
        while in_question != 0 {
            let first = in_question.trailing_zeros();
            let past = first + (in_question >> first).trailing_ones();
            self.descend(ladder, level + 1, [edge(first), edge(past)]);
            in_question &= u64::MAX.checked_shl(past).unwrap_or(0);
        }
    }

    fn cross_finest(&mut self, ladder: &mut Ladder, leg: Stretch) {
        /// A leg starts and ends within a cell, and has a pad at both ends.
        const MOST_SAMPLES: usize = (LEG_CELLS + 4).pow(2);
        let (cells, mut heights) = (self.track.squares(0, leg), [0.0; MOST_SAMPLES]);
        let region = Region::new(cells.first, [cells.len(0) + 1, cells.len(1) + 1]);
        ladder.fill(&self.terrain.plan, self.terrain.path, region, &mut heights);
        self.cross_generated(leg, |cell| {
            corners_at(&heights, region.offset(cell), cells.len(0) + 1)
        });
    }
}
