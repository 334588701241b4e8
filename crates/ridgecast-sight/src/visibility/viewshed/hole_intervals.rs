//! Interval set of the directions in which sight has crossed a hole.

/// A direction within this of a hole's outline is in doubt, and its line must be traced.
const BLUR: f64 = 1e-8;

#[derive(Default)]
pub(super) struct HoleIntervals {
    certain: Intervals,
    possible: Intervals,
}

impl HoleIntervals {
    pub fn add(&mut self, [from, to]: [f64; 2]) {
        self.possible.add([from - BLUR, to + BLUR]);
        if to - from > 2.0 * BLUR {
            self.certain.add([from + BLUR, to - BLUR]);
        }
    }

    /// Whether any direction between two may have crossed a hole.
    pub fn may_meet(&self, [from, to]: [f64; 2]) -> bool {
        let Intervals(all) = &self.possible;
        all.get(all.partition_point(|interval| interval[1] < from))
            .is_some_and(|next| next[0] <= to)
    }

    /// Whether a direction has crossed a hole, or `None` if rounding leaves that in doubt.
    #[inline(always)]
    pub fn cover(&self, direction: f64) -> Option<bool> {
        match self.possible.contains(direction) {
            true => self.certain.contains(direction).then_some(true),
            false => Some(false),
        }
    }
}

/// Disjoint intervals, in ascending order.
#[derive(Default)]
struct Intervals(Vec<[f64; 2]>);

impl Intervals {
    fn add(&mut self, [from, to]: [f64; 2]) {
        debug_assert!(from <= to);
        let first = self.0.partition_point(|span| span[1] < from);
        let met = self.0[first..].iter().take_while(|span| span[0] <= to);
        let (count, whole) = met.fold((0, [from, to]), |(count, whole), span| {
            (count + 1, [whole[0].min(span[0]), whole[1].max(span[1])])
        });
        self.0.splice(first..first + count, [whole]);
    }

    #[inline(always)]
    fn contains(&self, direction: f64) -> bool {
        self.0
            .get(self.0.partition_point(|span| span[1] < direction))
            .is_some_and(|span| span[0] <= direction)
    }
}
