//! Upper envelope of line segments: a horizon, as a piecewise linear function of direction.

use crate::numeric::{larger, smaller};

/// Directions closer than this may be swapped by rounding.
const BLUR: f64 = 1.0 / (1u64 << 48) as f64;

/// One straight piece of a horizon. The true horizon is no higher than it, and at most `slack`
/// lower.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Line {
    pub direction: f64,
    /// The height at `direction`.
    pub value: f64,
    pub slope: f64,
    pub slack: f64,
}

impl Line {
    const NOTHING: Self = Self { direction: 0.0, value: -1e200, slope: 0.0, slack: 0.0 };

    #[inline(always)]
    fn at(&self, direction: f64) -> f64 {
        self.value + self.slope * (direction - self.direction)
    }
}

#[derive(Clone, Copy)]
struct Piece {
    /// The direction at which the piece starts. It lasts until the next one does.
    start: f64,
    line: Line,
}

pub(crate) struct Envelope {
    /// Sorted by `start`. The first and the last are sentinels, beyond every real direction.
    pieces: Vec<Piece>,
    /// The piece that was last used. A sweep asks in order, so a search starts here.
    cursor: usize,
    scratch: Vec<Piece>,
}

impl Envelope {
    pub fn new() -> Self {
        let pieces = [-1e100, 1e100].map(|start| Piece { start, line: Line::NOTHING }).into();
        Self { pieces, cursor: 0, scratch: Vec::new() }
    }

    /// The index of the piece that holds a direction.
    #[inline(always)]
    fn seek(&mut self, direction: f64) -> usize {
        debug_assert!(direction.abs() < 1e100, "the direction lies between the sentinels");
        let is_before = |piece: &Piece| piece.start <= direction;
        let mut first = self.cursor;
        // A galloping search, since the next direction is usually a few pieces on.
        let mut stride = 1;
        if is_before(&self.pieces[first]) {
            while self.pieces.get(first + stride).is_some_and(is_before) {
                (first, stride) = (first + stride, 4 * stride);
            }
        } else {
            (first, stride) = (0, first);
        }
        let end = (first + stride).min(self.pieces.len());
        self.cursor = first + self.pieces[first + 1..end].partition_point(is_before);
        self.cursor
    }

    /// A lower and an upper bound on the horizon between two directions.
    #[inline(always)]
    pub fn bounds(&mut self, [from, to]: [f64; 2]) -> [f64; 2] {
        let ([from, to], mut bounds) =
            ([from - BLUR, to + BLUR], [f64::INFINITY, f64::NEG_INFINITY]);
        let first = self.seek(from);
        for pair in self.pieces[first..].windows(2) {
            let line = &pair[0].line;
            let [start, end] =
                [larger(pair[0].start, from), smaller(pair[1].start, to)].map(|end| line.at(end));
            bounds = [
                smaller(bounds[0], smaller(start, end) - line.slack),
                larger(bounds[1], larger(start, end)),
            ];
            if pair[1].start > to {
                break;
            }
        }
        bounds
    }

    /// A lower bound on the horizon in a direction that is free of rounding. Where the horizon jumps
    /// there, the higher side counts, while [`bounds`](Self::bounds) must allow for the lower.
    pub fn lower_bound_at_exact(&mut self, direction: f64) -> f64 {
        let [before, after] = [-BLUR, BLUR].map(|step| {
            let piece = self.seek(direction + step);
            let line = &self.pieces[piece].line;
            line.at(direction) - line.slack
        });
        larger(before, after)
    }

    /// Forgets the horizon outside a range of directions, which keeps insertions cheap.
    pub fn trim(&mut self, [from, to]: [f64; 2]) {
        let [first, last] = [from, to].map(|direction| self.seek(direction));
        self.pieces.drain(last + 1..self.pieces.len() - 1);
        self.pieces.drain(1..first.max(1));
        self.cursor = 0;
    }

    /// Whether `line` is above the horizon anywhere between two directions.
    pub fn is_raised_by(&mut self, [from, to]: [f64; 2], line: &Line) -> bool {
        let first = self.seek(from);
        self.pieces[first..].windows(2).take_while(|pair| pair[0].start < to).any(|pair| {
            let ends = [larger(pair[0].start, from), smaller(pair[1].start, to)];
            ends.iter().any(|&end| line.at(end) > pair[0].line.at(end))
        })
    }

    /// Merges `line` into the envelope between two directions.
    pub fn raise(&mut self, [from, to]: [f64; 2], line: &Line) {
        debug_assert!(from < to);
        let first = self.seek(from);
        let Self { pieces, scratch, .. } = self;
        scratch.clear();
        let mut push = |start: f64, line: &Line| {
            if scratch.last().is_some_and(|last| last.start >= start) {
                scratch.pop();
            }
            if scratch.last().is_none_or(|last| last.line != *line) {
                scratch.push(Piece { start, line: *line });
            }
        };
        push(pieces[first].start, &pieces[first].line);
        let mut next = first;
        while pieces[next].start < to {
            let (old, start, end) = (
                &pieces[next].line,
                larger(pieces[next].start, from),
                smaller(pieces[next + 1].start, to),
            );
            let [lead, lag] = [start, end].map(|end| line.at(end) - old.at(end));
            push(start, if lead > 0.0 { line } else { old });
            let crossing = start + (end - start) * (lead / (lead - lag));
            if (lead > 0.0) != (lag > 0.0) && crossing < end {
                push(crossing, if lag > 0.0 { line } else { old });
            }
            next += 1;
        }
        if pieces[next].start > to {
            push(to, &pieces[next - 1].line);
        }
        debug_assert!(scratch.is_sorted_by(|one, next| one.start < next.start));
        pieces.splice(first..next, scratch.iter().copied());
    }
}
