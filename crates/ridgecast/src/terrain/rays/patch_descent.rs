//! Lazy ray traversal of any world, level by level (after Kajiya, 1983).
//!
//! The ray is cut into *legs* of a few cells. A patch of the current level is generated around each leg,
//! and bounds the finished ground. Only the parts of the leg that enter those bounds go on to the next level.

use super::lattice_ray::Segment;
use super::search::{Search, corners_at};
use crate::fractal::Span;
use crate::fractal::pyramid::PatchPyramid;
use crate::math::{Region, lesser};

/// The length of a leg, in cells of its level. Longer legs generate more ground behind a hit in vain, and
/// shorter ones spend more on their patches' borders.
const LEG_CELLS: usize = 12;
/// A leg is cut into equal slots, and one bit marks each slot that may meet the ground.
const SLOTS: u32 = u64::BITS;

impl Search<'_> {
    pub fn descend(&mut self, pyramid: &mut PatchPyramid, level: usize, [mut start, end]: Segment) {
        let shift = (self.terrain.plan.finest() - level) as u32;
        let length = self.line.steps_per_cell() * ((LEG_CELLS as u64) << shift) as f64;
        while start <= self.end {
            let leg = [start, lesser(start + length, lesser(end, self.end))];
            self.visits.nodes += 1;
            match shift {
                0 => self.cross_finest(pyramid, leg),
                _ => self.cross_leg(pyramid, level, shift, leg),
            }
            if leg[1] >= lesser(end, self.end) {
                return;
            }
            start = leg[1];
        }
    }

    fn cross_leg(
        &mut self,
        pyramid: &mut PatchPyramid,
        level: usize,
        shift: u32,
        leg @ [start, end]: Segment,
    ) {
        let (terrain, line) = (self.terrain, self.line);
        pyramid.surround(&terrain.plan, terrain.path, level, line.squares(shift, leg));
        let (slot_length, mut in_question) = ((end - start) / f64::from(SLOTS), 0u64);
        // A leg without length gives NaN, and so slot 0.
        let slot = |t: f64| (((t - start) / slot_length) as u32).min(SLOTS - 1);
        line.for_each_square(shift, leg, |cell, segment| {
            let around =
                pyramid.range_around(&terrain.plan, level, Span { first: cell, last: cell });
            let [enter, leave] =
                line.within(terrain.bounds.finished(&terrain.plan, level, around), segment);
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
            self.descend(pyramid, level + 1, [edge(first), edge(past)]);
            in_question &= u64::MAX.checked_shl(past).unwrap_or(0);
        }
    }

    fn cross_finest(&mut self, pyramid: &mut PatchPyramid, leg: Segment) {
        /// A leg starts and ends within a cell, and has a pad at both ends.
        const MOST_SAMPLES: usize = (LEG_CELLS + 4).pow(2);
        let (cells, mut heights) = (self.line.squares(0, leg), [0.0; MOST_SAMPLES]);
        let region = Region::new(cells.first, [cells.len(0) + 1, cells.len(1) + 1]);
        pyramid.fill(&self.terrain.plan, self.terrain.path, region, &mut heights);
        self.cross_generated(leg, |cell| {
            corners_at(&heights, region.offset(cell), cells.len(0) + 1)
        });
    }
}
