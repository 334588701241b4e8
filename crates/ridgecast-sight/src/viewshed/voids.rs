//! The directions in which sight has crossed a hole.

/// Within this of a hole's outline, only a traced line can tell.
const BLUR: f64 = 1e-8;

#[derive(Default)]
pub(super) struct Voids {
    certain: Spans,
    possible: Spans,
}

impl Voids {
    pub fn add(&mut self, [from, to]: [f64; 2]) {
        self.possible.add([from - BLUR, to + BLUR]);
        if to - from > 2.0 * BLUR {
            self.certain.add([from + BLUR, to - BLUR]);
        }
    }

    /// `None` in doubt.
    #[inline(always)]
    pub fn cover(&self, direction: f64) -> Option<bool> {
        match self.possible.contains(direction) {
            true => self.certain.contains(direction).then_some(true),
            false => Some(false),
        }
    }
}

/// Disjoint, and in order.
#[derive(Default)]
struct Spans(Vec<[f64; 2]>);

impl Spans {
    fn add(&mut self, [from, to]: [f64; 2]) {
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
